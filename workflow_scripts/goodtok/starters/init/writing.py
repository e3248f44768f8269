"""The config of a study of the user's text and treebank."""

import logging
import math
import time
from pathlib import Path
from typing import Any

from goodtok.starters.init.doubts import doubts
from goodtok.starters.init.sizing import Plan, Planner
from goodtok.starters.init.survey import Contender, Request, survey_text, survey_tokenizers, survey_treebank
from goodtok.starters.twins import SEEDS, seed_offset
from goodtok.starters.writer import block, flow, place_in, refuse_missing, refuse_taken, write_study
from goodtok.training.pacing import Pace

log = logging.getLogger(__name__)

TEMPLATE = """\
# Which tokenizer makes the better encoder for your language? `goodtok run verdict --cores {cores}` finds out.
# The models of the pair are twins: the same small encoder and the same text, but another tokenizer.

languages: [{code}]
models: {names}
tasks: {tasks}  # pos tags, and udp parses
vary: {vary}
seeds: {seeds}  # of fine-tuning
budget: 1  # 10 pretrains ten times as long
notice: {notice}

compute: {{training_threads: {threads}, corpus_threads: 1, compile: false, checkpoint_seconds: 60}}
cluster: {{gpu: optional}}

catalog:
  languages:
    {code}:
      name: {name}
      models: null  # any model may be selected
      treebank: {treebank}
      corpus: {corpus}
  # Those without pretraining show what it adds.
  models:{models}
  # A pruned one keeps every entry that the text or the treebank's train split uses.
  tokenizers:{tokenizers}
  checkpoints:{checkpoints}

recipes:
  architectures:
    small: {architecture}
  pretraining:
    small:{recipe}
  finetuning:
    default: {finetuning}
"""
OWN, MULTILINGUAL = "own", "multilingual"

Rows = dict[str, Any]


def write_own_study(request: Request, folder: Path, cores: int) -> str:
    """Returns a summary for the user."""
    started = time.monotonic()
    refuse_missing([*request.texts, request.treebank])
    refuse_taken(folder)
    text, treebank = survey_text(request), survey_treebank(request)
    if found := list(doubts(text, treebank)):
        log.warning("%s", "\n  ".join(["This data is unlikely to give an answer.", *found]))
    contenders = survey_tokenizers(request, text, treebank)
    pace = Pace(cores, SEEDS * len(contenders))
    planner = Planner(text, treebank, contenders, 60 * request.minutes - (time.monotonic() - started), pace)
    plan = planner.best()

    size = f"{plan.size.layers} layers of width {plan.size.width}"
    corpus = {
        "text": [place_in(folder, file) for file in request.texts],
        "encoding": request.encoding if request.encoding != "utf-8" else None,
        "text_field": request.field,
        "segmenter": "none",
        "heldout_bytes": planner.heldout_bytes,
        "sample_bytes": planner.sample_bytes(plan),
    }
    rows = _rows(contenders, request.trains_own)
    values = {
        "code": treebank.code,
        "name": request.name or treebank.code,
        "names": list(rows["models"]),
        "tasks": list(plan.tasks),
        "vary": {"pretraining_seed": _seeds(plan.pretrainings)} if plan.pretrainings > 1 else {},
        "seeds": _seeds(plan.seeds),
        "notice": " ".join([f"Small models: {size}.", *found]),
        "treebank": place_in(folder, request.treebank),
        "corpus": {key: value for key, value in corpus.items() if value},
        "architecture": plan.size.architecture.as_dict(),
        "finetuning": planner.finetuning(plan.size),
    }
    config = TEMPLATE.format(
        **{key: flow(value) for key, value in values.items()},
        **{key: block(own, 4) for key, own in rows.items()},
        recipe=block(plan.size.recipe(plan.steps).as_dict(), 6),
        cores=cores,
        threads=pace.threads,
    )
    write_study(folder, config, {})
    summary = _summary(planner, plan, size)
    return (
        summary
        if request.name
        else f"{summary} Tables call the language {treebank.code}; --name changes that."
    )


def _seeds(count: int) -> list[int]:
    return list(range(1, count + 1))


def _summary(planner: Planner, plan: Plan, size: str) -> str:
    times = f"{plan.pretrainings} times" if plan.pretrainings > 1 else "once, for want of time,"
    tasks = "tags and parses" if "udp" in plan.tasks else "tags"
    return (
        f"Each of {len(planner.contenders)} twins has {size}, is pretrained {times} on"
        f" {planner.read_bytes(plan) / 1e6:.1f} MB of text, and {tasks}. That takes about"
        f" {math.ceil(planner.seconds(plan) / 60)} min here."
    )


def _rows(contenders: list[Contender], has_own: bool) -> dict[str, Rows]:
    rivals = contenders[has_own:]
    names = [OWN] * has_own + [f"t{n}" if one.checkpoint else MULTILINGUAL for n, one in enumerate(rivals, 1)]
    models, untrained, tokenizers, checkpoints = Rows(), Rows(), Rows(), Rows()
    for place, (name, one) in enumerate(zip(names, contenders, strict=True)):
        label, shared = {"label": one.label}, {"tokenizer": name, "architecture": "small"}
        models[name] = label | shared | {"pretraining": "small", "pair": OWN}
        models[name] |= ({"same_text_as": names[0]} if place else {}) | seed_offset(
            [c.cuts for c in contenders], place
        )
        untrained[f"{name}-untrained"] = {"label": f"{one.label}, not pretrained"} | shared
        if name == OWN:
            # Its own `size` serves only the plan.
            tokenizers[name] = label | {"train": {"size": one.entries}, "same_size_as": names[1]}
            continue
        if one.checkpoint:
            checkpoints[name], tokenizers[f"{name}-whole"] = one.checkpoint, label | {"checkpoint": name}
        tokenizers[name] = label | {
            "prune": f"{name}-whole" if one.checkpoint else "mbert",
            "keep_for": ["pos"],
        }
    return {"models": models | untrained, "tokenizers": tokenizers, "checkpoints": checkpoints}
