"""A tokenizer from a file, or from a checkpoint's folder, whose config may be incomplete or missing."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tokenizers

from goodtok.errors import InputError
from goodtok.files import numbered_lines, read_json
from goodtok.study.layout import TOKENIZER_FILES
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.pipeline import Pipeline
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

# Keys of tokenizer_config.json that change how text is split.
OPTIONS = ("do_lower_case", "strip_accents", "tokenize_chinese_chars")
MECAB_CHARACTERS = {
    "word_tokenizer_type": "mecab",
    "subword_tokenizer_type": "character",
    "mecab_kwargs": {"mecab_dic": "ipadic"},
}


def load_tokenizer(path: Path, lowercase: bool | None = None, mecab_characters: bool = False) -> Tokenizer:
    files = [path] if path.is_file() else [path / names[0] for names in TOKENIZER_FILES]
    if (file := next(filter(Path.is_file, files), None)) is None:
        raise InputError(
            f"{path} holds no {' or '.join(names[0] for names in TOKENIZER_FILES)}. For a SentencePiece"
            " model, transformers' save_pretrained writes a tokenizer.json"
        )
    config = file.with_name("tokenizer_config.json")
    stated = read_json(config) if config.exists() else {}
    if file != path and file.name == "vocab.txt" and _goes_beyond(file, stated):
        file = file.with_name("tokenizer.json")
    if file.suffix.lower() != ".json":
        return _load_wordpiece(file, stated, lowercase, mecab_characters)
    try:
        spec = _byte_level_spec(file) if file.name == "vocab.json" else read_json(file)
        if lowercase:
            steps = filter(None, [spec.get("normalizer"), {"type": "Lowercase"}])
            spec["normalizer"] = {"type": "Sequence", "normalizers": list(steps)}
        return Pipeline(spec, stated)
    except InputError:
        raise
    except Exception as error:  # The tokenizers library raises nothing more specific.
        raise InputError(f"{file} describes no tokenizer: {error!r}") from None


def _goes_beyond(vocabulary: Path, stated: dict[str, Any]) -> bool:
    """Whether the tokenizer.json beside it has other special tokens than BERT, or added ones."""
    if not (whole := vocabulary.with_name("tokenizer.json")).exists():
        return False
    added = {token["content"] for token in read_json(whole).get("added_tokens") or []}
    entries = {line for _, line in numbered_lines(vocabulary)}
    return "[CLS]" not in str(stated.get("cls_token", "[CLS]")) or not added <= entries


def _byte_level_spec(vocabulary: Path) -> dict[str, Any]:
    """GPT-2's and RoBERTa's older files."""
    model = tokenizers.models.BPE.from_file(str(vocabulary), str(vocabulary.with_name("merges.txt")))
    if model.token_to_id("Ġ") is None:
        raise InputError(f"{vocabulary} is no byte-level vocabulary; give this tokenizer as a tokenizer.json")
    pipeline = tokenizers.Tokenizer(model)
    pipeline.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    pipeline.decoder = tokenizers.decoders.ByteLevel()
    return json.loads(pipeline.to_str())


def _load_wordpiece(
    vocabulary: Path, stated: dict[str, Any], lowercase: bool | None, mecab_characters: bool
) -> Tokenizer:
    """Casing comes from `lowercase`, else from the config, else from the vocabulary."""
    entries = [line for _, line in numbered_lines(vocabulary)]
    while entries and not entries[-1]:
        entries.pop()
    if missing := [token for token in SPECIAL_TOKENS if token not in entries]:
        raise InputError(f"{vocabulary} has no line for {', '.join(missing)}; is it BERT's?")
    if lowercase is not None:
        stated["do_lower_case"] = lowercase
    elif stated.get("do_lower_case") is None:
        stated["do_lower_case"] = not _has_capitals(entries)
    options = {key: stated[key] for key in OPTIONS if stated.get(key) is not None}
    splitting = (
        stated.get("word_tokenizer_type", "basic"),
        stated.get("subword_tokenizer_type", "wordpiece"),
    )
    if mecab_characters or splitting == ("mecab", "character"):
        from goodtok.tokenizer.mecab import MecabCharacters

        return MecabCharacters(entries, options | MECAB_CHARACTERS)
    if splitting != ("basic", "wordpiece"):
        raise InputError(f"{vocabulary}: splitting by {' and '.join(splitting)} is not supported")
    return WordPiece(entries, options)


def _has_capitals(entries: Iterable[str]) -> bool:
    """transformers lowercases when the config is silent, which would ruin a cased vocabulary."""
    return any(entry.isalpha() and entry != entry.lower() for entry in entries)
