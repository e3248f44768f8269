"""Downloads that goodtok knows beforehand, and those that a study records when it first gets them."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from support import study, write

from goodtok.config.catalog import Checkpoint, Source
from goodtok.errors import InputError
from goodtok.files import read_json
from goodtok.sources import differences, pins
from goodtok.sources.fetch import Access, fetch_file
from goodtok.sources.hub import fetch_checkpoint
from goodtok.sources.wikimedia import fetch_dump
from goodtok.study import setups
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Jobs

PLACE, VOCABULARY, LOCK = (
    Path("resources/x/a"),
    Path("resources/vocab/m/vocab.txt"),
    Path("downloads.lock.json"),
)
MODEL = Checkpoint(hub="lab/m")


def sha256(text):
    return hashlib.sha256(text.encode()).hexdigest()


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def source(server):
    server.files["/a"] = b"old"
    return Source(folder="x", url=server.url, licence="CC0")


def fetched(source, mirror=None):
    fetch_file(source, "a", Access(mirror))
    return PLACE.read_text()


def publish(hub, letter):
    """A commit whose vocabulary is that letter."""
    hub.publish_model("lab/m", letter * 40, write(Path("published/vocab.txt"), letter).parent)


def vocabulary(row=MODEL, mirror=None):
    fetch_checkpoint(row, "tokenizer", Access(mirror))
    return VOCABULARY.read_text()


@pytest.fixture(scope="module")
def papers():
    return Downloads(Jobs(study()))


def test_all_of_the_papers_files_but_three_have_a_checksum_or_a_commit(papers):
    loose = {
        file
        for source, file in papers.files.values()
        if source.url
        and not (pins.of_file(source, file) or re.search(r"/[0-9a-f]{40}\b", pins.address_of(source, file)))
    }
    assert loose == {
        "sber_squad-v1.1.tar.gz",
        "Turkish_Movie_Sentiment.zip",
        "Turkish_Products_Sentiment.zip",
    }


def test_no_pin_has_lost_its_address(papers):
    used = {pins.of_file(*named) for named in papers.files.values()}
    of_examples = [url for url, files in pins.known()["sources"].items() if not used >= {*files.values()}]
    assert of_examples == ["https://raw.githubusercontent.com/piskvorky/gensim/4.4.0/gensim/test/test_data"]


def test_the_pins_are_those_of_the_real_files(papers, mirror):
    real = {
        mirror / path.removeprefix("resources/"): pins.of_file(*row) for path, row in papers.files.items()
    }
    for row, _ in papers.checkpoints.values():
        real[mirror / "vocab" / row.hub.split("/")[1] / "vocab.txt"] = pins.of_checkpoint(row).sha256.get(
            "vocab.txt"
        )
    real = {file: pin for file, pin in real.items() if pin and file.exists()}
    assert real and real == {file: hashlib.sha256(file.read_bytes()).hexdigest() for file in real}


def test_a_row_with_another_address_inherits_no_pin(papers):
    rows = {
        "sources": {"ud-tr-imst": {"url": "https://example.org"}},
        "checkpoints": {"mbert": {"hub": "lab/bert-base-multilingual-cased"}, "berturk": {"revision": "v2"}},
    }
    for catalog, is_pinned in ((papers.layout.catalog, True), (study(catalog=rows).catalog, False)):
        assert bool(pins.checksum_of(catalog.sources["ud-tr-imst"], "tr_imst-ud-dev.conllu")) == is_pinned
        for name in rows["checkpoints"]:
            assert bool(pins.of_checkpoint(catalog.checkpoints[name]).commit) == is_pinned


def test_a_treebank_that_a_language_names_has_the_pins_of_its_address():
    entry = {"name": "Finnish", "treebank": {"ud": "UD_Finnish-TDT", "code": "fi"}}
    source = study(catalog={"languages": {"xx": entry}}).catalog.sources["xx-treebank"]
    assert pins.of_file(source, "fi_tdt-ud-dev.conllu").startswith("bd0460795bc26182")
    assert pins.address_of(source, "a").endswith("/UD_Finnish-TDT/97117935e6ee269ceace84144d752eabbb39f006/a")


@pytest.mark.slow
def test_pins_and_addresses_change_no_digest_and_no_protocol(pinned):
    def digests(**catalog):
        grid = study(languages=["fi"], seeds=[1], catalog=catalog)
        assert grid.protocol.sentences("fi") and not any(setups.departures(grid, one) for one in grid.cells())
        settings = {job.output: job.settings_digest for job in Jobs(grid).selected()}
        return settings, [setups.of_run(grid, cell) for cell in grid.cells()]

    now = digests()
    for section in pinned.values():
        section.clear()
    older = {"url": "https://example.org", "sha256": {"fi_ftb-ud-dev.conllu": "0" * 64}}
    assert digests(sources={"ud-fi-ftb": older, "udpipe-2.4": older}) == now


def test_a_pin_refuses_another_file_unless_the_config_states_that_one(source, pinned):
    pinned["sources"][source.url] = {"a": sha256("right")}
    for mirror in (None, write(Path("mirror/x/a"), "old").parents[1]):
        with pytest.raises(
            InputError, match=f"is {sha256('old')}, expected {sha256('right')}, which goodtok"
        ):
            fetched(source, mirror)
    own = source.changed({"sha256": {"a": sha256("old")}})
    assert fetched(own) == "old" and not list(differences.of_file(own, "a"))


@pytest.mark.parametrize("is_mirrored", [False, True])
def test_a_file_from_before_its_pin_is_kept_and_announced(source, server, pinned, caplog, is_mirrored):
    mirror = write(Path("mirror/x/a"), "old").parents[1] if is_mirrored else None
    fetched(source, mirror)
    LOCK.unlink()  # An older release wrote none.
    PLACE.unlink()
    pinned["sources"][source.url] = {"a": sha256("right")}
    server.requests.clear()
    assert fetched(source, mirror) == "old" and not server.requests
    assert (
        f"not the file that goodtok pins: its SHA-256 is {sha256('old')}, not {sha256('right')}"
        in caplog.text
    )


def test_a_file_that_changed_since_its_first_download_is_announced_until_it_is_accepted(
    source, server, caplog
):
    for _ in range(2):
        fetched(source)
        shutil.rmtree("resources")
    assert not caplog.text
    server.files["/a"] = b"new"
    assert fetched(source) == fetched(source) == "new"
    (told,) = differences.of_file(source, "a")
    assert f"is {sha256('new')}, not {sha256('old')}" in told and told in caplog.text and str(LOCK) in told
    write(LOCK, LOCK.read_text().replace(sha256("old"), sha256("new")))
    assert not list(differences.of_file(source, "a"))
    write(LOCK, json.dumps(read_json(LOCK) | {"format": 2}))
    with pytest.raises(InputError, match="format version 2"):
        fetched(source)


def test_a_later_dump_is_announced(source, server, caplog):
    for date in ("20260101", "20260201"):
        shutil.rmtree("resources", ignore_errors=True)
        server.publish_dump(date, date.encode())
        fetch_dump(source, "xxwiki", "latest", Access())
    assert f"is {sha256('20260201')}, not {sha256('20260101')}" in caplog.text


def test_main_stands_for_the_pinned_commit(hub, pinned, caplog):
    pinned["hub"]["lab/m"] = {"commit": "a" * 40, "sha256": {"vocab.txt": sha256("a")}}
    for letter in "ab":
        publish(hub, letter)
    assert vocabulary() == "a"
    assert vocabulary(MODEL.changed({"revision": "b" * 40})) == "b" and not caplog.text


@pytest.mark.parametrize("checksums", [{}, {"vocab.txt": sha256("b")}])
def test_a_study_keeps_its_first_commit_whatever_is_pinned_later(hub, pinned, checksums):
    publish(hub, "a")
    vocabulary()
    publish(hub, "b")
    pinned["hub"]["lab/m"] = {"commit": "b" * 40, "sha256": checksums}
    hub.requests.clear()
    assert vocabulary() == "a" and not hub.requests
    shutil.rmtree("resources")
    assert vocabulary() == "a"
    (told,) = differences.of_checkpoint(MODEL, "tokenizer")
    assert "is not lab/m as goodtok pins it" in told and f"revision: {'b' * 40}" in told


def test_a_mirrored_checkpoint_that_is_replaced_is_announced():
    mirrored = write(Path("mirror/vocab/m/vocab.txt"), "a")
    vocabulary(mirror=Path("mirror"))
    write(mirrored, "b")
    (told,) = differences.of_checkpoint(MODEL, "tokenizer")
    assert f"vocab.txt is {sha256('b')}, not {sha256('a')}" in told
