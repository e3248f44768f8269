"""The page that says which tokenizer is better, how surely, and with what caveats."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.extra.bits import bits_table, rows_of
from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.pages import Bullets, Code, Heading, Part, Prose, markdown_page, web_page_of
from goodtok.artifacts.render.tables import GAP, PENDING, decimal, in_blocks, write_csv
from goodtok.artifacts.verdict.causal import causal_caveats, remarks
from goodtok.artifacts.verdict.caveats import Caveat, Caveats, Config
from goodtok.artifacts.verdict.findings import Finding, findings
from goodtok.artifacts.verdict.spec import VerdictSpec, describe
from goodtok.files import atomic_file

HEADER = (
    *("language", "measure", "first", "second", "difference", "low", "high", "winner"),
    *("first_score", "second_score", "trivial_score", "seeds", "seeds_needed", "corrected_p_value"),
    *("verdict", "caveats", "first_clean_score", "second_clean_score"),
)
CLEAN = "In brackets is the clean score, on only the examples that have no copy in train. "
Judged = list[tuple[Finding, list[Caveat]]]


def write_verdict(spec: VerdictSpec, stem: Path) -> None:
    caveats, found = Caveats(spec), findings(spec)
    judged = [(finding, caveats.of(finding)) for finding in found if not finding.causal]
    parts: list[Part] = [spec.notice] if spec.notice else []
    comparisons = sum(not finding.is_refused for finding in found)
    parts += [*_sections(spec, judged), _table(spec, judged, comparisons)] if judged else []
    for language in spec.causal:
        own = [finding for finding in found if finding.causal and finding.row.language == language]
        parts += _causal_sections(spec, language, own, comparisons)
        judged += [(finding, causal_caveats(spec, language, list(finding.causal))) for finding in own]
    write_csv(Path(f"{stem}.csv"), HEADER, (_csv_row(*one) for one in judged), spec.footnote)
    for suffix, text in ((".md", markdown_page(parts)), (".html", web_page_of("Verdict", parts))):
        with atomic_file(Path(f"{stem}{suffix}")) as file:
            file.write(text)


def _csv_row(finding: Finding, caveats: list[Caveat]) -> list[object]:
    row = finding.row
    return [
        *(row.language, finding.measure, *finding.labels, row.value, *(row.interval or [None] * 2)[:2]),
        *(finding.winner, *(row.scores or [None] * 2), finding.floor and finding.floor.score),
        *(row.seeds, finding.seeds_needed, row.corrected_p, finding.sentence),
        "; ".join(dict.fromkeys(caveat.name for caveat in caveats)),
        *(side.clean_value for side in row.clean),
    ]


def _sections(spec: VerdictSpec, judged: Judged) -> Iterator[Part]:
    """One for each language and pair, with all its tasks."""
    pairs: dict[tuple[str, tuple[str, str]], Judged] = {}
    for finding, caveats in judged:
        pairs.setdefault((finding.row.language, finding.labels), []).append((finding, caveats))
    for (language, labels), own in pairs.items():
        yield Heading(f"{spec.languages[language]}: {' against '.join(labels)}")
        yield from (_stated(finding, finding.measure) for finding, _ in own)
        yield from _caveat_parts(caveat for _, caveats in own for caveat in caveats)


def _causal_sections(
    spec: VerdictSpec, language: str, found: list[Finding], comparisons: int
) -> Iterator[Part]:
    """One for each pair with all its twins, and then the table."""
    names, rows, winners = spec.texts[language], list(rows_of(spec, language)), []
    for pair in dict.fromkeys(finding.causal[0].pair for finding in found):
        twins = [model for model in spec.causal[language] if model.pair == pair]
        yield Heading(f"{names[language]}: {' against '.join(twin.label for twin in twins)}")
        for text, name in names.items():
            own = [one for one in found if one.causal[0].pair == pair and one.row.task == text]
            judged = [finding for finding in own if not finding.is_refused]
            sound = {label for finding in judged for label in finding.labels}
            wins = Counter(finding.winner for finding in judged if finding.winner)
            best = [label for label, count in wins.items() if count == len(sound) - 1]
            winners += [(text, label) for label in best]
            where = f"On {name}" if len(names) > 1 else ""
            if len(twins) == 2:
                yield _stated(own[0], where)
            else:
                others = "the others" + " that lose no text" * (len(sound) < len(twins))
                headline = f"{best[0]} wins against each of" if best else "None is shown to beat all of"
                yield f"{where}: " * bool(where) + f"{headline} {others}."
                yield Bullets([_stated(finding, " against ".join(finding.labels)) for finding in own])
            yield from remarks([row for row in rows if row.text == text and row.model in twins], name)
        yield from _caveat_parts(causal_caveats(spec, language, twins))
    remark = f"Bold marks a winner. {_family(comparisons)}{' '.join([*spec.caveats(), spec.credit()])}"
    yield bits_table(spec, rows, remark, winners)


def _family(comparisons: int) -> str:
    return f"A winner must hold up among all {comparisons} comparisons. " * (comparisons > 1)


def _stated(finding: Finding, subject: str) -> Prose:
    text = f"{subject}: " * bool(subject) + finding.sentence
    return (text, Code(config_line(finding.more_seeds))) if finding.more_seeds else text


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
        if len(own) > 1:
            yield f"A config takes one line for {key}. All together:", Code(config_line(reduce(_joined, own)))


def _joined(first: Any, second: Any) -> Any:
    if isinstance(first, dict):
        return first | {
            key: _joined(first[key], value) if key in first else value for key, value in second.items()
        }
    return list(dict.fromkeys(first + second)) if isinstance(first, list) else first


def config_line(config: Config) -> str:
    def flow(value: Any) -> str:
        if isinstance(value, dict):
            return f"{{{config_line(value)}}}"
        return f"[{', '.join(map(flow, value))}]" if isinstance(value, list) else str(value)

    return ", ".join(f"{key}: {flow(value)}" for key, value in config.items())


def _table(spec: VerdictSpec, judged: Judged, comparisons: int) -> Table:
    predictors = {finding.row.task: finding.floor.predictor for finding, _ in judged if finding.floor}
    caption = (
        "Scores are percentages, as the mean over seeds, and bold marks a winner. Intervals cover test"
        " items and seeds. "
        + _family(comparisons)
        + "".join(f"The trivial predictor of {task} is {name}. " for task, name in predictors.items())
        + (CLEAN if any(finding.row.percent_in_train for finding, _ in judged) else "")
        + " ".join([*spec.caveats(), spec.credit()])
    )
    rows = (row for finding, _ in judged for row in _table_rows(spec, finding))
    numbers = [("", name) for name in ("Score", "Trivial", "Difference", "95% interval")]
    return Table(caption, ["Task", "Model"], numbers, in_blocks(rows))


def _table_rows(spec: VerdictSpec, finding: Finding) -> Iterator[list[str | Entry]]:
    row = finding.row
    interval = " to ".join(map(decimal, row.interval[:2])) if row.interval else GAP
    shared = [
        decimal(finding.floor and finding.floor.score, 1),
        decimal(row.value, missing=PENDING),
        interval,
    ]
    for side, label in enumerate(finding.labels):
        score = decimal(row.scores[side], 1) if row.scores else PENDING
        if row.percent_in_train:
            score += f" ({decimal(row.clean[side].clean_value, 1, missing='none')})"
        yield [
            f"{spec.languages[row.language]} {row.task}",
            *(Entry(text, bold=label == finding.winner) for text in (label, score)),
            *([""] * 3 if side else shared),
        ]


ARTIFACTS = [Artifact("verdict", describe, write_verdict, OURS)]
