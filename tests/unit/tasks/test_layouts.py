"""The layouts of shared tasks and of the Hugging Face hub, read without options."""

import io
import json

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.parquet
import pytest
from support import goodtok, json_lines, write

from goodtok.errors import InputError

WORDS, TAGS = ["SV", "Kiel", "'s", "Ulm"], ["B-ORG", "I-ORG", "O", "B-LOC"]
QUESTION = {"id": "q", "question": "Who?", "context": 'It\'s "Ada", [1]'}
HUB_QUESTION = QUESTION | {"title": "t", "answers": {"text": ['"Ada"', "Ada"], "answer_start": [5, 6]}}
ANSWERS = [{"text": '"Ada"', "start": 5}, {"text": "Ada", "start": 6}]


@pytest.fixture
def convert(tmp_path):
    return lambda task, name, content: json_lines(
        goodtok("convert", "--task", task, write(tmp_path / name, content))
    )


def columns(line, tags=TAGS, start=""):
    return start + "".join(
        line.format(w, t, n=n) + "\n" for n, (w, t) in enumerate(zip(WORDS, tags, strict=True), 1)
    )


def saved(rows, ending, features=None):
    table = pyarrow.Table.from_pylist(
        rows, metadata={"huggingface": json.dumps({"info": {"features": features or {}}})}
    )
    if ending == "csv":  # As the datasets library does it.
        return table.to_pandas().to_csv(index=False)
    if ending == "parquet":
        pyarrow.parquet.write_table(table, data := io.BytesIO())
    else:
        with pyarrow.ipc.new_stream(data := io.BytesIO(), table.schema) as stream:
            stream.write_table(table)
    return data.getvalue()


NAMES = sorted(set(TAGS))
NUMBERED = [{"tokens": WORDS, "pos_tags": ["N"] * 4, "ner_tags": list(map(NAMES.index, TAGS))}]
NER = {
    "germeval.tsv": columns("{n}\t{}\t{}\tO", start="#\thttp://example.org/a\t[2010-01-02]\t\n"),
    "train.char.bmes": columns("{} {}", ["B-ORG", "E-ORG", "O", "S-LOC"]),
    "bmewo.txt": columns("{} {}", ["B-ORG", "E-ORG", "O", "W-LOC"]),
    "multiconer.conll": columns("{} _ _ {}", start="# id 5\tdomain=en\n"),
    "uner.iob2": columns("{n}\t{}\t{}\t-\t-", start="# sent_id = 1\n# text = SV\tO\n"),
    "klue.tsv": columns("{}\t{}", start="## klue-ner-v1_dev_00000\t<SV Kiel:OG>\n"),
    "naver.txt": columns("{n}\t{}\t{}", ["ORG_B", "ORG_I", "-", "LOC_B"]),
    "lists.csv": pd.DataFrame([{"tokens": WORDS, "ner_tags": TAGS}]).to_csv(),
    "titled.csv": "My data\n\n" + pd.DataFrame([{"Tokens": WORDS, "Tags": TAGS}]).to_csv(sep=";"),
    "arrays.csv": saved([{"tokens": WORDS, "ner_tags": TAGS}], "csv"),
    "data.arrow": saved(NUMBERED, "arrow", {"ner_tags": {"feature": {"names": NAMES}}}),
    "list.parquet": saved(NUMBERED, "parquet", {"ner_tags": [{"names": NAMES}]}),
    "viewer.json": json.dumps(
        {"rows": [{"row_idx": 0, "row": {"tokens": WORDS, "ner_tags": TAGS}}]}, indent=1
    ),
}
MRQA = {
    "qid": "q",
    "question": "Who?",
    "detected_answers": [{"text": a["text"], "char_spans": [[a["start"], 9]]} for a in ANSWERS],
}
QA = {
    **{f"hub.{ending}": saved([HUB_QUESTION], ending) for ending in ("parquet", "arrow", "csv")},
    "hub.jsonl": json.dumps(HUB_QUESTION),
    "lines.json": json.dumps(HUB_QUESTION) + "\n",
    "wrapped.json": json.dumps({"version": 1, "data": [HUB_QUESTION]}),
    "mrqa.jsonl": '{"header": {}}\n' + json.dumps({"context": QUESTION["context"], "qas": [MRQA]}),
}
SA = {
    "fasttext.txt": "__label__1 So good\n\n__label__0 So dull\n",
    "semeval.txt": "6282\t1\tSo good\n6283\t0\tSo dull\n",
    "amazon.jsonl": '{"review_body": "So good", "stars": 1}\n{"review_body": "So dull", "stars": 0}',
    "kaggle.csv": "id,text,target\n7,So good,1\n8,So dull,0\n",
    "lines.txt": '{"text": "So good", "label": 1}\n{"text": "So dull", "label": 0}',
}


@pytest.mark.parametrize("name", NER)
def test_ner(convert, name):
    assert convert("ner", name, NER[name]) == [{"id": "1", "words": WORDS, "tags": TAGS}]


@pytest.mark.parametrize("name", QA)
def test_qa(convert, name):
    assert convert("qa", name, QA[name]) == [QUESTION | {"answers": ANSWERS}]


@pytest.mark.parametrize("name", SA)
def test_sa(convert, name):
    assert [(row["text"], row["label"]) for row in convert("sa", name, SA[name])] == [
        ("So good", "1"),
        ("So dull", "0"),
    ]


def test_the_middle_of_a_bmes_entity(convert):
    found = convert("ner", "train.char.bmes", "哈 B-LOC\n尔 M-LOC\n滨 E-LOC\n很 O\n冷 O\n\n沪 S-LOC\n上 O\n")
    assert [" ".join(row["tags"]) for row in found] == ["B-LOC I-LOC I-LOC O O", "B-LOC O"]


def test_types_without_a_scheme_are_read_with_a_warning(convert, caplog):
    (found,) = convert("ner", "few-nerd.txt", "SV\torg-team\nKiel\torg-team\nwon\tO\nit\tO\n")
    assert found["tags"] == ["B-org-team", "I-org-team", "O", "O"] and "mark no beginnings" in caplog.text


def test_a_table_with_one_answer_in_each_row(convert):
    table = (
        pd.DataFrame([QUESTION | {"answer_text": "Ada", "answer_start": 6}])
        .rename(columns=str.upper)
        .to_csv(index=False)
    )
    assert convert("qa", "chaii.csv", table) == [QUESTION | {"answers": ANSWERS[1:]}]


def test_a_long_list_that_numpy_wraps_is_read_whole(convert):
    table = pd.DataFrame([{"tokens": np.array(WORDS * 30), "ner_tags": np.array(TAGS * 30)}]).to_csv(
        index=False
    )
    assert convert("ner", "long.csv", table)[0]["words"] == WORDS * 30


def test_a_tagger_gets_the_pos_tags_of_a_file_with_both_kinds(convert):
    assert convert("pos", "conll2003.jsonl", json.dumps(NUMBERED[0]))[0]["tags"] == ["N"] * 4


@pytest.mark.parametrize(
    ("task", "content", "message"),
    [
        ("ner", NUMBERED[0], r"a\.jsonl:1: .* is a number.*under `labels`"),
        ("qa", QUESTION | {"answers": {"text": [], "answer_start": []}}, r"a\.jsonl:1 has no answer"),
    ],
)
def test_what_a_file_does_not_say_is_not_guessed(convert, task, content, message):
    with pytest.raises(InputError, match=message):
        convert(task, "a.jsonl", json.dumps(content))


def test_text_that_is_no_list_is_not_read_as_one(convert):
    with pytest.raises(InputError, match=r"a\.csv:3: expected a list"):
        convert("ner", "a.csv", "tokens;tags\n['a'];['O']\n['a' b];['O']\n")


UPOS_TAGS = ["PROPN", "PROPN", "PART", "PROPN"]
POS = {
    "masakha.txt": columns("{} {}", UPOS_TAGS),
    "tabs": columns("{}\t{}", UPOS_TAGS),
    "numbered.tsv": columns("{n}\t{0}\t{1}\tNN", UPOS_TAGS),
    "named.csv": columns("{},{}", UPOS_TAGS, start="Word,POS\n"),
    "treebank.txt": columns("{n}\t{0}\t_\t{1}\tNN\t_\t0\tdep\t_\t_", UPOS_TAGS, start="# text = SV\n"),
    "lines.txt": json.dumps({"tokens": WORDS, "upos": UPOS_TAGS}),
}


@pytest.mark.parametrize("name", POS)
def test_pos(convert, name):
    assert convert("pos", name, POS[name]) == [{"id": "1", "words": WORDS, "tags": UPOS_TAGS}]


def test_a_tagger_takes_neither_the_chunks_nor_the_entities_of_conll_2003(convert):
    assert convert("pos", "eng.train", columns("{} NNP I-NP {}"))[0]["tags"] == ["NNP"] * 4


def test_squad_may_have_a_lone_item_for_any_list(convert):
    asked = {"id": "q", "question": "Who?", "answers": {"text": "Ada", "answer_start": 6}}
    article = {"paragraphs": {"context": QUESTION["context"], "qas": asked}}
    for data in ([article], article):
        assert convert("qa", "amqa.json", json.dumps({"data": data})) == [QUESTION | {"answers": ANSWERS[1:]}]
