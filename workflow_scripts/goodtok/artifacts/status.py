"""How a study is doing, for a person and as JSON."""

import shutil
import sys
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby
from typing import Any, get_args

from goodtok.artifacts.plan import LABELS
from goodtok.artifacts.render.terminal import print_prose
from goodtok.study.activity import State
from goodtok.study.overview import ARTIFACTS, Entry, Overview
from goodtok.study.spent import amount

STATUS_FORMAT = 1
STATES = get_args(State)
MOST_LISTED, MOST_CHARACTERS = 10, 600
NO_BREAK = "\N{NO-BREAK SPACE}"


def _in_order(overview: Overview) -> list[Entry]:
    order = [*LABELS, ARTIFACTS]
    return sorted(overview.entries.values(), key=lambda entry: (order.index(entry.stage), entry.output))


def status_json(overview: Overview) -> dict[str, Any]:
    spent, left = overview.spent, overview.left()
    return {
        "format": STATUS_FORMAT,
        "jobs": [
            {"output": entry.output, "stage": entry.stage, "state": entry.state, **entry.details}
            for entry in _in_order(overview)
        ],
        "live_runs": [{key: run.about[key] for key in ("host", "process")} for run in overview.runs],
        "gpu_hours": {"used": spent.gpu, "lost": spent.lost, "left": 0 if left.on_cpu else left.hours},
        "cpu_training_hours": {"used": spent.cpu, "left": left.hours if left.on_cpu else 0},
    }


def print_status(overview: Overview) -> None:
    entries = _in_order(overview)
    _print_counts(entries)
    for state in ("running", "queued", "failed", "stale"):
        if own := [entry for entry in entries if entry.state == state]:
            print(f"\n{state.capitalize()}")
            (_print_each if state in ("running", "failed") else _print_by_reason)(own)
    print()
    for text in (*_about_runs(overview, entries), *_hours(overview)):
        print_prose(text)


def _print_counts(entries: list[Entry]) -> None:
    stages = {stage: list(own) for stage, own in groupby(entries, key=lambda entry: entry.stage)}
    counts = {name: Counter(one.state for one in own) for name, own in (stages | {"Total": entries}).items()}
    width = max(map(len, counts))
    header = " ".join([" " * width, *STATES])
    if sys.stdout.isatty() and len(header) > shutil.get_terminal_size().columns:
        for name, found in counts.items():
            _print_parts((f"{found[one]:,} {one}" for one in STATES if found[one]), f"{name}: ")
        return
    print(header)
    for name, found in counts.items():
        print(
            name.ljust(width), *((f"{found[one]:,}" if found[one] else "-").rjust(len(one)) for one in STATES)
        )


def _print_each(entries: list[Entry]) -> None:
    """Paths are never wrapped, so that they can be copied."""
    shown = entries if entries[0].state == "running" else entries[:MOST_LISTED]
    for entry in shown:
        print(f"  {entry.output}")
        reason = entry.details.get("reason", "")
        cut = reason if len(reason) <= MOST_CHARACTERS else f"{reason[:MOST_CHARACTERS]}…"
        if cut:
            print_prose(cut, "    ")
        _print_parts(_facts(entry.details), "    ")
        if entry.state == "failed" and "log" in entry.details:
            print(f"    log: {entry.details['log']}")
    _print_rest(len(entries) - len(shown))


def _print_parts(parts: Iterable[str], lead: str) -> None:
    """A line breaks only between them."""
    text = ", ".join(part.replace(" ", NO_BREAK) for part in parts)
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else sys.maxsize
    for line in textwrap.wrap(text, width, initial_indent=lead, subsequent_indent="    "):
        print(line.replace(NO_BREAK, " "))


def _facts(details: dict[str, Any]) -> Iterator[str]:
    if "step" in details:
        yield f"step {details['step']:,}/{details['steps']:,}"
    if "loss" in details:
        yield f"loss {details['loss']:.4f}"
    if "tokens_per_second" in details:
        yield f"{details['tokens_per_second']:,.0f} tokens/s"
    if "seconds_left" in details:
        yield f"{timedelta(seconds=round(details['seconds_left']))} left"
    if "node" in details:
        yield f"on {details['node']}"
    if "slurm_job" in details:
        yield f"SLURM job {details['slurm_job']}"


def _print_by_reason(entries: list[Entry]) -> None:
    """One edit can make hundreds of results stale, and a hundred jobs wait for the same thing."""
    groups: dict[tuple[str, str], list[Entry]] = {}
    for entry in entries:
        reason = entry.details.get("reason", "").replace(entry.output, "the job")
        groups.setdefault((entry.stage, reason), []).append(entry)
    shown = list(groups.items())[:MOST_LISTED]
    for (_, reason), (first, *others) in shown:
        print(f"  {first.output}" + (f" and {len(others):,} more" if others else ""))
        if reason:
            print_prose(reason if first.state == "stale" else f"SLURM's reason: {reason}", "    ")
    _print_rest(len(entries) - sum(len(group) for _, group in shown))


def _print_rest(count: int) -> None:
    if count:
        print(f"  and {count:,} more, which --json lists")


def _about_runs(overview: Overview, entries: list[Entry]) -> Iterator[str]:
    for run in overview.runs:
        yield f"Snakemake is at work, as process {run.about['process']} on {run.about['host']}."
    if not overview.runs and any(entry.state != "finished" for entry in entries):
        yield "No Snakemake is at work here, so no further job starts until you run the study."


def _hours(overview: Overview) -> Iterator[str]:
    spent, left = overview.spent, overview.left()
    yield spent.sentences() + (
        f" Without a GPU, it has taken {amount(spent.cpu)} hours." if spent.cpu else ""
    )
    if left.timed_on:
        unit = "hours without a GPU" if left.on_cpu else "GPU hours"
        bases = (
            f"{count:,} {'job' if count == 1 else 'jobs'} at "
            + (f"speeds measured on {device}" if device else "assumed speeds")
            for device, count in sorted(left.timed_on.items(), reverse=True)
        )
        yield f"About {amount(left.hours)} {unit} are left, for {' and '.join(bases)}."
