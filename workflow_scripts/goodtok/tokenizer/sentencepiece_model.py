"""A SentencePiece model, split by its own library. A tokenizer.json cannot describe every such model."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import chain, cycle, islice
from pathlib import Path

import numpy as np
from google.protobuf.message import DecodeError
from sentencepiece import SentencePieceProcessor
from sentencepiece.sentencepiece_model_pb2 import ModelProto  # type: ignore[attr-defined]

from goodtok.errors import InputError
from goodtok.tokenizer.pipeline import METASPACE, Pipeline, Spec
from goodtok.tokenizer.sentencepiece_spec import (
    BPE,
    CONTROL,
    NORMAL,
    UNIGRAM,
    UNKNOWN,
    UNUSED,
    USER_DEFINED,
    as_spec,
    pieces_of,
)

# Texts of overlapping pieces that are tried for each piece with a shared score, and at most in all.
CHAINS_PER_PIECE, MAX_CHAINS, CHAIN_LINKS = 50, 50_000, 3


class SentencePiece(Pipeline):
    def __init__(self, file: Path) -> None:
        self._file, content = file, file.read_bytes()
        try:
            self._proto = proto = ModelProto.FromString(content)
        except DecodeError:
            proto = None
        # The normalizer comes last, so a file that is cut off lacks it.
        if not (proto and proto.pieces and proto.HasField("normalizer_spec")):
            raise InputError(f"{file} is neither a whole SentencePiece model nor a tiktoken file")
        trainer = proto.trainer_spec
        if trainer.model_type not in (UNIGRAM, BPE) or trainer.treat_whitespace_as_suffix:
            raise InputError(
                f"{file}: only unigram and bpe models that mark the start of a word are supported"
            )
        try:
            self._own = SentencePieceProcessor(model_proto=content)
        except (RuntimeError, ValueError) as error:
            raise InputError(f"SentencePiece cannot load {file}: {error}") from None
        self._described = as_spec(proto)
        roles = {"pad_token": trainer.pad_piece, "unk_token": trainer.unk_piece}
        roles |= dict.fromkeys(("bos_token", "cls_token"), trainer.bos_piece)
        roles |= dict.fromkeys(("eos_token", "sep_token"), trainer.eos_piece)
        special = pieces_of(proto, UNKNOWN, CONTROL)
        stated = {role: name for role, name in roles.items() if name in special}
        super().__init__(self._described, stated)
        # From here on, reading it checks it.
        del self.spec

    @cached_property
    def spec(self) -> Spec:  # type: ignore[override]
        """Whatever is saved or changed is built on this, so it must give the library's ids."""
        hidden = [self.entries[number] for number in self.special_ids if number >= 0]
        texts = [text for text in self._test_texts() if not any(name in text for name in hidden)]
        described = self._pipeline.encode_batch_fast(texts, add_special_tokens=False)
        for text, wanted, found in zip(texts, self._own.encode(texts), described, strict=True):
            # Where two of Unigram's ways are equally likely, as in "000", rounding picks one.
            if wanted != found.ids and not (self.scores and sorted(wanted) == sorted(found.ids)):
                own, other = (" ".join(self.entries[n] for n in ids) for ids in (wanted, found.ids))
                raise InputError(
                    f"{self._file} can be measured and compared, but not saved, changed or trained with. That"
                    f" needs a tokenizer.json, which would split {text!r} into {other}, where SentencePiece"
                    f" gives {own}. The usual cause is appended pieces that share a score; give each its own"
                )
        return self._described

    def encode(self, texts: Iterable[str]) -> list[list[int]]:
        return self._own.encode([text and self.lead + text for text in texts])

    def encode_words(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        pieces = self.encode(words)
        return np.fromiter(chain.from_iterable(pieces), int), np.fromiter(map(len, pieces), int)

    def encode_with_offsets(self, text: str) -> tuple[list[int], np.ndarray]:
        led = text and self.lead + text
        found = self._own.encode(led, return_type="offset_mapping")
        offsets = [(end - len(led[start:end].lstrip()), end) for start, end in found["offsets"]]
        return found["ids"], (np.array(offsets, np.int32).reshape(-1, 2) - len(self.lead)).clip(0)

    def with_merges(  # type: ignore[override]
        self, merges: Sequence[Sequence[str]], unmerged: Sequence[str] = ()
    ) -> Pipeline:
        return Pipeline(self.spec, self.stated).with_merges(merges, unmerged)

    def pre_tokens(self, text: str) -> list[str]:
        return [self.normalised(text)]

    def count_pre_tokens(self, words: Sequence[str]) -> np.ndarray:
        return np.ones(len(words), int)

    def _test_texts(self) -> Iterator[str]:
        """Each piece, and chains of those that compete: the user-defined ones, or those with equal scores."""
        names = pieces_of(self._proto, NORMAL, USER_DEFINED, UNUSED)
        yield from (name.replace(METASPACE, " ") for name in names)
        scores = Counter(piece.score for piece in self._proto.pieces if piece.type == NORMAL)
        competing = [
            piece.piece
            for piece in self._proto.pieces
            if piece.type == USER_DEFINED
            or (piece.type == NORMAL and scores[piece.score] > 1 and not self.scores)
        ]
        endings = defaultdict[str, list[str]](list)
        for name in competing:
            for place in range(len(name)):
                endings[name[:place]].append(name[place:])
        choose = random.Random(0).choice
        for text in islice(cycle(competing), min(MAX_CHAINS, CHAINS_PER_PIECE * len(competing))):
            for _ in range(CHAIN_LINKS):
                overlaps = [text[place:] for place in range(len(text) + 1) if text[place:] in endings]
                text += choose(endings[choose(overlaps)])
            yield text.replace(METASPACE, " ")
