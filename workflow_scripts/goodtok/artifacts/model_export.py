"""A trained model as a folder that works without its study."""

import shutil
from pathlib import Path

from goodtok import paths
from goodtok.artifacts.model_card import model_card
from goodtok.artifacts.owned import owned_folder
from goodtok.config.recipes import MASKED_ONLY, Finetuning, Pretraining
from goodtok.digests import chosen_files
from goodtok.study.jobs import WEIGHT_PATTERNS
from goodtok.study.runs import TrainedFolder
from goodtok.tasks import TASKS
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.loading import load_tokenizer


def export_model(trained: TrainedFolder, output: Path, given: dict[str, Path | None]) -> str | None:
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
            loader = (_export_causal if pretraining.is_causal else _export_encoder)(weights, draft)
            unused = MASKED_ONLY if pretraining.is_causal else ()
            settings = pretraining.model_dump(mode="json", exclude={"evaluate_every", *unused})
        shutil.copyfile(trained.folder / "provenance.json", draft / "provenance.json")
        (draft / "README.md").write_text(model_card(trained, loader, settings), encoding="utf-8")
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
        check_export(draft, loader, predictor.tokenizer, lambda: model)
        return loader
    shutil.copytree(trained.weights, draft / "weights")
    for part, path in below.items():
        if path.is_dir():
            _copy_files(path, WEIGHT_PATTERNS if part == "encoder" else ("*adapter*",), draft / part)
        else:
            shutil.copyfile(path, draft / f"{part}.zip")
    return None


def _export_encoder(folder: Path, draft: Path) -> str | None:
    from goodtok.models.export_check import check_export
    from goodtok.models.families import has_segments, usable_positions
    from goodtok.models.loading import load_masked_lm
    from goodtok.tasks.heads.conversion import save_for_transformers

    _copy_files(folder, WEIGHT_PATTERNS, draft)
    model, tokenizer = load_masked_lm(folder), load_tokenizer(folder)
    save_for_transformers(tokenizer, draft, usable_positions(model.base_model), has_segments(model.config))
    if (folder / paths.OWN_ADAPTER).exists():
        return None
    check_export(draft, loader := "AutoModelForMaskedLM", tokenizer, lambda: model)
    return loader


def _export_causal(folder: Path, draft: Path) -> str | None:
    from goodtok.models.auto_tokenizer import pin_tokenizer
    from goodtok.models.causal import load_causal_lm
    from goodtok.models.export_check import check_export

    _copy_files(folder, (*WEIGHT_PATTERNS, f"/{paths.GENERATION_CONFIG}"), draft)
    (tokenizer := load_causal_tokenizer(folder)).save(draft)
    pin_tokenizer(draft)
    check_export(draft, loader := "AutoModelForCausalLM", tokenizer, lambda: load_causal_lm(folder))
    return loader


def _copy_files(folder: Path, patterns: tuple[str, ...], target: Path) -> None:
    for file in chosen_files(folder, patterns):
        (place := target / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, place)
