"""The workflow as users run it: through Snakemake."""

import json
import shutil
from collections import Counter

from support import DEMO_CONFIG, DEMO_DATA, ROOT, json_lines, planned_jobs, read_csv, snakemake, study, write
from transformers import AutoModelForMaskedLM

DEMO = ["--configfile", DEMO_CONFIG]


def heldout_losses(encoder):
    return [
        p["heldout_loss"] for p in json_lines((encoder / "curve.jsonl").read_text()) if "heldout_loss" in p
    ]


def test_the_demo_builds_everything_offline_and_says_that_it_is_a_demo(demo):
    assert not (demo / "resources").exists()
    cells = {(row["language"], row["model"], row["task"]) for row in read_csv(demo / "results/scores.csv")}
    assert cells == set(study(DEMO_CONFIG).cells())
    assert Counter(task for _, _, task in cells) == {"pos": 9, "ner": 2, "sa": 2, "qa": 2, "udp": 2}
    texts = [*demo.glob("results/*.csv"), *demo.glob("results/tables/*"), *demo.glob("results/figures/*.csv")]
    assert len(texts) == 5 + 13 * 4 + 12 and all("DEMO" in file.read_text() for file in texts)
    assert (demo / "results/scores.csv").read_text().startswith("language,model,task,split,metric,value,")
    header = "language,tokenizer,words,fertility,continued,unknown,"
    assert (demo / "results/tokenizer_metrics.csv").read_text().startswith(header)


def test_each_pretrained_model_loads_in_transformers(demo):
    for model in study(DEMO_CONFIG).pretrained_models("demo"):
        encoder = demo / "results/encoders/demo" / model
        assert not AutoModelForMaskedLM.from_pretrained(encoder, output_loading_info=True)[1]["missing_keys"]
        assert heldout_losses(encoder)[-1] < heldout_losses(encoder)[0]


def test_an_invalid_config_stops_the_run_with_one_message(tmp_path):
    output = snakemake(tmp_path, "--config", "langauges=[tr]", succeeds=False)
    assert output.count("\n") == 1 and "did you mean 'languages'?" in output


def test_fig1b_trains_nothing_and_downloads_no_weights(tmp_path):
    assert planned_jobs(tmp_path, "fig1b", "--config", "languages=[tr]") == {
        **dict.fromkeys(("fetch_file", "fetch_checkpoint", "import_tokenizer", "measure_tokenizer"), 2),
        **dict.fromkeys(("draw_figure", "fig1b"), 1),
    }
    assert "resources/models" not in snakemake(tmp_path, "fig1b", "--dry-run")


def test_the_whole_study_and_its_downloads(tmp_path):
    everything = planned_jobs(tmp_path, "all")
    downloads = {rule: count for rule, count in everything.items() if rule.startswith("fetch")}
    by_hand = 5  # CoNLL-2003 and Prosa
    assert planned_jobs(tmp_path, "fetch") == downloads | {
        "fetch": 1,
        "fetch_file": downloads["fetch_file"] - by_hand,
    }
    assert (everything["finetune_model"], everything["pretrain_model"]) == (762, 25)


def test_after_fetch_nothing_asks_a_server(server, checkpoint, tmp_path):
    server.publish_model("lab/tiny", "a" * 40, checkpoint)
    for split in ("train", "dev", "test"):
        server.files[f"/tr_imst-ud-{split}.conllu"] = (DEMO_DATA / f"demo-ud-{split}.conllu").read_bytes()
    config = {
        **{"languages": ["tr"], "models": ["mbert"], "tasks": ["pos"], "seeds": [1]},
        "catalog": {
            "checkpoints": {"mbert": {"hub": "lab/tiny"}},
            "sources": {"ud-tr-imst": {"url": server.url}},
        },
        "recipes": {"finetuning": {"default": {"epochs": 1, "length": 64}}},
    }
    file = write(tmp_path / "c.yaml", json.dumps(config))
    snakemake(tmp_path, "fetch", "--configfile", file)
    assert not (tmp_path / "results").exists()
    server.files.clear()
    server.requests.clear()
    write(file, json.dumps(config).replace(server.url, f"{server.url}/moved"))
    snakemake(tmp_path, "table2", "--configfile", file)
    assert not server.requests
    assert [row["model"] for row in read_csv(tmp_path / "results/tables/table2.csv")] == ["mbert"]


def test_missing_manual_files_stop_only_a_real_run_that_needs_them(tmp_path):
    sources = {"a": {"folder": "x", "manual": "Ask A."}, "b": {"folder": "y", "manual": "Ask B."}}
    datasets = {
        "demo-entities": {"source": "a"},
        "demo-reviews": {"source": "b"},
    }
    config = [
        *DEMO,
        write(tmp_path / "c.yaml", json.dumps({"catalog": {"sources": sources, "datasets": datasets}})),
    ]
    places = [tmp_path / "resources/manual/y/reviews.csv"]
    places += [tmp_path / f"resources/manual/x/entities-{split}.tsv" for split in ("train", "dev", "test")]
    for arguments, succeeds in ((["scores"], False), (["fetch"], True), (["scores", "--dry-run"], True)):
        output = snakemake(tmp_path, *arguments, *config, succeeds=succeeds)
        assert all(output.count(text) == 1 for text in ("Ask A.", "Ask B.", *map(str, places)))
    assert not (tmp_path / "results").exists()
    write(places[0], (DEMO_DATA / "reviews.csv").read_bytes())
    snakemake(tmp_path, "results/datasets/demo/sa", "--forceall", *config)
    assert places[0].exists() and (tmp_path / "results/datasets/demo/sa/test.jsonl").exists()


def test_released_checkpoints_replace_all_pretraining(tmp_path):
    jobs = planned_jobs(tmp_path, "--configfile", ROOT / "examples/released/config.yaml")
    assert jobs["finetune_model"] == 762 and not {"pretrain_model", "fetch_dump"} & jobs.keys()


def test_a_released_folder_with_its_adapter_gives_the_same_run(demo, tmp_path):
    model = "adapter-task-lang-monotok"
    folder = shutil.copytree(demo / "results/encoders/demo" / model, tmp_path / "released")
    released = {"demo": {"local": str(folder)}}
    config = write(tmp_path / "c.yaml", json.dumps({"catalog": {"models": {model: {"released": released}}}}))
    run = f"results/runs/demo/{model}/pos/seed1"
    snakemake(tmp_path, f"{run}/metrics.json", *DEMO, config)
    assert not (tmp_path / "results/corpora").exists()
    assert (tmp_path / run / "curve.jsonl").read_text() == (demo / run / "curve.jsonl").read_text()
    (folder / "model.safetensors").write_bytes(b"replaced in place" * 100_000)
    assert planned_jobs(tmp_path, f"{run}/metrics.json", *DEMO, config)["finetune_model"] == 1


def test_parses_can_be_written_as_conllu(demo):
    target = "results/runs/demo/mbert/udp/seed1/test.conllu"
    snakemake(demo, target, *DEMO)
    assert (demo / target).read_text().count("# sent_id") == 24


def test_english_small_learns_from_real_files(mirror, tmp_path):
    """One model of each kind, on one task and with half the steps, to keep CI short."""
    shorter = {
        "models": ["monomodel-mberttok", "mbertmodel-monotok"],
        "tasks": ["pos"],
        "mirror": str(mirror),
        "catalog": {
            "segmenters": {"english-partut": {"epochs": 1}},
            "corpora": {"enwiki-sample": {"heldout_bytes": 20000}},
        },
        "recipes": {
            "pretraining": {
                "scratch": {"phases": [{"steps": 300, "length": 32, "warmup": 30}]},
                "embeddings": {"phases": [{"steps": 100, "length": 32, "warmup": 10}]},
            },
            "finetuning": {"default": {"epochs": 2}},
        },
    }
    configs = [ROOT / "examples/english-small/config.yaml", write(tmp_path / "c.yaml", json.dumps(shorter))]
    snakemake(tmp_path, "scores", "table3", "--configfile", *configs)
    encoders = list(tmp_path.glob("results/encoders/en/*"))
    assert len(encoders) == 2
    assert all(heldout_losses(encoder)[-1] < heldout_losses(encoder)[0] - 1 for encoder in encoders)
    scores = read_csv(tmp_path / "results/scores.csv")
    taggers = [float(row["value"]) for row in scores if (row["task"], row["split"]) == ("pos", "test")]
    assert len(taggers) == 2 and min(taggers) > 60


def test_the_report_holds_every_artifact_and_keeps_text_as_text(demo, tmp_path):
    copy = shutil.copytree(demo, tmp_path / "study", symlinks=True)
    snakemake(copy, *DEMO, "--report", tmp_path / "all.html")
    page = (tmp_path / "all.html").read_text()
    assert all(
        name in page for name in ("table10.html", "fig5.png", "curves.png", "claims.html", "provenance.html")
    )
    assert "Fertility: the mean number" in page and '<script src="http' not in page
    config = [*DEMO, write(tmp_path / "c.yaml", "notice: '</script><b>bold'")]
    snakemake(copy, "table1", *config, "--report", tmp_path / "one.html", "--report-after-run")
    page = (tmp_path / "one.html").read_text()
    assert "&lt;b&gt;bold" in page and "<b>bold" not in page
