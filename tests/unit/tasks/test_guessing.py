"""What is guessed about a task file is said in one line, and the readers obey it."""

import logging
from dataclasses import replace

import pytest
from support import write

from goodtok.archives import Blob
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tasks.convert import READERS, convert_file
from goodtok.tasks.guessing import guess_layout
from goodtok.tasks.layout import TaskFile
from goodtok.tasks.unlabelled import read_unlabelled


def task_file(task, name, text):
    return TaskFile(TASKS[task], Blob(name, text.encode()), Reading())


@pytest.mark.parametrize(
    ("read", "task", "name", "content", "said"),
    [
        (
            convert_file,
            "sa",
            "a.csv",
            'My reviews\nLabel;Review\n1;"So good; yes"\n0;So dull\n',
            "delimited, separator ';', header in line 2, quoted cells, text in column 2, label in column 1",
        ),
        (
            convert_file,
            "ner",
            "a",
            "# sent_id = 1\n1\tar:Ada\tB-PER\n2\tar:won\tO\n",
            "columns, separator '\\t', no header, words in column 2, tags in column 3, 1 comment lines,"
            " 'ar:' before every word",
        ),
        (
            convert_file,
            "sa",
            "a.jsonl",
            '{"review": "So good", "stars": 5}\n{"text": "So dull", "stars": 1}',
            "json, text in 'review', label in 'stars', text in 'text'",
        ),
        (convert_file, "sa", "a.pos", "So good\n", "lines, the label 'pos' throughout"),
        (read_unlabelled, "pos", "a.txt", "Ada won.\n\nSo good.\n", "whole texts (lines)"),
        (
            read_unlabelled,
            "pos",
            "a.csv",
            "id,review\n1,Ada won.\n",
            "whole texts (table), separator ',', header in line 1, text in column 2",
        ),
    ],
)
def test_the_log_says_what_was_decided(tmp_path, caplog, read, task, name, content, said):
    caplog.set_level(logging.INFO, "goodtok")
    read(TASKS[task], file := write(tmp_path / name, content), Reading())
    assert [line for line in caplog.messages if "read as" in line] == [f"{file}: read as {said}"]


@pytest.mark.parametrize(
    ("task", "text", "changes", "fields"),
    [
        ("sa", "text,label\na,b\n", {"columns": {"text": 1, "label": 0}}, {"text": "b", "label": "a"}),
        ("sa", 'text,label\n"a",b\n', {"quoting": False}, {"text": '"a"', "label": "b"}),
        ("pos", "a X\nb NOUN\n", {"header_line": 1}, {"words": ["b"], "tags": ["NOUN"]}),
        (
            "sa",
            '{"text": "a", "label": "b"}',
            {"keys": {("text", "label"): {"text": "label", "label": "text"}}},
            {"text": "b", "label": "a"},
        ),
    ],
)
def test_a_reader_obeys_even_a_wrong_layout(task, text, changes, fields):
    file = task_file(task, "a.jsonl" if "keys" in changes else "a", text)
    layout = replace(guess_layout(file), **changes)
    assert [row.fields for row in READERS[layout.format](file, layout)] == [fields]


def test_a_stated_column_may_hold_the_lists(tmp_path):
    file = write(tmp_path / "a.csv", "kelime;etiket\n['Ada', 'won'];['B-PER', 'O']\n")
    (found,) = convert_file(TASKS["ner"], file, Reading(text_column="kelime", label_column="etiket"))
    assert (found.words, found.tags) == (["Ada", "won"], ["B-PER", "O"])


def test_the_line_without_a_tag_is_the_one_that_is_named():
    with pytest.raises(InputError, match="a:2: expected a token and its tag in 2 columns, found 1"):
        guess_layout(task_file("ner", "a", "Ada O\nwon\nit\n"))


def test_a_header_that_only_quoting_would_show_is_asked_for():
    file = task_file("qa", "a.csv", '"question","context"\n"Who?","Ada"\n')
    with pytest.raises(InputError, match="names a column of question"):
        guess_layout(replace(file, reading=Reading(quoting=False)))
