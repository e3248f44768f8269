"""A table for the terminal. In a pipe it has the borders of Markdown, which any pager or page can show."""

import re
import sys
import textwrap

from rich import box
from rich.console import Console
from rich.table import Table as RichTable
from rich.text import Text

from goodtok.artifacts.render.markup import Table

PROSE_WIDTH = 110
CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def print_table(table: Table) -> None:
    on_terminal = sys.stdout.isatty()

    def cell(text: str) -> Text:
        return Text(_plain(text) if on_terminal else _plain(text).replace("|", r"\|"))

    shown = RichTable(box=box.SIMPLE_HEAD if on_terminal else box.MARKDOWN, pad_edge=not on_terminal)
    for column, side in zip(table.columns, table.alignment, strict=True):
        shown.add_column(cell(" ".join(column)), justify="left" if side == "l" else "right", overflow="fold")
    for row in (row for block in table.entries for row in block):
        shown.add_row(*(cell(entry.text) for entry in row))
    console = Console(width=None if on_terminal else 10_000)
    with console.capture() as captured:
        console.print(shown)
    print("\n".join(line.rstrip() for line in captured.get().splitlines() if line.strip()), end="\n\n")
    print_prose(table.caption)
    print()


def print_prose(text: str, bullet: str = "") -> None:
    width = min(Console().width, PROSE_WIDTH) if sys.stdout.isatty() else sys.maxsize
    indent = " " * len(bullet)
    print(
        textwrap.fill(
            _plain(text), width, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
        )
    )


def print_markdown(page: str) -> None:
    from rich.markdown import Markdown

    console = Console(width=min(Console().width, PROSE_WIDTH) if sys.stdout.isatty() else PROSE_WIDTH)
    lines = "\n".join(CONTROLS.sub(" ", line) for line in page.splitlines())
    with console.capture() as captured:
        console.print(Markdown(lines))
    print("", *(line.rstrip() for line in captured.get().splitlines()), "", sep="\n", flush=True)


def _plain(text: str) -> str:
    """No control character reaches a terminal, and no HTML tag a file."""
    text = " ".join(CONTROLS.sub(" ", text).split())
    return text if sys.stdout.isatty() else re.sub("<(?=[A-Za-z/!])", "< ", text)
