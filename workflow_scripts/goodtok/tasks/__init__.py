"""The tasks. A row here joins a record type, a metric and a head; only the head needs torch."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

from goodtok.errors import InputError, unknown
from goodtok.tasks import answers, metrics, trivial
from goodtok.tasks.records import (
    LABEL_FIELDS,
    EntitySentence,
    Example,
    LabelledText,
    ParsedSentence,
    Question,
    Sentence,
    TaggedSentence,
)

if TYPE_CHECKING:
    from goodtok.tasks.heads.base import Head


@dataclass(frozen=True)
class Task:
    name: str
    record: type[Example]
    score: Callable[[list[Any], list[Any]], dict[str, float]]
    # Each metric with its heading in tables. The last one selects checkpoints and seeds.
    metrics: dict[str, str]
    head_path: str
    # The layouts that it is read from, the most usual first.
    formats: tuple[str, ...]
    reported_split: str = "test"
    # The class of transformers that has the same head, if there is one.
    transformers_class: str | None = None
    # False while examples are read to be predicted.
    labelled: bool = True
    # A guess at an example's length, for `plan` and autotune.
    typical_tokens: int = 40
    # The settings of a fine-tuning recipe that only this task reads.
    own_settings: tuple[str, ...] = ()
    # Where the primary metric is no mean over words or examples.
    own_tally: Callable[[Any, Any], tuple[float, int]] | None = None
    # Without it, any score above 0 beats the trivial predictor.
    trivial: Callable[[list[Any]], list[Any]] | None = None
    # From the training examples, predictions for others. The verdict needs a model to beat these too.
    lookup: Callable[[list[Any], list[Any]], list[Any]] | None = None

    @property
    def primary(self) -> str:
        return list(self.metrics)[-1]

    @property
    def answers_questions(self) -> bool:
        """Then a language chooses its scorer."""
        return issubclass(self.record, Question)

    @property
    def labels_words(self) -> bool:
        return issubclass(self.record, Sentence)

    @property
    def fields(self) -> list[str]:
        """Those that a reader must find."""
        return [name for name in self.record.model_fields if self.labelled or name not in LABEL_FIELDS]

    @property
    def tag_field(self) -> str:
        """A file may hold both kinds of tags."""
        return "tags" if self.record is EntitySentence else "pos"

    @property
    def foreign_settings(self) -> set[str]:
        """The settings of a fine-tuning recipe that only other tasks read."""
        return {key for task in TASKS.values() for key in task.own_settings} - {*self.own_settings}

    @property
    def uses_treebank(self) -> bool:
        return self.formats[0] == "conllu"

    def tally(self, gold: Example, predicted: Example) -> tuple[float, int]:
        """An example's points and weight. The primary metric is the ratio of their sums, in percent."""
        if self.own_tally:
            return self.own_tally(gold, predicted)
        weight = len(gold.words) if isinstance(gold, Sentence) else 1
        return round(self.score([gold], [predicted])[self.primary] * weight / 100, 9), weight

    def head(self) -> "Callable[..., Head[Any]]":
        return resolve_name(f"goodtok.tasks.heads.{self.head_path}")


OBJECTS = ("json", "parquet", "records")

TASKS = {
    task.name: task
    for task in (
        Task(
            "ner",
            EntitySentence,
            metrics.entity_f1,
            {"f1": "F1"},
            "tagger:Tagger",
            ("columns", *OBJECTS),
            transformers_class="AutoModelForTokenClassification",
            typical_tokens=25,
            own_tally=metrics.entity_tally,
            lookup=trivial.tag_of_each_word,
        ),
        Task(
            "sa",
            LabelledText,
            metrics.accuracy,
            {"accuracy": "Acc"},
            "classifier:Classifier",
            ("delimited", "lines", "files", *OBJECTS),
            transformers_class="AutoModelForSequenceClassification",
            typical_tokens=80,
            trivial=trivial.commonest_label,
        ),
        Task(
            "qa",
            Question,
            answers.answer_scores,
            {"em": "EM", "f1": "F1"},
            "answerer:Answerer",
            ("squad", *OBJECTS),
            reported_split="dev",
            transformers_class="AutoModelForQuestionAnswering",
            typical_tokens=250,
            own_settings=("stride", "question_length", "answer_length", "answer_characters"),
            trivial=trivial.whole_paragraph,
        ),
        Task(
            "udp",
            ParsedSentence,
            metrics.attachment,
            {"uas": "UAS", "las": "LAS"},
            "parser:Parser",
            ("conllu", *OBJECTS),
            own_settings=("tree_decoding",),
            trivial=trivial.commonest_arc,
            lookup=trivial.arc_of_each_word,
        ),
        Task(
            "pos",
            TaggedSentence,
            metrics.accuracy,
            {"accuracy": "Acc"},
            "tagger:PosTagger",
            ("conllu", "columns", *OBJECTS),
            transformers_class="AutoModelForTokenClassification",
            trivial=trivial.commonest_tag,
            lookup=trivial.tag_of_each_word,
        ),
    )
}


def kind_of(name: str) -> str:
    """In a study, `pos-gsd` names the task `pos` on a further dataset."""
    return name.partition("-")[0]


def task_of(name: str) -> Task:
    return TASKS[kind_of(name)]


def in_table_order(names: Iterable[str]) -> list[str]:
    return sorted(set(names), key=lambda name: (list(TASKS).index(kind_of(name)), name))


def covered(names: Iterable[str], asked: Iterable[str]) -> list[str]:
    """Of a language's tasks, in order. To ask for a task is to ask for all its datasets."""
    wanted = set(asked)
    return in_table_order(name for name in names if wanted & {name, kind_of(name)})


def clean_name(metric: str) -> str:
    """Of the metric on only the examples that have no copy in train."""
    return f"clean_{metric}"


def task_named(name: str) -> Task:
    if name.lower() not in TASKS:
        raise InputError(unknown("task", name, TASKS))
    return TASKS[name.lower()]
