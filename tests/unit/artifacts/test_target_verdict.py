"""The verdict for a target, from made-up counts and scores."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from support import HOSTILE, build, spec_of, study, write
from support.causal import RECIPE, RECORD

from goodtok.errors import InputError
from goodtok.study.jobs import Jobs
from goodtok.study.stages import COUNTS, PRETRAINING

IN_BYTES = {"length_in": "bytes", "cool_down": 0.4, "branches": [0.25], "learning_rate": [0.01, 0.02]}
SLOPE = 0.2


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def twins(names="ab", smaller=False, label="B", **config):
    shared = {"architecture": "bert-base", "pretraining": "trial"}
    models = {name: shared | {"label": name.upper(), "tokenizer": name, "pair": "p"} for name in names}
    models["b"]["label"] = label
    for name in names if smaller else ():
        own = {"label": f"{name} small", "tokenizer": name, "smaller_twin_of": name, "budget": 0.5}
        models[f"{name}-small"] = shared | own
    catalog = {
        "languages": {"xx": {"name": "Xish", "corpus": {"text": "/text.txt"}}},
        "models": models,
        "tokenizers": {name: {"train": {"size": 400, "family": "byte-bpe"}} for name in names},
    }
    recipes = {"pretraining": {"trial": RECIPE | IN_BYTES | {"phases": [{"steps": 100, "length": 200}]}}}
    selection = {"languages": ["xx"], "models": list(models), "vary": {"pretraining_seed": [1, 2, 3]}}
    return study(**selection | {"catalog": catalog, "recipes": recipes} | config)


def simulate(grid, bits, bytes_per_token, entries=(4000,) * 3, bigram=2.9, last_loss=3.0, slope=SLOPE):
    """`bits` are by model, and the others by tokenizer."""
    random, sizes = np.random.default_rng(0), np.random.default_rng(0).integers(2000, 4000, 60)
    hardness = random.normal(0, 0.2, 60)
    for name in (*grid.models("xx"), *grid.counted_models("xx")):
        level, place = bits[grid.catalog.models[name].variation_of], "abc".index(name[0])
        rates = (
            level
            + hardness
            - hardness @ sizes / sizes.sum()
            + random.normal(0, 0.002)
            + random.normal(0, 0.01, 60)
        )
        text = {
            "tallies": np.stack([rates * sizes, sizes], 1).tolist(),
            "bytes": int(sizes.sum()),
            "tokens": 9,
        }
        text |= {
            "documents": 60,
            "trivial": 4.5,
            "cut_bytes": 140,
            "beyond_context": 1,
            "lost": 0,
            "losses": "",
        }
        write(
            Path(f"results/bits/xx/{name}.json"),
            json.dumps({"format": 1, "entries": 400, "texts": {"xx": text}}),
        )
        record = RECORD | {"branches": [{"steps": 25, "bits_per_byte": level + slope * math.log(4)}]}
        record |= {"learning_rate": 0.02, "settings": {"recipe": {"learning_rate": [0.01, 0.02]}}}
        write(Path(f"results/encoders/xx/{name}/provenance.json"), json.dumps(record))
        curve = [
            {"step": 1, "loss": 6.0},
            {"step": 100, "loss": last_loss},
            {"step": 100, "bits_per_byte": level},
        ]
        write(Path(f"results/encoders/xx/{name}/curve.jsonl"), "\n".join(map(json.dumps, curve)))
        counts = {"format": 1, "entries": entries[place], "bigram_bits_per_byte": np.resize(bigram, 3)[place]}
        counts["tallies"] = np.stack([sizes / bytes_per_token[place], sizes], 1).tolist()
        file = f"results/counts/xx/{name[0]}.causal/{grid.recipe_of('xx', name).amount}.json"
        write(Path(file), json.dumps(counts))


def verdict(grid, *facts, **more):
    simulate(grid, *facts, **more)
    return build("verdict", grid)[0], Path("verdict.md").read_text()


def test_it_gives_cost_quality_and_both_apart():
    row, page = verdict(twins(label=HOSTILE), {"a": 2.0, "b": 2.1}, (4, 3), (4000, 50_000))
    # 2N + 2dV + 4Ldn, three times over, for 21 layers of width 1,984 and 2,048 tokens.
    costs = [
        3 * (2e9 + 2 * 1984 * entries + 4 * 21 * 1984 * 2048) / size
        for entries, size in ((4000, 4), (50_000, 3))
    ]
    assert [float(row[f"{side}_cost"]) for side in ("first", "second")] == pytest.approx(costs)
    assert float(row["compute_ratio"]) == pytest.approx(
        costs[0] / costs[1] * math.exp(-0.05 / SLOPE), rel=0.01
    )
    assert float(row["difference"]) == pytest.approx(-0.1, abs=0.005) and row["quality"].startswith(
        "A is better"
    )
    assert row["winner"] == "A" and "would need 1.8" in row["verdict"] and row["target"] == "1B"
    headings = [line for line in page.splitlines() if line.startswith("## ")][1:]
    assert [heading.split()[1] for heading in headings] == ["Cost", "Quality", "Both"]
    assert row["caveats"] == "small budget; one size" and "Every twin beat its table" in page
    assert "track-record.md" in page and "<b>50%" not in Path("verdict.html").read_text()


def test_another_target_can_turn_the_answer_and_changes_no_job():
    small, large = twins(target="30M"), twins(target="7b")
    facts = ({"a": 2.0, "b": 2.0}, (3, 4), (4000, 128_000))
    rows = [verdict(grid, *facts)[0] for grid in (small, large)]
    assert [row["winner"] for row in rows] == ["A", "B"]
    assert all(row["verdict"].startswith("Equal in quality, so take the cheaper.") for row in rows)
    first, second = (
        [(job.output, job.description) for job in Jobs(grid).selected()] for grid in (small, large)
    )
    assert first == second


@pytest.mark.parametrize(
    ("bits", "bytes_per_token", "facts", "reason"),
    [
        ({"a": 2.0, "b": 2.0}, (3, 3), {}, "Equal in quality and in cost"),
        ({"a": 2.0, "b": 2.011}, (3, 3), {}, "Equal in quality and in cost"),
        ({"a": 2.0, "b": 2.2}, (3, 4), {"slope": -0.01}, "B costs 25% less and A learns better"),
        ({"a": 2.0, "b": 90.0}, (3, 4), {"last_loss": math.inf}, "diverged"),
        ({"a": 2.0, "b": math.nan}, (3, 4), {}, "a run of B diverged"),
        ({"a": 2.0, "b": 2.0}, (3, 3.02), {}, "take the cheaper, B. It saves 0.7%"),
        ({"a": 2.0, "b": 2.1}, (3, 4), {}, "B costs 25% less and A learns better"),
        ({"a": 2.0, "b": 2.1}, (4, 3), {"bigram": 1.9}, "neither twin beats its bigram table"),
        ({"a": 2.0, "b": 2.1}, (4, 3), {"last_loss": 20}, "a run of A diverged"),
        (
            {"a": 2.0, "b": 2.1, "a-small": 2.5, "b-small": 2.2},
            (3.1, 3),
            {},
            "the smaller twins put it ahead",
        ),
    ],
)
def test_without_a_winner_it_says_why(bits, bytes_per_token, facts, reason):
    row, _ = verdict(twins(smaller=len(bits) > 2), bits, bytes_per_token, **facts)
    assert not row["winner"] and reason in row["verdict"]


def test_a_twin_below_its_bigram_table_is_named():
    bits = {"a": 2.0, "b": 2.1, "a-small": 2.2, "b-small": 2.4}
    row, page = verdict(twins(smaller=True), bits, (4, 3), bigram=2.3)
    assert (row["winner"], row["caveats"]) == ("A", "small budget; model at the floor")
    assert "did not beat a table of bigram counts on as much text: b small (2." in page
    assert "Every twin beat" not in page and float(row["smaller_compute_ratio"]) < float(row["compute_ratio"])


def test_smaller_twins_that_are_unfinished_or_diverged_leave_no_winner():
    simulate(grid := twins(smaller=True), {"a": 2.0, "b": 2.1, "a-small": 2.2, "b-small": 2.4}, (4, 3))
    write(Path("results/encoders/xx/b-small-s2/curve.jsonl"), '{"loss": 6}\n{"loss": 600}')
    (row,) = build("verdict", grid)
    assert (
        not row["winner"]
        and "a run of b small diverged" in row["verdict"]
        and "diverged run" in row["caveats"]
    )
    simulate(grid, {"a": 2.0, "b": 2.1, "a-small": 2.2, "b-small": 2.4}, (4, 3))
    for file in Path("results/bits/xx").glob("b-small*"):
        file.unlink()
    (row,) = build("verdict", grid, "snapshot")
    assert not row["winner"] and "smaller twins have not finished" in row["verdict"]


def test_several_tokenizers_are_ranked_and_the_best_is_set_against_each():
    _, page = verdict(twins("abc"), {"a": 2.1, "b": 2.2, "c": 2.0}, (3, 2, 4))
    assert "For a 1B model, choose C." in page and "the likeliest order is C, A and B" in page
    _, page = verdict(twins("abc"), {"a": 2.0, "b": 2.2, "c": 2.0}, (4, 2, 4))
    assert "but it is not shown to beat" in page and "choose" not in page


@pytest.mark.parametrize(
    ("bytes_per_token", "bigram", "winner", "reason"),
    [
        (3.1, 3.0, "A", "A wins for a 1B model by counts: C costs 1.29 times as much"),
        (3.3, 3.0, "", "Counting cannot tell. C costs 1.21 times as much, which is too close"),
        (3.1, 2.8, "", "but has no worse a bigram table"),
        (5.2, 2.8, "C", "C wins for a 1B model by counts: A costs 1.30 times as much"),
    ],
)
def test_a_tokenizer_that_is_only_counted_is_judged_by_counts(bytes_per_token, bigram, winner, reason):
    grid, bits = twins("abc", smaller=True, counted_only=["c"]), {"a": 2.0, "b": 2.1, "c": 1.0}
    # Scores that an earlier config left must not count.
    simulate(
        grid, bits | {"a-small": 2.2, "b-small": 2.4}, (4, 3.9, bytes_per_token), bigram=(2.9, 2.9, bigram)
    )
    trained, row, _ = build("verdict", grid)
    assert (row["second"], row["winner"], row["difference"]) == ("C", winner, "") and reason in row["verdict"]
    assert float(row["compute_ratio"]) == pytest.approx(bytes_per_token / 4) and trained["winner"] == "A"
    page = Path("verdict.md").read_text()
    assert ("counted_only: []" in page) == (not winner) and "not trained" in page
    assert f"choose {winner}." in page if winner else "not shown to beat C" in page
    outputs = [job.output for job in Jobs(grid).selected()]
    assert {output.split("/")[1] for output in outputs if "/xx/c" in output} == {
        "tokenizers",
        "tokens",
        "counts",
    }


def test_counts_decide_where_both_twins_are_at_their_floor():
    row, _ = verdict(twins(), {"a": 2.0, "b": 2.1}, (4, 3), bigram=(1.8, 1.9))
    assert row["winner"] == "A" and "by counts" in row["verdict"] and "model at the floor" in row["caveats"]
    row, _ = verdict(twins(), {"a": 2.5, "b": 2.1}, (4, 3), bigram=(1.8, 1.9))
    assert not row["winner"]


def test_each_tokenizers_curves_have_a_colour_of_their_own():
    looks = spec_of("figures/curves", twins("abc", smaller=True)).models
    colours = {(name[0], look.colour) for name, look in looks.items()}
    assert len(looks) == 18 and len(colours) == len({colour for _, colour in colours}) == 3


def test_a_snapshot_shows_the_cost_before_any_model_has_finished():
    simulate(grid := twins(), {"a": 2.0, "b": 2.1}, (4, 3))
    for file in Path("results/bits/xx").iterdir():
        file.unlink()
    (row,) = build("verdict", grid, "snapshot")
    assert row["verdict"] == "The runs have not finished." and "B 33% more" in Path("verdict.md").read_text()


@pytest.mark.parametrize(
    ("equal", "name", "option"), [("text", "b-s1", None), ("compute", "b-compute-s1", "same_compute_as")]
)
def test_those_who_set_equal_get_a_verdict_on_the_models_themselves(equal, name, option):
    grid = twins(vary={"pretraining_seed": [1, 2, 3], "equal": [equal]})
    assert not any(job.stage is COUNTS for job in Jobs(grid).selected())
    assert not any("counts" in file for file in spec_of("verdict", grid).files())
    options = [given.option for given in Jobs(grid).of(PRETRAINING, "xx", name).inputs]
    assert options[2:] == ([option] if option else [])


def test_rows_that_make_no_race_are_refused():
    with pytest.raises(InputError, match="equal steps are equal text"):
        twins(vary={"equal": ["steps"]})
    for names, config in (("ab", {}), ("abc", {"vary": {"equal": ["text"]}})):
        with pytest.raises(InputError, match="counted_only: b needs two trained twins"):
            twins(names, counted_only=["b"], **config)
    with pytest.raises(InputError, match=r"target: expected a number of weights .* got '7'"):
        twins(target=7)
