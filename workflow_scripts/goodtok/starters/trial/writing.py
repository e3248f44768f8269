"""`goodtok trial`: from its arguments to a study, or back to the one that they have begun."""

import logging
import math
import re
import time
from pathlib import Path

from goodtok.artifacts.render.terminal import print_table
from goodtok.config.target import DEFAULT_TARGET
from goodtok.corpus.documents import Division
from goodtok.corpus.mixture import repeats
from goodtok.errors import InputError
from goodtok.evaluations.evaluation import listed
from goodtok.files import atomic_file
from goodtok.paths import RECORDED_CONFIG, STAMPS, STUDY_CONFIG
from goodtok.starters.trial.config import Addition, Lineup, trial_config
from goodtok.starters.trial.dumps import with_dumps_extracted
from goodtok.starters.trial.sizing import PASSES, Plan, Planner
from goodtok.starters.trial.survey import (
    Contender,
    Request,
    first_ranking,
    ruled_out,
    survey_text,
    survey_tokenizers,
)
from goodtok.starters.twins import SEEDS
from goodtok.starters.writer import flow, has_begun, place_in, refuse_missing, write_study
from goodtok.training.pacing import Pace

log = logging.getLogger(__name__)

HEADING = "# Written by goodtok trial, for the arguments with the digest {}.\n"
TARGET_LINE = re.compile(r"(?m)^target:[^#\r\n]*?(?= *(#|\r?$))")
OLDER = "begun by an earlier release, and so judges its small models themselves"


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
    if has_begun(folder, heading, f"verdict --cores {cores}"):
        if target:
            _set_target(file, target)
        return f"Going on with the trial in {folder}."
    check_places(request.files, folder)
    with with_dumps_extracted(request.files, folder) as texts:
        text, sample = survey_text(request, texts.read)
        contenders, refusals = survey_tokenizers(request, text, sample)
        target = target or DEFAULT_TARGET
        if not request.equal:
            print_table(first_ranking(contenders, target))
        seconds = 60 * request.minutes - (time.monotonic() - started)
        lineup = line_up(request, text, contenders, refusals, target, cores, seconds)
        _warn_of_short_text(request.minutes, text, lineup.plan)
        for warning in repeats(text, lineup.sample_bytes):
            log.warning("%s", warning)
        files = [place_in(folder, file) for file in texts.kept]
        write_study(
            folder, heading + trial_config(request, files, lineup, target, cores, Addition()), texts.copies
        )
    return f"Wrote {file}: {summary(lineup)}" + " --train-all would train every one." * bool(lineup.counted)


def line_up(
    request: Request,
    text: Division,
    contenders: list[Contender],
    refusals: list[str],
    target: str,
    cores: int,
    seconds: float,
) -> Lineup:
    started = time.monotonic()
    for refusal in refusals:
        log.warning("%s", refusal)
    counted = [] if request.equal or request.trains_all else ruled_out(contenders, target)
    trained = [one for one in contenders if one not in counted]
    pace = Pace(cores, SEEDS * len(trained))
    planner = Planner(
        text, trained, request.equal, seconds - (time.monotonic() - started), pace, len(counted)
    )
    return Lineup(text, contenders, counted, refusals, planner.best(), pace)


def summary(lineup: Lineup) -> str:
    plan, counted = lineup.plan, lineup.counted
    size, minutes = plan.twins.size, math.ceil(plan.seconds / 60)
    smaller = f", and as many of width {plan.smaller.size.width}" if plan.smaller else ""
    models = SEEDS * (len(lineup.contenders) - len(counted))
    text = f"{models} models of {size.layers} layers and width {size.width}{smaller}."
    text += f" They take about {minutes} min here."
    if counted:
        labels = listed([one.label for one in counted])
        text += f" Counting rules out {labels}, so no minutes go there."
    return text


def _set_target(file: Path, target: str) -> None:
    """Only that value changes, since the user may have edited the rest."""
    config = file.read_bytes().decode()
    changed, found = TARGET_LINE.subn(line := f"target: {flow(target)}", config)
    changed += "" if found else f"\n{line}\n"
    if changed != config:
        with atomic_file(file, "wb") as written:
            written.write(changed.encode())


def check_places(texts: list[Path], folder: Path, *results: str) -> None:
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
    taken = (
        file for pattern in (RECORDED_CONFIG, "results/verdict.*", *results) for file in folder.glob(pattern)
    )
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
