"""Rebuilds the study "How Good is Your Tokenizer?" (Rust et al., ACL 2021)."""

__version__ = "0.1.0"
