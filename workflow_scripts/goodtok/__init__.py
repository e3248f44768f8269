"""Rebuilds the study "How Good is Your Tokenizer?" (Rust et al., ACL 2021)."""

from goodtok.api import Run, compare, load, measure, scores
from goodtok.version import __version__

__all__ = ["Run", "__version__", "compare", "load", "measure", "scores"]
