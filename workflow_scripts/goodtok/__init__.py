"""Rebuilds the study "How Good is Your Tokenizer?" (Rust et al., ACL 2021)."""

import sys

from goodtok.api import Run, compare, load, measure, scores
from goodtok.moved import MovedModules
from goodtok.version import __version__

sys.meta_path.insert(0, MovedModules())

__all__ = ["Run", "__version__", "compare", "load", "measure", "scores"]
