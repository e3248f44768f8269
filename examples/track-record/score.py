"""How often a trial orders tokenizers as the reference models do. This test was fixed before either was read.

python examples/track-record/score.py REFERENCE_STUDY TRIAL_STUDY
"""

import csv
import json
import math
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import fmean, variance

import yaml

# By label, each seed's bits per byte.
Scores = dict[str, list[float]]
# A row of the trial's verdict.csv.
Pair = dict[str, str]


def read_reference(study: Path) -> tuple[Scores, Scores]:
    """At the target's compute, where each run ends, and at equal text, where its branch does."""
    config = yaml.safe_load(Path(__file__).with_name("reference.yaml").read_text())
    at_compute, at_text = Scores(), Scores()
    for name, row in config["catalog"]["models"].items():
        for seed in config["vary"]["pretraining_seed"]:
            scored = json.loads((study / f"results/bits/hu/{name}-s{seed}.json").read_text())
            at_compute.setdefault(row["label"], []).append(scored["texts"]["hu"]["bits_per_byte"])
            folder = study / f"results/encoders/hu/{name}-s{seed}"
            end = json.loads((folder / "curve.jsonl").read_text().splitlines()[-1])
            branches = json.loads((folder / "provenance.json").read_text()).get("branches", [end])
            at_text.setdefault(row["label"], []).append(branches[0]["bits_per_byte"])
    return at_compute, at_text


def seed_noise(scores: Scores) -> float:
    """The standard deviation of one run, which is also that of the difference of two means of two."""
    return math.sqrt(fmean(map(variance, scores.values())))


def separated(pairs: list[Pair], scores: Scores) -> list[tuple[Pair, str]]:
    """Those that differ by more than twice the noise, each with the better tokenizer."""
    gaps = ((pair, fmean(scores[pair["first"]]) - fmean(scores[pair["second"]])) for pair in pairs)
    return [
        (pair, pair["first" if gap < 0 else "second"])
        for pair, gap in gaps
        if abs(gap) > 2 * seed_noise(scores)
    ]


def ways_to_order(trial: Path) -> dict[str, Callable[[Pair], float]]:
    """Each is negative where it puts the first of a pair ahead."""
    models = json.loads((trial / "results/config.json").read_text())["merged"]["catalog"]["models"]
    tokens = {}
    for file in trial.glob("results/counts/text/*/*.json"):
        label = models[file.parent.name.removesuffix(".causal")]["label"]
        tokens[label] = sum(count for count, _ in json.loads(file.read_text())["tallies"])

    def less(column: str) -> Callable[[Pair], float]:
        return lambda pair: float(pair[f"first_{column}"]) - float(pair[f"second_{column}"])

    return {
        "The trial's verdict": lambda pair: float(pair["compute_ratio"]) - 1,
        "Its twins' quality alone": less("score"),
        "Cost alone": less("cost"),
        "Fewest tokens": lambda pair: tokens[pair["first"]] - tokens[pair["second"]],
        "The bigram table": less("bigram_score"),
    }


def report(reference: Path, trial: Path) -> Iterator[str]:
    with (trial / "results/verdict.csv").open() as file:
        pairs = list(csv.DictReader(file))
    at_compute, at_text = read_reference(reference)
    yield "| Tokenizer | At a 1B model's compute | At equal text |\n|---|--:|--:|"
    for label in sorted(at_compute, key=lambda label: fmean(at_compute[label])):
        yield f"| {label} | {fmean(at_compute[label]):.3f} | {fmean(at_text[label]):.3f} |"
    yield f"| Seed noise | {seed_noise(at_compute):.3f} | {seed_noise(at_text):.3f} |\n"

    truths = [separated(pairs, scores) for scores in (at_compute, at_text)]
    yield "| Pairs ordered rightly by | At a 1B model's compute | At equal text |\n|---|--:|--:|"
    for name, lead in ways_to_order(trial).items():
        right = [sum((lead(pair) < 0) == (best == pair["first"]) for pair, best in own) for own in truths]
        counts = (f"{count} of {len(own)}" for count, own in zip(right, truths, strict=True))
        yield f"| {name} | {' | '.join(counts)} |"
    named = [(pair["winner"], best) for pair, best in truths[0] if pair["winner"]]
    yield (
        f"\nThe trial names a winner in {len(named)} of those {len(truths[0])} pairs, and the reference"
        f" models reverse {sum(winner != best for winner, best in named)} of them."
    )


if __name__ == "__main__":
    print(*report(*map(Path, sys.argv[1:])), sep="\n")
