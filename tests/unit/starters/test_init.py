"""What `goodtok init` writes, and what it refuses."""

import random

import pytest
from support import HOSTILE, ROOT, goodtok, study, write
from support.pace import Pace

from goodtok.errors import InputError
from goodtok.starters.init import survey
from goodtok.starters.init.doubts import doubts
from goodtok.starters.init.sizing import PASSES, Planner
from goodtok.starters.init.survey import Contender, Request, Text, Treebank
from goodtok.study.jobs import Jobs
from goodtok.study.stages import TOKENIZER
from goodtok.tasks.records import TaggedSentence
from goodtok.tokenizer.loading import load_tokenizer

pytestmark = pytest.mark.usefixtures("unhurried_init")

TREEBANK = ROOT / "examples/demo/data/kamisu-train.conllu"


def test_a_field_must_be_one_of_the_text(paragraphs, tmp_path):
    folder = tmp_path / "study"
    arguments = ("init", folder, "--text", paragraphs, "--treebank", TREEBANK, "--field", "body")
    with pytest.raises(InputError, match="no column or key 'body'"):
        goodtok(*arguments)
    with pytest.raises(InputError, match="there is no --text"):
        goodtok("init", folder, "--field", "body")
    assert not folder.exists()
    goodtok(*arguments, "--text", write(tmp_path / "more.jsonl", '{"body": "some words"}\n'))
    assert study(folder / "goodtok.yaml").corpus("xx").text_field == "body"


def test_an_example_replaces_no_file(tmp_path):
    mine = write(tmp_path / "data/kamisuwiki.xml", "mine")
    with pytest.raises(InputError, match=r"kamisuwiki\.xml would be overwritten"):
        goodtok("init", tmp_path, "--demo")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [mine] and mine.read_text() == "mine"


@pytest.fixture
def init(paragraphs, tmp_path):
    def written(*options, treebank=TREEBANK):
        goodtok("init", tmp_path / "study", "--text", paragraphs, "--treebank", treebank, *options)
        return study(tmp_path / "study/goodtok.yaml")

    return written


def test_the_default_twins_have_equal_text_and_sizes_three_seeds_and_twins_without_pretraining(init):
    grid = init()
    assert (grid.config.vary.pretraining_seed, grid.config.seeds) == ([1, 2, 3], [1])
    assert grid.equal_budget("xx", "multilingual-s2") == ("text", "own")
    assert grid.tokenizer("xx", "own").same_size_as == "multilingual"
    assert [grid.untrained_twin("xx", f"{name}-s3") for name in ("own", "multilingual")] == [
        "own-untrained",
        "multilingual-untrained",
    ]
    pruning = Jobs(grid).of(TOKENIZER, "xx", "multilingual").command_line()
    assert "--keep-for results/datasets/xx/pos " in pruning and "--size" not in pruning


def test_a_rival_that_is_given_twice_gets_other_seeds_and_its_label_stays_text(init, folders):
    label = HOSTILE.replace("=", "")
    grid = init("--no-own", *["-t", f"{label}={folders[3]}"] * 2)
    models = grid.pretrained_models("xx")
    assert [grid.catalog.models[name].replicates for name in models[::3]] == [label, f"{label} (2)"]
    assert len({grid.recipe_of("xx", name).seed for name in models}) == 6
    assert grid.checkpoint("xx", "t2").local == str(folders[3])


def test_a_rival_that_cannot_be_had_is_an_error_unless_it_is_the_default(init, monkeypatch, caplog):
    with pytest.raises(InputError, match="no such file"):
        init("-t", "./missing")
    with pytest.raises(InputError, match="give two"):
        init("--no-own")
    monkeypatch.setattr(survey, "MBERT", "./missing")
    assert init().tokenizer("xx", "multilingual").prune == "mbert" and "is a guess" in caplog.text


def test_a_treebank_without_trees_only_tags_and_one_without_tags_is_refused(init, tmp_path):
    def without(columns):
        rows = (line.split("\t") for line in TREEBANK.read_text().splitlines())
        lines = ("\t".join("_" if n in columns else cell for n, cell in enumerate(row)) for row in rows)
        return write(tmp_path / "bare.conllu", "\n".join(lines) + "\n")

    with pytest.raises(InputError, match=r"bare\.conllu:\d+: .* has no UPOS"):
        init(treebank=without({3}))
    assert init(treebank=without({6, 7})).config.tasks == ["pos"]


def test_pruning_for_a_task_cuts_its_train_words_as_the_whole_does_and_knows_nothing_of_test(
    folders, tmp_path
):
    whole, words = load_tokenizer(folders[0]), {"train": ["the", "river"], "test": ["town"]}
    for split, own in words.items():
        write(tmp_path / f"pos/{split}.jsonl", TaggedSentence(id="1", words=own, tags=own).model_dump_json())
    options = ["--tokenizer", folders[0], "--keep-for", tmp_path / "pos", "--output", tmp_path / "pruned"]
    goodtok("prune-tokenizer", write(tmp_path / "text.txt", "of a\n"), *options)
    used = {piece for ids in whole.encode(["of a", *words["train"]]) for piece in ids} | {*whole.special_ids}
    assert set(load_tokenizer(tmp_path / "pruned").entries) == {whole.entries[piece] for piece in used}
    assert not used >= {*whole.encode(words["test"])[0]}


def made_up(train=1000, test=400, words=5000, prefix="w"):
    draw = random.Random(0)

    def sentences(count):
        rows = ([f"{prefix}{draw.randrange(words)}" for _ in range(20)] for _ in range(count))
        return [TaggedSentence(id="1", words=row, tags=[word[-1] for word in row]) for row in rows]

    return Treebank("xx", {"train": sentences(train), "dev": sentences(test), "test": sentences(test)}, True)


def text_of(size):
    return Text(size, 3000, [" ".join(f"w{number}" for number in range(0, 9000, 2))])


def planner(minutes, size=25 * 10**6, pace=None, **treebank):
    twins = [Contender("a", None, 15_000, 0.22, 1.6), Contender("b", None, 15_000, 0.32, 2.2)]
    return Planner(text_of(size), made_up(**treebank), twins, 60 * minutes, pace or Pace())


@pytest.mark.parametrize("minutes", [5, 10, 30, 200, 1000])
@pytest.mark.parametrize("size", [25 * 10**6, 10**9])
def test_a_plan_fills_its_minutes_and_takes_a_sample_of_a_large_text(minutes, size):
    sizing = planner(minutes, size)
    plan = sizing.best()
    is_text_used_up = sizing.read_bytes(plan) >= PASSES * size
    assert (0 if is_text_used_up else 0.88) < sizing.seconds(plan) / 60 / minutes <= 0.92
    assert (sizing.sample_bytes(plan) or size) >= min(size, sizing.read_bytes(plan))
    assert size < 10**9 or minutes > 200 or sizing.sample_bytes(plan) < size / 3


def test_more_minutes_buy_pretrainings_then_size_and_parsing():
    # A small treebank is quickly learnt, so there the pretrainings are what takes the time.
    plans = [planner(4, train=40, test=40).best(), *(planner(minutes).best() for minutes in (6, 30, 200))]
    assert [(plan.pretrainings, plan.seeds) for plan in plans] == [(1, 3), (3, 1), (3, 1), (3, 1)]
    assert [plan.size.width for plan in plans] == [64, 64, 128, 192]
    assert [len(plan.tasks) for plan in plans] == [1, 1, 2, 2]


def test_a_short_text_or_a_gpu_gets_no_model_that_the_text_cannot_feed():
    gpu = Pace()
    gpu.on_gpu, gpu.speed = True, 5e13
    assert planner(30, pace=gpu).best().size.width == 256
    assert planner(30, 10**5, gpu).best().size.width == 64


def test_too_few_minutes_are_refused_with_those_that_are_enough():
    with pytest.raises(InputError, match="raise --minutes") as refusal:
        planner(1, train=30_000).best()
    assert planner(1 + int(str(refusal.value).split()[-1]), train=30_000).best().steps >= 100


@pytest.mark.parametrize(
    ("size", "treebank", "doubt"),
    [
        (10**7, {}, None),
        (10**5, {}, "The text has 100,000 bytes"),
        (10**7, {"prefix": "x"}, "Only 0% of the treebank's words"),
        (10**7, {"test": 29}, "580 words in 29 sentences"),
        (10**7, {"train": 200}, "train split has 4,000 words"),
        (10**7, {"words": 100}, "tags 100.0% of dev"),
    ],
)
def test_data_that_can_give_no_answer_is_named_with_what_would_help(size, treebank, doubt):
    found = list(doubts(text_of(size), made_up(**treebank | {"words": treebank.get("words", 9000)})))
    assert len(found) == bool(doubt) and all(doubt in one and "Give" in one for one in found)


@pytest.mark.slow
def test_real_text_fits_its_own_treebank_and_no_other(mirror):
    def request(text, treebank):
        files = [mirror / f"text/{text}.jsonl.bz2"], mirror / "ud" / treebank
        return Request(*files, [], True, 30, None, None, "utf-8", None)

    treebanks = {"hu": "UD_Hungarian-Szeged", "ru": "UD_Russian-Taiga", "en": "UD_English-LinES"}
    read = {code: survey.survey_treebank(request(code, name)) for code, name in treebanks.items()}
    for code in treebanks:
        text = survey.survey_text(request(code, ""))
        assert [other for other in read if not list(doubts(text, read[other]))] == [code]
