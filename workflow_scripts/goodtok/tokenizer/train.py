"""For tests/conftest.py, until it uses families.py."""

from pathlib import Path

from goodtok.config.catalog import TokenizerTraining
from goodtok.formats.articles import line_batches
from goodtok.tokenizer import families
from goodtok.tokenizer.base import Tokenizer


def train_tokenizer(files: list[Path], training: TokenizerTraining) -> Tokenizer:
    return families.train_tokenizer(line_batches(files), training)


train_wordpiece = train_tokenizer
