"""Makes AutoTokenizer read a saved model's tokenizer.json as it is."""

import json
from pathlib import Path
from typing import Any

from transformers import AutoTokenizer, BertTokenizer, PreTrainedTokenizerFast

from goodtok.files import read_json, write_json

# transformers imports it only for a caller who passes trust_remote_code.
MODULE = "tokenization_as_saved"
SOURCE = '''"""This model's tokenizer.json describes its whole tokenizer."""

from transformers import PreTrainedTokenizerFast


class TokenizerAsSaved(PreTrainedTokenizerFast):
    pass
'''
# The parts of a tokenizer.json's model that are no vocabulary, and change its cuts.
MODEL_OPTIONS = ("type", "byte_fallback", "ignore_merges", "continuing_subword_prefix", "end_of_word_suffix")


def pin_tokenizer(folder: Path) -> None:
    """For some families, such as Qwen 2, AutoTokenizer overrules the class that a folder names, and keeps
    only the vocabulary and the merges. It does not where the config has an `auto_map`."""
    if _is_read_as_saved(folder):
        return
    config = folder / "tokenizer_config.json"
    auto_map = {"AutoTokenizer": [None, f"{MODULE}.TokenizerAsSaved"]}
    write_json(config, read_json(config) | {"auto_map": auto_map})
    (folder / f"{MODULE}.py").write_text(SOURCE, encoding="utf-8")


def add_tokenizer_json(folder: Path) -> None:
    """Beside a vocab.txt. For some families, such as ModernBERT, AutoTokenizer reads nothing else."""
    if not (folder / "tokenizer.json").exists():
        BertTokenizer.from_pretrained(folder).save_pretrained(folder)


def _is_read_as_saved(folder: Path) -> bool:
    try:
        chosen = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
    except Exception:  # The family's class cannot hold this vocabulary, and raises nothing more specific.
        return False
    return type(chosen) is PreTrainedTokenizerFast or _rules(chosen) == _rules(
        PreTrainedTokenizerFast.from_pretrained(folder)
    )


def _rules(tokenizer: Any) -> list[Any]:
    spec = json.loads(
        tokenizer.backend_tokenizer.to_str(), object_hook=lambda part: part | {"trim_offsets": None}
    )
    options = [spec["model"].get(key) or None for key in MODEL_OPTIONS]
    return [spec["normalizer"], spec["pre_tokenizer"], options, len(tokenizer), tokenizer.special_tokens_map]
