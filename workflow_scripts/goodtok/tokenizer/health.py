"""What a count of tokens hides: lost text, characters cut into bytes, and entries that are never used."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from goodtok.tokenizer.base import Tokenizer

SAMPLED_CHARACTERS = 2_000_000
# A tokenizer that loses a larger share of the characters is ruled out. Nearly all lack some rare sign.
MAX_LOST = 0.001
# For bits per byte. At 20 bits for a lost character, this share saves a model 0.002.
MAX_LOST_EXACTLY = 0.0001


class Health(NamedTuple):
    # Shares of the sentences that decoding gives back, and of the characters that are lost or cut.
    restored: float
    lost: float
    cut: float
    # By cause: its share of the characters, and the commonest of them.
    losses: dict[str, tuple[float, str]]
    # By kind, the share of sentences that change without losing a character.
    changes: dict[str, float]

    def losses_in_words(self) -> str:
        """Without causes that are far smaller than the others."""
        return " and ".join(
            f"{percent(share)} of the characters {cause} (such as {examples})"
            for cause, (share, examples) in self.losses.items()
            if share > self.lost / 20
        )


def percent(share: float) -> str:
    """A small share must not read as none, nor a large one as all."""
    rest = min(share, 1 - share)
    return f"{share:.{max(0, -math.floor(math.log10(100 * rest))) if rest > 0 else 0}%}"


def check_health(tokenizer: Tokenizer, lines: Sequence[str]) -> Health:
    """On evenly spaced lines, if there are many. Give a tokenizer that marks its gaps."""
    step = math.ceil(sum(map(len, lines)) / SAMPLED_CHARACTERS)
    sample = [line.strip()[:SAMPLED_CHARACTERS] for line in lines[::step]]
    spelling, encoded = tokenizer.spelling, tokenizer.encode(sample)
    missing, changes, restored, total = Counter[str](), Counter[str](), 0, 0
    for line, pieces in zip(sample, encoded, strict=True):
        decoded = b"".join(map(spelling.__getitem__, pieces)).decode(errors="replace").strip()
        signs = _signs(line)
        total += len(signs)
        if decoded == line:
            restored += 1
        elif lost := Counter(signs) - Counter(_signs(decoded)):
            missing += lost
        else:
            same_signs = "".join(decoded.split()) == "".join(line.split())
            changes["spacing" if same_signs else "Unicode form"] += 1
    written = sum(len("".join(line.split())) for line in sample)
    return Health(
        restored / len(sample),
        missing.total() / total,
        _cut_characters([spelling[piece] for piece in chain.from_iterable(encoded)]) / written,
        _shares(_by_cause(tokenizer, missing), total),
        {kind: count / len(sample) for kind, count in changes.most_common()},
    )


class ExactLosses:
    """The characters that decoding does not give back. For bits per byte, spacing and form count too."""

    def __init__(self, tokenizer: Tokenizer) -> None:
        self.tokenizer, self.total = tokenizer, 0
        self.missing, self.reformed, self.spacing = Counter[str](), Counter[str](), Counter[str]()

    def add(self, text: str, decoded: str) -> None:
        self.total += len(text)
        # Many tokenizers put a space before every text.
        if decoded in (text, f" {text}"):
            return
        before, after = Counter(text.lstrip(" ")), Counter(decoded.lstrip(" "))
        gone, come = (
            {sign: n for sign, n in c.items() if sign.isspace()} for c in (before - after, after - before)
        )
        self.spacing.update(gone or come)
        if missing := Counter(_signs(text)) - Counter(_signs(decoded)):
            self.missing.update(missing)
        else:
            self.reformed.update({sign: n for sign, n in (before - after).items() if not sign.isspace()})

    def found(self) -> tuple[float, str]:
        """Their share, and the causes in words."""
        causes = _by_cause(self.tokenizer, self.missing)
        causes |= {"by changing the spacing": self.spacing, "by Unicode normalisation": self.reformed}
        lost = min(1, sum(signs.total() for signs in causes.values()) / self.total)
        return lost, Health(0, lost, 0, _shares(causes, self.total), {}).losses_in_words()


def _by_cause(tokenizer: Tokenizer, missing: Counter[str]) -> dict[str, Counter[str]]:
    causes: dict[str, Counter[str]] = {}
    for sign, count in missing.most_common():
        causes.setdefault(_cause(tokenizer, sign), Counter())[sign] = count
    return causes


def _shares(causes: dict[str, Counter[str]], total: int) -> dict[str, tuple[float, str]]:
    return {
        cause: (signs.total() / total, " ".join(_visible(sign) for sign, _ in signs.most_common(3)))
        for cause, signs in sorted(causes.items(), key=lambda item: -item[1].total())
    }


def _signs(text: str) -> str:
    """What is left to compare once spacing and Unicode's equivalent forms no longer count."""
    return "".join(unicodedata.normalize("NFKD", text).split())


def _cause(tokenizer: Tokenizer, sign: str) -> str:
    normalised = _signs(tokenizer.normalised(sign))
    if sign in normalised:
        return "as unknown"
    if sign.lower() in normalised:
        return "by lowercasing"
    return "by stripping accents and marks" if unicodedata.category(sign)[0] == "M" else "by dropping them"


def _visible(sign: str) -> str:
    kind = unicodedata.category(sign)[0]
    return f"U+{ord(sign):04X}" if kind in "CZ" else "◌" * (kind == "M") + sign


def _cut_characters(pieces: list[bytes]) -> int:
    """Those inside which a piece starts."""
    goes_on = np.frombuffer(b"".join(pieces), np.uint8) >> 6 == 0b10
    lengths = np.fromiter(map(len, pieces), int)
    starts = (lengths.cumsum() - lengths)[lengths > 0]
    return len(np.unique((~goes_on).cumsum()[starts[goes_on[starts]]]))


def lowest_sizes(tokenizer: Tokenizer, words: Sequence[str], sizes: np.ndarray) -> np.ndarray:
    """Each word's pieces under the best possible vocabulary, since no piece crosses a pre-token's end."""
    lowest = sizes.copy()
    for number in np.flatnonzero(sizes > 1).tolist():
        lowest[number] = min(sizes[number], len(tokenizer.pre_tokens(tokenizer.lead + words[number])))
    return lowest


def unreachable_entries(tokenizer: Tokenizer, used: np.ndarray) -> list[str]:
    """Apart from special tokens. `used` counts the entries in some text, which spares those the test."""
    unused = np.setdiff1d(np.flatnonzero(used[: len(tokenizer)] == 0), tokenizer.special_ids)
    entries = (tokenizer.entries[number] for number in unused.tolist())
    return [entry for entry in entries if not tokenizer.can_produce(entry)]
