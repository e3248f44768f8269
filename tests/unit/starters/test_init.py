"""What `goodtok init` writes, and what it refuses."""

import pytest
from support import ROOT, goodtok, study, write

from goodtok.errors import InputError

TREEBANK = ROOT / "examples/demo/data/kamisu-train.conllu"


def test_a_field_must_be_one_of_the_text(paragraphs, tmp_path):
    folder = tmp_path / "study"
    arguments = ("init", folder, "--text", paragraphs, "--treebank", TREEBANK, "--field", "body")
    with pytest.raises(InputError, match="no column or key 'body'"):
        goodtok(*arguments)
    with pytest.raises(InputError, match="there is no --text"):
        goodtok("init", folder, "--field", "body")
    assert not folder.exists()
    goodtok(*arguments, "--text", write(tmp_path / "more.jsonl", '{"body": "some words"}\n'))
    assert study(folder / "goodtok.yaml").corpus("xx").text_field == "body"


def test_an_example_replaces_no_file(tmp_path):
    mine = write(tmp_path / "data/kamisuwiki.xml", "mine")
    with pytest.raises(InputError, match=r"kamisuwiki\.xml would be overwritten"):
        goodtok("init", tmp_path, "--demo")
    assert [file for file in tmp_path.rglob("*") if file.is_file()] == [mine] and mine.read_text() == "mine"
