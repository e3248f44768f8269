import pytest
import yaml
from support import study, write

from goodtok.commands.tasks import STUDY_QA_SCORERS
from goodtok.errors import InputError
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Cell
from goodtok.study.jobs import Jobs
from goodtok.study.layout import Layout

FAULTS = {
    "langauges: [tr]": "config: unknown key 'langauges'; did you mean 'languages'?",
    "languages: [TR]": "languages: unknown language 'TR'; did you mean 'tr'?",
    "languages: tr": "languages: expected a list; did you mean [tr]?",
    "seeds: [1]\nseeds: [2]": ':2: found duplicate key "seeds"; keep one',
    "tasks: [glue]": "tasks: unknown task 'glue' (choices: ner, ",
    "models: [mbret]": "models: unknown model 'mbret'; did you mean 'mbert'?",
    "tasks: [upos]": "tasks: unknown task 'upos'; did you mean 'pos'?",
    "seeds: [one]": "seeds.0: expected a valid integer",
    "seeds: []": "seeds: must not be empty",
    "compute: {speedups: [prefech]}": "did you mean 'prefetch'?",
    "compute: {runs_per_job: 0}": "compute.runs_per_job: ",
    "compute: {speedups: prefetch}": "compute.speedups: expected a list; did you mean [prefetch]?",
    "{languages: [en], models: [monomodel-monotok]}": "models: no selected language has any of these",
    "recipes: {finetuning: {default: {epoch: 3}}}": "recipes.finetuning.default: unknown key 'epoch'; did you mean 'epochs'?",
    "recipes: {finetuning: {tasks: {pos: {batch: big}}}}": "recipes.finetuning.tasks.pos.batch: expected a valid",
    "recipes: {finetuning: {default: {length: 600}}}": "recipes.finetuning: length 600 exceeds",
    "recipes: {pretraining: {scratch: {trains: everthing}}}": "recipes.pretraining.scratch.trains: unknown value 'everthing'; did you mean 'everything'?",
    "catalog: {languages: {tr: {corpus: trwki}}}": "catalog.languages.tr.corpus: unknown corpus 'trwki'; did you mean 'trwiki'?",
    "{models: [mbert], recipes: {finetuning: {tunings: {adapter: {epocs: 1}}}}}": "tunings.adapter: unknown key 'epocs'",
    "catalog: {datasets: {imdb: {train: {file: a, read: {lable: 1}}}}}": "unknown key 'lable'; did you mean 'label'?",
    "catalog: {datasets: {tr-imst: {train: {file: a.tgz, members: b}}}}": "tr-imst must name whole UTF-8 files",
    "catalog: {languages: {tr: {corpus: null}}}": "catalog.languages.tr.corpus: required",
    "catalog: {languages: {en: {models: [adapter-task-lang]}}}": "catalog.languages.en.adapters: a selected model needs 'wiki'",
    "catalog: {models: {mbert: {tokenizer: mono}}}": "catalog.models.mbert.tokenizer: in ar, mono is not the vocab",
    "catalog: {models: {mono: {parent: mbert}}}": "catalog.models.mono: give exactly one of",
    "catalog: {models: {mbert: {checkpoint: null, parent: mbertmodel-monotok}}}": "is a circle",
    "catalog: {tokenizers: {mberttok: {prune: mberttok}}}": "is a circle",
    "catalog: {models: {my model: {parent: mbert, tokenizer: mbert}}}": "'my model' becomes part of a path",
    "catalog: {sources: {wikimedia: {folder: ../up}}}": "must be a relative path without '..'",
    "catalog: {checkpoints: {x: {hub: other/bert-base-cased}}}": "also fills resources/vocab/bert-base-cased",
}  # fmt: skip


@pytest.mark.parametrize("text", FAULTS)
def test_a_fault_gets_one_short_message(tmp_path, text):
    with pytest.raises(InputError) as error:
        Downloads(Jobs(study(write(tmp_path / "c.yaml", text))))
    assert FAULTS[text] in str(error.value)
    assert "\n" not in str(error.value) and len(str(error.value)) < 260


def test_finnish_masking_stands_against_a_causal_recipe_only_where_finnish_is_selected():
    causal = {"recipes": {"pretraining": {"scratch": {"objective": "causal"}}}}
    assert study(**causal, languages=["tr"]).pretraining("tr", "scratch").objective == "causal"
    with pytest.raises(InputError, match=r"languages\.fi\..*whole_words goes with objective: masked"):
        study(**causal, languages=["tr", "fi"])


def test_the_default_is_the_papers_recipe():
    grid = study()
    assert [(p.steps, p.length) for p in grid.pretraining("tr", "scratch").phases] == [
        (900_000, 128),
        (100_000, 512),
    ]
    assert [code for code in grid.config.languages if grid.pretraining(code, "scratch").whole_words] == ["fi"]
    assert not grid.pretraining("fi", "embeddings").whole_words
    assert [grid.finetuning(Cell("tr", "mbert", task)).patience for task in ("pos", "udp")] == [5, 0]
    assert [name for name, row in grid.catalog.checkpoints.items() if row.lowercase is not False] == [
        "indobert"
    ]
    qa = {code: grid.finetuning(Cell(code, "mbert", "qa")) for code in ("fi", "tr")}
    assert [(recipe.epochs, recipe.batch, recipe.length) for recipe in qa.values()] == [
        (20, 24, 384),
        (10, 24, 384),
    ]
    adapter = grid.finetuning(Cell("fi", "adapter-task", "qa"))
    assert (adapter.epochs, adapter.learning_rate, adapter.task_adapter, adapter.batch) == (30, 5e-4, 16, 24)
    assert len(grid.cells()) == 254
    scorers = {
        code: row.qa_scorer for code, row in grid.catalog.languages.items() if row.qa_scorer != "squad"
    }
    assert scorers == STUDY_QA_SCORERS
    assert grid.tokenizer("id", "monotok").train.size == 30_521


def test_a_path_is_relative_to_its_file_or_else_to_the_study(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    corpora = {"trwiki": {"dump": "dumps/tr.xml"}, "fiwiki": {"dump": 20200720}}
    file = write(tmp_path / "configs/c.yaml", yaml.dump({"mirror": "../m", "catalog": {"corpora": corpora}}))
    grid = study(file)
    assert grid.config.mirror == str(tmp_path / "m")
    assert [Layout(grid).dump(grid.corpus(code)) for code in ("tr", "fi", "ko")] == [
        str(tmp_path / "configs/dumps/tr.xml"),
        "resources/wikipedia/fiwiki-20200720-pages-articles.xml.bz2",
        "resources/wikipedia/kowiki-latest-pages-articles.xml.bz2",
    ]
    assert study(file, mirror="data").config.mirror == str(tmp_path / "data")
    assert study(file, mirror="null").config.mirror is None


def test_strings_from_the_command_line_are_coerced():
    grid = study(seeds=["2", "2", "1"], recipes={"finetuning": {"tasks": {"pos": {"keep_weights": "false"}}}})
    assert grid.config.seeds == [2, 1]
    assert grid.finetuning(Cell("tr", "mbert", "pos")).keep_weights is False


def test_a_config_as_people_save_it(tmp_path):
    text = "\ufefflanguages: [no]\r\nmodels: [mbert]\r\nrecipes: {finetuning: {default: {learning_rate: 2e-5}}}\r\n"
    text += "catalog:\r\n  languages:\r\n    no: {name: Norwegian, datasets: {pos: tr-imst}}\r\n"
    grid = study(write(tmp_path / "c.yaml", text))
    assert grid.cells() == [Cell("no", "mbert", "pos")]
    assert grid.finetuning(grid.cells()[0]).learning_rate == 2e-5


def test_a_setting_of_one_task_changes_no_other_tasks_recipe():
    before, after = study(), study(recipes={"finetuning": {"default": {"tree_decoding": True, "stride": 64}}})
    cells = [Cell("tr", "mbert", task) for task in before.config.tasks]
    assert [cell.task for cell in cells if before.finetuning(cell) != after.finetuning(cell)] == ["qa", "udp"]
