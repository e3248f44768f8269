"""Load an encoder with its language adapter."""

from goodtok.models.loading import load_encoder, load_masked_lm

__all__ = ["load_encoder", "load_masked_lm"]
