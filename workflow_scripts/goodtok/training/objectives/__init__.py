"""The objectives of pretraining, and all that differs between them. Nothing here imports torch."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Objective:
    # A recipe's `objective`.
    name: str
    # What it learns from: normalised sentences, or documents as they were written.
    text: Literal["sentences", "documents"]
    # After a tokenizer's name, this names the form that its models get from the same row.
    tokenizer_ending: str
    # The options by which a command that makes or applies a tokenizer is told that form.
    tokenizer_options: dict[str, bool]
    # The names of the evaluations that its models get.
    evaluations: tuple[str, ...]


MASKED = Objective("masked", "sentences", "", {}, ("task",))
CAUSAL = Objective("causal", "documents", ".causal", {"causal": True}, ("bits",))
OBJECTIVES = {objective.name: objective for objective in (MASKED, CAUSAL)}
