"""How often the verdict's rule orders vocabulary sizes as the large models of Tao et al. (2024) do.

git clone https://github.com/sail-sg/scaling-with-vocab
python examples/track-record/tao.py scaling-with-vocab
"""

import csv
import json
import math
import sys
from collections import defaultdict
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import numpy as np

from goodtok.config.target import Target
from goodtok.stats.compute import log_compute, slope_of

LARGE_MODELS = 3


class Run(NamedTuple):
    # At each of its checkpoints.
    characters: np.ndarray
    operations: np.ndarray
    bits_per_character: np.ndarray
    characters_per_token: float

    def bits_at(self, amounts: np.ndarray, amount: float) -> float:
        return float(np.interp(math.log(amount), np.log(amounts), self.bits_per_character))


def read_runs(folder: Path) -> dict[float, dict[int, Run]]:
    """By the weights of the layers, and then by the vocabulary's size."""
    rows, runs = defaultdict(list), defaultdict(dict)
    with (folder / "exp_data.csv").open() as file:
        for row in csv.DictReader(file):
            key = float(row["Non_vocab_parameters"]), round(float(row["vocab_size"])), float(row["embed_dim"])
            rows[key].append([float(row[name]) for name in ("num_characters", "FLOPs", "Lossu")])
    for (weights, entries, width), points in rows.items():
        characters, operations, losses = np.array(points).T
        per_token = characters[-1] * 6 * (weights + entries * width) / operations[-1]
        # Their loss is that of a token less that of a guess by its frequency, which is added back.
        file = folder / f"experiments/token_lookup_probabilities_json/tokenid_probabilities_{entries}.json"
        entropy = -sum(share * math.log(share) for share in json.loads(file.read_text()).values() if share)
        runs[weights][entries] = Run(
            characters, operations, (losses + entropy) / per_token / math.log(2), per_token
        )
    return runs


def shares_right(runs: dict[float, dict[int, Run]]) -> dict[str, float]:
    """Each way to order the sizes knows only the smallest models."""
    small = runs[min(runs)]
    text = min(run.characters[-1] for run in small.values())
    ends = ([(end, run.bits_at(run.characters, end)) for end in (text / 3, text)] for run in small.values())
    slope, right = slope_of(ends), defaultdict(list)
    for weights in sorted(runs)[-LARGE_MODELS:]:
        target, truth = Target.named(f"{weights / 1e6}M"), at_equal_compute(runs[weights])
        costs = {n: target.operations_per_token(n) / run.characters_per_token for n, run in small.items()}
        guesses = {
            "The verdict's rule": {
                n: log_compute(costs[n], run.bits_at(run.characters, text), slope) for n, run in small.items()
            },
            "Cost alone": costs,
            "Fewest tokens": {n: -run.characters_per_token for n, run in small.items()},
            "Equal compute at the small size": at_equal_compute(small),
        }
        for name, guess in guesses.items():
            right[name] += [(guess[a] < guess[b]) == (truth[a] < truth[b]) for a, b in combinations(truth, 2)]
    return {name: float(np.mean(hits)) for name, hits in right.items()}


def at_equal_compute(runs: dict[int, Run]) -> dict[int, float]:
    compute = min(run.operations[-1] for run in runs.values())
    return {entries: run.bits_at(run.operations, compute) for entries, run in runs.items()}


if __name__ == "__main__":
    for name, share in shares_right(read_runs(Path(sys.argv[1]))).items():
        print(f"{name}: {share:.1%}")
