"""Our Snakefile as a module of a lab's workflow."""

import json
import shutil
import sys

import pytest
from support import ROOT, goodtok_command, planned_jobs, read_csv, run_program, snakemake, tiny_study, write

MODULE = f"module goodtok:\n    snakefile: {str(ROOT / 'Snakefile')!r}\n"
EVERY_RULE = "use rule * from goodtok\n"
# As in docs/running.md.
RENAMING = """
from goodtok.paths import SNAKEFILE

configfile: "settings/lab.yaml"

onsuccess:
    print("The lab's own hook")

rule all:
    input: "lines.txt"

module goodtok:
    snakefile: SNAKEFILE
    config: config

use rule * from goodtok as goodtok_*

use rule finetune_model from goodtok as goodtok_finetune_model with:
    threads: 1

rule count:
    input: rules.goodtok_scores.input[0]
    output: "lines.txt"
    shell: "wc -l < {input} > {output}"
"""


@pytest.fixture
def copy(tiny, tmp_path):
    return shutil.copytree(tiny, tmp_path / "study", symlinks=True)


def test_the_demo_gives_the_same_scores_as_a_module_of_the_installed_package(command, planted_demo, tmp_path):
    ignored = shutil.ignore_patterns("results", "logs", ".snakemake", "report.html")
    lab = shutil.copytree(planted_demo, tmp_path / "lab", ignore=ignored)
    # Every job runs. A training finds its state only if its recipe and all its inputs are the same.
    shutil.copytree(planted_demo / "results/states", lab / "results/states")
    shutil.copy(planted_demo / "results/upgrade.json", lab / "results")
    own = (
        "from goodtok.paths import SNAKEFILE\nmodule goodtok:\n    snakefile: SNAKEFILE\n"
        f'{EVERY_RULE}rule mine:\n    input: "results/scores.csv"\n    output: "mine.csv"\n'
        '    shell: "cp {input} {output}"\n'
    )
    write(lab / "Snakefile", own)
    run_program(command.with_name("python"), "-m", "snakemake", "mine", "--cores", "2", cwd=lab)
    assert (lab / "mine.csv").read_text() == (planted_demo / "results/scores.csv").read_text()


def test_renamed_rules_beside_the_labs_own_keys_rules_and_hooks(copy):
    # Its paths are relative to the file that holds them.
    config = json.loads((copy / "goodtok.yaml").read_text().replace('"data/', '"../data/'))
    (copy / "goodtok.yaml").unlink()
    write(copy / "settings/lab.yaml", json.dumps(config | {"samples": ["a"]}))
    (copy / "results/scores.csv").unlink()
    snakefile = ["--snakefile", write(copy / "Snakefile", RENAMING)]
    output = snakemake(copy, *snakefile, "--config", "colour=red")
    assert "The lab's own hook" in output and "goodtok_export_csv" in output
    assert "pretrain_model" not in output and "not present in the Snakefile" not in output
    assert int((copy / "lines.txt").read_text()) == len(read_csv(copy / "results/scores.csv")) + 1
    jobs = planned_jobs(copy, *snakefile, "goodtok_finetune", "--config", "seeds=[2]")
    assert jobs == {"goodtok_finetune_model": 1, "goodtok_score_run": 1, "goodtok_finetune": 1}
    # Later commands read the lab's file too.
    snakemake(copy, *snakefile, "goodtok_plan")
    assert "| Fine-tuning | 1 | 1 | 0 |" in (copy / "results/plan.md").read_text()
    assert "Wrote pack.zip" in run_program(*goodtok_command("pack", "--output", "pack.zip"), cwd=copy)


@pytest.mark.parametrize("comes_first", [True, False])
def test_a_config_of_its_own_and_the_labs_rule_all(copy, comes_first):
    module = f'{MODULE}    config: config["goodtok"]\n{EVERY_RULE}'
    rule = 'rule all:\n    input: "results/scores.csv"\n'
    # The lab's `seeds` are not ours.
    start = 'config.update(seeds=[7, 8, 9], goodtok={"seeds": [1, 2]})\n'
    snakefile = write(copy / "Snakefile", start + (rule + module if comes_first else module + rule))
    jobs = planned_jobs(copy, "--snakefile", snakefile)
    assert jobs == {"finetune_model": 1, "score_run": 1, "export_csv": 1, "all": 1}


def test_what_its_own_config_leaves_out_does_not_come_back_from_the_labs_file(copy):
    lab = write(copy / "lab.yaml", "recipes: {finetuning: {default: {epochs: 1}}}")
    module = (
        f'{MODULE}    config: {{"recipes": {{"finetuning": {{"default": {{"batch": 16}}}}}}}}\n{EVERY_RULE}'
    )
    snakefile = write(copy / "Snakefile", f"configfile: {str(lab)!r}\n{module}")
    assert "finetune_model" not in planned_jobs(copy, "scores", "--snakefile", snakefile)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'{MODULE}    prefix: "study"\n{EVERY_RULE}', "`prefix:` is not supported"),
        (f'{MODULE}    pathvars:\n        results="out"\n{EVERY_RULE}', "`pathvars:` is not supported"),
        (f'{MODULE}{EVERY_RULE}workdir: "data"\n', "`workdir:` is not supported after"),
        (f'{MODULE}    config: {{"seed": [1]}}\n{EVERY_RULE}', "unknown key 'seed'"),
    ],
    ids=["prefix", "pathvars", "workdir", "typo"],
)
def test_what_cannot_work_is_refused_by_name(tmp_path, text, message):
    write(tiny_study.start(tmp_path) / "Snakefile", text)
    output = run_program(sys.executable, "-m", "snakemake", "--dry-run", cwd=tmp_path, succeeds=False)
    assert message in output and "Traceback" not in output
