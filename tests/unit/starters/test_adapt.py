"""What `adapt` chooses and refuses. Its curve is checked against tokenizers that really have each size."""

import json
from pathlib import Path

import pytest
from support import goodtok, study, write
from support.mixtures import documents, three_sources, write_source
from support.small_models import save_small_model

from goodtok.corpus.documents import HeldOut
from goodtok.corpus.mixture import excerpts
from goodtok.errors import InputError
from goodtok.starters.adapt.entries import Curve
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.extend import extend
from goodtok.training.original import Original, Speed


@pytest.fixture(scope="module")
def given(tmp_path_factory):
    root = tmp_path_factory.mktemp("adapt")
    models = {name: save_small_model(name, root / name) for name in ("llama", "gemma", "gpt_neox")}
    return models | three_sources(root, 1500)


@pytest.fixture(autouse=True)
def steady_machine(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Original, "speed", lambda *_: Speed(300, 1e5, 1e3))


def written(given, *arguments, folder="study", script="thai"):
    common = ("--directory", folder, "--cores", 2, "--no-run")
    printed = goodtok("adapt", given["llama"], given[script], *arguments, *common)
    return study(Path(folder, "goodtok.yaml")), printed


@pytest.mark.parametrize("family", ["llama", "gpt_neox"])
def test_the_curve_has_the_tokens_of_each_smaller_extension(given, family):
    old, sample, heldout = (
        load_causal_tokenizer(given[family]),
        documents("thai", 200),
        documents("thai", 20, 1),
    )
    curve, size = Curve(old, sample, heldout, 300, 1e-4), len("".join(heldout).encode())
    before = sum(map(len, old.encode_written(heldout)))
    assert curve.old_bytes_per_token == size / before and len(curve.points) > 1
    for point in curve.points:
        tokens = sum(map(len, extend(old, [sample], point.added).encode_written(heldout)))
        assert point.bytes_per_token == pytest.approx(size / tokens)
        assert point.cost == pytest.approx(tokens / before * (1 + 1e-4 * point.added))


def test_a_tokenizer_with_byte_fallback_has_its_curve_too(given):
    old, sample, heldout = (
        load_causal_tokenizer(given["gemma"]),
        documents("thai", 200),
        documents("thai", 20, 1),
    )
    last = Curve(old, sample, heldout, 300, 0).points[-1]
    tokens = [sum(map(len, one.encode_written(heldout))) for one in (old, extend(old, [sample], 300))]
    assert last.cost == pytest.approx(tokens[1] / tokens[0])


def test_only_a_pre_tokenizer_that_cuts_within_words_is_named_as_the_limit(given):
    def limit(family):
        curve = Curve(
            load_causal_tokenizer(given[family]), documents("thai", 300), documents("thai", 20, 1), 100, 0
        )
        return curve.limit(curve.points[-1])

    assert "pre-tokenizer limits" in limit("gpt_neox") and limit("gemma") is None


def test_more_minutes_add_more_entries_and_none_that_is_seldom_shown(given, monkeypatch):
    # The made-up text has few words, and the shortest training shows each of them ten times.
    monkeypatch.setattr("goodtok.starters.adapt.entries.MIN_SHOWN", least := 60)
    added = []
    for minutes in (8, 40):
        grid, printed = written(
            given, "--keep", given["latin"], "--minutes", minutes, folder=f"s{minutes}", script="cyrillic"
        )
        added.append(count := grid.catalog.tokenizers["extended"].add)
        assert printed.startswith("The plan:") and "GB of memory" in printed.partition("\n")[0]
        (row,) = [line.split("|") for line in printed.splitlines() if "chosen" in line]
        assert row[1].strip() == f"{count:,}" and int(row[4].replace(",", "")) >= least
        assert 2 * grid.recipe_of("text", "adapted").amount / 300 < 60 * minutes
        assert grid.equal_budget("text", "control") == ("compute", "extended.causal")
    assert added[0] < added[1]


def test_new_entries_come_only_from_the_new_text(given):
    grid, _ = written(given, "--keep", f"Old={given['cyrillic']}", "--add", 80)
    assert grid.corpus("text").weights == {"thai": 0.8, "Old": 0.2}
    mixture = grid.corpus("text").mixing.as_dict()
    goodtok(
        "divide-documents",
        given["thai"],
        given["cyrillic"],
        "--mixture",
        mixture,
        "--heldout-bytes",
        999,
        "--output",
        "text",
    )
    sources = json.dumps(grid.catalog.tokenizers["extended"].for_sources)
    options = ("--tokenizer", given["llama"], "--add", 400, "--causal", "--for-sources", sources)
    goodtok("extend-tokenizer", "text/train.jsonl", *options, "--output", "new")
    old, new = map(load_causal_tokenizer, (given["llama"], Path("new")))
    added = new.decode(range(len(old), len(new)))
    assert "ก" in added and not set(added) & set("бвгдаеиоу")
    for script in ("latin", "cyrillic"):
        pairs = zip(*(one.encode_written(documents(script, 50, 9)) for one in (old, new)), strict=True)
        assert all(len(after) <= len(before) for before, after in pairs)


def test_without_keep_the_models_own_outputs_are_a_source(given):
    grid, _ = written(given, "--minutes", 13)
    corpus = grid.corpus("text")
    assert corpus.sources == ["thai", "The original's own outputs"]
    texts = [json.loads(line)["text"] for line in Path("study/own-outputs.jsonl").read_text().splitlines()]
    assert len(set(texts)) > 100 and not any("<|im_end|>" in text for text in texts)


def test_comparing_the_starts_trains_the_control_once(given):
    written(given, "--keep", given["latin"])
    grid = study(Path("study/goodtok.yaml"), vary={"new_embeddings": ["fvt", "distillation"]})
    controls, adapted = (
        [grid.recipe_of("text", f"{role}-{start}") for start in ("fvt", "distillation")]
        for role in ("control", "adapted")
    )
    assert controls[0] == controls[1] and [one.new_embeddings for one in adapted] == ["fvt", "distillation"]


def test_the_same_arguments_go_on_and_others_are_refused(given):
    written(given, *(arguments := ("--keep", given["latin"])))
    assert "Going on" in written(given, *arguments)[1]
    with pytest.raises(InputError, match="holds another study"):
        written(given, *arguments, "--add", 50)


def test_memory_decides_between_all_weights_lora_and_a_refusal(given, monkeypatch):
    def trains(free, folder):
        monkeypatch.setattr(Original, "free_memory", lambda _: free)
        return written(given, "--keep", given["latin"], folder=folder)[0].recipe_of("text", "adapted").trains

    assert trains(1e11, "a") == "everything"
    monkeypatch.setattr("goodtok.training.original.TRAINED", 1)
    monkeypatch.setattr("goodtok.starters.adapt.sizing.TOKENS_PER_WEIGHT", 1e3)
    assert trains(1e11, "b") == "lora"
    with pytest.raises(InputError, match="even with LoRA"):
        trains(1e8, "c")
    assert not Path("c").exists()


def test_a_model_of_seventy_billion_weights_is_refused_from_its_config_alone(given, tmp_path, monkeypatch):
    monkeypatch.setattr(Original, "free_memory", lambda _: 80e9)
    load_causal_tokenizer(given["llama"]).save(folder := tmp_path / "large")
    sizes = {
        "hidden_size": 8192,
        "intermediate_size": 28672,
        "num_hidden_layers": 80,
        "num_key_value_heads": 8,
    }
    write(folder / "config.json", json.dumps({"model_type": "llama", "num_attention_heads": 64} | sizes))
    with pytest.raises(InputError, match=r"68,977 million weights, and needs about 4\d\d"):
        goodtok("adapt", folder, given["thai"], "--directory", "study")


def test_too_few_minutes_are_refused_with_those_that_are_enough(given):
    with pytest.raises(InputError, match="raise --minutes") as refusal:
        written(given, "--keep", given["latin"], "--minutes", 1)
    written(given, "--keep", given["latin"], "--minutes", 1 + int(str(refusal.value).split()[-1]))


def test_mistakes_are_named_before_anything_is_written(given, checkpoint, tmp_path):
    short = write_source(tmp_path / "short.jsonl", documents("thai", 8, words=5))
    for arguments, message in (
        ((checkpoint, given["thai"]), "no causal language model"),
        ((given["llama"], given["thai"], "--keep", given["thai"]), "both new text and text to keep"),
        ((given["llama"], given["thai"], "--keep", "absent.txt"), "does not exist"),
        ((given["llama"], short, "--keep", given["latin"]), "Give more text"),
    ):
        with pytest.raises(InputError, match=message):
            goodtok("adapt", *arguments, "--directory", "study", "--no-run")
    assert not Path("study").exists()


def test_excerpts_are_parts_of_enough_documents_and_not_all_openings():
    texts = documents("latin", 80, words=900)
    found = excerpts(HeldOut("a", 1, texts), 40_000).documents
    assert 40_000 <= sum(len(text.encode()) for text in found) < 41_000
    owners = [next(text for text in texts if part in text) for part in found]
    assert len(set(owners)) == len(found) >= 30
    assert sum(text.startswith(part) for text, part in zip(owners, found, strict=True)) < len(found) / 2
    assert len(excerpts(HeldOut("a", 1, texts), 1).documents) == 30
