"""The output of `goodtok compare`."""

from pathlib import Path
from typing import Any

from goodtok.artifacts.exports import write_csv
from goodtok.artifacts.markup import Entry, Table, latex, markdown, web_page
from goodtok.artifacts.tables import decimal
from goodtok.errors import InputError
from goodtok.files import text_output, write_json
from goodtok.resampling import Ratio
from goodtok.study.artifacts.specs import ORIGINS

ORIGIN = ORIGINS["measured"]
# Each metric's heading, its factor and its decimal places.
METRICS = {
    "fertility": ("Fertility", 1, 3),
    "fertility_as_written": ("Fertility as written", 1, 3),
    "continued": ("Continued words, %", 100, 1),
    "unknown": ("Unknown words, %", 100, 2),
    "bytes_per_token": ("Bytes per token", 1, 2),
    "vocabulary_use": ("Vocabulary used, %", 100, 1),
    "renyi_efficiency": ("Rényi efficiency", 1, 3),
    "length_ratio": ("Length ratio", 1, 3),
}
VALUE_COLUMNS = ("tokenizer", "metric", *Ratio._fields)
RENDERERS = {".md": markdown, ".txt": markdown, ".tex": latex, ".html": web_page}

# By tokenizer.
Results = dict[str, dict[str, Any]]


def check_ending(output: Path | None) -> str:
    ending, known = output.suffix.lower() if output else ".md", [".csv", ".json", *RENDERERS]
    if ending not in known:
        raise InputError(f"{output}: the ending chooses the format, and must be one of {', '.join(known)}")
    return ending


def write_comparison(results: Results, output: Path | None) -> None:
    ending = check_ending(output)
    if ending == ".csv":
        write_values(results, output)
    elif ending == ".json":
        write_json(output, {name: _flat(found) for name, found in results.items()})
    else:
        with text_output(output) as file:
            file.write("\n".join(map(RENDERERS[ending], _tables(results))))


def caveats(results: Results) -> list[str]:
    """Those on the text, which all tokenizers share, and then each tokenizer's own."""
    of_text = dict.fromkeys(remark for found in results.values() for remark in found.get("remarks", ()))
    own = (f"{name} {warning}" for name, found in results.items() for warning in found.get("warnings", ()))
    return [*of_text, *own]


def write_values(results: Results, output: Path | None) -> None:
    rows = [
        (name, metric, *ratio)
        for name, found in results.items()
        for metric, ratio in found["metrics"].items()
    ]
    write_csv(output, VALUE_COLUMNS, rows, " ".join([*caveats(results), ORIGIN]))


def _flat(found: dict[str, Any]) -> dict[str, Any]:
    metrics = found["metrics"].items()
    intervals = {metric: [ratio.low, ratio.high] for metric, ratio in metrics if ratio.low is not None}
    rest = {key: value for key, value in found.items() if key != "metrics"}
    return {metric: ratio.value for metric, ratio in metrics} | {"intervals": intervals} | rest


def _tables(results: Results) -> list[Table]:
    counts = [
        [key.capitalize(), *(f"{found[key]:,}" for found in results.values())]
        for key in ("vocabulary", "words")
    ]
    metrics = [
        [METRICS[metric][0], *(_cell(metric, found["metrics"][metric]) for found in results.values())]
        for metric in next(iter(results.values()))["metrics"]
    ]
    worst = [
        [name, word["word"], f"{word['count']:,}", " ".join(word["pieces"])]
        for name, found in results.items()
        for word in found["worst_words"]
    ]
    caption = " ".join(["In brackets: 95% bootstrap intervals over sentences.", *caveats(results), ORIGIN])
    tables = [Table(caption, ["Metric"], [("", name) for name in results], _block(counts + metrics))]
    if worst:
        caption = "The words that are split into the most pieces."
        tables.append(Table(caption, ["Tokenizer", "Word"], [("", "Count")], _block(worst), ("Pieces",)))
    return tables


def _block(rows: list[list[str]]) -> list[list[list[Entry]]]:
    return [[list(map(Entry, row)) for row in rows]]


def _cell(metric: str, ratio: Ratio) -> str:
    _, factor, places = METRICS[metric]
    value, low, high = (decimal(number and number * factor, places) for number in ratio)
    return value if ratio.low is None else f"{value} ({low}–{high})"
