"""A tokenizer from a checkpoint's folder, whose config may be incomplete or missing."""

from collections.abc import Iterable
from pathlib import Path

from goodtok.errors import InputError
from goodtok.files import numbered_lines, read_json
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

# Keys of tokenizer_config.json that change how text is split.
OPTIONS = ("do_lower_case", "strip_accents", "tokenize_chinese_chars")
MECAB_CHARACTERS = {
    "word_tokenizer_type": "mecab",
    "subword_tokenizer_type": "character",
    "mecab_kwargs": {"mecab_dic": "ipadic"},
}


def load_tokenizer(folder: Path, lowercase: bool | None = None, mecab_characters: bool = False) -> WordPiece:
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
    options = {key: stated[key] for key in OPTIONS if stated.get(key) is not None}
    splitting = (
        stated.get("word_tokenizer_type", "basic"),
        stated.get("subword_tokenizer_type", "wordpiece"),
    )
    if mecab_characters or splitting == ("mecab", "character"):
        from goodtok.tokenizer.mecab import MecabCharacters

        return MecabCharacters(entries, options | MECAB_CHARACTERS)
    if splitting != ("basic", "wordpiece"):
        raise InputError(f"{config}: splitting by {' and '.join(splitting)} is not supported")
    return WordPiece(entries, options)


def _has_capitals(entries: Iterable[str]) -> bool:
    """transformers lowercases when the config is silent, which would ruin a cased vocabulary."""
    return any(entry.isalpha() and entry != entry.lower() for entry in entries)
