"""The text that candidates learn from and are counted on."""

import math
from collections.abc import Sequence
from functools import cached_property

from goodtok.corpus.documents import HeldOut
from goodtok.corpus.mixture import Mixture
from goodtok.tokenizer.repeats import Documents

# A bigram table learns from so many characters, and is scored on so many of each source.
BIGRAM_CHARACTERS, SCORED_CHARACTERS, PASSAGE = 1_000_000, 50_000, 2000


class Sample:
    def __init__(self, training: dict[str, list[str]], heldout: Sequence[HeldOut]) -> None:
        self.training, self.heldout = training, heldout
        self.documents = [Documents(own.documents) for own in heldout]
        self.bytes = {label: sum(len(text.encode()) for text in own) for label, own in training.items()}

    @classmethod
    def of(cls, mixture: Mixture, size: int) -> "Sample":
        training = {label: list(mixture.training_text(label, size)) for label in mixture.shares}
        return cls(training, mixture.division.sources)

    def smaller(self, size: int, heldout_size: int) -> "Sample":
        """Of about so many bytes."""
        step = math.ceil(sum(self.bytes.values()) / size) or 1
        heldout = [
            own._replace(
                documents=own.documents[:: math.ceil(len(self.heldout) * found.sizes.sum() / heldout_size)]
            )
            for own, found in zip(self.heldout, self.documents, strict=True)
        ]
        return Sample({label: own[::step] for label, own in self.training.items()}, heldout)

    @cached_property
    def for_bigrams(self) -> tuple[list[str], list[list[str]]]:
        """What the table learns from, and what it is scored on in each source."""
        seen = _spread([text for own in self.training.values() for text in own], BIGRAM_CHARACTERS)
        return seen, [_spread(own.documents, SCORED_CHARACTERS) for own in self.heldout]


def _spread(documents: Sequence[str], characters: int) -> list[str]:
    """Passages from all over them."""
    places = [(text, start) for text in documents for start in range(0, len(text), PASSAGE)]
    step = math.ceil(sum(map(len, documents)) / characters) or 1
    return [text[start : start + PASSAGE] for text, start in places[::step]]
