"""A study that has trained a byte-bpe with GPT-2's pattern goes on with it, unless its config names one."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from goodtok import paths
from goodtok.config.catalog import TokenizerTraining
from goodtok.config.schema import Config
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.study.grid import Grid
from goodtok.study.variations import expand_variations

log = logging.getLogger(__name__)


def kept_patterns(config: Config) -> Iterator[str]:
    """The rows of catalog.tokenizers that must cut at marks to stay what they were."""
    for name, row in config.catalog.tokenizers.items():
        is_open = row.train and row.train.family == "byte-bpe" and row.train.cut_at_marks is None
        if row.train and is_open and (_was_kept(name) or _has_cut_marks(config, row.train)):
            _announce(name)
            yield name


def _was_kept(name: str) -> bool:
    """The record outlasts the moment in which Snakemake has deleted the tokenizer to make it again."""
    with suppress(FileNotFoundError, KeyError):
        rows = read_json(Path(paths.RECORDED_CONFIG))["merged"]["catalog"]["tokenizers"]
        return str(rows[name]["train"]["cut_at_marks"]).lower() == "true"
    return False


def _has_cut_marks(config: Config, training: TokenizerTraining) -> bool:
    """Judged by a tokenizer of this row, at any size, or else by the copy in a model's folder."""
    grid = Grid(expand_variations(config))
    for folders in (paths.TOKENIZER, paths.ENCODER):
        for file in sorted(
            Path().glob(f"{folders.format(language='*', tokenizer='*', model='*')}/tokenizer.json")
        ):
            language, name = file.parts[-3:-1]
            with suppress(KeyError, InputError):  # The catalog may no longer have it.
                name = name if folders == paths.TOKENIZER else grid.model(language, name).tokenizer
                own = grid.tokenizer_rows(language, name)[-1].train
                if own and own.changed({"size": training.size}) == training:
                    return read_json(file)["pre_tokenizer"]["type"] == "ByteLevel"
    return False


@cache
def _announce(name: str) -> None:
    log.warning(
        "The tokenizer %s was trained with GPT-2's pattern, which cuts words at combining marks, so the study"
        " keeps that. Under its `train`, `cut_at_marks: true` ends this notice, and `cut_at_marks: false`"
        " trains it and its models again with whole words.",
        name,
    )
