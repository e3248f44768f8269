"""The same documents come out of every container, as they were written."""

import bz2
import csv
import gzip
import io
import json
import lzma
import os
import random
import sys

import pandas as pd
import pyarrow.feather
import pytest
from support import goodtok, json_lines, write

from goodtok.errors import InputError
from goodtok.formats import rows
from goodtok.formats.articles import line_batches
from goodtok.formats.text import read_documents

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

PACKERS = {"": bytes, ".gz": gzip.compress, ".bz2": bz2.compress, ".xz": lzma.compress, ".zst": zstd.compress}
PARTS = [
    *("town", "città", "हिन्दी", "ไทย", "软件", "👩‍💻", "text", "12", "null", "\\n", "#", "{", "]", '"', "'"),
    *(",", ";", "|", " ", "    ", "\t", "\n", "\n\n", "\xa0", "\u2028", "\x85", "\x0c"),
]
TEXTS = ["The town, at last.", "  It is gloomy here", 'A ferry "rested" there']


def drawn_documents(draw, parts=PARTS):
    return ["".join(draw.choices(parts, k=8)) + "a" + draw.choice(parts) for _ in range(draw.randint(1, 12))]


def table(records, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(records)
    return text.getvalue().encode()


def containers(documents, draw):
    """By name, each file's bytes."""
    key = draw.choice(["text", "Text", "content", "review"])
    records = [{"id": n, "url": f"https://example.org/{n}", key: text} for n, text in enumerate(documents)]
    cells = [list(records[0]), *(list(record.values()) for record in records)]
    lines = "".join(
        json.dumps(record, ensure_ascii=draw.random() < 0.5) + "\n" for record in records
    ).encode()
    array = json.dumps(records, indent=draw.choice([None, 2])).encode()
    chats = "\n".join(json.dumps({"messages": [{"role": "user", "content": text}]}) for text in documents)
    return {
        "a.csv": table(cells, delimiter=draw.choice(",;|")),
        "reversed.csv": table([row[::-1] for row in cells], quoting=csv.QUOTE_ALL),
        "alone.csv": table([row[2:] for row in cells]),
        "a.tsv": table(cells, delimiter="\t"),
        "commas.txt": table(cells),
        "tabs": table(cells, delimiter="\t"),
        **dict.fromkeys(("a.jsonl", "lines.json", "lines.txt", "lines"), lines),
        **dict.fromkeys(("a.json", "array"), array),
        "wrapped.json": json.dumps({"version": 1, "data": records}).encode(),
        "strings.json": json.dumps(documents).encode(),
        "chats.jsonl": chats.encode(),
        **dict.fromkeys(("a.parquet", "part-0"), pd.DataFrame(records).to_parquet()),
    }


def saved(folder, documents, draw):
    paths = []
    for name, data in containers(documents, draw).items():
        ending = draw.choice(list(PACKERS))
        paths.append(write(folder / f"{name}{ending}", PACKERS[ending](data)))
    for number, text in enumerate(documents):
        ending = draw.choice(list(PACKERS))
        name = f"files/{number:02}{draw.choice(['.py', '.md', '.HTML'])}{ending}"
        write(folder / name, PACKERS[ending](text.encode()))
        write(folder / f"shards/{number:02}/part.jsonl", json.dumps({"text": text}))
    return [*paths, folder / "files", folder / "shards"]


@pytest.mark.parametrize("seed", range(40))
def test_every_container_gives_the_same_documents(tmp_path, seed):
    draw = random.Random(seed)
    documents = drawn_documents(draw)
    for path in saved(tmp_path, documents, draw):
        assert list(read_documents(path)) == documents, path.name
        assert list(line_batches([path])) == [documents], path.name


@pytest.mark.parametrize("seed", range(2))
def test_every_container_gives_the_same_counts(folders, tmp_path, seed):
    draw = random.Random(seed)
    documents, found = drawn_documents(draw), []
    for number, path in enumerate(saved(tmp_path, documents, draw)):
        goodtok("compare", path, "-t", folders[-1], "--output", output := tmp_path / f"out-{number}.json")
        (result,) = json.loads(output.read_text()).values()
        found.append((result["words"], result["fertility"], result["bytes_per_token"]))
    assert len(set(found)) == 1 and found[0][2] > 0


@pytest.mark.parametrize("seed", range(10))
def test_what_is_read_at_once_does_not_matter(tmp_path, monkeypatch, seed):
    draw = random.Random(seed)
    documents = drawn_documents(draw, [*PARTS, "\r\n", "\r"]) * 20
    monkeypatch.setattr(rows, "SAMPLE_LINES", 13 + seed)
    for name, data in containers(documents, draw).items():
        if "." in name and not name.endswith(".txt"):
            assert list(read_documents(write(tmp_path / name, data))) == documents, name


def test_a_source_file_is_one_document_and_a_plain_one_has_many(tmp_path):
    code = "def f(a):\n\n\tif a:  \n        return 1\n"
    assert list(read_documents(write(tmp_path / "a.py", code))) == [code]
    assert list(read_documents(write(tmp_path / "b.py", "\ufeff" + code.replace("\n", "\r\n")))) == [code]
    for name in ("a.txt", "europarl.cs-en.cs"):
        found = read_documents(write(tmp_path / name, code))
        assert list(found) == ["def f(a):", "\tif a:  ", "        return 1"]


@pytest.mark.parametrize(
    "text",
    [
        "Yes, we came\nNo, we left\nWell, they stayed",
        "First, comment, then vote\nSecond, wait, then count",
        "1990, the mill burnt\n1991, it was built again\n1992, it closed",
        "1,200 people came\n3,400 people left\n5,600 stayed",
        "text\nis what this is\nand no more",
        "{Aside} he said\n{Exit} she said",
        '{"text": "a"}\nis a record of JSON,\nand this is prose about it',
        "{{Infobox}}\n[[Link]]",
        "[1] A note\n[2] Another",
        "\tIndented by a tab\n\tand so is this",
        "Go away.\tVa-t'en !\nCome here.\tViens ici !",
        "你好,世界\n今天,很好\n明天,下雨",
        "a = 1;b = 2\nc = 3;d = 4",
        "PAR1 is a receptor",
        "one,two",
        "1.\tGrind it\n2.\tSift it\n3.\tBake it",
        "(1)\tGrind it\n(2)\tSift it",
        "•\tGrind it\n•\tSift it",
        "MARLA\tWho is it?\nOren\tIt is I\nMARLA\tCome in\nOren\tI will",
    ],
)
def test_prose_is_no_table(tmp_path, text):
    assert list(read_documents(write(tmp_path / "a.txt", text))) == text.split("\n")


def numbered(line, start=""):
    return start + "".join(line.format(number, text) + "\n" for number, text in enumerate(TEXTS))


@pytest.mark.parametrize(
    ("name", "content", "field"),
    [
        ("a.txt", numbered("{}\t{}"), None),
        ("a.txt", numbered("{}\t{}").replace("1", "n/a"), None),
        ("a.tsv", numbered("doc-{}\t{}\tpos"), None),
        ("a.csv", table(enumerate(TEXTS)), None),
        ("a.csv", table([text] for text in TEXTS), None),
        ("a.csv", numbered("{},{}", "id,review\n"), None),
        ("a.csv", numbered("{1}", "Text\n"), None),
        ("a.csv", numbered("{1}", "Exported texts\n\nText\n"), None),
        ("a.csv", numbered("{};{};;", "\ufeffText;;;\n;;;\nID ;TEXT ;;\n") + ";;;\n", None),
        ("a.csv", numbered("{};{}", "sep=;\nExported;today\nid;text\n"), None),
        (
            "a.csv",
            b"id, text\n" + b"".join(b"1, " + table([[t]], quoting=csv.QUOTE_ALL) for t in TEXTS),
            None,
        ),
        ("a.csv", numbered("{0};{1};The title", "id;metin;başlık\n"), "metin"),
        ("a.csv", numbered("{0};{1};The title", "id;metin;başlık\n"), "2"),
        ("a.txt", numbered("{0}\tA title {0}\t{1}"), "3"),
        ("a.parquet", pd.DataFrame({"text": "no", "body": TEXTS}).to_parquet(), "body"),
        ("a.json", "".join(json.dumps({"body": text}, indent=1) for text in TEXTS), "body"),
        ("a.txt", numbered("pos\t{1}"), None),
        ("a.txt", table(["pos", text] for text in TEXTS), None),
        ("a.txt", table(["Marla", text] for text in TEXTS), "2"),
        ("a.txt", numbered("{1}\tLe moulin {0}"), "1"),
        ("a.dat", table([text] for text in ("body", *TEXTS)), "body"),
        ("a.dat", table([text] for text in ("text", *TEXTS)), None),
        ("a.jsonl", "".join(json.dumps({"text": text, "row": {"n": 1}}) + "\n" for text in TEXTS), None),
        ("a.jsonl", "".join(json.dumps({"row": {"text": text}}) + "\n" for text in TEXTS), None),
        *(
            ("a.json", pd.DataFrame({"id": 1, "text": TEXTS}).to_json(orient=orient), None)
            for orient in ("columns", "index", "split", "table")
        ),
    ],
    ids=range(28),
)
def test_tables_as_people_save_them(tmp_path, name, content, field):
    assert list(read_documents(write(tmp_path / name, content), field=field)) == TEXTS


@pytest.mark.parametrize(
    "texts", [['"Open', "plain", 'shut"'], ['"Yes"', "plain"], ['"A" or "B"', '5" disk']]
)
def test_quotation_marks_in_a_plain_tsv_are_text(tmp_path, texts):
    content = "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)
    assert list(read_documents(write(tmp_path / "a.tsv", content))) == texts


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [("a.tsv", "text\n", "{}"), ("a.tsv", "", "{}"), ("a.csv", "", "{}"), ("a.txt", "", "a-1.wav|{}")],
)
def test_quotation_marks_in_one_column_or_between_bars_are_text(tmp_path, name, start, line):
    texts = ["It burnt down.", '"Yes," she said.', '"Go on."', "It was built again."]
    content = start + "".join(line.format(text) + "\n" for text in texts)
    assert list(read_documents(write(tmp_path / name, content))) == texts


def test_a_spaced_table_keeps_the_spaces_within_a_text(tmp_path):
    file = write(tmp_path / "a.csv", 'id, text\n1, Fine, for 1,000 years\n\n2, "So,\ndull"\n3, a,  b\n')
    assert list(read_documents(file)) == ["Fine, for 1,000 years", "So,\ndull", "a,  b"]


def test_records_without_text_are_counted(tmp_path, caplog):
    records = [{"id": 0}, *({"text": text} for text in TEXTS), {"text": float("nan")}, {}]
    assert list(read_documents(write(tmp_path / "a.jsonl", "\n".join(map(json.dumps, records))))) == TEXTS
    assert "skipped 3 records" in caplog.text


def test_an_arrow_file(tmp_path):
    pyarrow.feather.write_feather(pd.DataFrame({"text": TEXTS}), tmp_path / "a.arrow", chunksize=2)
    assert list(read_documents(tmp_path / "a.arrow")) == TEXTS


def test_some_file_must_have_the_field(folders, tmp_path):
    plain = write(tmp_path / "all/a.txt", numbered("{1}"))
    write(tmp_path / "all/b.py", "pass\n")
    for path in (plain, plain.parent):
        with pytest.raises(InputError, match="no column or key 'body'"):
            goodtok("compare", path, "-t", folders[-1], "--field", "body")
        with pytest.raises(InputError, match="no column or key '2'"):
            list(line_batches([path], field="2"))
    records = write(tmp_path / "all/c.jsonl", '{"body": "A mill"}\n')
    assert list(line_batches([plain, records], field="body")) == [[*TEXTS, "A mill"]]
    assert list(line_batches([plain.parent], field="body")) == [[*TEXTS, "pass\n", "A mill"]]


def test_a_chat_is_its_turns(tmp_path):
    parts = [{"type": "image_url", "image_url": {"url": "a.png"}}, {"type": "text", "text": "What is it?"}]
    calling = {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]}
    turns = [{"role": "user", "content": "What is it?"}, {"role": "assistant", "content": "  A mill."}]
    files = {
        "a.jsonl": json.dumps({"id": 1, "messages": [{"role": "user", "content": parts}, calling, turns[1]]}),
        "b.json": json.dumps(
            [{"conversations": [{"from": t["role"], "value": t["content"]} for t in turns]}]
        ),
        "c.parquet": pd.DataFrame({"messages": [turns]}).to_parquet(),
        "d.csv": pd.DataFrame({"messages": [turns]}).to_csv(),
        "e.csv": pd.DataFrame({"messages": [json.dumps(turns)]}).to_csv(index=False),
        "f.csv": pd.read_parquet(io.BytesIO(pd.DataFrame({"messages": [turns]}).to_parquet())).to_csv(),
        "g.jsonl": json.dumps(turns),
        "h.json": json.dumps([turns]),
    }
    chat = "What is it?\n  A mill."
    for name, content in files.items():
        assert list(read_documents(write(tmp_path / name, content))) == [chat], name
    assert list(read_documents(write(tmp_path / "i.jsonl", f"{json.dumps(turns)}\n" * 2))) == [chat] * 2
    file = write(tmp_path / "j.csv", pd.DataFrame({"chosen": [turns], "text": [turns]}).to_csv())
    assert list(read_documents(file, field="chosen")) == [chat]
    assert list(read_documents(file)) == [str(turns)]


def test_a_source_folder(tmp_path, caplog):
    files = {
        "README.md": "# Mill\n\nIt grinds.\n",
        "mill/__init__.py": "",
        "mill/__pycache__/wheel.cpython-311.pyc": b"\xa7\r\r\n\0\0\0\0",
        "mill/logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        "mill/prices.csv": "year,price\n1990,3\n",
        "mill/settings.json": '{\n "speed": 3\n}',
        "mill/wheel.py": "def turn():\n    pass\n" * 3,
        "package-lock.json": json.dumps({"packages": {f"part-{n}": n for n in range(99)}}),
        "notes.txt": "one\n  two\n",
        ".git/config": "[core]\n",
    }
    for name, content in files.items():
        write(tmp_path / name, content)
    assert list(read_documents(tmp_path)) == [files["README.md"], files["mill/wheel.py"], "one", "  two"]
    assert "mill/logo.png, mill/settings.json, package-lock.json" in caplog.text and "pyc" not in caplog.text
    assert "prices.csv:1: which column" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (
            "data.csv",
            "question,answer\nWho is it?,It is I\nAnd he?,He is not\n",
            r"data\.csv:1: .* question, answer",
        ),
        ("data.json", '[{"question": "Who?"}]', r"data\.json: record 1: .* question"),
        ("data.zip", b"PK\x03\x04", r"data\.zip is an archive"),
        ("b.txt", "città".encode("cp1252"), r"b\.txt:1: not UTF-8"),
    ],
)
def test_a_folder_does_not_hide_a_fault_of_its_data(tmp_path, name, content, message):
    write(tmp_path / "README.md", "# Questions\n")
    write(tmp_path / "LICENSE.md", "Take it. " * 99)
    write(tmp_path / "get.sh", "ls\n")
    write(tmp_path / name, content)
    with pytest.raises(InputError, match=message):
        list(read_documents(tmp_path))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id,title,story\n1,A mill,It burnt down\n", ":1: .* choices are: id, title, story"),
        ("a.txt", "id,title,story\n1,A mill,It burnt down\n", ":1: .* choices are: id, title, story"),
        ("a.csv", "review,comment\nGood,I agree\n", ":1: .* choices are: review, comment"),
        ("a.csv", "metin\nÇok iyi\nHiç iyi değil\n", ":1: .* choices are: metin"),
        ("a.csv", "评论,标签\n" + "很好,正面\n太小,负面\n" * 4, ":1: .* choices are: 评论, 标签"),
        ("a.tsv", "1\tA mill\tIt burnt\n2\tA ship\tIt sank\n", r":1: .* 2 \('A mill'\), 3 \('It burnt'\)"),
        ("a", '{"prompt": "a", "reply": "b"}\n', ": record 1: .* choices are: prompt, reply"),
        ("a.parquet", pd.DataFrame({"a": ["x"], "b": ["y"]}).to_parquet(), ": .* choices are: a, b"),
        ("a.xlsx", b"PK\x03\x04\x14\0\0\0", ":1: .* reads plain text, source code, CSV"),
        ("a.zip", b"PK", " is an archive"),
        ("a.parquet", b"PAR1\x15 cut", ": not a whole Parquet"),
        ("a.txt.zst", zstd.compress(b"ok\n" * 99)[:-3], " is truncated or damaged"),
        ("a.txt.zst", b"plain", " is truncated or damaged"),
        ("a.txt", b"ok\n" * 9000 + b"\xe0\n", ":9001: not UTF-8"),
        ("a.txt", '{"text": "a"}\n{"text": "b\n', ":2: not valid JSON"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b"}\n', ":4: not valid JSON"),
        ("a.jsonl", '{"text": 3}\n', ":1: 'text' must be a string or a chat, not int"),
        ("a.jsonl", '{"messages": [{"said": "a"}]}\n', ":1: a chat's turn needs the key content"),
        ("a.csv", 'id,text\n1,"a\n2,b\n', ":2: broken quoting"),
        ("a.csv", "id,text,url\n1,a,b,c\n", ":2: 4 columns, not 3"),
        ("a.csv", "id,text\n1,a\n2\n", ":3: 1 columns instead of 2"),
        ("a.csv", "id,text\n", " holds no text"),
        ("a.jsonl", '{"text": "a"}\n{"body": "b"}\n{"body": "c"}\n', ":2: .* choices are: body"),
        ("a.csv", "id,messages\n1,[{'content': array([])}]\n", ":2: the chat .* save it as JSON Lines"),
    ],
    ids=range(24),
)
def test_what_is_unclear_or_broken_is_named(tmp_path, name, content, message):
    with pytest.raises(InputError, match=name + message):
        list(read_documents(write(tmp_path / name, content)))


def test_a_pipe_is_read_once(tmp_path):
    source, sink = os.pipe()
    with open(sink, "wb") as file:  # noqa: PTH123
        file.write(table([("id", "text"), *enumerate(TEXTS)]))
    assert list(read_documents(tmp_path / f"/dev/fd/{source}")) == TEXTS
    os.close(source)


@pytest.mark.parametrize("lines", [[], ["id,text", "1,a"], ['{"text": "a"}'], ["1\ta b", "\ufeff2\tc\0"]])
def test_the_workflows_own_sentences_are_never_a_table(tmp_path, lines):
    for name in ("heldout.txt", "train.txt"):
        file = write(tmp_path / name, "".join(f"{line}\n\n" for line in lines))
    assert [line for batch in line_batches([file]) for line in batch] == lines


def test_documents_reach_a_causal_corpus_as_written(tmp_path):
    sources = {f"def f{n}():\n    return {n}\n" for n in range(80)}
    for number, source in enumerate(sources):
        write(tmp_path / f"code/{number}.py", source)
    goodtok("divide-documents", tmp_path / "code", "--heldout-bytes", 100, "--output", tmp_path / "out")
    texts = [(tmp_path / f"out/{split}.jsonl").read_text() for split in ("heldout", "train")]
    assert {record["text"] for text in texts for record in json_lines(text)} == sources
