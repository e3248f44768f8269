"""What an older study was made with is recorded once, and its config then means the same in any state."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import DEMO_CONFIG, ROOT, goodtok, spec_of, study, write

from goodtok import paths
from goodtok.errors import InputError
from goodtok.sources.store import link
from goodtok.study import setups
from goodtok.study.config import config_files, merged_config
from goodtok.study.jobs import Jobs
from goodtok.study.recorded import Recorded, record_config
from goodtok.study.stages import TOKENIZER

ROW = {"size": 300, "family": "byte-bpe"}
DESCRIBE = """
import sys
from pathlib import Path
from goodtok.study.config import config_files, load_config
from goodtok.study.grid import Grid
from goodtok.study.jobs import Jobs
for job in Jobs(Grid(load_config(config_files(map(Path, sys.argv[1:]))))).selected():
    digest = getattr(job, "essence_digest", None) or job.settings_digest  # Its name in the release.
    print(job.output, digest, *(given.path for given in job.inputs if not given.is_own))
"""


@pytest.fixture(autouse=True)
def in_a_study(tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path / "study/goodtok.yaml", "").parent)


def plant(language, **stamp):
    output = f"results/encoders/{language}/model"
    write(paths.stamp_file(output), json.dumps({"output": output} | stamp))


def training(**train):
    grid = study(DEMO_CONFIG, catalog={"tokenizers": {"monotok": {"train": ROW | train}}})
    return Jobs(grid).of(TOKENIZER, "demo", "monotok").options["training"]


@pytest.mark.parametrize(
    ("example", "languages"), [(None, []), ("every-stage", ["demo"]), ("keep-extend-replace", ["it", "en"])]
)
def test_the_papers_and_an_older_studys_jobs_are_those_of_the_release(release, example, languages):
    for language in languages:
        plant(language)
    files = [release / f"examples/{example}/config.yaml"] if example else []
    command = [sys.executable, "-c", DESCRIBE, *files]
    old = os.environ | {"PYTHONPATH": str(release / "workflow_scripts")}
    then, now = (subprocess.run(command, env=env, capture_output=True, check=True) for env in (old, None))
    assert sorted(now.stdout.splitlines()) == sorted(then.stdout.splitlines()) != []


def test_gpt2s_pattern_is_kept_by_the_record_and_not_by_the_results():
    assert training().cut_at_marks is None and not Path(paths.UPGRADE).exists()
    plant("demo")
    spec = {"pre_tokenizer": {"type": "ByteLevel"}}
    write(Path("results/tokenizers/demo/monotok/tokenizer.json"), json.dumps(spec))
    assert setups.of_training(training()) == ROW
    for folder in ("tokenizers", "stamps"):
        shutil.rmtree(f"results/{folder}")
    assert training(size=280).cut_at_marks and training(cut_at_marks=False).cut_at_marks is False
    goodtok("upgrade", "--redo")
    assert training().cut_at_marks is None


def test_a_study_from_before_stamps_keeps_wikiextractors_text():
    write(Path("results/encoders/demo/model/provenance.json"), "{}")
    assert study(DEMO_CONFIG).corpus("demo").extraction == "wikiextractor"
    named = {"corpora": {study(DEMO_CONFIG).catalog.languages["demo"].corpus: {"extraction": "corrected"}}}
    assert study(DEMO_CONFIG, catalog=named).corpus("demo").extraction == "corrected"


@pytest.mark.parametrize(
    ("releases", "made_with"),
    [(["0.2.0"], None), (["0.2.0", None], None), (["0.1.0", "0.2.0"], "0.1.0"), ([None], "0.1.0")],
)
def test_a_backup_of_the_states_alone_says_which_release_trained_them(releases, made_with):
    for number, release in enumerate(releases):
        state = Path(paths.STATES, f"finetune-{number}")
        write(state / paths.REQUESTS, json.dumps({f"results/runs/demo/mono/pos/seed{number}": 1}))
        if release:
            write(state / "result/provenance.json", json.dumps({"versions": {"goodtok": release}}))
    assert study(DEMO_CONFIG).catalog.languages["demo"].made_with == made_with


def test_only_results_that_rest_on_a_fault_say_so():
    plant("demo")
    plant("tr")
    plant("fi", release="0.2.0")
    rows = study(DEMO_CONFIG).catalog.languages
    assert {code for code, row in rows.items() if row.made_with} == {"demo", "tr"}
    notice = spec_of("tables/table3", study(DEMO_CONFIG)).notice
    assert all(part in notice for part in ("held-out text", "limited in pieces", "goodtok upgrade --redo"))
    assert "pieces" not in spec_of("tables/table3", study(DEMO_CONFIG, tasks=["pos"])).notice
    assert spec_of("tables/table3", study()).notice is None


def test_a_later_record_is_refused():
    write(Path(paths.UPGRADE), '{"format": 2}')
    with pytest.raises(InputError, match="format version 2"):
        study()


def test_redoing_a_hub_model_fetches_its_missing_files_and_loses_no_download():
    config = ROOT / "examples/keep-extend-replace/config.yaml"
    plant("it")
    record_config(Recorded(merged_config(config_files([config])), [str(config)], {}), {}, True)
    stored = write(Path("resources/.store/hub/tokenizer.json"), "{}")
    link(stored, Path("resources/vocab/distilgpt2/tokenizer.json"))
    placed_by_hand = write(Path("resources/models/distilgpt2/config.json"), "{}")
    assert "chat template" in goodtok("upgrade")
    goodtok("upgrade", "--redo")
    assert stored.exists() and placed_by_hand.exists() and not Path("resources/vocab/distilgpt2").exists()
    assert "keeps no result" in goodtok("upgrade")
