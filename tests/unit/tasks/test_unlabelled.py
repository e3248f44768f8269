"""What `predict` takes for its examples."""

import gzip
import json

import pandas as pd
import pytest
from support import write

from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tasks.unlabelled import read_unlabelled

TEXTS = ["Marla visited Brindle.", "The ferry, too", "It rested"]
WORDS = [["Marla", "visited", "Brindle", "."], ["The", "ferry", ",", "too"], ["It", "rested"]]
FRAME = pd.DataFrame({"id": range(3), "review": TEXTS})
LINES = FRAME.to_json(orient="records", lines=True)
SENTENCES = {
    "a.csv": FRAME.to_csv(index=False),
    "csv.txt": FRAME.to_csv(index=False),
    "a.tsv": FRAME.to_csv(index=False, sep="\t"),
    "bare.tsv": FRAME.to_csv(index=False, sep="\t", header=False),
    "bare.txt": FRAME.to_csv(index=False, sep="\t", header=False),
    "labelled.tsv": "".join(f"{text}\tpositive\n" for text in TEXTS),
    "a.jsonl": LINES,
    "lines.txt": LINES,
    "a.jsonl.gz": gzip.compress(LINES.encode()),
    "a.json": FRAME.to_json(orient="records"),
    "a.parquet": FRAME.to_parquet(),
    "chat.jsonl": "\n".join(json.dumps({"messages": [{"role": "user", "content": t}]}) for t in TEXTS),
    "a.txt": "\n\n".join(TEXTS),
    "counted.csv": FRAME.assign(tokens=4).to_csv(index=False),
    "form.csv": FRAME.assign(form="web").to_csv(index=False),
    "graded.csv": FRAME.assign(grade=[*"BIB"]).to_csv(index=False),
    "topics.csv": FRAME.assign(topics=[["a", "b"]] * 3).to_csv(index=False),
    "ids.jsonl": FRAME.assign(tokens=[[1, 2]] * 3).to_json(orient="records", lines=True),
    "ids.csv": FRAME.assign(tokens=[[1, 2]] * 3).to_csv(index=False),
}


def token_lines(line, start=""):
    sentences = ("".join(line.format(word, n) + "\n" for n, word in enumerate(words, 1)) for words in WORDS)
    return start + "\n".join(sentences)


TOKENS = {
    "bare.txt": token_lines("{}"),
    "numbered.txt": token_lines("{1}\t{0}"),
    "penn.txt": token_lines("{}\tNN"),
    "tagged.txt": token_lines("{} NOUN"),
    "named.csv": token_lines("{};O", "word;tag\n"),
    "numbers.csv": "Sentence #;Word;Tag\n"
    + "".join(f"Sentence: {n};{word};O\n" for n, words in enumerate(WORDS) for word in words),
    "treebank.txt": token_lines("{1}\t{0}" + "\t_" * 8),
    "lists.txt": "\n".join(json.dumps({"text": "no", "tokens": words}) for words in WORDS),
    "lists.csv": pd.DataFrame({"tokens": WORDS}).to_csv(),
    "lists.parquet": pd.DataFrame({"tokens": WORDS}).to_parquet(),
}


def read(task, path, **reading):
    return read_unlabelled(TASKS[task], path, Reading(**reading))


@pytest.mark.parametrize("name", SENTENCES)
def test_every_container_gives_the_same_examples(tmp_path, name):
    file = write(tmp_path / name, SENTENCES[name])
    assert [example.text for example in read("sa", file)] == TEXTS
    for task in ("ner", "pos", "udp"):
        assert [list(example.words) for example in read(task, file)] == WORDS


@pytest.mark.parametrize("name", TOKENS)
def test_words_that_are_given_stay(tmp_path, name):
    assert [list(example.words) for example in read("ner", write(tmp_path / name, TOKENS[name]))] == WORDS


@pytest.mark.parametrize(
    ("name", "start"), [("a.txt", ""), ("a.tsv", "id\treview\n"), ("b.tsv", "id\tyorum\n")]
)
def test_short_sentences_without_spaces_are_no_tokens(tmp_path, name, start):
    file = write(tmp_path / name, start + "1\t很好\n2\t太小\n3\t不错\n")
    found = read("ner", file, text_column="yorum" if "yorum" in start else None)
    assert ["".join(example.words) for example in found] == ["很好", "太小", "不错"]


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [
        ("a.tsv", "", "s{0}\t{1}"),
        ("a.tsv", "", "{1}\t{0}"),
        ("a.csv", "text,grade\n", "{1},B"),
        ("a.csv", "id,text,tokens\n", "{0},{1},2"),
    ],
)
@pytest.mark.parametrize("texts", [["很好", "太小", "不错"], ["วันนี้อากาศดีมากเลย", "ฉันชอบหนังสือเล่มนี้", "ดี"]])
def test_a_table_of_texts_without_spaces(tmp_path, name, start, line, texts):
    file = write(tmp_path / name, start + "".join(line.format(*row) + "\n" for row in enumerate(texts)))
    assert ["".join(example.words) for example in read("pos", file)] == texts


@pytest.mark.parametrize(
    "text", ["Hello!\nThanks.\n\nYes.\nCome in", "Hello\nThanks\n\nCome in", "很好。\n太小。\n\n今天天气很好"]
)
def test_a_blank_line_makes_no_words_of_sentences(tmp_path, text):
    found = read("pos", write(tmp_path / "a.txt", text))
    assert ["".join(example.words) for example in found] == text.replace(" ", "").split()


def test_a_named_column_wins(tmp_path):
    file = write(tmp_path / "a.csv", FRAME.assign(tokens=[["no", "not"]] * 3).to_csv(index=False))
    assert [list(example.words) for example in read("pos", file, text_column="review")] == WORDS
    file = write(tmp_path / "a.tsv", token_lines("{}\tO", "kelime\ttag\n"))
    assert [list(example.words) for example in read("ner", file, text_column="kelime")] == WORDS
    with pytest.raises(InputError, match="choices are: id, body"):
        read("pos", write(tmp_path / "b.csv", "id,body\nr0,很好\nr1,太小\n"))
    with pytest.raises(InputError, match="no column or key 'body'"):
        read("pos", write(tmp_path / "a.txt", "\n".join(TEXTS)), text_column="body")


def test_a_folder_gives_its_files(tmp_path):
    write(tmp_path / "1.txt.gz", gzip.compress(TEXTS[0].encode()))
    write(tmp_path / "2.md", TEXTS[1])
    write(tmp_path / "3.csv", f"text\n{TEXTS[2]}\n")
    write(tmp_path / "4.png", b"\x89PNG\r\n")
    assert [example.text for example in read("sa", tmp_path)] == TEXTS


@pytest.mark.parametrize("task", ["sa", "pos"])
def test_an_unclear_column_is_asked_for(tmp_path, task):
    file = write(tmp_path / "a.csv", FRAME.rename(columns={"review": "yorum"}).to_csv(index=False))
    with pytest.raises(InputError, match="choices are: id, yorum"):
        read(task, file)
    assert len(read(task, file, text_column="yorum")) == 3
    assert len(read(task, file, format="lines")) == 4


def test_a_row_without_text_keeps_the_others_in_place(tmp_path, caplog):
    file = write(tmp_path / "a.csv", "n,text\n1,So good\n2,\n3,So dull\n")
    assert [(example.id, example.text) for example in read("sa", file)][1:] == [("2", ""), ("3", "So dull")]
    assert [example.id for example in read("pos", file)] == ["1", "3"] and "a.csv:3: skipped" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        "Who?\tMarla rested.\n",
        "id\tquestion\tcontext\n7\tWho?\tMarla rested.\n",
        '{"question": "Who?", "context": "Marla rested."}\n',
    ],
)
def test_questions_need_no_suffix(tmp_path, content):
    (found,) = read("qa", write(tmp_path / "a.txt", content))
    assert (found.question, found.context) == ("Who?", "Marla rested.")
