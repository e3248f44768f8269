"""The spread of each score over seeds."""

from pathlib import Path
from statistics import fmean, stdev

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import (
    TOO_LITTLE,
    caption,
    decimal,
    in_blocks,
    marked,
    or_too_little,
    write_table,
)
from goodtok.artifacts.scores import collect_scores
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import LabelledScores


def describe(selection: Selection) -> LabelledScores:
    about = "The spread of each score over fine-tuning seeds."
    return LabelledScores(**selection.labelled(selection.cells(), about))


def write_spread(spec: LabelledScores, stem: Path) -> None:
    rows, shown = [], []
    for score in collect_scores(spec):
        values = score.by_seed
        mean, deviation = fmean(values), stdev(values) if len(values) > 1 else None
        rows.append(
            (*score[:5], score.seeds, mean, or_too_little(deviation), min(values), max(values), score.warning)
        )
        numbers = (
            decimal(value, missing=TOO_LITTLE) for value in (mean, deviation, min(values), max(values))
        )
        names = (
            spec.languages[score.language],
            spec.models[score.model].label,
            marked(" ".join(score[2:5]), score.warning),
        )
        shown.append([*names, str(score.seeds), *numbers])
    table = Table(
        caption(spec, "SD is the sample standard deviation."),
        ["Language", "Model", "Score"],
        ["Seeds", "Mean", "SD", "Min", "Max"],
        in_blocks(shown),
    )
    header = ("language", "model", "task", "split", "metric", "seeds", "mean", "sd", "min", "max", "warning")
    write_table(spec, stem, header, rows, table)


ARTIFACTS = [Artifact("tables/spread", describe, write_spread, OURS)]
