"""The two forms of a tokenizer. What differs once it is loaded is in the methods of its class."""

from collections.abc import Callable
from typing import Any, NamedTuple

from goodtok.config.catalog import TokenizerTraining
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.loading import load_tokenizer


class Form(NamedTuple):
    # It takes the arguments of load_tokenizer.
    load: Callable[..., Tokenizer]
    with_defaults: Callable[[TokenizerTraining], TokenizerTraining]
    # Picks it from a row of FAMILIES. So only a job that trains depends on the trainers' code.
    trainer: Callable[[Any], Callable[..., Tokenizer]]


def _byte_bpe_unless_stated(training: TokenizerTraining) -> TokenizerTraining:
    return training if "family" in training.model_fields_set else training.changed({"family": "byte-bpe"})


MASKED = Form(load_tokenizer, lambda training: training, lambda family: family.train_masked)
CAUSAL = Form(load_causal_tokenizer, _byte_bpe_unless_stated, lambda family: family.train_causal)
