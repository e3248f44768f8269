"""Vocabulary files that do not say all about their tokenizer, or say it in another library's format."""

import json
from pathlib import Path
from typing import Any

import tokenizers

from goodtok.errors import InputError
from goodtok.files import numbered_lines, read_json, refuse_broken_links
from goodtok.tokenizer.overrides import listed_tokens
from goodtok.tokenizer.pipeline import Pipeline, Spec
from goodtok.tokenizer.ranked_bytes import is_tiktoken, load_tiktoken
from goodtok.tokenizer.settings import json_in, named_tokens, settings_of

# The classes that only apply GPT-2's pattern, with their models and special tokens. They are common
# enough to be read without transformers, which takes seconds to import.
GPT2, ROBERTA = "GPT2Tokenizer", "RobertaTokenizer"
CLASS_OF_MODEL = {"gpt2": GPT2, "gpt_neo": GPT2, "opt": GPT2, "roberta": ROBERTA, "bart": ROBERTA}
SPECIAL_OF_CLASS = {GPT2: {"<|endoftext|>"}, ROBERTA: {"<s>", "</s>", "<unk>", "<pad>", "<mask>"}}


def is_foreign(file: Path) -> bool:
    """Mistral puts a version after the ending, as in tokenizer.model.v3."""
    is_model = file.suffix.lower() in (".model", ".spm") or file.match("*.model.v[0-9]*")
    return is_model or file.name == "vocab.json" or is_tiktoken(file)


def load_foreign(file: Path, stated: dict[str, Any], alone: bool) -> Pipeline:
    """The content tells which it is: Llama 2's tokenizer.model is SentencePiece's, and Llama 3's is not."""
    if file.name == "vocab.json":
        spec = _gpt2_spec(file, stated)
        return Pipeline(spec, stated) if spec else _as_its_class_reads(file, stated)
    if is_tiktoken(file):
        return load_tiktoken(file, stated)
    has_class = "tokenizer_class" in stated or file.with_name("config.json").exists()
    if has_class and not alone and file.suffix == ".model":
        return _as_its_class_reads(file, stated)
    from goodtok.tokenizer.sentencepiece_model import SentencePiece

    return SentencePiece(file)


def _as_its_class_reads(file: Path, stated: dict[str, Any]) -> Pipeline:
    """A class may cut text in its own way, as Qwen2's does, or renumber the pieces, as XLM-R's does."""
    from transformers import AutoTokenizer

    advice = "Give this tokenizer as a tokenizer.json"
    if file.suffix == ".model":
        advice = f"For SentencePiece's own ids, name {file} itself"
    try:
        loaded = AutoTokenizer.from_pretrained(file.parent, trust_remote_code=False)
    except (ValueError, TypeError, AttributeError, ImportError) as error:
        reason = " ".join(str(error).split())
        raise InputError(
            f"transformers cannot load the tokenizer in {file.parent}: {reason}. {advice}"
        ) from None
    # Of a class that it does not know, transformers keeps the vocabulary, and cuts the text nowhere.
    backend = getattr(loaded, "backend_tokenizer", None)
    if backend is None or (file.name == "vocab.json" and backend.pre_tokenizer is None):
        named = stated.get("tokenizer_class") or type(loaded).__name__
        raise InputError(f"transformers makes no tokenizer.json of the {named} in {file.parent}. {advice}")
    return Pipeline(json.loads(backend.to_str()), stated | loaded.special_tokens_map)


def _gpt2_spec(vocabulary: Path, stated: dict[str, Any]) -> Spec | None:
    """None if the folder's class does more than apply GPT-2's pattern. Without a class, it is GPT-2's."""
    refuse_broken_links([merges := vocabulary.with_name("merges.txt")])
    if not merges.exists():
        raise InputError(f"{vocabulary} needs a merges.txt beside it")
    model = json_in(vocabulary.parent, "config.json")
    named = stated.get("tokenizer_class") or model.get("tokenizer_class")
    classes = {named.removesuffix("Fast")} if named else set()
    if model.get("model_type"):
        classes.add(CLASS_OF_MODEL.get(model["model_type"], ""))
    entries, added = read_json(vocabulary), listed_tokens(stated, vocabulary.parent)
    special = {*named_tokens(settings_of(stated)), *SPECIAL_OF_CLASS.get(min(classes, default=""), ())}
    is_plain = (
        classes in ({GPT2}, {ROBERTA})
        and not (stated.get("add_bos_token") or stated.get("add_eos_token"))
        and special <= {*entries, *(token["content"] for token in added)}
    )
    if classes and not is_plain:
        return None
    if "Ġ" not in entries:
        raise InputError(f"{vocabulary} is no byte-level vocabulary; give this tokenizer as a tokenizer.json")
    pipeline = tokenizers.Tokenizer(tokenizers.models.BPE(entries, _pairs(merges, entries)))
    spaced = bool(stated.get("add_prefix_space"))
    pipeline.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=spaced)
    pipeline.decoder = tokenizers.decoders.ByteLevel()
    if classes == {ROBERTA} and entries.keys() >= {"<s>", "</s>"}:
        pipeline.post_processor = tokenizers.processors.RobertaProcessing(
            ("</s>", entries["</s>"]), ("<s>", entries["<s>"]), add_prefix_space=spaced
        )
    return json.loads(pipeline.to_str()) | {"added_tokens": added}


def _pairs(merges: Path, entries: dict[str, int]) -> list[tuple[str, str]]:
    pairs = []
    for number, line in numbered_lines(merges):
        if line.strip() and not line.startswith("#version"):
            left, _, right = line.strip().partition(" ")
            if not entries.keys() >= {left, right, left + right}:
                raise InputError(
                    f"{merges}:{number}: expected two entries of vocab.json that join to a third"
                )
            pairs.append((left, right))
    return pairs
