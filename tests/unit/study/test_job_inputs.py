"""What a study's jobs read."""

import json
import time

from support import study, write
from support.tiny_study import replace

from goodtok import digests
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Jobs
from goodtok.study.stages import TOKENIZER


def test_a_large_file_is_read_once_and_again_when_it_changes(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / ".snakemake").mkdir()
    reads, read = [], digests.file_digest
    monkeypatch.setattr(digests, "file_digest", lambda file: reads.append(file) or read(file))
    monkeypatch.setattr(digests, "SETTLED_NANOSECONDS", 0)
    file = write(tmp_path / "dump", "a" * 2**20)
    first = digests.content_digest(file)
    assert digests.content_digest(file) == first and len(reads) == 1
    time.sleep(0.05)  # A tick of the file system's clock.
    replace(file, "b" * 2**20, 0)
    assert digests.content_digest(file) != first


def test_fetch_gets_the_vocabulary_whose_text_a_model_must_match():
    grid = study(languages=["tr"], models=["monomodel-mberttok"], vary={"equal": "text"})
    assert "resources/vocab/bert-base-turkish-cased" in Downloads(Jobs(grid)).needed()


def test_words_that_are_keys_of_paths_stay_words_elsewhere(tmp_path):
    labels = {"local": "domestic", "dump": "waste", "mirror": "glass"}
    catalog = {
        "datasets": {"hard": {"labels": labels}},
        "languages": {"tr": {"datasets": {"sa": {"train": "a.csv", "labels": labels}}}},
    }
    grid = study(write(tmp_path / "c.yaml", json.dumps({"catalog": catalog})))
    assert grid.dataset("tr", "sa").labels == labels
    assert labels.items() <= grid.dataset("ar", "sa").labels.items()


def test_a_tekken_file_counts_only_where_it_is_read(tmp_path):
    catalog = {"checkpoints": {"mbert": {"hub": None, "local": str(tmp_path / "own")}}}
    config = write(tmp_path / "c.yaml", json.dumps({"catalog": catalog}))

    def digest_with(tekken):
        write(tmp_path / "own/tekken.json", tekken)
        (given,) = Jobs(study(config)).of(TOKENIZER, "tr", "mbert").inputs
        return digests.content_digest(tmp_path / "own", given.patterns)

    assert digest_with("a") != digest_with("b")
    write(tmp_path / "own/tokenizer.json", "{}")
    assert digest_with("a") == digest_with("b")
