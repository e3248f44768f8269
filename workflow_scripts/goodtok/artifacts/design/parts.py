"""What both the report and the card say: the choice, and what it costs on each source."""

from collections.abc import Iterator

import numpy as np

from goodtok.artifacts.design.outcome import Outcome
from goodtok.artifacts.render.markup import Row, Table
from goodtok.artifacts.render.tables import decimal
from goodtok.config.target import CONTEXT
from goodtok.evaluations.evaluation import listed
from goodtok.screening.candidates import Counted
from goodtok.screening.gates import UNUSED
from goodtok.stats.resampling import Ratio, by_shares, ratio_of_sums

TOTAL = "All, by their shares"


def choice_sentences(outcome: Outcome) -> Iterator[str]:
    chosen, target, finals = outcome.chosen, outcome.screened.target, outcome.of_round("final")
    passing = sum(not one.faults for one in finals)
    yield f"The choice is the {chosen.family} of {chosen.entries:,} entries."
    if outcome.place > 1 and outcome.final:
        first = outcome.finalists[0]
        more = chosen.cost / first.cost - 1
        yield f"It costs a {target} model {more:.1%} more than the {first.label}, but it won the trial."
        return
    if chosen.faults:
        yield (
            "The text is too small for every candidate, so some entries are rare or accidental. Of the"
            f" smallest, this one costs a {target} model the least."
        )
    elif passing > 1:
        yield f"Of the {passing} candidates that pass every gate, it costs a {target} model the least."
    else:
        yield "It is the only candidate that passes every gate."
    cheapest = min(finals, key=lambda one: one.cost)
    if cheapest.faults.keys() == {UNUSED} and cheapest.entries > chosen.entries:
        yield (
            f"The amount of text limits its size: {cheapest.entries:,} entries would cost"
            f" {1 - cheapest.cost / chosen.cost:.1%} less, but too many of those are never used."
        )
    if not outcome.final:
        yield "No model was trained, so the counts decide. They show cost, and not how well a model learns."
    elif outcome.spec.places.get(outcome.final.winner) == 1:
        yield "It also won the trial."
    elif outcome.final.winner:
        yield "The other finalist won the trial, but fails a gate."
    else:
        yield "The trial names no winner among the finalists, so the counts decide."


def rival_sentences(outcome: Outcome) -> Iterator[str]:
    chosen, target = outcome.chosen, outcome.screened.target
    if not (rivals := outcome.of_round("rival")):
        yield (
            "No existing tokenizer took part. To see what this one saves, give both to goodtok compare, each"
            " with -t."
        )
        return
    own = [label for label, place in outcome.spec.places.items() if place == outcome.place]
    for one in outcome.findings:
        if (
            one.winner
            and one.winner not in outcome.spec.places
            and any(label in own for label in one.row.labels)
        ):
            yield f"{one.winner} beat it in the trial, so consider keeping that."
    best = min(rivals, key=lambda one: one.cost)
    gap = 1 - min(best.cost, chosen.cost) / max(best.cost, chosen.cost)
    if best.cost < chosen.cost:
        yield f"{best.label} costs a {target} model {gap:.1%} less, so consider keeping that."
    else:
        named = f"the best rival, {best.label}" if rivals[1:] else best.label
        yield f"It costs a {target} model {gap:.1%} less than {named}."
    dearer = [
        f"{more:.1%} more than {rival.label} on {source}"
        for source, rival in _best_rivals(outcome).items()
        if (more := outcome.cost_on(chosen, source) / outcome.cost_on(rival, source) - 1) > 0
    ]
    if dearer and len(outcome.screened.sources) > 1:
        yield f"It costs {listed(dearer)}."


def _best_rivals(outcome: Outcome) -> dict[str, Counted]:
    rivals, found = outcome.of_round("rival"), {}
    for source in outcome.screened.sources if rivals else ():
        costs = [outcome.cost_on(one, source) for one in rivals]
        found[source] = rivals[costs.index(min(costs))]
    return found


def savings(outcome: Outcome) -> dict[str, tuple[Counted, Ratio]]:
    """By source, and under TOTAL: the best rival, and the share of its cost that the choice saves."""
    shares = {label: own.share for label, own in outcome.screened.sources.items()}

    def saved(rival: Counted, sources: list[str]) -> tuple[Counted, Ratio]:
        ours, theirs = (
            outcome.target.operations_per_token(one.entries)
            * by_shares(
                [np.array(one.sources[name].tallies) for name in sources], [shares[name] for name in sources]
            )[:, 0]
            for one in (outcome.chosen, rival)
        )
        return rival, ratio_of_sums(theirs - ours, theirs)

    found = {source: saved(rival, [source]) for source, rival in _best_rivals(outcome).items()}
    if found:
        found[TOTAL] = saved(min(outcome.of_round("rival"), key=lambda one: one.cost), list(shares))
    return found


def source_table(outcome: Outcome) -> Table:
    chosen, sources, saved = outcome.chosen, outcome.screened.sources, savings(outcome)

    def row(label: str, share: float, sampled: int, per_byte: float) -> Row:
        cost = outcome.target.operations_per_token(chosen.entries) * per_byte
        cells = [label, f"{share:.1%}", decimal(sampled / 1e6), decimal(1 / per_byte), decimal(cost / 1e9, 3)]
        cells.append(f"{CONTEXT / per_byte:,.0f}")
        if label in saved:
            rival, ratio = saved[label]
            value, low, high = (decimal(None if one is None else 100 * one, 1) for one in ratio)
            cells += [f"{value}%" + ("" if ratio.low is None else f" ({low} to {high})"), rival.label]
        return cells

    blocks = [
        [
            row(
                label,
                own.share,
                own.sampled_bytes,
                chosen.sources[label].tokens / chosen.sources[label].bytes,
            )
            for label, own in sources.items()
        ]
    ]
    if len(sources) > 1:
        blocks.append(
            [row(TOTAL, 1, sum(own.sampled_bytes for own in sources.values()), chosen.tokens_per_byte)]
        )
    caption = (
        f"On held-out text. Cost: billions of operations with which a {outcome.screened.target} model reads a"
        f" byte. Context: the bytes that fit into {CONTEXT:,} tokens."
    )
    columns = ["Share", "MB learnt from", "Bytes per token", "Cost", "Context"]
    if not saved:
        return Table(caption, ["Source"], columns, blocks)
    caption += (
        " Saving: of the best rival's cost, with a 95% interval over documents. The choice learnt from text"
        " of this very kind, and the rivals may not have."
    )
    return Table(caption, ["Source"], [*columns, "Saving"], blocks, ("Best rival",))
