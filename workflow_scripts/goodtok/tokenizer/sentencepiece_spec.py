"""A SentencePiece model as a tokenizer.json."""

import json
import re
from collections.abc import Iterator
from typing import Any

import tokenizers
from tokenizers import Regex, decoders, models, normalizers, pre_tokenizers

from goodtok.tokenizer.merges import Merges, leftmost_first, longest_of, merges_of, parts_of, steps_to
from goodtok.tokenizer.pipeline import METASPACE, Spec

# Numbers in SentencePiece's protobuf: the kinds of model, and those of piece.
UNIGRAM, BPE = 1, 2
NORMAL, UNKNOWN, CONTROL, USER_DEFINED, UNUSED, BYTE = 1, 2, 3, 4, 5, 6
# Noncharacters, which no text holds.
MASK, SEPARATOR = "\ufdd0", "\ufdd1"


def pieces_of(proto: Any, *kinds: int) -> list[str]:
    return [piece.piece for piece in proto.pieces if piece.type in kinds]


def as_spec(proto: Any) -> Spec:
    model, cuts = _unigram(proto) if proto.trainer_spec.model_type == UNIGRAM else _bpe(proto)
    pipeline = tokenizers.Tokenizer(model)
    pipeline.normalizer = normalizers.Sequence(list(_normalizers(proto)))
    if cuts:
        splits = [pre_tokenizers.Split(Regex(pattern), "isolated") for pattern in cuts]
        pipeline.pre_tokenizer = pre_tokenizers.Sequence(splits)
    steps = [decoders.Replace(METASPACE, " "), decoders.ByteFallback(), decoders.Fuse()]
    if proto.normalizer_spec.add_dummy_prefix:
        steps.append(decoders.Strip(content=" ", left=1))
    pipeline.decoder = decoders.Sequence(steps)
    pipeline.add_special_tokens(pieces_of(proto, UNKNOWN, CONTROL))
    return json.loads(pipeline.to_str())


def _normalizers(proto: Any) -> Iterator[normalizers.Normalizer]:
    rules = proto.normalizer_spec
    if rules.precompiled_charsmap:
        mapping = normalizers.Precompiled(rules.precompiled_charsmap)
        # A user-defined piece passes the mapping as a mask with a private character after it.
        changed = [name for name in pieces_of(proto, USER_DEFINED) if mapping.normalize_str(name) != name]
        masks = {name: MASK + chr(0x100000 + number) for number, name in enumerate(changed)}
        yield from (normalizers.Replace(name, masks[name]) for name in sorted(masks, key=len, reverse=True))
        yield from _by_characters(mapping)
        yield from (normalizers.Replace(mask, name) for name, mask in masks.items())
    if rules.remove_extra_whitespaces:
        yield normalizers.Replace(Regex(" {2,}"), " ")
        yield normalizers.Replace(Regex(rf"\A |[ {METASPACE}]+\z"), "")
    if rules.add_dummy_prefix:
        yield normalizers.Prepend(METASPACE)
    yield normalizers.Replace(" ", METASPACE)


def _by_characters(mapping: normalizers.Precompiled) -> Iterator[normalizers.Normalizer]:
    """The tokenizers library maps a whole grapheme by its first rule, which drops the marks after that."""
    if mapping.normalize_str("e\u0301") == "é":
        # SentencePiece composes only what is fully decomposed, and never sorts marks.
        stays = r"(?<=\p{Mn})(?=[^\P{Mn}\u0300-\u036f])|(?<=[\u00c0-\u024f])(?=\p{M})"
        yield from (normalizers.Replace(Regex(stays), SEPARATOR), normalizers.NFC())
    # It matches between the characters of a grapheme.
    yield normalizers.Replace(Regex(r"\Y"), SEPARATOR)
    yield from (mapping, normalizers.Replace(SEPARATOR, ""))


def _unigram(proto: Any) -> tuple[models.Model, list[str]]:
    """The model, and the patterns that cut text before it."""
    # SentencePiece ignores the stored score of a user-defined piece, and favours the longer ones.
    scored = [
        (piece.piece, 0.1 * (len(piece.piece.encode()) - 1) if piece.type == USER_DEFINED else piece.score)
        for piece in proto.pieces
    ]
    unknown = next(number for number, piece in enumerate(proto.pieces) if piece.type == UNKNOWN)
    fallback = proto.trainer_spec.byte_fallback
    # A byte's name in a text is no byte.
    return models.Unigram(scored, unknown, fallback), ["(?<=<0)x(?=[0-9A-F]{2}>)"] if fallback else []


def _bpe(proto: Any) -> tuple[models.Model, list[str]]:
    ranks = {piece.piece: -piece.score for piece in proto.pieces if piece.type == NORMAL}
    merges = leftmost_first(merges_of(ranks), ranks)
    cuts = list(_cuts(proto, merges, ranks))
    model = models.BPE(
        {piece.piece: number for number, piece in enumerate(proto.pieces)},
        [(left, right) for left, right in merges.values()],
        unk_token=pieces_of(proto, UNKNOWN)[0],
        fuse_unk=True,
        byte_fallback=proto.trainer_spec.byte_fallback,
        ignore_merges=bool(cuts),
    )
    return model, cuts


def _cuts(proto: Any, merges: Merges, ranks: dict[str, float]) -> Iterator[str]:
    """Patterns that cut out, one after the other, the pieces that are looked up instead of merged."""
    appended, kept_whole = _best_ties(merges, ranks), ""
    if user_defined := pieces_of(proto, USER_DEFINED):
        yield (pattern := longest_of(dict.fromkeys(user_defined, "")))
        kept_whole = rf"\A{pattern}\z|"
    if appended:
        yield kept_whole + longest_of(appended)
    if user_defined or appended:
        # What lies between them is looked up too, which must not find a piece that no merge gives.
        unmade = (name for name in pieces_of(proto, NORMAL, BYTE) if len(name) > 1 and name not in merges)
        yield from _apart({name: parts_of(name, ranks)[0] for name in unmade})


def _apart(starts: dict[str, str]) -> Iterator[str]:
    """Patterns that cut its start off each name that stands alone, until the rest is none of the names."""
    names = list(starts)
    while names:
        rests = [name.removeprefix(starts[name]) for name in names]
        pairs = zip(map(starts.__getitem__, names), rests, strict=True)
        branches = (rf"{re.escape(start)}(?={re.escape(rest)}\z)" for start, rest in pairs)
        yield rf"\A(?:{'|'.join(branches)})"
        names = [rest for rest in dict.fromkeys(rests) if rest in starts]


def _best_ties(merges: Merges, ranks: dict[str, float]) -> dict[str, str]:
    """Appended pieces share the best score. Merging those from the left takes the longest match, which no
    order of merges does. A match that later merges build on must stay in the text, and is passed over.
    """
    best = min(map(ranks.__getitem__, merges), default=0)
    first = (name for name in merges if ranks[name] == best)
    tied = {name for name in first if all(ranks[step] == best for step in steps_to(name, merges))}
    built_on = {part for name, parts in merges.items() if name not in tied for part in parts}
    if len(tied) < 2 or tied <= built_on:
        return {}
    return {name: "(*SKIP)(*FAIL)" if name in built_on else "" for name in tied}
