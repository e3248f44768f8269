"""SentencePiece's and tiktoken's own files, as the tokenizer.json that gives the same ids."""

import base64
import hashlib
import json
import re
from functools import cache
from pathlib import Path
from typing import Any

from tokenizers import AddedToken

from goodtok.errors import InputError
from goodtok.files import numbered_lines
from goodtok.tokenizer.pipeline import ROLES, Pipeline

TIKTOKEN_LINE = re.compile(
    r"((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{4}|[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=))\s+(\d+)"
)
OPENAI_ENCODINGS = ("r50k_base", "p50k_base", "cl100k_base", "o200k_base")
# The converter's own pattern is Llama 3's.
LLAMA = "llama3"
# Numbers in SentencePiece's protobuf.
UNIGRAM, BPE = 1, 2
SPECIAL_PIECES = (2, 3)


def is_foreign(file: Path) -> bool:
    return file.suffix.lower() in (".model", ".spm", ".tiktoken") or _is_tiktoken(file)


def load_foreign(file: Path, stated: dict[str, Any], alone: bool) -> Pipeline:
    """The content tells which it is: Llama 2's tokenizer.model is SentencePiece's, and Llama 3's is not."""
    if file.suffix.lower() == ".tiktoken" or _is_tiktoken(file):
        return Pipeline(json.loads(_from_tiktoken(file, stated.get("pattern")).to_str()), stated)
    if not alone and ("tokenizer_class" in stated or file.with_name("config.json").exists()):
        return _as_its_model_reads(file)
    return _from_sentencepiece(file)


def _is_tiktoken(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        return bool(TIKTOKEN_LINE.fullmatch(text.read(200).strip().partition("\n")[0].strip()))


def _as_its_model_reads(file: Path) -> Pipeline:
    """Some models, such as XLM-R, number the pieces in their own way."""
    from transformers import AutoTokenizer

    try:
        loaded = AutoTokenizer.from_pretrained(file.parent, trust_remote_code=False)
        return Pipeline(json.loads(loaded.backend_tokenizer.to_str()), loaded.special_tokens_map)
    except (ValueError, AttributeError) as error:
        raise InputError(
            f"transformers makes no tokenizer.json of {file.parent}: {error}. For SentencePiece's own ids,"
            f" name {file} itself"
        ) from None


def _from_sentencepiece(file: Path) -> Pipeline:
    from google.protobuf.message import DecodeError
    from transformers.convert_slow_tokenizer import SentencePieceExtractor, SpmConverter

    try:
        proto = SentencePieceExtractor(str(file)).proto
    except DecodeError:
        proto = None
    # The normalizer comes last, so a file that is cut off lacks it.
    if not (proto and proto.pieces and proto.HasField("normalizer_spec")):
        raise InputError(f"{file} is neither a whole SentencePiece model nor a tiktoken file")
    trainer = proto.trainer_spec
    if trainer.model_type not in (UNIGRAM, BPE) or trainer.treat_whitespace_as_suffix:
        raise InputError(f"{file}: only unigram and bpe models that mark the start of a word are supported")
    scored = [(piece.piece, piece.score) for piece in proto.pieces]
    vocabulary = scored if trainer.model_type == UNIGRAM else {name: n for n, (name, _) in enumerate(scored)}
    converted = SpmConverter.build_tokenizer_from_spm_proto(proto, vocabulary)
    converted.add_special_tokens([piece.piece for piece in proto.pieces if piece.type in SPECIAL_PIECES])
    names = (trainer.pad_piece, trainer.unk_piece, trainer.bos_piece, trainer.eos_piece)
    return Pipeline(json.loads(converted.to_str()), dict(zip(ROLES, names, strict=False)))


def _from_tiktoken(file: Path, named: str | None) -> Any:
    from transformers.convert_slow_tokenizer import TikTokenConverter

    ranks, known = _ranks(file), _openai_encodings()
    lines = b"".join(b"%s %d\n" % (base64.b64encode(entry), rank) for entry, rank in ranks.items())
    digest = hashlib.sha256(lines).hexdigest()
    own = next((name for name, encoding in known.items() if encoding["mergeable_ranks"] == digest), None)
    name = named or own or file.stem
    if not named and name not in (*known, LLAMA):
        raise InputError(
            f"{file} is a tiktoken file, which does not say where text is cut before merging. Write"
            f' {{"pattern": "NAME"}} into {file.with_name("tokenizer_config.json")}, where NAME is one of'
            f" {', '.join([*known, LLAMA])}, or the regular expression itself"
        )
    if re.fullmatch(r"[\w.-]+", name) and name not in (*known, LLAMA):
        raise InputError(f"{file}: the pattern {name!r} is none of {', '.join([*known, LLAMA])}")
    pattern = known[name]["pat_str"] if name in known else name
    # The tokenizers library reads {1,3}+ as any number of repeats, and $ as the end of any line.
    pattern = re.sub(r"(\{\d+,\d*\})\+", r"\1", pattern).replace("+$", r"+\z")
    converter = TikTokenConverter(**({} if name == LLAMA else {"pattern": pattern}))
    converter.load_tiktoken_bpe = lambda _: ranks
    special = known[own]["special_tokens"] if own else {}
    # Their ids leave gaps, which only the model's own vocabulary can have.
    ranks |= {token.encode(): number for token, number in special.items()}
    converted = converter.converted()
    converted.add_special_tokens([AddedToken(token, special=True) for token in special])
    return converted


def _ranks(file: Path) -> dict[bytes, int]:
    """tiktoken's own reader keeps the first version of a path for ever, and names no line."""
    ranks = {}
    for number, line in numbered_lines(file):
        if found := TIKTOKEN_LINE.fullmatch(line.strip()):
            ranks[base64.b64decode(found[1])] = int(found[2])
        elif line.strip():
            raise InputError(f"{file}:{number}: expected an entry in base64, a space and its rank")
    if any(bytes([byte]) not in ranks for byte in range(256)) or len({*ranks.values()}) < len(ranks):
        raise InputError(f"{file}: a tiktoken file has all 256 bytes, and each rank only once")
    return ranks


@cache
def _openai_encodings() -> dict[str, dict[str, Any]]:
    """tiktoken's descriptions, with each file's checksum in place of its download."""
    from unittest.mock import patch

    from tiktoken_ext import openai_public

    with patch.object(openai_public, "load_tiktoken_bpe", lambda _, expected_hash: expected_hash):
        return {name: openai_public.ENCODING_CONSTRUCTORS[name]() for name in OPENAI_ENCODINGS}
