"""A table as Markdown and as LaTeX. Its text stays text in both."""

import re
from dataclasses import dataclass
from itertools import groupby

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as options of the \\ before them.
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
    }
)


@dataclass(frozen=True)
class Entry:
    text: str
    bold: bool = False
    underlined: bool = False


@dataclass(frozen=True)
class Table:
    caption: str
    text_columns: list[str]
    # The heading over a group of columns, and the column's own.
    number_columns: list[tuple[str, str]]
    # Rows, in blocks that a rule separates.
    blocks: list[list[list[Entry]]]


def markdown(table: Table) -> str:
    headings = [*table.text_columns, *(" ".join(column) for column in table.number_columns)]
    rows = [
        [_markdown_text(heading) for heading in headings],
        [":--"] * len(table.text_columns) + ["--:"] * len(table.number_columns),
        *([_markdown_entry(entry) for entry in row] for block in table.blocks for row in block),
    ]
    return "".join(f"| {' | '.join(row)} |\n" for row in rows) + f"\n{_markdown_text(table.caption)}\n"


def latex(table: Table) -> str:
    groups, rules, first = [""] * len(table.text_columns), "", len(table.text_columns) + 1
    for heading, columns in groupby(heading for heading, _ in table.number_columns):
        width = len(list(columns))
        groups.append(rf"\multicolumn{{{width}}}{{c}}{{{_latex_text(heading)}}}")
        rules += rf"\cmidrule(lr){{{first}-{first + width - 1}}}"
        first += width
    headings = [*table.text_columns, *(heading for _, heading in table.number_columns)]
    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table*}[t]",
        r"\centering\small",
        rf"\begin{{tabular}}{{{'l' * len(table.text_columns)}{'r' * len(table.number_columns)}}}",
        r"\toprule",
        _latex_row(groups),
        rules,
        _latex_row([_latex_text(heading) for heading in headings]),
    ]
    for block in table.blocks:
        lines += [r"\midrule", *(_latex_row([_latex_entry(entry) for entry in row]) for row in block)]
    lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{_latex_text(table.caption)}}}", r"\end{table*}"]
    return "\n".join(lines) + "\n"


def _markdown_text(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))


def _markdown_entry(entry: Entry) -> str:
    text = _markdown_text(entry.text)
    text = f"**{text}**" if entry.bold else text
    return f"<ins>{text}</ins>" if entry.underlined else text


def _latex_text(text: str) -> str:
    return " ".join(text.split()).translate(LATEX_ESCAPES)


def _latex_entry(entry: Entry) -> str:
    text = _latex_text(entry.text)
    text = rf"\textbf{{{text}}}" if entry.bold else text
    return rf"\underline{{{text}}}" if entry.underlined else text


def _latex_row(cells: list[str]) -> str:
    return " & ".join(cells) + r" \\"
