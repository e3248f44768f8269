"""Paths, settings, fingerprints, digests and verdicts are as tests/golden records them."""

import pytest
from support import ROOT, goodtok, snakemake
from support.golden import (
    EXAMPLES,
    GOLDEN,
    STUDIES,
    VERDICT_FILES,
    WEIGHTS,
    identities,
    packed_digests,
    planned_settings,
    summary,
)

from goodtok.files import read_json
from goodtok.training.state import State


def test_no_example_is_left_out():
    recorded = {ROOT / "examples" / file for files in EXAMPLES.values() for file in files}
    assert recorded == set(ROOT.glob("examples/*/*.yaml"))


@pytest.mark.parametrize("example", EXAMPLES)
def test_an_example_has_the_same_outputs_and_settings(example, tmp_path):
    assert summary(planned_settings(example, tmp_path)) == read_json(GOLDEN / "jobs.json")[example]


@pytest.mark.parametrize("name", STUDIES)
def test_the_same_results_give_the_same_verdict(name, tmp_path):
    goodtok("unpack", GOLDEN / name / "pack.zip", "--into", tmp_path)
    snakemake(tmp_path, "verdict")
    for file in VERDICT_FILES:
        assert (tmp_path / "results" / file).read_text() == (GOLDEN / name / file).read_text()


def test_the_demo_has_the_same_fingerprints_and_digests(planted_demo, tmp_path, monkeypatch):
    assert_as_recorded("demo", planted_demo, tmp_path, monkeypatch)


def test_every_stage_has_the_same_fingerprints_and_digests(demo, tmp_path, monkeypatch):
    assert_as_recorded("every-stage", demo, tmp_path, monkeypatch)


def test_a_causal_study_has_the_same_fingerprints_and_digests(causal_study, tmp_path, monkeypatch):
    assert_as_recorded("causal", causal_study, tmp_path, monkeypatch)


def assert_as_recorded(name, study, tmp_path, monkeypatch):
    recorded, found = read_json(GOLDEN / name / "fingerprints.json"), identities(study)
    assert found.keys() == recorded.keys()
    for output, identity in found.items():
        assert fingerprint(identity, identity) == identity["fingerprint"]
        assert fingerprint(identity, recorded[output]) == recorded[output]["fingerprint"], output
    monkeypatch.chdir(study)
    goodtok("pack", "--output", tmp_path / "pack.zip")
    assert packed_digests(tmp_path / "pack.zip") == packed_digests(GOLDEN / name / "pack.zip")


def fingerprint(identity, with_weights_of):
    """Another processor trains other weights, so their digests are taken from the record."""
    inputs = {
        part: {
            name: with_weights_of["inputs"][part][name] if name in WEIGHTS else files[name] for name in files
        }
        for part, files in identity["inputs"].items()
    }
    return State(ROOT, identity["kind"], identity["settings"], inputs).folder.name
