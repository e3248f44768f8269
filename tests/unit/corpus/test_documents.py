"""The text of causal models: which documents are held out, and where they are cut."""

import json
import random
import unicodedata

import pytest
from support import goodtok, json_lines, write

from goodtok.corpus.cuts import encoded_stretches, exact_losses, fitting_bytes, stretches
from goodtok.errors import InputError
from goodtok.tokenizer.causal import CausalTokenizer
from goodtok.tokenizer.health import ExactLosses
from goodtok.tokenizer.pipeline import Pipeline

SIGNS = [*"abc   \n\té中🙂", "कि", "👨‍👩‍👧"]


def divided(folder, documents, *options):
    file = write(folder / "text.jsonl", "".join(json.dumps({"text": text}) + "\n" for text in documents))
    goodtok("divide-documents", file, "--output", folder, *options)
    return [
        [row["text"] for row in json_lines((folder / f"{split}.jsonl").read_text())]
        for split in ("heldout", "train")
    ]


def test_documents_stay_as_written_and_no_copy_of_a_held_out_one_is_trained_on(tmp_path):
    documents = [f"  def f{number}():\r\n\n\treturn\u00a0{number}\u2028 " for number in range(1000)]
    copies = [" ".join(text.split()) for text in documents]
    heldout, train = divided(tmp_path, documents + copies, "--heldout-bytes", 2000)
    assert 2000 <= len("".join(heldout).encode()) < 2050 and set(heldout) < set(documents)
    held = {"".join(text.split()) for text in heldout}
    assert train == [text for text in documents + copies if "".join(text.split()) not in held]
    # They come from all over the file, whatever its order.
    assert max(map(documents.index, heldout)) > 900
    assert set(divided(tmp_path, documents[::-1], "--heldout-bytes", 2000)[0]) == set(heldout)


@pytest.mark.parametrize(("count", "held"), [(2000, 200), (100, 30), (40, 4), (2, 1)])
def test_a_small_corpus_gives_a_tenth_or_enough_for_an_interval(tmp_path, count, held):
    heldout, train = divided(tmp_path, [f"{n:05}" for n in range(count)], "--heldout-bytes", 10**6)
    assert (len(heldout), len(train)) == (held, count - held)


def test_a_sample_has_about_its_size_and_one_document_is_refused(tmp_path):
    options = ("--heldout-bytes", 500, "--sample-bytes", 10_000)
    assert len(divided(tmp_path, [f"{n:05}" for n in range(10_000)], *options)[1]) == pytest.approx(2000, 0.1)
    with pytest.raises(InputError, match="no document is left to train on"):
        divided(tmp_path, ["the same"] * 50, *options)


def test_a_plain_file_keeps_its_indentation(tmp_path):
    lines = [f"\t  return {number} " for number in range(9)]
    file = write(tmp_path / "code.txt", "\ufeff" + "\r\n".join(lines))
    goodtok("divide-documents", file, "--heldout-bytes", 1, "--output", tmp_path)
    rows = json_lines((tmp_path / "heldout.jsonl").read_text() + (tmp_path / "train.jsonl").read_text())
    assert sorted(row["text"] for row in rows) == lines


def test_stretches_make_up_their_document_and_fit_the_context(families):
    draw, tokenizer = random.Random(0), CausalTokenizer.of(families["byte-bpe"], {})
    for _ in range(300):
        text, context = "x" + "".join(draw.choices(SIGNS, k=draw.randrange(200))), draw.randrange(8, 80)
        parts = list(stretches(text, limit := fitting_bytes(context)))
        assert "".join(parts) == text and all(0 < len(part.encode()) <= limit for part in parts)
        _, encoded = encoded_stretches(tokenizer, [text], limit, losses := ExactLosses(tokenizer))
        assert max(map(len, encoded)) < context and losses.found() == (0, "")


def test_cuts_fall_before_a_space_or_else_before_a_letter():
    assert list(stretches("one two  three four", 10)) == ["one two", "  three", " four"]
    assert not any(unicodedata.category(part[0])[0] == "M" for part in stretches("किताबें" * 20, 20))


BYTE_LEVEL = {"type": "ByteLevel", "trim_offsets": True, "use_regex": True}


@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": True}},
        {
            "pre_tokenizer": BYTE_LEVEL | {"add_prefix_space": False},
            "normalizer": {"type": "Prepend", "prepend": " "},
        },
    ],
)
def test_only_the_first_stretch_gets_the_tokenizers_own_space(families, steps):
    tokenizer = CausalTokenizer.of(Pipeline(families["byte-bpe"].spec | steps, {}), {})
    _, encoded = encoded_stretches(tokenizer, ["中文字中文字\nabcdef ghijk"], 9, ExactLosses(tokenizer))
    assert list(map(tokenizer.decode, encoded)) == [" 中文字", "中文字", "\nabcdef", " ghijk"]


@pytest.mark.parametrize(
    ("family", "text", "lost", "cause"),
    [
        ("byte-bpe", "The  ﬁ\n🙂", 0, ""),
        ("bpe", "the\nthe", 1 / 7, "by changing the spacing (such as U+000A)"),
        ("bpe", "the ａ", 1 / 5, "by Unicode normalisation (such as ａ)"),
        ("wordpiece", "the.", 1 / 4, "by changing the spacing"),
        ("unigram", "the 中", 1 / 5, "as unknown (such as 中)"),
    ],
)
def test_each_kind_of_loss_has_its_share_and_its_cause(families, family, text, lost, cause):
    share, causes = exact_losses(CausalTokenizer.of(families[family], {}), [text])
    assert share == pytest.approx(lost) and cause in causes
