"""Which tokenizer needs the fewest tokens for a text without losing any of it, in plain sentences."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from goodtok.stats.resampling import ratio_of_sums
from goodtok.tokenizer.health import percent

# With this many times the entries, a tokenizer may owe its lead to its size.
LARGER = 1.2
# Up to this share of lost characters, a count of tokens still says something.
SLIGHT_LOSS = 0.01


def judge(results: Mapping[str, dict[str, Any]], lengths: Mapping[str, np.ndarray]) -> None:
    """Add `rank` and `verdict` to each tokenizer's results. `lengths` are its tokens in each sentence."""
    ranked = sorted(
        (name for name in results if not results[name]["ruled_out"]), key=lambda n: lengths[n].sum()
    )
    for name, found in results.items():
        found["rank"] = ranked.index(name) + 1 if name in ranked else None
        if name not in ranked:
            found["verdict"] = f"{name} is ruled out, because it loses {found['ruled_out']}."
            if ranked and found["metrics"]["lost"].value < SLIGHT_LOSS:
                found["verdict"] += f" Apart from that, it {_behind(name, ranked[0], lengths)}"
        elif name != ranked[0]:
            found["verdict"] = f"{name} {_behind(name, ranked[0], lengths)}{_small_loss(found)}"
        else:
            found["verdict"] = _first(ranked, results, lengths) + _small_loss(found)


def _first(
    ranked: list[str], results: Mapping[str, dict[str, Any]], lengths: Mapping[str, np.ndarray]
) -> str:
    best, *others = ranked
    if not others:
        return (
            f"{best} is the only one that keeps this text."
            if len(results) > 1
            else f"{best} keeps this text."
        )
    second = others[0]
    share = ratio_of_sums(lengths[best], lengths[second])
    if share.value == 1 or (share.high is not None and share.high >= 1):
        return f"{best} and {second} need about as many tokens, and this text cannot tell which needs fewer."
    fewer = _with_interval(
        *(None if value is None else 1 - value for value in (share[0], share[2], share[1]))
    )
    sentence = f"{best} is best here: it needs {fewer} fewer tokens than {second}, the next best"
    sentence += " of those that are not ruled out." if len(ranked) < len(results) else "."
    sizes = [results[name]["vocabulary"] for name in (best, second)]
    if sizes[0] > LARGER * sizes[1]:
        sentence += f" Its vocabulary is larger, though, with {sizes[0]:,} entries against {sizes[1]:,}."
    return sentence + " The text is too short to say how sure that is." * (share.low is None)


def _behind(name: str, best: str, lengths: Mapping[str, np.ndarray]) -> str:
    factor = lengths[name].sum() / lengths[best].sum()
    if factor == 1:
        return f"needs as many tokens as {best}."
    return f"needs {factor:.2f} times as many tokens as {best}."


def _with_interval(value: float | None, low: float | None, high: float | None) -> str:
    return f"{value:.1%}" + ("" if low is None else f" ({low:.1%} to {high:.1%})")


def _small_loss(found: dict[str, Any]) -> str:
    lost = found["metrics"]["lost"].value
    return f" It loses {percent(lost)} of the characters, too few to rule it out." if lost else ""
