"""The jobs that evaluate a pretrained model as it is: a stage for each such evaluation, and generation."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.recipes import Compute
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import ItemFile, ModelEvaluation
from goodtok.study.code import code_digest
from goodtok.study.forecast import RECORD_BYTES, Forecast, Work
from goodtok.study.grid import Grid
from goodtok.study.job import ARGUMENT, Input, Job, Stage, StudyJobs
from goodtok.study.sizes import BYTES_PER_TOKEN, WORDS_PER_DUMP_BYTE
from goodtok.study.stages.corpus import text
from goodtok.study.stages.pretraining import trained_model
from goodtok.study.stages.tokenizers import TOKENIZER

# A guess.
GENERATING_SECONDS = 60


@dataclass(eq=False)
class ModelScoring(Job):
    scorer: str = ""

    @property
    def code(self) -> str:
        """Of the shared command and its own scorer, so that a new evaluation repeats no other's jobs."""
        return code_digest(
            "goodtok.commands.evaluation:score_model", self.scorer, without=("goodtok.evaluations",)
        )


def _with_tokenizer(jobs: StudyJobs, language: str, model: str) -> list[Input]:
    tokenizer = jobs.of(TOKENIZER, language, jobs.grid.model(language, model).tokenizer)
    return [*trained_model(jobs, "model", language, model), tokenizer.as_input("tokenizer")]


def _generation(jobs: StudyJobs, language: str, model: str) -> Job:
    heldout = text(jobs, ARGUMENT, language, "heldout", "documents")
    return Job("evaluation:generate", [*_with_tokenizer(jobs, language, model), heldout])


def _scoring(evaluation: ModelEvaluation, jobs: StudyJobs, language: str, model: str) -> Job:
    grid = jobs.grid
    files, view = evaluation.item_files(grid, language), grid.objective(model).text
    inputs = _with_tokenizer(jobs, language, model)
    for code, file in files.items():
        inputs.append(Input(ARGUMENT, *file) if file else text(jobs, ARGUMENT, code, "heldout", view))
    options = {"languages": ",".join(files), **evaluation.settings(grid, language)}
    return ModelScoring(
        f"evaluation:{evaluation.job_name.replace('_', '-')}", inputs, options, scorer=evaluation.scorer
    )


def _wanted(evaluation: ModelEvaluation, grid: Grid, language: str) -> Iterable[tuple[str]]:
    return (
        zip(grid.evaluated_models(language, evaluation.name)) if evaluation.item_files(grid, language) else ()
    )


def _cost(evaluation: ModelEvaluation, forecast: Forecast, language: str, model: str) -> Work:
    files = evaluation.item_files(forecast.grid, language)
    tokens = sum(_scored_bytes(forecast, code, file) for code, file in files.items()) / BYTES_PER_TOKEN
    shape, entries = forecast.sizes.shape(language, model), forecast.sizes.entries(language, model)
    return forecast.on_device(RECORD_BYTES, forecast.speeds.bits_seconds(tokens, shape, entries))


def _scored_bytes(forecast: Forecast, language: str, file: ItemFile | None) -> float:
    if file:
        return Path(file.path).stat().st_size if Path(file.path).exists() else 0
    # The text's held-out part, or a tenth of it.
    whole = forecast.sizes.words(language) / WORDS_PER_DUMP_BYTE
    corpus = forecast.grid.corpus(language)
    return min(len(corpus.sources) * (corpus.scored_bytes or 0) or corpus.heldout_bytes, whole / 10)


def _need(compute: Compute) -> Need:
    return Need(16000, 60, 1, compute.training_threads)


GENERATION = Stage(
    "try_generating",
    "Generation",
    paths.GENERATION,
    _generation,
    lambda grid, language: zip(grid.generating_models(language)),
    need=_need,
    cost=lambda forecast, language, model: forecast.on_device(RECORD_BYTES, GENERATING_SECONDS),
    packed={".": None},
)
MODEL_SCORINGS = [
    Stage(
        evaluation.job_name,
        evaluation.heading,
        evaluation.output,
        partial(_scoring, evaluation),
        partial(_wanted, evaluation),
        need=_need,
        cost=partial(_cost, evaluation),
        packed={".": None},
    )
    for evaluation in MODEL_EVALUATIONS.values()
]
