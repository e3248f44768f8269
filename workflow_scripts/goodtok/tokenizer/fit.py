"""Whether a tokenizer loses much of a text, and the likely cause."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress, islice

import numpy as np
import regex

from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.wordlist import WordList
from goodtok.tokenizer.wordpiece import WordPiece

log = logging.getLogger(__name__)

# The share of lost words above which a tokenizer does not fit a text.
MAX_UNKNOWN = 0.03
SAMPLED_WORDS, SAMPLED_TEXTS = 2000, 1000
SHOWN_CHARACTERS = 24
TURKISH_LOWERCASE = str.maketrans("Iİ", "ıi")
UNSPACED_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
WORD_OR_SIGN = regex.compile(rf"[{UNSPACED_SCRIPTS}]\p{{M}}*|[^\W{UNSPACED_SCRIPTS}]+|\S")


def warn_of_losses(name: object, tokenizer: Tokenizer, texts: Iterable[str]) -> None:
    """Judged by the first texts."""
    text = WordList(WORD_OR_SIGN.findall(one[:2000]) for one in islice(texts, SAMPLED_TEXTS))
    _, is_unknown = split_words(tokenizer, text.words)
    for warning in warnings_on(tokenizer, text, is_unknown):
        log.warning("%s %s", name, warning)


def split_words(tokenizer: Tokenizer, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """For each word: its number of pieces, and whether one of them is unknown."""
    tokenizer = tokenizer.marking_gaps
    pieces, sizes = tokenizer.encode_words(words)
    owners = np.arange(len(sizes)).repeat(sizes)
    return sizes, np.bincount(owners[pieces == tokenizer.unknown], minlength=len(sizes)) > 0


def warnings_on(tokenizer: Tokenizer, text: WordList, is_unknown: np.ndarray) -> list[str]:
    """Sentences without their subject, which is the tokenizer."""
    unknown = text.counted(np.flatnonzero(is_unknown))
    marking, share, found = tokenizer.marking_gaps, unknown.total() / (text.counts.sum() or 1), []
    if unknown and marking is not tokenizer:
        found.append(
            f"has no unknown token, so it silently drops characters from {share:.1%} of the words, which"
            f" count as unknown here. {_cause(marking, unknown)}"
        )
    elif share > MAX_UNKNOWN:
        found.append(f"leaves {share:.1%} of the words unknown. {_cause(marking, unknown)}")
    sample = text.counted(np.argsort(-text.counts, kind="stable")[:SAMPLED_WORDS]).most_common()
    cut = [(word, count) for word, count in sample if _letters(tokenizer.normalised(word)) < _letters(word)]
    if (share := sum(count for _, count in cut) / (sum(count for _, count in sample) or 1)) > MAX_UNKNOWN:
        word = cut[0][0]
        found.append(
            f"drops letters or marks from about {share:.0%} of the words: {shortened(word)} becomes"
            f" {shortened(tokenizer.normalised(word).strip()) or 'nothing'}. BERT's lowercasing does that,"
            " with the accents."
        )
    return found


def shortened(word: str) -> str:
    """Without spaces, a word may be a whole sentence."""
    return word if len(word) <= SHOWN_CHARACTERS else f"{word[:SHOWN_CHARACTERS]}…"


def _letters(word: str) -> int:
    return sum(unicodedata.category(sign)[0] in "LMN" for sign in unicodedata.normalize("NFC", word))


def _cause(tokenizer: Tokenizer, unknown: Counter[str]) -> str:
    """The first change that makes most of the unknown words known."""
    sample = Counter(dict(unknown.most_common(SAMPLED_WORDS)))

    def is_cured(other: Tokenizer, words: Iterable[str]) -> bool:
        _, still_unknown = split_words(other, list(words))
        return 2 * sum(compress(sample.values(), still_unknown)) < sample.total()

    if is_cured(tokenizer, (unicodedata.normalize("NFC", word) for word in sample)):
        return "The text seems to be in Unicode's decomposed form, NFD; convert it to NFC."
    if is_cured(tokenizer, (unicodedata.normalize("NFD", word) for word in sample)):
        return "Its vocabulary seems to be in Unicode's decomposed form, NFD, and the text is not."
    if isinstance(tokenizer, WordPiece) and tokenizer.options["do_lower_case"]:
        cased = type(tokenizer)(tokenizer.entries, tokenizer.options | {"do_lower_case": False})
        if is_cured(cased, map(str.lower, sample)):
            return (
                "It lowercases, which also strips accents and marks. To keep them, put"
                ' "strip_accents": false in its tokenizer_config.json. To keep capitals too, give measure'
                " --cased, or set lowercase: false in the study's checkpoint."
            )
    if is_cured(tokenizer, map(str.lower, sample)):
        return "Its vocabulary seems to be lowercase: give measure --lowercase, or set lowercase: true."
    if is_cured(tokenizer, (word.translate(TURKISH_LOWERCASE).lower() for word in sample)):
        return (
            "Its vocabulary seems to be lowercased as Turkish is, where I becomes ı and İ becomes i."
            " Unicode's default lowercasing does neither, so lowercase the text in the Turkish way first."
        )
    return f"Its vocabulary does not cover this text, such as {', '.join(map(shortened, list(sample)[:3]))}."
