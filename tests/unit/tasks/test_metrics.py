"""Metrics and decoders against independent references."""

import json
import random
from itertools import product

import numpy as np
import pytest
from seqeval.metrics import f1_score
from support import goodtok, is_tree, write
from torchmetrics.functional.text import squad
from udtools import udeval

from goodtok.tasks.trees import best_tree


@pytest.fixture
def score(tmp_path):
    def run(task, gold, predicted, *options):
        for name, rows in (("gold", gold), ("predicted", predicted)):
            write(tmp_path / name, "".join(json.dumps({"id": n} | row) + "\n" for n, row in enumerate(rows)))
        return json.loads(
            goodtok("score", "--task", task, *options, tmp_path / "gold", tmp_path / "predicted")
        )

    return run


def tagged(sentences):
    return [{"words": ["w"] * len(tags), "tags": tags} for tags in sentences]


def asked(answers):
    return [
        {"question": "", "context": "", "answers": [{"text": t, "start": 0} for t in texts]}
        for texts in answers
    ]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("joint", "-_")
def test_entity_f1_is_seqevals(score, seed, joint):
    draw, stock = (
        random.Random(seed),
        ["O", "O", "B-PER", "I-PER", "B-WORK-ART", "I-WORK-ART", "S-PER", "E-PER"],
    )
    gold = [draw.choices(stock, k=draw.randint(1, 9)) for _ in range(30)]
    predicted = [[tag if draw.random() < 0.7 else draw.choice(stock) for tag in tags] for tags in gold]
    written = (
        tagged([[t.replace("-", joint, 1) for t in tags] for tags in rows]) for rows in (gold, predicted)
    )
    assert score("ner", *written) == {"f1": pytest.approx(100 * f1_score(gold, predicted))}


@pytest.mark.parametrize(
    ("gold", "predicted", "f1"),
    [
        ("B-LOC I-LOC O", "I-LOC I-LOC O", 100),
        ("B_Person I_Person", "B_Person O", 0),
        ("B-LOC L-LOC U-LOC", "B-LOC I-LOC B-LOC", 100),
        ("B-LOC O", "O O", 0),
    ],
)
def test_entities_follow_the_lenient_convention_of_conlleval(score, gold, predicted, f1):
    assert score("ner", tagged([gold.split()]), tagged([predicted.split()])) == {"f1": f1}


def test_sentiment_accuracy(score):
    gold, predicted = (
        [{"text": "", "label": label} for label in labels] for labels in ([1, 0, 0, 1], "1011")
    )
    assert score("sa", gold, predicted) == {"accuracy": 75}


@pytest.mark.parametrize("seed", range(5))
def test_answer_scores_are_squads(score, seed):
    draw, stock = (
        random.Random(seed),
        ["The", "a", "an", "ferry", "Ferry,", "İzmir'de", "(1,250)", "-", "theatre"],
    )

    def answer():
        # One word survives normalising: the reference scores two empty answers as SQuAD 2.0 does.
        return " ".join([*draw.choices(stock, k=draw.randint(0, 3)), draw.choice(["x", "y."])])

    gold, predicted = (
        [[answer() for _ in range(draw.randint(1, 3))] for _ in range(60)],
        [answer() for _ in range(60)],
    )
    wanted = squad(
        [{"id": str(n), "prediction_text": text} for n, text in enumerate(predicted)],
        [{"id": str(n), "answers": {"text": texts}} for n, texts in enumerate(gold)],
    )
    assert 0 < wanted["exact_match"] < wanted["f1"] < 100
    found = score("qa", asked(gold), asked([text] for text in predicted), "--language", "en")
    assert found == pytest.approx({"em": wanted["exact_match"].item(), "f1": wanted["f1"].item()}, abs=1e-3)


@pytest.mark.parametrize(
    ("language", "gold", "predicted", "em", "f1"),
    [
        ("en", "the", "a", 100, 0),
        ("ko", "《서울 특별시》", "서울 특별시", 100, 100),
        ("ko", "서울 특별시", "서울시", 0, 75),
        ("ko", "the 서울", "서울", 0, 400 / 7),
        ("tr", "서울 특별시", "서울시", 0, 0),
        ("zh", "台北 市", "台北市", 100, 100),
        ("zh", "台北市", "在台北", 0, 200 / 3),
    ],
)
def test_each_languages_answer_scorer(score, language, gold, predicted, em, f1):
    found = score("qa", asked([[gold]]), asked([[predicted]]), "--language", language)
    assert found == pytest.approx({"em": em, "f1": f1})


def test_the_chinese_scorer_counts_lowercased_wordpieces(score, tmp_path):
    write(
        tmp_path / "vocab.txt",
        "\n".join(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "台", "tai", "##pei", "Taipei"]),
    )
    found = score("qa", asked([["台Taipei"]]), asked([["TAI"]]), "--language", "zh", "--vocabulary", tmp_path)
    assert found == {"em": 0, "f1": 50}


@pytest.mark.parametrize("seed", range(5))
def test_attachment_scores_are_those_of_the_conll_2018_scorer(score, tmp_path, seed):
    draw = random.Random(seed)

    def parse(length):
        order = draw.sample(range(1, length + 1), length)
        heads = {word: draw.choice(order[:place] or [0]) for place, word in enumerate(order)}
        relations = draw.choices(["nsubj", "nsubj:pass", "obj", "punct"], k=length)
        return {
            "words": ["w"] * length,
            "heads": [heads[word] for word in sorted(heads)],
            "relations": relations,
        }

    lengths = [draw.randint(1, 6) for _ in range(40)]
    found = score("udp", [parse(length) for length in lengths], [parse(length) for length in lengths])
    for name in ("gold", "predicted"):
        goodtok("conllu", tmp_path / name, "--output", tmp_path / f"{name}.conllu")
    wanted = udeval.evaluate(
        *(udeval.load_conllu_file(str(tmp_path / f"{n}.conllu")) for n in ("gold", "predicted"))
    )
    assert 0 < found["las"] < found["uas"] < 100
    assert found == pytest.approx({"uas": 100 * wanted["UAS"].f1, "las": 100 * wanted["LAS"].f1})


@pytest.mark.parametrize("words", range(1, 6))
def test_the_best_tree_is_that_of_brute_force(words):
    trees = np.array([heads for heads in product(range(words + 1), repeat=words) if is_tree(heads)])
    draw = np.random.default_rng(words)
    for trial in range(100):
        # Half of the trials are full of ties, and the root is made more or less attractive.
        scores = (
            draw.normal(size=(words, words + 1)) * 3
            if trial % 2
            else draw.integers(3, size=(words, words + 1))
        )
        scores[:, 0] += draw.integers(-5, 6)
        heads = best_tree(scores)
        assert is_tree(heads)
        assert scores[range(words), heads].sum() == pytest.approx(scores[range(words), trees].sum(1).max())
