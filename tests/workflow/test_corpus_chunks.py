"""A corpus in chunks, whose Snakemake is killed on the way."""

import subprocess

from support import goodtok, goodtok_command, planned_jobs, tiny_study, wait_for

CHUNKS = 4


def test_a_kill_loses_no_finished_chunk_and_the_number_changes_nothing(paragraphs, tmp_path):
    def configure(chunks):
        corpus = {"segmenter": {"epochs": 1}}
        own = {"compute": {"corpus_pieces": chunks}, "catalog": {"languages": {"xx": {"corpus": corpus}}}}
        tiny_study.configure(folder, own)

    folder = tiny_study.start(tmp_path / "study")
    corpus, command = (
        folder / "results/corpora/xx",
        goodtok_command("run", "corpora", "--cores", 1, "--full-output"),
    )
    configure(CHUNKS)
    with (tmp_path / "log").open("w") as log:
        first = subprocess.Popen(command, cwd=folder, stderr=log)
        wait_for(lambda: (tmp_path / "log").read_text().count("(Rule: segment_piece)") == 2, first)
    first.kill()
    first.wait()
    again = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert again.returncode == 0, again.stderr
    assert again.stderr.count("(Rule: segment_piece)") in (1, 2) and "extract_" not in again.stderr
    assert "epoch 1/1" in next(folder.glob("logs/train_segmenter/*")).read_text()

    segmenter = next(folder.glob("results/segmenters/*"))
    goodtok("segment", paragraphs, "--segmenter", segmenter, "--heldout-bytes", 1500, "--output", tmp_path)
    wanted = [paragraphs, tmp_path / "heldout.txt", tmp_path / "train.txt"]
    assert {file.name: file.read_bytes() for file in corpus.rglob("*.*")} == {
        file.name: file.read_bytes() for file in wanted
    }
    configure(CHUNKS + 1)
    assert planned_jobs(folder, "corpora") == {}
