"""After any edit, a study holds what a fresh build gives, and has repeated no training.

CI makes three edits. GOODTOK_EDIT_SEEDS=5 tries five sequences of five.
"""

import os
import random
import re

import pytest
from support import DEMO_DATA, tiny_study
from support.tiny_study import FILES, build, configure, fresh_copy, replace, results, trained

from goodtok.study.config import merge

SETTINGS = [
    lambda draw: {"catalog": {"tokenizers": {"trained": {"train": {"size": draw.choice([150, 170])}}}}},
    lambda draw: {"recipes": {"finetuning": {"default": {"learning_rate": draw.choice([0.003, 0.02])}}}},
    lambda draw: {"recipes": {"pretraining": {"scratch": {"seed": draw.choice([1, 2])}}}},
    lambda draw: {"catalog": {"languages": {"xx": {"corpus": {"heldout_bytes": draw.choice([900, 3000])}}}}},
    lambda draw: {"catalog": {"languages": {"xx": {"datasets": {"sa": {"sample": {"train": 40}}}}}}},
]
AGES = (1000, 0, -1000)
EDITS = 5 if "GOODTOK_EDIT_SEEDS" in os.environ else 3


@pytest.mark.parametrize("seed", range(int(os.environ.get("GOODTOK_EDIT_SEEDS", 1))))
def test_random_edits(tmp_path, seed):
    draw, folder, edits = random.Random(seed), tiny_study.start(tmp_path / "study"), {}
    build(folder)
    first, needed = results(folder), set(trained(folder))
    steps = [*zip(FILES, draw.sample(AGES, len(AGES)), strict=True), *draw.sample(SETTINGS, 2)]
    for number, step in enumerate(draw.sample(steps, EDITS)):
        before, done = results(folder), trained(folder)
        if callable(step):
            configure(folder, edits := merge(edits, step(draw)))
        else:
            file, age = folder / "data" / step[0], step[1]
            replace(file, re.sub(r"\b[Tt]he\b", draw.choice(["zqx", "xzq"]), file.read_text()), age)
        build(folder)
        build(fresh := fresh_copy(folder, tmp_path / f"fresh{number}"))
        assert before != results(folder) == results(fresh), step
        needed |= trained(fresh).keys()
        assert trained(folder).keys() == needed and done.items() <= trained(folder).items(), step
    done = trained(folder)
    configure(folder, {})
    for name in FILES:
        replace(folder / "data" / name, (DEMO_DATA / name).read_bytes(), draw.choice(AGES))
    build(folder)
    assert results(folder) == first and trained(folder) == done
