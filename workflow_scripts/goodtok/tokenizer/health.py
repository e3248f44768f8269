"""What a count of tokens hides: lost text, characters cut into bytes, and entries that are never used."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from goodtok.formats.articles import BATCH_CHARACTERS
from goodtok.parallel import shards
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.roundtrip import lost_signs, lost_whitespace, signs_of

# From this share of lost characters on, a tokenizer's other figures look better than they should.
NOTABLE_LOSS = 0.01
# For bits per byte. At 20 bits for a lost character, this share saves a model 0.002.
MAX_LOST_EXACTLY = 0.0001
# A noncharacter, so that the unknown token stands for nothing that a text holds.
UNKNOWN = "\uffff"
WHITESPACE_NAMES = {" ": "spaces", "\n": "line breaks", "\r": "line breaks", "\t": "tabs"}

# By cause: its share of the characters, and the commonest of them.
Losses = dict[str, tuple[float, str]]


class Health(NamedTuple):
    # For each document.
    tokens: np.ndarray
    lost_bytes: np.ndarray
    # How often each entry occurs.
    uses: np.ndarray
    # Shares of the documents that decoding gives back, and of the characters that are lost or cut.
    restored: float
    lost: float
    cut: float
    losses: Losses
    # By kind, the share of documents that change without losing a character.
    changes: dict[str, float]

    @property
    def charged(self) -> np.ndarray:
        """A lost byte costs a token, which is the most that a tokenizer that keeps it would pay."""
        return self.tokens + self.lost_bytes

    def totals(self) -> dict[str, int]:
        return {
            "tokens": int(self.tokens.sum()),
            "lost_bytes": int(self.lost_bytes.sum()),
            "charged_tokens": int(self.charged.sum()),
        }


def in_words(losses: Losses) -> str:
    return " and ".join(
        f"{percent(share)} of the characters {cause} (such as {examples})"
        for cause, (share, examples) in losses.items()
    )


def percent(share: float) -> str:
    """A small share must not read as none, nor a large one as all."""
    rest = min(share, 1 - share)
    return f"{share:.{max(0, -math.floor(math.log10(100 * rest))) if rest > 0 else 0}%}"


def check_health(tokenizer: Tokenizer, documents: Sequence[str]) -> Health:
    """Each document is encoded as it is written, and decoded again."""
    tokenizer = tokenizer.as_written()
    decode, uses = _decoder(tokenizer), np.zeros(len(tokenizer), int)
    tokens, lost_bytes, restored, cut = list[int](), list[int](), 0, 0
    signs, whitespace, changes = Counter[str](), Counter[str](), Counter[str]()
    for batch in shards(documents, len, BATCH_CHARACTERS):
        encoded = tokenizer.encode(batch)
        tokens += map(len, encoded)
        running = list(chain.from_iterable(encoded))
        uses += np.bincount(np.array(running, int), minlength=len(uses))
        cut += _cut_characters(list(map(tokenizer.spelling.__getitem__, running)))
        for text, decoded in zip(batch, map(decode, encoded, batch), strict=True):
            if decoded == text:
                restored += 1
                lost_bytes.append(0)
                continue
            missing, spacing = lost_signs(text, decoded), lost_whitespace(text, decoded)
            lost_bytes.append(len("".join([*missing.elements(), *spacing.elements()]).encode()))
            signs.update(missing)
            whitespace.update(spacing)
            if not (missing or spacing):
                changes[
                    "spacing" if "".join(decoded.split()) == "".join(text.split()) else "Unicode form"
                ] += 1
    total = sum(map(len, documents))
    losses = _shares(_by_cause(tokenizer, signs), total)
    if whitespace:
        names = dict.fromkeys(
            WHITESPACE_NAMES.get(sign) or _visible(sign) for sign, _ in whitespace.most_common(3)
        )
        losses["by dropping whitespace"] = whitespace.total() / total, ", ".join(names)
    return Health(
        np.array(tokens),
        np.array(lost_bytes),
        uses,
        restored / len(documents),
        (signs.total() + whitespace.total()) / total,
        cut / sum(len("".join(text.split())) for text in documents),
        dict(sorted(losses.items(), key=lambda item: -item[1][0])),
        {kind: count / len(documents) for kind, count in changes.most_common()},
    )


def _decoder(tokenizer: Tokenizer) -> Callable[[list[int], str], str]:
    """It takes away a space that the tokenizer puts at an end of every text, unless it is the text's."""
    spelling = list(tokenizer.spelling)
    if tokenizer.unknown >= 0:
        starts_word = tokenizer.surface(tokenizer.entries[tokenizer.unknown]).starts_word
        spelling[tokenizer.unknown] = (f" {UNKNOWN}" if starts_word else UNKNOWN).encode()

    def spelt(pieces: list[int]) -> str:
        return b"".join(map(spelling.__getitem__, pieces)).decode(errors="replace")

    probe = spelt(tokenizer.encode(["a"])[0])
    before, after = (" " if end == " " else "" for end in (probe[:1], probe[-1:]))

    def decoded(pieces: list[int], text: str) -> str:
        found = spelt(pieces)
        return found if found == text else found.removeprefix(before).removesuffix(after)

    return decoded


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
        if missing := Counter(signs_of(text)) - Counter(signs_of(decoded)):
            self.missing.update(missing)
        else:
            self.reformed.update({sign: n for sign, n in (before - after).items() if not sign.isspace()})

    def found(self) -> tuple[float, str]:
        """Their share, and the main causes in words."""
        causes = _by_cause(self.tokenizer, self.missing)
        causes |= {"by changing the spacing": self.spacing, "by Unicode normalisation": self.reformed}
        lost = min(1, sum(signs.total() for signs in causes.values()) / self.total)
        shares = _shares(causes, self.total).items()
        return lost, in_words({cause: loss for cause, loss in shares if loss[0] > lost / 20})


def _by_cause(tokenizer: Tokenizer, missing: Counter[str]) -> dict[str, Counter[str]]:
    causes: dict[str, Counter[str]] = {}
    for sign, count in missing.most_common():
        causes.setdefault(_cause(tokenizer, sign), Counter())[sign] = count
    return causes


def _shares(causes: dict[str, Counter[str]], total: int) -> Losses:
    return {
        cause: (signs.total() / total, " ".join(_visible(sign) for sign, _ in signs.most_common(3)))
        for cause, signs in sorted(causes.items(), key=lambda item: -item[1].total())
    }


def _cause(tokenizer: Tokenizer, sign: str) -> str:
    parts, normalised = signs_of(sign), signs_of(tokenizer.normalised(sign))
    if parts in normalised:
        return "as unknown"
    if parts.lower() in normalised:
        return "by lowercasing"
    has_marks = any(unicodedata.category(part)[0] == "M" for part in parts)
    return "by stripping accents and marks" if has_marks else "by dropping them"


def _visible(sign: str) -> str:
    kind = unicodedata.category(sign)[0]
    if kind in "CZ":
        return f"U+{ord(sign):04X}"
    return f"◌{sign}" if kind == "M" else sign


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
    """Apart from special tokens. `used` counts the entries in some text, which then need no test."""
    unused = np.setdiff1d(np.flatnonzero(used[: len(tokenizer)] == 0), tokenizer.special_ids)
    entries = (tokenizer.entries[number] for number in unused.tolist())
    return [entry for entry in entries if not tokenizer.can_produce(entry)]
