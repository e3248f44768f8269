"""Examples and predictions, which have the same form, and their JSON Lines files."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    ValidationError,
    model_validator,
)

from goodtok.errors import InputError
from goodtok.files import numbered_lines, write_json_lines

# A parser scores every pair of words. The longest sentences in UD have a few hundred.
MAX_SENTENCE_WORDS = 5000
# IOB1, IOB2, BIOES, BILOU, BMES or BMEWO, with a hyphen or an underscore before the type.
ENTITY_TAG = re.compile(r"O|[BIESLU]([-_].+)?|[MW][-_].+", re.IGNORECASE)
LABEL_FIELDS = ("tags", "heads", "relations", "label", "answers")
UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"


def plain_label(label: object) -> str:
    """A class is the same in any letter case, and a spreadsheet's 1.0 is 1."""
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", str(label).strip().casefold())


class Row(NamedTuple):
    """An example's fields as a file has them, before any check."""

    where: str
    fields: dict[str, Any]


Rows = Iterator[Row]


class Example(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)

    id: str

    @property
    def content(self) -> tuple[str, ...]:
        """What a model is given."""
        raise NotImplementedError

    @property
    def classes(self) -> list[str]:
        """The labels that a model must have met in training to get this example right."""
        return []

    @classmethod
    def labelled(cls, fields: dict[str, Any], label: str) -> dict[str, Any]:
        """These fields, with `label` wherever the record needs one."""
        count = len(fields.get("words") or ())
        fillers = {"tags": [label] * count, "relations": [label] * count, "heads": [0] * count}
        return fields | fillers | {"label": label, "answers": [{"text": "", "start": 0}]}

    @classmethod
    def sample(cls, label: str) -> Self:
        content = {"id": "1", "words": ["a", "b"], "text": "a b", "question": "a", "context": "b c"}
        return cls.model_validate(cls.labelled(content, label))


class Sentence(Example):
    words: Annotated[list[str], Field(min_length=1, max_length=MAX_SENTENCE_WORDS)]

    @property
    def content(self) -> tuple[str, ...]:
        return tuple(self.words)

    def require_one_per_word(self, *fields: str) -> None:
        for field in fields:
            if len(getattr(self, field)) != len(self.words):
                raise ValueError(f"{len(self.words)} words but {len(getattr(self, field))} {field}")


class TaggedSentence(Sentence):
    tags: list[str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_per_word("tags")
        return self

    @property
    def classes(self) -> list[str]:
        return self.tags

    @property
    def word_labels(self) -> list[str]:
        return self.tags


def _entity_tag(tag: str) -> str:
    if tag.isdigit():
        raise ValueError(
            f"the tag {tag} is a number, and the file does not name it. Use the dataset's Parquet file, or"
            " name each number under `labels` in its config, as in {0: O, 1: B-PER}"
        )
    if not ENTITY_TAG.fullmatch(tag):
        raise ValueError(f"{tag!r} is not an entity tag such as O, B-PER or I-PER")
    return tag[0].upper() + tag[1:]


class EntitySentence(TaggedSentence):
    tags: list[Annotated[str, AfterValidator(_entity_tag)]]

    @property
    def classes(self) -> list[str]:
        return [tag[2:] for tag in self.tags if tag != "O"]


class ParsedSentence(Sentence):
    """Heads count words from 1, and 0 is the root."""

    heads: list[NonNegativeInt]
    relations: list[str]

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.require_one_per_word("heads", "relations")
        if max(self.heads) > len(self.words):
            raise ValueError(f"head {max(self.heads)} lies outside a sentence of {len(self.words)} words")
        return self

    @property
    def classes(self) -> list[str]:
        """The relations without their subtypes."""
        return [relation.split(":")[0] for relation in self.relations]

    @property
    def word_labels(self) -> list[tuple[int, str]]:
        return list(zip(self.heads, self.classes, strict=True))


def _class_label(label: str) -> str:
    if not label.strip():
        raise ValueError("must not be empty")
    return plain_label(label)


class LabelledText(Example):
    text: str
    label: Annotated[str, AfterValidator(_class_label)]

    @property
    def content(self) -> tuple[str, ...]:
        return (self.text,)

    @property
    def classes(self) -> list[str]:
        return [self.label]


class Answer(BaseModel):
    model_config = Example.model_config

    text: str
    start: NonNegativeInt


class Question(Example):
    question: str
    context: str
    answers: Annotated[list[Answer], Field(min_length=1)]

    @property
    def content(self) -> tuple[str, ...]:
        return self.question, self.context


Record = TypeVar("Record", bound=Example)


def as_example(row: Row, record: type[Record], identifier: str) -> Record:
    try:
        return record.model_validate(row.fields | {"id": identifier})
    except ValidationError as error:
        raise _bad_record(error, row.where) from None


def _bad_record(error: ValidationError, where: str) -> InputError:
    fault = error.errors()[0]
    parts = [where, ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")]
    return InputError(": ".join(filter(None, parts)))


def read_examples(path: Path, record: type[Record]) -> list[Record]:
    examples: dict[str, Record] = {}
    for number, line in numbered_lines(path):
        if line.strip():
            try:
                example = record.model_validate_json(line)
            except ValidationError as error:
                raise _bad_record(error, f"{path}:{number}") from None
            if examples.setdefault(example.id, example) is not example:
                raise InputError(f"{path}:{number}: the id {example.id!r} occurs twice")
    if not examples:
        raise InputError(f"{path} holds no examples")
    return list(examples.values())


def write_examples(path: Path | None, examples: Iterable[Example]) -> None:
    write_json_lines(path, (example.model_dump() for example in examples))
