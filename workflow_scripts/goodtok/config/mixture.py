"""A mixture: labelled sources of text, each with its share of the bytes."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import Field, PositiveFloat, model_validator

from goodtok.config.base import Settings, as_list
from goodtok.errors import first_of, unknown

# Each has a row in every table, and held-out text of its own.
MAX_SOURCES = 300
FEW_FILES = 20

Item = TypeVar("Item")


class Mixing(Settings):
    # One for each file or folder. Those with the same label are one source.
    labels: list[str] = Field(default_factory=list)
    weights: dict[str, PositiveFloat] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check_weights(self) -> Self:
        if len(self.sources) > MAX_SOURCES:
            raise ValueError(f"the limit is {MAX_SOURCES} sources; give several files the same label")
        for label in self.weights:
            if label not in self.labels:
                raise ValueError(f"weights: {unknown('source', label, self.sources)}")
        others = [label for label in self.sources if label not in self.weights]
        if others and sum(self.weights.values()) >= 1:
            raise ValueError(
                f"the weights leave no share for {first_of(others, 3)}. Give every source a weight, or give"
                " shares that add up to less than 1, such as 0.3"
            )
        return self

    @property
    def sources(self) -> list[str]:
        return list(dict.fromkeys(self.labels))

    def grouped(self, files: Sequence[Item]) -> dict[str, list[Item]]:
        found: dict[str, list[Item]] = {}
        for label, file in zip(self.labels, files, strict=True):
            found.setdefault(label, []).append(file)
        return found

    def shares(self, sizes: Mapping[str, float]) -> dict[str, float]:
        """Sources without a weight divide the rest by their sizes."""
        given, others = sum(self.weights.values()), [label for label in sizes if label not in self.weights]
        if not others:
            return {label: self.weights[label] / given for label in sizes}
        per_byte = (1 - given) / sum(sizes[label] for label in others)
        return {label: self.weights.get(label, per_byte * size) for label, size in sizes.items()}


def name_sources(files: Sequence[Path]) -> list[str]:
    """Each one's name without its endings or, where that is not its own, its path."""
    names = [(file.name or file.resolve().name).partition(".")[0] for file in files]
    return [
        name if name and names.count(name) == 1 else str(file)
        for name, file in zip(names, files, strict=True)
    ]


def unlabelled(files: Sequence[Path]) -> Mixing:
    """A few files are a source each. Many are taken for the parts of one."""
    return Mixing(labels=name_sources(files) if len(files) <= FEW_FILES else ["text"] * len(files))


def with_labels(corpus: Any) -> Any:
    """A corpus's `text` may name its files by label. They become a list, with `labels` beside it."""
    if not (isinstance(corpus, Mapping) and isinstance(corpus.get("text"), Mapping)):
        return corpus
    files = [(str(label), file) for label, own in corpus["text"].items() for file in as_list(own)]
    return {**corpus, "text": [file for _, file in files], "labels": [label for label, _ in files]}
