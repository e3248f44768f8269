"""Questions in the layout of SQuAD v1.1, as a bare list of its paragraphs, or in that of MRQA."""

from typing import Any

from goodtok.archives import Blob
from goodtok.config.base import as_list
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import Task
from goodtok.tasks.readers.objects import json_objects, named_rows, plain_answers
from goodtok.tasks.records import Row, Rows


def read_squad(blob: Blob, reading: Reading, task: Task) -> Rows:
    objects, where = json_objects(blob, reading), blob.name
    articles = [value for _, value in objects if not (isinstance(value, dict) and value.keys() == {"header"})]
    if articles and isinstance(articles[0], dict) and articles[0].keys() & {"question", "row"}:
        yield from named_rows(objects, reading, task)
        return
    try:
        # Some files have a lone item in place of a list of one.
        articles = [article for value in articles for article in as_list(value.get("data", value))]
        paragraphs = [part for article in articles for part in as_list(article.get("paragraphs", article))]
        for number, paragraph in enumerate(paragraphs, 1):
            where = f"{blob.name}: paragraph {number}"
            for question in map(_from_mrqa, as_list(paragraph["qas"])):
                if (reading.ids_containing or "") not in str(question["id"]):
                    continue
                where = f"{blob.name}: question {question['id']}"
                if task.labelled and not question["answers"]:
                    raise InputError(
                        f"{where} has no answer; unanswerable questions (SQuAD 2.0) are not supported"
                    )
                given = question["answers"] if task.labelled else []
                if isinstance(given, dict):
                    answers = plain_answers(given, question, where)
                else:
                    answers = [{"text": a["text"], "start": a["answer_start"]} for a in given]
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
