"""What the verdict must know of the study, beside its contenders."""

from collections.abc import Iterator
from typing import Any

from goodtok import paths
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.specs import Spec
from goodtok.artifacts.verdict.comparisons import comparisons
from goodtok.artifacts.verdict.contenders import (
    BASELINES,
    Contender,
    ContestsSpec,
    contest_fields,
    model_contests,
    task_contests,
    with_counted,
)
from goodtok.config.schema import Vary
from goodtok.evaluations.task import run_file
from goodtok.study.grid import Grid

Config = dict[str, Any]


class VerdictSpec(ContestsSpec):
    # Where baselines are compared: by language, the models of a pair to select instead.
    offered: dict[str, list[str]]
    # As the config has them. A suggested line must keep these.
    kept_out: list[str]
    vary: Vary = Vary()

    def keeping_vary(self, line: Config | None) -> Config | None:
        """A config has one line for `vary`, so a suggested one must hold the study's other variations."""
        return line | {"vary": self.vary.as_dict() | line["vary"]} if line and "vary" in line else line

    def files(self) -> list[str]:
        found = super().files() + self.run_files("provenance.json")
        for contest in self.contests:
            for one in contest.contenders:
                found += (
                    _read_after_fine_tuning(one)
                    if contest.evaluation.fine_tunes
                    else _read_as_pretrained(one)
                )
        return list(dict.fromkeys(found + self._untrained_files("tallies.json")))

    def all_files(self) -> list[str]:
        return super().all_files() + self._untrained_files(paths.UNSEEN)

    def _untrained_files(self, name: str) -> list[str]:
        contenders = (one for contest in self.contests for one in contest.contenders)
        cells = (
            (one.language, row, task)
            for one in contenders
            for task, row in one.untrained.items()
            if task in one.scored_on
        )
        return [run_file(cell, seed, name) for cell in cells for seed in self.seeds]

    def caveats(self) -> list[str]:
        """Broken runs are named beside each finding."""
        return Spec.caveats(self)


def config_line(config: Config) -> str:
    def flow(value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{config_line(value)}}}"
        return f"[{', '.join(map(flow, value))}]" if isinstance(value, list) else str(value)

    return ", ".join(f"{key}: {flow(value)}" for key, value in config.items())


def _read_after_fine_tuning(one: Contender) -> Iterator[str]:
    if not one.pretraining:
        yield one.tokenizer_file(one.tokenizer)
    else:
        yield from map(one.record_file, one.rows)
        yield from (paths.OVERLAP.format(language=one.language, task=task) for task in one.scored_on)


def _read_as_pretrained(one: Contender) -> Iterator[str]:
    if one.role:
        yield one.generation_file
    if one.pretraining:
        yield from map(one.record_file, one.rows if one.counts else one.rows[:1])
        yield from map(one.curve_file, one.rows)
    if one.counts:
        yield one.counts
    if one.pruned_from and (not one.counts or len(one.scored_on) > 1):
        yield one.tokenizer_file(one.pruned_from)


def describe(selection: Selection) -> VerdictSpec:
    grid, caption = selection.grid, "Which tokenizer is better, how surely, and with what caveats."
    fields = selection.scores(grid.compared_cells(), caption)
    contests, offered = task_contests(grid, fields["grid"]), {}
    if not grid.paired_cells():
        offered = {contest.language: _first_pair(grid, contest.language) for contest in contests}
        contests = [
            contest.changed(
                {"contenders": [one.changed({"row_pairs": [BASELINES]}) for one in contest.contenders]}
            )
            for contest in contests
        ]
    contests += (with_counted(grid, contest) for contest in filter(comparisons, model_contests(grid)))
    return VerdictSpec(
        **fields,
        **contest_fields(grid, contests),
        offered=offered,
        vary=grid.config.vary,
        target=grid.config.target,
        kept_out=grid.config.keep_out_of_corpus or [],
    )


def _first_pair(grid: Grid, language: str) -> list[str]:
    pairs = {name: pair for name in grid.offered_models(language) if (pair := grid.catalog.models[name].pair)}
    return [name for name in pairs if pairs[name] == next(iter(pairs.values()))]
