"""A user's own language, from its row to its tables."""

import json

import pytest
from support import ROOT, planned_jobs, read_csv, snakemake, write
from support.own_language import norwegian_config

EXAMPLE = ROOT / "examples/new-language/config.yaml"


@pytest.fixture
def config(tmp_path, paragraphs):
    return norwegian_config(tmp_path, paragraphs)


def test_local_text_equal_sizes_and_equal_text_run_to_their_table(config):
    tiny = """
    models: [monomodel-monotok, monomodel-mberttok]
    tasks: [pos]
    seeds: [1]
    compute: {training_threads: 1, corpus_threads: 1}
    vary: {vocabulary_size: 320, equal: text}
    catalog:
      tokenizers:
        trained: {train: {family: byte-bpe}}
        mbert: {checkpoint: null, train: {size: 600, family: bpe}}
        mberttok: {keep_first: 0}
    recipes:
      architectures: {bert-base: {layers: 1, width: 16, heads: 1, feed_forward: 16}}
      pretraining: {scratch: {phases: [{steps: 40, length: 16, warmup: 20}], batch: 2}}
      finetuning: {default: {epochs: 1}}
    """
    folder = config.parent
    arguments = (
        "results/tables/pieces.csv",
        "snapshot",
        "--configfile",
        config,
        write(folder / "tiny.yaml", tiny),
    )
    snakemake(folder, arguments[0], *arguments[2:])
    names, results = ("monotok-v320", "mberttok-v320"), folder / "results"
    shards = [json.loads((results / f"tokens/no/{name}/index.json").read_text()) for name in names]
    first, second = (index["splits"]["train"]["tokens"] for index in shards)
    steps = [
        json.loads((results / f"encoders/no/monomodel-{n}-text/provenance.json").read_text())["steps"]
        for n in names
    ]
    assert [index["vocabulary"] for index in shards] == [320, 320]
    assert steps == [40, round(40 * second / first)] and steps[1] != 40
    snakemake(folder, *arguments[1:])
    assert {row["state"] for row in read_csv(results / "snapshot/runs.csv")} == {"finished"}
    # The groups' accuracies, weighted by their words, make the run's score.
    for score in (row for row in read_csv(results / "snapshot/scores.csv") if row["split"] == "test"):
        groups = [
            row
            for row in read_csv(results / "tables/pieces.csv")
            if row["model"] == score["model"] and row["accuracy"]
        ]
        total = sum(float(row["accuracy"]) * int(row["words"]) for row in groups) / sum(
            int(row["words"]) for row in groups
        )
        assert len(groups) > 1 and total == pytest.approx(float(score["value"]), abs=1e-4)


def test_italian_runs_from_its_entry(mirror, tmp_path):
    """The example, shortened, and without the two minutes that UDPipe takes."""
    shorter = {
        "catalog": {"languages": {"it": {"corpus": {"segmenter": "none"}}}},
        "budget": 0.00002,
        "tasks": ["pos"],
    }
    shorter["recipes"] = {"finetuning": {"default": {"epochs": 1}}}
    files = (EXAMPLE, write(tmp_path / "shorter.json", json.dumps(shorter)))
    snakemake(tmp_path, "table3", "fig1b", "--configfile", *files, "--config", f"mirror={mirror}")
    fertility = {
        row["tokenizer"]: float(row["fertility"]) for row in read_csv(tmp_path / "results/figures/fig1b.csv")
    }
    assert fertility.keys() == {"monotok", "mberttok"} and all(
        1.1 < value < 1.8 for value in fertility.values()
    )
    assert "MonoModel-mBERTTok (0.002% budget)" in (tmp_path / "results/tables/table3.md").read_text()


@pytest.mark.parametrize(
    ("files", "rule", "jobs"),
    [
        (["new-language", "xlm-r"], "finetune_model", 6),
        (["embedding-starts"], "pretrain_model", 3),
        (["keep-extend-replace"], "score_bits", 7),
    ],
)
def test_the_other_examples_plan_their_jobs(tmp_path, files, rule, jobs):
    configs = [ROOT / f"examples/{name}/config.yaml" for name in files]
    assert planned_jobs(tmp_path, "finetune", "--configfile", *configs)[rule] == jobs
