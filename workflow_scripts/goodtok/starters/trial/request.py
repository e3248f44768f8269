"""What a user asks of a trial."""

from pathlib import Path
from typing import NamedTuple

from goodtok.config.recipes import Equal
from goodtok.files import json_digest


class Request(NamedTuple):
    files: list[Path]
    # Each one's label, and its path or its name on the hub.
    tokenizers: list[tuple[str, str]]
    # Of the tokenizers to train.
    sizes: list[int]
    minutes: float
    equal: Equal
    name: str | None
    encoding: str
    field: str | None

    @property
    def digest(self) -> str:
        return json_digest([[str(file.resolve()) for file in self.files], *self[1:]])[:12]
