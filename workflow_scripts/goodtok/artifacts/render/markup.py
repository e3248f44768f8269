"""A table as Markdown, LaTeX and HTML. Its text stays text in all three."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from goodtok.formats.markdown import markdown_cell, markdown_text

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "−": "$-$",
        # At the start of a row, these would be read as options of the \\ before them.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)
# A float cannot break, so a longer table is continued in further ones.
LATEX_ROWS = 48
# Type size and column padding. TeX takes the first with which the table fits the page.
LATEX_SIZES = ((r"\small", "4pt"), (r"\footnotesize", "3pt"), (r"\scriptsize", "2pt"))
PAGE_STYLE = """
body { font: 14px system-ui, sans-serif; margin: 1.5em; color: #222; background: white }
.caption { color: #555; font-size: 13px; margin-bottom: 2em } li { margin: 0.3em 0 }
samp { background: #eee; padding: 0 0.3em }
p, ul { max-width: 60em } table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 0.2em 0.6em; text-align: left; vertical-align: top } .number { text-align: right }
thead, tbody { border-top: 1px solid #444; border-bottom: 1px solid #444 } th[colspan] { text-align: center }
"""


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False
    underlined: bool = False


Row = Sequence[str | Entry]


@dataclass(frozen=True)
class Table:
    caption: str
    text_columns: list[str]
    # A heading, or the one over a group of columns and then the column's own.
    number_columns: Sequence[str | tuple[str, str]]
    # Rows, in blocks that a rule separates.
    blocks: Sequence[Sequence[Row]]
    # Text after the numbers.
    remark_columns: tuple[str, ...] = ()

    @property
    def columns(self) -> list[tuple[str, str]]:
        headings = (*self.text_columns, *self.number_columns, *self.remark_columns)
        return [("", heading) if isinstance(heading, str) else heading for heading in headings]

    @property
    def entries(self) -> list[list[list[Entry]]]:
        return [[list(map(_as_entry, row)) for row in block] for block in self.blocks]

    @property
    def alignment(self) -> str:
        return "l" * len(self.text_columns) + "r" * len(self.number_columns) + "l" * len(self.remark_columns)

    @property
    def groups(self) -> list[tuple[str, int]]:
        """Each upper heading with its width, if there is any."""
        groups = [(name, len(list(same))) for name, same in groupby(name for name, _ in self.columns)]
        return groups if any(name for name, _ in groups) else []


def _as_entry(cell: str | Entry) -> Entry:
    return cell if isinstance(cell, Entry) else Entry(cell)


def markdown(table: Table) -> str:
    rows = [
        [markdown_cell(" ".join(column)) for column in table.columns],
        [":--" if side == "l" else "--:" for side in table.alignment],
        *([_markdown_entry(entry) for entry in row] for block in table.entries for row in block),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{markdown_text(table.caption)}\n"


def latex(table: Table) -> str:
    groups, rules, first = [], "", 1
    for heading, width in table.groups:
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{latex_text(heading)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}" if heading else ""
        first += width
    largest, *smaller = (rf"\sbox0{{{size}\tabcolsep={padding}\body}}" for size, padding in LATEX_SIZES)
    lines = [r"% Needs \usepackage{booktabs}"]
    for page, blocks in enumerate(_pages(table.entries)):
        lines += [
            r"\begin{table*}[tp]",
            r"\centering",
            rf"\def\body{{\begin{{tabular}}{{{table.alignment}}}",
            r"\toprule",
            *([_latex_row(groups), rules] if groups else []),
            _latex_row([latex_text(heading) for _, heading in table.columns]),
        ]
        for block in blocks:
            lines += [r"\midrule", *(_latex_row([_latex_entry(entry) for entry in row]) for row in block)]
        caption = "Continued." if page else latex_text(table.caption)
        lines += [r"\bottomrule", r"\end{tabular}}", largest]
        lines += [rf"\ifdim\wd0>\linewidth{box}\fi" for box in smaller]
        lines += [r"\usebox0", *([r"\addtocounter{table}{-1}"] if page else [])]
        lines += [rf"\caption{{{caption}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def web_page(table: Table) -> str:
    return html_page([f"<p>{html.escape(table.caption)}</p>", html_table(table)])


def html_page(parts: list[str], title: str = "goodtok") -> str:
    head = (
        f'<!doctype html><meta charset="utf-8"><title>{html.escape(title)}</title><style>{PAGE_STYLE}</style>'
    )
    return "\n".join([head, *parts, ""])


def html_table(table: Table) -> str:
    def row(tag: str, texts: list[str]) -> str:
        classes = (' class="number"' if side == "r" else "" for side in table.alignment)
        cells = (f"<{tag}{kind}>{text}</{tag}>" for kind, text in zip(classes, texts, strict=True))
        return f"<tr>{''.join(cells)}</tr>"

    groups = "".join(f'<th colspan="{width}">{html.escape(name)}</th>' for name, width in table.groups)
    lines = [
        f"<table><thead><tr>{groups}</tr>",
        f"{row('th', [html.escape(name) for _, name in table.columns])}</thead>",
    ]
    for block in table.entries:
        lines += ["<tbody>", *(row("td", list(map(_html_entry, entries))) for entries in block), "</tbody>"]
    return "\n".join([*lines, "</table>"])


def _pages(blocks: list[list[list[Entry]]]) -> Iterator[list[list[list[Entry]]]]:
    page: list[list[list[Entry]]] = []
    parts = (
        # A block that is cut repeats its name.
        [
            [block[start][0] if block[start][0].text else block[0][0], *block[start][1:]],
            *block[start + 1 : start + LATEX_ROWS],
        ]
        for block in blocks
        for start in range(0, len(block), LATEX_ROWS)
    )
    for part in parts:
        # A rule takes about half a row.
        if page and sum(map(len, page)) + len(page) / 2 + len(part) > LATEX_ROWS:
            yield page
            page = []
        page.append(part)
    yield page


def _markdown_entry(entry: Entry) -> str:
    text = markdown_cell(entry.text)
    text = f"**{text}**" if entry.bold else text
    return f"<ins>{text}</ins>" if entry.underlined else text


def _html_entry(entry: Entry) -> str:
    text = html.escape(entry.text)
    text = f"<b>{text}</b>" if entry.bold else text
    return f"<u>{text}</u>" if entry.underlined else text


def latex_text(text: str) -> str:
    # Two hyphens, as before an option, would be set as a dash.
    return re.sub("-(?=-)", "-{}", " ".join(text.split()).translate(LATEX_ESCAPES))


def _latex_entry(entry: Entry) -> str:
    text = latex_text(entry.text)
    text = rf"\textbf{{{text}}}" if entry.bold else text
    return rf"\underline{{{text}}}" if entry.underlined else text


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
