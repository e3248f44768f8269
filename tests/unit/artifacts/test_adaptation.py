"""The verdict on an adaptation, from made-up scores of one run each."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import HOSTILE, build, study, write
from support.causal import RECIPE, RECORD

from goodtok.errors import InputError

ROWS = {"parent": "original", "pretraining": "adapt", "pair": "p"}
TOKENS = {"original": 9000, "control": 9000, "adapted": 3000}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def adaptation(**config):
    catalog = {
        "languages": {"xx": {"name": "Xish", "corpus": {"text": {"New": "/new.txt", "Old": "/old.txt"}}}},
        "models": {
            "original": {"label": "Original", "checkpoint": "old", "tokenizer": "old"},
            "adapted": ROWS | {"label": "Adapted", "tokenizer": "new"},
            "control": ROWS | {"label": "Control", "tokenizer": "old"},
        },
        "tokenizers": {"old": {"checkpoint": "old"}, "new": {"extend": "old", "add": 9}},
        "checkpoints": {"old": {"local": "/old"}},
    }
    recipe = RECIPE | {"new_embeddings": "fvt", "phases": [{"steps": 10, "length": 64}]}
    own = {"languages": ["xx"], "models": ["adapted", "control"], "catalog": catalog}
    own |= {"adaptation": {"model": "adapted", "control": "control"}, "notice": "A notice."}
    return study(**own | {"recipes": {"pretraining": {"adapt": recipe}}} | config)


def verdict(grid, new, old=(1, 1, 1), seed=0):
    """The levels are the original's, the control's and the adapted model's."""
    random = np.random.default_rng(seed)
    hardness = random.normal(0, 0.2, 40)
    for name in grid.evaluated_models("xx", "bits"):
        role, sources = name.partition("-")[0], {}
        for label, levels in (("New", new), ("Old", old)):
            rates = dict(zip(TOKENS, levels, strict=True))[role] + hardness + random.normal(0, 0.02, 40)
            sources[label] = {
                **{"tallies": [[500 * rate, 500] for rate in rates], "bytes": 20_000, "trivial": 5},
                **{"tokens": TOKENS[role], "cut_bytes": 62, "beyond_context": 0, "lost": 0, "losses": ""},
            }
        whole = sources["New"] | {"tallies": sources["New"]["tallies"] + sources["Old"]["tallies"]}
        counts = {label: {"characters": 18_000, "tokens": TOKENS[role]} for label in sources}
        answers = [{"prompt": "Why?", "answer": HOSTILE, "stopped": role != "control"}]
        for file, record in {
            f"bits/xx/{name}.json": {"entries": 400, "texts": {"xx": whole | {"sources": sources}}},
            f"encoders/xx/{name}/provenance.json": RECORD,
            f"encoders/xx/{name}/curve.jsonl": {"step": 10, "loss": 5.0},
            f"generation/xx/{name}.json": {
                "device": "CPU",
                "tokens_per_second": 20,
                "sources": counts,
                "answers": answers,
            },
        }.items():
            write(Path("results", file), json.dumps({"format": 1} | record))
    rows = build("verdict", grid)
    return rows, Path("verdict.md").read_text()


@pytest.mark.parametrize(
    ("new", "old", "first", "winner"),
    [
        ((1.3, 0.9, 1.1), (1, 1, 1), "Keeping the tokenizer is better at this budget.", "Control"),
        (
            (1.3, 1.1, 0.9),
            (1, 1, 1),
            "Adapting is better than keeping the tokenizer at this budget.",
            "Adapted",
        ),
        ((1.3, 1.1, 0.7), (1, 1, 1.1), "at this budget, but it made the model worse on Old.", "Adapted"),
        # The documents alone would show this gap, but another seed might not.
        ((1.3, 1.0, 0.975), (1, 1, 1), "Adapting is not shown to predict better or worse", ""),
    ],
)
def test_the_first_sentence_says_whether_to_keep_the_tokenizer(new, old, first, winner):
    rows, page = verdict(adaptation(), new, old)
    assert first in page.split("\n\n")[1] and rows[0]["winner"] == winner and "A notice." in page


def test_each_source_has_the_three_models_with_their_speed_and_answers():
    _, page = verdict(adaptation(), (1.3, 1.1, 0.9))
    cells = [line.strip("| ").split(" | ") for line in page.splitlines() if line.startswith("|")]
    scores = [
        row
        for row in cells
        if len(row) > 6 and row[1 if len(row) == 8 else 0] in ("Original", "Control", "Adapted")
    ]
    assert [row[-1] for row in scores] == ["40", "40", "120"] * 2
    low, high = (float(bound.replace("−", "-")) for bound in scores[2][-2].split(" to "))
    assert low < -0.4 < high < -0.37
    assert "New: it needs 33.3% of the original" in page and "| Control | no |" in page
    assert HOSTILE not in Path("verdict.html").read_text()


def test_seeds_and_budgets_keep_the_page():
    _, page = verdict(adaptation(budget=[1, 4], vary={"pretraining_seed": [1, 2, 3]}), (1.3, 1.1, 0.9))
    assert page.count("Adapting is better") == 2


def test_a_control_must_keep_the_tokenizer():
    with pytest.raises(InputError, match=r"adaptation\.control: it must be another row"):
        adaptation(adaptation={"model": "control", "control": "adapted"})
