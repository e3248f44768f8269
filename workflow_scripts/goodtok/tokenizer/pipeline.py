"""Any tokenizer that a tokenizer.json describes: WordPiece, BPE, byte-level BPE or Unigram."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import tokenizers

from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.tokenizer.base import ABSENT, Kind, Surface, Tokenizer
from goodtok.tokenizer.settings import settings_of, token_name, with_tokens

# Each special token's key in tokenizer_config.json, and its usual names.
ROLES = {
    "pad_token": ("<pad>", "[PAD]"),
    "unk_token": ("<unk>", "[UNK]"),
    "cls_token": ("<s>", "[CLS]", "<cls>"),
    "sep_token": ("</s>", "[SEP]", "<sep>"),
    "mask_token": ("<mask>", "[MASK]"),
}
METASPACE = "▁"
FALLBACK_BYTE = re.compile("<0x([0-9A-F]{2})>")
# Byte-level vocabularies write a printable byte as itself, and the others from U+0100 on.
PRINTABLE = [byte for byte in range(33, 256) if chr(byte).isprintable()]
BYTE_OF = {chr(byte): byte for byte in PRINTABLE} | {
    chr(256 + place): byte for place, byte in enumerate(sorted({*range(256)} - {*PRINTABLE}))
}
# A run of noncharacters, which no text holds.
HIDDEN = "\uffff\ufdd7\ufffe\ufde3"

# Where an entry is tried. Some normalizers strip a text's ends, and some patterns look at its neighbours.
SURROUNDINGS = (("", ""), ("a", "a"), ("1", " a"), (".", "."), (" .", "."))

Spec = dict[str, Any]


class Pipeline(Tokenizer):
    def __init__(self, spec: Spec, stated: dict[str, Any]) -> None:
        """`stated` is a tokenizer_config.json, which may be empty."""
        self.spec, self.model, self.settings = spec, spec["model"], settings_of(stated)
        self.added = {token["content"]: token for token in spec.get("added_tokens") or []}
        vocabulary = self.model["vocab"]
        self.scores = dict(vocabulary) if isinstance(vocabulary, list) else None
        self.algorithm = "Unigram" if self.scores else self.model.get("type", "BPE")
        names = (
            dict(enumerate(row[0] for row in vocabulary))
            if self.scores
            else {n: e for e, n in vocabulary.items()}
        )
        names |= {token["id"]: name for name, token in self.added.items()}
        entries = [names.get(number) or f"<unused {number}>" for number in range(max(names) + 1)]
        self.merges = [m.split(" ") if isinstance(m, str) else m for m in self.model.get("merges", [])]
        self.prefix = self.model.get("continuing_subword_prefix") or ""
        self.suffix = self.model.get("end_of_word_suffix") or ""
        self.splitting = json.dumps([spec.get("normalizer"), spec.get("pre_tokenizer")], ensure_ascii=False)
        self.byte_level = '"ByteLevel"' in self.splitting
        self.isolates = '"BertPreTokenizer"' in self.splitting

        unknown_id = self.model.get("unk_id")
        self.emitted_unknown = self.model.get("unk_token") if unknown_id is None else entries[unknown_id]
        self.roles = _roles(
            stated | {"unk_token": self.emitted_unknown or stated.get("unk_token")}, set(entries)
        )
        special = {*self.roles.values(), *(name for name, token in self.added.items() if token["special"])}
        plain_text = self._spec_with(entries, {name: HIDDEN + name for name in special})
        super().__init__(entries, self.roles.values())
        self._pipeline = tokenizers.Tokenizer.from_str(json.dumps(plain_text))
        after = spec.get("post_processor") or {}
        self.separators = (
            2 if after.get("type") == "RobertaProcessing" or len(after.get("pair", [])) == 6 else 1
        )
        # Most families mark a word's start themselves. Those that keep spaces as they are need one.
        running = self.encode(["a the"])[0]
        first = self.encode(["a"])[0]
        (alone, _) = self.encode_words(["a", "the"])
        self.lead = "" if running == alone.tolist() == first + self.encode(["the"])[0] else " "

    @property
    def stated(self) -> dict[str, Any]:
        """What a changed copy of it is made with."""
        return self.settings | self.roles

    def kind(self, entry: str) -> Kind:
        if self.added.get(entry, {}).get("special"):
            return "special"
        return "byte" if not self.byte_level and FALLBACK_BYTE.fullmatch(entry) else super().kind(entry)

    def word_starts(self, pieces: np.ndarray) -> np.ndarray:
        if self.suffix:
            return np.pad(super().word_starts(pieces)[:-1], (1, 0), constant_values=True)
        if not (self.prefix or self.byte_level or METASPACE in self.splitting):
            raise InputError("this tokenizer's pieces do not show where words start; turn whole_words off")
        return super().word_starts(pieces)

    @cached_property
    def marking_gaps(self) -> Tokenizer:
        if self.emitted_unknown or self.byte_level or self.model.get("byte_fallback") or self.scores:
            return self
        unknown = self.roles["unk_token"]
        vocabulary = self.model["vocab"] | {unknown: self.ids.get(unknown, len(self))}
        return Pipeline(
            self.spec | {"model": self.model | {"vocab": vocabulary, "unk_token": unknown}}, self.roles
        )

    def can_produce(self, entry: str) -> bool:
        """BPE's merges, or Unigram's scores, must also give the entry for its own text."""
        if entry in self.added or FALLBACK_BYTE.fullmatch(entry):
            return True
        if self.suffix:
            return self.ids[entry] in self.encode([entry.removesuffix(self.suffix)])[0] or not entry.endswith(
                self.suffix
            )
        if self.prefix:
            return super().can_produce(entry)
        if [token.id for token in self._pipeline.model.tokenize(entry)] != [self.ids[entry]]:
            return False
        text = self.spelling[self.ids[entry]].decode(errors="replace")
        # Part of a character may lie in any pre-token.
        return "\ufffd" in text or any(
            entry in part for before, after in SURROUNDINGS for part in self.pre_tokens(before + text + after)
        )

    @cached_property
    def spelling(self) -> list[bytes]:
        if not self.suffix:
            return super().spelling
        return [text[1:] + b" " if text.startswith(b" ") else text for text in super().spelling]

    def needed_for(self, entry: str) -> Iterable[str]:
        needed = [entry]
        for name in needed:
            needed += [part for part in self._parts.get(name, ()) if part not in needed]
        return needed

    def byte_entries(self) -> list[str]:
        if self.byte_level:
            return [entry for entry in self.entries if entry in BYTE_OF]
        return list(filter(FALLBACK_BYTE.fullmatch, self.entries))

    def with_entries(self, entries: Sequence[str]) -> "Pipeline":
        spec = self._spec_with(entries, {})
        ids = {name: entries.index(name) for name in self.roles.values() if name in entries}
        cls, sep = self.roles["cls_token"], self.roles["sep_token"]
        spec["added_tokens"] += [
            special_token(name, number) for name, number in ids.items() if name not in self.added
        ]
        pipeline = tokenizers.Tokenizer.from_str(json.dumps(spec))
        if cls in ids and sep in ids:
            pipeline.post_processor = tokenizers.processors.TemplateProcessing(
                single=[cls, "$A", sep],
                pair=[cls, "$A", *[sep] * self.separators, "$B", sep],
                special_tokens=[(name, ids[name]) for name in (cls, sep)],
            )
        return Pipeline(json.loads(pipeline.to_str()), self.stated)

    def with_appended(self, entries: Sequence[str]) -> Self:
        return self.with_merges([], entries)

    def with_merges(self, merges: Sequence[Sequence[str]], unmerged: Sequence[str] = ()) -> Self:
        """With these merges after its own. Their entries, and the `unmerged` ones, come after its own too."""
        entries = [*self.entries, *unmerged, *(self.merged(*pair) for pair in merges)]
        model: Spec = {"vocab": {entry: number for number, entry in enumerate(entries)}}
        model |= {"merges": [*self.merges, *map(list, merges)]} if merges else {}
        return type(self)(self.spec | {"model": self.model | model}, self.stated)

    def with_special_tokens(self) -> "Pipeline":
        """GPT-2's and T5's tokenizers lack some that a masked LM needs."""
        missing = [
            name
            for name, number in zip(self.roles.values(), self.special_ids, strict=True)
            if number == ABSENT
        ]
        return self.with_entries([*missing, *self.entries]) if missing else self

    def save(self, folder: Path) -> None:
        write_json(folder / "tokenizer.json", self.spec)
        config = {"tokenizer_class": "PreTrainedTokenizerFast"} | self._saved_settings()
        # transformers would give any other token an id beyond the model's table.
        present = with_tokens(config, lambda name: name if name in self.ids else None)
        write_json(folder / "tokenizer_config.json", present)

    def surface(self, entry: str) -> Surface:
        if self.suffix:  # Its mark is at the other end of the word.
            return Surface(entry.removesuffix(self.suffix).encode(), entry.endswith(self.suffix))
        if self.prefix:
            return Surface(entry.removeprefix(self.prefix).encode(), not entry.startswith(self.prefix))
        if self.byte_level:
            text = bytes(map(BYTE_OF.__getitem__, entry)) if self._is_in_byte_signs(entry) else entry.encode()
        elif byte := FALLBACK_BYTE.fullmatch(entry):
            text = bytes.fromhex(byte[1])
        else:
            text = entry.replace(METASPACE, " ").encode()
        return Surface(text.removeprefix(b" "), text.startswith(b" "))

    def merged(self, left: str, right: str) -> str:
        return left + right.removeprefix(self.prefix)

    def _saved_settings(self) -> dict[str, Any]:
        """BERT's tokenizers have only their roles, as they do when they are saved as a vocab.txt."""
        roles = {role: name for role, name in self.roles.items() if name in self.ids}
        others = {key: value for key, value in self.settings.items() if key not in ROLES}
        return roles if self.isolates else roles | others

    def _is_in_byte_signs(self, entry: str) -> bool:
        """An added token stands for its own text, unless the bytes or their merges give it too."""
        is_only_added = (
            entry in self.added and len(entry) > 1 and (entry.isascii() or entry not in self._parts)
        )
        return not is_only_added and BYTE_OF.keys() >= set(entry)

    @cached_property
    def _parts(self) -> dict[str, list[str]]:
        parts: dict[str, list[str]] = defaultdict(list)
        for pair in self.merges:
            parts[self.merged(*pair)] += pair
        return parts

    def _spec_with(self, entries: Sequence[str], renamed: dict[str, str]) -> Spec:
        """Only what splits text: no padding, truncation, special tokens around it or BPE dropout."""
        ids = {renamed.get(entry, entry): number for number, entry in enumerate(entries)}
        model, unknown = dict(self.model), renamed.get(self.emitted_unknown, self.emitted_unknown)
        if self.scores:
            model["vocab"] = [[renamed.get(entry, entry), self.scores.get(entry, 0.0)] for entry in entries]
            model["unk_id"] = ids.get(unknown)
        else:
            model |= {"vocab": ids, "unk_token": unknown}
        if "merges" in model:
            kept = [pair for pair in self.merges if ids.keys() >= {*pair, self.merged(*pair)}]
            model |= {"merges": kept, "dropout": None}
        named = ((renamed.get(name, name), token) for name, token in self.added.items())
        added = [
            token
            | {"content": name, "id": ids[name], "normalized": token["normalized"] and not token["special"]}
            for name, token in named
            if name in ids
        ]
        unused = dict.fromkeys(("padding", "truncation", "post_processor"))
        return self.spec | unused | {"model": model, "added_tokens": added}


def special_token(name: str, number: int) -> dict[str, Any]:
    """As a row of a tokenizer.json's added tokens."""
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {"id": number, "content": name, "special": True} | flags


def _roles(stated: dict[str, Any], entries: set[str]) -> dict[str, str]:
    """A token that is neither stated nor present under a usual name gets the first of those."""
    roles: dict[str, str] = {}
    for role, usual in ROLES.items():
        names = (token_name(stated.get(role)) or "", *usual)
        roles[role] = next(
            (name for name in names if name in entries and name not in roles.values()), usual[0]
        )
    return roles


def steps_of(described: Spec | None) -> Iterator[Spec]:
    """Of a normalizer or a pre-tokenizer, however its sequences nest."""
    if described and described["type"] == "Sequence":
        for step in described.get("normalizers") or described.get("pretokenizers") or ():
            yield from steps_of(step)
    elif described:
        yield described
