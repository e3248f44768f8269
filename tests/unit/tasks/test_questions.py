import random
from collections import defaultdict

import numpy as np
import pytest
from transformers import BertTokenizer

from goodtok.config.recipes import Finetuning
from goodtok.tasks import TASKS
from goodtok.tasks.convert import convert_file
from goodtok.tasks.heads.windows import best_candidate
from goodtok.tasks.records import Answer, Question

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
        outputs.append(best_candidate(window, logits, head.recipe.answer_length))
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
