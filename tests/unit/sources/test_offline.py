"""A study without a network: `plan` lists its downloads, and a script fetches them on another machine."""

import bz2
import gzip
import hashlib
import json
import shutil
from pathlib import Path

import pytest
from support import DEMO_DATA, ROOT, goodtok, run_program, snakemake, study, write

from goodtok.preflight import host
from goodtok.sources.fetch import fetch_file
from goodtok.sources.hub import fetch_checkpoint
from goodtok.sources.records import recorded
from goodtok.sources.wikimedia import fetch_dump
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Jobs
from goodtok.study.wanted import access_of, still_wanted

needs_curl = pytest.mark.skipif(not shutil.which("curl"), reason="needs curl")
CHECKPOINT = ("vocab.txt", "tokenizer_config.json", "config.json", "model.safetensors")
REVIEWS = "a $(touch hit) review's [1].csv"
DUMP = "wikipedia/xxwiki-{}-pages-articles.xml.bz2"


def sha256(data):
    return hashlib.sha256(data).hexdigest()


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")


@pytest.fixture
def config(hub, pinned, tmp_path):
    """It has each kind of download, all from the test's server."""
    hub.publish_dump("20260101", bz2.compress(b"<mediawiki/>"))
    hub.files |= {f"/{REVIEWS}": b"text,label", "/dev.gz": gzip.compress(b"dev")}
    for name in (*CHECKPOINT, "pytorch_model.bin", "README.md"):
        write(tmp_path / "published" / name, "{}" if name.endswith(".json") else name)
    for name in ("pinned", "loose"):
        hub.publish_model(f"lab/{name}", "a" * 40, tmp_path / "published")
    checksums = {name: sha256((tmp_path / "published" / name).read_bytes()) for name in CHECKPOINT}
    pinned["hub"]["lab/pinned"] = {"commit": "a" * 40, "sha256": checksums}
    pinned["sources"][hub.url] = {REVIEWS: sha256(b"text,label")}
    source = {"folder": "sa", "url": hub.url, "licence": "CC0", "remote_names": {"dev.csv.bz2": "dev.gz"}}
    language = {
        **{"name": "X", "monolingual": "lab/loose", "corpus": {"wiki": "xxwiki", "segmenter": "none"}},
        "datasets": {"sa": {"train": REVIEWS, "dev": "dev.csv.bz2", "source": source}},
    }
    return {
        **{"languages": ["xx"], "models": ["mono", "mbert", "monomodel-monotok"], "tasks": ["sa"]},
        "contact": "team@example.org",
        "catalog": {
            "languages": {"xx": language},
            "checkpoints": {"mbert": {"hub": "lab/pinned"}},
            "sources": {"wikimedia": {"url": hub.url, "archive_url": f"{hub.url}/old"}},
        },
    }


def plan(config):
    goodtok("plan", "--configfile", ROOT / "config.yaml", "--config", config, "--output", "results/plan.md")
    return Path("results/plan.md").read_text()


def fill_mirror(succeeds=True):
    """Elsewhere, with nothing but the two files."""
    for name in ("downloads.sh", "downloads.tsv"):
        write(Path("../online", name), Path("results", name).read_bytes())
    return run_program("sh", "downloads.sh", "my mirror", cwd="../online", succeeds=succeeds)


def fetch_from_mirror(config):
    downloads = Downloads(Jobs(study(**config, mirror="../online/my mirror")))
    assert not list(still_wanted(downloads))
    for path in downloads.needed():
        if path in downloads.files:
            fetch_file(*downloads.files[path], access_of(downloads))
        elif corpus := downloads.dumps.get(path):
            source = downloads.layout.catalog.sources[corpus.source]
            fetch_dump(source, corpus.wiki, corpus.dump, access_of(downloads))
        else:
            fetch_checkpoint(*downloads.checkpoints[path], access_of(downloads))


@needs_curl
@pytest.mark.slow
def test_the_plans_script_fills_a_mirror_that_serves_the_whole_study(config, hub, monkeypatch, caplog):
    page = plan(config)
    assert not hub.requests
    address = f"{hub.url}/lab/pinned/resolve/{'a' * 40}/vocab.txt"
    assert f"vocab/pinned/vocab.txt\n      {address}\n      sha256 {sha256(b'vocab.txt')}\n" in page
    assert f"{DUMP.format('latest')}\n      {hub.url}/xxwiki/latest/xxwiki-latest-pages-articles" in page

    monkeypatch.setenv("HF_TOKEN", "secret")
    fill_mirror()
    for path, headers in hub.requests:
        assert headers["Authorization"] == ("Bearer secret" if "lab/loose" in path else None)
        assert ("team@example.org" in headers["User-Agent"]) == ("xxwiki" in path)
        assert not path.endswith((".bin", ".md"))
    hub.requests.clear()
    fill_mirror()
    fetch_from_mirror(config)
    assert not hub.requests and not caplog.text and not list(Path("..").rglob("hit"))

    assert Path("resources/sa", REVIEWS).read_text() == "text,label"
    assert bz2.decompress(Path("resources/sa/dev.csv.bz2").read_bytes()) == b"dev"
    assert recorded(Path("resources", DUMP.format("latest")))["date"] == "20260101"
    for name in ("pinned", "loose"):
        folders = [Path("resources", part, name) for part in ("vocab", "models")]
        assert {file.name for folder in folders for file in folder.iterdir()} == {*CHECKPOINT}
        assert [recorded(folder)["commit"] for folder in folders] == ["a" * 40] * 2
    assert "Downloads to come" not in plan(config)


@needs_curl
@pytest.mark.slow
def test_the_script_leaves_no_broken_download_and_goes_on_when_it_is_run_again(config, hub):
    config["catalog"]["languages"]["xx"]["corpus"]["dump"] = "20200720"
    plan(config)
    whole = dict(hub.files)
    hub.files[f"/{REVIEWS}"] = b"damaged"
    del hub.files[f"/lab/loose/resolve/{'a' * 40}/vocab.txt"]
    del hub.files[f"/lab/pinned/resolve/{'a' * 40}/model.safetensors"]
    said = fill_mirror(succeeds=False)
    failed = ["models/pinned/model.safetensors", f"sa/{REVIEWS}", "vocab/loose", DUMP.format("20200720")]
    assert [line.removeprefix("FAILED: ") for line in said.splitlines() if "FAILED" in line] == failed
    downloads = Downloads(Jobs(study(**config, mirror="../online/my mirror")))
    assert [one.place for one in still_wanted(downloads)] == ["models/pinned/config.json", *failed]

    hub.files = whole | {"/old/xxwiki-20200720/xxwiki-20200720-pages-articles-multistream.xml.bz2": b"old"}
    hub.faults = ["page"]
    assert "gave a web page" in fill_mirror(succeeds=False)
    fill_mirror()
    fetch_from_mirror(config)
    assert Path("resources", DUMP.format("20200720")).read_text() == "old"


@pytest.mark.slow
def test_a_new_pin_reruns_nothing_in_an_existing_study_which_is_told(tmp_path):
    """The first config stands for an older config.yaml, whose only checksum was that of the dev file."""
    for split in ("train", "dev", "test"):
        name = f"mirror/ud/UD_Turkish-IMST/tr_imst-ud-{split}.conllu"
        write(tmp_path / name, (DEMO_DATA / f"demo-ud-{split}.conllu").read_bytes())
    stated = {"tr_imst-ud-dev.conllu": sha256((DEMO_DATA / "demo-ud-dev.conllu").read_bytes())}
    config = {"languages": ["tr"], "models": ["mbert"], "tasks": ["pos"], "mirror": str(tmp_path / "mirror")}
    older = {"catalog": {"sources": {"ud-tr-imst": {"url": None, "sha256": stated}}}}
    write(Path("goodtok.yaml"), json.dumps(config | older))
    snakemake(Path.cwd(), target := "results/datasets/tr/pos")
    Path("downloads.lock.json").unlink()

    write(Path("goodtok.yaml"), json.dumps(config))
    said = snakemake(Path.cwd(), target)
    told = "tr_imst-ud-dev.conllu is not the file that goodtok pins"
    assert "Nothing to be done" in said and told in said and told in plan(config)
    downloads = Downloads(Jobs(study(**config)))
    assert any(told in one.text and one.result == "warning" for one in host.changed_downloads(downloads))
