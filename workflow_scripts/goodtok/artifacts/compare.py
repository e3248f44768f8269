"""The files of `goodtok compare`: its page, its values, and the names of its figure."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from goodtok.artifacts.compare_tables import (
    CHARGE,
    COUNTS,
    METRICS,
    ORIGIN,
    PRICES,
    Results,
    caveats,
    conclusions,
    tables,
)
from goodtok.artifacts.render.cuts import samples_html
from goodtok.artifacts.render.markup import latex, latex_text
from goodtok.artifacts.render.pages import Bullets, Heading, markdown_page, web_page_of
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.render.terminal import print_prose, print_table
from goodtok.errors import InputError
from goodtok.files import text_output, write_json
from goodtok.stats.resampling import Ratio

VALUE_COLUMNS = ("tokenizer", "metric", *Ratio._fields)
ENDINGS = (".csv", ".json", ".md", ".txt", ".tex", ".html")


def check_ending(output: Path | None) -> str:
    ending = output.suffix.lower() if output else ".md"
    if ending not in ENDINGS:
        raise InputError(f"{output}: the ending chooses the format, and must be one of {', '.join(ENDINGS)}")
    return ending


def write_comparison(results: Results, output: Path | None) -> None:
    ending = check_ending(output)
    if not output:
        _print(results)
    elif ending == ".csv":
        write_values(results, output)
    elif ending == ".json":
        write_json(output, {name: flat(found) for name, found in results.items()})
    else:
        with text_output(output) as file:
            file.write(_page(results, ending))


def _print(results: Results) -> None:
    for table in tables(results):
        print_table(table)
    for sentence in conclusions(results):
        print_prose(sentence, "- ")
    print()


def _page(results: Results, ending: str) -> str:
    sentences = Bullets(conclusions(results))
    if ending == ".tex":
        return "\n".join([*map(latex, tables(results)), latex_text(" ".join(map(str, sentences.items))), ""])
    if ending != ".html":
        return markdown_page([*tables(results), sentences])
    samples = samples_html({name: found["samples"] for name, found in results.items()})
    return web_page_of("Tokenizers compared", [sentences, Heading("Measurements"), *tables(results)], samples)


def write_values(results: Results, output: Path | None) -> None:
    rows: list[tuple[object, ...]] = []
    for name, found in results.items():
        verdict = found["verdict"]
        rows += [(name, key, *ratio, better, verdict) for key, ratio, better in _values(found)]
    write_csv(
        output, (*VALUE_COLUMNS, "better", "verdict"), rows, " ".join([CHARGE, *caveats(results), ORIGIN])
    )


def _values(found: dict[str, Any]) -> Iterator[tuple[str, Ratio, str]]:
    yield from ((key, Ratio(found[key]), row.better) for key, row in COUNTS.items() if key in found)
    yield from ((key, ratio, METRICS[key].better) for key, ratio in found["metrics"].items())
    for file, own in found.get("languages", {}).items():
        yield f"cost of {file}", Ratio(own["cost"], *own["interval"]), "lower"
        yield from (
            (f"{key} of {file}", Ratio(own[key]), row.better) for key, row in PRICES.items() if key in own
        )
    for label, own in found.get("sources", {}).items():
        yield f"share of {label}", Ratio(own["share"]), ""
        yield from ((f"{key} on {label}", ratio, better) for key, ratio, better in _values(own))


def flat(found: dict[str, Any]) -> dict[str, Any]:
    metrics = found["metrics"].items()
    intervals = {metric: [ratio.low, ratio.high] for metric, ratio in metrics if ratio.low is not None}
    rest = {key: value for key, value in found.items() if key != "metrics"}
    if "sources" in rest:
        rest["sources"] = {label: flat(own) for label, own in rest["sources"].items()}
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
    own = [figure, output, *(file for file in pictures if file.is_file() and mark in file.read_bytes())]
    if has_values:
        own.append(values)
    for file in (values, *pictures):
        if file.exists() and file not in own:
            raise InputError(
                f"--figure also writes {file}, which exists and is not goodtok's; choose another name"
            )
    return stem


def draw_comparison(results: Results, stem: Path) -> None:
    from goodtok.artifacts.compare_figure import draw

    write_values(results, Path(f"{stem}.csv"))
    draw(results, stem)
