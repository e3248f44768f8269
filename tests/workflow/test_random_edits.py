"""After any edit, a study holds what a fresh build gives, and has repeated no training.

Each kind of edit is checked by a dry run, and three are really run. The draws differ from commit to commit.
pytest prints their seed, and GOODTOK_EDIT_SEED sets it. GOODTOK_EDITS=all really runs every kind.
"""

import os
import random
import re
import shutil
from pathlib import Path

import pytest
from support import DEMO_DATA, edit_seed, planned_jobs
from support.tiny_study import FILES, TARGETS, build, configure, fresh_copy, replace, results, trained

from goodtok.files import read_json
from goodtok.study.config import merge

DUMP, REVIEWS, TREEBANK = FILES
AGES = (1000, 0, -1000)
GATHERING = {"write_table", "export_csv", *TARGETS}
# The rules that must run again from each stage on. The corpus is kept free of all tasks' examples.
FINETUNING = {"finetune_model", "score_run"}
PRETRAINING = {"pretrain_model", *FINETUNING}
TOKENIZER = {"make_tokenizer", "measure_tokenizer", "tokenize_corpus", *PRETRAINING}
CORPUS = {"segment_corpus", *TOKENIZER}
DATASET = {"convert_dataset", *CORPUS}


def setting(key, *values):
    def edit(folder, draw):
        change = draw.choice(values)
        for name in reversed(key.split(".")):
            change = {name: change}
        configure(folder, merge(read_json(folder / "goodtok.yaml"), change))

    return edit


def reworded(name):
    """The file keeps its size, and may keep its date."""

    def edit(folder, draw):
        (file,) = folder.glob(f"data/**/{name}")
        word = "".join(draw.sample("jqxz", 3))
        replace(file, re.sub(r"\b[Tt]he\b", word, file.read_text()), draw.choice(AGES))

    return edit


def touch_the_inputs(folder, draw):
    for file in filter(Path.is_file, list(folder.glob("data/**/*"))):
        replace(file, file.read_bytes(), draw.choice([1000, -1000]))


def move_the_reviews(folder, draw):
    (folder / "data/moved").mkdir()
    (folder / "data" / REVIEWS).rename(folder / "data/moved" / REVIEWS)
    setting("catalog.languages.xx.datasets.sa.train", f"data/moved/{REVIEWS}")(folder, draw)


def delete_an_intermediate(folder, draw):
    shutil.rmtree(folder / "results" / draw.choice(["corpora", "tokens", "encoders"]))


def delete_snakemakes_records(folder, draw):
    shutil.rmtree(folder / ".snakemake")


# The table "What an edit reruns" of docs/running.md. test_reruns.py has its rows on code and on figures.
EDITS = {
    "dump": (reworded(DUMP), {"extract_dump", *CORPUS}),
    "task's file": (reworded(REVIEWS), DATASET),
    "treebank": (reworded(TREEBANK), DATASET),
    "sample": (setting("catalog.languages.xx.datasets.sa.sample.train", *range(30, 60)), DATASET),
    "held-out text": (setting("catalog.languages.xx.corpus.heldout_bytes", 600, 900, 3000, 4000), CORPUS),
    "vocabulary size": (setting("catalog.tokenizers.trained.train.size", *range(150, 190)), TOKENIZER),
    "architecture": (setting("recipes.architectures.tiny.feed_forward", 16, 24, 48), PRETRAINING),
    "pretraining seed": (setting("recipes.pretraining.scratch.seed", *range(100, 200)), PRETRAINING),
    "learning rate": (setting("recipes.finetuning.default.learning_rate", 0.003, 0.005, 0.02), FINETUNING),
    "seeds": (setting("seeds", [1, 2], [1, 3], [1, 7]), FINETUNING),
    "label": (setting("catalog.models.monomodel-monotok.label", "Mine", "Ours"), set()),
    "cluster": (setting("cluster.gpu_partition", "short", "long"), set()),
    "compute": (setting("compute.checkpoint_seconds", 1, 60), set()),
    "touched inputs": (touch_the_inputs, set()),
    "moved input": (move_the_reviews, set()),
    "deleted intermediate": (delete_an_intermediate, set()),
    "deleted records": (delete_snakemakes_records, set()),
}


@pytest.fixture
def folder(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "study", symlinks=True)


@pytest.mark.parametrize("kind", EDITS)
def test_an_edit_plans_the_stages_that_it_changes_and_no_other(folder, kind):
    edit, rules = EDITS[kind]
    edit(folder, random.Random(f"{edit_seed()} {kind}"))
    assert planned_jobs(folder, *TARGETS, "tokenizers").keys() - GATHERING - {"tokenizers"} == rules


def test_a_sequence_of_edits_ends_as_a_fresh_build_and_undoing_it_trains_nothing(folder, tmp_path):
    draw = random.Random(edit_seed())
    kinds = draw_kinds(draw)
    first, needed = results(folder), set(trained(folder))
    for number, kind in enumerate(kinds):
        before, done, (edit, rules) = results(folder), trained(folder), EDITS[kind]
        edit(folder, draw)
        build(folder)
        build(fresh := fresh_copy(folder, tmp_path / f"fresh{number}"))
        assert results(folder) == results(fresh), kinds[: number + 1]
        assert (results(folder) != before) == (bool(rules) or kind == "label"), kinds[: number + 1]
        needed |= trained(fresh).keys()
        assert trained(folder).keys() == needed and done.items() <= trained(folder).items(), kind
    done = trained(folder)
    configure(folder, {})
    for name in FILES:
        (file,) = folder.glob(f"data/**/{name}")
        file.rename(folder / "data" / name)
        replace(folder / "data" / name, (DEMO_DATA / name).read_bytes(), draw.choice(AGES))
    build(folder)
    assert results(folder) == first and trained(folder) == done, kinds


def draw_kinds(draw):
    if os.environ.get("GOODTOK_EDITS") == "all":
        return draw.sample(list(EDITS), len(EDITS))
    costly = [kind for kind, (_, rules) in EDITS.items() if rules]
    kinds = [*draw.sample(costly, 2), draw.choice([kind for kind in EDITS if kind not in costly])]
    return draw.sample(kinds, len(kinds))
