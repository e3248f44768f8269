"""What a tiktoken file does not say, and its makers' code does: where text is cut, and the special tokens."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

OPENAI = ("r50k_base", "p50k_base", "cl100k_base", "o200k_base")
LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)
LLAMA_BOUNDS = ("<|begin_of_text|>", "<|end_of_text|>")


class Encoding(NamedTuple):
    pattern: str
    # The names by id. They belong to the file with this SHA-256 only.
    special: Mapping[int, str] = {}
    checksum: str = ""
    # The tokens that begin and end a document.
    opening: str = ""
    closing: str = "<|endoftext|>"
    # Whether text is put into Unicode's form NFC first.
    composes: bool = False


@cache
def known_encodings() -> dict[str, Encoding]:
    openai = _openai()
    return openai | {
        "llama3": Encoding(
            LLAMA3_PATTERN,
            _numbered(_llama3_names(), 128_000),
            "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
            *LLAMA_BOUNDS,
        ),
        "llama4": Encoding(
            openai["o200k_base"].pattern,
            _numbered(_llama4_names(), 200_000),
            "d0bdbaf59b0762c8c807617e2d8ea51420eb1b1de266df2495be755c8e0ed6ed",
            *LLAMA_BOUNDS,
        ),
        "qwen": Encoding(
            LLAMA3_PATTERN.replace("{1,3}", ""),
            _numbered(["endoftext", "im_start", "im_end", *(f"extra_{n}" for n in range(205))], 151_643),
            "b2b1b8dfb5cc5f024bafc373121c6aba3f66f9a5a0269e243470a1de16a33186",
            composes=True,
        ),
    }


def _openai() -> dict[str, Encoding]:
    """tiktoken's descriptions, with each file's checksum in place of its download."""
    from unittest.mock import patch

    from tiktoken_ext import openai_public

    with patch.object(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash):
        described = {name: openai_public.ENCODING_CONSTRUCTORS[name]() for name in OPENAI}
    return {
        name: Encoding(
            own["pat_str"], {n: token for token, n in own["special_tokens"].items()}, own["mergeable_ranks"]
        )
        for name, own in described.items()
    }


def _numbered(names: Iterable[str], first: int) -> dict[int, str]:
    return {number: f"<|{name}|>" for number, name in enumerate(names, first)}


def _reserved(prefix: str, start: int, stop: int) -> list[str]:
    return [f"{prefix}reserved_special_token_{number}" for number in range(start, stop)]


def _llama3_names() -> list[str]:
    return [
        *("begin_of_text", "end_of_text", *_reserved("", 0, 2), "finetune_right_pad_id", "step_id"),
        *("start_header_id", "end_header_id", "eom_id", "eot_id", "python_tag", "image"),
        *_reserved("", 2, 246),
    ]


def _llama4_names() -> list[str]:
    return [
        *("begin_of_text", "end_of_text", "fim_prefix", "fim_middle", "fim_suffix"),
        *("header_start", "header_end", "eom", "eot", "step", *_reserved("text_post_train_", 0, 6)),
        *("python_start", "python_end", "finetune_right_pad", *_reserved("text_post_train_", 8, 69)),
        *("image_start", "image_end", *_reserved("vision_", 0, 2), "tile_x_separator", "tile_y_separator"),
        *(*_reserved("vision_", 2, 6), "image", *_reserved("vision_", 6, 7), "patch"),
        *_reserved("vision_", 7, 1048),
        *(*_reserved("reasoning_", 0, 8), "reasoning_thinking_start", "reasoning_thinking_end"),
        *_reserved("", 0, 904),
    ]
