"""BERT's tokenizer, on the tokenizers library alone: importing transformers takes seconds."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import tokenizers
from tokenizers.normalizers import BertNormalizer
from tokenizers.pre_tokenizers import BertPreTokenizer

from goodtok.errors import InputError
from goodtok.files import atomic_file, numbered_lines, read_json, write_json

SPECIAL_TOKENS = ("[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]")
CONTINUATION = "##"
# Keys of tokenizer_config.json that change how text is split.
OPTIONS = ("do_lower_case", "strip_accents", "tokenize_chinese_chars")


def bert_pipeline(model: tokenizers.models.Model, options: dict[str, bool]) -> tokenizers.Tokenizer:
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
    def __init__(self, entries: Sequence[str], options: dict[str, bool]) -> None:
        self.entries, self.options = list(entries), options
        ids = {entry: number for number, entry in enumerate(entries)}
        self.special_ids = [ids[token] for token in SPECIAL_TOKENS]
        self.pad, self.unknown, self.cls, self.sep, self.mask = self.special_ids
        self._pipeline = bert_pipeline(tokenizers.models.WordPiece(ids, unk_token="[UNK]"), options)

    def __len__(self) -> int:
        return len(self.entries)

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        """The pieces of each text, without [CLS] and [SEP]. A text may give none."""
        encodings = self._pipeline.encode_batch_fast(list(texts), add_special_tokens=False)
        return [encoding.ids for encoding in encodings]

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
        write_json(folder / "tokenizer_config.json", {"tokenizer_class": "BertTokenizer", **self.options})

    @classmethod
    def load(cls, folder: Path, lowercase: bool | None = None) -> "WordPiece":
        """Casing comes from `lowercase`, else from the folder's config, else from the vocabulary."""
        vocabulary, config = folder / "vocab.txt", folder / "tokenizer_config.json"
        if not vocabulary.is_file():
            raise InputError(f"{folder} holds no vocab.txt; goodtok reads WordPiece tokenizers")
        entries = [line for _, line in numbered_lines(vocabulary)]
        while entries and not entries[-1]:
            entries.pop()
        if missing := [token for token in SPECIAL_TOKENS if token not in entries]:
            raise InputError(f"{vocabulary} has no line for {', '.join(missing)}")
        stated = read_json(config) if config.exists() else {}
        if lowercase is not None:
            stated["do_lower_case"] = lowercase
        elif stated.get("do_lower_case") is None:
            stated["do_lower_case"] = not _has_capitals(entries)
        return cls(entries, {key: stated[key] for key in OPTIONS if stated.get(key) is not None})


def _has_capitals(entries: Iterable[str]) -> bool:
    """transformers lowercases when the config is silent, which would ruin a cased vocabulary."""
    return any(entry.isalpha() and entry != entry.lower() for entry in entries)
