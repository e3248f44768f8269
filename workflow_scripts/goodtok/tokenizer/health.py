"""What a count of tokens hides: lost text, characters cut into bytes, and entries that are never used."""

import math
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from operator import ne
from typing import NamedTuple

import numpy as np

from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.repeats import Documents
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
            "tokens": round(self.tokens.sum()),
            "lost_bytes": round(self.lost_bytes.sum()),
            "charged_tokens": round(self.charged.sum()),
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


class Tally(NamedTuple):
    """What a Health is made from. Unlike its shares, these add up."""

    tokens: np.ndarray
    lost_bytes: np.ndarray
    uses: np.ndarray
    # Of documents, restored ones, characters, those that are no whitespace, and those that are cut.
    totals: np.ndarray
    signs: Counter[str]
    whitespace: Counter[str]
    changes: Counter[str]

    @property
    def is_restored(self) -> bool:
        return bool(self.totals[0] == self.totals[1])


def check_health(tokenizer: Tokenizer, documents: Sequence[str]) -> Health:
    return health_of(tokenizer, [tally(tokenizer, Documents(documents))], [1])


def tally(tokenizer: Tokenizer, documents: Documents) -> Tally:
    """Each document is encoded as it is written, and decoded again."""
    tokenizer = tokenizer.as_written()
    (distinct, series), ids, sizes = documents.encoded(tokenizer)
    spelling, before, after = _decoding(tokenizer)
    data = b"".join(np.array(spelling, object)[ids].tolist())
    ends = np.pad(np.fromiter(map(len, spelling), int)[ids].cumsum(), (1, 0))
    times, span_ends = series.counts(), ends[np.pad(sizes.cumsum(), (1, 0))].tolist()
    spelt = [data[start:end].decode(errors="replace") for start, end in pairwise(span_ends)]
    # A span that comes back as it was can be left out on both sides, unless it is at an end.
    is_changed, is_rewritten = (
        np.fromiter(map(ne, distinct, spelt), bool, len(spelt)),
        np.zeros(len(spelt), bool),
    )
    for span in np.flatnonzero(is_changed).tolist():
        is_rewritten[span] = "".join(distinct[span].split()) != "".join(spelt[span].split())

    def both(spans: np.ndarray) -> tuple[str, str]:
        own = spans.tolist()
        return "".join(map(distinct.__getitem__, own)), "".join(map(spelt.__getitem__, own))

    lost_bytes, restored = np.zeros(len(documents.texts), int), len(documents.texts)
    signs, whitespace, changes = Counter[str](), Counter[str](), Counter[str]()
    for number in np.flatnonzero(series.sums(is_changed)).tolist():
        spans = series.running[series.bounds[number] : series.bounds[number + 1]]
        counts = is_changed[spans]
        counts[[0, -1]] = True
        text, decoded = both(spans[counts])
        if (decoded := decoded.removeprefix(before).removesuffix(after)) == text:
            continue
        restored -= 1
        rewritten = spans[is_rewritten[spans]]
        missing, spacing = lost_signs(*both(rewritten)), lost_whitespace(text, decoded)
        lost_bytes[number] = len("".join([*missing.elements(), *spacing.elements()]).encode())
        signs.update(missing)
        whitespace.update(spacing)
        if not (missing or spacing):
            changes["Unicode form" if len(rewritten) else "spacing"] += 1
    cut = _cut_characters(data, ends, (of_pieces := times.repeat(sizes)))
    totals = np.array([len(lost_bytes), restored, sum(map(len, documents.texts)), documents.visible, cut])
    uses = np.bincount(ids, of_pieces, len(tokenizer)).astype(int)
    return Tally(series.sums(sizes), lost_bytes, uses, totals, signs, whitespace, changes)


def health_of(tokenizer: Tokenizer, tallies: Sequence[Tally], factors: Sequence[float]) -> Health:
    """Of several texts together, each of which counts so many times."""
    weighted = list(zip(factors, tallies, strict=True))

    def counted(name: str) -> Counter[str]:
        found = Counter[str]()
        for factor, own in weighted:
            found.update({key: factor * count for key, count in getattr(own, name).items()})
        return found

    signs, whitespace, changes = map(counted, ("signs", "whitespace", "changes"))
    documents, restored, total, visible, cut = np.sum(
        [n * own.totals for n, own in weighted], axis=0
    ).tolist()
    losses = _shares(_by_cause(tokenizer, signs), total)
    if whitespace:
        names = dict.fromkeys(
            WHITESPACE_NAMES.get(sign) or _visible(sign) for sign, _ in whitespace.most_common(3)
        )
        losses["by dropping whitespace"] = whitespace.total() / total, ", ".join(names)
    return Health(
        np.concatenate([factor * own.tokens for factor, own in weighted]),
        np.concatenate([factor * own.lost_bytes for factor, own in weighted]),
        np.sum([factor * own.uses for factor, own in weighted], axis=0),
        restored / documents,
        (signs.total() + whitespace.total()) / total,
        cut / visible,
        dict(sorted(losses.items(), key=lambda item: -item[1][0])),
        {kind: count / documents for kind, count in changes.most_common()},
    )


def _decoding(tokenizer: Tokenizer) -> tuple[list[bytes], str, str]:
    """What each id stands for, and the spaces that the tokenizer puts at the two ends of every text."""
    spelling = list(tokenizer.spelling)
    if tokenizer.unknown >= 0:
        starts_word = tokenizer.surface(tokenizer.entries[tokenizer.unknown]).starts_word
        spelling[tokenizer.unknown] = (f" {UNKNOWN}" if starts_word else UNKNOWN).encode()
    probe = b"".join(map(spelling.__getitem__, tokenizer.encode(["a"])[0]))
    return spelling, " " * probe.startswith(b" "), " " * probe.endswith(b" ")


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


def _cut_characters(data: bytes, ends: np.ndarray, times: np.ndarray) -> int:
    """Those inside which a piece starts. The pieces lie between the `ends`, and each counts so many times."""
    goes_on = np.frombuffer(data + b" ", np.uint8) >> 6 == 0b10
    inner = np.flatnonzero((np.diff(ends) > 0) & goes_on[ends[:-1]])
    characters = np.flatnonzero(~goes_on).searchsorted(ends[inner])
    return int(times[inner[np.diff(characters, prepend=-1) > 0]].sum())


def lowest_sizes(tokenizer: Tokenizer, words: Sequence[str], sizes: np.ndarray) -> np.ndarray:
    """Each word's pieces under the best possible vocabulary, since no piece crosses a pre-token's end."""
    lowest, split = sizes.copy(), np.flatnonzero(sizes > 1)
    lowest[split] = np.minimum(sizes[split], tokenizer.count_pre_tokens([words[n] for n in split.tolist()]))
    return lowest


def unreachable_entries(tokenizer: Tokenizer, used: np.ndarray) -> list[str]:
    """Apart from special tokens. `used` counts the entries in some text, which then need no test."""
    unused = np.setdiff1d(np.flatnonzero(used[: len(tokenizer)] == 0), tokenizer.special_ids)
    entries = (tokenizer.entries[number] for number in unused.tolist())
    return [entry for entry in entries if not tokenizer.can_produce(entry)]
