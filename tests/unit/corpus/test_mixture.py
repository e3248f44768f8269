"""Labelled sources with weights: on the command line, in a config, and as a corpus."""

import tracemalloc
from collections import Counter
from pathlib import Path

import pytest
from support import goodtok, json_lines, study, write
from support.mixtures import documents, three_sources, write_source

from goodtok.commands.mixtures import files_and_mixing
from goodtok.config.mixture import Mixing
from goodtok.corpus.mixture import Mixture, read_heldout
from goodtok.errors import InputError
from goodtok.study.jobs import Jobs
from goodtok.study.stages import DOCUMENTS, EXTRACTION


def mixing_of(*sources, weights=()):
    return files_and_mixing(list(map(Path, sources)), weights)[1]


def shares_of(*weights):
    return mixing_of("A=a.txt", "b.jsonl.gz", "c", weights=weights).shares({"A": 100, "b": 100, "c": 300})


def test_weights_are_shares_of_the_bytes():
    assert shares_of() == pytest.approx({"A": 0.2, "b": 0.2, "c": 0.6})
    for given in ("A=0.6", "a=60%", " A = .6", "a.txt=0.6"):
        assert shares_of(given) == pytest.approx({"A": 0.6, "b": 0.1, "c": 0.3})
    assert shares_of("A=2", "b=1", "c=1") == {"A": 0.5, "b": 0.25, "c": 0.25}


@pytest.mark.parametrize(
    ("weights", "message"),
    [
        (["A=3"], "leave no share for b, c"),
        (["d=0.1"], "unknown source 'd'"),
        (["0.5"], "expected LABEL=SHARE"),
        *(([f"A={share}"], "a number above 0") for share in ("0", "-1", "nan", "inf", "half", "0,5")),
        (["A=0.1", "a=0.2"], "has a weight already"),
    ],
)
def test_a_wrong_weight_is_explained(weights, message):
    with pytest.raises(InputError, match=message):
        shares_of(*weights)


def test_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "language=th/a.txt", "x")
    assert mixing_of("a.txt", "language=th") is None
    assert mixing_of("Code=src", "Code=lib", "x/train.txt", "y/train.txt").sources == [
        *("Code", "x/train.txt", "y/train.txt")
    ]


def divide(folder, files, weights, *options):
    mixture = {"labels": list(files), "weights": weights}
    arguments = ("--mixture", mixture, "--heldout-bytes", 30_000, "--output", folder, *options)
    goodtok("divide-documents", *files.values(), *arguments)
    return json_lines((folder / "train.jsonl").read_text()), read_heldout(folder / "heldout.jsonl")


def test_a_sample_has_the_shares_and_none_of_the_heldout_text(tmp_path, caplog):
    files, weights = three_sources(tmp_path, 2000), {"latin": 0.6, "cyrillic": 0.3, "thai": 0.1}
    train, heldout = divide(tmp_path / "one", files, weights, "--sample-bytes", 600_000)
    sizes = Counter()
    for row in train:
        sizes[row["source"]] += len(row["text"].encode())
    assert {label: size / 600_000 for label, size in sizes.items()} == pytest.approx(weights, abs=0.03)
    assert {own.label: own.share for own in heldout} == pytest.approx(weights)
    for own in heldout:
        assert len(own.documents) >= 30 and set(own.documents) < set(documents(own.label, 2000))
        assert not set(own.documents) & {row["text"] for row in train}
    assert "repeated" not in caplog.text
    assert divide(tmp_path / "two", files, weights, "--sample-bytes", 600_000) == (train, heldout)


def test_a_small_source_repeats_with_a_warning(tmp_path, caplog):
    files = {
        "latin": write_source(tmp_path / "a.jsonl", documents("latin", 2000)),
        "thai": write_source(tmp_path / "b.jsonl", documents("thai", 150)),
    }
    train, _ = divide(tmp_path / "out", files, {"thai": 0.5})
    times = Counter(row["text"] for row in train if row["source"] == "thai")
    assert max(times.values()) - min(times.values()) <= 1 < min(times.values())
    assert "thai has" in caplog.text and "to fill its share of 50%" in caplog.text
    assert "latin has" not in caplog.text


def test_a_source_of_one_document_is_cut_into_passages(tmp_path):
    files = {"book": write(tmp_path / "book.md", text := "\n".join(documents("latin", 300)))}
    train, (heldout,) = divide(tmp_path / "out", files, {})
    assert len(heldout.documents) >= 30 and all(passage in text for passage in heldout.documents)
    assert sum(len(row["text"]) for row in train) > 0.8 * len(text)
    with pytest.raises(InputError, match="note has only 2 bytes"):
        divide(tmp_path / "less", files | {"note": write(tmp_path / "note.txt", "hi")}, {})


def test_memory_does_not_grow_with_a_source(tmp_path):
    def peak(count):
        file = write(tmp_path / "text.txt", "".join(f"{number} {'word ' * 60}\n" for number in range(count)))
        tracemalloc.start()
        mixture = Mixture([file], Mixing(labels=["a"]), 20_000, "utf-8", None)
        assert 50 < sum(1 for _ in mixture.training_text("a", 30_000)) < 200
        found = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return found

    assert peak(20_000) < 1.2 * peak(4000)


def test_a_studys_corpus_may_be_a_mixture(tmp_path):
    corpus = "{text: {English: en.txt, Code: [src, lib]}, weights: {Code: 0.3}}"
    config = "languages: [xx]\nmodels: [monomodel-monotok]\n"
    config += f"catalog: {{languages: {{xx: {{name: X, corpus: {corpus}}}}}}}"
    jobs = Jobs(study(write(tmp_path / "goodtok.yaml", config)))
    divided = jobs.of(DOCUMENTS, "xx")
    assert [given.path for given in divided.inputs] == [
        str(tmp_path / name) for name in ("en.txt", "src", "lib")
    ]
    assert divided.options["mixture"] == Mixing(labels=["English", "Code", "Code"], weights={"Code": 0.3})
    # Masked models get the same mixture.
    assert set(jobs.of(EXTRACTION, "xx").earlier()) == {divided}
    with pytest.raises(InputError, match="unknown source 'code'"):
        study(write(tmp_path / "goodtok.yaml", config.replace("{Code: 0.3}", "{code: 0.3}")))
