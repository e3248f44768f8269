"""The article filter that the study applied to Finnish."""

import re
import string
from collections import Counter
from collections.abc import Callable

import langdetect

from goodtok.config.catalog import ArticleFilter

langdetect.DetectorFactory.seed = 0


def rejection(sentences: list[str], bounds: ArticleFilter) -> str | None:
    """The first setting that the article fails, if any."""
    letters = bounds.alphabet.lower() + bounds.alphabet.upper()
    # A word is an optional capital, then two or more small letters.
    word = rf"\b[{re.escape(bounds.alphabet.upper())}]?[{re.escape(bounds.alphabet.lower())}]{{2,}}\b"
    words = [len(re.findall(word, sentence)) for sentence in sentences]
    tokens = sum(len(sentence.split()) for sentence in sentences)
    characters = Counter("".join(sentences))

    def share(counts: Callable[[str], bool]) -> float:
        return (
            sum(number for character, number in characters.items() if counts(character)) / characters.total()
        )

    measured = {
        "min_sentences": len(sentences),
        "max_sentences": len(sentences),
        "min_tokens": tokens,
        "max_tokens": tokens,
        "min_words": sum(words),
        "min_words_per_sentence": sum(words) / len(sentences),
        "max_wordless_sentences": words.count(0) / len(sentences),
        "max_uppercase": share(str.isupper),
        "max_digits": share(str.isdigit),
        "max_punctuation": share(lambda character: character in string.punctuation),
        "max_foreign_letters": share(lambda character: character.isalpha() and character not in letters),
    }
    for name, value in measured.items():
        if value < getattr(bounds, name) if name.startswith("min") else value > getattr(bounds, name):
            return name
    return None if _language(" ".join(sentences)) == bounds.language else "language"


def _language(text: str) -> str | None:
    try:
        return langdetect.detect(text)
    except langdetect.LangDetectException:
        return None
