"""A designed tokenizer's special tokens, and its chat template."""

import re
from collections.abc import Sequence

from goodtok.config.design import Design
from goodtok.errors import InputError
from goodtok.tokenizer.causal import BOUNDS
from goodtok.tokenizer.pipeline import BYTE_OF
from goodtok.tokenizer.settings import END_OF_TEXT

PADDING = ("<|pad|>", "<pad>", "[PAD]", "<|padding|>")
CHAT_TEMPLATE = (
    "{% for message in messages %}"
    r"{{ '<|im_start|>' + message['role'] + '\n' + message['content'] + '<|im_end|>\n' }}"
    "{% endfor %}"
    r"{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
)
# What a template can only mean as a single token.
CONTROL = re.compile(r"<\|[\w.-]+\|>|<(?:start|end)_of_turn>|\[/?INST\]|</?s>")


def special_tokens(design: Design) -> list[str]:
    """The user's come first. Then come an end of text and padding, if those lack them, and the template's."""
    in_chats = CONTROL.findall(design.chat_template or CHAT_TEMPLATE)
    named = [*design.special, *in_chats]
    usual = {END_OF_TEXT: BOUNDS["eos_token"], PADDING[0]: PADDING}
    lacking = [name for name, names in usual.items() if not _first(named, names)]
    return list(dict.fromkeys([*design.special, *lacking, *in_chats]))


def require_room(design: Design) -> None:
    if design.size and design.size <= (fixed := len(BYTE_OF) + len(special_tokens(design))):
        raise InputError(
            f"size {design.size:,} is too small: the bytes and special tokens alone need {fixed:,}"
        )


def roles_of(special: Sequence[str]) -> dict[str, str | None]:
    """By their usual names. One token may stand at both ends of a text."""
    end = _first(special, BOUNDS["eos_token"])
    return {
        "bos_token": _first(special, BOUNDS["bos_token"]) or end,
        "eos_token": end,
        "pad_token": _first(special, PADDING),
    }


def _first(special: Sequence[str], usual: Sequence[str]) -> str | None:
    return next((name for name in special if name in usual), None)
