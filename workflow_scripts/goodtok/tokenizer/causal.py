"""A causal model's tokenizer. It takes text as it is written, and its ids stay where they are."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from goodtok.errors import InputError
from goodtok.tokenizer.base import Kind, Tokenizer
from goodtok.tokenizer.counting import Corpus
from goodtok.tokenizer.loading import load_tokenizer, stated_in
from goodtok.tokenizer.pipeline import METASPACE, Pipeline, Spec, special_token
from goodtok.tokenizer.settings import (
    END_OF_TEXT,
    IMPLIED,
    Settings,
    chat_templates,
    chat_texts,
    named_tokens,
    settings_of,
    with_chat_template,
    with_tokens,
)
from goodtok.tokenizer.wordpiece import WordPiece

# The tokens around a document, by their keys in tokenizer_config.json, with their usual names.
BOUNDS = {
    "bos_token": ("<s>", "<|begin_of_text|>", "<bos>", "[CLS]"),
    "eos_token": (END_OF_TEXT, "</s>", "<|end_of_text|>", "<eos>", "[SEP]"),
}
# Our own key in tokenizer_config.json, where the tokens around a document are not those of BOUNDS' keys.
DOCUMENT_BOUNDS = "document_bounds"
# Makers keep hundreds of such tokens for later use.
PLACEHOLDER = re.compile(r"(reserved|unused|placeholder|special|control|extra|dummy)\D*\d", re.IGNORECASE)

# The settings by which pre-tokenizers put a space before a text, turned off.
NO_SPACE = {"add_prefix_space": False, "prepend_scheme": "never"}


class CausalTokenizer(Pipeline):
    coverage = 1
    is_exact = True

    def __init__(self, spec: Spec, stated: dict[str, Any]) -> None:
        """`stated` must name DOCUMENT_BOUNDS, or both of BOUNDS."""
        super().__init__(spec, stated)
        self.bounds = self.settings.pop(DOCUMENT_BOUNDS, None) or [self.settings[role] for role in BOUNDS]
        self.bos, self.eos = map(self.ids.__getitem__, self.bounds)
        self._named = {*self.bounds, *named_tokens(self.settings), self.emitted_unknown} & self.ids.keys()
        self.role_ids += [self.eos, self.bos]
        self.special_ids += sorted(map(self.ids.__getitem__, self._named))

    @classmethod
    def of(cls, tokenizer: Tokenizer, stated: dict[str, Any]) -> "CausalTokenizer":
        """One token may stand at both ends. A tokenizer with neither gets one, after its last entry."""
        if type(tokenizer) is WordPiece:
            tokenizer = Pipeline(tokenizer.as_spec(), {})
        if not isinstance(tokenizer, Pipeline):
            raise InputError("a tokenizer that splits with MeCab cannot serve a causal model")
        settings = tokenizer.settings | settings_of(stated)
        names_its_own = any(settings.get(role) in tokenizer.ids for role in BOUNDS)
        if names_its_own:
            bos, eos = settings.get(DOCUMENT_BOUNDS) or _stated_bounds(tokenizer, settings)
        else:
            bos, eos = (next(filter(tokenizer.ids.__contains__, names), None) for names in BOUNDS.values())
        bounds = [bos or eos or END_OF_TEXT, eos or bos or END_OF_TEXT]
        if not (bos or eos):
            tokenizer = tokenizer.with_entries([*tokenizer.entries, END_OF_TEXT])
        if not names_its_own:
            roles = {role: name for role, name in tokenizer.roles.items() if name in tokenizer.ids}
            # GPT-2's own config names neither its tokens nor its class.
            is_gpt2 = stated and "tokenizer_class" not in stated and eos == END_OF_TEXT
            settings = (
                (IMPLIED["GPT2"] if is_gpt2 else {})
                | roles
                | settings
                | dict(zip(BOUNDS, bounds, strict=True))
            )
        return cls(
            _opening_only(tokenizer.spec, bounds[0], tokenizer.ids), settings | {DOCUMENT_BOUNDS: bounds}
        )

    @property
    def stated(self) -> dict[str, Any]:
        return self.settings | {DOCUMENT_BOUNDS: self.bounds}

    def kind(self, entry: str) -> Kind:
        """A usual name alone makes no token special: to Qwen, <s> is text."""
        if entry in self._named:
            return "special"
        return "text" if self.ids[entry] in self.role_ids and entry not in self.added else super().kind(entry)

    def needed_for(self, entry: str) -> Iterable[str]:
        """A chat model knows its template in one cut, whose pieces go with the token that ends a document."""
        entries = [entry, *self._chat_entries()] if entry == self.bounds[1] else [entry]
        return [part for name in entries for part in Pipeline.needed_for(self, name)]

    def reserved_ids(self) -> list[int]:
        return [*self.special_ids, *map(self.ids.__getitem__, self.added)]

    def irreplaceable_entries(self) -> list[str]:
        """The characters that its bytes cannot stand in for."""

        def is_irreplaceable(sign: str) -> bool:
            # The bytes of ▁ would come back as that sign, and not as a space.
            return sign == METASPACE or any(f"<0x{byte:02X}>" not in self.ids for byte in sign.encode())

        signs = {entry: entry.removeprefix(self.prefix).removesuffix(self.suffix) for entry in self.ids}
        return [entry for entry, sign in signs.items() if len(sign) == 1 and is_irreplaceable(sign)]

    def with_special_tokens(self) -> "CausalTokenizer":
        """It needs only its bounds, which it always has."""
        return self

    def as_its_model_reads(self) -> Tokenizer:
        """No space comes before a text, unless its own rules add one."""
        return self.as_written()

    def with_entries(self, entries: Sequence[str]) -> "CausalTokenizer":
        spec = self._spec_with(entries, {}) | {"post_processor": self.spec.get("post_processor")}
        ids = {entry: number for number, entry in enumerate(entries)}
        return CausalTokenizer(_opening_only(spec, self.bounds[0], ids), self.stated)

    def extends(self, old: "CausalTokenizer") -> bool:
        """Whether all of `old`'s entries for text have the same ids here."""
        moved = (entry for number, entry in enumerate(old.entries) if self.ids.get(entry) != number)
        return all(entry in old.added for entry in moved) and self.byte_level == old.byte_level

    def succeeding(self, old: "CausalTokenizer", needed: Iterable[int] = ()) -> "CausalTokenizer":
        """With `old`'s settings and, after its last entry, `old`'s control tokens and `needed` ones."""
        # Our own bounds take the place of the old ones, unless a chat template may need those.
        pairs = () if chat_templates(old.settings) else zip(old.bounds, self.bounds, strict=True)
        heirs = {name: own for name, own in pairs if name not in self.ids}
        inherited = with_tokens(old.settings, lambda name: heirs.get(name, name))
        if old.settings.get("bos_token") in heirs:
            inherited["bos_token"] = self.bounds[0]
        stated = self.stated | {
            key: value for key, value in inherited.items() if value is not None or key not in self.settings
        }

        wanted = old._control_tokens() | {entry for entry in old.added if old.ids[entry] in needed}
        names = sorted(wanted - heirs.keys() - self.added.keys(), key=old.ids.__getitem__)
        entries = [*self.entries, *(name for name in names if name not in self.ids)]
        added = [
            old.added.get(name, special_token(name, 0)) | {"id": entries.index(name)}
            for name in names
            if name in old.added or name not in self.ids
        ]
        if not added:
            return CausalTokenizer(self.spec, stated)
        spec = self._spec_with(entries, {})
        spec["added_tokens"] += added
        return CausalTokenizer(spec | {"post_processor": self.spec.get("post_processor")}, stated)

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

    def emitted_pieces(self, corpus: Corpus) -> Iterator[int]:
        for documents in corpus:
            yield from dict.fromkeys(chain.from_iterable(self.encode_written(documents)))

    def piece_counts(self, corpus: Corpus) -> np.ndarray:
        counts = np.zeros(len(self))
        for documents in corpus:
            pieces = np.fromiter(chain.from_iterable(self.encode_written(documents)), int)
            counts += np.bincount(pieces, minlength=len(self))
        return counts

    def decode(self, ids: Iterable[int]) -> str:
        return b"".join(map(self.spelling.__getitem__, ids)).decode(errors="replace")

    def _saved_settings(self) -> dict[str, Any]:
        return self.settings if self.bounds == list(map(self.settings.get, BOUNDS)) else self.stated

    def _control_tokens(self) -> set[str]:
        """Those that a program writes or waits for, so that no corpus shows whether they are needed."""
        templates = "".join(chat_templates(self.settings))
        in_chats = {name for name in self.added if name.startswith(("<", "[")) and name in templates}
        marked = {name for name, token in self.added.items() if token["special"] or name.startswith("<|")}
        return self._named | in_chats | {name for name in marked if not PLACEHOLDER.search(name)}

    def _chat_entries(self) -> list[str]:
        controls = "|".join(map(re.escape, self._control_tokens()))
        texts = [part for text in chat_texts(self.settings) for part in re.split(controls, text)]
        encoded = self.encode_written(texts) + self.encode_continued(texts) if texts else []
        return [self.entries[piece] for piece in sorted({piece for ids in encoded for piece in ids})]

    @cached_property
    def _adding_no_space(self) -> tokenizers.Tokenizer:
        if '"WhitespaceSplit"' in self.splitting:  # It marks each word with the same setting.
            return self._pipeline
        spec = json.loads(self._pipeline.to_str())
        steps = {key: _without_space(spec[key]) for key in ("normalizer", "pre_tokenizer")}
        return tokenizers.Tokenizer.from_str(json.dumps(spec | steps))


def _stated_bounds(tokenizer: Pipeline, settings: Settings) -> tuple[str | None, str | None]:
    """A chat model's config may name the ends of a turn, and its documents still end with the usual token."""
    bos, eos = (name if name in tokenizer.ids else None for name in map(settings.get, BOUNDS))
    templates = "".join(chat_templates(settings))
    usual = next((name for name in BOUNDS["eos_token"] if name in tokenizer.added), None)
    if not usual or eos in (None, *BOUNDS["eos_token"]) or (bos and not templates):
        return bos, eos
    opens_turns = bos and bos in templates and bos not in BOUNDS["bos_token"]
    if opens_turns and json.dumps(bos) not in json.dumps(tokenizer.spec.get("post_processor")):
        return None, usual
    return bos, usual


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
    folder = path.parent if path.is_file() else path
    tokenizer = load_tokenizer(path, lowercase, mecab_characters)
    return CausalTokenizer.of(tokenizer, with_chat_template(stated_in(folder), folder))
