"""Packs: what they rebuild, how they merge, and what is refused."""

import hashlib
import json
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from contextlib import chdir

import pytest
from rocrate.rocrate import ROCrate
from support import DEMO_DATA, ROOT, goodtok, json_lines, planned_jobs, read_csv, snakemake, tiny_study, write

import goodtok as api
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.packs import contents

RUN = "results/runs/xx/monomodel-monotok/sa/seed{}"
ARTIFACT_RULES = {"all", "write_table", "write_page", "draw_figure", "export_csv"}


def pack(folder, output, *options):
    with chdir(folder):
        goodtok("pack", "--output", output, *options)
    return output


def unpack(folder, *packs):
    goodtok("unpack", *packs, "--into", folder)
    return folder


def everything(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def artifacts(folder):
    patterns = (
        f"results/{place}*.{end}" for place in ("", "tables/", "figures/") for end in ("csv", "md", "tex")
    )
    return {
        file.relative_to(folder): file.read_bytes() for pattern in patterns for file in folder.glob(pattern)
    }


@pytest.fixture(scope="module")
def demo_pack(demo, tmp_path_factory):
    return pack(demo, tmp_path_factory.mktemp("pack") / "demo.zip")


def test_the_unpacked_demo_gives_the_same_artifacts_without_training_or_torch(
    demo, demo_pack, tmp_path, monkeypatch
):
    write(tmp_path / "blocked/torch.py", "raise ImportError")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "blocked"))
    folder = unpack(tmp_path / "a copy", demo_pack)
    assert planned_jobs(folder).keys() == ARTIFACT_RULES
    snakemake(folder, "all", "snapshot", "plan")
    rebuilt = artifacts(folder)
    assert len(rebuilt) > 40 and {name: rebuilt[name] for name in artifacts(demo)} == artifacts(demo)
    assert {row["state"] for row in read_csv(folder / "results/snapshot/runs.csv")} == {"finished"}
    snakemake(folder, "--report", folder / "report.html")
    colour = "catalog={models: {mbert: {colour: '#123456'}}}"
    assert planned_jobs(folder, "--config", colour, "tasks=[pos]").keys() <= ARTIFACT_RULES


def test_a_pack_holds_no_text_weights_or_path(demo, demo_pack):
    with zipfile.ZipFile(demo_pack) as archive:
        members = {name: archive.read(name).decode() for name in archive.namelist()}
    sentence = read_csv(DEMO_DATA / "reviews.csv")[0]["text"]
    for secret in (str(ROOT), str(demo.parent), sys.prefix, sentence):
        assert not [name for name, text in members.items() if secret in text]


def test_a_copied_tokenizer_can_stay_behind_while_its_metrics_travel(tokenizer, tmp_path):
    tokenizer.save(tmp_path / "copied")
    edit = {
        "models": ["mbert", "monomodel-monotok"],
        "catalog": {
            "checkpoints": {"copied": {"local": str(tmp_path / "copied")}},
            "languages": {"xx": {"checkpoints": {"mbert": "copied"}}},
        },
    }
    tiny_study.build(folder := tiny_study.start(tmp_path / "study", edit), "fig1b", "tokenizers")
    for options, kept in (([], {"mbert", "monotok"}), (["--only-own-tokenizers"], {"monotok"})):
        copy = unpack(tmp_path / f"copy{len(kept)}", pack(folder, tmp_path / "a.zip", *options))
        assert {place.name for place in (copy / "results/tokenizers/xx").iterdir()} == kept
    snakemake(copy, "fig1b")
    assert read_csv(copy / "results/figures/fig1b.csv") == read_csv(folder / "results/figures/fig1b.csv")


def test_a_causal_models_pruned_or_extended_copy_is_not_its_own(folders, tmp_path):
    rows = {
        "checkpoints": {"copied": {"local": str(folders[2] / "tokenizer.json")}},
        "tokenizers": {"small": {"train": None, "checkpoint": "copied"}},
    }
    files = (ROOT / "tests/golden/causal.yaml", write(tmp_path / "rows.json", json.dumps({"catalog": rows})))
    names = {"small", "large", "pruned", "extended"}
    targets = (f"results/tokenizers/xx/{name}.causal" for name in names)
    snakemake(folder := tmp_path / "study", *targets, "--configfile", *files)
    for options, kept in (([], names), (["--only-own-tokenizers"], {"large"})):
        members = zipfile.ZipFile(pack(folder, tmp_path / "a.zip", *options)).namelist()
        assert {*re.findall(r"tokenizers/xx/(\w+)", " ".join(members))} == kept
    # The receiver has no such file, and that is no change.
    with chdir(unpack(tmp_path / "copy", pack(folder, tmp_path / "a.zip"))):
        jobs = json.loads(goodtok("status", "--json"))["jobs"]
    assert {job["state"] for job in jobs if "/tokenizers/" in job["output"]} == {"finished"}


def test_another_library_reads_the_crate(demo_pack):
    crate = ROCrate(demo_pack)
    with zipfile.ZipFile(demo_pack) as archive:
        assert {part.id for part in crate.data_entities} == {*archive.namelist()} - {contents.CRATE}
    (reviews,) = (given for given in crate.root_dataset["isBasedOn"] if given["name"] == "reviews.csv")
    assert hashlib.sha256((DEMO_DATA / "reviews.csv").read_bytes()).hexdigest() in reviews["identifier"][0]


def test_scores_of_a_study_and_of_its_pack(demo, demo_pack):
    wanted = [float(row["value"]) for row in read_csv(demo / "results/scores.csv")]
    for study in (demo, demo_pack):
        assert list(api.scores(study)["value"]) == pytest.approx(wanted)


def edited(original, copy, changes, config=None, sealed=False):
    """`sealed` also mends the checksums, as someone would who means harm."""
    with zipfile.ZipFile(original) as archive:
        members = {name: archive.read(name) for name in archive.namelist()} | changes
    if config:
        members["config.json"] = json.dumps(
            tiny_study.merge(json.loads(members["config.json"]), config)
        ).encode()
    if sealed:
        manifest = json.loads(members.pop("pack.json"))
        del manifest["checksum"]
        manifest["files"] = {
            name: {"sha256": hashlib.sha256(data).hexdigest(), "bytes": len(data)}
            for name, data in members.items()
        }
        members["pack.json"] = json.dumps(manifest | {"checksum": json_digest(manifest)})
    with zipfile.ZipFile(copy, "w") as archive:
        for name, data in members.items():
            if data is not None:
                archive.writestr(name, data)
    return copy


METRICS = "results/runs/demo/mono/pos/seed1/metrics.json"


@pytest.mark.parametrize(
    ("changes", "config", "sealed", "message"),
    [
        ({METRICS: b"{}"}, None, False, f"{METRICS}: it does not have its checksum"),
        ({METRICS: None}, None, False, f"{METRICS} was removed"),
        ({"notes.txt": b""}, None, False, "notes.txt was added"),
        ({"pack.json": b'{"format": 2}'}, None, False, "format version 1"),
        ({"pack.json": None}, None, False, "is no goodtok pack"),
        *(
            ({name: b""}, None, True, f"{name} must not be in a pack")
            for name in (
                "../out.txt",
                "Snakefile",
                "profiles/default/config.yaml",
                "results/states/a/checkpoint.pt",
            )
        ),
        ({}, {"catalog": {"sources": {"demo": {"local": "inputs/../../etc"}}}}, True, "lies outside"),
        ({}, {"catalog": {"sources": {"ud": {"folder": "../../out"}}}}, True, "folder"),
        ({}, {"catalog": {"datasets": {"demo-ud": {"train": "../../out"}}}}, True, "train"),
        ({}, {"cluster": {"account": "x"}}, True, "may not set"),
    ],
)
def test_a_bad_pack_is_refused_and_leaves_nothing(demo_pack, tmp_path, changes, config, sealed, message):
    bad = edited(demo_pack, tmp_path / "bad.zip", changes, config, sealed)
    with pytest.raises(InputError, match=f"bad.zip.*{re.escape(message)}"):
        unpack(tmp_path / "study", demo_pack, bad)
    assert list(tmp_path.iterdir()) == [bad]


def test_a_cut_or_oversized_pack_is_refused(demo_pack, tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"cut\.zip is damaged"):
        unpack(tmp_path / "study", write(tmp_path / "cut.zip", demo_pack.read_bytes()[:-100]))
    monkeypatch.setattr(contents, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="limit of 1,000 bytes"):
        unpack(tmp_path / "study", demo_pack)


@pytest.fixture(scope="module")
def seeds(tiny, tmp_path_factory):
    """Two studies with a seed each, and a pack of each."""
    top = tmp_path_factory.mktemp("seeds")
    shutil.copytree(tiny, top / "1", symlinks=True)
    for seed in (1, 2):
        tiny_study.build(tiny_study.start(top / str(seed), {"seeds": [seed]}), "scores")
        pack(top / str(seed), top / f"{seed}.zip")
    return top


def test_merged_seeds_equal_one_study(seeds, tmp_path):
    whole = shutil.copytree(seeds / "1", tmp_path / "whole")
    tiny_study.build(whole, "scores", "--config", "seeds=[1,2]")
    merged = unpack(tmp_path / "merged", seeds / "1.zip", seeds / "2.zip")
    snakemake(merged, "scores", "provenance")
    assert (merged / "results/scores.csv").read_bytes() == (whole / "results/scores.csv").read_bytes()
    packs = {
        row["seed"]: row["pack"].split()[0]
        for row in read_csv(merged / "results/provenance.csv")
        if row["seed"]
    }
    assert packs == {"1": "1.zip", "2": "2.zip"}


def test_a_pack_joins_a_live_study(seeds, tmp_path):
    live = unpack(shutil.copytree(seeds / "1", tmp_path / "live"), seeds / "2.zip")
    before = tiny_study.trained(live)
    snakemake(live, "scores", "--config", "seeds=[1,2]")
    assert read_csv(live / "results/scores.csv")[0]["seeds"] == "2" and tiny_study.trained(live) == before


def test_two_results_for_one_run_change_nothing(seeds, tmp_path):
    folder = unpack(tmp_path / "study", seeds / "1.zip")
    other = edited(
        seeds / "1.zip", tmp_path / "other.zip", {f"{RUN.format(1)}/metrics.json": b"{}"}, sealed=True
    )
    before = everything(folder)
    with pytest.raises(InputError, match=f"{RUN.format(1)} differs"):
        unpack(folder, seeds / "2.zip", other)
    assert everything(folder) == before


def test_a_new_seed_trains_only_itself_and_names_what_it_lacks(seeds, tmp_path):
    more = ["scores", "--config", "seeds=[1,2]"]
    light = unpack(tmp_path / "light", seeds / "1.zip")
    assert re.search("--with weights|does not hold it", snakemake(light, *more, "-n", succeeds=False))
    folder = unpack(tmp_path / "full", pack(seeds / "1", tmp_path / "full.zip", "--with", "weights"))
    message = snakemake(folder, *more, "-n", succeeds=False)
    shutil.copy(DEMO_DATA / "reviews.csv", write(folder / re.search(r"inputs/\S+", message)[0], ""))
    snakemake(folder, *more)
    assert [name.split("-")[0] for name in tiny_study.trained(folder)] == ["finetune"]
    predictions = f"{RUN.format(2)}/predictions/test.jsonl"
    assert (folder / predictions).read_bytes() == (seeds / "2" / predictions).read_bytes()
    assert read_csv(folder / "results/scores.csv")[0]["seeds"] == "2"


def test_the_suggested_command_keeps_the_weights_and_switching_back_trains_nothing(seeds, tmp_path):
    folder = shutil.copytree(seeds / "1", tmp_path / "a study")
    run = folder / RUN.format(1)
    with pytest.raises(InputError, match="were not kept") as refusal:
        api.load(run)
    command = shlex.split(str(refusal.value).splitlines()[-1])
    subprocess.run([sys.executable, "-m", *command], cwd=tmp_path, check=True)
    for state in (folder / "results/states").glob("finetune-*"):
        if not (state / "result/weights").exists():
            shutil.rmtree(state)
    before = tiny_study.trained(folder)
    snakemake(folder, "scores")
    assert tiny_study.trained(folder) == before
    found = api.load(run).predict_file(folder / "results/datasets/xx/sa/test.jsonl")
    assert found == json_lines((run / "predictions/test.jsonl").read_text())
    goodtok("export", run, "--output", tmp_path / "model")
    card = (tmp_path / "model/README.md").read_text()
    assert "reviews.csv" in card and "accuracy" in card and str(tmp_path) not in card


def test_stale_results_are_left_out_with_a_warning(seeds, tmp_path, caplog):
    folder = shutil.copytree(seeds / "1", tmp_path / "study")
    tiny_study.configure(folder, {"recipes": {"finetuning": {"default": {"epochs": 3}}}})
    assert api.scores(folder).empty and f"has changed since: {RUN.format(1)}" in caplog.text
    with zipfile.ZipFile(pack(folder, tmp_path / "a.zip")) as archive:
        assert {name.split("/")[1] for name in archive.namelist() if "/" in name} >= {"encoders", "datasets"}
        assert not [name for name in archive.namelist() if name.startswith("results/runs")]
