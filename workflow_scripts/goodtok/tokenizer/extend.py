"""Add entries to a BPE or a WordPiece, by going on with merges on a corpus."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

from tokenizers import models, trainers

from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.counting import partial_counts
from goodtok.tokenizer.pipeline import FALLBACK_BYTE, METASPACE, Pipeline
from goodtok.tokenizer.train import learn
from goodtok.tokenizer.wordpiece import CONTINUATION

log = logging.getLogger(__name__)

# Past this many distinct words, the rarest go.
MAX_WORDS = 1_000_000
# The library's trainer merges characters, so each old entry is written as one, from here on.
FIRST_SIGN = 0x10000
# Some merges cannot be used, so more are learnt than are asked for.
SURPLUS = 2
# Of the new entries, at most so many are characters that the old ones lack.
CHARACTER_SHARE = 0.75
# As in SentencePiece.
MAX_METASPACE_CHARACTERS = 16
ONE_SCRIPT = {"HIRAGANA": "CJK", "KATAKANA": "CJK", "KATAKANA-HIRAGANA": "CJK"}


def extend(tokenizer: Tokenizer, corpus: Iterable[Path], add: int) -> Tokenizer:
    """The new entries come after the old ones, which keep their ids."""
    kind = tokenizer.model.get("type", "BPE") if isinstance(tokenizer, Pipeline) else type(tokenizer).__name__
    if kind not in ("BPE", "WordPiece") or getattr(tokenizer, "scores", None):
        raise InputError(f"only a BPE or a WordPiece can be extended, and this is a {kind}")
    if add < 1:
        raise InputError(f"size must be above the {len(tokenizer):,} entries that the tokenizer has")
    words = _count_words(corpus)
    spelt = _appended(tokenizer, _missing_characters(tokenizer, words)[: int(CHARACTER_SHARE * add)])
    room = add - (len(spelt) - len(tokenizer))
    merges = _continued_merges(spelt, words, SURPLUS * room)
    if isinstance(spelt, Pipeline) and kind == "BPE":
        extended: Tokenizer = spelt.with_merges(_usable(spelt, merges)[:room])
    else:
        extended = _extend_wordpiece(spelt, merges, list(words), room)
    if (added := len(extended) - len(tokenizer)) < add:
        log.warning("the corpus gives only %d of the %d new entries asked for", added, add)
    return extended


def _count_words(corpus: Iterable[Path]) -> Counter[str]:
    words: Counter[str] = Counter()
    for spaced in partial_counts(corpus, MAX_WORDS // 2):
        words.update(spaced)
        if len(words) > MAX_WORDS:
            words = Counter(dict(words.most_common(MAX_WORDS)))
    return words


def _missing_characters(tokenizer: Tokenizer, words: Counter[str]) -> list[str]:
    """As entries, the most frequent first. No merge can build on what is unknown, or falls back to bytes."""
    if getattr(tokenizer, "byte_level", False):
        return []
    marking, missing = tokenizer.marking_gaps, Counter[str]()
    gaps = {marking.unknown, *map(marking.ids.__getitem__, marking.byte_entries())}
    prefix, suffix = getattr(tokenizer, "prefix", CONTINUATION), getattr(tokenizer, "suffix", "")
    for (word, count), pieces in zip(words.items(), marking.encode(words), strict=True):
        for part in tokenizer.pre_tokens(word) if gaps.intersection(pieces) else ():
            for place, sign in enumerate(part, 1):
                missing[prefix * (place > 1) + sign + suffix * (place == len(part))] += count
    return [entry for entry, count in missing.most_common() if count > 1 and entry not in tokenizer.ids]


def _appended(tokenizer: Tokenizer, entries: list[str]) -> Tokenizer:
    if isinstance(tokenizer, Pipeline):
        return tokenizer.with_merges([], entries)
    return tokenizer.with_entries([*tokenizer.entries, *entries])


def _continued_merges(tokenizer: Tokenizer, words: Counter[str], count: int) -> list[tuple[str, str]]:
    """Pairs of entries, the most frequent first."""
    runs: Counter[str] = Counter()
    for pieces, frequency in zip(tokenizer.encode_grouped(list(words)), words.values(), strict=True):
        for run in (run for group in pieces for run in _mergeable(tokenizer, group) if len(run) > 1):
            runs["".join(chr(FIRST_SIGN + piece) for piece in run)] += frequency
    alphabet = sorted({sign for run in runs for sign in run})
    learnt = learn(models.BPE(), trainers.BpeTrainer, runs, len(alphabet) + count, alphabet)["merges"]
    prefix = getattr(tokenizer, "prefix", CONTINUATION)

    def entry(signs: str) -> str:
        first, *rest = (tokenizer.entries[ord(sign) - FIRST_SIGN] for sign in signs)
        return first + "".join(piece.removeprefix(prefix) for piece in rest)

    return [(entry(left), entry(right)) for left, right in learnt]


def _mergeable(tokenizer: Tokenizer, pieces: Sequence[int]) -> Iterator[Sequence[int]]:
    """The stretches of a pre-token within which pieces may be joined."""
    scripts_apart = _is_like_sentencepiece(tokenizer)

    def may_join(left: int, right: int) -> bool:
        names = [tokenizer.entries[left], tokenizer.entries[right]]
        if {left, right} & {*tokenizer.special_ids} or any(map(FALLBACK_BYTE.fullmatch, names)):
            return False
        if not scripts_apart:
            return True
        before, after = _script(names[0][-1]), _script(names[1][0])
        if after in ("digit", "space"):
            return False
        return names[0] == METASPACE or after in (before, "mark") or (before == "mark" and after != "sign")

    edges = [n for n, pair in enumerate(pairwise(pieces), 1) if not may_join(*pair)]
    return (pieces[start:end] for start, end in pairwise([0, *edges, len(pieces)]))


def _is_like_sentencepiece(tokenizer: Tokenizer) -> bool:
    return isinstance(tokenizer, Pipeline) and METASPACE in tokenizer.splitting


@cache
def _script(sign: str) -> str:
    kind = unicodedata.category(sign)[0]
    if kind != "L":
        return "space" if sign == METASPACE else {"N": "digit", "M": "mark"}.get(kind, "sign")
    script = unicodedata.name(sign, "").partition(" ")[0]
    return ONE_SCRIPT.get(script, script)


def _usable(tokenizer: Pipeline, merges: list[tuple[str, str]]) -> list[tuple[str, str]]:
    """New merges rank last, so they only join what the old ones leave, and no text gets longer."""
    known, kept = set(tokenizer.entries), []
    reachable = set(known)
    for left, right in merges:
        entry = tokenizer.merged(left, right)
        is_long = _is_like_sentencepiece(tokenizer) and len(entry) > MAX_METASPACE_CHARACTERS
        if entry in known or is_long or not reachable >= {left, right}:
            # What was to be built on this merge would never be reached.
            reachable.discard(entry)
        else:
            kept.append((left, right))
            known.add(entry)
            reachable.add(entry)
    return kept


def _extend_wordpiece(
    tokenizer: Tokenizer, merges: list[tuple[str, str]], words: list[str], add: int
) -> Tokenizer:
    """A longer first match can leave a worse rest. Entries that do so in the corpus are left out."""
    joined = (left + right.removeprefix(CONTINUATION) for left, right in merges)
    offered = [entry for entry in dict.fromkeys(joined) if entry not in tokenizer.ids]
    before = tokenizer.encode(words)
    while True:
        extended = _appended(tokenizer, offered[:add])
        harmed = [
            word
            for word, old, new in zip(words, before, extended.encode(words), strict=True)
            if len(new) > len(old) or new.count(extended.unknown) > old.count(tokenizer.unknown)
        ]
        if not harmed:
            return extended
        culprits = {entry for word in harmed for entry in _first_new_matches(extended, len(tokenizer), word)}
        offered = [entry for entry in offered if entry not in culprits]


def _first_new_matches(extended: Tokenizer, first_new: int, word: str) -> Iterator[str]:
    """In each pre-token, where the new cuts part from the old ones."""
    for rest in extended.pre_tokens(word):
        prefix = ""
        while rest:
            names = (prefix + rest[:end] for end in range(len(rest), 0, -1))
            match = next(filter(extended.ids.__contains__, names), None)
            if match is None:
                break
            if extended.ids[match] >= first_new:
                yield match
                break
            rest, prefix = rest[len(match) - len(prefix) :], CONTINUATION
