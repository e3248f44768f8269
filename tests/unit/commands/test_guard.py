"""No command escapes the guard."""

import inspect
import re
import shutil
from functools import wraps
from pathlib import Path

import pytest
from support import DEMO_DATA, app, goodtok, write

from goodtok.commands.guard import guarded
from goodtok.commands.outputs import WRITES, Files, Folder
from goodtok.errors import InputError
from goodtok.files import atomic_file

COMMANDS = {
    command.callback.__name__: command.callback
    for group in (app, *(stage.typer_instance for stage in app.registered_groups))
    for command in group.registered_commands
}
OUTPUTS = [(command, name, written) for command in WRITES for name, written in WRITES[command].items()]
SNAPSHOT = "cache/models--org--m/snapshots/0a"


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("tokenizer.json", "config.json", "model.safetensors", "README.md", "notes.txt"):
        write(Path("model", name), "mine")
    for name in ("provenance.json", "metrics.json", "predictions/dev.jsonl", "weights/labels.json"):
        write(Path("run", name), "{}")
    for name in ("text.txt", "corpus/a/b.py", "goodtok.yaml", "cache/models--org--m/blobs/1f"):
        write(Path(name), "the cat\n")
    Path(SNAPSHOT).mkdir(parents=True)
    Path(SNAPSHOT, "vocab.json").symlink_to("../../blobs/1f")
    Path("link").symlink_to("model/tokenizer.json")
    Path("linked").symlink_to("model")


def contents():
    return {str(file): file.read_bytes() for file in Path().rglob("*") if file.is_file()}


def stand_in(command, body):
    return guarded(wraps(COMMANDS[command])(lambda **given: body(given)))


def put(file, text="new"):
    with atomic_file(Path(file)) as stream:
        stream.write(text)


def test_every_command_is_guarded_and_declares_what_it_writes():
    assert COMMANDS.keys() == WRITES.keys()
    for name, command in COMMANDS.items():
        assert command.__code__ is guarded(print).__code__
        parameters = inspect.signature(command).parameters
        writing = {key for key in parameters if re.search("out$|output|into|directory|figure|tallies", key)}
        assert writing - {"heldout", "without", "layout"} <= WRITES[name].keys() <= parameters.keys(), name


@pytest.mark.parametrize(("command", "name", "written"), OUTPUTS, ids=lambda value: str(value).split("(")[0])
def test_no_command_starts_with_anothers_files_as_its_output(command, name, written):
    places = [f"{SNAPSHOT}/vocab.json", f"{SNAPSHOT}/new", "results/states/a"]
    if isinstance(written, Folder):
        for number, part in enumerate(written.parts):
            write(Path(f"mine{number}", part.replace("*", "x")), "{}")
            places.append(f"mine{number}")
    elif isinstance(written, Files):
        for number, file in enumerate(written.files(Path("x"))):
            if file == Path("x"):
                places += ["text.txt", "corpus/a/b.py", "model/tokenizer.json", "link", "goodtok.yaml"]
            else:
                write(("corpus" if written.recognises_own else f"mine{number}") / file, "mine")
                places.append("corpus/x" if written.recognises_own else f"mine{number}/x")
    for place in places:
        with pytest.raises(InputError, match="choose another"):
            stand_in(command, pytest.fail)(**{name: Path(place)}, given=[Path("text.txt"), Path("corpus")])


@pytest.mark.parametrize(
    "command",
    [
        "bits text.txt --model model --output model/tokenizer.json",
        "bits text.txt --model model --output model/notes.txt",
        "bits text.txt --model linked --output model/notes.txt",
        "bits text.txt --model model --output model/vocab.txt",
        "bits text.txt --model org/m --output linked/README.md",
        f"bits text.txt --model org/m --output {SNAPSHOT}/vocab.json",
        "bits text.txt --model org/m --output cache/models--org--m/blobs/1f",
        "compare text.txt -t mine=model --output model/README.md",
        "compare corpus -t model --output corpus/a/b.py",
        "predict run text.txt --output run/weights/labels.json",
        "conllu text.txt --output run/predictions/dev.jsonl",
        "conllu text.txt --output run/metrics.json",
        "train-tokenizer text.txt --training {} --output model",
        "export run --output model",
        "--log text.txt import-text text.txt",
        "--log model/config.json import-text text.txt",
    ],
)
def test_no_file_of_a_model_a_run_or_an_input_is_replaced(command):
    before = contents()
    with pytest.raises(InputError, match="choose another"):
        goodtok(*command.split())
    assert contents() == before


def test_an_earlier_output_in_a_models_folder_is_replaced_until_it_is_edited():
    for text in ("first", "second"):
        bits = stand_in("bits", lambda given, text=text: put(given["output"], text))
        bits(model="model", output=Path("model/bits.json"))
    assert Path("model/bits.json").read_text() == "second"
    write(Path("model/bits.json"), "edited")
    with pytest.raises(InputError, match="is also an input"):
        bits(model="model", output=Path("model/bits.json"))


@pytest.mark.parametrize(("command", "folder"), [("bits", "bits"), ("measure", "tokenizer_metrics")])
def test_a_studys_rows_may_be_named_like_the_files_of_a_tokenizer(command, folder):
    results = [Path("results", folder, "hu", f"{row}.json") for row in ("tekken-s1", "tekken-s2", "config")]
    for result in results:
        stand_in(command, lambda given: put(given["output"]))(output=result)
    assert [result.read_text() for result in results] == ["new"] * 3


def test_an_earlier_folder_inside_the_input_is_replaced_too(families):
    for family in ("bpe", "byte-bpe"):
        families[family].save(Path("own"))
        goodtok("import-tokenizer", "own", "--output", "own/copy")
    assert "ByteLevel" in Path("own/copy/tokenizer.json").read_text()


def test_a_log_may_lie_in_a_datasets_source_as_in_a_study_beside_its_data():
    shutil.copy(DEMO_DATA / "reviews.csv", ".")
    dataset = ("--task", "sa", "--dataset", {"source": "own", "train": "reviews.csv"})
    goodtok("--log", "logs/sa.log", "convert-dataset", *dataset, "--source", Path.cwd(), "--output", "out")
    assert Path("out/train.jsonl").exists() and Path("logs/sa.log").exists()


def test_a_log_is_not_appended_to_a_file_in_an_input_folder():
    before = contents()
    with pytest.raises(InputError, match="is also an input"):
        goodtok("--log", "corpus/a/b.py", "import-text", "corpus")
    assert contents() == before


@pytest.mark.parametrize(
    ("output", "listing"),
    [("corpus", {".goodtok-tokenizer.json", "a"}), ("results/tokenizers/xx/own", set())],
)
def test_a_tokenizer_takes_the_place_of_the_earlier_one(families, output, listing):
    Path(".snakemake").mkdir()
    for family in ("wordpiece", "byte-bpe"):
        families[family].save(Path(family))
        goodtok("import-tokenizer", family, "--output", output)
        wanted = {file.name for file in Path(family).iterdir()}
        assert {file.name for file in Path(output).iterdir()} == wanted | listing


def test_a_step_that_fails_leaves_the_earlier_result_and_names_its_folder(caplog):
    command = ["convert-dataset", "--task", "sa", "--source", ".", "--output", "data", "--dataset"]
    shutil.copy(DEMO_DATA / "reviews.csv", "r.csv")
    dataset = {"source": "own", "train": "r.csv", "expected": {"train": 1}}
    goodtok(*command, dataset)
    assert "data: train has" in caplog.text and "partial" not in caplog.text
    before = contents()

    def fail(given):
        put(given["output"] / "train.jsonl")
        raise InputError(f"{given['output']}: dev is empty")

    with pytest.raises(InputError, match=r"^data: dev is empty$"):
        stand_in("convert_dataset", fail)(output=Path("data"))
    assert contents() == before


@pytest.mark.parametrize("fault", [KeyboardInterrupt, InputError])
def test_the_files_of_a_figure_change_together(fault):
    def draw(endings, text, fault=None):
        def body(given):
            for ending in endings:
                put(f"{given['output']}.{ending}", text)
            if fault:
                raise fault

        stand_in("artifact", body)(output=Path("fig"))

    for text in ("first", "second"):
        draw(("csv", "pdf", "png"), text)
    before = contents()
    with pytest.raises(fault):
        draw(("csv",), "third", fault)
    assert contents() == before and before["fig.png"] == b"second"
