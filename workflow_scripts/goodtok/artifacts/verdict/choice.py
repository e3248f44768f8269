"""The verdict's sections for a target: what each tokenizer costs, how well it learns, and which to choose."""

import math
from collections.abc import Iterator, Sequence

from goodtok.artifacts.render.markup import Entry, Row, Table
from goodtok.artifacts.render.pages import Bullets, Heading, Part
from goodtok.artifacts.render.tables import GAP, PENDING, decimal
from goodtok.artifacts.verdict.entrants import BITS, Race, Twin, races
from goodtok.artifacts.verdict.findings import Finding, stated
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.config.target import CONTEXT, TRAINING_PASSES, Target
from goodtok.evaluations.evaluation import listed
from goodtok.stats.compute import DECISIVE_COST, MIN_SLOPE

TRACK_RECORD = (
    "This rule was tested against models with 13 times the weights in their layers, which is a small step"
    " towards yours. There, cost alone ordered tokenizers at least as well. docs/track-record.md, in"
    " goodtok's manual, says how often each was right."
)


def choice_parts(spec: VerdictSpec, found: Sequence[Finding]) -> Iterator[Part]:
    """`found` are the comparisons of one pair."""
    larger, smaller = races(spec, found[0].row.contest, found[0].row.contenders[0])
    finished = [twin for twin in larger.twins.values() if twin.result]
    trained = sorted(finished, key=lambda twin: twin.entrant.log_compute(larger.slope))
    ranked = _among_the_counted(trained, larger)
    # Without all comparisons, it says why.
    reasons = dict.fromkeys(finding.sentence for finding in found if not finding.row.at_target)
    yield from reasons or [_headline(spec, found, ranked[0])]
    if larger.twins:
        yield Heading(f"Cost to a {spec.target} model")
        yield from _cost(spec, larger)
    if reasons:
        return
    yield Heading("Quality at equal text")
    best = min(finished, key=_quality)
    yield _quality_table(spec, larger, smaller)
    yield Bullets([f"{' against '.join(one.row.labels)}: {one.quality}" for one in _of(found, best, trained)])
    yield Heading(f"Both together, at the compute of a {spec.target} model")
    yield f"{_method(larger.slope)} {TRACK_RECORD}"
    if counted := [twin.contender.label for twin in ranked if twin.contender.is_counted]:
        yield (
            f"No twins were trained for {listed(counted)}. Counts decide a pair if one tokenizer costs at"
            f" least {DECISIVE_COST} times as much as the other, and has the worse bigram table."
        )
    yield Bullets([stated(one, " against ".join(one.row.labels)) for one in _of(found, ranked[0], ranked)])
    if len(ranked) > 2:
        order = listed([twin.contender.label for twin in ranked])
        yield (
            f"From the least compute to the most, the likeliest order is {order}. verdict.csv compares all"
            f" {len(found)} pairs, of which {sum(bool(one.winner) for one in found)} have a winner."
        )


def _among_the_counted(trained: list[Twin], race: Race) -> list[Twin]:
    """Those take the places of their costs, and the trained fill the others in their own order."""
    known = (twin for twin in race.twins.values() if twin.result or twin.contender.is_counted)
    next_best = iter(trained)
    return [next(next_best) if twin.result else twin for twin in sorted(known, key=lambda twin: twin.cost)]


def _method(slope: float) -> str:
    if slope <= MIN_SLOPE:
        return (
            "More text hardly helped these twins, as happens when they repeat a short one. So nothing says"
            " how much text a gap in quality is worth, and a winner must be ahead in cost too."
        )
    return (
        f"These twins gain {slope:.2f} bits per byte from 2.7 times the text. So a gap in quality is worth a"
        " certain amount of text, and each byte of that has its cost. The ranges allow for the luck of seeds"
        " and documents, and for the gap in quality to stay whole or to shrink to a quarter in a larger"
        " model."
    )


def _of(found: Sequence[Finding], twin: Twin, ranked: list[Twin]) -> list[Finding]:
    """This twin's comparisons with each of the others, in their order."""
    by_labels = {frozenset(finding.row.labels): finding for finding in found}
    return [
        by_labels[frozenset((twin.contender.label, one.contender.label))] for one in ranked if one is not twin
    ]


def _headline(spec: VerdictSpec, found: Sequence[Finding], first: Twin) -> str:
    label = first.contender.label
    own = [finding for finding in found if label in finding.row.labels]
    if len(own) == 1:
        return own[0].sentence
    unbeaten = [other for one in own if one.winner != label for other in one.row.labels if other != label]
    if not unbeaten:
        return f"For a {spec.target} model, choose {label}. It wins against each of the others."
    return f"For a {spec.target} model, {label} is ahead, but it is not shown to beat {listed(unbeaten)}."


def _cost(spec: VerdictSpec, race: Race) -> Iterator[Part]:
    target = Target.named(spec.target)
    cheapest, *others = twins = sorted(race.twins.values(), key=lambda twin: twin.cost)
    if others:
        more = [f"{twin.contender.label} {twin.cost / cheapest.cost - 1:.0%} more" for twin in others]
        yield f"{cheapest.contender.label} costs the least for a byte of this text: {listed(more)}."
    rows: list[Row] = [
        [
            twin.contender.label,
            f"{twin.counts['entries']:,}",
            decimal(twin.bytes_per_token),
            decimal(TRAINING_PASSES * twin.cost / 1e9),
            decimal(twin.cost / 1e9),
        ]
        for twin in twins
    ]
    caption = (
        "To train and to serve: billions of operations for a byte of the held-out text, with the whole"
        f" vocabulary. The model is taken to have {spec.target} weights in {target.layers} layers of width"
        f" {target.width:,}, and a context of {CONTEXT:,} tokens. This needs no training."
    )
    yield Table(caption, ["Tokenizer"], ["Entries", "Bytes per token", "To train", "To serve"], [rows])


def _quality_table(spec: VerdictSpec, larger: Race, smaller: Race) -> Table:
    def cells(label: str, twin: Twin) -> Iterator[str | Entry]:
        if not twin.result:
            yield from (label, "not trained", GAP, _bits(twin.bigram), *[GAP] * (1 + bool(smaller.twins)))
            return
        interval, records = (
            twin.result.interval,
            (spec.training_record(twin.contender, row) or {} for row in twin.contender.rows),
        )
        yield from (label, _bits(twin.result.value))
        yield " to ".join(map(_bits, interval[:2])) if interval else GAP
        yield _bits(twin.bigram)
        if smaller.twins:
            result = smaller.twins[label].result if label in smaller.twins else None
            yield _bits(result.value) if result else PENDING
        rates = sorted({record["learning_rate"] for record in records if "learning_rate" in record})
        yield ", ".join(f"{rate:g}" for rate in rates) or GAP

    by_quality = sorted(larger.twins.items(), key=lambda own: (_quality(own[1]), own[1].bigram))
    beaten = (
        "Every twin beat its table. "
        if not any(twin.is_at_floor for race in (larger, smaller) for twin in race.twins.values())
        else ""
    )
    caption = (
        "Bits per byte of held-out text, as the mean over seeds. Lower is better. Twins whose intervals"
        " overlap may still differ, since all are scored on the same documents. Bigrams: the score of a table"
        f" of counts from as much text. {beaten}Rates: the learning rates that its seeds chose."
    )
    columns = [BITS.heading, "95% interval", "Bigrams", *(["Smaller twin"] if smaller.twins else []), "Rates"]
    return Table(caption, ["Tokenizer"], columns, [[list(cells(*own)) for own in by_quality]])


def _quality(twin: Twin) -> float:
    return twin.result.value if twin.result else math.inf


def _bits(value: float) -> str:
    return decimal(value, BITS.decimals)
