"""The tokenizer of the Japanese character BERT: NFKC, MeCab with ipadic, then single characters."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import chain
from typing import Any

import fugashi
import ipadic
import numpy as np
import regex

from goodtok.tokenizer.wordpiece import WordPiece


class MecabCharacters(WordPiece):
    """MeCab decides only what counts as space, since its words are split again."""

    algorithm = "MecabCharacters"
    transformers_class = "BertJapaneseTokenizer"

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        return [[piece for piece, _ in self._pieces(unicodedata.normalize("NFKC", text))] for text in texts]

    def encode_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        pieces = self.encode(words)
        return np.fromiter(chain.from_iterable(pieces), int), np.fromiter(map(len, pieces), int)

    def encode_with_offsets(self, text: str) -> tuple[list[int], np.ndarray]:
        # Normalising each grapheme by itself keeps the way back to the original characters.
        graphemes = [
            (unicodedata.normalize("NFKC", found[0]), found.span()) for found in regex.finditer(r"\X", text)
        ]
        origins = [span for normalised, span in graphemes for _ in normalised]
        pieces = list(self._pieces("".join(normalised for normalised, _ in graphemes)))
        return [piece for piece, _ in pieces], np.array([origins[place] for _, place in pieces], int).reshape(
            -1, 2
        )

    def pre_tokens(self, text: str) -> list[str]:
        return list("".join(unicodedata.normalize("NFKC", text).split()))

    def count_pre_tokens(self, words: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(len, map(self.pre_tokens, words)), int)

    def _pieces(self, text: str) -> Iterator[tuple[int, int]]:
        """Each piece with its place in the text."""
        end = 0
        for word in [word.surface for word in _tagger()(text)]:
            start = text.index(word, end)
            end = start + len(word)
            for place, character in enumerate(word, start):
                yield (
                    self.ids.get(
                        character.lower() if self.options["do_lower_case"] else character, self.unknown
                    ),
                    place,
                )


@cache
def _tagger() -> Any:
    return fugashi.GenericTagger(ipadic.MECAB_ARGS)
