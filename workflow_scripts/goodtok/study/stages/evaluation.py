"""The jobs that evaluate a pretrained model as it is."""

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.study.forecast import RECORD_BYTES, Forecast, Work
from goodtok.study.job import ARGUMENT, Job, Stage, StudyJobs
from goodtok.study.sizes import BYTES_PER_TOKEN, WORDS_PER_DUMP_BYTE
from goodtok.study.stages.corpus import text
from goodtok.study.stages.pretraining import trained_model
from goodtok.study.stages.tokenizers import TOKENIZER


def _bits(jobs: StudyJobs, language: str, model: str) -> Job:
    texts = jobs.grid.scored_texts(language)
    inputs = [
        *trained_model(jobs, "model", language, model),
        jobs.of(TOKENIZER, language, jobs.grid.model(language, model).tokenizer).as_input("tokenizer"),
        *(text(jobs, ARGUMENT, code, "heldout", "documents") for code in texts),
    ]
    options = {"languages": ",".join(texts), "cut_bytes": jobs.grid.cut_bytes(language)}
    return Job("bits:score-bits", inputs, options)


def _cost(forecast: Forecast, language: str, model: str) -> Work:
    grid, sizes = forecast.grid, forecast.sizes
    # Each text's held-out part, or a tenth of it.
    scored_bytes = sum(
        min(grid.corpus(code).heldout_bytes, sizes.words(code) / WORDS_PER_DUMP_BYTE / 10)
        for code in grid.scored_texts(language)
    )
    shape, entries = sizes.shape(language, model), sizes.entries(language, model)
    seconds = forecast.speeds.bits_seconds(scored_bytes / BYTES_PER_TOKEN, shape, entries)
    return forecast.on_device(RECORD_BYTES, seconds)


BITS = Stage(
    "score_bits",
    "Bits per byte",
    paths.BITS,
    _bits,
    lambda grid, language: zip(grid.evaluated_models(language, "bits")),
    need=lambda compute: Need(16000, 60, 1, compute.training_threads),
    cost=_cost,
    packed={".": None},
)
