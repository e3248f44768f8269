"""The paper's claims, recounted. Each is a set of comparisons, whose margins are wins, ties or losses."""

from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

from pydantic import Field
from ruamel.yaml import YAML

from goodtok import paper
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.paper.correlations import (
    TOKENIZER_FACTORS,
    FactorsSpec,
    factor_fields,
    measured_tokenizer,
    samples,
)
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import TOO_LITTLE, caption, or_too_little, p_value, write_table
from goodtok.artifacts.scores import reported_scores
from goodtok.artifacts.selection import Selection, measurable
from goodtok.artifacts.specs import BesidePrinted
from goodtok.config.base import Settings
from goodtok.stats.uncertainty import holm
from goodtok.study.grid import Grid
from goodtok.tasks import TASKS

# With fewer, no count is unlikely enough to mean anything.
MIN_FOR_TEST = 6
HEADER = ("claim", "printed", "wins", "ties", "losses", "total", "p_value", "verdict", "found", "statement")
ROUNDED = (
    "The paper's scores have one decimal, so a tie may hide a real win, or a real loss. Its first four"
    " counts come out only if ties count as wins. It prints no tokenizer metrics, so claims about them lack"
    " data here."
)
UNROUNDED = "Scores are compared before rounding, so a tie in a table may be a win or a loss here."
TEST = (
    "p is a one-sided sign test without the ties, corrected by Holm's method. It takes the comparisons as"
    " independent, which those of one language are not."
)


class ClaimsSpec(FactorsSpec, BesidePrinted):
    """Here `tokenizers` holds the baselines, and `corpus_words` their sizes."""

    corpus_words: dict[str, dict[str, int]]
    figures: dict[str, FactorsSpec]

    def files(self) -> list[str]:
        return super().files() + [file for figure in self.figures.values() for file in figure.files()]


def describe(selection: Selection) -> ClaimsSpec:
    # The paper prints no tokenizer metrics, and its recount must need no download.
    measured = selection.source != "published"
    # No claim is about a model of the user's own, so none is trained for this.
    named = {model for _, model, _ in paper.scores()}
    models = [model for model in selection.grid.config.models if model in named]
    selection = Selection(Grid(selection.grid.config.model_copy(update={"models": models})), selection.source)
    return ClaimsSpec(
        **selection.scores(selection.cells(), "The paper's claims, recounted."),
        reference=selection.grid.config.analysis.reference,
        tokenizers={
            code: {model: measured_tokenizer(selection, code, model) for model in selection.baselines(code)}
            for code in measurable(selection)
            if measured
        },
        corpus_gains={},
        corpus_words={
            code: {
                m: words for m in selection.baselines(code) if (words := selection.corpus_size(code, m).words)
            }
            for code in selection.languages()
        },
        figures={name: FactorsSpec(**factor_fields(selection, name, measured)) for name in ("fig3", "fig6b")},
    )


class Subject(NamedTuple):
    language: str = ""
    task: str = ""


# By place, then by what is compared there: a model, or a correlation.
Values = dict[Subject, dict[str, float]]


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
        holding = self.wins + self.ties if self.claim.ties_hold else self.wins
        # A printed count may itself be no more than chance gives.
        if self.claim.chance and self.wins <= self.claim.chance * (self.wins + self.losses):
            verdict = "does not hold"
        elif holding * total >= wins * self.total:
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


def _are_the_papers(claim: Claim, places: list[Subject]) -> bool:
    if claim.measure not in ("score", "em"):
        return all(paper.find("treebanks", language=place.language) for place in places if place.language)
    printed: Values = {}
    for (language, model, task), scores in paper.scores().items():
        if claim.measure == "score" or ("dev", claim.measure) in scores:
            printed.setdefault(Subject(language, task), {})[model] = 0
    return sorted(places) == sorted(place for place, _ in _margins(claim, printed))


def _margins(claim: Claim, values: Values) -> list[tuple[Subject, float]]:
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


def _leads(leaders: Leaders, placed: list[tuple[Subject, float]]) -> tuple[list[float], str]:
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
    found: list[tuple[Subject, str, float | None]]
    if measure == "rho":
        without, whole = (samples(spec.figures[name]) for name in ("fig3", "fig6b"))
        # Where Figure 3 leaves nothing out, there is no "with Indonesian" to compare it with.
        named = {"fig3": without, "fig6b": [sample for sample in whole if sample not in without]}
        found = [(Subject(task=s.task), f"{name}.{s.factor}", s.rho()) for name in named for s in named[name]]
    elif measure == "corpus_words":
        found = [
            (Subject(code), *size) for code, sizes in spec.corpus_words.items() for size in sizes.items()
        ]
    elif measure in TOKENIZER_FACTORS:
        files = spec.tokenizer_files().items()
        found = [
            (Subject(code), model, (spec.read(file) or {}).get(measure)) for (code, model), file in files
        ]
    else:
        scores = reported_scores(spec, None if measure == "score" else measure)
        found = [
            (Subject(cell.language, cell.task), cell.model, score.value)
            for cell, score in scores.items()
            if cell.task in TASKS  # As in the paper, a language has one say in each task.
        ]
    values: Values = {}
    for place, name, value in found:
        if value is not None:
            values.setdefault(place, {})[name] = value
    return values


def _sign_test(count: Recount) -> float | None:
    from scipy import stats

    if count.wins + count.losses < MIN_FOR_TEST:
        return None
    return float(stats.binomtest(count.wins, count.wins + count.losses, count.claim.chance, "greater").pvalue)


def write_claims(spec: ClaimsSpec, stem: Path) -> None:
    rows, shown = [], []
    for count in recount_claims(spec):
        tally, tested = (count.wins, count.ties, count.losses, count.total), count.claim.chance is not None
        printed, verdict = "{}/{}".format(*count.printed), count.verdict() or TOO_LITTLE
        p = or_too_little(count.p_value) if tested else None
        rows.append((count.name, printed, *tally, p, verdict, count.detail, count.claim.statement))
        p_text = p_value(count.p_value) if tested else ""
        shown.append([count.claim.statement, printed, *map(str, tally), p_text, verdict, count.detail])
    table = Table(
        caption(spec, ROUNDED if spec.source == "published" else UNROUNDED, TEST),
        ["Claim"],
        ["Printed", "Wins", "Ties", "Losses", "Total", "p"],
        [shown],
        ("Verdict", "Found"),
    )
    write_table(spec, stem, HEADER, rows, table, for_print=False)


ARTIFACTS = [Artifact("claims", describe, write_claims)]
