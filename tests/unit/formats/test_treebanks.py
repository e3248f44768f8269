import json

import pytest
from support import conllu, goodtok, json_lines, write

from goodtok.errors import InputError

SENTENCE = conllu(
    "1 a NOUN 4 nsubj:pass",
    "2-3 bc _ _ _",
    "2 b ADP 3 case",
    "3 c NOUN 4 obl",
    "3.1 d _ _ _",
    "4 # VERB 0 root",
    "",
)


def convert(tmp_path, task, content):
    return json_lines(goodtok("convert", "--task", task, write(tmp_path / "t.conllu", content)))


def score(tmp_path, task, gold, predicted):
    files = [
        write(tmp_path / n, "\n".join(map(json.dumps, rows))) for n, rows in (("g", gold), ("p", predicted))
    ]
    return json.loads(goodtok("score", "--task", task, "--language", "en", *files))


def test_ranges_and_empty_nodes_are_not_words(tmp_path):
    words = {"id": "1", "words": ["a", "b", "c", "#"]}
    assert convert(tmp_path, "pos", SENTENCE) == [words | {"tags": ["NOUN", "ADP", "NOUN", "VERB"]}]
    tree = {"heads": [4, 3, 4, 0], "relations": ["nsubj:pass", "case", "obl", "root"]}
    assert convert(tmp_path, "udp", SENTENCE) == [words | tree]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip("\n"),
        lambda text: "\n\n# a title\n" + text.replace("\n\n", "\n" + "\t" * 9 + "\n\n"),
        lambda text: text.replace("\n", " \n"),
    ],
)
def test_a_treebank_as_people_save_it(tmp_path, save):
    assert convert(tmp_path, "udp", save(SENTENCE * 2)) == convert(tmp_path, "udp", SENTENCE * 2)


def test_unicode_line_breaks_stay_inside_a_word_and_its_json_line(tmp_path):
    assert convert(tmp_path, "pos", conllu("1 a\u2028b X 0 root"))[0]["words"] == ["a\u2028b"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (SENTENCE + "1 a _ NOUN\n", ":8: CoNLL-U has 10 tab-separated columns"),
        (SENTENCE[:-1] + SENTENCE, ":7: expected word 5, got 1"),
        (conllu("one a X 0 root"), ":1: 'one' is not a word ID"),
        (conllu("1 a X 0 root", "2 b X _ dep"), ":2: 'b' has no HEAD"),
        (SENTENCE + conllu("1 a X 7 dep"), ":8: head 7 lies outside"),
        (conllu(*(f"{n} a X 0 dep" for n in range(1, 5002))), "at most 5000"),
        ("# nothing\n", "holds no examples"),
        (conllu("1 café X 0 root").encode("latin-1"), ":1: not UTF-8"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_fault_names_its_file_and_line(tmp_path, content, message):
    with pytest.raises(InputError, match=rf"t\.conllu.*{message}"):
        convert(tmp_path, "udp", content)


def test_scores_match_by_id_and_ignore_relation_subtypes(tmp_path):
    gold = convert(tmp_path, "udp", SENTENCE * 2)
    guess = gold[1] | {"heads": [4, 3, 1, 0], "relations": ["nsubj", "mark", "obl", "root"]}
    assert score(tmp_path, "udp", gold, [guess, gold[0]]) == {"uas": 87.5, "las": 75.0}
    gold = convert(tmp_path, "pos", SENTENCE)
    assert score(tmp_path, "pos", gold, [gold[0] | {"tags": ["NOUN"] * 4}]) == {"accuracy": 50.0}


def test_predictions_must_cover_exactly_the_gold_examples(tmp_path):
    first, second = convert(tmp_path, "pos", SENTENCE * 2)
    faults = {
        "lacks 1 of the examples": [first],
        ":2: the id '1' occurs twice": [first, first],
        "such as '3'": [first, second, first | {"id": "3"}],
        ":2: 4 words but 1 tags": [first, second | {"tags": ["X"]}],
        "words of '2' differ": [first, second | {"words": list("wxyz")}],
    }
    for message, predicted in faults.items():
        with pytest.raises(InputError, match=message):
            score(tmp_path, "pos", [first, second], predicted)
