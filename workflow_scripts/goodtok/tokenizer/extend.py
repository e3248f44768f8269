"""Add entries to a BPE or a WordPiece, by going on with merges on a corpus."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator
from functools import cache
from itertools import pairwise

from tokenizers import models, trainers

from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.counting import (
    BEFORE_SPACE,
    FIRST_SPACE,
    Corpus,
    in_parts,
    most_frequent,
    written_counts,
)
from goodtok.tokenizer.learning import learn
from goodtok.tokenizer.pipeline import FALLBACK_BYTE, METASPACE, Pipeline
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


def require_extensible(tokenizer: Tokenizer) -> None:
    if tokenizer.algorithm not in EXTENDERS:
        known = " or a ".join(EXTENDERS)
        raise InputError(f"only a {known} can be extended, and this is a {tokenizer.algorithm}")


def extend(tokenizer: Tokenizer, corpus: Corpus, add: int) -> Tokenizer:
    """The new entries come after the old ones, which keep their ids."""
    require_extensible(tokenizer)
    if add < 1:
        raise InputError(f"size must be above the {len(tokenizer):,} entries that the tokenizer has")
    words = _count_words(tokenizer.as_its_model_reads(), corpus)
    spelt = tokenizer.with_appended(_missing_characters(tokenizer, words)[: int(CHARACTER_SHARE * add)])
    room = add - (len(spelt) - len(tokenizer))
    merges = _continued_merges(spelt, words, SURPLUS * room)
    extended = EXTENDERS[tokenizer.algorithm](spelt, merges, list(words), room)
    if (added := len(extended) - len(tokenizer)) < add:
        log.warning("the corpus gives only %d of the %d new entries asked for", added, add)
    return extended


def _count_words(tokenizer: Tokenizer, corpus: Corpus) -> Counter[str]:
    """Each in the form in which `tokenizer` splits it as it does within its document."""
    running, first, second = tokenizer.encode(["a the", "a", " the"])
    cut = BEFORE_SPACE if running == first + second else FIRST_SPACE
    words: Counter[str] = Counter()
    for written in written_counts(corpus, MAX_WORDS // 2, cut):
        words.update(written)
        words = most_frequent(words, MAX_WORDS)
    if not words:
        raise InputError("the corpus holds no text to extend the tokenizer on")
    return words


def _missing_characters(tokenizer: Tokenizer, words: Counter[str]) -> list[str]:
    """As entries, the most frequent first. No merge can build on what is unknown, or falls back to bytes."""
    if tokenizer.byte_level:
        return []
    marking, missing = tokenizer.marking_gaps, Counter[str]()
    gaps = {marking.unknown, *map(marking.ids.__getitem__, marking.byte_entries())}
    for (word, count), pieces in zip(words.items(), marking.encode(words), strict=True):
        for part in tokenizer.pre_tokens(word) if gaps.intersection(pieces) else ():
            for place, sign in enumerate(part, 1):
                prefix = tokenizer.prefix if place > 1 else ""
                suffix = tokenizer.suffix if place == len(part) else ""
                missing[prefix + sign + suffix] += count
    # In the entries of other tokenizers, ▁ would be read as a space.
    if not _is_like_sentencepiece(tokenizer) and tokenizer.byte_entries():
        del missing[METASPACE]
    return [entry for entry, count in missing.most_common() if count > 1 and entry not in tokenizer.ids]


def _continued_merges(tokenizer: Tokenizer, words: Counter[str], count: int) -> list[tuple[str, str]]:
    """Pairs of entries, the most frequent first."""
    runs = _mergeable(tokenizer.as_its_model_reads(), words)
    alphabet = sorted({sign for run in runs for sign in run})
    learnt = learn(models.BPE(), trainers.BpeTrainer, runs, len(alphabet) + count, alphabet)["merges"]

    def entry(signs: str) -> str:
        first, *rest = (tokenizer.entries[ord(sign) - FIRST_SIGN] for sign in signs)
        return first + "".join(piece.removeprefix(tokenizer.prefix) for piece in rest)

    return [(entry(left), entry(right)) for left, right in learnt]


def _mergeable(tokenizer: Tokenizer, words: Counter[str]) -> Counter[str]:
    """The stretches of pre-tokens within which pieces may be joined, with a sign for each piece."""
    entries, scripts_apart = tokenizer.entries, _is_like_sentencepiece(tokenizer)
    loners = {
        *tokenizer.special_ids,
        *(n for n, entry in enumerate(entries) if FALLBACK_BYTE.fullmatch(entry)),
    }

    def may_join(left: int, right: int) -> bool:
        if left in loners or right in loners:
            return False
        return not scripts_apart or _are_alike(entries[left], entries[right])

    runs: Counter[str] = Counter()
    for groups, frequency in zip(tokenizer.encode_grouped(list(words)), words.values(), strict=True):
        for pieces in groups:
            signs = "".join(chr(FIRST_SIGN + piece) for piece in pieces)
            edges = [place for place, pair in enumerate(pairwise(pieces), 1) if not may_join(*pair)]
            for start, end in pairwise([0, *edges, len(pieces)]):
                for run in in_parts(signs[start:end]):
                    if len(run) > 1:
                        runs[run] += frequency
    return runs


def _are_alike(left: str, right: str) -> bool:
    """SentencePiece joins whitespace, and the letters of one script with the space before them."""
    before, after = _script(left[-1]), _script(right[0])
    if after == "space":
        return _is_blank(left) and _is_blank(right)
    if after == "digit" or before == "space":
        return left == METASPACE and after != "digit"
    return after in (before, "mark") or (before == "mark" and after != "sign")


def _is_blank(entry: str) -> bool:
    return not entry.replace(METASPACE, " ").strip()


def _is_like_sentencepiece(tokenizer: Tokenizer) -> bool:
    return isinstance(tokenizer, Pipeline) and METASPACE in tokenizer.splitting


@cache
def _script(sign: str) -> str:
    kind = unicodedata.category(sign)[0]
    if kind != "L":
        return "space" if _is_blank(sign) else {"N": "digit", "M": "mark"}.get(kind, "sign")
    script = unicodedata.name(sign, "").partition(" ")[0]
    return ONE_SCRIPT.get(script, script)


def _extend_bpe(tokenizer: Pipeline, merges: list[tuple[str, str]], words: list[str], add: int) -> Tokenizer:
    """New merges rank last, so they only join what the old ones leave, and no text gets longer."""
    known, kept = set(tokenizer.entries), []
    reachable = set(known)
    for left, right in merges:
        entry = tokenizer.merged(left, right)
        is_long = len(entry) > MAX_METASPACE_CHARACTERS and not _is_blank(entry)
        if (
            entry in known
            or (is_long and _is_like_sentencepiece(tokenizer))
            or not reachable >= {left, right}
        ):
            # What was to be built on this merge would never be reached.
            reachable.discard(entry)
        else:
            kept.append((left, right))
            known.add(entry)
            reachable.add(entry)
    return tokenizer.with_merges(kept[:add])


def _extend_wordpiece(
    tokenizer: Tokenizer, merges: list[tuple[str, str]], words: list[str], add: int
) -> Tokenizer:
    """A longer first match can leave a worse rest. Entries that do so in the corpus are left out."""
    joined = (left + right.removeprefix(CONTINUATION) for left, right in merges)
    offered = [entry for entry in dict.fromkeys(joined) if entry not in tokenizer.ids]
    before = tokenizer.encode(words)
    while True:
        extended = tokenizer.with_appended(offered[:add])
        harmed = [
            word
            for word, old, new in zip(words, before, extended.encode(words), strict=True)
            if len(new) > len(old) or new.count(extended.unknown) > old.count(tokenizer.unknown)
        ]
        if not harmed:
            return extended
        culprits = {entry for word in harmed for entry in _first_new_matches(extended, len(tokenizer), word)}
        offered = [entry for entry in offered if entry not in culprits]


# By the algorithm of the tokenizer.
EXTENDERS: dict[str, Callable[..., Tokenizer]] = {"BPE": _extend_bpe, "WordPiece": _extend_wordpiece}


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
