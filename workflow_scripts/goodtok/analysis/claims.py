"""Recount the paper's claims. Each is a set of comparisons, whose margins are wins, ties or losses."""

from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import Field
from ruamel.yaml import YAML
from scipy import stats

from goodtok import paper
from goodtok.analysis.correlations import TOKENIZER_FACTORS, samples
from goodtok.analysis.scores import reported_scores
from goodtok.analysis.uncertainty import holm
from goodtok.study.artifacts.specs import ClaimsSpec
from goodtok.study.base import Settings

# With fewer, no count is unlikely enough to mean anything.
MIN_FOR_TEST = 6


class Place(NamedTuple):
    language: str = ""
    task: str = ""


# By place, then by what is compared there: a model, or a correlation.
Values = dict[Place, dict[str, float]]


class Contest(Settings):
    """The best of `ahead` should exceed the best of `behind`. An empty side is 0."""

    ahead: list[str] = Field(default_factory=list)
    behind: list[str] = Field(default_factory=list)


class Leaders(Settings):
    """The margins of each of these languages or tasks, summarised, should exceed those of each other one."""

    by: Literal["language", "task"]
    names: list[str]
    summary: Literal["max", "mean"]


class Claim(Settings):
    statement: str
    # The paper's comparisons, and its wins if they are not all.
    total: int
    printed: int | None = None
    contests: list[Contest]
    measure: Literal["score", "em", "fertility", "continued", "corpus_words", "rho"] = "score"
    languages: list[str] | None = None
    tasks: list[str] | None = None
    # A margin is ahead - factor * behind + allowance.
    factor: float = 1
    allowance: float = 0
    ties_hold: bool = False
    leaders: Leaders | None = None
    # The `total` comparisons make one, of their means.
    averaged: bool = False
    # The share of wins among equally good models. Only claims that have it are tested.
    chance: float | None = None


class Recount(NamedTuple):
    name: str
    claim: Claim
    wins: int
    ties: int
    losses: int
    # Whether these are the comparisons that the paper made.
    complete: bool
    detail: str
    p_value: float | None = None

    @property
    def total(self) -> int:
        return self.wins + self.ties + self.losses

    @property
    def printed(self) -> tuple[int, int]:
        return (1, 1) if self.claim.averaged else (self.claim.printed or self.claim.total, self.claim.total)

    def verdict(self) -> str | None:
        if not self.total:
            return None
        wins, total = self.printed
        # A printed count may itself be no more than chance gives.
        if self.claim.chance and self.wins <= self.claim.chance * (self.wins + self.losses):
            verdict = "does not hold"
        elif (self.wins + self.ties * self.claim.ties_hold) * total >= wins * self.total:
            verdict = "holds"
        elif (self.wins + self.ties) * total >= wins * self.total:
            verdict = "holds if ties count as wins"
        # Without a printed count, a claim is about every comparison, and one loss refutes it.
        elif self.claim.printed and self.wins > (self.claim.chance or 0.5) * (self.wins + self.losses):
            verdict = "holds less often than printed"
        else:
            verdict = "does not hold"
        return verdict if self.complete else f"{verdict}, on other comparisons than the paper's"


def recount_claims(spec: ClaimsSpec) -> list[Recount]:
    rows = YAML(typ="safe", pure=True).load(paper.FOLDER / "claims.yaml")
    claims = {name: Claim.parse(row, name) for name, row in rows.items()}
    values = {measure: _values(spec, measure) for measure in {claim.measure for claim in claims.values()}}
    counts = [recount(name, claim, values[claim.measure]) for name, claim in claims.items()]
    if reported_scores(spec.figures["fig6b"]).keys() != paper.table_cells(3):
        counts = [
            count._replace(complete=False) if count.claim.measure == "rho" else count for count in counts
        ]
    tested = [count for count in counts if count.claim.chance]
    corrected = dict(zip((count.name for count in tested), holm(list(map(_sign_test, tested))), strict=True))
    return [count._replace(p_value=corrected.get(count.name)) for count in counts]


def recount(name: str, claim: Claim, values: Values) -> Recount:
    placed = _margins(claim, values)
    margins, detail = [margin for _, margin in placed], ""
    if claim.leaders:
        margins, detail = _leads(claim.leaders, placed)
    complete = len(margins) == claim.total and _are_the_papers(claim, [place for place, _ in placed])
    if claim.averaged and margins:
        margins, detail = [fmean(margins)], f"mean margin {fmean(margins):.2f}"
    # Sums of printed decimals are not exact in binary.
    margins = [round(margin, 9) for margin in margins]
    wins, ties = sum(margin > 0 for margin in margins), margins.count(0)
    losses = len(margins) - wins - ties
    if claim.chance and wins + losses and wins <= claim.chance * (wins + losses):
        detail = f"chance alone gives {claim.chance * (wins + losses):g} wins"
    if claim.allowance and losses:
        place, margin = min(placed, key=lambda found: found[1])
        detail = f"{claim.allowance - margin:.2f} in {place.language} {place.task}"
    return Recount(name, claim, wins, ties, losses, complete, detail)


def _are_the_papers(claim: Claim, places: list[Place]) -> bool:
    if claim.measure not in ("score", "em"):
        return all(paper.find("treebanks", language=place.language) for place in places if place.language)
    printed: Values = {}
    for (language, model, task), scores in paper.scores().items():
        if claim.measure == "score" or ("dev", claim.measure) in scores:
            printed.setdefault(Place(language, task), {})[model] = 0
    return sorted(places) == sorted(place for place, _ in _margins(claim, printed))


def _margins(claim: Claim, values: Values) -> list[tuple[Place, float]]:
    margins = []
    for place, found in values.items():
        wanted = place.language in (claim.languages or [place.language]) and place.task in (
            claim.tasks or [place.task]
        )
        for contest in claim.contests:
            if wanted and found.keys() >= {*contest.ahead, *contest.behind}:
                ahead, behind = (
                    max(map(found.__getitem__, side), default=0) for side in (contest.ahead, contest.behind)
                )
                margins.append((place, ahead - claim.factor * behind + claim.allowance))
    return margins


def _leads(leaders: Leaders, placed: list[tuple[Place, float]]) -> tuple[list[float], str]:
    groups: dict[str, list[float]] = {}
    for place, margin in placed:
        groups.setdefault(getattr(place, leaders.by), []).append(margin)
    summary = {
        name: max(group) if leaders.summary == "max" else fmean(group) for name, group in groups.items()
    }
    first = {name: value for name, value in summary.items() if name in leaders.names}
    margins = [
        value - other for value in first.values() for name, other in summary.items() if name not in first
    ]
    ranking = sorted(summary.items(), key=lambda item: -item[1])[: len(leaders.names) + 1]
    return margins, ", ".join(f"{name} {value:.2f}" for name, value in ranking) if margins else ""


def _values(spec: ClaimsSpec, measure: str) -> Values:
    found: list[tuple[Place, str, float | None]]
    if measure == "rho":
        without, whole = (samples(spec.figures[name]) for name in ("fig3", "fig6b"))
        # Where Figure 3 leaves nothing out, there is no "with Indonesian" to compare it with.
        named = {"fig3": without, "fig6b": [sample for sample in whole if sample not in without]}
        found = [(Place(task=s.task), f"{name}.{s.factor}", s.rho()) for name in named for s in named[name]]
    elif measure == "corpus_words":
        found = [(Place(code), *size) for code, sizes in spec.corpus_words.items() for size in sizes.items()]
    elif measure in TOKENIZER_FACTORS:
        files = spec.tokenizer_files().items()
        found = [(Place(code), model, (spec.read(file) or {}).get(measure)) for (code, model), file in files]
    else:
        scores = reported_scores(spec, None if measure == "score" else measure)
        found = [(Place(cell.language, cell.task), cell.model, score.value) for cell, score in scores.items()]
    values: Values = {}
    for place, name, value in found:
        if value is not None:
            values.setdefault(place, {})[name] = value
    return values


def _sign_test(count: Recount) -> float | None:
    if count.wins + count.losses < MIN_FOR_TEST:
        return None
    return float(stats.binomtest(count.wins, count.wins + count.losses, count.claim.chance, "greater").pvalue)
