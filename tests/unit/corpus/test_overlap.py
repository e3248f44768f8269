import json
import random
from pathlib import Path

import pytest
from support import goodtok, write

from goodtok.corpus.overlap import count_overlap
from goodtok.errors import InputError
from goodtok.formats.text import read_documents


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def examples(split, *fields):
    lines = (json.dumps({"id": f"{split}{number}", **one}) + "\n" for number, one in enumerate(fields))
    return write(Path(f"data/{split}.jsonl"), "".join(lines))


def sentences(dice, count):
    return [["".join(dice.choices("abcdeé", k=5)) for _ in range(dice.randint(4, 20))] for _ in range(count)]


@pytest.mark.parametrize("seed", range(3))
def test_the_planted_sentences_are_found_and_taken_out_and_no_others(seed):
    dice = random.Random(seed)
    test, dev, others = sentences(dice, 40), sentences(dice, 5), sentences(dice, 200)
    planted = sorted(dice.sample(range(40), 8))
    file = examples("test", *({"words": words} for words in test), {"words": ["ab"]})
    examples("dev", *({"text": " ".join(words)} for words in dev))
    clean = [" ".join(words) for words in others]
    # In capitals, and broken over two lines.
    leaked = [
        " ".join(words).upper().replace(" ", "\n", 1) for words in [*(test[n] for n in planted), dev[0]]
    ]
    lines = dice.sample([*clean, *leaked], len(clean) + len(leaked))
    corpus = write(Path("all.txt"), "".join(line + "\n" * (1 + (n % 4 == 0)) for n, line in enumerate(lines)))
    counts = count_overlap(file, [corpus])
    assert counts["first_ids"] == [f"test{number}" for number in planted]
    assert (counts["examples"], counts["looked_for"], counts["found"]) == (41, 40, 8)

    goodtok("segment", corpus, "--heldout-bytes", 500, "--output", "out", "--without", "data")
    left = (Path("out/heldout.txt").read_text() + Path("out/train.txt").read_text()).splitlines()
    assert sorted(filter(None, left)) == sorted(clean)


def test_a_question_is_found_by_its_paragraph_but_not_by_scattered_phrases():
    context = " ".join(sentences(random.Random(0), 1)[0] + ["padding", "with", "some", "other", "words"] * 2)
    file = examples("dev", {"question": "Which of these words is in no corpus at all?", "context": context})
    thirds = [context[start : start + 36] for start in range(0, len(context), 36)]
    assert count_overlap(file, [write(Path("a"), "\n".join(thirds))])["found"] == 1
    assert count_overlap(file, [write(Path("b"), "\n\n".join(thirds))])["found"] == 0


def test_a_treebank_is_found_in_its_own_text_although_it_splits_words(mirror):
    treebank = mirror / "ud/UD_Italian-ParTUT/it_partut-ud-test.conllu"
    goodtok("convert", "--task", "pos", treebank, "--output", "test.jsonl")
    own, other = (
        count_overlap(Path("test.jsonl"), [write(Path("text"), "\n\n".join(read_documents(file)))])
        for file in (treebank, treebank.with_name("it_partut-ud-train.conllu"))
    )
    print(own, other)
    assert own["found"] > 0.8 * own["examples"] and other["found"] < 0.05 * own["examples"]


def test_a_tenth_of_a_small_corpus_is_held_out_by_default():
    corpus = write(Path("all.txt"), "".join(f"This is sentence {number:03}.\n\n" for number in range(400)))
    goodtok("segment", corpus, "--heldout-bytes", 2**20, "--output", "out")
    assert [Path(f"out/{name}.txt").read_text().count(".") for name in ("heldout", "train")] == [40, 360]


def test_a_corpus_that_is_all_taken_out_gets_the_right_advice():
    examples("test", {"text": "A sentence that every paragraph holds."})
    corpus = write(Path("all.txt"), "One more. A sentence that every paragraph holds.\n\n" * 50)
    with pytest.raises(InputError, match="one sentence on a line"):
        goodtok("segment", corpus, "--heldout-bytes", 100, "--output", "out", "--without", "data")
