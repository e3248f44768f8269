"""BERT's tokenizer, from a vocab.txt."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer, CharDelimiterSplit

from goodtok.files import atomic_file, write_json
from goodtok.tokenizer.base import Surface, Tokenizer, joined

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CONTINUATION = "##"
# With all that BERT takes for a word by itself.
HAN = re.compile("[\u3400-\u9fff\uf900-\ufaff\U00020000-\U0002ffff]")


def bert_pipeline(model: tokenizers.models.Model, options: dict[str, Any]) -> tokenizers.Tokenizer:
    """No special tokens are registered, so "[SEP]" in a text is plain text."""
    pipeline = tokenizers.Tokenizer(model)
    pipeline.normalizer = BertNormalizer(
        lowercase=options["do_lower_case"],
        strip_accents=options.get("strip_accents"),
        handle_chinese_chars=options.get("tokenize_chinese_chars", True),
    )
    pipeline.pre_tokenizer = BertPreTokenizer()
    return pipeline


class WordPiece(Tokenizer):
    algorithm, prefix = "WordPiece", CONTINUATION
    transformers_class = "BertTokenizer"

    def __init__(self, entries: Sequence[str], options: dict[str, Any]) -> None:
        self.options = options
        super().__init__(entries, SPECIAL_TOKENS)

    @cached_property
    def _pipeline(self) -> tokenizers.Tokenizer:  # type: ignore[override]
        return bert_pipeline(tokenizers.models.WordPiece(self.ids, unk_token="[UNK]"), self.options)

    def encode_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """BERT's rules leave a word of letters as it is, and take most of the time. So those skip them."""
        if self.options["do_lower_case"] or self.options.get("strip_accents"):
            return super().encode_words(words)
        words = [word.lstrip(" ") for word in words]
        is_plain = np.array([word.isalpha() and not HAN.search(word) for word in words], bool)
        encodings = self._for_letters.encode_batch_fast(
            joined([*compress(words, is_plain.tolist())], " "), add_special_tokens=False
        )
        plain = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), int)
        sizes = np.zeros(len(words), int)
        sizes[is_plain] = np.diff(np.flatnonzero(self._starts_word[plain]), append=len(plain))
        others, sizes[~is_plain] = super().encode_words([*compress(words, (~is_plain).tolist())])
        pieces, of_plain = np.zeros(sizes.sum(), int), is_plain.repeat(sizes)
        pieces[of_plain], pieces[~of_plain] = plain, others
        return pieces, sizes

    @cached_property
    def _for_letters(self) -> tokenizers.Tokenizer:
        pipeline = tokenizers.Tokenizer(self._pipeline.model)
        pipeline.pre_tokenizer = CharDelimiterSplit(" ")
        return pipeline

    @cached_property
    def _starts_word(self) -> np.ndarray:
        return np.array([not entry.startswith(CONTINUATION) for entry in self.entries])

    def surface(self, entry: str) -> Surface:
        return Surface(entry.removeprefix(CONTINUATION).encode(), not entry.startswith(CONTINUATION))

    def with_entries(self, entries: Sequence[str]) -> "WordPiece":
        return type(self)(entries, self.options)

    def as_spec(self) -> dict[str, Any]:
        """As a tokenizer.json would describe it."""
        rules = json.loads(
            bert_pipeline(tokenizers.models.WordPiece(unk_token="[UNK]"), self.options).to_str()
        )
        return rules | {"model": rules["model"] | {"vocab": self.ids}}

    def save(self, folder: Path) -> None:
        with atomic_file(folder / "vocab.txt") as file:
            file.write("\n".join([*self.entries, ""]))
        write_json(
            folder / "tokenizer_config.json", {"tokenizer_class": self.transformers_class, **self.options}
        )
