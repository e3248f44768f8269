"""Which finalist a design ships, by its counts and by its trial."""

from functools import cached_property
from pathlib import Path

from pydantic import Field

from goodtok import paths
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.verdict import spec as verdict
from goodtok.artifacts.verdict.findings import Finding, findings
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.config.target import Target
from goodtok.files import check_format, read_json
from goodtok.screening.candidates import SCREENING_FORMAT, Counted, Screened
from goodtok.screening.special import CHAT_TEMPLATE


class DesignSpec(VerdictSpec):
    # The folder of the screening. A study without a design has none.
    screening: str = ""
    chat_template: str = CHAT_TEMPLATE
    # By the label of each contender that has a finalist's tokenizer, its place.
    places: dict[str, int] = Field(default_factory=dict)

    def files(self) -> list[str]:
        return [*super().files(), f"{self.screening}/{paths.CANDIDATES}"]

    def shows_something(self) -> bool:
        return bool(self.screening)


def describe(selection: Selection) -> DesignSpec:
    grid, caption = selection.grid, "The tokenizer that was designed, and why it is that one."
    if not (design := grid.config.design):
        return DesignSpec(grid={}, seeds=[], offered={}, kept_out=[])
    judged, language = verdict.describe(selection), grid.config.languages[0]
    places = {
        one.label: place
        for contest in judged.contests
        for one in contest.contenders
        if (place := grid.tokenizer_rows(language, one.tokenizer)[-1].finalist)
    }
    own = {"screening": paths.SCREENING.format(language=language), "places": places, "caption": caption}
    return DesignSpec.parse(judged.as_dict() | own | {"chat_template": design.chat_template or CHAT_TEMPLATE})


class Outcome:
    def __init__(self, spec: DesignSpec) -> None:
        self.spec, self.folder = spec, Path(spec.screening)
        record = read_json(file := self.folder / paths.CANDIDATES)
        check_format(record.pop("format", None), SCREENING_FORMAT, file)
        self.screened = Screened.parse(record)
        self.target = Target.named(self.screened.target)
        self.findings = [one for one in findings(spec) if one.row.at_target]

    def of_round(self, name: str) -> list[Counted]:
        return [one for one in self.screened.candidates if one.round == name]

    @property
    def finalists(self) -> list[Counted]:
        by_label = {one.label: one for one in self.of_round("final")}
        return [by_label[label] for label in self.screened.finalists]

    @cached_property
    def final(self) -> Finding | None:
        """What the trial says of the two finalists."""
        own = (one for one in self.findings if all(label in self.spec.places for label in one.row.labels))
        return next(own, None)

    @property
    def place(self) -> int:
        """The cheapest stays the choice, unless the trial names the other, and that has no further fault."""
        place = self.spec.places.get(self.final.winner, 1) if self.final else 1
        return place if self.finalists[place - 1].faults.keys() <= self.finalists[0].faults.keys() else 1

    @property
    def chosen(self) -> Counted:
        return self.finalists[self.place - 1]

    def cost_on(self, candidate: Counted, source: str) -> float:
        own = candidate.sources[source]
        return self.target.operations_per_token(candidate.entries) * own.tokens / own.bytes
