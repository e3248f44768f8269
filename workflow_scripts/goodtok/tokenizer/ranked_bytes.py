"""tiktoken's files and Mistral's tekken.json, which rank strings of bytes, as a tokenizer.json."""

import base64
import hashlib
import json
import re
from pathlib import Path
from typing import Any

import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers, processors

from goodtok.errors import InputError
from goodtok.files import numbered_lines
from goodtok.tokenizer.encodings import Encoding, known_encodings
from goodtok.tokenizer.merges import merges_of
from goodtok.tokenizer.overrides import listed_tokens
from goodtok.tokenizer.pipeline import BYTE_OF, Pipeline, Spec, special_token

TIKTOKEN_LINE = re.compile(
    r"((?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{4}|[A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=))\s+(\d+)"
)
SIGN_OF = {byte: sign for sign, byte in BYTE_OF.items()}
# Up to version 7, a tekken.json does not list them.
TEKKEN_SPECIAL = (
    *("<unk>", "<s>", "</s>", "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]"),
    *("[TOOL_RESULTS]", "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", "<pad>", "[IMG_BREAK]", "[IMG_END]"),
    *("[PREFIX]", "[MIDDLE]", "[SUFFIX]", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]"),
)


def is_tiktoken(file: Path) -> bool:
    with file.open(encoding="utf-8-sig", errors="replace") as text:
        first = text.read(200).strip().partition("\n")[0].strip()
    return file.suffix.lower() == ".tiktoken" or bool(TIKTOKEN_LINE.fullmatch(first))


def load_tiktoken(file: Path, stated: dict[str, Any]) -> Pipeline:
    """Tokens that the config lists take the place of those that the makers' code gives."""
    ranks = _ranks(file)
    encoding = _encoding_of(file, ranks, stated.get("pattern"))
    added = listed_tokens(stated, file.parent) or _special_tokens(encoding)
    # A usual name is no guide to these: Qwen has <s> among its ordinary entries.
    bounds = {"bos_token": encoding.opening, "eos_token": encoding.closing}
    own = {role: name for role, name in bounds.items() if any(token["content"] == name for token in added)}
    return Pipeline(_spec(file, ranks, encoding, added), own | stated)


def is_tekken(content: dict[str, Any]) -> bool:
    return "config" in content and isinstance(content.get("vocab"), list)


def tekken_spec(file: Path, content: dict[str, Any]) -> Spec:
    """The special tokens come first. The file holds more entries than the model uses."""
    config = content["config"]
    first, size = config["default_num_special_tokens"], config["default_vocab_size"]
    listed = {token["rank"]: token["token_str"] for token in content.get("special_tokens") or []}
    named = listed or dict(enumerate(TEKKEN_SPECIAL))
    special = {number: named.get(number, f"<SPECIAL_{number}>") for number in range(first)}
    rows = content["vocab"][: size - first]
    ranks = {base64.b64decode(row["token_bytes"]): first + row["rank"] for row in rows}
    encoding = Encoding(config["pattern"], special, opening="<s>")
    return _spec(file, ranks, encoding, _special_tokens(encoding))


def _ranks(file: Path) -> dict[bytes, int]:
    """tiktoken's own reader keeps the first version of a path for ever, and names no line."""
    ranks = {}
    for number, line in numbered_lines(file):
        if found := TIKTOKEN_LINE.fullmatch(line.strip()):
            ranks[base64.b64decode(found[1])] = int(found[2])
        elif line.strip():
            raise InputError(f"{file}:{number}: expected an entry in base64, a space and its rank")
    return ranks


def _encoding_of(file: Path, ranks: dict[bytes, int], stated: str | None) -> Encoding:
    known = known_encodings()
    lines = b"".join(b"%s %d\n" % (base64.b64encode(entry), rank) for entry, rank in ranks.items())
    checksum = hashlib.sha256(lines).hexdigest()
    own = next((name for name, encoding in known.items() if encoding.checksum == checksum), None)
    special = known[own].special if own else {}
    if (name := (stated or own or file.stem).lower()) in known:
        return known[name]._replace(special=special)
    if not stated:
        raise InputError(
            f"{file} is a tiktoken file, which does not say where text is cut before merging. Write"
            f' {{"pattern": "NAME"}} into {file.with_name("tokenizer_config.json")}, where NAME is one of'
            f" {', '.join(known)}, or the regular expression itself"
        )
    if re.fullmatch(r"[\w.-]+", stated):
        raise InputError(f"{file}: the pattern {stated!r} is none of {', '.join(known)}")
    return Encoding(stated, special)


def _special_tokens(encoding: Encoding) -> list[dict[str, Any]]:
    return [special_token(name, number) for number, name in encoding.special.items()]


def _spec(file: Path, ranks: dict[bytes, int], encoding: Encoding, added: list[dict[str, Any]]) -> Spec:
    if any(bytes([byte]) not in ranks for byte in range(256)) or len({*ranks.values()}) < len(ranks):
        raise InputError(f"{file} must have all 256 bytes, and each rank only once")
    # Like tiktoken, it first looks a whole pre-token up.
    pipeline = tokenizers.Tokenizer(models.BPE(ignore_merges=True))
    if encoding.composes:
        pipeline.normalizer = normalizers.NFC()
    # The tokenizers library reads {1,3}+ as any number of repeats, and $ as the end of any line.
    pattern = re.sub(r"(\{\d+,\d*\})\+", r"\1", encoding.pattern).replace("+$", r"+\z")
    pipeline.pre_tokenizer = pre_tokenizers.Sequence(
        [
            pre_tokenizers.Split(Regex(pattern), "isolated"),
            pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False),
        ]
    )
    pipeline.decoder = decoders.ByteLevel()
    ids = {token["content"]: token["id"] for token in added}
    if (opening := encoding.opening) in ids:
        pipeline.post_processor = processors.TemplateProcessing(
            [opening, "$A"], [opening, "$A", opening, "$B"], [(opening, ids[opening])]
        )
    entries = {entry.decode("latin-1").translate(SIGN_OF): rank for entry, rank in ranks.items()}
    spec = json.loads(pipeline.to_str())
    # The added tokens' ids may leave gaps, which only the model's own vocabulary can have.
    spec["model"] |= {"vocab": entries | ids, "merges": list(merges_of(entries).values())}
    return spec | {"added_tokens": added}
