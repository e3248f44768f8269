"""Which characters of a text its decoded pieces do not give back."""

import re
import unicodedata
from collections import Counter
from functools import cache

WHITESPACE = re.compile(r"\s+")


def signs_of(text: str) -> str:
    """What is left to compare once spacing and Unicode's equivalent forms no longer count."""
    return "".join(unicodedata.normalize("NFKD", text).split())


def lost_signs(text: str, decoded: str) -> Counter[str]:
    """As they are written, without whitespace. A sign that comes back in an equivalent form is not lost."""
    if signs_of(text) == signs_of(decoded):
        return Counter()
    before, after = Counter("".join(text.split())), Counter("".join(decoded.split()))
    changed = {sign for sign, _ in before.items() ^ after.items()}
    lost = Counter(
        {sign: before[sign] - after[sign] for sign in sorted(changed) if before[sign] > after[sign]}
    )
    new = Counter(signs_of("".join(sign * (after[sign] - before[sign]) for sign in changed)))
    for sign in lost:
        parts = _parts(sign)
        reformed = min(lost[sign], *(new[part] // count for part, count in parts))
        lost[sign] -= reformed
        for part, count in parts:
            new[part] -= reformed * count
    return +lost


def lost_whitespace(text: str, decoded: str) -> Counter[str]:
    """Run by run, or the spaces that BERT puts around punctuation would make up for lost indentation."""
    if " ".join(text.split()) == text and decoded.strip().count(" ") >= text.count(" "):
        return Counter()
    before, after = (Counter(WHITESPACE.findall(one.strip())) for one in (text, decoded))
    gone, come = before - after, after - before
    # A run that shrinks to a single space keeps that one.
    shrunk = sum(count for run, count in gone.items() if " " in unicodedata.normalize("NFKC", run))
    come[" "] = min(come[" "], shrunk)
    inside = _unmatched("".join(gone.elements()), "".join(come.elements()))
    return inside + _unmatched(_ends(text), _ends(decoded))


@cache
def _parts(sign: str) -> tuple[tuple[str, int], ...]:
    return tuple(Counter(signs_of(sign)).items())


def _ends(text: str) -> str:
    return text.removesuffix(text.lstrip()) + text[len(text.rstrip()) :]


def _unmatched(gone: str, come: str) -> Counter[str]:
    """A no-break space or a wide one is a form of the plain space."""
    if not gone:
        return Counter()
    before, after = Counter(gone), Counter(come)
    lost, spaces = before - after, (after - before)[" "]
    for sign in lost:
        if unicodedata.normalize("NFKC", sign) == " ":
            reformed = min(lost[sign], spaces)
            lost[sign] -= reformed
            spaces -= reformed
    return +lost
