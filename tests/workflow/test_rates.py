"""Lists of learning rates in a whole study, for pretraining and for fine-tuning."""

from support import planned_jobs, tiny_study

from goodtok.files import read_json

RATES = {
    "seeds": [1, 2],
    "recipes": {
        "pretraining": {"scratch": {"learning_rate": [1e-6, 0.02], "optimizer": "muon"}},
        "finetuning": {"default": {"learning_rate": [1e-6, 0.01]}},
    },
}


def test_each_run_chooses_and_another_selection_repeats_nothing(tmp_path):
    tiny_study.build(folder := tiny_study.start(tmp_path, RATES), "scores")
    assert (
        read_json(folder / "results/encoders/xx/monomodel-monotok/provenance.json")["learning_rate"] == 0.02
    )
    records = map(read_json, folder.glob("results/runs/*/*/*/*/provenance.json"))
    assert [[one["learning_rate"] for one in record["tries"]] for record in records] == [[1e-6, 0.01]] * 2
    assert not planned_jobs(folder, "scores")
    tiny_study.configure(folder, RATES | {"seeds": [2, 3]})
    planned = planned_jobs(folder, "scores")
    assert (planned["finetune_model"], planned.get("pretrain_model")) == (1, None)
