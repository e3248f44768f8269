"""A trained model as a folder that works without its study."""

import shutil
from pathlib import Path

from goodtok.artifacts.model_card import Addition, model_card
from goodtok.artifacts.owned import owned_folder
from goodtok.config.recipes import Finetuning, Pretraining
from goodtok.digests import chosen_files
from goodtok.study.runs import TrainedFolder
from goodtok.study.stages.given import WEIGHT_PATTERNS
from goodtok.tasks import TASKS
from goodtok.training.objectives import OBJECTIVES


def export_model(
    trained: TrainedFolder, output: Path, given: dict[str, Path | None], addition: Addition | None = None
) -> str | None:
    """Returns the class of transformers that loads it, if there is one."""
    weights, below = trained.weights, trained.below(given)
    with owned_folder(output) as draft:
        if trained.is_run:
            recipe = Finetuning.parse(trained.settings["recipe"])
            loader = _export_run(trained, recipe, below, draft)
            others = TASKS[trained.settings["task"]].foreign_settings
            settings = recipe.model_dump(mode="json", exclude=others)
        else:
            pretraining = Pretraining.parse(trained.settings["recipe"])
            objective = OBJECTIVES[pretraining.objective]
            _copy_files(weights, WEIGHT_PATTERNS, draft)
            loader = objective.transformers_class if objective.learner().export(weights, draft) else None
            unused = {"evaluate_every", *pretraining.foreign_settings}
            if pretraining.trains != "lora":
                unused.add("lora_rank")
            if not pretraining.sets_new_rows_apart:
                unused.add("new_rows_rate")
            settings = pretraining.model_dump(mode="json", exclude=unused)
        shutil.copyfile(trained.folder / "provenance.json", draft / "provenance.json")
        (draft / "README.md").write_text(model_card(trained, loader, settings, addition), encoding="utf-8")
    return loader


def _export_run(
    trained: TrainedFolder, recipe: Finetuning, below: dict[str, Path], draft: Path
) -> str | None:
    from goodtok.models.export_check import check_export
    from goodtok.models.families import has_segments
    from goodtok.tasks.heads.conversion import as_transformers, save_for_transformers

    predictor = trained.predictor(below)
    if model := as_transformers(predictor):
        model.save_pretrained(draft)
        save_for_transformers(predictor.tokenizer, draft, recipe.length, has_segments(model.config))
        loader = str(predictor.task.transformers_class)
        check_export(draft, loader, predictor.tokenizer, predictor.tokenizer.encode, lambda: model)
        return loader
    shutil.copytree(trained.weights, draft / "weights")
    for part, path in below.items():
        if path.is_dir():
            _copy_files(path, WEIGHT_PATTERNS if part == "encoder" else ("*adapter*",), draft / part)
        else:
            shutil.copyfile(path, draft / f"{part}.zip")
    return None


def _copy_files(folder: Path, patterns: tuple[str, ...], target: Path) -> None:
    for file in chosen_files(folder, patterns):
        (place := target / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, place)
