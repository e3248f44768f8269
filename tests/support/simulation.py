"""A finished study without any training: made-up examples, and predictions about as good as the paper's."""

import json
from contextlib import chdir
from pathlib import Path

import numpy as np

from goodtok import paper, paths
from goodtok.files import file_digest
from goodtok.study import setups
from goodtok.tasks import kind_of, scoring, task_of
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.jobs import PretrainingJob, split_files
from goodtok.training.state import content_of, tokenizer_content
from support import write

EXAMPLES = 32
WORDS = ["a" * size for size in (1, 1, 1, 2, 2, 3, 4, 6)]


def example(task, number, right):
    """`right` says for each word, or for the whole example by its first entry, whether it is as in gold."""

    def per_word(gold, other):
        return [gold if hit else other for hit in right]

    answers = [{"text": "a b" if right[0] else "b c", "start": 0}]
    return {"id": str(number)} | {
        "ner": {"words": WORDS, "tags": per_word("B-PER", "B-LOC")},
        "pos": {"words": WORDS, "tags": per_word("NOUN", "VERB")},
        "udp": {"words": WORDS, "heads": per_word(0, 1), "relations": ["root"] * len(WORDS)},
        "sa": {"text": "a", "label": per_word("1", "0")[0]},
        "qa": {"question": "a", "context": "a b c", "answers": answers},
    }[kind_of(task)]


def simulate_study(grid, folder, further_entries=lambda _: []):
    random = np.random.default_rng(0)
    with chdir(folder):
        for language in grid.config.languages:
            for place, name in enumerate(grid.tokenizers(language)):
                _tokenizer(language, name, place, random, further_entries(name))
            for model in grid.pretrained_models(language):
                _encoder(grid, language, model, random)
        difficulty = {}
        for cell in grid.cells():
            if (key := (cell.language, cell.task)) not in difficulty:
                _dataset(grid, *key)
                difficulty[key] = random.random((EXAMPLES, len(WORDS)))
            for seed in grid.config.seeds:
                _run(grid, cell, seed, difficulty[key], random)


def _dump(path, *values):
    write(Path(path), "".join(json.dumps(value) + "\n" for value in values))


def _splits(task):
    return sorted({"dev", task_of(task).reported_split})


def _tokenizer(language, name, place, random, further_entries):
    entries = [*SPECIAL_TOKENS, "a", "##a", *map(str, range(25 * place, 25 * place + 93)), *further_entries]
    folder = Path(paths.TOKENIZER.format(language=language, tokenizer=name))
    WordPiece(entries, {"do_lower_case": False}).save(folder)
    fertility = 1.1 + random.random() / 3 + ("mbert" in name) * random.random()
    words = np.random.default_rng(1).gamma(3, 7, 500).astype(int) + 1
    lengths = {"words": words, "subwords": (words * fertility).astype(int)}
    metrics = {
        **{"words": int(words.sum()), "subwords": int(lengths["subwords"].sum()), "sentences": len(words)},
        **{"fertility": fertility, "continued": (fertility - 1) / 2, "unknown": random.random() / 70},
        "vocabulary": 100,
        "sentence_lengths": {
            unit: {length: int(count) for length, count in enumerate(np.bincount(values)) if count}
            for unit, values in lengths.items()
        },
    }
    _dump(paths.TOKENIZER_METRICS.format(language=language, tokenizer=name), metrics)


def _dataset(grid, language, task):
    folder, row = paths.DATASET.format(language=language, task=task), grid.dataset(language, task)
    for split in _splits(task):
        _dump(f"{folder}/{split}.jsonl", *(example(task, n, [True] * len(WORDS)) for n in range(EXAMPLES)))
    sizes = {
        split: dict.fromkeys(("examples", "written"), row.expected.get(split, EXAMPLES))
        for split in ["train", *_splits(task)]
    }
    _dump(f"{folder}/report.json", {"splits": sizes})
    _dump(paths.OVERLAP.format(language=language, task=task), {"examples": EXAMPLES, "found": 0})


def _records(grid, language, model, folder, settings, inputs, curve):
    inputs["tokenizer"] = tokenizer_content(_tokenizer_of(grid, language, model))
    facts = {"steps": curve[-1]["step"], "tokens": 1000, "seconds": 1.0, "device": "none", "commit": None}
    facts |= {"finished": "2021-01-01T00:00:00+00:00", "versions": {"simulation": "1"}}
    _dump(f"{folder}/provenance.json", {"settings": settings, "inputs": inputs, **facts})
    _dump(f"{folder}/curve.jsonl", *curve)


def _encoder(grid, language, model, random):
    row = grid.model(language, model)
    recipe = grid.recipe_of(language, model)
    architecture = grid.config.recipes.architectures.get(row.architecture)
    settings = PretrainingJob(recipe, Path(), Path(), architecture).settings
    steps, floor = sum(phase.steps for phase in recipe.phases), 1.5 + random.random()
    curve = [{"step": steps * n // 10, "heldout_loss": floor + 8 / (1 + 4 * n)} for n in range(11)]
    folder = paths.ENCODER.format(language=language, model=model)
    _records(grid, language, model, folder, settings, {"tokens": {}}, curve)
    _dump(f"{folder}/setup.json", setups.of_encoder(grid, language, model))


def _run(grid, cell, seed, difficulty, random):
    task, dataset = task_of(cell.task), Path(paths.DATASET.format(**cell._asdict()))
    folder = Path(paths.RUN.format(**cell._asdict(), seed=seed))
    for split in _splits(cell.task):
        skill = paper.scores().get(cell, {}).get((split, task.primary), 80) / 100
        right = (
            np.where(random.random(difficulty.shape) < 0.7, difficulty, random.random(difficulty.shape))
            < skill
        )
        _dump(folder / f"predictions/{split}.jsonl", *(example(cell.task, *row) for row in enumerate(right)))
    files = scoring.RunFiles(task, dataset, folder / "predictions")
    metrics = files.scores()
    curve = [
        {"step": 500 * n, f"dev_{task.primary}": metrics["dev"][task.primary] - 8 / n**2} for n in range(1, 6)
    ]
    inputs = {"dataset": content_of(split_files(dataset).values())}
    _records(grid, *cell[:2], folder, {"recipe": grid.finetuning(cell).as_dict()}, inputs, curve)
    _dump(folder / "tallies.json", files.tallies())
    _dump(folder / "pieces.json", files.tallies_by_pieces(_tokenizer_of(grid, *cell[:2])))
    _dump(folder / "metrics.json", metrics)
    scored = {"predictions": file_digest(folder / "predictions/dev.jsonl")}
    _dump(folder / "setup.json", setups.of_run(grid, cell) | scored)


def _tokenizer_of(grid, language, model):
    return Path(paths.TOKENIZER.format(language=language, tokenizer=grid.model(language, model).tokenizer))
