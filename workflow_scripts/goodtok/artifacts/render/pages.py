"""A page of headings, paragraphs, lists and tables, as Markdown and as HTML."""

import html
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from goodtok.artifacts.render.markup import Table, html_page, html_table, markdown, markdown_text


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Code:
    """Something to copy, on a line of its own. It is ours, never a user's text."""

    text: str


# A paragraph, or an item of a list.
Prose = str | tuple[str, Code]


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Prose]


@dataclass(frozen=True)
class OnlyHtml:
    """Our own markup, such as a picture. Markdown does without it."""

    markup: str


Part = Prose | Heading | Bullets | Table | OnlyHtml


def _prose(prose: Prose, escape: Callable[[str], str], code: Callable[[str], str]) -> str:
    return escape(prose) if isinstance(prose, str) else f"{escape(prose[0])} {code(prose[1].text)}"


def markdown_page(parts: Sequence[Part]) -> str:
    prose = partial(_prose, escape=markdown_text, code=" \n  `{}`".format)

    def written(part: Part) -> str:
        match part:
            case Table():
                return markdown(part).rstrip()
            case Heading():
                return f"## {markdown_text(part.text)}"
            case Bullets():
                return "\n".join(f"- {prose(item)}" for item in part.items)
            case OnlyHtml():
                return ""
        return prose(part)

    return "\n\n".join(filter(None, map(written, parts))) + "\n"


def web_page_of(title: str, parts: Sequence[Part], more: Sequence[str] = ()) -> str:
    """`more` is HTML."""
    prose = partial(_prose, escape=html.escape, code=lambda text: f"<br><samp>{html.escape(text)}</samp>")

    def written(part: Part) -> str:
        match part:
            case Table():
                return html_table(part) + f'<p class="caption">{html.escape(part.caption)}</p>'
            case Heading():
                return f"<h2>{html.escape(part.text)}</h2>"
            case Bullets():
                return f"<ul>{''.join(f'<li>{prose(item)}</li>' for item in part.items)}</ul>"
            case OnlyHtml():
                return part.markup
        return f"<p>{prose(part)}</p>"

    return html_page([f"<h1>{html.escape(title)}</h1>", *map(written, parts), *more], title)
