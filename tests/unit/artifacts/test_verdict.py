"""The verdict, from runs whose right and wrong answers are simulated."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from scipy import special
from support import HOSTILE, build, goodtok, spec_of, study, write

from goodtok import paths
from goodtok.artifacts.verdict.findings import findings
from goodtok.errors import InputError
from goodtok.study.config import merge
from goodtok.tasks import TASKS
from goodtok.tasks.records import ParsedSentence, TaggedSentence, write_examples
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece

TWINS = ["monomodel-monotok", "monomodel-mberttok"]
FIRST, SECOND = "MonoModel-MonoTok", "MonoModel-mBERTTok"
SELECTION = {"languages": ["tr"], "models": TWINS, "tasks": ["pos"]}
REPLICATED = {"vary": {"pretraining_seed": [1, 2, 3]}, "seeds": [1]}


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def dump(path, value):
    write(Path(path), json.dumps(value))


def side(model):
    return int("mbert" in model)


def simulate_runs(grid, skills, random, items=300, of_seed=0.08, floor=30.0, warnings=("", "")):
    shared = {task: random.normal(0, 1, items) for task in TASKS}
    for cell in grid.cells():
        ease = skills[side(cell.model)] + shared[cell.task] + random.normal(0, 0.3, items)
        for seed in grid.config.seeds:
            right = random.binomial(10, special.ndtr(ease + random.normal(0, of_seed)))
            folder = paths.RUN.format(**cell._asdict(), seed=seed)
            dump(f"{folder}/tallies.json", [[points, 10] for points in right.tolist()])
            checks = {"warnings": {"test": warnings[side(cell.model)]}, "ceilings": {}}
            dump(f"{folder}/checks.json", checks | {"trivial": {"test": 20.0}, "lookup": {"test": floor}})


def finished(
    config=None, skills=(1.5, 1), sizes=(100, 100), corpus=(10**9, 10**9), tokens=10**10, found=0, **runs
):
    grid = study(**merge(SELECTION, config or {}))
    simulate_runs(grid, skills, np.random.default_rng(0), **runs)
    for cell in grid.cells():
        for seed in grid.config.seeds:
            record = {"settings": {"recipe": grid.finetuning(cell).as_dict()}}
            dump(f"{paths.RUN.format(**cell._asdict(), seed=seed)}/provenance.json", record)
        entries = [*SPECIAL_TOKENS, *map(str, range(sizes[side(cell.model)] - len(SPECIAL_TOKENS)))]
        WordPiece(entries, {"do_lower_case": False}).save(
            Path(f"results/tokenizers/tr/{grid.model('tr', cell.model).tokenizer}")
        )
        record = {"tokens": tokens, "settings": {"recipe": {"learning_rate": 3e-4}}}
        known = {"corpus_tokens": corpus[side(cell.model)]} if corpus else {}
        dump(f"results/encoders/tr/{cell.model}/provenance.json", record | known)
        dump(paths.OVERLAP.format(**cell._asdict()), {"examples": 300, "found": found})
    return grid


def verdict(*arguments, **facts):
    (row,) = build("verdict", finished(*arguments, **facts))
    return row, Path("verdict.md").read_text()


@pytest.mark.parametrize(("skills", "winner"), [((1.5, 1), FIRST), ((1, 1.5), SECOND)])
def test_a_sound_study_has_a_winner_and_no_caveat(skills, winner):
    row, page = verdict(REPLICATED, skills)
    assert list(row)[:8] == ["language", "measure", "first", "second", "difference", "low", "high", "winner"]
    assert (row["first"], row["second"], row["winner"], row["caveats"]) == (FIRST, SECOND, winner, "")
    first, second = (
        10
        * np.mean(
            [
                np.array(json.loads(file.read_text()))[:, 0]
                for file in Path().glob(f"**/{twin}*/**/tallies.json")
            ]
        )
        for twin in TWINS
    )
    assert float(row["low"]) < float(row["difference"]) == pytest.approx(first - second, abs=1e-5)
    low, high = sorted(abs(float(row[key])) for key in ("low", "high"))
    assert (
        f"{winner} wins by {abs(first - second):.2f} points (95% interval: {low:.2f} to {high:.2f})" in page
    )
    assert float(row["trivial_score"]) == 30 and "caveat" not in page


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tasks", "of_seed"), [(["pos"], 0.02), (["pos"], 0.3), (["pos", "ner", "udp"], 0.08)]
)
def test_two_equal_tokenizers_get_a_winner_in_few_studies(tasks, of_seed):
    """Each is pretrained once, with as much luck as a fine-tuning seed has."""
    grid, random, named = study(**SELECTION | {"tasks": tasks}), np.random.default_rng(1), []
    spec = spec_of("verdict", grid)
    for _ in range(400):
        simulate_runs(grid, random.normal(1, of_seed, 2), random, items=100, of_seed=of_seed)
        named.append(any(finding.winner for finding in findings(spec)))
    print(np.mean(named))
    assert 0 < np.mean(named) <= 0.065


@pytest.mark.parametrize(
    ("config", "facts", "reason"),
    [
        (
            {},
            {"skills": (1, 1), "of_seed": 0.05, "items": 3000},
            r"About (\d+) pretraining seeds would show a gap of 1.00 points.\s+"
            r"`vary: {pretraining_seed: \[1, .*, \1\]}`",
        ),
        (
            {"models": ["mono", "mbert"]},
            {"skills": (1, 1), "of_seed": 0.05, "items": 3000},
            r"About (\d+) seeds would show a gap of 1.00 points.\s+`seeds: \[1, .*, \1\]`",
        ),
        ({}, {"skills": (1, 1), "of_seed": 0}, "Even 100 seeds would not"),
        (REPLICATED, {"skills": (1, 1), "of_seed": 0, "items": 9000}, "equal, to within 1.00 points"),
        ({"seeds": [7]}, {}, r"One seed gives no interval; 3 would.\s+`seeds: \[7, 8, 9\]`"),
        ({}, {"items": 20}, "needs 30 test items, and there are 20"),
        ({}, {"floor": 95.0}, "neither model beats the trivial predictor"),
        ({}, {"warnings": ("", "diverged (loss from 1 to 90)")}, f"a run of {SECOND} diverged"),
    ],
)
def test_without_a_winner_it_says_why(config, facts, reason):
    row, page = verdict(config, **facts)
    assert not row["winner"] and row["verdict"] in page and re.search(reason, page)


@pytest.mark.parametrize(
    ("facts", "name", "words", "line"),
    [
        (
            {"sizes": (200, 84)},
            "unequal vocabulary sizes",
            "200 entries",
            "vary: {pretraining_seed: [1, 2, 3], vocabulary_size: [84]}",
        ),
        (
            {"corpus": (10**9, 15 * 10**8)},
            "unequal text",
            f"{FIRST} saw 1.50 times",
            "vary: {pretraining_seed: [1, 2, 3], equal: [text]}",
        ),
        (
            {"corpus": None},
            "unequal text",
            "fewer pieces",
            "vary: {pretraining_seed: [1, 2, 3], equal: [text]}",
        ),
        ({"tokens": 5 * 10**7}, "small budget", "50,000,000 tokens", "budget: 100"),
        ({"found": 7}, "test sentences in the corpus", "7 of the 300", "keep_out_of_corpus: [pos]"),
        ({"floor": 80.0}, "model at the floor", f"In pos, {SECOND} scores", "{pos: {epochs: 30}}"),
        (
            {"warnings": ("diverged (x)", "")},
            "diverged run",
            f"seed 1 of {FIRST}",
            "{pos: {learning_rate: 1e-05}}",
        ),
        (
            {"warnings": ("has an encoder whose pretraining diverged (x)", "")},
            *("diverged run", "pretraining diverged", "{scratch: {learning_rate: 0.0001}}"),
        ),
    ],
)
def test_each_caveat_stands_alone_with_a_line_that_is_valid_config(facts, name, words, line):
    row, page = verdict(REPLICATED, **facts)
    assert (row["caveats"], row["winner"]) == (name, FIRST) and words in page
    (code,) = re.findall("`(.*)`", page)
    assert line in code
    assert study(write(Path("remedy.yaml"), code), **SELECTION).config != study(**SELECTION).config


def test_it_shows_twins_without_pretraining_and_says_where_that_did_not_help():
    rows = {
        f"new-{name}": {"architecture": "bert-base", "tokenizer": name} for name in ("monotok", "mberttok")
    }
    grid = finished(REPLICATED | {"models": [*TWINS, *rows], "catalog": {"models": rows}})
    for name, points in zip(rows, (5, 9), strict=True):
        dump(f"results/runs/tr/{name}/pos/seed1/tallies.json", [[points, 10]] * 300)
    (row,) = build("verdict", grid)
    assert (row["first_untrained_score"], row["second_untrained_score"]) == ("50.0", "90.0")
    assert (row["winner"], row["caveats"]) == (FIRST, "no gain from pretraining")
    page = Path("verdict.md").read_text()
    assert re.search(rf"did not help: {SECOND} scores [\d.]+, and 90.0 without it\. ", page)
    assert "| Not pretrained |" in page


@pytest.mark.parametrize(
    ("row", "fault"),
    [
        ({"pair": "monomodel"}, "needs a pretraining recipe"),
        ({"tuning": "adapter"}, "needs pretrained weights"),
    ],
)
def test_a_model_without_pretraining_is_no_twin_and_takes_no_adapter(row, fault):
    rows = {"new": {"architecture": "bert-base", "tokenizer": "monotok"} | row}
    with pytest.raises(InputError, match=fault):
        study(**SELECTION | {"models": ["new"], "catalog": {"models": rows}})


def test_unseen_words_are_scored_apart_from_the_runs_own_predictions():
    def write_split(file, sentences):
        rows = (TaggedSentence(id=n, words=list(w), tags=list(t)) for n, (w, t) in enumerate(sentences))
        write_examples(Path(file), rows)

    grid = finished(REPLICATED)
    write_split("pos/train.jsonl", [("aab", "XXY")])
    write_split("pos/test.jsonl", [("abcd", "XYXY")] * 40 + [("ab", "XY")] * 20)
    for cell in grid.cells():
        folder = Path(paths.RUN.format(**cell._asdict(), seed=1))
        # The second twin knows only what train has, and the first gets one unseen word in 30 sentences.
        right = 0 if side(cell.model) else 30
        guesses = [("abcd", "XYXZ")] * right + [("abcd", "XYZZ")] * (40 - right) + [("ab", "XY")] * 20
        write_split(folder / "predictions/test.jsonl", guesses)
        places = ["--predictions", folder / "predictions", "--tallies", folder / "tallies.json"]
        goodtok(
            "score-run", "--task", "pos", "--dataset", "pos", *places, "--output", folder / "metrics.json"
        )
    (row,) = build("verdict", grid)
    found = [float(row[key]) for key in ("percent_unseen", "first_unseen_score", "second_unseen_score")]
    assert found == [40, 37.5, 0] and 0 < float(row["unseen_low"]) < 37.5 < float(row["unseen_high"])
    assert re.search(r"unseen words \(40%\).*37\.5 \| +50\.0 \| +37\.50", Path("verdict.md").read_text())
    (folder / paths.UNSEEN).unlink()
    assert not build("verdict", grid)[0]["first_unseen_score"]


def test_several_lines_for_vary_are_also_given_as_one():
    row, page = verdict(sizes=(200, 84))
    assert row["caveats"] == "unequal vocabulary sizes; one pretraining seed"
    assert "`vary: {vocabulary_size: [84], pretraining_seed: [1, 2, 3]}`" in page


def test_the_lines_keep_what_the_config_has_and_do_not_undo_each_other():
    build("verdict", finished({"tasks": ["pos", "ner"], "keep_out_of_corpus": ["sa"]}, found=5))
    assert "`keep_out_of_corpus: [sa, ner, pos]`" in Path("verdict.md").read_text()


@pytest.mark.parametrize(
    ("released", "caveats"),
    [(TWINS, "corpus not searched; one pretraining seed"), (TWINS[:1], "no twins; one pretraining seed")],
)
def test_released_twins_have_caveats_too(released, caveats):
    rows = {name: {"released": {"tr": {"hub": "lab/model"}}} for name in released}
    row, page = verdict({"catalog": {"models": rows}})
    assert row["caveats"] == caveats and "`" not in page


def test_a_snapshot_does_not_ask_for_seeds_that_are_under_way_and_an_unknown_floor_is_named():
    grid = finished(REPLICATED | {"vary": {"pretraining_seed": []}, "seeds": [1, 2, 3]})
    for file in [*Path().glob("**/seed[23]/*"), *Path().glob("**/seed1/checks.json")]:
        file.unlink()
    (row,) = build("verdict", grid, "snapshot")
    assert row["verdict"].endswith("Not all seeds have finished.") and not row["seeds_needed"]
    assert row["caveats"].startswith("trivial predictor unknown")


def test_baselines_are_compared_only_with_a_warning():
    row, page = verdict({"models": ["mono", "mbert"]}, sizes=(100, 300))
    assert (row["winner"], row["caveats"]) == ("Monolingual", "no twins; unequal vocabulary sizes")
    assert f"`models: [{', '.join(TWINS)}]`" in page
    assert "vocabulary_size" not in page and not spec_of("verdict", study(models=["mono"])).shows_something()


def test_three_tokenizers_are_compared_with_each_other_and_labels_stay_text():
    third = {"label": HOSTILE, "pair": "monomodel", "architecture": "bert-base", "pretraining": "scratch"}
    config = {"models": [*TWINS, "x"], "catalog": {"models": {"x": third | {"tokenizer": "trained"}}}}
    rows = build("verdict", finished(config, skills=(2, 1)))
    assert [row["winner"] for row in rows] == [FIRST, "", f"'{HOSTILE}"]
    assert "<b>50%" not in Path("verdict.html").read_text() + Path("verdict.md").read_text()


def test_contenders_are_compared_on_the_pretraining_seeds_that_both_have():
    third = {
        "pair": "monomodel",
        "architecture": "bert-base",
        "pretraining": "scratch",
        "tokenizer": "trained",
    }
    config = {"models": [*TWINS, "x-s2"], "catalog": {"models": {"x": third}}}
    rows = build("verdict", finished(config | {"vary": {"pretraining_seed": [1, 2]}}))
    assert [(row["first"], row["second"], row["seeds"]) for row in rows] == [
        (FIRST, SECOND, "2"),
        (f"{FIRST} (seed 2)", "x (seed 2)", "3"),
        (f"{SECOND} (seed 2)", "x (seed 2)", "3"),
    ]


def test_a_word_gets_its_most_frequent_label_and_an_unseen_one_the_commonest():
    def tagged(words, tags):
        return [TaggedSentence(id="1", words=list(words), tags=list(tags))]

    (guess,) = TASKS["pos"].lookup(tagged("aaabcde", "XXYZZZZ"), tagged("abq", "???"))
    assert guess.tags == ["X", "Z", "Z"]
    train = [ParsedSentence(id="1", words=["the", "cat"], heads=[2, 0], relations=["det:art", "root"])]
    gold = [ParsedSentence(id="2", words=["cat", "the", "cat"], heads=[0, 1, 1], relations=["x"] * 3)]
    (guess,) = TASKS["udp"].lookup(train, gold)
    assert (guess.heads, guess.relations) == ([0, 3, 0], ["root", "det", "root"])
