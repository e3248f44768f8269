"""A trial's config: that of an ordinary study, which its user can go on with."""

import logging
import math
import re
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from goodtok.artifacts.render.terminal import print_table
from goodtok.config.target import DEFAULT_TARGET
from goodtok.corpus.documents import Division
from goodtok.errors import InputError
from goodtok.evaluations.evaluation import listed
from goodtok.files import atomic_file
from goodtok.paths import RECORDED_CONFIG, STAMPS, STUDY_CONFIG
from goodtok.starters.trial.dumps import extract_sample, free_place, is_dump
from goodtok.starters.trial.sizing import PASSES, Plan, Planner
from goodtok.starters.trial.survey import (
    FAMILY,
    HELDOUT_BYTES,
    Contender,
    Request,
    first_ranking,
    ruled_out,
    survey_text,
    survey_tokenizers,
)
from goodtok.starters.twins import SEEDS, sample_bytes, seed_offset
from goodtok.starters.writer import block, flow, place_in, refuse_missing, write_study
from goodtok.training.pacing import Pace

log = logging.getLogger(__name__)

HEADING = "# Written by goodtok trial, for the arguments with the digest {}.\n"
TEMPLATE = """\
# This is an ordinary study. In its folder, `goodtok run verdict --cores {cores}` goes on with it.

languages: [text]
models: {names}
counted_only: {counted}  # counting has ruled these out, so they are not trained
vary: {vary}
target: {target}  # the model that you mean to train; another one trains nothing again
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
  architectures:{architectures}
  pretraining:{recipes}
"""
TARGET_LINE = re.compile(r"(?m)^target:[^#\r\n]*?(?= *(#|\r?$))")
OLDER = "begun by an earlier release, and so judges its small models themselves"
# The names of the architectures and recipes.
TRIAL, SMALLER = "trial", "smaller"

Rows = dict[str, Any]


def prepare_trial(request: Request, folder: Path, cores: int, target: str | None = None) -> str:
    """Write the config, unless these very arguments have. Returns a summary for the user."""
    started, file = time.monotonic(), folder / STUDY_CONFIG
    heading, older_heading = map(HEADING.format, request.digests)
    if file.exists():
        config = file.read_text(encoding="utf-8-sig")
        if config.startswith(older_heading) and not TARGET_LINE.search(config):
            if target:
                raise InputError(
                    f"{file} has no target, and was {OLDER}. For a target, use a new --directory"
                )
            return f"Going on with the trial in {folder}, which was {OLDER}."
        if not config.startswith(heading):
            raise InputError(
                f"{folder} holds another study. Use a new --directory, or edit {file} and go on with"
                f" `goodtok run verdict --cores {cores} --directory {folder}`"
            )
        if target:
            _set_target(file, target)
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
            extract_sample(dump, articles)
        places = {dump: free_place(articles, folder) for dump, articles in extracted.items()}
        read, kept = ([paths.get(given, given) for given in request.files] for paths in (extracted, places))

        text, sample = survey_text(request, read)
        contenders, refusals = survey_tokenizers(request, text, sample)
        for refusal in refusals:
            log.warning("%s", refusal)
        target = target or DEFAULT_TARGET
        if not request.equal:
            print_table(first_ranking(contenders, target))
        counted = [] if request.equal or request.trains_all else ruled_out(contenders, target)
        trained = [one for one in contenders if one not in counted]
        pace = Pace(cores, SEEDS * len(trained))
        seconds_left = 60 * request.minutes - (time.monotonic() - started)
        plan = Planner(text, trained, request.equal, seconds_left, pace, len(counted)).best()
        _warn_of_short_text(request.minutes, text, plan)

        files = [place_in(folder, file) for file in kept]
        config = _config(request, files, text, contenders, counted, refusals, plan, pace, target)
        new = {place.name: extracted[dump] for dump, place in places.items() if not place.exists()}
        write_study(folder, heading + config, new)
    return f"Wrote {file}: {SEEDS * len(trained)} models of {_summary(plan, counted)}"


def _summary(plan: Plan, counted: list[Contender]) -> str:
    size, minutes = plan.twins.size, math.ceil(plan.seconds / 60)
    smaller = f", and as many of width {plan.smaller.size.width}" if plan.smaller else ""
    text = f"{size.layers} layers and width {size.width}{smaller}. They take about {minutes} min here."
    if counted:
        labels = listed([one.label for one in counted])
        text += f" Counting rules out {labels}, so no minutes go there. --train-all would train every one."
    return text


def _set_target(file: Path, target: str) -> None:
    """Only that value changes, since the user may have edited the rest."""
    config = file.read_bytes().decode()
    changed, found = TARGET_LINE.subn(line := f"target: {flow(target)}", config)
    changed += "" if found else f"\n{line}\n"
    if changed != config:
        with atomic_file(file, "wb") as written:
            written.write(changed.encode())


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
    if plan.wanted_bytes > PASSES * text.training_bytes:
        log.warning(
            "Too little text for %g minutes: those need at least %.1f MB, and %.1f MB are left to train on."
            " So the trial ends sooner, when a model has read the text %d times.",
            minutes,
            math.ceil(plan.wanted_bytes / PASSES / 1e5) / 10,
            text.training_bytes / 1e6,
            PASSES,
        )


def _config(
    request: Request,
    files: list[str],
    text: Division,
    contenders: list[Contender],
    counted: list[Contender],
    refusals: list[str],
    plan: Plan,
    pace: Pace,
    target: str,
) -> str:
    models, tokenizers, checkpoints = _rows(contenders, bool(plan.smaller))
    twins = {TRIAL: plan.twins} | ({SMALLER: plan.smaller} if plan.smaller else {})
    corpus = {
        "text": files,
        "heldout_bytes": HELDOUT_BYTES,
        "sample_bytes": size if (size := sample_bytes(plan.text_bytes)) < text.training_bytes else None,
        "encoding": request.encoding if request.encoding != "utf-8" else None,
        "text_field": request.field,
    }
    values = {
        "names": list(models),
        "counted": [name for name, one in zip(models, contenders, strict=False) if one in counted],
        "vary": {
            "pretraining_seed": list(range(1, SEEDS + 1)),
            **({"equal": [request.equal]} if request.equal else {}),
        },
        "target": target,
        "notice": " ".join(refusals) or None,
        "name": request.name or request.files[0].name or request.files[0].resolve().name,
    }
    blocks = {"models": models, "tokenizers": tokenizers, "checkpoints": checkpoints}
    blocks["architectures"] = {name: one.size.architecture.as_dict() for name, one in twins.items()}
    return TEMPLATE.format(
        **{key: flow(value) for key, value in values.items()},
        **{key: block(rows, 4) for key, rows in blocks.items()},
        corpus=flow({key: value for key, value in corpus.items() if value}),
        recipes="".join(f"\n    {name}:{block(one.recipe.as_dict(), 6)}" for name, one in twins.items()),
        cores=pace.cores,
        threads=pace.threads,
    )


def _rows(contenders: list[Contender], has_smaller: bool) -> tuple[Rows, Rows, Rows]:
    models, smaller, tokenizers, checkpoints = Rows(), Rows(), Rows(), Rows()
    for number, contender in enumerate(contenders, 1):
        name, label = f"t{number}", {"label": contender.label}
        shared = {"tokenizer": name, **seed_offset([one.cuts for one in contenders], number - 1)}
        models[name] = label | shared | dict.fromkeys(("pair", "architecture", "pretraining"), TRIAL)
        smaller[f"{name}-{SMALLER}"] = {
            "label": f"{contender.label}, smaller",
            **shared,
            "smaller_twin_of": name,
        } | dict.fromkeys(("architecture", "pretraining"), SMALLER)
        whole = f"{name}-whole" if contender.is_pruned else name
        if isinstance(contender.origin, int):
            tokenizers[whole] = label | {"train": {"size": contender.origin, "family": FAMILY}}
        else:
            checkpoints[name], tokenizers[whole] = contender.origin, label | {"checkpoint": name}
        if contender.is_pruned:
            tokenizers[name] = label | {"prune": whole}
    return models | (smaller if has_smaller else {}), tokenizers, checkpoints
