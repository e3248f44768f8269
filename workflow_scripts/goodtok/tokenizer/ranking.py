"""Which tokenizer needs the fewest tokens for a text once its losses are charged, in plain sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from goodtok.stats.resampling import ratio_of_sums

# With this many times the entries, a tokenizer may owe its lead to its size.
LARGER = 1.2
# One that loses a larger share of the characters ranks after the rest, however poor those are.
MOST = 0.5


def judge(results: Mapping[str, dict[str, Any]], charged: Mapping[str, np.ndarray]) -> None:
    """Add `rank` and `verdict` to each tokenizer's results. `charged` are its tokens in each document."""
    totals = {name: found["charged_tokens"] for name, found in results.items()}
    places = {name: (found["metrics"]["lost"].value > MOST, totals[name]) for name, found in results.items()}
    first, *others = sorted(places, key=places.__getitem__)
    for name, found in results.items():
        found["rank"] = 1 + sum(place < places[name] for place in places.values())
        if places[name][0]:
            standing = f"{with_size(name, found)} cannot write most of this text."
        elif not others or places[others[0]][0]:
            standing = f"{with_size(name, found)} needs {totals[name]:,} tokens."
        elif name == first:
            standing = _lead(first, others[0], results, charged)
        else:
            factor = "" if totals[name] == totals[first] else f"{totals[name] / totals[first]:.2f} times "
            standing = f"{with_size(name, found)} needs {factor}as many tokens as {first}."
        found["verdict"] = standing + _charge(name, found)


def with_size(name: str, found: Mapping[str, Any]) -> str:
    return f"{name} ({found['vocabulary']:,} entries)"


def _lead(
    first: str, second: str, results: Mapping[str, dict[str, Any]], charged: Mapping[str, np.ndarray]
) -> str:
    leader, follower = (with_size(name, results[name]) for name in (first, second))
    value, low, high = ratio_of_sums(charged[first], charged[second])
    if value is None or value == 1 or (high is not None and high >= 1):
        return (
            f"{leader} and {follower} need about as many tokens, and this text cannot tell which needs fewer."
        )
    interval = "" if low is None or high is None else f" ({1 - high:.1%} to {1 - low:.1%})"
    sentence = f"{leader} needs the fewest tokens: {1 - value:.1%}{interval} fewer than the next, {follower}."
    if results[first]["vocabulary"] > LARGER * results[second]["vocabulary"]:
        sentence += " It may owe that to its larger vocabulary."
    if not interval:
        sentence += " The text has too few documents to say how sure that is."
    return sentence


def _charge(name: str, found: Mapping[str, Any]) -> str:
    if not found["lost_bytes"]:
        return ""
    return (
        f" {name} loses {found['losses']}, so its {found['tokens']:,} tokens count as"
        f" {found['charged_tokens']:,}."
    )
