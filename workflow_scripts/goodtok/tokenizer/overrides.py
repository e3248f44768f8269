"""What transformers changes in a folder's tokenizer.json, by the files beside it."""

from pathlib import Path
from typing import Any

from goodtok.tokenizer.pipeline import ROLES, Spec
from goodtok.tokenizer.settings import json_in, token_name

# Each key of tokenizer_config.json, and its name in BERT's normalizer.
NORMALIZER_KEYS = {
    "do_lower_case": "lowercase",
    "strip_accents": "strip_accents",
    "tokenize_chinese_chars": "handle_chinese_chars",
}
# These classes take a tokenizer.json as it is.
GENERIC_CLASSES = ("PreTrainedTokenizerFast", "TokenizersBackend")


def is_berts(spec: Spec) -> bool:
    normalizer, splitter = (spec.get(part) or {} for part in ("normalizer", "pre_tokenizer"))
    kinds = normalizer.get("type"), normalizer.get("clean_text"), splitter.get("type")
    return kinds == ("BertNormalizer", True, "BertPreTokenizer")


def lowercasing(spec: Spec) -> dict[str, Any]:
    return {
        "type": "Sequence",
        "normalizers": [*filter(None, [spec.get("normalizer")]), {"type": "Lowercase"}],
    }


def as_transformers_reads(
    spec: Spec,
    stated: dict[str, Any],
    folder: Path,
    lowercase: bool | None = None,
    guess: dict[str, Any] | None = None,
) -> Spec:
    """`lowercase` overrules the config. `guess` has the options for a vocab.txt beside the spec."""
    named = stated.get("tokenizer_class") or ("a model's" if (folder / "config.json").exists() else None)
    rebuilt = named not in (None, *GENERIC_CLASSES) and "max_input_chars_per_word" in spec["model"]
    if rebuilt:
        # BERT's classes keep only the vocabulary. Where the config is silent they also lowercase, but we
        # do not, as that would ruin a cased vocabulary.
        own = spec.get("normalizer") or {}
        casing = own.get("lowercase", False) if guess is None else guess["do_lower_case"]
        settings = {
            "clean_text": True,
            "handle_chinese_chars": True,
            "strip_accents": (guess or {}).get("strip_accents"),
            "lowercase": casing,
        }
        spec["normalizer"] = {"type": "BertNormalizer", **settings}
        spec["pre_tokenizer"] = {"type": "BertPreTokenizer"}
    if is_berts(spec):
        if rebuilt or (named is None and guess is not None):
            given = {
                name: stated[key] for key, name in NORMALIZER_KEYS.items() if stated.get(key) is not None
            }
            spec["normalizer"] |= given
            if (unknown := token_name(stated.get("unk_token"))) in spec["model"]["vocab"]:
                spec["model"]["unk_token"] = unknown
        spec["normalizer"] |= {} if lowercase is None else {"lowercase": lowercase}
    elif lowercase:
        spec["normalizer"] = lowercasing(spec)
    known = {token["content"] for token in spec.get("added_tokens") or []}
    older = json_in(folder, "added_tokens.json")
    # The config also lists the vocabulary's own special tokens, which are left out.
    new = (
        token for token in listed_tokens(stated, folder) if not token["special"] or token["content"] in older
    )
    if added := [token for token in new if token["content"] not in known]:
        spec["added_tokens"] = (spec.get("added_tokens") or []) + added
    return spec


def listed_tokens(stated: dict[str, Any], folder: Path) -> list[dict[str, Any]]:
    """The added and special tokens that the files beside a vocabulary list, as a tokenizer.json has them."""
    older = json_in(folder, "added_tokens.json")
    roles = map(stated.get, (*ROLES, "bos_token", "eos_token"))
    special = set(map(token_name, (*roles, *(stated.get("additional_special_tokens") or ()))))
    plain = {"single_word": False, "lstrip": False, "rstrip": False, "normalized": True, "special": False}
    tokens = {number: {"content": name, "special": name in special} for name, number in older.items()}
    tokens |= {int(number): token for number, token in stated.get("added_tokens_decoder", {}).items()}
    return [
        {"id": number, "content": token["content"]}
        | {key: token.get(key, usual) for key, usual in plain.items()}
        for number, token in sorted(tokens.items())
    ]
