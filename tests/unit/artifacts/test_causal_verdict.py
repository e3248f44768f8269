"""The verdict on causal twins, from made-up scores."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import HOSTILE, build, read_csv, study, write
from support.causal import RECORD, causal_contenders, simulate_bits

from goodtok.artifacts import exports
from goodtok.errors import InputError
from goodtok.evaluations import EVALUATIONS, MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import Floor, ModelEvaluation
from goodtok.stats.uncertainty import score_noise
from goodtok.study.jobs import Jobs
from goodtok.study.stages import PRETRAINING, TOKENIZER


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_fewer_bits_win_and_the_verdict_names_what_was_equal():
    simulate_bits(grid := causal_contenders({"b": {"label": HOSTILE}}), {"a": 2.0, "b": 2.4})
    own, other = build("verdict", grid)
    assert (own["measure"], other["measure"], own["winner"]) == ("bits_per_byte", "bits_per_byte tr", "A")
    assert float(own["low"]) < -0.4 < float(own["high"]) < -0.3
    page = Path("verdict.html").read_text()
    assert "at equal compute" in own["verdict"] and own["caveats"] == "small budget; equal compute"
    assert "A needs 1,000 tokens" in page and "1,500 (50% more)" in page and "<b>50%" not in page
    assert "2 layers of width 128" in page and "A got 1.50 times as much text as" in page
    assert "vary: {pretraining_seed: [1, 2, 3], equal: [compute, text]}" in page


def test_only_what_the_records_show_is_called_equal():
    simulate_bits(grid := causal_contenders({"b": {"equal": "text"}}), {"a": 2.0, "b": 2.4})
    record = Path("results/encoders/xx/b-s1/provenance.json")
    write(record, json.dumps(RECORD | {"operations": 4 * 10**6}))
    assert "at equal text" in build("verdict", grid)[0]["verdict"]
    row = build("verdict", causal_contenders())[0]
    assert "at equal" not in row["verdict"] and "no twins" in row["caveats"]


def test_a_gap_within_the_spread_of_seeds_has_no_winner():
    simulate_bits(grid := causal_contenders(), {"a": 2.0, "b": 2.05}, seed_spread=0.1)
    assert [row["verdict"][:21] for row in build("verdict", grid)] == ["The runs cannot tell."] * 2


def test_a_tokenizer_that_loses_text_is_refused_although_it_scores_best():
    losses = {"lost": 0.03, "losses": "3% of the characters by lowercasing"}
    simulate_bits(grid := causal_contenders(models=["a", "b", "c"]), {"a": 2.0, "b": 1.0, "c": 2.5}, **losses)
    rows = build("verdict", grid)[:3]
    assert [(row["winner"], bool(row["difference"])) for row in rows] == [
        ("", False),
        ("A", True),
        ("", False),
    ]
    assert "B loses 3% of the characters by lowercasing" in rows[0]["verdict"]
    assert "A wins against each of the others that lose no text" in Path("verdict.md").read_text()
    assert [bool(row["warning"]) for row in build("tables/bits", grid)[:3]] == [False, True, False]


def test_models_that_learnt_nothing_and_other_cuts_give_no_winner():
    simulate_bits(grid := causal_contenders(), {"a": 5.0, "b": 6.0})
    assert "neither model beats" in build("verdict", grid)[0]["verdict"]
    simulate_bits(grid, {"a": 2.0, "b": 3.0}, cut_bytes=100)
    with pytest.raises(InputError, match="different text or cuts"):
        build("verdict", grid)


class Guesses(ModelEvaluation):
    name = metric = items = "guesses"
    heading, caption = "Guesses", "More is better."

    def applies_to(self, objective):
        return True

    def item_files(self, study, language):
        return {language: None}

    def floor(self, *_):
        return Floor(50.0, "a coin")


def test_a_new_row_of_the_table_is_judged_in_its_own_unit_and_direction(monkeypatch):
    simulate_bits(grid := causal_contenders(), {"a": 2.0, "b": 2.4})
    for table in (EVALUATIONS, MODEL_EVALUATIONS):
        monkeypatch.setitem(table, "guesses", Guesses())
    for name in grid.models("xx"):
        right = {"a": 60, "b": 90}[name[0]] + int(name[-1]) - 2
        texts = {"xx": {"tallies": [[int(item < right), 1] for item in range(100)]}}
        write(
            Path(f"results/guesses/xx/{name}.json"), json.dumps({"format": 1, "entries": 9, "texts": texts})
        )
    *of_bits, row = build("verdict", grid)
    assert [one["winner"] for one in of_bits] == ["A", "A"]
    assert (row["measure"], row["second_score"], row["trivial_score"]) == ("guesses", "90.0", "50.0")
    assert row["verdict"].startswith("B wins by 30.00 points")
    assert "## Xish, guesses: A against B" in Path("verdict.md").read_text()
    exports.scores.write(exports.scores(grid), Path("scores"))
    values = [float(one["value"]) for one in read_csv(Path("scores.csv")) if one["metric"] == "guesses"]
    assert values == [59, 60, 61, 89, 90, 91]


def test_a_scores_interval_covers_seeds_and_documents():
    random, covered = np.random.default_rng(0), 0
    for _ in range(200):
        rates = 2 + random.normal(0, 0.1, (3, 1)) + random.normal(0, 0.4, 40)
        value, noise = score_noise(np.stack([rates, np.ones_like(rates)], axis=2))
        covered += (interval := noise.interval(value)).low < 2 < interval.high
    assert 0.92 <= covered / 200 < 1


@pytest.mark.parametrize(
    ("equal", "name", "option"),
    [([], "b", "same_compute_as"), (["text"], "b-text", "same_text_as"), (["steps"], "b-steps", None)],
)
def test_twins_get_equal_compute_unless_told_otherwise(equal, name, option):
    job = Jobs(causal_contenders(vary={"equal": equal})).of(PRETRAINING, "xx", name)
    references = {given.option: given.path for given in job.inputs if given.option.startswith("same")}
    assert references == ({option: "results/tokens/xx/a.causal"} if option else {})


def test_no_tokenizer_reads_held_out_text():
    jobs = Jobs(causal_contenders())
    trained, pruned = (
        [given.path.removeprefix("results/documents/") for given in jobs.of(TOKENIZER, "xx", name).inputs]
        for name in ("a.causal", "mberttok.causal")
    )
    assert trained == ["xx/train.jsonl"]
    assert pruned == ["xx/train.jsonl", "results/tokenizers/xx/mbert.causal"]


def test_keys_for_causal_models_outdate_no_masked_one():
    causal_only = {"catalog": {"corpora": {"trwiki": {"sample_bytes": 9, "documents": "paragraphs"}}}}
    plain, changed = (
        Jobs(study(**more)).of(PRETRAINING, "tr", "monomodel-monotok") for more in ({}, causal_only)
    )
    assert plain.content_settings == changed.content_settings


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"pretraining": "scratch"}, "must both be masked or both be causal"),
        ({"changes": {"objective": "masked"}}, "only a recipe under recipes.pretraining"),
        ({"changes": {"whole_words": True}}, "whole_words goes with objective: masked"),
        ({"tasks": ["pos"]}, "not fine-tuned"),
    ],
)
def test_rows_that_mix_the_objectives_are_refused(row, message):
    with pytest.raises(InputError, match=message):
        causal_contenders({"b": row})
