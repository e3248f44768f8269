"""How often trials order tokenizers as the reference models do. docs/track-record.md explains the test.

python examples/track-record/score.py REFERENCE_STUDY DEFAULT_TRIAL TRIAL_WITH_ALL_TWINS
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
# It is negative where it puts the first of a pair ahead.
Lead = Callable[[Pair], float]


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


def read_pairs(trial: Path) -> list[Pair]:
    with (trial / "results/verdict.csv").open() as file:
        return list(csv.DictReader(file))


def read_tokens(trial: Path) -> dict[str, int]:
    """By label, those of the held-out text."""
    models, tokens = yaml.safe_load((trial / "goodtok.yaml").read_text())["catalog"]["models"], {}
    for file in trial.glob("results/counts/text/*/*.json"):
        label = models[file.parent.name.removesuffix(".causal")]["label"]
        tokens[label] = sum(count for count, _ in json.loads(file.read_text())["tallies"])
    return tokens


def ways_to_order(default: Path, with_all: Path) -> dict[str, tuple[Path, Lead]]:
    """Each with the trial whose pairs it reads."""
    tokens = read_tokens(default)

    def verdict(pair: Pair) -> float:
        return float(pair["compute_ratio"]) - 1

    def less(column: str) -> Lead:
        return lambda pair: float(pair[f"first_{column}"]) - float(pair[f"second_{column}"])

    return {
        "The default trial": (default, verdict),
        "The trial with `--train-all`": (with_all, verdict),
        "Its twins' quality alone": (with_all, less("score")),
        "Cost alone": (default, less("cost")),
        "Fewest tokens": (default, lambda pair: tokens[pair["first"]] - tokens[pair["second"]]),
        "The default trial's bigram table": (default, less("bigram_score")),
        "The other trial's bigram table": (with_all, less("bigram_score")),
    }


def report(reference: Path, default: Path, with_all: Path) -> Iterator[str]:
    at_compute, at_text = read_reference(reference)
    yield "| Tokenizer | At a 1B model's compute | At equal text |\n|---|--:|--:|"
    for label in sorted(at_compute, key=lambda label: fmean(at_compute[label])):
        yield f"| {label} | {fmean(at_compute[label]):.3f} | {fmean(at_text[label]):.3f} |"
    yield f"| Seed noise | {seed_noise(at_compute):.4f} | {seed_noise(at_text):.4f} |\n"

    yield "| Pairs ordered rightly by | At a 1B model's compute | At equal text |\n|---|--:|--:|"
    for name, (trial, lead) in ways_to_order(default, with_all).items():
        truths = [separated(read_pairs(trial), scores) for scores in (at_compute, at_text)]
        right = [sum((lead(pair) < 0) == (best == pair["first"]) for pair, best in own) for own in truths]
        counts = (f"{count} of {len(own)}" for count, own in zip(right, truths, strict=True))
        yield f"| {name} | {' | '.join(counts)} |"

    yield "\n| Trial | Winners named | Of them, by counts | Reversed |\n|---|--:|--:|--:|"
    for name, trial in (("Default", default), ("With `--train-all`", with_all)):
        pairs = separated(read_pairs(trial), at_compute)
        named = [(pair, best) for pair, best in pairs if pair["winner"]]
        counted = sum("by counts" in pair["verdict"] for pair, _ in named)
        wrong = sum(pair["winner"] != best for pair, best in named)
        yield f"| {name} | {len(named)} of {len(pairs)} | {counted} | {wrong} |"


if __name__ == "__main__":
    print(*report(*map(Path, sys.argv[1:])), sep="\n")
