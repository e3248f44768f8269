"""Task files of ner, sa and qa, as `goodtok convert` reads them."""

import bz2
import csv
import gzip
import io
import json
import lzma
import random
import tarfile
import zipfile

import pyarrow
import pyarrow.parquet
import pytest
from support import goodtok, json_lines, write

from goodtok import archives
from goodtok.config.datasets import Reading
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tasks.convert import convert_file

SENTENCES = [[("Ada", "B-PER"), ("#", "O"), ('"', "O")], [(",", "O"), (":", "O"), ("Rome", "I-LOC")]]
ENTITIES = [
    {"id": str(n), "words": [w for w, _ in s], "tags": [t for _, t in s]} for n, s in enumerate(SENTENCES, 1)
]
REVIEWS = [("Fine, really; fine", "positive"), ("So dull", "negative"), ("Nice one", "positive")]
LABELLED = [{"id": str(n), "text": text, "label": label} for n, (text, label) in enumerate(REVIEWS, 1)]


@pytest.fixture
def convert(tmp_path):
    def run(task, name, content, *options):
        return json_lines(goodtok("convert", "--task", task, write(tmp_path / name, content), *options))

    return run


def columns(line, between="\n", start=""):
    return start + between.join("".join(line.format(*token) + "\n" for token in s) for s in SENTENCES)


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        columns("{}\t{}"),
        columns("{}  {} ", "\n\n", "# a comment about it\n"),
        "\ufeff" + columns("{}\t{}").replace("\n", "\r\n"),
        columns("ar:{}\t{}"),
        columns("{} NN I-NP {}", start="-DOCSTART- -X- O O\n\n"),
        columns("{}\t{}\tB-NESTED", "\t\t\n<BODY>\t\t\n\t\t\n"),
        columns("{0}\t{0}\tSS\t{1}", "\n## 2\n## The <text:PER>\n", "\ufeff## 1\n"),
        columns("7\t{}\t{}\tO"),
        columns("{1}\t{0}", start="Tag\tToken\n"),
        table([("token", "tag"), *SENTENCES[0], ("", ""), *SENTENCES[1]], delimiter=";"),
        table([*SENTENCES[0], ("", ""), *SENTENCES[1]]),
        table([*SENTENCES[0], ("", ""), *SENTENCES[1]], delimiter="\t"),
        table([*SENTENCES[0], ("", ""), *SENTENCES[1]], delimiter="\t", quoting=csv.QUOTE_ALL),
        columns("{1}\t{0}"),
    ],
    ids=range(14),
)
def test_token_columns(convert, content):
    assert convert("ner", "train", content) == ENTITIES


@pytest.mark.parametrize(
    "content",
    [
        table([("text", "label"), *REVIEWS]),
        table(REVIEWS, delimiter="\t"),
        table([row[::-1] for row in REVIEWS], delimiter="\t"),
        "\ufeff"
        + table(
            [("My reviews", "", ""), (), ("Text ", "LABEL", ""), *((*r, "") for r in REVIEWS)], delimiter=";"
        ),
        table(
            [
                ("id", "Sentiment", "Review"),
                *((7, label.upper(), text) for text, label in REVIEWS),
                ("", "", ""),
            ]
        ),
        table([("content", "polarity"), *REVIEWS], quoting=csv.QUOTE_ALL),
        "content,polarity\n" + "".join(f"{text},{label}\n" for text, label in REVIEWS),
    ],
    ids=range(7),
)
def test_delimited_texts(convert, content):
    assert convert("sa", "reviews.csv", content) == LABELLED


@pytest.mark.parametrize("header", ["label, text\n", ""])
def test_a_space_after_each_comma_is_no_part_of_the_text(convert, header):
    rows = '1, So good\n0, Dull, for 1,000 years\n1, "Fine, ""really"""\n0, So dull\n1, Nice one\n'
    texts = ["So good", "Dull, for 1,000 years", 'Fine, "really"', "So dull", "Nice one"]
    assert [example["text"] for example in convert("sa", "r.csv", header + rows)] == texts


@pytest.mark.parametrize("content", ["label,text\n1, a\n0, b\n", "1\t a\n1\t b\n", "1, a\n0, b\n1,c\n"])
def test_a_texts_own_space_stays(convert, content):
    assert convert("sa", "r.csv", content)[0]["text"] == " a"


@pytest.mark.parametrize("seed", range(30))
def test_whatever_a_csv_writer_saves_is_read_back(convert, seed):
    draw = random.Random(seed)
    rows = [
        ("".join(draw.choices('ab ,;"\n\t#é', k=draw.randint(0, 9))), draw.choice("01")) for _ in range(12)
    ]
    found = convert("sa", "r.csv", table([("text", "label"), *rows], delimiter=draw.choice(",;\t")))
    assert [(example["text"], example["label"]) for example in found] == rows


@pytest.mark.parametrize("texts", [['"Open', "plain", 'shut"'], ['"A" and "B"', "plain"], ['5" disk', ""]])
def test_quotation_marks_in_a_plain_tsv_are_text(convert, texts):
    found = convert("sa", "r.tsv", "label\ttext_a\n" + "".join(f"1\t{text}\n" for text in texts))
    assert [example["text"] for example in found] == texts


def test_an_encoding_is_stated_never_guessed(convert):
    with pytest.raises(InputError, match=r"r\.pos:2: not UTF-8"):
        convert("sa", "r.pos", "iyi\r\nçok\r\n".encode("cp1254"))
    found = convert("sa", "r.pos", "iyi\r\nçok\r\n".encode("cp1254"), "--encoding", "cp1254")
    assert [(example["text"], example["label"]) for example in found] == [("iyi", "pos"), ("çok", "pos")]


def test_named_fields_in_json_and_parquet(convert, tmp_path):
    records = [{"movie": "m", "rating": label, "text": text} for text, label in REVIEWS]
    assert convert("sa", "r.json.gz", gzip.compress(json.dumps(records).encode())) == LABELLED
    assert convert("ner", "own.jsonl", "\n".join(map(json.dumps, ENTITIES))) == ENTITIES
    names = ["O", "B-PER", "I-LOC"]
    rows = [
        {"tokens": row["words"], "ner_tags": [names.index(tag) for tag in row["tags"]]} for row in ENTITIES
    ]
    described = {"info": {"features": {"ner_tags": {"feature": {"names": names}}, "tokens": {"feature": {}}}}}
    parquet = pyarrow.Table.from_pylist(rows, metadata={"huggingface": json.dumps(described)})
    pyarrow.parquet.write_table(parquet, data := io.BytesIO())
    assert convert("ner", "t.parquet", data.getvalue()) == ENTITIES


def test_squad_with_odd_types_and_a_repeated_id(convert):
    asked = {"id": 7, "question": "Who?", "answers": [{"text": "Ada", "answer_start": "1"}]}
    paragraphs = [{"context": "\ufeffAda", "qas": [asked, asked]}]
    wanted = {"question": "Who?", "context": "\ufeffAda", "answers": [{"text": "Ada", "start": 1}]}
    for document in ({"data": [{"paragraphs": paragraphs}]}, paragraphs):
        assert convert("qa", "q.json", json.dumps(document)) == [
            wanted | {"id": name} for name in ("7", "7#2")
        ]


@pytest.mark.parametrize("name", ["all.zip", "all.tar.gz"])
def test_members_of_archives(tmp_path, name):
    for member, text in {
        "pos/2.txt": "b\nc",
        "pos/1.txt": "a",
        "neg/1.txt": "d",
        "pos/._1.txt": "junk",
    }.items():
        write(tmp_path / "top" / member, text)
    with (zipfile.ZipFile if "zip" in name else tarfile.open)(tmp_path / name, "w") as archive:
        for file in (tmp_path / "top").rglob("*.txt"):
            (archive.write if "zip" in name else archive.add)(file, file.relative_to(tmp_path))
    for path in (tmp_path / name, tmp_path / "top"):
        found = convert_file(TASKS["sa"], path, members="pos/*.txt")
        assert [(example.text, example.label) for example in found] == [("a", "pos"), ("b\nc", "pos")]
        with pytest.raises(InputError, match="choose its members"):
            convert_file(TASKS["sa"], path)
    write(tmp_path / name, (tmp_path / name).read_bytes()[:200])
    with pytest.raises(InputError, match="truncated or damaged"):
        convert_file(TASKS["sa"], tmp_path / name, members="*")


def test_input_past_the_limit_is_refused(convert, monkeypatch):
    monkeypatch.setattr(archives, "MAX_BYTES", 100)
    with pytest.raises(InputError, match="more than 100 bytes"):
        convert("sa", "r.csv.gz", gzip.compress(b"a,1\n" * 1000))


@pytest.mark.parametrize(
    ("task", "name", "content", "message"),
    [
        ("ner", "f", "a\tO\nb\tO\nc\n", ":3: expected a token and its tag"),
        ("ner", "f", "a\tO\nb\tPER\n", ":2: 'PER' in column 2 is not a ner tag"),
        ("ner", "f", "\n\n", " holds no examples"),
        ("ner", "f", "sentence_id\tword\ttag\n", " holds no examples"),
        ("sa", "f", "text,label\n,1\n ,0\n", ": every text is empty"),
        ("sa", "f", "text,label\n", " holds no examples"),
        ("sa", "f", "text,label\na,1\nb,\n", ":3: label: must not be empty"),
        ("sa", "f", "text,label\na,1\nb\n", ":3: 1 columns instead of 2"),
        ("sa", "f", "text,label\na,1\nb,1,2\n", ":3: 3 columns, not 2"),
        ("sa", "f", 'text,label\na,1\n"b,1\nc,0\n', ":3: broken quoting"),
        ("sa", "f", "txt,label\na,1\n", ":1: unknown column 'text'; did you mean 'txt'"),
        ("sa", "f", "1,a,1\n2,b,0\n", ":1: no header names a text and a label column"),
        ("sa", "f", "yorum,durum\n" + "some words,1\nother words,0\n" * 9, ":1: is 'durum' a header"),
        ("qa", "f.json", '{"data":\n[}', ":2: not valid JSON"),
        (
            "qa",
            "f.json",
            '[{"context": "", "qas": [{"id": 1, "answers": []}]}]',
            ": question 1 has no answer",
        ),
        ("qa", "f.json", '[{"context": ""}]', ": paragraph 1: the SQuAD layout needs the key 'qas'"),
    ],
)
def test_a_fault_names_its_file_and_place(convert, task, name, content, message):
    with pytest.raises(InputError, match=name + message):
        convert(task, name, content)


def test_every_real_file_gives_its_count(mirror):
    with (mirror / "tasks.tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    options = {
        "turkish_reviews": {"encoding": "cp1254", "keep_blank_lines": True},
        "hard": {"encoding": "utf-16"},
    }
    found = {}
    for row in rows:
        path = mirror / row["path"]
        reading, members = (
            Reading(**options.get(path.parent.name, {})),
            row["split"] if ".tar" in path.name else None,
        )
        found[path, row["split"]] = len(convert_file(TASKS[row["task"]], path, reading, members))
    assert found and found == {(mirror / row["path"], row["split"]): int(row["examples"]) for row in rows}


def test_without_a_header_the_label_is_the_column_that_repeats(convert):
    found = convert("sa", "r.tsv", "很好\tpositive\n太小\tnegative\n不错\tpositive\n")
    assert [example["text"] for example in found] == ["很好", "太小", "不错"]


def test_numbered_columns_neither_gain_a_header_row_nor_lose_examples(convert):
    rows, numbered = "great,1\nbad,0\ncomment,1\n" * 3, ["--text-column", 1, "--label-column", 2]
    assert len(convert("sa", "r.csv", rows, *numbered)) == 9
    assert len(convert("sa", "r.csv", "metin,etiket\n" + rows, *numbered, "--header")) == 9
    with pytest.raises(InputError, match="is 'etiket' a header"):
        convert("sa", "r.csv", "metin,etiket\n" + rows, *numbered)


@pytest.mark.parametrize(("ending", "module"), [("gz", gzip), ("bz2", bz2), ("xz", lzma)])
def test_a_damaged_compressed_file_is_named(convert, ending, module):
    data = module.compress(table(REVIEWS * 50).encode())
    with pytest.raises(InputError, match=rf"r\.csv\.{ending} is truncated or damaged"):
        convert("sa", f"r.csv.{ending}", data[:12] + b"\xff" * 20 + data[32:])
