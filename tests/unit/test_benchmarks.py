"""The benchmarks' machinery. No test here depends on a time."""

import math
import subprocess
import sys

import pytest
import torch
from support import DEMO_DATA

import baselines
import learning
import lineups
import text
import training_step
from goodtok.config.recipes import Architecture
from goodtok.models.adapters import add_adapter, new_adapter
from goodtok.models.forward import encode
from goodtok.models.loading import load_encoder
from goodtok.models.packing import pack_blocks
from race import BASELINE, OURS, race, summarise


def laps(*seconds, **facts):
    return [{"seconds": value, "memory_mb": 5, "units": 10, **facts} for value in seconds]


def test_a_ratio_is_the_median_of_the_rounds_without_the_start():
    found = summarise({OURS: laps(99, 1, 2, 2, flops_per_unit=10), BASELINE: laps(1, 3, 2, 8)}, 120)
    assert (found["ratio"], found["spread"], found["matmul_share"]) == (3, [1, 4], 0.5)
    with pytest.raises(ValueError, match="disagree"):
        summarise({OURS: laps(1, 1, result=1), BASELINE: laps(1, 1, result=2)})


def test_the_time_to_a_mark_is_interpolated_between_whole_runs():
    runs = [learning.Run(10, 2.4), learning.Run(40, 2.2)]
    assert [learning.seconds_to(mark, runs) for mark in (2.5, 2.3, 2.1)] == pytest.approx([10, 20, math.inf])


def test_pruning_gives_the_vocabulary_of_its_baseline(checkpoint):
    inputs = (checkpoint, DEMO_DATA / "demowiki-pages-articles.xml")
    found = race(text.sides(text.prune, *inputs), 1)
    assert found[OURS][1]["result"] == found[BASELINE][1]["result"]


def test_the_trainer_takes_turns_with_goodtok(tmp_path):
    work = training_step.tagging(
        tmp_path, Architecture(layers=2, width=128, heads=2, feed_forward=256), 100, steps=2
    )
    found, objective = race(lineups.tagging(work), 2), work.objective(lineups.SETTINGS[OURS])
    assert len(found[BASELINE]) == 3
    assert found[OURS][1]["units"] == sum(
        item.tokens for batch in work.typical(work.epoch(objective)) for item in batch
    )
    # Although grouping makes its batches very unlike, the baseline's round holds as many tokens as ours.
    grouped = work.typical(baselines._grouped_by_length(objective))
    assert sum(item.tokens for batch in grouped for item in batch) == pytest.approx(
        found[OURS][1]["units"], 0.05
    )


def test_the_baseline_has_our_adapter(checkpoint):
    ours, plain = load_encoder(checkpoint), load_encoder(checkpoint)
    add_adapter(ours, adapter := new_adapter(ours.config, 4))
    for layer, bottleneck in zip(plain.encoder.layer, adapter.layers, strict=True):
        torch.nn.init.normal_(bottleneck.adapter_up.weight)
        layer.output = baselines.AdaptedOutput(layer.output, 32, 4).eval()
        layer.output.adapter.load_state_dict(bottleneck.state_dict())
    ids = torch.arange(5, 25)[None]
    torch.testing.assert_close(
        encode(ours, pack_blocks(ids), torch.arange(20)), plain(ids).last_hidden_state[0]
    )


def test_only_training_imports_torch():
    script = """
import pkgutil, sys, importlib, goodtok
for module in pkgutil.walk_packages(goodtok.__path__, "goodtok."):
    name = module.name.removeprefix("goodtok.")
    if not name.startswith(("__", "encoder.", "models.", "training.", "tasks.heads.")):
        importlib.import_module(module.name)
print(sorted({"torch", "transformers", "goodtok.cli"} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['goodtok.cli']\n"
