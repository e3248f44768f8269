"""Fine-tuning, and the scoring of its predictions."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.recipes import Finetuning
from goodtok.study import setups
from goodtok.study.forecast import Forecast
from goodtok.study.grid import Cell, Grid
from goodtok.study.job import Input, Job, Stage, StudyJobs
from goodtok.study.stages.datasets import DATASET
from goodtok.study.stages.given import checkpoint_files
from goodtok.study.stages.pretraining import ADAPTER_FILES, MODEL_FILES, RECORDS, trained_model
from goodtok.study.stages.tokenizers import TOKENIZER
from goodtok.tasks import task_of
from goodtok.training.jobs import FinetuningJob

WEIGHT_FILES = (*MODEL_FILES, *ADAPTER_FILES, "head.safetensors", "labels.json")


@lru_cache(maxsize=1024)
def _settings(grid: Grid, cell: Cell) -> tuple[Finetuning, dict[str, str]]:
    """They are slow to work out, and the same for all seeds."""
    return grid.finetuning(cell), setups.of_run(grid, cell)


def _finetuning(jobs: StudyJobs, language: str, model: str, task: str, seed: str) -> Job:
    recipe, setup = _settings(jobs.grid, Cell(language, model, task))
    kind = task_of(task).name
    inputs = [
        jobs.of(DATASET, language, task).as_input("dataset"),
        jobs.of(TOKENIZER, language, jobs.grid.model(language, model).tokenizer).as_input("tokenizer"),
        *trained_model(jobs, "encoder", language, model),
    ]
    if name := jobs.catalog.models[model].language_adapter:
        adapter = jobs.grid.adapter(language, name)
        path = jobs.layout.source_file(adapter.source, adapter.file)
        inputs.append(Input("language_adapter", path, f"catalog.models.{model}.language_adapter"))
    # Released weights stand in for pretraining, so they must have what its recipe would have added.
    has_adapter = jobs.catalog.models[model].pretraining and jobs.grid.recipe_of(language, model).new_adapter
    options = {"task": kind, "seed": seed, "recipe": recipe, "encoder_has_adapter": bool(has_adapter)}
    row = jobs.grid.model(language, model)
    shape = jobs.grid.config.recipes.architectures[str(row.architecture)] if row.is_untrained else None
    job = Job(
        "training:finetune",
        inputs,
        options | ({"architecture": shape} if shape else {}),
        places={"output": paths.RUN.format(language=language, model=model, task=task, seed=seed)},
        content_settings=setup,
    )
    job.training = lambda: FinetuningJob(recipe, kind, int(seed), architecture=shape, **job.named_paths())
    return job


def _scoring(jobs: StudyJobs, language: str, model: str, task: str, seed: str) -> Job:
    run, entry = jobs.of(FINETUNING, language, model, task, seed), jobs.catalog.languages[language]
    inputs = [given for given in run.inputs if given.option in ("dataset", "tokenizer")]
    inputs += [run.as_input("predictions"), run.as_input("curve", "curve.jsonl")]
    options: dict[str, Any] = {"task": task_of(task).name, "setup": run.content_settings}
    if task_of(task).answers_questions:
        recipe = run.options["recipe"]
        options |= {"scorer": entry.qa_scorer, "answer_length": recipe.answer_length}
        options["answer_characters"] = recipe.answer_characters
        if entry.qa_vocabulary:
            inputs += checkpoint_files(jobs, "vocabulary", language, entry.qa_vocabulary, "tokenizer")
    return Job("tasks:score-run", inputs, options, places={"tallies": run.file("tallies.json")})


def _runs(grid: Grid, language: str) -> Iterator[tuple[str, str, str]]:
    for model in grid.models(language):
        for task in grid.tasks(language, model):
            yield from ((model, task, str(seed)) for seed in grid.config.seeds)


FINETUNING = Stage(
    "finetune_model",
    "Fine-tuning",
    f"{paths.RUN}/predictions",
    _finetuning,
    need=lambda compute: Need(12000, 240, 1, compute.training_threads),
    cost=Forecast.finetuning,
    folder=paths.RUN,
    packed=dict.fromkeys(RECORDS)
    | {f"predictions/{split}.jsonl": "predictions" for split in ("dev", "test")}
    | {f"weights/{name}": "weights" for name in WEIGHT_FILES},
    kept=("predictions/dev.jsonl", *RECORDS),
    read_later="predictions/dev.jsonl",
)
SCORING = Stage(
    "score_run",
    "Scoring",
    f"{paths.RUN}/metrics.json",
    _scoring,
    _runs,
    folder=paths.RUN,
    packed=dict.fromkeys(
        ("metrics.json", "tallies.json", "pieces.json", paths.UNSEEN, paths.CHECKS, paths.SETUP)
    ),
)
