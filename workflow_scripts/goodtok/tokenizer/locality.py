"""Whether a tokenizer cuts what follows a word's end as it would without that word. In doubt, it does not."""

import json
import re
from itertools import product
from typing import Any

import tokenizers

from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.counting import BEFORE_SPACE
from goodtok.tokenizer.pipeline import Pipeline, steps_of
from goodtok.tokenizer.wordpiece import WordPiece

# These treat no text's start or end otherwise than its middle, and make no new whitespace.
NORMALIZERS = {"NFC", "NFD", "Lowercase"}
SPLITTERS = {
    "BertPreTokenizer",
    "ByteLevel",
    "Digits",
    "Punctuation",
    "Split",
    "Whitespace",
    "WhitespaceSplit",
}
# These look only past whitespace, and these are classes of characters.
HARMLESS = re.compile(r"\\s\+\+?(\(\?!\\S\)|\$)|\\[pPx]\{\^?[\w ]+\}|\[\^|\\[^bBAZzGKkyY1-9]")
LOOKS_AROUND = re.compile(r"\(\?<?[=!]|[\^$\\]")
KINDS = ("a", "B", "of", "1", "2024", ".", "'s", "?!", "é", "e\u0301", "я", "ก่", "字", "の", "😀", "_", "<")
PROBES = [f"x {left}{gap}{right} y" for left, gap, right in product(KINDS, (" ", "  ", " \n"), KINDS)]


def parts_at_spaces(tokenizer: Tokenizer) -> bool:
    """Whether the spans that BEFORE_SPACE makes of a text give, one by one, the ids of the whole."""
    if type(tokenizer).encode is not Tokenizer.encode:  # Another library cuts for it.
        return False
    if not isinstance(tokenizer, Pipeline):
        return isinstance(tokenizer, WordPiece)
    normalizers = {step["type"] for step in steps_of(tokenizer.spec.get("normalizer"))}
    if not normalizers <= NORMALIZERS | ({"BertNormalizer"} if tokenizer.isolates else set()):
        return False
    # An added token is found before any pattern has a say.
    added = (token for token in tokenizer.added.values() if not token["special"])
    if any(token["rstrip"] or BEFORE_SPACE.search(token["content"]) for token in added):
        return False
    return splits_at_spaces(tokenizer.spec.get("pre_tokenizer"))


def splits_at_spaces(described: dict[str, Any] | None) -> bool:
    """The same of a pre-tokenizer alone, as a tokenizer.json describes it."""
    steps = list(steps_of(described))
    if not steps or not all(step["type"] in SPLITTERS for step in steps):
        return False
    # After another step, that space would go before the rest of a word that the step has cut.
    if any(step.get("add_prefix_space") for step in steps[1:]):
        return False
    patterns = (step["pattern"].get("Regex", "") for step in steps if step["type"] == "Split")
    if any(LOOKS_AROUND.search(HARMLESS.sub("", pattern)) for pattern in patterns):
        return False
    empty = {"pre_tokenizer": described, "model": {"type": "BPE", "vocab": {}, "merges": []}}
    splitter = tokenizers.Tokenizer.from_str(json.dumps(empty)).pre_tokenizer

    def split(*texts: str) -> list[str]:
        return [part for text in texts for part, _ in splitter.pre_tokenize_str(text)]

    return all(split(probe) == split(*BEFORE_SPACE.split(probe)) for probe in PROBES)
