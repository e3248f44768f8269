"""BERT's tokenizer, from a vocab.txt."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from goodtok.files import atomic_file, write_json
from goodtok.tokenizer.base import Surface, Tokenizer

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CONTINUATION = "##"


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
        model = tokenizers.models.WordPiece({entry: n for n, entry in enumerate(entries)}, unk_token="[UNK]")
        super().__init__(entries, SPECIAL_TOKENS, bert_pipeline(model, options))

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
            file.writelines(f"{entry}\n" for entry in self.entries)
        write_json(
            folder / "tokenizer_config.json", {"tokenizer_class": self.transformers_class, **self.options}
        )
