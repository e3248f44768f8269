import hashlib
import json
import random
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from support import goodtok, goodtok_command, study, wait_for, write

from goodtok.errors import InputError
from goodtok.paths import hub_folder
from goodtok.sources import download
from goodtok.study.jobs import Jobs
from goodtok.study.stages import SEGMENTER

BODY = random.Random(0).randbytes(900_000)
PLACE = Path("resources/things/a file.bin")


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    (tmp_path / "study").mkdir()
    monkeypatch.chdir(tmp_path / "study")
    monkeypatch.setattr(download, "FIRST_WAIT_SECONDS", 0)


@pytest.fixture
def fetch(server):
    server.files["/a file.bin"] = BODY

    def run(*options, checked=BODY):
        sums = {"a file.bin": hashlib.sha256(checked).hexdigest()} if checked else {}
        source = {"folder": "things", "url": server.url, "licence": "CC0", "sha256": sums}
        goodtok("fetch-file", "a file.bin", "--source", source, *options)
        return PLACE.read_bytes()

    return run


def record_of(place):
    return json.loads(Path(f"{place}.source.json").read_text())


def test_a_download_names_itself_and_is_recorded(fetch, server):
    assert fetch("--contact", "team@example.org") == BODY
    ((_, headers),) = server.requests
    assert headers["User-Agent"].startswith("goodtok-bot/") and "(team@example.org)" in headers["User-Agent"]
    assert record_of(PLACE)["sha256"] == hashlib.sha256(BODY).hexdigest()
    assert record_of(PLACE)["licence"] == "CC0"


def test_a_download_resumes_for_as_long_as_it_makes_progress(fetch, server):
    server.faults = ["cut", 503, 429] + ["cut"] * 8
    assert fetch() == BODY
    starts = [int(headers.get("Range", "bytes=0-")[6:-1]) for _, headers in server.requests]
    assert starts == sorted(starts) and starts[-1] > len(BODY) / 2


def test_a_server_without_ranges_is_read_from_the_start(fetch, server):
    server.ranges, server.faults = False, ["cut"]
    assert fetch() == BODY


@pytest.mark.parametrize("new_body", [BODY, BODY[::-1]], ids=["same", "changed"])
def test_a_failed_download_leaves_no_file_and_is_never_joined_to_another(fetch, server, new_body):
    server.faults = ["cut"] + [503] * 5
    with pytest.raises(InputError, match="gave up after 6 tries"):
        fetch()
    assert not list(Path().rglob("a file.bin"))
    server.files["/a file.bin"] = new_body
    assert fetch(checked=None) == new_body
    assert "Range" in server.requests[-1][1]


def test_a_missing_file_is_not_retried(fetch, server):
    server.files.clear()
    with pytest.raises(InputError, match="answered 404"):
        fetch()
    assert len(server.requests) == 1


def test_a_wrong_checksum_is_refused(fetch):
    with pytest.raises(InputError, match="checksum is"):
        fetch(checked=b"other")
    assert not list(Path().rglob("a file.bin"))


def test_the_mirror_comes_first_and_is_checked_too(fetch, server, tmp_path):
    write(tmp_path / "mirror/things/a file.bin", b"mirrored")
    assert fetch("--mirror", tmp_path / "mirror", checked=b"mirrored") == b"mirrored"
    with pytest.raises(InputError, match=r"mirror/things/a file\.bin: the sha256"):
        fetch("--mirror", tmp_path / "mirror")
    assert not server.requests


def test_a_download_survives_a_deleted_output_and_a_moved_study(fetch, server, tmp_path):
    fetch()
    PLACE.unlink()
    assert fetch() == BODY and len(server.requests) == 1
    (tmp_path / "study").rename(tmp_path / "moved")
    assert (tmp_path / "moved" / PLACE).read_bytes() == BODY


def test_a_study_can_be_its_own_mirror(fetch):
    fetch()
    assert fetch("--mirror", Path("resources").absolute()) == BODY


def fetch_dump(server, version):
    source = {"folder": "wikipedia", "url": server.url, "archive_url": f"{server.url}/old", "licence": "CC"}
    goodtok("fetch-dump", "xxwiki", version, "--source", source)
    return Path(f"resources/wikipedia/xxwiki-{version}-pages-articles.xml.bz2")


def test_latest_is_resolved_once_and_recorded(server):
    server.publish_dump("20260101", b"january")
    fetch_dump(server, "latest").unlink()
    server.publish_dump("20260201", b"february")
    server.requests.clear()
    place = fetch_dump(server, "latest")
    assert place.read_bytes() == b"january" and record_of(place)["date"] == "20260101"
    assert fetch_dump(server, "20260101").read_bytes() == b"january"
    assert not server.requests
    assert fetch_dump(server, "20260201").read_bytes() == b"february"


@pytest.mark.parametrize("has_index", [True, False])
def test_latest_is_the_run_before_one_that_has_only_begun(server, has_index):
    this_month = datetime.now(UTC).replace(day=1)
    old, new = (
        ("20200304", "20200322")
        if has_index
        else (f"{this_month - timedelta(1):%Y%m}20", f"{this_month:%Y%m}01")
    )
    server.publish_dump(old, b"finished")
    begun = f"{'0' * 40}  xxwiki-{new}-site_stats.sql.gz\n".encode()
    server.files |= {f"/xxwiki/{version}/xxwiki-{version}-sha1sums.txt": begun for version in (new, "latest")}
    if has_index:
        server.files["/xxwiki/"] = f'<a href="{old}/">{old}/</a> <a href="{new}/">{new}/</a>'.encode()
    fetch_dump(server, "latest").unlink()
    with pytest.raises(InputError, match="not finished yet"):
        fetch_dump(server, new)
    server.publish_dump(new, b"finished later")
    place = fetch_dump(server, "latest")
    assert place.read_bytes() == b"finished" and record_of(place)["date"] == old


def test_a_server_that_asks_for_a_pause_gets_it(fetch, server, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    server.faults = [(429, {"Retry-After": "86400"})]
    with pytest.raises(InputError, match="try again later"):
        fetch()
    server.faults = [(429, {"Retry-After": "90"}), (503, {"Retry-After": "soon"})]
    assert fetch() == BODY and pauses == [90, 0]


def test_a_host_gets_three_connections_at_most(server, monkeypatch):
    open_now, most = set(), []

    def transfer(self):
        open_now.add(self)
        wait_for(lambda: len(open_now) >= 3 or most)
        time.sleep(0.2)
        most.append(len(open_now))
        open_now.remove(self)
        self.partial.touch()

    monkeypatch.setattr(download._Transfer, "complete", transfer)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: download.download(f"{server.url}/{name}", Path(name)), "abcdef"))
    assert max(most) == 3


def test_a_treebank_may_have_several_train_files(server):
    treebank = {"ud": "UD_Russian-SynTagRus", "release": "2.12", "splits": ["train-a", "train-b", "dev"]}
    entry = {"name": "Russian", "treebank": treebank, "corpus": {"wiki": "ru"}}
    grid = study(languages=["ru"], catalog={"languages": {"ru": entry}})
    inputs = Jobs(grid).of(SEGMENTER, "ru-segmenter").inputs
    assert [Path(given.path).name for given in inputs] == [
        f"ru_syntagrus-ud-train-{part}.conllu" for part in "ab"
    ]
    with pytest.raises(InputError, match="train-a, train-b"):
        goodtok(
            "fetch-file",
            "x-ud-train.conllu",
            "--source",
            {"folder": "ud", "url": server.url, "licence": "CC"},
        )


def test_a_dump_is_checked_against_its_listing(server):
    server.publish_dump("20260101", b"january")
    server.files["/xxwiki/20260101/xxwiki-20260101-pages-articles.xml.bz2"] = b"janu"
    with pytest.raises(InputError, match="sha1 checksum"):
        fetch_dump(server, "latest")


def test_a_deleted_dump_is_sought_in_the_archive(server):
    with pytest.raises(InputError, match="Wikimedia deletes old dumps"):
        fetch_dump(server, "20200720")
    server.files["/old/xxwiki-20200720/xxwiki-20200720-pages-articles-multistream.xml.bz2"] = b"old"
    assert fetch_dump(server, "20200720").read_bytes() == b"old"


def test_vocabulary_and_weights_come_from_one_recorded_revision(server, checkpoint):
    def fetch_part(part):
        subprocess.run(
            goodtok_command("fetch-checkpoint", part, "--checkpoint", {"hub": "lab/tiny"}), check=True
        )

    server.publish_model("lab/tiny", "a" * 40, checkpoint)
    fetch_part("tokenizer")
    assert not any("safetensors" in path for path, _ in server.requests)
    server.publish_model("lab/tiny", "b" * 40, checkpoint)
    fetch_part("weights")
    assert (
        record_of("resources/vocab/tiny")["commit"]
        == record_of("resources/models/tiny")["commit"]
        == "a" * 40
    )
    server.requests.clear()
    shutil.rmtree("resources/models/tiny")
    fetch_part("weights")
    assert not server.requests
    weights = Path("resources/models/tiny/model.safetensors")
    assert weights.read_bytes() == (checkpoint / "model.safetensors").read_bytes()


def test_a_web_page_is_not_taken_for_the_file(fetch, server):
    server.faults = ["page"]
    with pytest.raises(InputError, match="gave a web page"):
        fetch(checked=None)
    assert fetch(checked=None) == BODY


def test_a_kept_download_is_credited_to_the_url_that_it_came_from(fetch, server, caplog):
    fetch(checked=None)
    first, server.url = f"{server.url}/a%20file.bin", f"{server.url}/moved"
    fetch(checked=None)
    assert record_of(PLACE)["url"] == first and "delete it to download" in caplog.text


@pytest.mark.parametrize("wanted", [{"hub": "bob/bert"}, {"hub": "alice/bert", "revision": "v2"}])
def test_a_mirrored_checkpoint_of_another_owner_or_revision_is_refused(tmp_path, wanted):
    write(tmp_path / "mirror/vocab/bert/vocab.txt", "a")
    write(
        tmp_path / "mirror/vocab/bert.source.json",
        json.dumps({"hub": "alice/bert", "revision": "main", "commit": "a1"}),
    )
    fetch = ["fetch-checkpoint", "tokenizer", "--mirror", tmp_path / "mirror", "--checkpoint"]
    with pytest.raises(InputError, match="holds alice/bert at main"):
        goodtok(*fetch, wanted)
    goodtok(*fetch, {"hub": "alice/bert", "revision": "a1"})
    assert record_of("resources/vocab/bert")["commit"] == "a1"


def fetched(part, *options):
    """The names in the folder of lab/chat's part. The hub's client reads its address when it is imported."""
    command = goodtok_command("fetch-checkpoint", part, "--checkpoint", {"hub": "lab/chat"}, *options)
    subprocess.run(command, check=True)
    return {file.name for file in Path("resources", hub_folder("lab/chat", part)).iterdir()}


def test_a_chat_models_settings_are_fetched_even_if_a_mirrored_download_lacks_them(
    server, tmp_path, monkeypatch
):
    tokenizer = {"tekken.json", "config.json", "chat_template.jinja", "chat_template.json"}
    weights = {"config.json", "model.safetensors", "generation_config.json"}
    for name in (*tokenizer, *weights, "README.md"):
        write(tmp_path / "published" / name, name)
    server.publish_model("lab/chat", "a" * 40, tmp_path / "published")
    assert (fetched("tokenizer"), fetched("weights")) == (tokenizer, weights)

    mirror = Path("resources").resolve()
    for file in [*mirror.rglob("generation_config.json")]:
        file.unlink()
    server.requests.clear()
    (tmp_path / "new").mkdir()
    monkeypatch.chdir(tmp_path / "new")
    assert fetched("weights", "--mirror", mirror) == weights
    asked = {Path(path).name for path, _ in server.requests}
    assert asked & weights == {"generation_config.json"}
