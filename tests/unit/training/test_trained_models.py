"""predict and export, against a run's own predictions and against plain transformers."""

import json
import shutil
import subprocess
import sys

import pytest
import torch
import transformers
from support import DEMO_DATA, goodtok, json_lines, write
from transformers import AutoConfig, AutoModelForMaskedLM, AutoTokenizer

import goodtok as api
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tokenizer.loading import load_tokenizer

RECIPE = {"learning_rate": 5e-3, "batch": 8, "length": 64, "epochs": 3, "keep_weights": True}
FILES = {
    **{"ner": "entities-test.tsv", "qa": "questions-dev.json"},
    **dict.fromkeys(("udp", "pos"), "demo-ud-test.conllu"),
}


def finetune(folder, task, datasets, encoder, **changes):
    inputs = ["--task", task, "--dataset", datasets / task, "--tokenizer", encoder, "--encoder", encoder]
    places = ["--output", folder / "run", "--states", folder / "states"]
    goodtok("finetune", "--recipe", RECIPE | changes, *inputs, *places)
    return folder / "run"


@pytest.fixture(scope="module")
def runs(tmp_path_factory, datasets, checkpoint):
    return {task: finetune(tmp_path_factory.mktemp(task), task, datasets, checkpoint) for task in TASKS}


def own_predictions(run, task):
    return json_lines((run / f"predictions/{TASKS[task].reported_split}.jsonl").read_text())


@torch.no_grad()
def in_transformers(folder, task, example):
    """The example's labels, by the ordinary calls and with nothing of goodtok."""
    tokenizer = AutoTokenizer.from_pretrained(folder)
    model = getattr(transformers, TASKS[task].transformers_class).from_pretrained(folder)
    names = model.config.id2label
    if task == "sa":
        logits = model(**tokenizer(example["text"], truncation=True, return_tensors="pt")).logits
        return {"label": names[logits.argmax().item()]}
    if task != "qa":
        inputs = tokenizer(example["words"], is_split_into_words=True, return_tensors="pt")
        best = model(**inputs).logits[0].argmax(-1).tolist()
        return {"tags": [names[best[inputs.word_ids().index(n)]] for n in range(len(example["words"]))]}
    inputs = tokenizer(example["question"], example["context"], return_tensors="pt")
    output, places = model(**inputs), [n for n, part in enumerate(inputs.sequence_ids()) if part == 1]
    spans = [(first, last) for first in places for last in places if 0 <= last - first < 30]
    first, last = max(spans, key=lambda span: output.start_logits[0, span[0]] + output.end_logits[0, span[1]])
    text = example["context"][inputs.token_to_chars(first).start : inputs.token_to_chars(last).end]
    return {"answer": text.strip()}


def assert_exported(run, task, folder, examples=8):
    goodtok("export", run, "--output", folder)
    tokenizer, compared = AutoTokenizer.from_pretrained(folder), 0
    for example in own_predictions(run, task)[:examples]:
        if task == "qa":
            example["answer"] = example["answers"][0]["text"]
        text = (
            [example["question"], example["context"]]
            if task == "qa"
            else [" ".join(example.get("words", ""))]
        )
        # A longer one is cut into windows, which transformers leaves to its caller.
        if len(tokenizer(*text)["input_ids"]) <= tokenizer.model_max_length:
            assert in_transformers(folder, task, example).items() <= example.items()
            compared += 1
    assert compared


@pytest.mark.parametrize("task", TASKS)
def test_predict_gives_the_runs_own_predictions(runs, datasets, task):
    wanted = own_predictions(runs[task], task)
    converted = datasets / task / f"{TASKS[task].reported_split}.jsonl"
    assert json_lines(goodtok("predict", runs[task], converted)) == wanted
    if task in FILES:
        found = json_lines(goodtok("predict", runs[task], DEMO_DATA / FILES[task]))
        assert [row | {"id": ""} for row in found] == [row | {"id": ""} for row in wanted]


@pytest.mark.parametrize("task", ["ner", "pos", "sa", "qa"])
def test_an_export_gives_them_in_plain_transformers(runs, task, tmp_path):
    assert_exported(runs[task], task, tmp_path / "model", examples=None)
    assert AutoTokenizer.from_pretrained(tmp_path / "model").model_max_length == RECIPE["length"]
    card = (tmp_path / "model/README.md").read_text()
    assert TASKS[task].transformers_class in card and "0.005" in card and str(tmp_path) not in card


@pytest.mark.parametrize("task", ["ner", "sa", "qa"])
@pytest.mark.parametrize(("kind", "family"), [("xlm-roberta", "unigram"), ("roberta", "byte-bpe")])
def test_other_encoders_and_tokenizers_are_exported(families, datasets, tmp_path, kind, family, task):
    tokenizer = families[family]
    shape = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}
    sizes = {"vocab_size": len(tokenizer), "max_position_embeddings": 130, "type_vocab_size": 1}
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **shape, **sizes, pad_token_id=tokenizer.pad, initializer_range=0.1)
    AutoModelForMaskedLM.from_config(config).save_pretrained(encoder := tmp_path / "encoder")
    tokenizer.save(encoder)
    assert_exported(finetune(tmp_path, task, datasets, encoder, length=128), task, tmp_path / "model")


@pytest.mark.parametrize(("task", "changes"), [("udp", {}), ("sa", {"task_adapter": 4})])
def test_a_parser_or_an_adapter_works_without_its_run(datasets, checkpoint, tmp_path, task, changes):
    run = finetune(tmp_path / "study", task, datasets, checkpoint, **changes)
    wanted = own_predictions(run, task)
    goodtok("export", run, "--encoder", checkpoint, "--output", tmp_path / "model")
    shutil.rmtree(tmp_path / "study")
    assert api.load(tmp_path / "model").predict_file(datasets / task / "test.jsonl") == wanted
    assert "goodtok.load(" in (tmp_path / "model/README.md").read_text()


def test_an_adapter_refuses_another_encoder(runs, datasets, checkpoint, tmp_path):
    run = finetune(tmp_path, "sa", datasets, checkpoint, task_adapter=4, epochs=1)
    with pytest.raises(InputError, match="Give it as --encoder"):
        api.load(run)
    with pytest.raises(InputError, match="is not the encoder"):
        api.load(run, encoder=runs["sa"] / "weights")


WORDS = [["Marla", "visited", "Brindle", "."], ["The", "ferry", "rested"]]
TEXTS = ["Fine, really.", "It is gloomy"]


@pytest.mark.parametrize(
    ("task", "name", "content"),
    [
        ("ner", "a.txt", "\ufeffMarla visited Brindle.\r\n\r\nThe ferry rested\r\n"),
        ("udp", "a.txt", "Marla visited Brindle .\nThe ferry rested"),
        ("ner", "a.txt", "\n\n".join(map("\n".join, WORDS))),
        ("ner", "a.tsv", "\n\n".join("\n".join(f"{word}\tO" for word in words) for words in WORDS)),
        ("pos", "a.csv", "id,text\n1,Marla visited Brindle.\n2,The ferry rested\n"),
        ("ner", "a.csv", "Text\nMarla visited Brindle.\nThe ferry rested\n"),
        ("qa", "a.tsv", "My questions\n\nQuestion\tContext\nWho?\tMarla rested.\n"),
        ("pos", "a.jsonl", "\n".join(json.dumps({"tokens": words}) for words in WORDS)),
        *(
            (
                task,
                "a.conllu",
                "\n".join(
                    "".join(f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
                    for words in WORDS
                ),
            )
            for task in ("ner", "pos", "udp")
        ),
        ("sa", "a.txt", "\n".join(TEXTS)),
        ("sa", "a.csv", 'text\n"Fine, really."\nIt is gloomy\n'),
        ("sa", "a.csv", "id;Text;label\n1;Fine, really.;\n2;It is gloomy;unheard of\n"),
        ("sa", "a.jsonl", "\n".join(json.dumps({"text": text}) for text in TEXTS)),
        ("qa", "a.txt", "Who?\tMarla rested.\n"),
        ("qa", "a.jsonl", '{"question": "Who?", "context": "Marla rested."}'),
        ("qa", "a.csv", "question,context\nWho?,Marla rested.\n"),
        (
            "qa",
            "a.json",
            '{"data": [{"paragraphs": [{"context": "Marla rested.", "qas": [{"id": 1,'
            ' "question": "Who?"}]}]}]}',
        ),
    ],
)
def test_files_need_no_labels(runs, tmp_path, task, name, content):
    given = {"sa": TEXTS, "qa": [{"question": "Who?", "context": "Marla rested."}]}.get(task, WORDS)
    model = api.load(runs[task])
    found, wanted = model.predict_file(write(tmp_path / name, content)), model.predict(given)
    assert [row | {"id": ""} for row in found] == [row | {"id": ""} for row in wanted]
    assert task == "qa" or [row.get("words") or row["text"] for row in found] == given


def test_parses_come_out_as_conllu(runs, tmp_path):
    text = write(tmp_path / "a.txt", "Marla visited Brindle.\n")
    (parse,) = json_lines(goodtok("predict", runs["udp"], text))
    rows = [line.split("\t") for line in goodtok("predict", runs["udp"], text, "--conllu").splitlines()]
    assert [(row[1], int(row[6])) for row in rows if len(row) == 10] == list(
        zip(WORDS[0], parse["heads"], strict=True)
    )
    with pytest.raises(InputError, match="only parses"):
        goodtok("predict", runs["ner"], text, "--conllu")


def test_a_pretrained_encoder_is_exported(checkpoint, tokens, tmp_path):
    recipe = {
        "trains": "everything",
        "batch": 2,
        "learning_rate": 0.1,
        "phases": [{"steps": 1, "length": 16}],
    }
    inputs = ["--tokens", tokens, "--tokenizer", checkpoint, "--start", checkpoint, "--states", tmp_path]
    goodtok("pretrain", "--recipe", recipe, *inputs, "--output", tmp_path / "encoder")
    goodtok("export", tmp_path / "encoder", "--output", tmp_path / "model")
    _, report = AutoModelForMaskedLM.from_pretrained(tmp_path / "model", output_loading_info=True)
    assert not report["missing_keys"] and "Held-out loss" in (tmp_path / "model/README.md").read_text()
    assert load_tokenizer(tmp_path / "model").entries == load_tokenizer(checkpoint).entries
    with pytest.raises(InputError, match="has not been fine-tuned"):
        api.load(tmp_path / "encoder")


def test_an_export_replaces_only_its_own_files(runs, tmp_path):
    for _ in range(2):
        goodtok("export", runs["sa"], "--output", tmp_path / "model")
    write(tmp_path / "mine/README.md", "mine")
    for folder in (tmp_path / "mine", runs["sa"] / "weights"):
        with pytest.raises(InputError):
            goodtok("export", runs["sa"], "--output", folder)
    assert [file.read_text() for file in (tmp_path / "mine").iterdir()] == ["mine"]


def test_the_functions_give_what_the_commands_print(checkpoint):
    treebank = DEMO_DATA / "demo-ud-dev.conllu"
    measured = api.measure(str(treebank), checkpoint)
    assert measured["fertility"] == measured["subwords"] / measured["words"] > 1
    assert api.compare(treebank, {"tiny": checkpoint})["tiny"]["fertility"] == measured["fertility"]


def test_the_import_loads_no_library():
    script = "import sys, goodtok; print(*{'torch', 'pandas', 'numpy', 'pydantic'} & {*sys.modules})"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "\n"
