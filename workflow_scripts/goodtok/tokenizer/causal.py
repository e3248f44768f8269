"""A causal model's tokenizer. It takes text as it is written, and its ids stay where they are."""

import json
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import tokenizers

from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.loading import load_tokenizer, stated_in
from goodtok.tokenizer.pipeline import Pipeline, Spec, token_name
from goodtok.tokenizer.wordpiece import WordPiece

END_OF_TEXT = "<|endoftext|>"
# The tokens around a document, by their keys in tokenizer_config.json, with their usual names.
BOUNDS = {
    "bos_token": ("<s>", "<|begin_of_text|>", "<bos>", "[CLS]"),
    "eos_token": (END_OF_TEXT, "</s>", "<|end_of_text|>", "<eos>", "[SEP]"),
}

# The settings by which pre-tokenizers put a space before a text, turned off.
NO_SPACE = {"add_prefix_space": False, "prepend_scheme": "never"}


class CausalTokenizer(Pipeline):
    def __init__(self, spec: Spec, stated: dict[str, Any]) -> None:
        """`stated` must name both of BOUNDS."""
        super().__init__(spec, stated)
        self.roles |= {role: stated[role] for role in BOUNDS}
        self.bos, self.eos = (self.ids[stated[role]] for role in BOUNDS)
        self.special_ids += [self.bos, self.eos]

    @classmethod
    def of(cls, tokenizer: Tokenizer, stated: dict[str, Any]) -> "CausalTokenizer":
        """One token may stand at both ends. A tokenizer with neither gets one, after its last entry."""
        if type(tokenizer) is WordPiece:
            tokenizer = Pipeline(tokenizer.as_spec(), {})
        if not isinstance(tokenizer, Pipeline):
            raise InputError("a tokenizer that splits with MeCab cannot serve a causal model")
        named = [token_name(stated.get(role)) or "" for role in BOUNDS]
        options = (
            [[name] for name in named] if any(map(tokenizer.ids.__contains__, named)) else BOUNDS.values()
        )
        bos, eos = (next(filter(tokenizer.ids.__contains__, names), None) for names in options)
        bounds = {"bos_token": bos or eos or END_OF_TEXT, "eos_token": eos or bos or END_OF_TEXT}
        if not (bos or eos):
            tokenizer = tokenizer.with_entries([*tokenizer.entries, END_OF_TEXT])
        return cls(
            _opening_only(tokenizer.spec, bounds["bos_token"], tokenizer.ids), tokenizer.roles | bounds
        )

    def with_entries(self, entries: Sequence[str]) -> "CausalTokenizer":
        spec = self._spec_with(entries, {}) | {"post_processor": self.spec.get("post_processor")}
        ids = {entry: number for number, entry in enumerate(entries)}
        return CausalTokenizer(_opening_only(spec, self.roles["bos_token"], ids), self.roles)

    def encode_written(self, texts: Iterable[str]) -> list[list[int]]:
        """As transformers gives them without special tokens, except that those are plain text."""
        return [one.ids for one in self._pipeline.encode_batch_fast(list(texts), add_special_tokens=False)]

    def encode_continued(self, texts: Sequence[str]) -> list[list[int]]:
        """Of texts from the middle of a document, which must not get the space that begins one."""
        # Where a text starts with a space, the added one either is that space or must stand in for it.
        doubled = int(self.decode(self.encode_written([" a"])[0]) == "  a")
        spaced = iter(self.encode_written(text[doubled:] for text in texts if text.startswith(" ")))
        rest = [text for text in texts if not text.startswith(" ")]
        bare = iter(self._adding_no_space.encode_batch_fast(rest, add_special_tokens=False))
        return [next(spaced) if text.startswith(" ") else next(bare).ids for text in texts]

    def encode_corpus(self, texts: Iterable[str]) -> list[list[int]]:
        between = list(dict.fromkeys((self.eos, self.bos)))
        return [ids + between for ids in self.encode_written(texts)]

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self.spelling.__getitem__, ids)).decode(errors="replace")

    @cached_property
    def _adding_no_space(self) -> tokenizers.Tokenizer:
        if '"WhitespaceSplit"' in self.splitting:  # It marks each word with the same setting.
            return self._pipeline
        spec = json.loads(self._pipeline.to_str())
        steps = {key: _without_space(spec[key]) for key in ("normalizer", "pre_tokenizer")}
        return tokenizers.Tokenizer.from_str(json.dumps(spec | steps))


def _without_space(step: Any) -> Any:
    if isinstance(step, list):
        return list(map(_without_space, step))
    if isinstance(step, dict) and step.get("type") == "Prepend":
        return {"type": "Sequence", "normalizers": []}
    if isinstance(step, dict):
        return {
            key: NO_SPACE[key] if key in NO_SPACE else _without_space(value) for key, value in step.items()
        }
    return step


def _opening_only(spec: Spec, bos: str, ids: dict[str, int]) -> Spec:
    """If it frames a text with special tokens, then only with the first: a prompt must not end a document."""
    after = json.dumps(spec.get("post_processor"))
    if not any(sign in after for sign in ('"SpecialToken"', '"RobertaProcessing"', '"BertProcessing"')):
        return spec
    holder = tokenizers.Tokenizer(tokenizers.models.BPE())
    holder.post_processor = tokenizers.processors.TemplateProcessing(
        single=[bos, "$A"], pair=[bos, "$A", bos, "$B"], special_tokens=[(bos, ids[bos])]
    )
    return spec | {"post_processor": json.loads(holder.to_str())["post_processor"]}


def load_causal_tokenizer(
    path: Path, lowercase: bool | None = None, mecab_characters: bool = False
) -> CausalTokenizer:
    stated = stated_in(path.parent if path.is_file() else path)
    return CausalTokenizer.of(load_tokenizer(path, lowercase, mecab_characters), stated)
