"""The output of `goodtok compare`: its tables, and a figure with a panel for each metric."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

from goodtok.artifacts.render.markup import Entry, Table, latex, markdown, web_page
from goodtok.artifacts.render.tables import decimal, write_csv
from goodtok.artifacts.selection import SPARE_COLOURS
from goodtok.artifacts.specs import ORIGINS
from goodtok.errors import InputError
from goodtok.files import text_output, write_json
from goodtok.stats.resampling import Ratio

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
        write_json(output, {name: flat(found) for name, found in results.items()})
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


def flat(found: dict[str, Any]) -> dict[str, Any]:
    metrics = found["metrics"].items()
    intervals = {metric: [ratio.low, ratio.high] for metric, ratio in metrics if ratio.low is not None}
    rest = {key: value for key, value in found.items() if key != "metrics"}
    return {metric: ratio.value for metric, ratio in metrics} | {"intervals": intervals} | rest


def with_ratios(values: dict[str, Any]) -> dict[str, Any]:
    """The inverse of `flat`."""
    metrics = {
        name: Ratio(values[name], *values["intervals"].get(name, ())) for name in METRICS if name in values
    }
    return {key: value for key, value in values.items() if key not in (*METRICS, "intervals")} | {
        "metrics": metrics
    }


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


def figure_stem(figure: Path, output: Path | None) -> Path:
    """The figure comes with two files that the user did not name, so those must be absent or our own."""
    from goodtok.artifacts.render.style import MAKER

    stem = figure.with_suffix("") if figure.suffix.lower() in (".pdf", ".png") else figure
    values, *pictures = (Path(f"{stem}.{ending}") for ending in ("csv", "pdf", "png"))
    has_values = values.is_file() and values.read_bytes().startswith(",".join(VALUE_COLUMNS).encode())
    # Beside our values, a picture that names only Matplotlib is ours too.
    mark = b"Matplotlib" if has_values else MAKER.encode()
    own = [
        figure,
        output,
        *[values] * has_values,
        *(p for p in pictures if p.is_file() and mark in p.read_bytes()),
    ]
    for file in (values, *pictures):
        if file.exists() and file not in own:
            raise InputError(
                f"--figure also writes {file}, which exists and is not goodtok's; choose another name"
            )
    return stem


def draw_comparison(results: Results, stem: Path) -> None:
    from matplotlib.patches import Patch

    from goodtok.artifacts.render.style import MUTED, SMALL, add_legend, font_size, styled_figure

    write_values(results, Path(f"{stem}.csv"))
    metrics, colours = list(next(iter(results.values()))["metrics"]), dict(zip(results, cycle(SPARE_COLOURS)))
    lines = math.ceil(len(metrics) / 2)
    footnote = " ".join(["Lines: 95% bootstrap intervals over sentences.", *caveats(results), ORIGIN])
    with styled_figure(None, stem, footnote, tall=0.2 + lines * (0.22 + 0.05 * len(results))) as figure:
        panels = figure.subplots(lines, 2, squeeze=False).ravel()
        for axes, metric in zip(panels, metrics, strict=False):
            heading, factor, _ = METRICS[metric]
            ratios = [found["metrics"][metric] for found in results.values()]
            axes.barh(
                range(len(ratios)),
                [factor * (r.value or 0) for r in ratios],
                color=colours.values(),
                linewidth=0,
            )
            for place, ratio in enumerate(ratios):
                if ratio.low is not None:
                    axes.hlines(place, factor * ratio.low, factor * ratio.high, "black", linewidth=0.8)
                if not ratio.value:
                    text = " no data" if ratio.value is None else " 0"
                    axes.text(0, place, text, va="center", color=MUTED, size=SMALL * font_size())
            axes.set(title=heading, yticks=[], xlim=(0, None if any(r.value for r in ratios) else 1))
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(labelsize=SMALL * font_size())
        for axes in panels[len(metrics) :]:
            axes.remove()
        add_legend(figure, [(Patch(facecolor=colour), name) for name, colour in colours.items()])
