"""A trial's config: that of an ordinary study, which its user can go on with."""

import json
import logging
import math
import time
from pathlib import Path
from typing import Any

from goodtok.corpus.documents import MAX_PASSES
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.paths import STUDY_CONFIG
from goodtok.study.own_data import place_in
from goodtok.study.text_trial.request import Request
from goodtok.study.text_trial.sizing import SEEDS, Plan, choose_plan, sample_bytes
from goodtok.study.text_trial.survey import HELDOUT_BYTES, Entrant, Text, survey_text, survey_tokenizers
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
    text = survey_text(request, folder)
    entrants, refusals = survey_tokenizers(request, text)
    for refusal in refusals:
        log.warning("%s", refusal)
    pace = Pace(cores, SEEDS * len(entrants))
    plan = choose_plan(
        text, entrants, request.equal, 60 * request.minutes - (time.monotonic() - started), pace
    )
    if plan.wanted_bytes > MAX_PASSES * text.training_bytes:
        log.warning(
            "Too little text for %g minutes: those need at least %.1f MB, and %.1f MB are left to train on."
            " So the trial ends sooner, when a model has read the text %d times.",
            *(
                request.minutes,
                math.ceil(plan.wanted_bytes / MAX_PASSES / 1e5) / 10,
                text.training_bytes / 1e6,
                MAX_PASSES,
            ),
        )
    with atomic_file(file) as stream:
        stream.write(heading + _config(request, folder, text, entrants, refusals, plan, pace))
    return (
        f"Wrote {file}: {SEEDS * len(entrants)} models of {plan.size.layers} layers and width"
        f" {plan.size.width}, which take about {math.ceil(plan.seconds / 60)} min here."
    )


def _config(
    request: Request,
    folder: Path,
    text: Text,
    entrants: list[Entrant],
    refusals: list[str],
    plan: Plan,
    pace: Pace,
) -> str:
    models, tokenizers, checkpoints = _rows(entrants)
    corpus = {
        "text": [place_in(folder, file) for file in text.files],
        "heldout_bytes": HELDOUT_BYTES,
        "sample_bytes": size if (size := sample_bytes(plan.text_bytes)) < text.training_bytes else None,
        "encoding": request.encoding if request.encoding != "utf-8" else None,
        "text_field": request.field,
    }
    values = {
        "names": list(models),
        "vary": {"pretraining_seed": list(range(1, SEEDS + 1)), "equal": [request.equal]},
        "notice": " ".join(refusals) or None,
        "name": request.name or request.files[0].name,
        "architecture": plan.size.architecture.as_dict(),
    }
    blocks = {"models": models, "tokenizers": tokenizers, "checkpoints": checkpoints}
    return TEMPLATE.format(
        **{key: _flow(value) for key, value in values.items()},
        **{key: _block(rows, 4) for key, rows in blocks.items()},
        corpus=_flow({key: value for key, value in corpus.items() if value}),
        recipe=_block(plan.size.recipe(plan.steps).as_dict(), 6),
        cores=pace.cores,
        threads=pace.threads,
        equal=request.equal,
    )


def _rows(entrants: list[Entrant]) -> tuple[Rows, Rows, Rows]:
    models, tokenizers, checkpoints = Rows(), Rows(), Rows()
    for number, entrant in enumerate(entrants, 1):
        name, label = f"t{number}", {"label": entrant.label}
        models[name] = label | {
            "tokenizer": name,
            "pair": "trial",
            "architecture": "trial",
            "pretraining": "trial",
        }
        models[name] |= {"seed_offset": SEED_OFFSET * entrant.repeats} if entrant.repeats else {}
        if isinstance(entrant.origin, int):
            tokenizers[name] = label | {"train": {"size": entrant.origin, "family": "byte-bpe"}}
            continue
        checkpoints[name] = entrant.origin
        tokenizers[f"{name}-whole" if entrant.is_pruned else name] = label | {"checkpoint": name}
        tokenizers |= {name: label | {"prune": f"{name}-whole"}} if entrant.is_pruned else {}
    return models, tokenizers, checkpoints


def _flow(value: Any) -> str:
    """JSON is YAML, and keeps a user's text as text."""
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_flow(item)}' for key, item in value.items())}}}"
    return (
        f"[{', '.join(map(_flow, value))}]"
        if isinstance(value, list)
        else json.dumps(value, ensure_ascii=False)
    )


def _block(rows: Rows, indent: int) -> str:
    return "".join(f"\n{' ' * indent}{key}: {_flow(value)}" for key, value in rows.items()) or " {}"
