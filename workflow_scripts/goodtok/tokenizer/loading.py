"""A tokenizer from a file, or from a checkpoint's folder, whose config may be incomplete or missing."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tokenizers.normalizers import BertNormalizer

from goodtok.decoding import decoded_text, with_line_feeds
from goodtok.errors import InputError
from goodtok.files import read_json, refuse_broken_links
from goodtok.paths import MAKERS_FILES, TOKENIZER_EXTRAS, TOKENIZER_FILES, tokenizer_files
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.foreign import is_foreign, load_foreign
from goodtok.tokenizer.overrides import NORMALIZER_KEYS, as_transformers_reads, is_berts, lowercasing
from goodtok.tokenizer.pipeline import ROLES, Pipeline, Spec, token_name
from goodtok.tokenizer.ranked_bytes import is_tekken, tekken_spec
from goodtok.tokenizer.settings import json_in
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

log = logging.getLogger(__name__)

MECAB_CHARACTERS = {
    "word_tokenizer_type": "mecab",
    "subword_tokenizer_type": "character",
    "mecab_kwargs": {"mecab_dic": "ipadic"},
}


def load_tokenizer(path: Path, lowercase: bool | None = None, mecab_characters: bool = False) -> Tokenizer:
    file = path if path.is_file() else _vocabulary_in(path)
    stated = stated_in(file.parent)
    try:
        if is_foreign(file):
            own = load_foreign(file, stated, alone=file == path)
            return (
                Pipeline(own.spec | {"normalizer": lowercasing(own.spec)}, own.stated) if lowercase else own
            )
        if file.suffix.lower() != ".json":
            plain = _load_wordpiece(file, stated, lowercase, mecab_characters, alone=file == path)
            if file == path or type(plain) is not WordPiece:
                return plain
            spec = json_in(file.parent, "tokenizer.json") or plain.as_spec()
            spec = as_transformers_reads(spec, stated, file.parent, lowercase, plain.options)
            return _as_wordpiece(spec, stated, plain) or Pipeline(spec, stated)
        spec = read_json(file)
        if is_tekken(spec):
            spec = tekken_spec(file, spec)
        elif not isinstance(spec.get("model"), dict):
            raise InputError(
                f"{file} describes no tokenizer: it is no tokenizer.json or tekken.json. If its folder holds"
                " one, name the folder"
            )
        elif file != path:
            spec = as_transformers_reads(spec, stated, path)
        if lowercase:
            spec["normalizer"] = lowercasing(spec)
        elif lowercase is False and is_berts(spec):
            spec["normalizer"]["lowercase"] = False
        return Pipeline(spec, stated)
    except (InputError, OSError):
        raise
    except Exception as error:  # The tokenizers library raises nothing more specific.
        raise InputError(f"{file} describes no tokenizer: {error!r}") from None


def _vocabulary_in(folder: Path) -> Path:
    usual = [names[0] for names in TOKENIZER_FILES]
    found = tokenizer_files([file.name for file in folder.glob("*")])
    if not found:
        raise InputError(
            f"{folder} holds none of {', '.join(usual)}, nor a single {' or '.join(MAKERS_FILES)}. If its"
            " tokenizer's file has another name, or there are several, name that file itself"
        )
    refuse_broken_links(folder / name for name in (*found, *TOKENIZER_EXTRAS, "config.json"))
    return folder / found[0]


def stated_in(folder: Path) -> dict[str, Any]:
    return json_in(folder, "special_tokens_map.json") | json_in(folder, "tokenizer_config.json")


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
    options = {
        key: spec["normalizer"].get(name)
        for key, name in NORMALIZER_KEYS.items()
        if spec["normalizer"].get(name) != own["normalizer"][name]
    }
    return WordPiece(plain.entries, plain.options | options) if options else plain


def _load_wordpiece(
    vocabulary: Path, stated: dict[str, Any], lowercase: bool | None, mecab_characters: bool, alone: bool
) -> WordPiece:
    """Casing comes from `lowercase`, else from the config, else from the vocabulary."""
    entries = with_line_feeds(decoded_text(vocabulary.read_bytes(), str(vocabulary))).split("\n")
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
    options = {key: stated[key] for key in NORMALIZER_KEYS if stated.get(key) is not None}
    if lowercase is None:
        lowercase = options.get("do_lower_case", not _has_capitals(entries))
        if not (lowercase or alone or "do_lower_case" in options):
            log.warning(
                "%s has capitals, so it is read as cased. transformers' BERT would lowercase, since no"
                " tokenizer_config.json sets do_lower_case",
                vocabulary,
            )
        if (
            lowercase
            and options.keys().isdisjoint(("do_lower_case", "strip_accents"))
            and _has_marks(entries)
        ):
            options["strip_accents"] = False
            if not alone:
                log.warning(
                    "%s has accents or marks, so they are kept. transformers' BERT would strip them, since no"
                    " tokenizer_config.json sets do_lower_case or strip_accents",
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


def _has_marks(entries: Iterable[str]) -> bool:
    """BERT's lowercasing also strips marks and takes Hangul apart, so it could never give such an entry."""
    stripping = BertNormalizer(
        clean_text=False, handle_chinese_chars=False, strip_accents=True, lowercase=False
    )
    return any(not entry.isascii() and stripping.normalize_str(entry) != entry for entry in entries)
