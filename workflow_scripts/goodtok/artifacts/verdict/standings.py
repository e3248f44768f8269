"""Each contender's own score, under an evaluation that scores a model as it was pretrained."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import PENDING, decimal, in_blocks, span
from goodtok.artifacts.verdict.contenders import Contender, Contest, ContestsSpec
from goodtok.evaluations.evaluation import ItemSet, ModelEvaluation, Result


class Standing(NamedTuple):
    items: ItemSet
    contender: Contender
    result: Result | None
    # Since the model that it starts from.
    change: float | None


def standings(spec: ContestsSpec, contest: Contest, of_sources: bool = False) -> Iterator[Standing]:
    for items in contest.item_sets() + (contest.source_sets() if of_sources else []):
        for contender in contest.trained:
            own, change = contest.evaluation.result(spec, items, contender), None
            start = contest.start_of(contender)
            before = start and contest.evaluation.result(spec, items, start)
            if own and before and own.losses is None and before.losses is None:
                change = own.value - before.value
            yield Standing(items, contender, own, change)


def standings_table(
    spec: ContestsSpec,
    evaluation: ModelEvaluation,
    rows: list[Standing],
    remark: str,
    bold: Collection[tuple[ItemSet, str]] = (),
) -> Table:
    """`bold` holds labels, each with the items that it won."""
    changes = any(row.change is not None for row in rows)
    warns = any(row.result and evaluation.warning(row.result) for row in rows)
    several_languages = sum(contest.evaluated_by == evaluation.name for contest in spec.contests) > 1
    places = evaluation.decimals

    def cells(row: Standing) -> Iterator[str | Entry]:
        items, contender, result, change = row
        name = items.source or spec.languages[items.name]
        is_guest = several_languages and items.name != items.language
        yield f"{name} (models of {spec.languages[items.language]})" if is_guest else name
        for text in (contender.label, decimal(result.value, places) if result else PENDING):
            yield Entry(text, bold=(items, contender.label) in bold)
        yield span(result.interval if result else None, places)
        if changes:
            yield f"+{decimal(change, places)}" if change and change > 0 else decimal(change, places)
        yield from (f"{result.records[0][key]:,}" if result else "" for key in evaluation.counts)
        if warns:
            yield evaluation.warning(result) if result else ""

    caption, numbers = evaluation.caption, [evaluation.heading, "95% interval"]
    if changes:
        caption += " Change: since the model that it started from."
        numbers.append("Change")
    columns = [*numbers, *map(str.capitalize, evaluation.counts)]
    blocks = in_blocks(list(cells(row)) for row in rows)
    return Table(f"{caption} {remark}", ["Text", "Model"], columns, blocks, ("Warning",) if warns else ())
