"""What a tiktoken file does not say, and its makers' code does: where text is cut, and the special tokens."""

from collections.abc import Iterable, Mapping
from functools import cache
from typing import NamedTuple

# These patterns, and OpenAI's checksums and special tokens, are tiktoken's. A test holds them to it.
R50K_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
CL100K_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+| ?[^\s\p{L}\p{N}]++[\r\n]*+"
    r"|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
O200K_PATTERN = (
    r"[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]*[\p{Ll}\p{Lm}\p{Lo}\p{M}]+"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
    r"|[^\r\n\p{L}\p{N}]?[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]+[\p{Ll}\p{Lm}\p{Lo}\p{M}]*"
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)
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
    return {
        "r50k_base": Encoding(
            R50K_PATTERN,
            {50_256: "<|endoftext|>"},
            "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930",
        ),
        "p50k_base": Encoding(
            R50K_PATTERN,
            {50_256: "<|endoftext|>"},
            "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069",
        ),
        "cl100k_base": Encoding(
            CL100K_PATTERN,
            _numbered(["endoftext", "fim_prefix", "fim_middle", "fim_suffix"], 100_257)
            | {100_276: "<|endofprompt|>"},
            "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7",
        ),
        "o200k_base": Encoding(
            O200K_PATTERN,
            {199_999: "<|endoftext|>", 200_018: "<|endofprompt|>"},
            "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d",
        ),
        "llama3": Encoding(
            LLAMA3_PATTERN,
            _numbered(_llama3_names(), 128_000),
            "82e9d31979e92ab929cd544440f129d9ecd797b69e327f80f17e1c50d5551b55",
            *LLAMA_BOUNDS,
        ),
        "llama4": Encoding(
            O200K_PATTERN,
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
