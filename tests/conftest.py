import io
import os
import signal
import subprocess
import sys
import tarfile
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
from ruamel.yaml import YAML
from support import DEMO_CONFIG, DEMO_DATA, ROOT, TINY, edit_seed, study
from support.llama_cpp import LlamaCpp
from support.pace import Pace
from support.server import Server

from goodtok.config.catalog import TokenizerTraining
from goodtok.corpus.extract import extract_articles
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.formats.articles import line_batches, write_article
from goodtok.sources.hub import cached_tokenizer
from goodtok.tasks import TASKS
from goodtok.tasks.dataset import write_dataset
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.loading import load_tokenizer

RELEASE = "06e1422"
# Fixtures of tests/workflow/conftest.py. The wheel, `command`, runs the newcomer's demo.
SHARED_STUDIES = ("demo", "tiny", "command", "simulated")
# These groups start first, so that no worker is left alone with one at the end.
SLOWEST = ("demo", "test_slurm", "tiny", "command", "test_workflow", "test_golden", "simulated")
# Tiny models are fastest on one thread. Child processes inherit this, so their sums run in the same order.
os.environ["OMP_NUM_THREADS"] = "1"
# Started in a shell's background, the tests would hand on an ignored Ctrl-C, which no terminal does.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes many seconds, so `make quick` leaves it to `make test`")


def pytest_report_header():
    return f"random edits: GOODTOK_EDIT_SEED={edit_seed()}"


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a finished study go to one worker, which builds it once. Else a file is a group."""

    def group(item):
        return next((name for name in SHARED_STUDIES if name in item.fixturenames), item.path.stem)

    def place(item):
        return SLOWEST.index(group(item)) if group(item) in SLOWEST else len(SLOWEST)

    items.sort(key=place)
    for item in items:
        item.add_marker(pytest.mark.xdist_group(group(item)))


@pytest.fixture(scope="session", autouse=True)
def defaults_are_parsed_once():
    """config.yaml takes over a tenth of a second to parse, and most tests of a study read it."""
    load, defaults = YAML.load, ROOT / "config.yaml"
    parsed = cache(lambda typ: load(YAML(typ=typ, pure=True), defaults))

    def load_once(reader, source):
        return deepcopy(parsed(*reader.typ)) if source == defaults else load(reader, source)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(YAML, "load", load_once)
        yield


@pytest.fixture(scope="session")
def mirror():
    if "GOODTOK_MIRROR" not in os.environ:
        pytest.skip("needs real inputs: set GOODTOK_MIRROR to a mirror folder (docs/development.md)")
    return Path(os.environ["GOODTOK_MIRROR"]).resolve()


@pytest.fixture(scope="session")
def llama_cpp():
    if not (folder := os.environ.get("GOODTOK_LLAMA_CPP")):
        pytest.skip("needs llama.cpp: set GOODTOK_LLAMA_CPP to its programs' folder (docs/development.md)")
    return LlamaCpp(Path(folder))


@pytest.fixture(scope="session")
def mbert_tokenizer(mirror):
    return load_tokenizer(mirror / "vocab/bert-base-multilingual-cased")


@pytest.fixture(scope="session")
def paragraphs(tmp_path_factory):
    path = tmp_path_factory.mktemp("corpus") / "paragraphs.txt"
    with path.open("w", encoding="utf-8") as file:
        for article in extract_articles(DEMO_DATA / "demowiki-pages-articles.xml"):
            write_article(file, article)
    return path


@pytest.fixture(scope="session")
def tokenizer(paragraphs):
    return train_tokenizer(line_batches([paragraphs]), TokenizerTraining(size=200))


@pytest.fixture(scope="session")
def families(paragraphs):
    """A small tokenizer of each family."""
    sizes = {"wordpiece": 200, "bpe": 200, "byte-bpe": 400, "unigram": 150}
    return {
        family: train_tokenizer(line_batches([paragraphs]), TokenizerTraining(size=size, family=family))
        for family, size in sizes.items()
    }


@pytest.fixture(scope="session")
def folders(families, tmp_path_factory):
    root = tmp_path_factory.mktemp("families")
    for family, tokenizer in families.items():
        tokenizer.save(root / family)
    return [root / family for family in families]


@pytest.fixture
def unhurried_init(folders, monkeypatch):
    """`init` times nothing, and takes a small WordPiece for mBERT's."""
    monkeypatch.setattr("goodtok.starters.init.writing.Pace", Pace)
    monkeypatch.setattr("goodtok.starters.init.survey.MBERT", str(folders[0]))


@pytest.fixture(scope="session")
def hub():
    """Finds a real tokenizer's folder. Like the mirror, the hub is only used where real inputs are wanted."""
    if "GOODTOK_MIRROR" not in os.environ:
        pytest.skip("needs real inputs and the hub: set GOODTOK_MIRROR (docs/development.md)")

    def folder(name):
        try:
            return cached_tokenizer(name)
        except InputError as error:
            pytest.skip(str(error))

    return folder


@pytest.fixture(scope="session")
def tokens(tmp_path_factory, tokenizer, paragraphs):
    folder = tmp_path_factory.mktemp("tokens")
    write_shards(tokenizer, {"train": paragraphs, "heldout": paragraphs}, folder)
    return folder


@pytest.fixture(scope="session")
def causal_tokens(tmp_path_factory, families, paragraphs):
    """Shards of the paragraphs as documents, with their tokenizer in the same folder."""
    folder = tmp_path_factory.mktemp("causal-tokens")
    (tokenizer := CausalTokenizer.of(families["byte-bpe"], {})).save(folder)
    write_shards(tokenizer, {"train": paragraphs, "heldout": paragraphs}, folder)
    return folder


@pytest.fixture(scope="session")
def checkpoint(tmp_path_factory, tokenizer):
    """A tiny random BERT with its vocabulary, saved by transformers as hub checkpoints are."""
    import torch
    from transformers import BertConfig, BertForPreTraining

    folder = tmp_path_factory.mktemp("checkpoint")
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokenizer),
        hidden_size=TINY.width,
        num_hidden_layers=TINY.layers,
        num_attention_heads=TINY.heads,
        intermediate_size=TINY.feed_forward,
        max_position_embeddings=TINY.positions,
        # Larger than BERT's, so that attention is far from uniform and a fault in it shows.
        initializer_range=0.1,
    )
    model = BertForPreTraining(config)
    torch.nn.init.normal_(model.cls.predictions.bias)
    model.save_pretrained(folder)
    tokenizer.save(folder)
    return folder


@pytest.fixture(scope="session")
def datasets(tmp_path_factory):
    """The demo's data, with a folder for each task."""
    folder = tmp_path_factory.mktemp("datasets")
    grid = study(DEMO_CONFIG)
    for task in TASKS.values():
        write_dataset(task, grid.dataset("demo", task.name), DEMO_DATA, folder / task.name)
    return folder


@pytest.fixture(params=["cpu", "cuda"])
def device(request):
    import torch

    if request.param == "cuda" and not torch.cuda.is_available():
        pytest.skip("needs a GPU")
    torch.set_float32_matmul_precision("highest")  # An earlier test's training may have allowed TF32.
    return torch.device(request.param)


@pytest.fixture(autouse=True)
def nothing_falls_back_unseen():
    """A test of compiled code would pass on the fallback too."""
    yield
    if compiling := sys.modules.get("goodtok.models.compiling"):
        failures, compiling.failures[:] = list(compiling.failures), []
        assert not failures


@pytest.fixture
def server(monkeypatch):
    """Stands in for every host, the hub included, also for child processes."""
    with Server() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.url)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield running
        running.shutdown()


@pytest.fixture
def release(tmp_path):
    """The files of the last release."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"needs the git history, with commit {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(tmp_path / "release", filter="data")
    return tmp_path / "release"
