"""A causal model's tokenizer in the terms of llama.cpp, which has its own code for cutting text."""

import json
from typing import Any

from gguf import GGUFWriter, TokenType

from goodtok.errors import InputError
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.pipeline import METASPACE, steps_of

GPT2 = "ByteLevel"
CONTRACTIONS, REST = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|",
    r"| ?[^\s\p{L}\p{N}]+[\r\n]*|\s*[\r\n]+|\s+(?!\S)|\s+",
)
# llama.cpp's names, by the steps that cut a text. Its converter goes by a hash of ids, which new entries
# can change. These steps are still those of the parent.
PRE_TOKENIZERS = {
    (GPT2,): "gpt-2",
    ("Digits", GPT2): "smollm",
    (CONTRACTIONS + r"\p{N}{1,3}" + REST,): "llama-bpe",
    (CONTRACTIONS + r"\p{N}" + REST,): "qwen2",
}
# The score of what no merge makes.
NEVER = -1e9


def add_vocabulary(
    writer: GGUFWriter, tokenizer: CausalTokenizer, rows: int, opens: bool, pre_tokenizer: str | None
) -> None:
    """The table may have more `rows` than there are entries. A text `opens` with a token, or does not."""
    entries = tokenizer.entries[:rows]
    if tokenizer.algorithm == "BPE" and tokenizer.byte_level:
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(pre_tokenizer or _pre_tokenizer(tokenizer))
        writer.add_token_merges([" ".join(pair) for pair in tokenizer.merges])
    elif tokenizer.algorithm == "BPE" and METASPACE in tokenizer.splitting and tokenizer.byte_entries():
        # It merges the pair whose entry has the highest score.
        ranks = {tokenizer.merged(*pair): rank for rank, pair in reversed(list(enumerate(tokenizer.merges)))}
        writer.add_tokenizer_model("llama")
        writer.add_tokenizer_pre("default")
        writer.add_token_scores(
            [-float(ranks.get(entry, -NEVER)) for entry in entries] + [NEVER] * (rows - len(entries))
        )
        writer.add_add_space_prefix(tokenizer.decode(tokenizer.encode_written(["a"])[0]) == " a")
    else:
        raise InputError(
            "GGUF needs a BPE that is byte-level, or that falls back to bytes as SentencePiece's does"
        )
    spare = range(len(entries), rows)
    writer.add_token_list([*entries, *(f"[PAD{number}]" for number in spare)])
    writer.add_token_types([_kind(tokenizer, entry) for entry in entries] + [TokenType.UNUSED] * len(spare))
    writer.add_add_bos_token(opens)


def _kind(tokenizer: CausalTokenizer, entry: str) -> TokenType:
    if entry == tokenizer.emitted_unknown:
        return TokenType.UNKNOWN
    plain = TokenType.USER_DEFINED if entry in tokenizer.added else TokenType.NORMAL
    return {"special": TokenType.CONTROL, "byte": TokenType.BYTE}.get(tokenizer.kind(entry), plain)


def _pre_tokenizer(tokenizer: CausalTokenizer) -> str:
    steps = map(_step, steps_of(tokenizer.spec["pre_tokenizer"]))
    if name := PRE_TOKENIZERS.get(tuple(filter(None, steps))):
        return name
    raise InputError(
        "goodtok does not know llama.cpp's name for this pre-tokenizer. Give it as --pre-tokenizer NAME,"
        " which is the value of tokenizer.ggml.pre in a GGUF of the original model"
    )


def _step(step: dict[str, Any]) -> str | None:
    """Anything unusual becomes a text that no name has."""
    match step:
        case {"type": "ByteLevel", "add_prefix_space": False}:
            return GPT2 if step.get("use_regex", True) else None
        case {"type": "Digits", "individual_digits": True}:
            return "Digits"
        case {"type": "Split", "pattern": {"Regex": pattern}, "behavior": "Isolated", "invert": False}:
            return str(pattern)
    return json.dumps(step)
