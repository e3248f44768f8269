"""The verdict's section on each source of a mixture, so that a gain on one cannot hide a loss on another."""

from collections.abc import Iterator, Sequence
from itertools import product

from goodtok.artifacts.render.markup import Row, Table
from goodtok.artifacts.render.pages import Bullets, Heading, Part
from goodtok.artifacts.render.tables import GAP, decimal, in_blocks, span
from goodtok.artifacts.verdict.contenders import Contender, Contest
from goodtok.artifacts.verdict.findings import Finding
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.config.target import Target
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import ItemSet


def source_parts(
    spec: VerdictSpec, contest: Contest, contenders: Sequence[Contender], found: Sequence[Finding]
) -> Iterator[Part]:
    """`found` are the findings on sources, of any contenders."""
    if not contest.sources:
        return
    yield Heading("Each source")
    has_counts = any(one.counts for one in contenders)
    rows: list[Row] = [
        [items.source, one.label, *_quality(spec, contest, items, one)]
        + (_counts(spec, items, one) if has_counts else [])
        for items, one in product(contest.source_sets(), contenders)
    ]
    columns, caption = (
        [MODEL_EVALUATIONS[contest.evaluated_by].heading, "95% interval"],
        "The totals weigh each source by its share.",
    )
    if has_counts:
        columns += ["Bigrams", "Bytes per token", "Cost"]
        caption += f" Cost: billions of operations with which a {spec.target} model reads a byte."
    yield Table(caption, ["Source", "Tokenizer"], columns, in_blocks(rows))
    own = [one for one in found if one.row.contest is contest and one.row.contenders[0] in contenders]
    if clear := [one for one in own if one.row.is_significant]:
        yield Bullets(
            [
                f"On {one.row.items.source}, {' against '.join(one.row.labels)}: {one.sentence}"
                for one in clear
            ]
        )
    if len(clear) < len(own):
        count = len(own) - len(clear)
        yield f"In {count} of {len(own)} comparisons on a source, neither is shown to learn better."


def _quality(spec: VerdictSpec, contest: Contest, items: ItemSet, one: Contender) -> list[str]:
    result, places = (
        None if one.is_counted else contest.evaluation.result(spec, items, one),
        contest.evaluation.decimals,
    )
    return [decimal(result.value, places), span(result.interval, places)] if result else [GAP, GAP]


def _counts(spec: VerdictSpec, items: ItemSet, one: Contender) -> list[str]:
    if not (one.counts and (counts := spec.read(one.counts))):
        return [GAP] * 3
    own, per_token = (
        counts["sources"][items.source],
        Target.named(spec.target).operations_per_token(counts["entries"]),
    )
    size = own["bytes_per_token"]
    return [decimal(own["bigram_bits_per_byte"], 3), decimal(size), decimal(per_token / size / 1e9)]
