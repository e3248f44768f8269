"""What `goodtok compare` says, as tables and sentences."""

import re
from typing import Any, NamedTuple

from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import decimal, in_blocks
from goodtok.artifacts.specs import ORIGINS
from goodtok.config.target import CONTEXT, Target
from goodtok.stats.resampling import Ratio
from goodtok.tokenizer.fit import shortened
from goodtok.tokenizer.health import NOTABLE_LOSS, percent
from goodtok.tokenizer.ranking import MOST, with_size

ORIGIN = ORIGINS["measured"]
SHOWN_PIECES = 10
CHARGE = "The rank goes by charged tokens: the tokens, and one more for each byte of text that is lost."
LIMIT = "Fewer tokens cost less, but need not give a better model. Only training shows that."

# By tokenizer.
Results = dict[str, dict[str, Any]]


class Metric(NamedTuple):
    heading: str
    factor: float
    places: int
    better: str


COUNTS = {
    "rank": Metric("Rank", 1, 0, "lower"),
    "charged_tokens": Metric("Charged tokens", 1, 0, "lower"),
    "tokens": Metric("Tokens", 1, 0, "lower"),
    "lost_bytes": Metric("Bytes lost", 1, 0, "lower"),
    "vocabulary": Metric("Vocabulary", 1, 0, ""),
    "words": Metric("Words", 1, 0, ""),
    "embedding_weights": Metric("Weights in the embeddings", 1, 0, "lower"),
}
METRICS = {
    "fertility": Metric("Fertility", 1, 3, "lower"),
    "lowest_fertility": Metric("Lowest possible fertility", 1, 3, "lower"),
    "fertility_as_written": Metric("Fertility as written", 1, 3, "lower"),
    "continued": Metric("Continued words, %", 100, 1, "lower"),
    "unknown": Metric("Unknown words, %", 100, 2, "lower"),
    "lost": Metric("Characters lost, %", 100, 2, "lower"),
    "restored": Metric("Documents restored, %", 100, 1, "higher"),
    "cut_characters": Metric("Characters cut into bytes, %", 100, 1, "lower"),
    "bytes_per_token": Metric("Bytes per token", 1, 2, "higher"),
    "vocabulary_use": Metric("Vocabulary used, %", 100, 1, "higher"),
    "unreachable": Metric("Entries never produced, %", 100, 2, "lower"),
    "renyi_efficiency": Metric("Rényi efficiency", 1, 3, "higher"),
    "length_ratio": Metric("Length ratio", 1, 3, "lower"),
    "operations_per_byte": Metric("Operations per byte, billions", 1e-9, 3, "lower"),
    "context_bytes": Metric("Bytes in a context", 1, 0, "higher"),
}
PRICES = {
    "operations_per_sentence": Metric("Operations per sentence, billions", 1e-9, 1, "lower"),
    "context_sentences": Metric("Sentences in a context", 1, 1, "higher"),
}
# What the table of sources shows. The files have every metric.
BY_SOURCE = ("charged_tokens", "bytes_per_token", "fertility", "lost", "operations_per_byte", "context_bytes")


def remarks_on_text(results: Results) -> list[str]:
    return list(dict.fromkeys(remark for found in results.values() for remark in found.get("remarks", ())))


def caveats(results: Results) -> list[str]:
    """Those on the text, which all tokenizers share, and then each tokenizer's own."""
    own = (f"{name} {warning}" for name, found in results.items() for warning in found.get("warnings", ()))
    return [*remarks_on_text(results), *own]


def by_rank(results: Results) -> Results:
    return dict(sorted(results.items(), key=lambda item: item[1]["rank"]))


def conclusions(results: Results) -> list[str]:
    sentences = [found["verdict"] for found in by_rank(results).values()]
    return [*sentences, *_by_source(results), *_cheapest(results), LIMIT] if len(results) > 1 else sentences


def _cheapest(results: Results) -> list[str]:
    """A larger vocabulary may cost more than its fewer tokens save."""
    usable = {name: found for name, found in results.items() if found["metrics"]["lost"].value <= MOST}
    if len(usable) < 2 or not (target := next(iter(usable.values())).get("target")):
        return []
    costs = {name: found["metrics"]["operations_per_byte"].value for name, found in usable.items()}
    first, *others = sorted(costs, key=costs.__getitem__)
    more = ", ".join(f"{name} {costs[name] / costs[first] - 1:.1%} more" for name in others)
    return [f"A {target} model needs the fewest operations with {first}: {more}."]


def _by_source(results: Results) -> list[str]:
    """The tokenizer with the fewest tokens in all may not have them in each language or source."""
    leaders, any_one = [], next(iter(results.values()))
    key = "languages" if "languages" in any_one else "sources"
    for file in any_one.get(key, ()):
        own = {name: found[key][file] for name, found in results.items()}
        lost = {
            name: row["lost"] if "lost" in row else row["metrics"]["lost"].value for name, row in own.items()
        }
        if tokens := {name: row["charged_tokens"] for name, row in own.items() if lost[name] <= MOST}:
            first = [name for name, count in tokens.items() if count == min(tokens.values())]
            leaders.append(f"{' and '.join(with_size(name, results[name]) for name in first)} for {file}")
    return [f"Taken one at a time, the fewest tokens come from {', '.join(leaders)}."] if leaders else []


def is_flattered(found: dict[str, Any]) -> bool:
    return found["metrics"]["lost"].value >= NOTABLE_LOSS


def shown_name(name: str, found: dict[str, Any]) -> str:
    return f"{name} (loses {percent(found['metrics']['lost'].value)})" if is_flattered(found) else name


def tables(results: Results) -> list[Table]:
    return [_metrics(results), *_sources(results), *_costs(results), _health(results), *_worst_words(results)]


def _metrics(results: Results) -> Table:
    first = next(iter(results.values()))
    counts = [
        [row.heading, row.better, *(f"{found[key]:,}" for found in results.values())]
        for key, row in COUNTS.items()
        if key in first
    ]
    metrics = [
        [row.heading, row.better, *(_cell(row, found["metrics"][metric]) for found in results.values())]
        for metric, row in METRICS.items()
        if metric in first["metrics"]
    ]
    remarks = [
        CHARGE,
        "Fertility is the number of tokens per word. In brackets: 95% bootstrap intervals over documents.",
    ]
    if any(map(is_flattered, results.values())):
        remarks.append("Fertility and bytes per token are not charged, so they flatter one that loses text.")
    if "languages" in first or "sources" in first:
        remarks.append("These figures pool the files that are measured.")
    if "target" in first:
        model = Target.named(first["target"])
        remarks.append(
            f"Costs are by charged tokens, for a forward pass of a {first['target']} model of width"
            f" {model.width:,} with a context of {CONTEXT:,} tokens. Training takes three times as much, and"
            " untied embeddings twice the weights."
        )
    columns = [shown_name(name, found) for name, found in results.items()]
    caption = " ".join([*remarks, *caveats(results), ORIGIN])
    return Table(caption, ["Metric", "Better"], columns, [counts, metrics])


def _sources(results: Results) -> list[Table]:
    def cell(own: dict[str, Any], key: str) -> str:
        return f"{own[key]:,}" if key in COUNTS else _cell(METRICS[key], own["metrics"][key])

    rows = [
        [
            f"{label} ({percent(first['share'])})",
            (COUNTS | METRICS)[key].heading,
            *(cell(found["sources"][label], key) for found in results.values()),
        ]
        for label, first in next(iter(results.values())).get("sources", {}).items()
        for key in BY_SOURCE
        if key in first or key in first["metrics"]
    ]
    caption = "Each source by itself, with its share of the bytes in the totals."
    return [Table(caption, ["Source", "Metric"], list(results), in_blocks(rows))] if rows else []


def _costs(results: Results) -> list[Table]:
    if not (languages := list(next(iter(results.values())).get("languages", ()))):
        return []

    def cell(own: dict[str, Any], is_reference: bool) -> str:
        cost = _cell(Metric("", 1, 2, ""), Ratio(own["cost"], *own["interval"]))
        lost = f", loses {percent(own['lost'])}" if own["loses"] else ""
        return (f"1 = {own['charged_tokens']:,} tokens" if is_reference else cost) + lost

    rows = [
        [file, *(cell(found["languages"][file], file == languages[0]) for found in results.values())]
        for file in languages
    ]
    caption = (
        f"The cost of each language: its charged tokens over those of {languages[0]}, for the same sentences."
        " Lower is cheaper."
    )
    return [Table(caption, ["Language"], list(results), [rows]), *_prices(results, languages)]


def _prices(results: Results, languages: list[str]) -> list[Table]:
    if not (target := next(iter(results.values())).get("target")):
        return []
    rows = [
        [
            file,
            row.heading,
            *(_cell(row, Ratio(found["languages"][file][key])) for found in results.values()),
        ]
        for file in languages
        for key, row in PRICES.items()
    ]
    caption = f"What the same sentences cost a {target} model in each language."
    return [Table(caption, ["Language", "Metric"], list(results), in_blocks(rows))]


def _health(results: Results) -> Table:
    rows = [
        [
            name,
            found["losses"] or "nothing",
            ", ".join(f"{kind} in {percent(share)}" for kind, share in found["changes"].items()) or "nothing",
            " ".join(map(shortened, found["unreachable_examples"])),
        ]
        for name, found in results.items()
    ]
    headings = ["Tokenizer", "Loses", "Changes in other documents", "Never produces, such as"]
    caption = "What decoding does not give back. Added spaces and Unicode's equivalent forms are not charged."
    return Table(caption, headings, [], [rows])


def _worst_words(results: Results) -> list[Table]:
    rows = [
        [name, shortened(word["word"]), f"{word['count']:,}", _pieces(word["pieces"])]
        for name, found in results.items()
        for word in found["worst_words"]
    ]
    caption = "The words that are split into the most pieces."
    if any("·" in row[-1] for row in rows):
        caption += " A dot is a byte of a character that was cut."
    return [Table(caption, ["Tokenizer", "Word"], ["Count"], [rows], ("Pieces",))] if rows else []


def _pieces(pieces: list[str]) -> str:
    shown = " ".join(shortened(re.sub(r"\\x[0-9a-f]{2}", "·", piece)) for piece in pieces[:SHOWN_PIECES])
    return f"{shown} … ({len(pieces)} in all)" if len(pieces) > SHOWN_PIECES else shown


def _cell(metric: Metric, ratio: Ratio) -> str:
    value, low, high = (decimal(number and number * metric.factor, metric.places) for number in ratio)
    return value if ratio.low is None or value == low == high else f"{value} ({low}–{high})"
