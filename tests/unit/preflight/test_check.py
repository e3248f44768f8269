"""`check` on the submitting host, with a stand-in for every address. test_slurm.py has the cluster's part."""

import re
import shutil
import socket
from pathlib import Path

import pytest
from huggingface_hub import constants
from support import ROOT, goodtok, tiny_study, write

from goodtok.errors import InputError
from goodtok.preflight import host


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch, server):
    monkeypatch.chdir(tiny_study.start(tmp_path))
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    template = "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", server.url + template)


def check(edit):
    tiny_study.configure(Path(), edit)
    files = ["--configfile", ROOT / "config.yaml", "--configfile", "goodtok.yaml"]
    try:
        goodtok("check", *files, "--output", "check.md")
        passed = True
    except InputError:
        passed = False
    page = Path("check.md").read_text()
    failed = dict(re.findall(r"^- \*\*FAILED\*\* (.*?): (.*)", page, re.M))
    assert passed == (not failed) == ("This study can run" in page)
    return failed, page


def with_sources(server, sa, ner, hub):
    datasets = {
        "sa": {"train": "reviews.csv", "source": {"folder": "sa", "licence": "CC0", **sa}},
        "ner": {"train": "names.tsv", "source": {"folder": "ner", "licence": "CC0", **ner}},
    }
    corpus = {"wiki": "xxwiki", "dump": "latest"}
    catalog = {
        "languages": {"xx": {"datasets": datasets, "corpus": corpus, "monolingual": hub}},
        "sources": {"wikimedia": {"url": server.url, "archive_url": None}},
        "checkpoints": {"mbert": {"hub": hub}},
    }
    return {"tasks": ["sa", "ner"], "models": ["mono", "monomodel-monotok"], "catalog": catalog}


def test_a_sound_study_passes_without_a_download(server, checkpoint):
    server.files |= {"/reviews.csv": b"", "/xxwiki/latest/xxwiki-latest-sha1sums.txt": b""}
    server.publish_model("lab/tiny", "a" * 40, checkpoint)
    write(Path("resources/manual/ner/names.tsv"), "")
    failed, page = check(with_sources(server, {"url": server.url}, {"manual": "Ask us."}, "lab/tiny"))
    assert not failed and "1 are at hand, and the addresses of 4 more answer" in page
    assert "a step ran on" in page and [path.name for path in Path("resources").iterdir()] == ["manual"]


def test_every_fault_is_named_at_once_with_its_remedy(server, checkpoint, monkeypatch):
    server.publish_model("lab/gated", "a" * 40, checkpoint)
    server.gated.add("lab/gated")
    usage = shutil.disk_usage(".")._replace(free=10**8)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(host, "is_locked", lambda _: False)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        dead = {"url": f"http://127.0.0.1:{closed.getsockname()[1]}"}
        failed, _ = check(with_sources(server, dead, {"manual": "Ask us."}, "lab/gated"))
    wanted = {
        "Manual download": r"Ask us\. Put it at /.*/resources/manual/ner/names\.tsv",
        "Download into sa": r"does not answer.*`mirror`.*sa/reviews\.csv",
        "Dump of xxwiki": "404.*wiki's name",
        "Hub model lab/gated": "is gated.*HF_TOKEN",
        "Disk": r"has 0\.1 GB free.*--directory",
        "File locks": "another file system",
    }
    assert failed.keys() == wanted.keys() and all(re.search(wanted[name], failed[name]) for name in wanted)


def test_a_mistyped_repository_and_a_missing_input_are_told_apart():
    Path("data/reviews.csv").unlink()
    failed, _ = check({"models": ["mono"], "catalog": {"languages": {"xx": {"monolingual": "lab/typo"}}}})
    assert "no such repository" in failed["Hub model lab/typo"]
    assert "reviews.csv does not exist" in failed["Input"] and "datasets.sa" in failed["Input"]
