"""Whether a tokenizer loses much of a text, and the likely cause."""

import logging
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np
import regex

from goodtok.tokenizer.base import Tokenizer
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
    words = Counter(
        word for text in islice(texts, SAMPLED_TEXTS) for word in WORD_OR_SIGN.findall(text[:2000])
    )
    for warning in losses(tokenizer, words, _unknown(tokenizer.marking_gaps, words), words.total()):
        log.warning("%s %s", name, warning)


def losses(tokenizer: Tokenizer, frequent: Counter[str], unknown: Counter[str], total: int) -> list[str]:
    """Sentences without their subject, which is the tokenizer. `total` counts all running words."""
    marking, share, found = tokenizer.marking_gaps, unknown.total() / (total or 1), []
    if unknown and marking is not tokenizer:
        found.append(
            f"has no unknown token, so it silently drops characters from {share:.1%} of the words, which"
            f" count as unknown here. {_cause(marking, unknown)}"
        )
    elif share > MAX_UNKNOWN:
        found.append(f"leaves {share:.1%} of the words unknown. {_cause(marking, unknown)}")
    sample = frequent.most_common(SAMPLED_WORDS)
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


def _unknown(tokenizer: Tokenizer, words: Mapping[str, int]) -> Counter[str]:
    names = list(words)
    pieces, sizes = tokenizer.encode_words(names)
    owners = np.arange(len(sizes)).repeat(sizes)[pieces == tokenizer.unknown]
    return Counter({names[number]: words[names[number]] for number in np.unique(owners).tolist()})


def _cause(tokenizer: Tokenizer, unknown: Counter[str]) -> str:
    """The first change that makes most of the unknown words known."""
    sample = Counter(dict(unknown.most_common(SAMPLED_WORDS)))

    def is_cured(other: Tokenizer, words: Iterable[str]) -> bool:
        changed = list(words)
        left = _unknown(other, dict.fromkeys(changed, 1))
        return (
            2 * sum(count for word, count in zip(changed, sample.values(), strict=True) if word in left)
            < sample.total()
        )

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
