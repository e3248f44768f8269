"""What `goodtok compare` says, as tables and sentences."""

import math
import re
from typing import Any, NamedTuple

from goodtok.artifacts.render.markup import Entry, Table
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.specs import ORIGINS
from goodtok.stats.resampling import Ratio
from goodtok.tokenizer.fit import shortened
from goodtok.tokenizer.health import percent

ORIGIN = ORIGINS["measured"]
SHOWN_PIECES = 10
RULED_OUT = "ruled out"
LIMIT = "Fewer tokens cost less, but need not give a better model. Only training shows that."

# By tokenizer.
Results = dict[str, dict[str, Any]]


class Metric(NamedTuple):
    heading: str
    factor: int
    places: int
    better: str


METRICS = {
    "fertility": Metric("Fertility", 1, 3, "lower"),
    "lowest_fertility": Metric("Lowest possible fertility", 1, 3, "lower"),
    "fertility_as_written": Metric("Fertility as written", 1, 3, "lower"),
    "continued": Metric("Continued words, %", 100, 1, "lower"),
    "unknown": Metric("Unknown words, %", 100, 2, "lower"),
    "lost": Metric("Characters lost, %", 100, 2, "lower"),
    "restored": Metric("Sentences restored, %", 100, 1, "higher"),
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


def conclusions(results: Results) -> list[str]:
    ranked = sorted(results.values(), key=lambda found: found.get("rank") or math.inf)
    sentences = [found["verdict"] for found in ranked if "verdict" in found]
    if len(results) > 1 and all(found.get("ruled_out") for found in ranked):
        return ["None is best here, because all of them lose text.", *sentences]
    return sentences + _by_language(results) + [LIMIT] * (len(sentences) > 1)


def _by_language(results: Results) -> list[str]:
    """A tokenizer that is ruled out for one language may be the best for another."""
    languages, best = next(iter(results.values())).get("languages", ()), []
    for file in languages if len(results) > 1 else ():
        own = {name: found["languages"][file] for name, found in results.items()}
        if tokens := {name: row["tokens"] for name, row in own.items() if not row["loses"]}:
            best.append(f"{min(tokens, key=tokens.__getitem__)} for {file}")
    return [
        f"Taken one at a time, the fewest tokens without a loss of text come from {', '.join(best)}."
    ] * bool(best)


def shown_name(name: str, found: dict[str, Any]) -> str:
    return f"{name} ({RULED_OUT})" if found.get("ruled_out") else name


def tables(results: Results) -> list[Table]:
    return [_metrics(results), *_costs(results), *_health(results), *_worst_words(results)]


def _metrics(results: Results) -> Table:
    counts = [
        [key.capitalize(), "", *(f"{found[key]:,}" for found in results.values())]
        for key in ("vocabulary", "words")
    ]
    metrics = [
        [row.heading, row.better, *(_cell(row, found["metrics"][metric]) for found in results.values())]
        for metric, row in METRICS.items()
        if metric in next(iter(results.values()))["metrics"]
    ]
    remarks = [
        "Fertility is the number of tokens per word. In brackets: 95% bootstrap intervals over sentences.",
        *["Lost text needs few tokens, which flatters a tokenizer that is ruled out."]
        * any(found.get("ruled_out") for found in results.values()),
        *["These figures pool the files that were given as the text."]
        * ("languages" in next(iter(results.values()))),
    ]
    columns = [("", shown_name(name, found)) for name, found in results.items()]
    caption = " ".join([*remarks, *caveats(results), ORIGIN])
    return Table(caption, ["Metric", "Better"], columns, _block(counts + metrics))


def _costs(results: Results) -> list[Table]:
    if not (languages := list(next(iter(results.values())).get("languages", ()))):
        return []

    def cell(own: dict[str, Any], is_reference: bool) -> str:
        cost = _cell(Metric("", 1, 2, ""), Ratio(own["cost"], *own["interval"]))
        lost = f", loses {percent(own['lost'])}" * bool(own["loses"])
        return (f"1 = {own['tokens']:,} tokens" if is_reference else cost) + lost

    rows = [
        [file, *(cell(found["languages"][file], file == languages[0]) for found in results.values())]
        for file in languages
    ]
    caption = (
        f"The cost of each language: its tokens over those of {languages[0]}, for the same sentences."
        " Lower is cheaper. Where a share of the characters is lost, the cost is too low."
    )
    return [Table(caption, ["Language"], [("", name) for name in results], _block(rows))]


def _health(results: Results) -> list[Table]:
    rows = [
        [
            name,
            found["losses"] or "nothing",
            ", ".join(f"{kind} in {percent(share)}" for kind, share in found["changes"].items()) or "nothing",
            " ".join(map(shortened, found["unreachable_examples"])),
        ]
        for name, found in results.items()
        if "losses" in found
    ]
    headings = ["Tokenizer", "Loses", "Changes in other sentences", "Never produces, such as"]
    return [Table("What decoding does not give back.", headings, [], _block(rows))] * bool(rows)


def _worst_words(results: Results) -> list[Table]:
    rows = [
        [name, shortened(word["word"]), f"{word['count']:,}", _pieces(word["pieces"])]
        for name, found in results.items()
        for word in found["worst_words"]
    ]
    caption = "The words that are split into the most pieces."
    caption += " A dot is a byte of a character that was cut." * any("·" in row[-1] for row in rows)
    return [Table(caption, ["Tokenizer", "Word"], [("", "Count")], _block(rows), ("Pieces",))] * bool(rows)


def _pieces(pieces: list[str]) -> str:
    shown = " ".join(shortened(re.sub(r"\\x[0-9a-f]{2}", "·", piece)) for piece in pieces[:SHOWN_PIECES])
    return shown + f" … ({len(pieces)} in all)" * (len(pieces) > SHOWN_PIECES)


def _block(rows: list[list[str]]) -> list[list[list[Entry]]]:
    return [[list(map(Entry, row)) for row in rows]]


def _cell(metric: Metric, ratio: Ratio) -> str:
    value, low, high = (decimal(number and number * metric.factor, metric.places) for number in ratio)
    return value if ratio.low is None or value == low == high else f"{value} ({low}–{high})"
