"""The page that says which tokenizer is better, how surely, and with what caveats."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, reduce
from pathlib import Path
from typing import Any

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.pages import Bullets, Code, Heading, Part, markdown_page, web_page_of
from goodtok.artifacts.render.tables import decimal, write_csv
from goodtok.artifacts.verdict.adaptation import trios
from goodtok.artifacts.verdict.by_source import source_parts
from goodtok.artifacts.verdict.caveats import Case, Caveat, caveats_of
from goodtok.artifacts.verdict.choice import choice_parts
from goodtok.artifacts.verdict.comparisons import Difference
from goodtok.artifacts.verdict.contenders import Contender, Contest
from goodtok.artifacts.verdict.entrants import is_for_target
from goodtok.artifacts.verdict.findings import Finding, findings, source_findings, stated
from goodtok.artifacts.verdict.spec import Config, VerdictSpec, config_line, describe
from goodtok.artifacts.verdict.standings import Standing, standings, standings_table
from goodtok.artifacts.verdict.task_table import CONTROL_HEADER, control_cells, task_table
from goodtok.config.target import TRAINING_PASSES
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import ModelEvaluation, listed
from goodtok.files import atomic_file
from goodtok.stats.compute import as_ratio
from goodtok.tokenizer.loading import load_tokenizer

HEADER = (
    *("language", "measure", "first", "second", "difference", "low", "high", "winner"),
    *("first_score", "second_score", "trivial_score", "seeds", "seeds_needed", "corrected_p_value"),
    *("verdict", "caveats", "first_clean_score", "second_clean_score"),
)
# They are empty unless the contenders stand in for a target.
TARGET_HEADER = (
    *("target", "first_cost", "second_cost", "compute_ratio", "compute_ratio_low", "compute_ratio_high"),
    *("smaller_compute_ratio", "first_bigram_score", "second_bigram_score", "quality"),
)


def write_verdict(spec: VerdictSpec, stem: Path) -> None:
    page = Page(spec)
    parts = list(page.parts())
    header = (*HEADER, *TARGET_HEADER, *CONTROL_HEADER)
    rows = map(page.csv_row, page.findings + page.on_sources)
    write_csv(Path(f"{stem}.csv"), header, rows, spec.footnote)
    for suffix, text in ((".md", markdown_page(parts)), (".html", web_page_of("Verdict", parts))):
        with atomic_file(Path(f"{stem}{suffix}")) as file:
            file.write(text)


class Page:
    def __init__(self, spec: VerdictSpec) -> None:
        self.spec, self.findings, self.on_sources = spec, findings(spec), source_findings(spec)
        self._entries = cache(self._count_entries)
        tests = sum(finding.row.is_test for finding in self.findings)
        family = "comparisons of twins" if any(one.row.is_counted for one in self.findings) else "comparisons"
        self._family = f"A winner must hold up among all {tests} {family}. " if tests > 1 else ""
        self._credit = " ".join([*spec.caveats(), spec.credit()])

    def _count_entries(self, file: str) -> int:
        return len(load_tokenizer(Path(file).parent)) if self.spec.has(file) and Path(file).exists() else 0

    def csv_row(self, finding: Finding) -> list[object]:
        row = finding.row
        return [
            *(row.items.language, row.evaluation.measure(row.items), *row.labels),
            *(row.value, *(row.interval or [None] * 2)[:2]),
            *(finding.winner, *(row.scores or [None] * 2), row.floor and row.floor.score),
            *(row.seeds, finding.seeds_needed, (row.at_target or row).corrected_p, finding.sentence),
            "; ".join(dict.fromkeys(caveat.name for caveat in self._caveats(row, row.contenders))),
            *(side.clean_value for side in row.clean),
            *self._target_cells(finding),
            *control_cells(self.spec, row),
        ]

    def _target_cells(self, finding: Finding) -> list[object]:
        if not finding.row.at_target:
            return [None] * len(TARGET_HEADER)
        twins, gap, smaller, _ = finding.row.at_target
        logarithms = (gap.value, *(gap.interval or [None] * 2)[:2], smaller and smaller.value)
        return [
            self.spec.target,
            *(round(TRAINING_PASSES * twin.cost) for twin in twins),
            *(None if value is None else as_ratio(value) for value in logarithms),
            *(twin.bigram for twin in twins),
            finding.quality,
        ]

    def parts(self) -> Iterator[Part]:
        """Tasks set two contenders against each other. Other evaluations rank all those of a pair."""
        if self.spec.notice and not any(contest.is_adaptation for contest in self.spec.contests):
            yield self.spec.notice
        if of_tasks := [finding for finding in self.findings if finding.row.evaluation.fine_tunes]:
            for own in _grouped(of_tasks, lambda row: (row.items.language, row.labels)):
                body = (stated(finding, finding.row.evaluation.measure(finding.row.items)) for finding in own)
                yield from self._section(
                    self.spec.languages[own[0].row.items.language], own, own[0].row.contenders, body
                )
            yield task_table(self.spec, of_tasks, self._family, self._credit)
        for contest in self.spec.contests:
            if contest.is_adaptation and (found := trios(self.spec, contest, self.findings)):
                for trio in found:
                    parts = trio.parts(self._family + self._credit)
                    yield from self._section(
                        self.spec.languages[contest.language],
                        [trio.finding],
                        trio.finding.row.contenders,
                        parts,
                    )
            elif evaluation := MODEL_EVALUATIONS.get(contest.evaluated_by):
                yield from self._rankings(contest, evaluation)

    def _section(
        self, title: str, own: list[Finding], contenders: Sequence[Contender], body: Iterable[Part]
    ) -> Iterator[Part]:
        labels = " against ".join(contender.label for contender in contenders)
        yield Heading(f"{title}: {labels}")
        yield from body
        # One comparison for each set of items, since its caveats cover all the contenders.
        rows = {finding.row.items: finding.row for finding in own}.values()
        yield from _caveat_parts(caveat for row in rows for caveat in self._caveats(row, contenders))

    def _caveats(self, row: Difference, contenders: Sequence[Contender]) -> list[Caveat]:
        trained = [contender for contender in contenders if not contender.is_counted]
        has_own = len(trained) > 1 and not row.items.source
        return caveats_of(Case(self.spec, row, trained, self._entries)) if has_own else []

    def _rankings(self, contest: Contest, evaluation: ModelEvaluation) -> Iterator[Part]:
        """A section for each pair, and then the table."""
        rows, winners = list(standings(self.spec, contest)), []
        found = [finding for finding in self.findings if finding.row.contest is contest]
        title = self.spec.languages[contest.language]
        if len({other.evaluated_by for other in self.spec.contests} & MODEL_EVALUATIONS.keys()) > 1:
            title += f", {evaluation.heading.lower()}"
        for of_pair in _grouped(found, lambda row: row.contenders[0].pair):
            contenders, body = contest.paired_with(of_pair[0].row.contenders[0]), list[Part]()
            for own in _grouped(of_pair, lambda row: row.items):
                items = own[0].row.items
                if is_for_target(contest, items, contenders[0]):
                    body += choice_parts(self.spec, own)
                    twins = [*contenders, *contest.smaller_twins(contenders)]
                    rows = [row for row in rows if row.items != items or row.contender not in twins]
                    continue
                name, (best, headline) = self.spec.languages[items.name], _headline(own, len(contenders))
                where = f"On {name}" if len(contest.item_sets()) > 1 else ""
                winners += [(items, label) for label in best]
                if len(own) == 1:
                    body.append(stated(own[0], where))
                else:
                    body.append(f"{where}: {headline}" if where else headline)
                    body.append(Bullets([stated(one, " against ".join(one.row.labels)) for one in own]))
                shown = [row for row in rows if row.items == items and row.contender in contenders]
                body += _remarks(evaluation, shown, name)
            body += source_parts(self.spec, contest, contenders, self.on_sources)
            yield from self._section(title, of_pair, contenders, body)
        remark = f"Bold marks a winner. {self._family}{self._credit}"
        if rows:
            yield standings_table(self.spec, evaluation, rows, remark, winners)
        else:
            yield f"{self._family}{self._credit}"


def _grouped(found: list[Finding], key: Callable[[Difference], object]) -> list[list[Finding]]:
    groups: dict[object, list[Finding]] = {}
    for finding in found:
        groups.setdefault(key(finding.row), []).append(finding)
    return list(groups.values())


def _headline(found: list[Finding], contenders: int) -> tuple[list[str], str]:
    """Who wins against all others that can be compared, if any does, and a sentence that says so."""
    sound = {label for finding in found if not finding.row.losses for label in finding.row.labels}
    wins = Counter(finding.winner for finding in found if finding.winner)
    best = [label for label, count in wins.items() if count == len(sound) - 1]
    others = "the others that lose no text" if len(sound) < contenders else "the others"
    return (
        best,
        f"{best[0]} wins against each of {others}." if best else f"None is shown to beat all of {others}.",
    )


def _remarks(evaluation: ModelEvaluation, rows: list[Standing], text: str) -> Iterator[str]:
    results, changes = {}, []
    for _, contender, result, change in rows:
        if result and result.losses is None:
            # The whole vocabulary may need fewer tokens for held-out text.
            results[f"{contender.label}, as pruned here," if contender.pruned_from else contender.label] = (
                result
            )
        if change is not None:
            way = "worse" if evaluation.direction * change < 0 else "better"
            changes.append(f"{contender.label} got {decimal(abs(change), evaluation.decimals)} {way}")
    if results:
        yield from evaluation.remarks(results, text)
    if changes:
        yield f"Against the model that they started from, in {evaluation.unit} of {text}, {listed(changes)}."


def _caveat_parts(found: Iterable[Caveat]) -> Iterator[Part]:
    if caveats := list({caveat.text: caveat for caveat in found}.values()):
        yield "Read this with these caveats. Each ends with the line of config that addresses it."
        yield Bullets(list(map(_bullet, caveats)))
        yield from _joined_lines(caveat.remedy for caveat in caveats if caveat.remedy)


def _bullet(caveat: Caveat) -> str | tuple[str, Code]:
    text = f"{caveat.name.capitalize()}. {caveat.text}"
    return (
        (text, Code(config_line(caveat.remedy))) if caveat.remedy else f"{text} No single line changes this."
    )


def _joined_lines(remedies: Iterable[Config]) -> Iterator[Part]:
    """A config may hold a key only once."""
    by_key: dict[str, list[Config]] = {}
    for remedy in remedies:
        by_key.setdefault(next(iter(remedy)), []).append(remedy)
    for key, own in by_key.items():
        if any(remedy != own[0] for remedy in own):
            yield f"A config takes one line for {key}. All together:", Code(config_line(reduce(_joined, own)))


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return first | {
            key: _joined(first[key], value) if key in first else value for key, value in second.items()
        }
    return list(dict.fromkeys(first + second)) if isinstance(first, list) else first


VERDICT = Artifact("verdict", describe, write_verdict, OURS)
ARTIFACTS = [VERDICT]
