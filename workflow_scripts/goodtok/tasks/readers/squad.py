"""Questions in the layout of SQuAD v1.1, as a bare list of its paragraphs, or in that of MRQA."""

from collections.abc import Iterator
from typing import Any

from goodtok.config.base import as_list
from goodtok.errors import InputError
from goodtok.tasks.layout import FileLayout, TaskFile
from goodtok.tasks.readers.objects import plain_answers, stored_values
from goodtok.tasks.records import Row, Rows


def articles(file: TaskFile, layout: FileLayout) -> Iterator[Any]:
    """Without the header that MRQA's files start with."""
    values = (value for _, value in stored_values(file, layout))
    return (value for value in values if not (isinstance(value, dict) and value.keys() == {"header"}))


def read_squad(file: TaskFile, layout: FileLayout) -> Rows:
    values, where = list(articles(file, layout)), file.name
    try:
        # Some files have a lone item in place of a list of one.
        listed = [article for value in values for article in as_list(value.get("data", value))]
        paragraphs = [part for article in listed for part in as_list(article.get("paragraphs", article))]
        for number, paragraph in enumerate(paragraphs, 1):
            where = f"{file.name}: paragraph {number}"
            for question in map(_from_mrqa, as_list(paragraph["qas"])):
                if (file.reading.ids_containing or "") not in str(question["id"]):
                    continue
                where = f"{file.name}: question {question['id']}"
                given = question["answers"] if file.task.labelled else []
                if given and not isinstance(given, dict):
                    given = [{"text": a["text"], "start": a["answer_start"]} for a in given]
                answers = plain_answers(given, question, where) if file.task.labelled else []
                fields = {"id": question["id"], "question": question["question"], "answers": answers}
                yield Row(where, fields | {"context": paragraph["context"]})
    except KeyError as error:
        raise InputError(f"{where}: the SQuAD layout needs the key {error}") from None
    except (TypeError, AttributeError):
        raise InputError(f"{where}: not in the SQuAD layout of data, paragraphs, qas and answers") from None


def _from_mrqa(question: dict[str, Any]) -> dict[str, Any]:
    if "detected_answers" not in question:
        return question
    answers = [
        {"text": a["text"], "answer_start": a["char_spans"][0][0]} for a in question["detected_answers"]
    ]
    return question | {"id": question.get("id", question.get("qid")), "answers": answers}
