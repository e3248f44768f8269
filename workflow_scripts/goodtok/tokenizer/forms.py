"""The two forms of a tokenizer. What differs once it is loaded is in the methods of its class."""

from collections.abc import Callable
from typing import NamedTuple

from goodtok.config.catalog import TokenizerTraining
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.loading import load_tokenizer


class Form(NamedTuple):
    # It takes the arguments of load_tokenizer.
    load: Callable[..., Tokenizer]
    with_defaults: Callable[[TokenizerTraining], TokenizerTraining]
    # Whether one that is trained must give its text back.
    is_lossless: bool


def _byte_bpe_unless_stated(training: TokenizerTraining) -> TokenizerTraining:
    return training if "family" in training.model_fields_set else training.changed({"family": "byte-bpe"})


MASKED = Form(load_tokenizer, lambda training: training, is_lossless=False)
CAUSAL = Form(load_causal_tokenizer, _byte_bpe_unless_stated, is_lossless=True)
