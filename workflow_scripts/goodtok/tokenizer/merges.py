"""SentencePiece and tiktoken rank entries, where a tokenizer.json ranks the pairs that they are made of."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import groupby, pairwise

# Each entry's two parts, in the order of merging.
Merges = dict[str, list[str]]
# A regular expression tries its branches one by one, so it first picks among groups of so many.
BRANCHES = 64


def parts_of(entry: str, ranks: Mapping[str, float]) -> list[str]:
    """What its own text is merged into before the last step: the lowest rank first, then from the left."""
    parts = list(entry)
    while len(parts) > 2:
        found = [ranks.get(left + right, math.inf) for left, right in pairwise(parts)]
        if (best := min(found)) == math.inf:
            break
        place = found.index(best)
        parts[place : place + 2] = [parts[place] + parts[place + 1]]
    return parts


def merges_of(ranks: Mapping[str, float]) -> Merges:
    """Wherever an entry arises, it does so as in its own text. One that does not arise there has no merge."""
    made = ((entry, parts_of(entry, ranks)) for entry in sorted(ranks, key=ranks.__getitem__))
    return {
        entry: parts for entry, parts in made if len(parts) == 2 and parts[0] in ranks and parts[1] in ranks
    }


def leftmost_first(merges: Merges, ranks: Mapping[str, float]) -> Merges:
    """Among equal ranks, a merge waits for those that could take its left part. Some circles allow none."""
    tied = (list(group) for _, group in groupby(merges, key=ranks.__getitem__))
    return {entry: merges[entry] for group in tied for entry in _ordered(group, merges)}


def _ordered(tied: list[str], merges: Merges) -> Iterator[str]:
    takers, waiting = defaultdict[str, list[str]](list), set(tied)
    for entry in tied:
        takers[merges[entry][1]] += [part for part in steps_to(entry, merges) if part in waiting]
    # A search in depth, which may go deeper than Python's recursion.
    stack = [("", iter(tied))]
    while stack:
        if earlier := next(filter(waiting.__contains__, stack[-1][1]), None):
            waiting.remove(earlier)
            stack.append((earlier, iter(takers[merges[earlier][0]])))
        elif entry := stack.pop()[0]:
            yield entry


def steps_to(entry: str, merges: Merges) -> list[str]:
    """The entry and all that are merged on the way to it."""
    if entry not in merges:
        return []
    return [entry, *(step for part in merges[entry] for step in steps_to(part, merges))]


def longest_of(names: Mapping[str, str]) -> str:
    """A regular expression for the longest of the names that matches. Each is followed by its own value."""
    rests = defaultdict[str, dict[str, str]](dict)
    for name in sorted(filter(None, names)):
        rests[name[0]][name[1:]] = names[name]
    signs = list(map(re.escape, rests))
    branches = [sign + longest_of(after) for sign, after in zip(signs, rests.values(), strict=True)]
    if len(branches) > BRANCHES:
        groups = (slice(start, start + BRANCHES) for start in range(0, len(branches), BRANCHES))
        branches = [f"(?=[{''.join(signs[group])}])(?:{'|'.join(branches[group])})" for group in groups]
    if "" in names:
        branches.append(names[""])
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
