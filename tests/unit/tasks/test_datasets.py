"""The catalog's dataset rows, on small files in their upstream layouts and on real ones."""

import io
import json
import tarfile
import zipfile

import numpy as np
import pyarrow
import pyarrow.parquet
import pytest
from support import json_lines, study, write

from goodtok.config.datasets import Dataset
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tasks.dataset import write_dataset

CATALOG = study().catalog


@pytest.fixture
def build(tmp_path):
    def run(task, row, source=tmp_path):
        is_papers = isinstance(row, str)
        write_dataset(
            TASKS[task], CATALOG.datasets[row] if is_papers else row, source, tmp_path / "out", is_papers
        )
        return {file.stem: json_lines(file.read_text()) for file in (tmp_path / "out").glob("*.jsonl")}

    return run


def archive(path, members):
    members = {name: text.encode() if isinstance(text, str) else text for name, text in members.items()}
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, data in members.items():
                zipped.writestr(name, data)
    else:
        with tarfile.open(path, "w:gz") as tarred:
            for name, data in members.items():
                (info := tarfile.TarInfo(name)).size = len(data)
                tarred.addfile(info, io.BytesIO(data))


def pairs(splits):
    return {name: [(row["text"], row["label"]) for row in rows] for name, rows in splits.items()}


def sizes(splits):
    return [len(splits[name]) for name in ("train", "dev", "test") if name in splits]


def cut(rows):
    first, second = int(0.8 * len(rows)), int(0.9 * len(rows))
    return {"train": rows[:first], "dev": rows[first:second], "test": rows[second:]}


def test_hard_is_shuffled_with_numpys_legacy_seed_and_cut(build, tmp_path):
    ratings = [(1, 2, 4, 5)[n % 4] for n in range(37)]
    lines = ["no\tHotel name\trating\tuser type\troom type\tnights\treview"]
    lines += [f'{n}\tفندق\t{rating}\ta\tb\tc\t"r{n}' for n, rating in enumerate(ratings)]
    archive(tmp_path / "balanced-reviews.zip", {"balanced-reviews.txt": "\r\n".join(lines).encode("utf-16")})
    rows = [(f'"r{n}', str(int(rating > 3))) for n, rating in enumerate(ratings)]
    np.random.seed(1)
    np.random.shuffle(rows)
    assert pairs(build("sa", "hard")) == cut(rows)


def test_yahoo_is_balanced_between_two_shuffles(build, tmp_path):
    records = [
        {"movieName": "m", "rating": (1, 3, 4, 5, 5, 2, 4)[n % 7], "text": f"r\n{n}"} for n in range(70)
    ]
    archive(
        tmp_path / "yahoo-movie-reviews.json.tar.gz", {"data/yahoo-movie-reviews.json": json.dumps(records)}
    )
    np.random.seed(1)
    np.random.shuffle(records)
    rows = [(r["text"].replace("\n", ""), str(int(r["rating"] > 3))) for r in records if r["rating"] != 3]
    rows = [row for n, row in enumerate(rows) if [label for _, label in rows[:n]].count(row[1]) < 20]
    np.random.shuffle(rows)
    assert pairs(build("sa", "yahoo-movies")) == cut(rows)
    assert json.loads((tmp_path / "out/report.json").read_text())["left_out"] == {"drop": 10, "balance": 20}


def test_prosa_is_split_by_class_and_then_thinned(build, tmp_path):
    labels = ["negative", "positive", "positive", "neutral"] * 20
    content = "content,polarity\n2,5,positive\n" + "".join(
        f"r{n},{label}\n" for n, label in enumerate(labels)
    )
    for name in ("data_train_full.csv", "data_testing_full.csv"):
        write(tmp_path / name, content)
    good, bad = (
        [(f"r{n}", v) for n in range(80) if labels[n] == k] for k, v in (("positive", "1"), ("negative", "0"))
    )
    wanted = {"train": good[:36] + bad[:18], "dev": good[36:] + bad[18:], "test": good + bad}
    np.random.seed(1)
    for rows in wanted.values():
        while sum(label == "1" for _, label in rows) > len(rows) / 2:
            np.random.shuffle(rows)
            if rows[0][1] == "1":
                del rows[0]
    assert pairs(build("sa", "prosa")) == wanted


def test_turkish_reviews_are_split_file_by_file(build, tmp_path):
    movies = {f"tr_polarity.{name}": ("çok\r\n" * 18 + "\r\n").encode("cp1254") for name in ("pos", "neg")}
    archive(tmp_path / "Turkish_Movie_Sentiment.zip", movies)
    products = {
        f"{kind}/{name}": "ışık\n" * 9 for kind in ("books", "dvd") for name in ("positive", "negative")
    }
    archive(tmp_path / "Turkish_Products_Sentiment.zip", products)
    splits = build("sa", "turkish-reviews")
    assert sizes(splits) == [2 * 15 + 4 * 7, 2 * 2 + 4, 2 * 2 + 4]
    assert {("çok", "0"), ("çok", "1"), ("ışık", "0"), ("ışık", "1")} <= set(pairs(splits)["train"])


def test_imdb_nsmc_and_rureviews(build, tmp_path):
    folders = ("train/neg", "train/pos", "train/unsup", "test/neg", "test/pos")
    archive(
        tmp_path / "aclImdb_v1.tar.gz",
        {f"aclImdb/{f}/{n}_1.txt": f"{f}<br />" for f in folders for n in range(5)},
    )
    imdb = build("sa", "imdb")
    assert sizes(imdb) == [8, 2, 10] and set(pairs(imdb)["test"]) == {
        ("test/neg<br />", "0"),
        ("test/pos<br />", "1"),
    }
    for split in ("train", "test"):
        write(tmp_path / f"ratings_{split}.txt", "id\tdocument\tlabel\n" + '1\t\t0\n2\t"a ""b"""\t1\n' * 5)
    nsmc = build("sa", "nsmc")
    assert sizes(nsmc) == [8, 2, 10] and set(pairs(nsmc)["test"]) == {("", "0"), ('a "b"', "1")}
    content = "review\tsentiment\n" + '"да\r\nда"\tpositive\nнет\tnegative\nну\tneautral\n' * 5
    write(tmp_path / "women-clothing-accessories.3-class.balanced.csv", content)
    assert set(pairs(build("sa", "rureviews"))["train"]) == {("дада", "1"), ("нет", "0")}


def test_wikiann_and_kmou(build, tmp_path):
    (tmp_path / "tr").mkdir()
    for name in ("train", "validation", "test"):
        rows = pyarrow.Table.from_pylist(
            [{"tokens": list("abcd"), "ner_tags": [0, 1, 4, 5], "langs": ["tr"] * 4}]
        )
        pyarrow.parquet.write_table(rows, tmp_path / f"tr/{name}-00000-of-00001.parquet")
    assert build("ner", "wikiann-tr")["dev"][0]["tags"] == ["O", "B-PER", "I-ORG", "B-LOC"]
    names = ["00002_NER", *(f"EXOBRAIN_NE_CORPUS_{number}" for number in ("002", "009", "010"))]
    members = {
        f"NER-1e5/말뭉치 - 형태소_개체명/{n}.txt": f"\ufeff## 1\n{n}\tx\tNNP\tB-PER\n_\t_\t_\tI-PER"
        for n in names
    }
    archive(tmp_path / "NER.tar.gz", members | {"NER-1e5/other/notes.txt": "no data"})
    found = build("ner", "kmou")
    assert [row["words"] for split in ("train", "dev", "test") for row in found[split]] == [
        [n, "_"] for n in names
    ]


def test_tydiqa_keeps_one_language(build, tmp_path):
    qas = [
        {"id": f"{name}-1", "question": "?", "answers": [{"text": "a", "answer_start": 0}]}
        for name in ("arabic", "finnish")
    ]
    for split in ("train", "dev"):
        write(
            tmp_path / f"tydiqa-goldp-v1.1-{split}.json",
            json.dumps({"data": [{"paragraphs": [{"context": "a", "qas": qas}]}]}),
        )
    assert [row["id"] for row in build("qa", "tydiqa-fi")["dev"]] == ["finnish-1"]


def test_a_wrong_count_and_an_overlap_are_reported(build, tmp_path, caplog):
    write(tmp_path / "a.csv", "text,label\nx,1\ny,0\nz,1\n")
    write(tmp_path / "b.csv", "text,label\nw,1\ny,1\n")
    row = Dataset(source="s", train="a.csv", dev="b.csv", expected={"train": 4, "dev": 2})
    assert sizes(build("sa", row)) == [2, 2]
    assert [record.message.split(": ")[1] for record in caplog.records if record.levelname == "WARNING"] == [
        "train has 3 examples, but 4 are expected.",
        "1 of 2 dev examples also occur in train",
        "1 of 3 examples leave train, since they are copies of dev or test examples",
    ]
    assert json.loads((tmp_path / "out/report.json").read_text())["splits"]["dev"]["also_in_train"] == ["2"]
    reduced = build("sa", row.model_copy(update={"sample": {"dev": 1}}))
    assert pairs(reduced)["train"] == [("x", "1"), ("z", "1")] and len(reduced["dev"]) == 1


def test_a_label_outside_the_mapping_is_never_dropped_silently(build, tmp_path):
    write(tmp_path / "a.csv", "text,label\nx,Positive\ny,postive\n")
    with pytest.raises(InputError, match=r"a\.csv:3: unknown label 'postive'; did you mean 'positive'"):
        build("sa", Dataset(source="s", train="a.csv", labels={"positive": 1, "negative": 0}))


@pytest.mark.parametrize(
    ("task", "name"), [("ner", "finer"), ("sa", "chnsenticorp"), ("qa", "tquad"), ("udp", "ko-gsd")]
)
def test_complete_real_datasets_have_the_sizes_of_table_7(build, mirror, task, name):
    row = CATALOG.datasets[name]
    assert sizes(build(task, name, mirror / CATALOG.sources[row.source].folder)) == list(
        row.expected.values()
    )


def test_a_file_can_overrule_its_datasets_encoding_with_the_default(build, tmp_path):
    write(tmp_path / "a.csv", "text,label\nışık,1\n")
    row = Dataset(
        source="s", train={"file": "a.csv", "read": {"encoding": "utf-8"}}, read={"encoding": "cp1254"}
    )
    assert pairs(build("sa", Dataset.parse(row.as_dict()))) == {"train": [("ışık", "1")]}
