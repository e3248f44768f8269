"""A study of one tiny model and one task, with its own copy of the data, for tests that edit it."""

import json
import os
import shutil

from goodtok.study.config import merge
from support import DEMO_DATA, snakemake, write

FILES = ("demowiki-pages-articles.xml", "reviews.csv", "demo-ud-dev.conllu")
CONFIG = {
    **{"languages": ["xx"], "models": ["monomodel-monotok"], "tasks": ["sa"], "seeds": [1]},
    "compute": {"training_threads": 1, "corpus_threads": 1, "compile": False},
    "catalog": {
        "languages": {
            "xx": {
                "name": "Tiny",
                "corpus": {"dump": f"data/{FILES[0]}", "segmenter": "none", "heldout_bytes": 1500},
                "treebank": f"data/{FILES[2]}",
                "datasets": {"sa": {"train": f"data/{FILES[1]}"}},
            }
        },
        "models": {"monomodel-monotok": {"architecture": "tiny"}},
        "tokenizers": {"trained": {"train": {"size": 200}}},
    },
    "recipes": {
        "architectures": {
            "tiny": {"layers": 1, "width": 16, "heads": 2, "feed_forward": 32, "positions": 64}
        },
        "pretraining": {"scratch": {"phases": [{"steps": 4, "length": 32}], "batch": 4}},
        "finetuning": {"default": {"learning_rate": 0.01, "batch": 16, "length": 64, "epochs": 2}},
    },
}
TARGETS = ("scores", "table3")
RESULTS = ("scores.csv", "tokenizer_metrics.csv", "tables/table3.md")


def start(folder, edit=None):
    for name in FILES:
        write(folder / "data" / name, (DEMO_DATA / name).read_bytes())
    configure(folder, edit or {})
    return folder


def configure(folder, edit):
    write(folder / "goodtok.yaml", json.dumps(merge(CONFIG, edit)))


def build(folder, *arguments, **options):
    return snakemake(folder, *(arguments or TARGETS), **options)


def fresh_copy(folder, other):
    """Its config and data, and nothing that was computed."""
    shutil.copytree(folder / "data", other / "data")
    shutil.copy(folder / "goodtok.yaml", other)
    return other


def replace(file, text, age):
    """As mv does. The new file is `age` seconds older than the old one."""
    before = file.stat().st_mtime_ns
    new = write(file.with_name("new"), text)
    os.utime(new, ns=(before, before - age * 10**9))
    new.replace(file)


def trained(folder):
    """Each finished training, with what it recorded. One that ran again would record another time."""
    return {
        file.parts[-3]: file.read_text() for file in folder.glob("results/states/*/result/provenance.json")
    }


def results(folder):
    """With every prediction and loss, which notice a change that a score on a dozen examples may not."""
    files = [
        *(folder / "results" / name for name in RESULTS),
        *folder.glob("results/runs/*/*/*/seed1/**/*.jsonl"),
    ]
    return {str(file.relative_to(folder)): file.read_text() for file in files}
