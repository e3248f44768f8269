"""A trial's config: that of an ordinary study, which its user can go on with."""

import logging
import math
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from goodtok.corpus.documents import MAX_PASSES, Division
from goodtok.errors import InputError
from goodtok.paths import RECORDED_CONFIG, STAMPS, STUDY_CONFIG
from goodtok.starters.trial.dumps import extract_start, free_place, is_dump
from goodtok.starters.trial.sizing import SEEDS, Plan, choose_plan, sample_bytes
from goodtok.starters.trial.survey import HELDOUT_BYTES, Contender, Request, survey_text, survey_tokenizers
from goodtok.starters.writer import block, flow, place_in, refuse_missing, write_study
from goodtok.training.pacing import Pace

log = logging.getLogger(__name__)

HEADING = "# Written by goodtok trial, for the arguments with the digest {}.\n"
TEMPLATE = """\
# This is an ordinary study. In its folder, `goodtok run verdict --cores {cores}` goes on with it.

languages: [text]
models: {names}
vary: {vary}
budget: 1  # 4 trains four times as long
notice: {notice}

compute: {{training_threads: {threads}, corpus_threads: 1, compile: false, checkpoint_seconds: 60}}
cluster: {{gpu: optional}}

catalog:
  languages:
    text:
      name: {name}
      corpus: {corpus}
  models:{models}
  tokenizers:{tokenizers}
  checkpoints:{checkpoints}

recipes:
  architectures:
    trial: {architecture}
  pretraining:
    # The steps are those of the first model. The others' are scaled to the same {equal}.
    trial:{recipe}
"""
# Between the seeds of tokenizers that are the same.
SEED_OFFSET = 1000

Rows = dict[str, Any]


def prepare_trial(request: Request, folder: Path, cores: int) -> str:
    """Write the config, unless these very arguments have. Returns a summary for the user."""
    started, file, heading = time.monotonic(), folder / STUDY_CONFIG, HEADING.format(request.digest)
    if file.exists():
        if not file.read_text(encoding="utf-8-sig").startswith(heading):
            raise InputError(
                f"{folder} holds another study. Use a new --directory, or edit {file} and go on with"
                f" `goodtok run verdict --cores {cores} --directory {folder}`"
            )
        return f"Going on with the trial in {folder}."
    _check_places(request.files, folder)
    # Nothing is written to the folder until the trial is sure to start.
    with TemporaryDirectory(prefix="goodtok-trial-") as scratch:
        extracted = {
            given: Path(scratch, f"text-{number}.jsonl")
            for number, given in enumerate(request.files, 1)
            if is_dump(given)
        }
        for dump, articles in extracted.items():
            extract_start(dump, articles)
        places = {dump: free_place(articles, folder) for dump, articles in extracted.items()}
        read, kept = ([paths.get(given, given) for given in request.files] for paths in (extracted, places))

        text, sample = survey_text(request, read)
        contenders, refusals = survey_tokenizers(request, text, sample)
        for refusal in refusals:
            log.warning("%s", refusal)
        pace = Pace(cores, models := SEEDS * len(contenders))
        seconds_left = 60 * request.minutes - (time.monotonic() - started)
        plan = choose_plan(text, contenders, request.equal, seconds_left, pace)
        _warn_of_short_text(request.minutes, text, plan)

        files = [place_in(folder, file) for file in kept]
        config = _config(request, files, text, contenders, refusals, plan, pace)
        new = {place.name: extracted[dump] for dump, place in places.items() if not place.exists()}
        write_study(folder, heading + config, new)
    return (
        f"Wrote {file}: {models} models of {plan.size.layers} layers and width {plan.size.width}, which take"
        f" about {math.ceil(plan.seconds / 60)} min here."
    )


def _check_places(texts: list[Path], folder: Path) -> None:
    refuse_missing(texts)
    for text in texts:
        if not (text.is_file() or text.is_dir()):
            raise InputError(f"{text} is a stream, and a trial reads its text many times; save it as a file")
        if folder.resolve().is_relative_to(text.resolve()):
            raise InputError(
                f"--directory {folder} lies in {text}, so the trial would read its own results as text."
                " Choose a folder outside it"
            )
    has_run = (folder / STAMPS).exists() or (folder / ".snakemake").exists()
    taken = (file for pattern in (RECORDED_CONFIG, "results/verdict.*") for file in folder.glob(pattern))
    if not has_run and (file := next(taken, None)):
        raise InputError(f"{file} is not goodtok's, and the trial would replace it. Use a new --directory")


def _warn_of_short_text(minutes: float, text: Division, plan: Plan) -> None:
    if plan.wanted_bytes > MAX_PASSES * text.training_bytes:
        log.warning(
            "Too little text for %g minutes: those need at least %.1f MB, and %.1f MB are left to train on."
            " So the trial ends sooner, when a model has read the text %d times.",
            minutes,
            math.ceil(plan.wanted_bytes / MAX_PASSES / 1e5) / 10,
            text.training_bytes / 1e6,
            MAX_PASSES,
        )


def _config(
    request: Request,
    files: list[str],
    text: Division,
    contenders: list[Contender],
    refusals: list[str],
    plan: Plan,
    pace: Pace,
) -> str:
    models, tokenizers, checkpoints = _rows(contenders)
    corpus = {
        "text": files,
        "heldout_bytes": HELDOUT_BYTES,
        "sample_bytes": size if (size := sample_bytes(plan.text_bytes)) < text.training_bytes else None,
        "encoding": request.encoding if request.encoding != "utf-8" else None,
        "text_field": request.field,
    }
    values = {
        "names": list(models),
        "vary": {"pretraining_seed": list(range(1, SEEDS + 1)), "equal": [request.equal]},
        "notice": " ".join(refusals) or None,
        "name": request.name or request.files[0].name or request.files[0].resolve().name,
        "architecture": plan.size.architecture.as_dict(),
    }
    blocks = {"models": models, "tokenizers": tokenizers, "checkpoints": checkpoints}
    return TEMPLATE.format(
        **{key: flow(value) for key, value in values.items()},
        **{key: block(rows, 4) for key, rows in blocks.items()},
        corpus=flow({key: value for key, value in corpus.items() if value}),
        recipe=block(plan.size.recipe(plan.steps).as_dict(), 6),
        cores=pace.cores,
        threads=pace.threads,
        equal=request.equal,
    )


def _rows(contenders: list[Contender]) -> tuple[Rows, Rows, Rows]:
    models, tokenizers, checkpoints = Rows(), Rows(), Rows()
    for number, contender in enumerate(contenders, 1):
        name, label = f"t{number}", {"label": contender.label}
        models[name] = label | {
            "tokenizer": name,
            "pair": "trial",
            "architecture": "trial",
            "pretraining": "trial",
        }
        if contender.repeats:
            models[name]["seed_offset"] = SEED_OFFSET * contender.repeats
        if isinstance(contender.origin, int):
            tokenizers[name] = label | {"train": {"size": contender.origin, "family": "byte-bpe"}}
            continue
        checkpoints[name] = contender.origin
        tokenizers[f"{name}-whole" if contender.is_pruned else name] = label | {"checkpoint": name}
        if contender.is_pruned:
            tokenizers[name] = label | {"prune": f"{name}-whole"}
    return models, tokenizers, checkpoints
