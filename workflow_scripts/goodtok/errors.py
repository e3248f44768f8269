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
    nearest = get_close_matches(str(name).lower(), choices, n=1, cutoff=0)[0]
    listing = f" (choices: {', '.join(choices)})" if 1 < len(choices) <= 12 else ""
    return f"unknown {kind} {name!r}; did you mean {nearest!r}?{listing}"


def first_of(names: Sequence[str], count: int) -> str:
    return ", ".join(names[:count]) + f" and {len(names) - count} more" * (len(names) > count)
