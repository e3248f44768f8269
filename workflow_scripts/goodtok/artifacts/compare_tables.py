"""What `goodtok compare` says, as tables and sentences."""

import re
from typing import Any, NamedTuple

from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.specs import ORIGINS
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
    factor: int
    places: int
    better: str


COUNTS = {
    "rank": Metric("Rank", 1, 0, "lower"),
    "charged_tokens": Metric("Charged tokens", 1, 0, "lower"),
    "tokens": Metric("Tokens", 1, 0, "lower"),
    "lost_bytes": Metric("Bytes lost", 1, 0, "lower"),
    "vocabulary": Metric("Vocabulary", 1, 0, ""),
    "words": Metric("Words", 1, 0, ""),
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
}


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
    return [*sentences, *_by_language(results), LIMIT] if len(results) > 1 else sentences


def _by_language(results: Results) -> list[str]:
    """The tokenizer with the fewest tokens in all may not have them in each language."""
    leaders = []
    for file in next(iter(results.values())).get("languages", ()):
        own = {name: found["languages"][file] for name, found in results.items()}
        if tokens := {name: row["charged_tokens"] for name, row in own.items() if row["lost"] <= MOST}:
            first = [name for name, count in tokens.items() if count == min(tokens.values())]
            leaders.append(f"{' and '.join(with_size(name, results[name]) for name in first)} for {file}")
    return [f"Taken one at a time, the fewest tokens come from {', '.join(leaders)}."] if leaders else []


def is_flattered(found: dict[str, Any]) -> bool:
    return found["metrics"]["lost"].value >= NOTABLE_LOSS


def shown_name(name: str, found: dict[str, Any]) -> str:
    return f"{name} (loses {percent(found['metrics']['lost'].value)})" if is_flattered(found) else name


def tables(results: Results) -> list[Table]:
    return [_metrics(results), *_costs(results), _health(results), *_worst_words(results)]


def _metrics(results: Results) -> Table:
    first = next(iter(results.values()))
    counts = [
        [row.heading, row.better, *(f"{found[key]:,}" for found in results.values())]
        for key, row in COUNTS.items()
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
    if "languages" in first:
        remarks.append("These figures pool the files that are measured.")
    columns = [shown_name(name, found) for name, found in results.items()]
    caption = " ".join([*remarks, *caveats(results), ORIGIN])
    return Table(caption, ["Metric", "Better"], columns, [counts, metrics])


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
    return [Table(caption, ["Language"], list(results), [rows])]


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
