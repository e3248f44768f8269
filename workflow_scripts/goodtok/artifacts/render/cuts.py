"""Sample sentences as HTML, with each tokenizer's tokens in colour."""

import html
from collections.abc import Mapping
from typing import Any

STYLE = """<style>
.cuts th { font-weight: normal; white-space: nowrap } .cuts td, .sentence { font-size: 17px }
.cuts span { display: inline-block; margin: 1px; padding: 0 0.15em; border-radius: 3px; background: #cfe3f7 }
.cuts span:nth-child(3n + 2) { background: #fbe5b6 } .cuts span:nth-child(3n) { background: #d3edd3 }
.cuts span.unknown { background: #b3261e; color: white } .cuts span.word { margin-inline-start: 0.5em }
.sentence { white-space: pre-wrap }
.cuts sub { font-size: 10px; opacity: 0.75 } .cuts { margin-bottom: 1.5em }
</style>"""
LEGEND = (
    "Each coloured box is one token. A box with a small number takes that many, because its characters are"
    " cut into bytes or the spaces before it are tokens of their own. Red text became the unknown token."
)


def samples_html(samples: Mapping[str, list[dict[str, Any]]]) -> list[str]:
    """From each tokenizer's cuts of the same sentences."""
    lines = [STYLE, "<h2>Sample sentences</h2>", f'<p class="caption">{LEGEND}</p>']
    for versions in zip(*samples.values(), strict=True):
        lines += [
            f'<p class="sentence"><bdi>{html.escape(versions[0]["text"])}</bdi></p>',
            '<table class="cuts">',
        ]
        lines += [
            f'<tr><th>{html.escape(name)}</th><th class="number">{cut["tokens"]} tokens</th>'
            f'<td dir="auto" style="text-align: start">{"".join(map(_box, cut["parts"]))}</td></tr>'
            for name, cut in zip(samples, versions, strict=True)
        ]
        lines.append("</table>")
    return lines


def _box(part: dict[str, Any]) -> str:
    classes = ["unknown"] if part["unknown"] else []
    if part["text"][:1].isspace():
        classes.append("word")
    count = f"<sub>{part['tokens']}</sub>" if part["tokens"] > 1 else ""
    return f'<span class="{" ".join(classes)}">{html.escape(part["text"].strip())}{count}</span>'
