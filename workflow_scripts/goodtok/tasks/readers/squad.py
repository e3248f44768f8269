"""Questions in the layout of SQuAD v1.1, or as a bare list of its paragraphs."""

from goodtok.archives import Blob
from goodtok.errors import InputError
from goodtok.study.datasets import Reading
from goodtok.tasks import Task
from goodtok.tasks.readers.base import Row, Rows
from goodtok.tasks.readers.objects import parse_json


def read_squad(blob: Blob, reading: Reading, task: Task) -> Rows:
    document, where = parse_json(blob.text(reading.encoding), blob.name), blob.name
    try:
        articles = document["data"] if isinstance(document, dict) else document
        paragraphs = [paragraph for article in articles for paragraph in article.get("paragraphs", [article])]
        for number, paragraph in enumerate(paragraphs, 1):
            where = f"{blob.name}: paragraph {number}"
            for question in paragraph["qas"]:
                if (reading.ids_containing or "") not in str(question["id"]):
                    continue
                where = f"{blob.name}: question {question['id']}"
                if not question["answers"]:
                    raise InputError(
                        f"{where} has no answer; unanswerable questions (SQuAD 2.0) are not supported"
                    )
                answers = [{"text": a["text"], "start": a["answer_start"]} for a in question["answers"]]
                fields = {"id": question["id"], "question": question["question"], "answers": answers}
                yield Row(where, fields | {"context": paragraph["context"]})
    except KeyError as error:
        raise InputError(f"{where}: the SQuAD layout needs the key {error}") from None
    except (TypeError, AttributeError):
        raise InputError(f"{where}: not in the SQuAD layout of data, paragraphs, qas and answers") from None
