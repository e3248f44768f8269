"""The paper's tokenizer metrics, on the words of treebanks."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from goodtok.errors import InputError
from goodtok.tasks.readers.treebank import read_sentences
from goodtok.tokenizer.wordpiece import WordPiece


def measure_treebanks(tokenizer: WordPiece, files: Iterable[Path]) -> dict[str, Any]:
    """As in the authors' code, empty nodes count, and a form with a space counts as its first part."""
    sentences = []
    for file in files:
        found = [[word for node in nodes for word in node.form.split()[:1]] for nodes in read_sentences(file)]
        if not found:
            raise InputError(f"{file} holds no sentences")
        sentences += found
    return measure(tokenizer, sentences)


def measure(tokenizer: WordPiece, sentences: list[list[str]]) -> dict[str, Any]:
    counts = Counter(word for sentence in sentences for word in sentence)
    pieces = tokenizer.encode_distinct(counts)
    words = sum(count for word, count in counts.items() if pieces[word])
    if words == 0:
        raise InputError("the tokenizer gives no piece for any of these words")
    subwords = sum(count * len(pieces[word]) for word, count in counts.items())
    return {
        "words": words,
        "fertility": subwords / words,
        "continued": sum(count for word, count in counts.items() if len(pieces[word]) > 1) / words,
        "unknown": sum(count for word, count in counts.items() if tokenizer.unknown in pieces[word]) / words,
        "subwords": subwords,
        "words_without_subwords": counts.total() - words,
        "sentences": len(sentences),
        "vocabulary": len(tokenizer),
        "sentence_lengths": {
            "words": _histogram(sum(bool(pieces[word]) for word in sentence) for sentence in sentences),
            "subwords": _histogram(sum(len(pieces[word]) for word in sentence) for sentence in sentences),
        },
    }


def _histogram(lengths: Iterable[int]) -> dict[int, int]:
    return dict(sorted(Counter(lengths).items()))
