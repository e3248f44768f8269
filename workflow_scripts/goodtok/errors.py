"""Faults that the user can mend. They are shown as one message, without a traceback."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


class InputError(Exception):
    pass


def unknown(kind: str, name: object, choices: Iterable[str]) -> str:
    """Say that `name` is not among `choices`, and which one is nearest."""
    choices = list(choices)
    if not choices:
        return f"unknown {kind} {name!r}; none is defined"
    if not (near := get_close_matches(str(name).lower(), choices, n=1, cutoff=0.5)):
        return f"unknown {kind} {name!r} (choices: {first_of(choices, 20)})"
    listing = f" (choices: {', '.join(choices)})" if 1 < len(choices) <= 12 else ""
    return f"unknown {kind} {name!r}; did you mean {near[0]!r}?{listing}"


def first_of(names: Sequence[str], count: int) -> str:
    shown = ", ".join(names[:count])
    return f"{shown} and {len(names) - count} more" if len(names) > count else shown
