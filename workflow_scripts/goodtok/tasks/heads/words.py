"""Sentences as encoder inputs, so that every word is predicted whatever the tokenizer does to it."""

from collections.abc import Sequence

from goodtok.tasks.heads.base import Item
from goodtok.tasks.records import Sentence
from goodtok.tokenizer.base import Tokenizer


def sentence_items(sentences: Sequence[Sentence], tokenizer: Tokenizer, length: int) -> list[Item]:
    """A word without pieces becomes [UNK]. A long sentence continues, at a word, in a new window."""
    pieces_of = tokenizer.encode_distinct(word for sentence in sentences for word in sentence.words)
    items = []
    for sentence in sentences:
        windows, spans, offset = [[tokenizer.cls]], [], 0
        for word in sentence.words:
            pieces = pieces_of[word][: length - 2] or [tokenizer.unknown]
            if len(windows[-1]) + len(pieces) >= length:
                offset += len(windows[-1]) + 1
                windows.append([tokenizer.cls])
            start = offset + len(windows[-1])
            spans.append((start, start + len(pieces)))
            windows[-1] += pieces
        items.append(Item(sentence, [[*window, tokenizer.sep] for window in windows], spans))
    return items
