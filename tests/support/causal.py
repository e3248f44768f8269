"""A study of causal models that share a pair, with made-up scores."""

import json
from pathlib import Path

import numpy as np

from support import study, write

RECIPE = {"objective": "causal", "trains": "everything", "batch": 2, "learning_rate": 1e-3}
MODEL = {"pair": "p", "architecture": "bert-base", "pretraining": "causal"}
RECORD = {
    **dict.fromkeys(("tokens", "corpus_tokens", "weights", "operations"), 10**6),
    **{"layers": 2, "width": 128, "output_layer_share": 0.5},
}


def causal_contenders(rows=(), **config):
    models = {
        name: MODEL | {"label": name.upper(), "tokenizer": name} | dict(rows).get(name, {}) for name in "abc"
    }
    catalog = {
        "languages": {"xx": {"name": "Xish", "corpus": {"text": "/text.txt"}, "also_scored_on": "tr"}},
        "models": models,
        "tokenizers": {name: {"train": {"size": 400, "family": "byte-bpe"}} for name in "abc"},
    }
    recipes = {"pretraining": {"causal": RECIPE | {"phases": [{"steps": 10, "length": 64}]}}}
    selection = {"languages": ["xx"], "models": ["a", "b"], "vary": {"pretraining_seed": [1, 2, 3]}}
    return study(**selection | {"catalog": catalog, "recipes": recipes} | config)


def simulate_bits(grid, levels, seed=0, seed_spread=0.02, **changes):
    """`changes` are to the scores of the model b."""
    random = np.random.default_rng(seed)
    sizes, hardness = random.integers(50, 900, 60), random.normal(0, 0.3, 60)
    for name in grid.evaluated_models("xx", "bits"):
        texts = {}
        for text in ("xx", "tr"):
            rates = levels[name[0]] + hardness + random.normal(0, seed_spread) + random.normal(0, 0.05, 60)
            texts[text] = {
                "tallies": np.stack([rates * sizes, sizes], 1).tolist(),
                **{"bytes": int(sizes.sum()), "tokens": 1500 if name[0] == "b" else 1000, "documents": 60},
                **{"trivial": 4.5, "cut_bytes": 62, "beyond_context": 0, "lost": 0, "losses": ""},
            } | (changes if name[0] == "b" else {})
        write(Path(f"results/bits/xx/{name}.json"), json.dumps({"format": 1, "entries": 400, "texts": texts}))
        record = RECORD | {"corpus_tokens": 1000 * texts["xx"]["tokens"]}
        write(Path(f"results/encoders/xx/{name}/provenance.json"), json.dumps(record))
        write(Path(f"results/encoders/xx/{name}/curve.jsonl"), json.dumps({"step": 10, "loss": 5.0}))
