"""Tag schemes and letter case of word labels, and accuracy by the pieces of a word."""

import csv
import io
import random

import pytest
from seqeval.metrics.sequence_labeling import get_entities
from support import conllu, goodtok, json_lines, write

from goodtok.config.datasets import Dataset
from goodtok.errors import InputError
from goodtok.tasks import TASKS
from goodtok.tasks.dataset import write_dataset
from goodtok.tasks.pieces import tally_pieces
from goodtok.tasks.records import EntitySentence, ParsedSentence
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece


def tagged(chunks, scheme):
    """Each chunk is a type, or None outside entities, and a length."""
    tags, before = [], None
    for kind, length in chunks:
        marks = {
            "IOB2": "B" + "I" * (length - 1),
            "IOB1": "IB"[kind == before] + "I" * (length - 1),
            "BIOES": "S" if length == 1 else "B" + "I" * (length - 2) + "E",
            "BILOU": "U" if length == 1 else "B" + "I" * (length - 2) + "L",
        }[scheme]
        tags, before = tags + [f"{mark}-{kind}" if kind else "O" for mark in marks], kind
    return tags


def converted(tmp_path, task, text, *options, name="file.txt"):
    return json_lines(goodtok("convert", "--task", task, write(tmp_path / name, text), *options))


def columns(sentences, separator="\t", end="\n"):
    return end.join("".join(f"w{n}{separator}{tag}{end}" for n, tag in enumerate(tags)) for tags in sentences)


@pytest.mark.parametrize("seed", range(40))
def test_every_scheme_and_case_gives_the_clean_tags(tmp_path, seed):
    draw = random.Random(seed)
    chunks = [[(draw.choice([None, "PER", "LOC"]), draw.randint(1, 3)) for _ in range(6)] for _ in range(4)]
    scheme, case = draw.choice(["IOB1", "IOB2", "BIOES", "BILOU"]), draw.choice([str, str.lower])
    saved = [list(map(case, tagged(sentence, scheme))) for sentence in chunks]
    text = columns(saved, draw.choice("\t;, "), draw.choice(["\n", "\r\n"]))
    found = [example["tags"] for example in converted(tmp_path, "ner", text)]
    assert found == [tagged(sentence, "IOB2") for sentence in chunks]
    if scheme != "BILOU" and case is str:
        assert get_entities(found) == get_entities(saved)


def test_iob2_with_a_stray_tag_and_its_own_spelling_stays_as_it_is(tmp_path):
    tags = ["B_Person", "O", "I_Person", "I"]
    assert converted(tmp_path, "ner", columns([tags]))[0]["tags"] == tags
    assert converted(tmp_path, "ner", columns([["B-Per", "I-PER"]]))[0]["tags"] == ["B-PER", "I-PER"]
    assert converted(tmp_path, "ner", columns([["S-PER", "O"]]), "--keep-tags")[0]["tags"] == ["S-PER", "O"]


@pytest.mark.parametrize("seed", range(30))
def test_a_spreadsheet_of_tokens_gives_the_clean_sentences(tmp_path, seed):
    draw = random.Random(seed)
    wanted = [
        {
            "id": str(n),
            "words": draw.choices(["a", ",", ";", '"', "1,5"], k=3),
            "tags": ["B-PER", "I-PER", "O"],
        }
        for n in range(1, 5)
    ]
    order, numbering = draw.sample(range(3), 3), draw.choice(["all", "first"])
    rows = [["Sentence #", draw.choice(["Word", "TOKEN"]), draw.choice(["Tag", "label"])]]
    for sentence in wanted:
        for place, cells in enumerate(zip(sentence["words"], sentence["tags"], strict=True)):
            rows.append([sentence["id"] * (numbering == "all" or place == 0), *cells])
    text = io.StringIO()
    titles = [["My corpus", "", ""], ["", "", ""]][: draw.randint(0, 2)]
    csv.writer(text, delimiter=draw.choice("\t;,")).writerows(
        titles + [[row[n] for n in order] for row in rows]
    )
    assert converted(tmp_path, "ner", "\ufeff" + text.getvalue()) == wanted


def test_a_treebank_saved_by_a_spreadsheet_keeps_its_quotation_marks(tmp_path):
    clean, saved = '# text = "a"\n' + conllu('1 " PUNCT 2 punct', "2 a X 0 root"), io.StringIO()
    csv.writer(saved, "excel-tab").writerows(
        [*line.split("\t"), *[""] * 9][:10] for line in clean.split("\n")
    )
    found, wanted = (converted(tmp_path, "udp", text, name="a.conllu") for text in (saved.getvalue(), clean))
    assert found == wanted and found[0]["words"] == ['"', "a"]


def test_a_header_in_another_language_can_be_stated(tmp_path):
    text = "Parola\tEtichetta\nAda\tB-PER\n"
    assert converted(tmp_path, "ner", text, "--header") == [{"id": "1", "words": ["Ada"], "tags": ["B-PER"]}]
    with pytest.raises(InputError, match="if this is a header"):
        converted(tmp_path, "ner", text)


def test_universal_tags_and_relations_may_have_any_case(tmp_path):
    text = conllu("1 a noun 2 NSUBJ", "2 b Verb 0 Root")
    assert converted(tmp_path, "pos", text, name="a.conllu")[0]["tags"] == ["NOUN", "VERB"]
    assert converted(tmp_path, "udp", text, name="a.conllu")[0]["relations"] == ["nsubj", "root"]
    assert converted(tmp_path, "pos", columns([["Adj", "Ncms"]]), "--format", "columns")[0]["tags"] == [
        "Adj",
        "Ncms",
    ]


def test_hits_are_grouped_by_the_pieces_of_their_word():
    tokenizer = WordPiece([*SPECIAL_TOKENS, "a", "##a"], {"do_lower_case": False})
    words = {"id": "1", "words": ["a", "\u200b", "aa", "a" * 9]}
    gold, guess = (EntitySentence(**words, tags=tags.split()) for tags in ("B-X B-X O B-X", "B-X O B-X B-X"))
    assert tally_pieces(tokenizer, [gold], [guess]) == [[0, 1, 1, 2], [0, 5, 1, 1]]
    gold = ParsedSentence(**words, heads=[0, 1, 1, 1], relations=["root", "obj", "nmod:poss", "obj"])
    guess = ParsedSentence(**words, heads=[0, 3, 1, 1], relations=["root", "obj", "nmod", "obl"])
    assert tally_pieces(tokenizer, [gold], [guess]) == [[0, 1, 1, 2], [0, 2, 1, 1], [0, 5, 0, 1]]


def test_a_datasets_files_get_one_spelling_after_their_labels_are_renamed(tmp_path):
    for split, tags in {"train": ["I-per", "I-x"], "dev": ["B-Per", "O", "O"]}.items():
        write(tmp_path / split, columns([tags]))
    labels = {"O": "O", "I-per": "I-per", "B-Per": "B-Per", "I-x": "I-LOC"}
    write_dataset(
        TASKS["ner"], Dataset(source="s", train="train", dev="dev", labels=labels), tmp_path, tmp_path
    )
    found = [json_lines((tmp_path / f"{split}.jsonl").read_text())[0]["tags"] for split in ("train", "dev")]
    assert found == [["B-PER", "B-LOC"], ["B-PER", "O", "O"]]
