"""BERT's tokenizer, on the tokenizers library alone: importing transformers takes seconds."""

import copy
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from goodtok.files import atomic_file, write_json

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CONTINUATION = "##"
WORD_END = "\0"
WORDS_PER_TEXT = 100


def joined(words: Sequence[str], separator: str) -> list[str]:
    """Many words in each text: a text for each would cost more than the tokenizing."""
    return [separator.join(words[n : n + WORDS_PER_TEXT]) for n in range(0, len(words), WORDS_PER_TEXT)]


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


class WordPiece:
    transformers_class = "BertTokenizer"

    def __init__(self, entries: Sequence[str], options: dict[str, Any]) -> None:
        self.entries, self.options = list(entries), options
        self.ids = {entry: number for number, entry in enumerate(entries)}
        self.special_ids = [self.ids[token] for token in SPECIAL_TOKENS]
        self.pad, self.unknown, self.cls, self.sep, self.mask = self.special_ids
        self._pipeline = bert_pipeline(tokenizers.models.WordPiece(self.ids, unk_token="[UNK]"), options)

    def __len__(self) -> int:
        return len(self.entries)

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """The pieces of each text, without [CLS] and [SEP]. A text may give none."""
        encodings = self._pipeline.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

    def encode_with_offsets(self, text: str) -> tuple[list[int], np.ndarray]:
        """The pieces, and the start and end of each in the text: [pieces, 2]."""
        encoding = self._pipeline.encode(text, add_special_tokens=False)
        return encoding.ids, np.array(encoding.offsets, np.int32).reshape(-1, 2)

    def encode_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """The pieces of all words end to end, and how many each has. Each word is split by itself."""
        closed = [word.replace(WORD_END, "") + WORD_END for word in words]
        encodings = self._word_pipeline.encode_batch_fast(joined(closed, ""), add_special_tokens=False)
        ids = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), int)
        ends = ids == self._word_pipeline.token_to_id(WORD_END)
        return ids[~ends], np.diff(np.flatnonzero(ends), prepend=-1) - 1

    @cached_property
    def _word_pipeline(self) -> tokenizers.Tokenizer:
        pipeline = copy.deepcopy(self._pipeline)
        pipeline.add_special_tokens([WORD_END])
        return pipeline

    def encode_distinct(self, words: Iterable[str]) -> dict[str, list[int]]:
        """Words repeat, so each is tokenized only once."""
        distinct = list(dict.fromkeys(words))
        return dict(zip(distinct, self.encode(distinct), strict=True))

    def with_entries(self, entries: Sequence[str]) -> "WordPiece":
        return type(self)(entries, self.options)

    def continues_word(self) -> list[bool]:
        return [entry.startswith(CONTINUATION) for entry in self.entries]

    def save(self, folder: Path) -> None:
        """In the form that transformers' AutoTokenizer loads."""
        with atomic_file(folder / "vocab.txt") as file:
            file.writelines(f"{entry}\n" for entry in self.entries)
        write_json(
            folder / "tokenizer_config.json", {"tokenizer_class": self.transformers_class, **self.options}
        )
