"""A language from one config entry, its variations, and Italian from the real inputs."""

import bz2
import gzip
from contextlib import chdir

import pytest
from support import build, spec_of, study, write
from support.own_language import norwegian_config
from support.simulation import simulate_study

from goodtok.artifacts import exports, registry
from goodtok.config.catalog import Source
from goodtok.errors import InputError
from goodtok.sources.fetch import Access, fetch_file
from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Jobs
from goodtok.tasks import TASKS
from goodtok.tasks.dataset import write_dataset
from goodtok.tasks.records import read_examples

TWINS = ["monomodel-monotok", "monomodel-mberttok"]


@pytest.fixture
def config(tmp_path, paragraphs):
    return norwegian_config(tmp_path, paragraphs)


def test_one_entry_gets_every_model_and_task_that_its_data_allows(config):
    grid = study(config)
    assert set(study().config.models) - set(grid.models("no")) == {"mono", "adapter-task-lang"}
    assert grid.tasks("no", "mbert") == ["sa", "qa", "udp", "pos"]
    assert grid.tokenizer("no", "monotok").train.size == 30_000
    own = study(config, catalog={"languages": {"no": {"monolingual": "ltg/norbert"}}})
    assert (
        "mono" in own.models("no")
        and own.checkpoint("no", own.tokenizer("no", "monotok").checkpoint).hub == "ltg/norbert"
    )


def test_a_wikipedia_code_and_a_treebanks_name_are_enough():
    entry = {"name": "Italian", "corpus": {"wiki": "it"}, "treebank": {"ud": "UD_Italian-ParTUT"}}
    grid = study(languages=["it"], catalog={"languages": {"it": entry}})
    downloads = Downloads(Jobs(grid))
    assert "resources/wikipedia/itwiki-latest-pages-articles.xml.bz2" in downloads.needed()
    source, _ = downloads.files["resources/ud/UD_Italian-ParTUT/it_partut-ud-dev.conllu"]
    assert source.url.endswith("/UniversalDependencies/UD_Italian-ParTUT/r2.6")
    assert grid.catalog.segmenters[grid.corpus("it").segmenter].treebank == "it-treebank"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"datasets": {"sa": {"trian": "a.csv"}}}, "its sa needs a file for train"),
        ({"treebank": {"ud": "Italian"}}, "such as UD_Italian-ParTUT"),
        ({"treebank": {"ud": "UD_Italian-ISDT", "release": 2.10}}, "put it in quotes"),
        ({"corpus": {"text": "a.txt", "wiki": "it"}}, "none of wiki"),
        ({"corpus": {"text": "a.txt", "encoding": "ansi-ish"}}, "unknown encoding"),
    ],
)
def test_a_faulty_entry_is_explained(entry, message):
    with pytest.raises(InputError, match=message):
        study(catalog={"languages": {"xx": {"name": "X", **entry}}})


@pytest.mark.parametrize(("task", "shares"), [("sa", [80, 10, 10]), ("pos", [80, 10, 10]), ("qa", [90, 10])])
def test_missing_splits_are_drawn_from_train(config, tmp_path, task, shares):
    grid, found = study(config), []
    row = grid.dataset("no", task)
    for folder in (tmp_path / "a", tmp_path / "b"):
        write_dataset(TASKS[task], row, config.parent / "data", folder)
        found.append(
            [read_examples(folder / f"{split}.jsonl", TASKS[task].record) for split in row.split.shares]
        )
    assert found[0] == found[1]
    total = sum(map(len, found[0]))
    assert [100 * len(split) / total for split in found[0]] == pytest.approx(shares, abs=4)
    if task == "qa":
        train, dev = ({example.context for example in split} for split in found[0])
        assert not train & dev


def test_the_newcomer_is_in_every_artifact(config, tmp_path):
    grid = study(config, languages=["tr", "no"])
    simulate_study(grid, tmp_path)
    # These hold only what the paper printed or claimed, only causal models or a design, or pool languages.
    without = {
        "tables/bits",
        "tables/averages",
        "tables/comparison",
        "figures/comparison",
        "claims",
        "design",
    }
    pooled = {"figures/fig2", "figures/fig3", "figures/fig6a", "figures/fig6b"}
    with chdir(tmp_path):
        for name in {folder + name for folder, named in registry.FOLDERS.items() for name in named} - without:
            if name in pooled:
                assert "no" in spec_of(name, grid).grid
            else:
                assert any("no" in row.values() for row in build(name, grid)), name
        bars = [row["tokenizer"] for row in build("figures/fig1b", grid) if row["language"] == "no"]
        assert bars == ["monotok", "mbert"]


def test_a_budget_scales_steps_and_warmup_and_is_named_everywhere():
    grid = study(languages=["tr"], models=["mbert", *TWINS], budget="0.01")
    assert grid.models("tr") == [*(f"{name}-b0.01" for name in TWINS), "mbert"]
    recipe = grid.recipe_of("tr", "monomodel-monotok-b0.01")
    assert [(p.steps, p.warmup, p.length) for p in recipe.phases] == [(9000, 100, 128), (1000, 100, 512)]
    spec = spec_of("tables/table3", grid)
    assert spec.models["monomodel-monotok-b0.01"].label == "MonoModel-MonoTok (1% budget)"
    assert "budget: 1%" in spec.origin and "budget: 1%" in exports.scores(grid).origin
    plain = study(languages=["tr"], models=["mbert", *TWINS])
    assert spec_of("tables/table3", grid, "published") == spec_of("tables/table3", plain, "published")


def test_a_variation_starts_from_the_same_variation_of_its_parent():
    kids = {"kid": {"parent": TWINS[0], "tokenizer": "mberttok", "pretraining": "embeddings"}}
    kids["tuned"] = {"parent": TWINS[0], "tokenizer": "monotok", "tuning": "adapter"}
    vary = {"new_embeddings": "fvt", "vocabulary_size": 900}
    grid = study(languages=["tr"], models=list(kids), budget=0.5, vary=vary, catalog={"models": kids})
    assert grid.models("tr") == ["kid-v900-fvt-b0.5", "tuned-v900-b0.5"]
    assert grid.pretrained_models("tr") == ["kid-v900-fvt-b0.5", "monomodel-monotok-v900-b0.5"]


def test_a_treebank_folder_is_divided_by_the_words_of_its_names(tmp_path):
    names = {"train": "devanagari-train.conllu", "dev": "latest_valid.conllu.gz", "test": "a-TEST.conllu"}
    for name in names.values():
        write(tmp_path / name, "")
    entry = {"catalog": {"languages": {"fi": {"treebank": str(tmp_path)}}}}
    row = study(**entry).dataset("fi", "pos")
    assert {split: row.files(split) for split in names} == {split: [name] for split, name in names.items()}
    write(tmp_path / "more.conllu", "")
    with pytest.raises(InputError, match=r"more\.conllu: its name does not tell"):
        study(**entry)


def test_each_control_applies_where_it_means_something():
    vary = {"vocabulary_size": [8000, 16000], "new_embeddings": ["copy", "fvt"], "pretraining_seed": [1, 2]}
    grid = study(languages=["tr", "id"], vary=vary)
    assert len(grid.models("tr")) == 4 + 2 * 4 + 3 * 8
    recipe = grid.recipe_of("tr", "mbertmodel-mberttok-v8000-fvt-s2")
    assert (recipe.new_embeddings, recipe.seed) == ("fvt", 2)
    rows = [
        grid.tokenizer(*key)
        for key in (("tr", "monotok-v8000"), ("tr", "mberttok-v8000"), ("id", "monotok-v8000"))
    ]
    assert [(row.prune, (row.train or row).size) for row in rows] == [
        ("monotok", 8000),
        ("mbert", 8000),
        (None, 8000),
    ]


def test_pretraining_seeds_are_pooled_in_differences(tmp_path):
    grid = study(languages=["tr"], models=TWINS, tasks=["pos"], vary={"pretraining_seed": [1, 2, 3]})
    simulate_study(grid, tmp_path)
    with chdir(tmp_path):
        (row,), spread = build("tables/differences", grid), exports.scores(grid)
        scores = [spread.read(file)["test"]["accuracy"] for file in spread.files()]
    assert (row["pretraining_seeds"], row["seeds"]) == ("3", "3")
    assert float(row["difference"]) == pytest.approx((sum(scores[:9]) - sum(scores[9:])) / 9, abs=1e-5)
    assert float(row["low"]) < float(row["difference"]) < float(row["high"])


def test_a_download_gets_the_compression_that_its_name_promises(server, tmp_path):
    server.files["/dump.xml.gz"] = gzip.compress(b"<mediawiki/>")
    source = Source(folder="w", url=server.url, licence="none", remote_names={"a.xml.bz2": "dump.xml.gz"})
    with chdir(tmp_path):
        fetch_file(source, "a.xml.bz2", Access())
    assert bz2.decompress((tmp_path / "resources/w/a.xml.bz2").read_bytes()) == b"<mediawiki/>"
