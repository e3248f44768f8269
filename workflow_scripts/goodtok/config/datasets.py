"""The catalog's dataset rows: which files, how to read them, and how to split them."""

import codecs
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, PositiveInt, StringConstraints, model_validator

from goodtok.config.base import Id, InnerPath, Settings, as_list
from goodtok.errors import unknown

SPLITS = ("train", "dev", "test")
HELD_OUT_PERCENT = 10

Format = Literal["conllu", "columns", "delimited", "lines", "files", "json", "parquet", "records", "squad"]


def _in_split_order(counts: dict[str, int]) -> dict[str, int]:
    for name in counts:
        if name not in SPLITS:
            raise ValueError(unknown("split", name, SPLITS))
    return {name: counts[name] for name in SPLITS if name in counts}


PerSplit = Annotated[dict[str, PositiveInt], AfterValidator(_in_split_order)]


def _known_encoding(name: str) -> str:
    try:
        codecs.lookup(name)
    except LookupError:
        raise ValueError(f"unknown encoding {name!r}; try utf-8, utf-16 or cp1252") from None
    return name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


class Reading(Settings):
    """What is left unset is recognised from the file. A column is a name, or a number from 1."""

    format: Format | None = None
    encoding: Encoding = "utf-8"
    separator: Annotated[str, StringConstraints(min_length=1, max_length=1)] | None = None
    quoting: bool | None = None
    header: bool | None = None
    text_column: str | None = None
    label_column: str | None = None
    comment: str | None = None
    # The label of every text, for files that hold none.
    label: str | None = None
    keep_blank_lines: bool = False
    drop_ragged_rows: bool = False
    delete_line_breaks: bool = False
    keep_tags: bool = False
    ids_containing: str | None = None


class Part(Settings):
    """A file of the dataset's source, or members of it. Its `read` overrules the dataset's, key by key."""

    file: InnerPath
    members: str | None = None
    without: list[str] = Field(default_factory=list)
    read: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> Self:
        Reading.model_validate(self.read)
        return self


def _as_parts(value: Any) -> Any:
    return [{"file": part} if isinstance(part, str) else part for part in as_list(value)]


Parts = Annotated[list[Part], BeforeValidator(_as_parts)]


class Splitting(Settings):
    """Divides the train files' examples, in percent, with NumPy's legacy generator as the authors did."""

    shares: PerSplit
    within: Literal["all", "file", "label"] = "all"
    shuffle: bool = True
    # For qa: questions on the same context stay together.
    by_context: bool = False
    balance: Literal["before", "after"] | None = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        if sum(self.shares.values()) != 100 or "train" not in self.shares:
            raise ValueError("shares must include train and add up to 100")
        return self


class Dataset(Settings):
    source: Id
    train: Parts = Field(default_factory=list)
    dev: Parts = Field(default_factory=list)
    test: Parts = Field(default_factory=list)
    read: Reading = Reading()
    # Each label of the files, and what it becomes. Labels in `drop` are left out.
    labels: dict[str, str] = Field(default_factory=dict)
    drop: list[str] = Field(default_factory=list)
    split: Splitting | None = None
    # For the paper's own splits. All others lose these examples anyway.
    drop_overlap: bool = False
    sample: PerSplit = Field(default_factory=dict)
    expected: PerSplit = Field(default_factory=dict)
    # Shown with a difference from `expected`.
    remark: str = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        for split in self.split.shares if self.split else ():
            if split != "train" and split in self.parts:
                raise ValueError(f"{split} comes both from files and from split.shares; set one to null")
        return self

    @property
    def parts(self) -> dict[str, list[Part]]:
        return {split: getattr(self, split) for split in SPLITS if getattr(self, split)}

    @property
    def splits(self) -> set[str]:
        return {*self.parts, *(self.split.shares if self.split else ())}

    def completed(self, reported: str, by_context: bool) -> "Dataset":
        """Unless the row says how to split, a tenth of train stands in for each split that it lacks."""
        lacking = dict.fromkeys({"dev", reported} - self.splits, HELD_OUT_PERCENT)
        if self.split or not lacking:
            return self
        shares = {"train": 100 - sum(lacking.values()), **lacking}
        return self.model_copy(update={"split": Splitting(shares=shares, by_context=by_context)})

    def files(self, *splits: str) -> list[str]:
        chosen = (part for split in splits or SPLITS for part in self.parts.get(split, []))
        return list(dict.fromkeys(part.file for part in chosen))

    def reading(self, part: Part) -> Reading:
        return self.read.changed(part.read)
