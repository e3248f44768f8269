"""A tokenizer from a file, or from a checkpoint's folder, whose config may be incomplete or missing."""

import json
import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import tokenizers

from goodtok.errors import InputError
from goodtok.files import numbered_lines, read_json, refuse_broken_links
from goodtok.paths import TOKENIZER_EXTRAS, TOKENIZER_FILES
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.foreign import is_foreign, load_foreign
from goodtok.tokenizer.overrides import NORMALIZER_KEYS, as_transformers_reads, is_berts, lowercasing
from goodtok.tokenizer.pipeline import ROLES, Pipeline, Spec, token_name
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

log = logging.getLogger(__name__)

# Keys of tokenizer_config.json that change how text is split.
OPTIONS = tuple(NORMALIZER_KEYS)
MECAB_CHARACTERS = {
    "word_tokenizer_type": "mecab",
    "subword_tokenizer_type": "character",
    "mecab_kwargs": {"mecab_dic": "ipadic"},
}


def load_tokenizer(path: Path, lowercase: bool | None = None, mecab_characters: bool = False) -> Tokenizer:
    files = [path] if path.is_file() else [path / names[0] for names in TOKENIZER_FILES]
    if (file := next(filter(Path.is_file, files), None)) is None:
        refuse_broken_links(files)
        raise InputError(
            f"{path} holds none of {', '.join(names[0] for names in TOKENIZER_FILES)}. If its tokenizer's"
            " file has another name, name that file itself"
        )
    if file != path:
        preferred, extras = files[: files.index(file)], (*TOKENIZER_EXTRAS, "config.json")
        refuse_broken_links([*preferred, *(path / name for name in extras)])
    stated = stated_in(file.parent)
    try:
        if is_foreign(file):
            own = load_foreign(file, stated, alone=file == path)
            return Pipeline(own.spec | {"normalizer": lowercasing(own.spec)}, own.roles) if lowercase else own
        if file.suffix.lower() != ".json":
            plain = _load_wordpiece(file, stated, lowercase, mecab_characters, alone=file == path)
            if file == path or type(plain) is not WordPiece:
                return plain
            spec = _beside(file, "tokenizer.json") or plain.as_spec()
            spec = as_transformers_reads(spec, stated, file.parent, lowercase, plain.options["do_lower_case"])
            return _as_wordpiece(spec, stated, plain) or Pipeline(spec, stated)
        spec = _byte_level_spec(file) if file.name == "vocab.json" else read_json(file)
        spec = spec if file == path else as_transformers_reads(spec, stated, path)
        if lowercase:
            spec["normalizer"] = lowercasing(spec)
        elif lowercase is False and is_berts(spec):
            spec["normalizer"]["lowercase"] = False
        return Pipeline(spec, stated)
    except (InputError, OSError):
        raise
    except Exception as error:  # The tokenizers library raises nothing more specific.
        raise InputError(f"{file} describes no tokenizer: {error!r}") from None


def stated_in(folder: Path) -> dict[str, Any]:
    config = folder / "tokenizer_config.json"
    return _beside(config, "special_tokens_map.json") | _beside(config, config.name)


def _beside(file: Path, name: str) -> dict[str, Any]:
    refuse_broken_links([other := file.with_name(name)])
    return read_json(other) if other.exists() else {}


def _as_wordpiece(spec: Spec, stated: dict[str, Any], plain: WordPiece) -> WordPiece | None:
    """The vocab.txt with BERT's options, if that is all there is to it."""
    own, added = plain.as_spec(), spec.get("added_tokens") or []
    if (
        not is_berts(spec)
        or any(spec["model"].get(key, value) != value for key, value in own["model"].items())
        or not all(token["special"] and token["content"] in plain.ids for token in added)
        or "[CLS]" not in str(stated.get("cls_token", "[CLS]"))
    ):
        return None
    changed = (
        key
        for key, name in NORMALIZER_KEYS.items()
        if spec["normalizer"].get(name) != own["normalizer"][name]
    )
    options = {key: spec["normalizer"].get(NORMALIZER_KEYS[key]) for key in changed}
    return WordPiece(plain.entries, plain.options | options) if options else plain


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
    vocabulary: Path, stated: dict[str, Any], lowercase: bool | None, mecab_characters: bool, alone: bool
) -> WordPiece:
    """Casing comes from `lowercase`, else from the config, else from the vocabulary."""
    entries = [line for _, line in numbered_lines(vocabulary)]
    while entries and not entries[-1]:
        entries.pop()
    # A folder's config may give the special tokens other names.
    renamed = (
        not alone
        and any(role in stated for role in ROLES)
        and set(entries)
        >= {token_name(stated.get(role)) or usual for role, usual in zip(ROLES, SPECIAL_TOKENS, strict=True)}
    )
    if not renamed and (missing := [token for token in SPECIAL_TOKENS if token not in entries]):
        raise InputError(f"{vocabulary} has no line for {', '.join(missing)}; is it BERT's?")
    options = {key: stated[key] for key in OPTIONS if stated.get(key) is not None}
    if lowercase is None:
        lowercase = options.get("do_lower_case", not _has_capitals(entries))
        if not (lowercase or alone or "do_lower_case" in options):
            log.warning(
                "%s has capitals, so it is read as cased. transformers' BERT would lowercase, since no"
                " tokenizer_config.json sets do_lower_case",
                vocabulary,
            )
    options = {"do_lower_case": lowercase} | options | {"do_lower_case": lowercase}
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
