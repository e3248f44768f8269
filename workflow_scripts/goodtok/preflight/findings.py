"""The lines of `check`, and their page."""

from collections.abc import Mapping
from typing import Literal, NamedTuple


class Finding(NamedTuple):
    result: Literal["ok", "warning", "FAILED"]
    subject: str
    # Unless it is ok, this ends with the remedy.
    text: str


def failures(sections: Mapping[str, list[Finding]]) -> list[Finding]:
    return [one for findings in sections.values() for one in findings if one.result == "FAILED"]


def check_page(sections: Mapping[str, list[Finding]], place: str) -> str:
    failed = len(failures(sections))
    warned = sum(one.result == "warning" for findings in sections.values() for one in findings)
    answer = f"cannot run {place} yet. Failed checks: {failed}" if failed else f"can run {place}"
    if warned:
        answer += f". Warnings: {warned}"
    page = f"# Check\n\nThis study {answer}.\n"
    for heading, findings in sections.items():
        page += f"\n## {heading}\n\n"
        page += "".join(f"- **{one.result}** {_as_text(f'{one.subject}: {one.text}')}\n" for one in findings)
    return page


def _as_text(text: str) -> str:
    """Paths and SLURM's messages must stay as they are, so that they can be copied from a terminal."""
    return " ".join(text.split()).rstrip(".").replace("<", "&lt;").replace("](", "]\\(") + "."
