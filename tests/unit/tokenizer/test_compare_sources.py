"""`compare` on source code, folders and tables: it counts the documents as they are written."""

import csv
import json
import shutil
from pathlib import Path

import pytest
import tokenizers
from support import DEMO_DATA, goodtok, read_csv, write
from support.mixtures import documents, three_sources, write_source
from transformers import AutoTokenizer

import goodtok as api
from goodtok.errors import InputError
from goodtok.tokenizer import compared_text

PROGRAMS = ["def town(river):\n    if river:\n\n\t\treturn 1\n", "  the = 'river'  # a, b\n"]


def test_every_container_gives_the_counts_of_the_library(folders, tmp_path):
    for number, program in enumerate(PROGRAMS):
        write(tmp_path / f"sources/part{number}/main.py", program)
    records = [{"id": number, "text": program} for number, program in enumerate(PROGRAMS)]
    write(tmp_path / "code.jsonl", "\n".join(map(json.dumps, records)))
    with (tmp_path / "code.csv").open("w", newline="") as file:
        csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    byte_bpe = folders[2]
    plain = tokenizers.Tokenizer.from_file(str(byte_bpe / "tokenizer.json"))
    wanted = sum(len(plain.encode(program, add_special_tokens=False)) for program in PROGRAMS)
    for source in ("sources", "code.jsonl", "code.csv"):
        (found,) = api.compare(tmp_path / source, byte_bpe).values()
        assert (found["tokens"], found["lost_bytes"], found["words"]) == (wanted, 0, 20)


def test_real_tokenizers_count_real_code_as_their_library_does(hub):
    files = sorted(Path(json.__file__).parent.glob("*.py"))
    names = ("openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct")
    for folder, found in api.compare(files, list(map(hub, names))).items():
        plain = tokenizers.Tokenizer.from_file(f"{folder}/tokenizer.json")
        wanted = sum(len(plain.encode(file.read_text(), add_special_tokens=False)) for file in files)
        assert (found["charged_tokens"], found["restored"]) == (wanted, 1)


def test_a_treebanks_folder_stands_for_its_treebanks(folders, tmp_path):
    for name in ("README.md", "LICENSE.txt", "stats.xml", "demo-ud-dev.txt"):
        write(tmp_path / name, "Not its text.")
    files = [shutil.copy(DEMO_DATA / f"demo-ud-{split}.conllu", tmp_path) for split in ("dev", "test")]
    assert api.compare(tmp_path, folders[0]) == api.compare({"both": files}, folders[0])
    assert api.measure(tmp_path, folders[0]) == api.measure(files, folders[0])
    write(tmp_path / "more.txt", "the town")
    (found,) = api.compare(tmp_path, folders[0]).values()
    assert "holds treebanks among other text" in found["remarks"][0]
    with pytest.raises(InputError, match=r"holds no \.conllu file"):
        api.measure(folders[0], folders[0])


def test_each_source_has_the_results_that_it_has_alone(folders, tmp_path):
    files = three_sources(tmp_path, 60)
    for folder in folders:
        (found,) = api.compare(files, folder, weights={"thai": 0.7}, target="300M").values()
        for label, own in found["sources"].items():
            (alone,) = api.compare(files[label], folder, target="300M").values()
            shared = own.keys() - {"share", "better"}
            assert {key: own[key] for key in shared} == {key: alone[key] for key in shared}
        assert found["sources"]["thai"]["share"] == 0.7
        for metric, power in (("operations_per_byte", 1), ("bytes_per_token", -1)):
            mixed = sum(own["share"] * own[metric] ** power for own in found["sources"].values())
            assert found[metric] ** power == pytest.approx(mixed)


def test_the_cost_to_a_target(folders, tmp_path):
    files = three_sources(tmp_path, 40)
    plain, lines = AutoTokenizer.from_pretrained(folders[2]), documents("thai", 40)
    tokens = sum(map(len, plain(lines, add_special_tokens=False)["input_ids"]))
    per_byte = tokens / len("".join(lines).encode())
    # 1B weights are 21 layers of width 1,984.
    per_token = 2e9 + 2 * 1984 * len(plain) + 4 * 21 * 1984 * 2048
    others = [files["thai"], files["cyrillic"]]
    (found,) = api.compare(others, folders[2], target="1b", parallel=files["latin"]).values()
    assert found["embedding_weights"] == 1984 * len(plain)
    assert found["sources"]["thai"]["operations_per_byte"] == pytest.approx(per_token * per_byte)
    assert found["sources"]["thai"]["context_bytes"] == pytest.approx(2048 / per_byte)
    assert found["languages"]["thai.jsonl"]["operations_per_sentence"] == pytest.approx(
        per_token * tokens / 40
    )
    assert found["languages"]["thai.jsonl"]["context_sentences"] == pytest.approx(2048 * 40 / tokens)


def test_every_file_shows_each_source(folders, tmp_path):
    files = three_sources(tmp_path, 40)
    given = (f"Own <b>={files['latin']}", files["thai"], "--weight", "thai=25%", "--target", "7B")
    given += ("-t", f"A={folders[2]}", "-t", f"B={folders[1]}")
    printed = goodtok("compare", *given, "--figure", tmp_path / "figure")
    assert "thai (25%)" in printed and "A 7B model needs the fewest operations with" in printed
    metrics = {row["metric"] for row in read_csv(tmp_path / "figure.csv")}
    assert {"operations_per_byte on thai", "fertility on Own <b>", "embedding_weights"} < metrics
    goodtok("compare", *given, "--output", tmp_path / "page.html")
    assert "Own &lt;b&gt; (75%)" in (tmp_path / "page.html").read_text()


def test_text_beyond_the_limit_is_sampled_from_all_over(folders, tmp_path, monkeypatch):
    large = write_source(tmp_path / "large.jsonl", documents("latin", 600) + documents("thai", 600))
    files = {"large": large, "small": write_source(tmp_path / "small.jsonl", documents("cyrillic", 20))}
    (whole,) = api.compare(files, folders[2]).values()
    monkeypatch.setattr(compared_text, "MAX_CHARACTERS", 80_000)
    (found,) = api.compare(files, folders[2]).values()
    assert found["remarks"][0].startswith("Of large, a random") and found["bytes"] < whole["bytes"] / 2
    assert found["sources"]["small"] == whole["sources"]["small"]
    assert found["bytes_per_token"] == pytest.approx(whole["bytes_per_token"], rel=0.02)
    with pytest.raises(InputError, match="translations, the limit is 80,000 characters"):
        api.compare(large, folders[2], parallel=large)
