"""Rebuilds the study "How Good is Your Tokenizer?" (Rust et al., ACL 2021)."""

import sys

from goodtok.moved import MovedModules

sys.meta_path.insert(0, MovedModules())

__version__ = "0.1.0"
