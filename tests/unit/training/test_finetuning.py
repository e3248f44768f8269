import dataclasses
import json
import random
import shutil

import pytest
from support import goodtok, is_tree, json_lines

from goodtok.config.recipes import Compute, Finetuning
from goodtok.errors import InputError
from goodtok.models.loading import load_encoder
from goodtok.tasks import TASKS
from goodtok.tasks.heads.words import sentence_items
from goodtok.tasks.records import TaggedSentence, read_examples, write_examples
from goodtok.tasks.scoring import score_file
from goodtok.training.task_learner import TaskLearner

RECIPE = {"learning_rate": 5e-3, "batch": 8, "length": 64, "epochs": 2}


@pytest.fixture
def finetune(checkpoint, tmp_path):
    def run(task, dataset, **changes):
        inputs = ["--task", task, "--dataset", dataset, "--tokenizer", checkpoint, "--encoder", checkpoint]
        places = ["--output", tmp_path / "run", "--states", tmp_path / "states"]
        goodtok("finetune", "--recipe", RECIPE | changes, *inputs, *places)
        return tmp_path / "run"

    return run


@pytest.mark.parametrize("name", TASKS)
def test_a_tiny_model_fits_a_small_training_set(finetune, datasets, tmp_path, name):
    task = TASKS[name]
    for split in ("train", "dev"):
        examples = read_examples(datasets / name / "train.jsonl", task.record)[:16]
        write_examples(tmp_path / f"data/{split}.jsonl", examples)
    run = finetune(name, tmp_path / "data", epochs=50, evaluate_every=20, mixed_precision=True)
    assert score_file(task, tmp_path / "data/dev.jsonl", run / "predictions/dev.jsonl")[task.primary] > 95


@pytest.mark.parametrize(("patience", "last", "best"), [(2, 4, 2), (3, 12, 11), (0, 12, 11)])
def test_early_stopping_needs_a_strict_gain(finetune, datasets, monkeypatch, patience, last, best):
    scripted = iter([1, 5, 5, 4, 6, 2, 2, 7, 7, 7, 8, 8])
    task = dataclasses.replace(TASKS["pos"], score=lambda *_: {"accuracy": next(scripted)})
    monkeypatch.setitem(TASKS, "pos", task)
    run = finetune("pos", datasets / "pos", epochs=1, evaluate_every=1, patience=patience)
    provenance = json.loads((run / "provenance.json").read_text())
    assert (provenance["steps"], provenance["best_step"]) == (last, best)


def test_predictions_come_from_the_best_weights_not_the_last(finetune, datasets, tmp_path):
    # Dev's tags are all wrong, so the model does worse there the more it learns.
    dataset = shutil.copytree(datasets / "pos", tmp_path / "data")
    dev = read_examples(dataset / "dev.jsonl", TaggedSentence)
    wrong = [
        e.model_copy(update={"tags": ["DET" if tag == "NOUN" else "NOUN" for tag in e.tags]}) for e in dev
    ]
    write_examples(dataset / "dev.jsonl", wrong)
    run = finetune("pos", dataset, evaluate_every=2, epochs=4)
    scores = [p["dev_accuracy"] for p in json_lines((run / "curve.jsonl").read_text()) if "dev_accuracy" in p]
    assert max(scores) > scores[-1]
    saved = score_file(TASKS["pos"], dataset / "dev.jsonl", run / "predictions/dev.jsonl")
    assert saved == {"accuracy": max(scores)}


def test_weights_are_kept_only_when_asked(finetune, datasets, tmp_path):
    assert (finetune("pos", datasets / "pos", keep_weights=True) / "weights/model.safetensors").exists()
    shutil.rmtree(tmp_path / "states")
    finetune("pos", datasets / "pos")
    assert not [*tmp_path.rglob("*.safetensors"), *tmp_path.rglob("*.pt")]


def test_epochs_are_reshuffled_and_keep_the_short_last_batch(checkpoint, tokenizer, datasets):
    splits = {"train": read_examples(datasets / "pos/dev.jsonl", TaggedSentence)[:20]}
    objective = TaskLearner(
        TASKS["pos"], splits, load_encoder(checkpoint), tokenizer, Finetuning(**RECIPE), 1, Compute()
    )
    batches = [[int(item.example.id) for item in objective.batch(step)] for step in range(6)]
    assert [len(batch) for batch in batches] == [8, 8, 4, 8, 8, 4]
    first, second = ([number for batch in epoch for number in batch] for epoch in (batches[:3], batches[3:]))
    assert sorted(first) == sorted(second) == list(range(1, 21)) and first != second


@pytest.mark.parametrize("seed", range(30))
def test_every_word_keeps_its_own_pieces_in_any_window(tokenizer, seed):
    draw = random.Random(seed)
    stock = [
        "ferry",
        "Quillport",
        "\u200b",
        "",
        "台北",
        "a.b.c.d.e.f.g.h.i.j",
        "[SEP]",
        "two words",
        "x" * 200,
    ]
    words, length = draw.choices(stock, k=draw.randint(1, 40)), draw.randint(8, 30)
    (item,) = sentence_items([TaggedSentence(id="1", words=words, tags=words)], tokenizer, length)
    assert all(
        2 < len(s) <= length and (s[0], s[-1]) == (tokenizer.cls, tokenizer.sep) for s in item.sequences
    )
    joined = [piece for sequence in item.sequences for piece in sequence]
    assert joined.count(tokenizer.sep) == len(item.sequences)
    wanted = [pieces[: length - 2] or [tokenizer.unknown] for pieces in tokenizer.encode(words)]
    assert [joined[start:end] for start, end in item.spans] == wanted


def test_a_word_without_pieces_does_not_shift_the_labels(mbert_tokenizer):
    sentence = TaggedSentence(id="1", words=["Ada", "\u200b", "Paris"], tags=["B-PER", "O", "B-LOC"])
    (item,) = sentence_items([sentence], mbert_tokenizer, 256)
    assert [mbert_tokenizer.entries[item.sequences[0][start]] for start, _ in item.spans] == [
        "Ada",
        "[UNK]",
        "Paris",
    ]


@pytest.mark.parametrize("name", ["pos", "udp"])
def test_sentences_longer_than_the_window_are_predicted_whole(finetune, datasets, name):
    run = finetune(name, datasets / name, length=8, epochs=1)
    gold, predicted = (
        read_examples(f / "test.jsonl", TASKS[name].record) for f in (datasets / name, run / "predictions")
    )
    assert [example.words for example in predicted] == [example.words for example in gold]


def test_a_length_past_the_encoders_positions_is_refused(finetune, datasets):
    with pytest.raises(InputError, match="length 65 exceeds the encoder's 64 positions"):
        finetune("pos", datasets / "pos", length=65)


@pytest.mark.parametrize(("every", "scored"), [(5, [0, 5, 10]), (500, [0, 12])])
def test_scoring_at_the_end_can_be_left_out_unless_it_is_the_only_one(finetune, datasets, every, scored):
    run = finetune(
        "pos", datasets / "pos", epochs=1, evaluate_every=every, evaluate_at_start=True, evaluate_at_end=False
    )
    assert [p["step"] for p in json_lines((run / "curve.jsonl").read_text()) if "dev_accuracy" in p] == scored


def test_tree_decoding_gives_trees_where_argmax_does_not(finetune, datasets):
    def all_trees(**changes):
        run = finetune("udp", datasets / "udp", epochs=1, learning_rate=1e-5, **changes)
        return all(
            is_tree(parse["heads"]) for parse in json_lines((run / "predictions/dev.jsonl").read_text())
        )

    assert all_trees(tree_decoding=True) and not all_trees()


def test_of_a_list_of_rates_the_best_on_dev_gives_the_predictions(finetune, datasets):
    def outcome(rate):
        run = finetune("pos", datasets / "pos", learning_rate=rate)
        return score_file(TASKS["pos"], datasets / "pos/dev.jsonl", run / "predictions/dev.jsonl")[
            "accuracy"
        ], run

    alone = {rate: outcome(rate)[0] for rate in (1e-6, 5e-3, 0.3)}
    score, run = outcome(list(alone))
    record = json.loads((run / "provenance.json").read_text())
    assert {one["learning_rate"]: one["dev_score"] for one in record["tries"]} == alone
    assert (record["learning_rate"], score) == (5e-3, max(alone.values()))
