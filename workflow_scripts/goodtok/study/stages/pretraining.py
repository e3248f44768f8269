"""Pretraining, from scratch or from another model's weights."""

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.recipes import Compute
from goodtok.study import setups
from goodtok.study.forecast import Forecast
from goodtok.study.job import Input, Job, Stage, StudyJobs
from goodtok.study.stages.given import checkpoint_files
from goodtok.study.stages.tokenizers import TOKENIZER, TOKENS
from goodtok.training.jobs import PretrainingJob

RECORDS = ("curve.jsonl", "provenance.json")
# Weights are safetensors, which hold no code. Nothing in a pack is a pickle.
ADAPTER_FILES = ("adapter_config.json", "adapter.safetensors")
MODEL_FILES = (
    *("config.json", paths.GENERATION_CONFIG, "model.safetensors", *paths.TOKENIZER_PARTS),
    *(f"{paths.OWN_ADAPTER}/{name}" for name in ADAPTER_FILES),
)


def trained_model(jobs: StudyJobs, option: str, language: str, model: str) -> list[Input]:
    """The weights that a row stands for."""
    if jobs.grid.model(language, model).pretraining:
        return [jobs.of(PRETRAINING, language, model).as_input(option)]
    return _start(jobs, option, language, model)


def _start(jobs: StudyJobs, option: str, language: str, model: str) -> list[Input]:
    row = jobs.grid.model(language, model)
    if row.checkpoint:
        return checkpoint_files(jobs, option, language, row.checkpoint, "weights")
    return trained_model(jobs, option, language, row.parent) if row.parent else []


def _pretraining(jobs: StudyJobs, language: str, model: str) -> Job:
    grid = jobs.grid
    row, recipe = grid.model(language, model), grid.recipe_of(language, model)
    inputs = [
        jobs.of(TOKENS, language, row.tokenizer).as_input("tokens"),
        jobs.of(TOKENIZER, language, row.tokenizer).as_input("tokenizer"),
        *_start(jobs, "start", language, model),
    ]
    if row.checkpoint:
        inputs += checkpoint_files(jobs, "start_tokenizer", language, row.checkpoint, "tokenizer")
    elif row.parent:
        parents_tokenizer = grid.model(language, row.parent).tokenizer
        inputs.append(jobs.of(TOKENIZER, language, parents_tokenizer).as_input("start_tokenizer"))
    equal, reference = grid.equal_budget(language, model)
    if row.same_text_as or (equal != "steps" and reference != row.tokenizer):
        inputs.append(jobs.of(TOKENS, language, reference).as_input(f"same_{equal}_as"))

    setup = setups.of_encoder(grid, language, model)
    architecture = grid.config.recipes.architectures.get(row.architecture or "")
    options = {"recipe": recipe, "setup": setup, "architecture": architecture}
    options["extraction"] = grid.corpus(language).extraction or "corrected"
    job = Job("training:pretrain", inputs, options, content_settings=setup)
    job.training = lambda: PretrainingJob.of(recipe, architecture=architecture, **job.named_paths())
    return job


def _need(compute: Compute) -> Need:
    gpus = compute.pretraining_gpus
    return Need(16000 * gpus, None, gpus, compute.training_threads * gpus)


PRETRAINING = Stage(
    "pretrain_model",
    "Pretraining",
    paths.ENCODER,
    _pretraining,
    lambda grid, language: zip(grid.pretrained_models(language)),
    need=_need,
    cost=Forecast.pretraining,
    packed=dict.fromkeys((*RECORDS, paths.SETUP)) | dict.fromkeys(MODEL_FILES, "weights"),
    kept=("provenance.json", paths.SETUP),
    read_later="model.safetensors",
)
