"""A user's text in Markdown, where it stays text."""

import re

# Where a backslash keeps the start of a line from opening a list or being a rule.
BLOCK_START = re.compile(r"^(\d+(?=[.)](?: |$))|(?=\+(?: |$)|- |[-= ]+$))")


def markdown_text(text: str) -> str:
    return BLOCK_START.sub(r"\1\\", markdown_cell(text))


def markdown_cell(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>|&~$#])", r"\\\1", " ".join(text.split()))
