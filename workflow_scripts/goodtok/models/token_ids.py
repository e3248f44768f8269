"""The ids of tokens that a model's config and its generation config hold."""

import logging
from pathlib import Path
from typing import Any

from transformers import PreTrainedModel

from goodtok.files import read_json
from goodtok.paths import GENERATION_CONFIG
from goodtok.tokenizer.causal import CausalTokenizer

log = logging.getLogger(__name__)

# How the keys end that hold an id, or a list of single ones.
ID_KEYS = ("_token_id", "_token_ids", "_token_index", "suppress_tokens")


def ids_named_in(folder: Path) -> set[int]:
    """By a checkpoint's two configs."""
    files = (folder / name for name in ("config.json", GENERATION_CONFIG))
    configs = [read_json(file) for file in files if file.exists()]
    configs += [config["text_config"] for config in configs if config.get("text_config")]
    values = (value for config in configs for key, value in config.items() if key.endswith(ID_KEYS))
    return {piece for value in values for piece in _listed(value) if isinstance(piece, int)}


def move_ids(
    model: PreTrainedModel, old: CausalTokenizer, new: CausalTokenizer, places: dict[int, int]
) -> None:
    """`places` has the new id of each old entry that stays."""

    def moved(key: str, piece: int) -> int | None:
        if piece < 0:
            return piece
        if piece >= len(old):
            # It was no entry's id, and must not become one's.
            return None if key.startswith(("bos", "eos", "pad")) else max(piece, len(new))
        if piece == old.eos and not key.startswith("bos") and old.entries[piece] not in new.ids:
            return new.eos
        if piece not in places:
            log.warning("the new tokenizer lacks %r, so %s no longer has it", old.decode([piece]), key)
        return places.get(piece)

    def moved_sequence(pieces: list[int]) -> list[int]:
        if new.extends(old) or any(old.kind(old.entries[piece]) == "special" for piece in pieces):
            return [places[piece] for piece in pieces if piece in places]
        return new.encode_continued([old.decode(pieces)])[0]

    generation = model.generation_config
    ended_documents = old.eos in _listed(generation.eos_token_id)
    configs = {id(config): config for config in (model.config, model.config.get_text_config(), generation)}
    for config in configs.values():
        for key, value in list(vars(config).items()):
            if key.endswith(ID_KEYS) and isinstance(value, int | list | tuple):
                ids = [place for piece in _listed(value) if (place := moved(key, piece)) is not None]
                setattr(config, key, next(iter(ids), None) if isinstance(value, int) else ids)
    # Training ends each document with the new tokenizer's own token.
    stops = _listed(generation.eos_token_id)
    if new.eos not in stops and (ended_documents or not stops):
        generation.eos_token_id = [*stops, new.eos] if stops else new.eos
    if generation.bad_words_ids:
        generation.bad_words_ids = list(map(moved_sequence, generation.bad_words_ids))
    if generation.sequence_bias:
        generation.sequence_bias = [[moved_sequence(ids), bias] for ids, bias in generation.sequence_bias]


def _listed(value: Any) -> list[int]:
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple) else [value]
