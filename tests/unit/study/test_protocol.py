"""Only the paper's own study keeps the paper's flaws."""

from pathlib import Path

import pytest
from support import DEMO_CONFIG, ROOT, study

from goodtok.config.recipes import ANSWER_CHARACTERS
from goodtok.errors import InputError
from goodtok.study.config import merge
from goodtok.study.grid import Cell
from goodtok.study.jobs import Jobs
from goodtok.study.stages import SCORING, SEGMENTATION, TOKENIZER

CAUSAL = {
    "models": ["gpt"],
    "catalog": {
        "models": {"gpt": {"architecture": "bert-base", "tokenizer": "own", "pretraining": "next"}},
        "tokenizers": {"own": {"train": {"size": 400}}},
    },
    "recipes": {
        "pretraining": {
            "next": {"objective": "causal", "trains": "everything", "batch": 2, "learning_rate": 0.1}
            | {"phases": [{"steps": 2, "length": 32}]}
        }
    },
}


def texts(job):
    return [Path(given.path).stem for given in job.inputs if given.option == ""]


def test_every_step_of_the_papers_study_keeps_its_flaws_under_its_old_settings():
    jobs = Jobs(grid := study())
    flawed = [job for job in jobs.selected() if job.as_in_paper is not None]
    assert {job.command.split(":")[1] for job in flawed} == {"segment", "measure", "convert-dataset"}
    assert all("--as-in-paper" in job.command_line() and "paper" not in job.description for job in flawed)
    assert not any(grid.kept_out(code) for code in grid.config.languages)
    assert not any(grid.finetuning(cell).answer_characters for cell in grid.cells())
    assert texts(jobs.of(TOKENIZER, "tr", "mberttok")) == ["heldout", "train"]


def test_a_study_of_ones_own_has_none_of_them():
    jobs = Jobs(grid := study(DEMO_CONFIG))
    assert not any("--as-in-paper" in job.command_line() for job in jobs.selected())
    assert grid.kept_out("demo") == ["ner", "sa", "qa", "pos"]
    assert (
        texts(jobs.of(TOKENIZER, "demo", "mberttok"))
        == texts(jobs.of(TOKENIZER, "demo", "monotok"))
        == ["train"]
    )
    qa = jobs.of(SCORING, "demo", "monomodel-monotok", "qa", "1")
    assert qa.options["answer_characters"] == ANSWER_CHARACTERS
    # Asking for fewer tasks must not change the corpus, and so train the models again.
    assert study(DEMO_CONFIG, tasks=["udp"]).kept_out("demo") == grid.kept_out("demo")
    assert study(DEMO_CONFIG, keep_out_of_corpus=[]).kept_out("demo") == []


@pytest.mark.parametrize(
    ("edit", "is_papers"),
    [
        ({"budget": 0.1, "vary": {"pretraining_seed": [1, 2]}}, True),
        ({"catalog": {"corpora": {"trwiki": {"dump": "20200720"}}}}, True),
        ({"recipes": {"pretraining": {"scratch": {"version": 2}}}}, True),
        ({"recipes": {"pretraining": {"scratch": {"batch": 8}}}}, False),
        ({"recipes": {"architectures": {"bert-base": {"layers": 2}}}}, False),
        ({"catalog": {"languages": {"tr": {"corpus": {"text": "a.txt", "segmenter": "none"}}}}}, False),
        ({"catalog": {"languages": {"tr": {"as_in_paper": False}}}}, False),
    ],
)
def test_a_papers_language_is_corrected_with_another_corpus_or_recipe(edit, is_papers):
    grid = study(languages=["tr"], models=["monomodel-monotok"], tasks=["pos"], **edit)
    assert Jobs(grid).of(SEGMENTATION, "tr").as_in_paper is is_papers
    assert ("pos" in grid.kept_out("tr")) is not is_papers


def test_the_small_english_example_needs_no_dataset_beyond_its_own():
    assert study(ROOT / "examples/english-small/config.yaml").kept_out("en") == ["pos"]


@pytest.mark.parametrize(
    ("recipe", "limit"), [({}, None), ({"batch": 8}, ANSWER_CHARACTERS), ({"answer_length": 50}, None)]
)
def test_all_models_of_a_language_have_one_limit_on_answers(recipe, limit):
    grid = study(recipes={"finetuning": {"tasks": {"qa": recipe}, "tunings": {"adapter": {"epochs": 1}}}})
    cells = (Cell("fi", model, "qa") for model in ("mono", "mbert", "adapter-task"))
    assert {grid.finetuning(cell).answer_characters for cell in cells} == {limit}


def test_a_causal_models_tokenizer_is_lossless_and_never_reads_held_out_text():
    edit = {"catalog": {"tokenizers": {"own": {"train": None, "prune": "trained"}}}}
    jobs = Jobs(study(languages=["tr"], **merge(CAUSAL, edit)))
    assert texts(jobs.of(TOKENIZER, "tr", "own.causal")) == ["train"]
    families = [jobs.grid.tokenizer("tr", name).train.family for name in ("trained.causal", "trained")]
    assert families == ["byte-bpe", "wordpiece"]


@pytest.mark.parametrize("vary", [{}, {"vocabulary_size": [300]}])
@pytest.mark.parametrize("train", [{"family": "wordpiece"}, {"lowercase": True}])
def test_a_lossy_one_is_refused_with_the_config(train, vary):
    with pytest.raises(InputError, match="must get its text back"):
        study(
            languages=["tr"],
            vary=vary,
            **merge(CAUSAL, {"catalog": {"tokenizers": {"own": {"train": train}}}}),
        )
