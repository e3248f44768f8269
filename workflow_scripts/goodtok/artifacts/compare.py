"""The files of `goodtok compare`: its page, its values, and a figure with a panel for each metric."""

import math
from itertools import cycle
from pathlib import Path
from typing import Any

from goodtok.artifacts.compare_tables import (
    METRICS,
    ORIGIN,
    Results,
    caveats,
    conclusions,
    remarks_on_text,
    shown_name,
    tables,
)
from goodtok.artifacts.render.cuts import samples_html
from goodtok.artifacts.render.markup import latex, latex_text
from goodtok.artifacts.render.pages import Bullets, Heading, markdown_page, print_page, web_page_of
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import SPARE_COLOURS
from goodtok.errors import InputError
from goodtok.files import text_output, write_json
from goodtok.stats.resampling import Ratio

VALUE_COLUMNS = ("tokenizer", "metric", *Ratio._fields)
# A bar below this share of the longest gets its value in writing.
INVISIBLE = 0.01
ENDINGS = (".csv", ".json", ".md", ".txt", ".tex", ".html")


def check_ending(output: Path | None) -> str:
    ending = output.suffix.lower() if output else ".md"
    if ending not in ENDINGS:
        raise InputError(f"{output}: the ending chooses the format, and must be one of {', '.join(ENDINGS)}")
    return ending


def write_comparison(results: Results, output: Path | None) -> None:
    ending, sentences = check_ending(output), Bullets(conclusions(results))
    if not output:
        print_page([*tables(results), sentences])
    elif ending == ".csv":
        write_values(results, output)
    elif ending == ".json":
        write_json(output, {name: flat(found) for name, found in results.items()})
    else:
        with text_output(output) as file:
            file.write(_page(results, sentences, ending))


def _page(results: Results, sentences: Bullets, ending: str) -> str:
    if ending == ".tex":
        return "\n".join([*map(latex, tables(results)), latex_text(" ".join(map(str, sentences.items))), ""])
    if ending != ".html":
        return markdown_page([*tables(results), sentences])
    samples = samples_html({name: found.get("samples", []) for name, found in results.items()})
    return web_page_of("Tokenizers compared", [sentences, Heading("Measurements"), *tables(results)], samples)


def write_values(results: Results, output: Path | None) -> None:
    rows = []
    for name, found in results.items():
        verdict = found.get("verdict", "")
        rows += [(name, key, *ratio, METRICS[key].better, verdict) for key, ratio in found["metrics"].items()]
        rows += [
            (name, f"cost of {file}", *Ratio(own["cost"], *own["interval"]), "lower", verdict)
            for file, own in found.get("languages", {}).items()
        ]
    write_csv(output, (*VALUE_COLUMNS, "better", "verdict"), rows, " ".join([*caveats(results), ORIGIN]))


def flat(found: dict[str, Any]) -> dict[str, Any]:
    metrics = found["metrics"].items()
    intervals = {metric: [ratio.low, ratio.high] for metric, ratio in metrics if ratio.low is not None}
    rest = {key: value for key, value in found.items() if key != "metrics"}
    better = {metric: METRICS[metric].better for metric, _ in metrics}
    return (
        {metric: ratio.value for metric, ratio in metrics} | {"intervals": intervals, "better": better} | rest
    )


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
    # The figure's font lacks most scripts, so it quotes no word of the text.
    remarks = remarks_on_text(results)
    lossy = [found.get("ruled_out") for found in results.values()]
    hatched = ["Hatched: ruled out for losing text, which flatters its other figures."] * any(lossy)
    footnote = " ".join(["Lines: 95% bootstrap intervals over sentences.", *hatched, *remarks, ORIGIN])
    with styled_figure(None, stem, footnote, tall=0.2 + lines * (0.28 + 0.05 * len(results))) as figure:
        panels = figure.subplots(lines, 2, squeeze=False).ravel()
        for axes, metric in zip(panels, metrics, strict=False):
            heading, factor, _, better = METRICS[metric]
            ratios = [found["metrics"][metric] for found in results.values()]
            axes.barh(
                range(len(ratios)),
                [factor * (r.value or 0) for r in ratios],
                color=colours.values(),
                linewidth=0,
                **_hatching(["////" if reason else "" for reason in lossy]),
            )
            for place, ratio in enumerate(ratios):
                if ratio.low is not None:
                    axes.hlines(place, factor * ratio.low, factor * ratio.high, "black", linewidth=0.8)
                if (ratio.value or 0) <= INVISIBLE * max(r.value or 0 for r in ratios):
                    text = " no data" if ratio.value is None else f" {factor * ratio.value:.1g}"
                    axes.text(0, place, text, va="center", color=MUTED, size=SMALL * font_size())
            axes.set_title(f"{heading}\n{better} is better", size=SMALL * font_size())
            axes.set(yticks=[], xlim=(0, None if any(r.value for r in ratios) else 1))
            axes.invert_yaxis()
            axes.locator_params(axis="x", nbins=4)
            axes.tick_params(labelsize=SMALL * font_size())
        for axes in panels[len(metrics) :]:
            axes.remove()
        keys = [
            (
                Patch(facecolor=colours[name], **_hatching("////" if reason else "")),
                shown_name(name, results[name]),
            )
            for name, reason in zip(results, lossy, strict=True)
        ]
        add_legend(figure, keys)


def _hatching(hatch: str | list[str]) -> dict[str, Any]:
    return {"hatch": hatch, "edgecolor": "white"}
