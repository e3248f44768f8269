import random
from collections import defaultdict
from itertools import combinations_with_replacement

import numpy as np
import pytest
from support import goodtok
from transformers import BertTokenizer

from goodtok.config.recipes import ANSWER_CHARACTERS, Finetuning
from goodtok.files import read_json
from goodtok.tasks import TASKS
from goodtok.tasks.convert import convert_file
from goodtok.tasks.heads.windows import best_candidate
from goodtok.tasks.records import Answer, Question, write_examples
from goodtok.tokenizer.loading import load_tokenizer

QA = TASKS["qa"]


def head_with(**changes):
    return QA.head()(
        4, [], Finetuning(**{"learning_rate": 1, "batch": 1, "length": 384, "epochs": 1} | changes)
    )


def question(context, text, start=None, asked="Who?"):
    answer = Answer(text=text, start=context.index(text) if start is None else start)
    return Question(id="1", question=asked, context=context, answers=[answer])


def gold_round_trip(head, questions, tokenizer):
    """Decode logits that peak at each window's training targets and fall with the distance from them."""
    windows, outputs = head.items(questions, tokenizer), []
    for window in windows:
        logits = -np.abs(np.arange(window.tokens)[:, None] - np.array(window.target)).astype(float)
        outputs.append(head.decode(window, logits))
    return head.assemble(windows, outputs)


def test_windows_start_a_stride_apart_until_one_reaches_the_end(tokenizer):
    context = " ".join(["a"] * 500 + ["b"] + ["a"] * 99)
    windows = head_with().items([question(context, "b", asked="c " * 100)], tokenizer)
    assert [(window.offsets[0, 0] // 2, window.tokens) for window in windows] == [
        (0, 384),
        (128, 384),
        (256, 384),
        (384, 283),
    ]
    assert [window.target for window in windows] == [(0, 0), (0, 0), (310, 310), (182, 182)]
    assert all(window.second_segment == 66 for window in windows)


@pytest.mark.parametrize("seed", range(20))
def test_windows_cover_the_context_and_each_piece_starts_in_its_best_one(tokenizer, seed):
    draw = random.Random(seed)
    count = draw.randint(1, 90)
    head = head_with(length=draw.randint(12, 40), stride=draw.randint(1, 50))
    windows = head.items([question(" ".join("a" * count), "a")], tokenizer)
    held = [(window.offsets[:, 0] // 2).tolist() for window in windows]
    for piece in range(count):
        contexts = [
            min(piece - own[0], own[-1] - piece) + 0.01 * len(own) if piece in own else -1 for own in held
        ]
        starts = [n for n, own in enumerate(held) if piece in own and windows[n].may_start[own.index(piece)]]
        assert starts == [contexts.index(max(contexts))]


def test_an_answer_is_an_exact_slice_even_where_the_tokenizer_knows_nothing(tokenizer):
    asked = question("\ufeffThe  ferry\u202fin Ünal台北,\nQuillport.", "Ünal台北,\nQuillport")
    assert gold_round_trip(head_with(), [asked], tokenizer) == [asked]


def test_a_chinese_answer_is_marked_and_decoded_exactly(mbert_tokenizer):
    asked = question("他在1998年搬到台北居住。", "台北", 9)
    (window,) = head_with().items([asked], mbert_tokenizer)
    marked = window.sequences[0][window.target[0] : window.target[1] + 1]
    assert [mbert_tokenizer.entries[piece] for piece in marked] == ["台", "北"]
    assert gold_round_trip(head_with(), [asked], mbert_tokenizer) == [asked]


def test_a_wrong_offset_is_reported_and_skipped_only_in_training(tokenizer, caplog):
    head = head_with()
    near, far = (head.items([question("the old ferry sank", "ferry", start)], tokenizer) for start in (7, 0))
    assert near[0].target == head.items([question("the old ferry sank", "ferry")], tokenizer)[0].target
    assert len(far) == 1 and head.trainable(far) == []
    assert "not training on 1 questions" in caplog.text


def test_spans_stay_in_the_context_in_order_and_short(tokenizer):
    head = head_with()
    (window,) = head.items([question("a b c d e f", "a", asked="g")], tokenizer)
    logits = np.zeros((window.tokens, 2))
    logits[[0, 1, 2, -1]] = 99
    logits[4, 0], logits[3, 1], logits[8, 1], logits[5, 1] = 9, 8, 7, 1
    assert best_candidate(window, logits, 30) == (16, 2, 11)
    assert best_candidate(window, logits, 4) == (10, 2, 5)
    empty = head.items([question("", "x", 0)], tokenizer)
    outputs = [best_candidate(empty[0], np.zeros((empty[0].tokens, 2)), 30)]
    assert head.assemble(empty, outputs)[0].answers == [Answer(text="", start=0)]


def test_on_tquad_every_answer_that_a_model_could_give_survives_windows_and_decoding(mirror, mbert_tokenizer):
    gold = convert_file(QA, mirror / "qa/tquad/dev-v0.1.json")
    predicted = gold_round_trip(head_with(), gold, mbert_tokenizer)
    plain, kinds = (
        BertTokenizer.from_pretrained(mirror / "vocab/bert-base-multilingual-cased"),
        defaultdict(list),
    )
    for truth, guess in zip(gold, predicted, strict=True):
        answer = truth.answers[0]
        start, end = answer.start, answer.start + len(answer.text)
        offsets = plain(truth.context, add_special_tokens=False, return_offsets_mapping=True).offset_mapping
        touched = [(a, b) for a, b in offsets if b > start and a < end]
        inside_a_piece = touched[0][0] < start or touched[-1][1] > end
        kind = "inside a piece" if inside_a_piece else "too long" if len(touched) > 30 else "possible"
        kinds[kind].append(QA.score([truth], [guess])["f1"])
    assert set(kinds["possible"]) == {100} and len(kinds["possible"]) > 800
    assert QA.score(gold, predicted)["f1"] == pytest.approx(97.06, abs=0.01)


@pytest.mark.parametrize("seed", range(30))
def test_a_limit_in_characters_gives_the_best_span_of_all(tokenizer, seed):
    draw, limit = random.Random(seed), (1, 3, 12, 60, 400)[seed % 5]
    context = " ".join(
        draw.choices(["the", "ferry", "Quillport,", "台北", "unheard-of", "a\n"], k=draw.randint(0, 40))
    )
    head = head_with(length=70, stride=25, answer_length=2, answer_characters=limit)
    windows, spans, outputs = head.items([question(context, "x", 0)], tokenizer), [], []
    for number, window in enumerate(windows):
        logits = np.random.default_rng([seed, number]).normal(size=(window.tokens, 2))
        outputs.append(head.decode(window, logits))
        pieces = enumerate(window.offsets.tolist(), window.second_segment)
        for (first, (start, _)), (last, (_, end)) in combinations_with_replacement(pieces, 2):
            if end - start <= limit:
                spans.append((logits[first, 0] + logits[last, 1], start, end))
    _, start, end = max(spans, default=(0, 0, 0))
    assert head.assemble(windows, outputs)[0].answers == [Answer(text=context[start:end], start=start)]


@pytest.mark.parametrize(("characters", "exact", "f1"), [(79, 100, 100), (78, 0, 200 * 39 / 79), (19, 0, 40)])
def test_scoring_holds_the_ceiling_to_the_limit_in_characters(tokenizer, tmp_path, characters, exact, f1):
    tokenizer.save(tmp_path / "tokenizer")
    for folder in ("gold", "run"):
        write_examples(tmp_path / folder / "dev.jsonl", [question("c " + "b " * 40, ("b " * 40).strip())])
    goodtok(
        *("score-run", "--task", "qa", "--dataset", tmp_path / "gold", "--predictions", tmp_path / "run"),
        *("--tokenizer", tmp_path / "tokenizer", "--answer-length", 30, "--answer-characters", characters),
        *("--tallies", tmp_path / "tallies.json", "--output", tmp_path / "metrics.json"),
    )
    assert read_json(tmp_path / "checks.json")["ceilings"]["dev"] == pytest.approx({"em": exact, "f1": f1})


def test_mbert_and_finbert_can_give_the_same_finnish_answers(mirror):
    gold = convert_file(QA, mirror / "qa/tydiqa_goldp/finnish_tydiqa_dev.json")
    too_long = {q.id for q in gold if len(q.answers[0].text) > ANSWER_CHARACTERS}
    for name in ("bert-base-multilingual-cased", "bert-base-finnish-cased-v1"):
        tokenizer = load_tokenizer(mirror / "vocab" / name)
        predicted = gold_round_trip(head_with(answer_characters=ANSWER_CHARACTERS), gold, tokenizer)
        pairs = zip(gold, predicted, strict=True)
        assert {
            q.id for q, guess in pairs if q.answers[0].text.strip() not in guess.answers[0].text
        } == too_long
