import json
import random
import subprocess

import pytest
from support import ROOT, conllu, goodtok, goodtok_command, read_csv, write
from transformers import AutoTokenizer

from goodtok.config.catalog import TokenizerTraining
from goodtok.errors import InputError
from goodtok.formats import articles
from goodtok.formats.articles import line_batches
from goodtok.tokenizer import base, prune
from goodtok.tokenizer.families import train_tokenizer
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS

REFERENCE = read_csv(ROOT / "tests/data/reference_tokenizer_metrics.csv")


def vocabulary(folder, *entries, config=None):
    write(folder / "vocab.txt", "\n".join([*SPECIAL_TOKENS, *entries]) + "\n")
    if config is not None:
        write(folder / "tokenizer_config.json", json.dumps(config))
    return folder


def random_text(seed):
    draw = random.Random(seed)
    stock = [
        *["ferry", "baker", "Ünal", "台北", ".", ","],
        *"aeiost",
        " ",
        " ",
        "\u200b",
        "\xa0",
        "\x1f",
        "\u0301",
        "\t",
    ]
    return ["".join(draw.choices(stock, k=draw.randint(1, 30))) for _ in range(60)]


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: f"{row['tokenizer']}-{row['words']}")
def test_reference_metrics(mirror, row):
    files = [next(mirror.glob(f"ud/*/{name}")) for name in row["files"].split(";")]
    found = json.loads(
        goodtok("measure", "--as-in-paper", "--tokenizer", mirror / "vocab" / row["tokenizer"], *files)
    )
    assert found["words"] == int(row["words"])
    for metric in ("fertility", "continued", "unknown"):
        assert f"{found[metric]:.6f}" == row[metric]


def test_what_counts_as_a_word(tmp_path):
    rows = [
        "1 a X 0 root",
        "2-3 skipped _ _ _",
        "2 abb X 1 dep",
        "3 z X 1 dep",
        "3.1 a _ _ _",
        "4 a-z X 1 dep",
    ]
    treebank = write(tmp_path / "t.conllu", conllu(*rows, "", "1 \u200b X 0 root", "2 ab\xa0ab X 1 dep"))
    found = json.loads(
        goodtok("measure", "--as-in-paper", "--tokenizer", vocabulary(tmp_path, "a", "##b", "-"), treebank)
    )
    # a | a ##b ##b | [UNK] | a | a - [UNK], and then nothing | a ##b
    assert [found[key] for key in ("words", "fertility", "continued", "unknown")] == [6, 11 / 6, 3 / 6, 2 / 6]
    assert found["words_without_subwords"] == 1
    assert found["sentence_lengths"] == {"words": {"1": 1, "5": 1}, "subwords": {"2": 1, "9": 1}}


def test_a_treebank_without_words_is_an_error_not_a_score(tmp_path):
    with pytest.raises(InputError, match="holds no sentences"):
        goodtok("measure", "--tokenizer", vocabulary(tmp_path), write(tmp_path / "t.conllu", "# nothing\n"))


@pytest.mark.parametrize(
    ("entries", "config", "forced", "piece"),
    [
        (["Été", "ete"], None, None, "Été"),
        (["Été", "ete"], {"model_max_length": 512}, None, "Été"),
        (["ete"], None, None, "ete"),
        (["Été", "ete"], {"do_lower_case": True}, None, "ete"),
        (["Été", "ete"], {"do_lower_case": True}, False, "Été"),
        (["été", "ete"], {"do_lower_case": True, "strip_accents": False}, None, "été"),
    ],
)
def test_casing_is_right_here_and_in_transformers(tmp_path, entries, config, forced, piece):
    loaded = load_tokenizer(vocabulary(tmp_path, *entries, config=config), forced)
    assert [loaded.entries[number] for number in loaded.encode(["Été"])[0]] == [piece]
    loaded.save(tmp_path / "saved")
    assert AutoTokenizer.from_pretrained(tmp_path / "saved").tokenize("Été") == [piece]


def test_a_vocabulary_saved_on_windows_is_the_same(tokenizer, tmp_path):
    write(tmp_path / "vocab.txt", "\ufeff" + "\r\n".join(tokenizer.entries) + "\r\n\r\n")
    assert load_tokenizer(tmp_path).entries == tokenizer.entries


def test_special_tokens_in_text_stay_text(tokenizer):
    assert not {tokenizer.sep, tokenizer.mask} & set(tokenizer.encode(["a [SEP] b [MASK]"])[0])


def test_a_tokenizer_loads_from_the_hub_by_name(server, checkpoint, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "cache"))
    server.publish_model("lab/tiny", "a" * 40, checkpoint)
    treebank = write(tmp_path / "t.conllu", conllu("1 Quillport X 0 root"))
    printed = subprocess.check_output(
        goodtok_command("measure", "--tokenizer", "lab/tiny", treebank), text=True
    )
    assert printed == goodtok("measure", "--tokenizer", checkpoint, treebank)
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    assert (
        subprocess.check_output(goodtok_command("measure", "--tokenizer", "lab/tiny", treebank), text=True)
        == printed
    )


@pytest.mark.parametrize("seed", range(5))
def test_pruning_equals_tokenizing_line_by_line(tokenizer, checkpoint, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(articles, "BATCH_CHARACTERS", 200)
    monkeypatch.setattr(base, "MAX_REMEMBERED_WORDS", 20)
    lines, plain = random_text(seed), AutoTokenizer.from_pretrained(checkpoint)
    pruned = prune.prune(tokenizer, line_batches([write(tmp_path / "text", "\n".join(lines))]), keep_first=8)
    emitted = [piece for line in lines for piece in plain.tokenize(line)]
    assert pruned.entries == list(dict.fromkeys(tokenizer.entries[:8] + emitted))
    assert [pruned.entries[piece] for pieces in pruned.encode(lines) for piece in pieces] == emitted


def test_pruned_mbert_starts_as_the_authors_do(mirror, mbert_tokenizer, paragraphs):
    theirs = load_tokenizer(mirror / "vocab/mbert-pruned-tr")
    assert (
        prune.prune(mbert_tokenizer, line_batches([paragraphs]), keep_first=106).entries[:106]
        == theirs.entries[:106]
    )


def test_training_is_reproducible(tmp_path):
    corpus = write(tmp_path / "text", "\n".join(random_text(0)))
    first, *others = (train_tokenizer(line_batches([corpus]), TokenizerTraining(size=150)) for _ in range(5))
    assert len(first) == len(set(first.entries)) == 150
    assert all(other.entries == first.entries for other in others)
    assert first.unknown not in first.encode([corpus.read_text()])[0]
    assert len(first.encode(["ferry"])[0]) == 1


def test_training_follows_casing_and_coverage(tmp_path):
    corpus = write(tmp_path / "text", "Abba " * 500 + "q\n")
    assert {"Abba", "q"} <= set(train_tokenizer(line_batches([corpus]), TokenizerTraining(size=14)).entries)
    trained = train_tokenizer(
        line_batches([corpus]), TokenizerTraining(size=12, lowercase=True, coverage=0.99)
    )
    assert "abba" in trained.entries and "q" not in trained.entries and "A" not in trained.entries
    with pytest.raises(InputError, match="size 6 is too small"):
        train_tokenizer(line_batches([corpus]), TokenizerTraining(size=6))


@pytest.fixture
def japanese(tmp_path):
    folder = vocabulary(tmp_path / "given", *"東京都に行くガスABC12平成。", config={"do_lower_case": False})
    goodtok("import-tokenizer", folder, "--mecab-characters", "--output", tmp_path / "saved")
    return tmp_path / "saved"


@pytest.mark.parametrize("text", ["東京都に行く。", "ｶﾞｽ\u3000ＡＢＣ １２\n㍻", "abc 未知\u200b", " "])
def test_japanese_is_split_as_transformers_splits_it(japanese, text):
    ours, theirs = load_tokenizer(japanese), AutoTokenizer.from_pretrained(japanese)
    assert type(theirs).__name__ == "BertJapaneseTokenizer"
    assert (
        ours.encode([text])[0]
        == ours.encode_with_offsets(text)[0]
        == theirs.encode(text, add_special_tokens=False)
    )


def test_japanese_offsets_lead_back_to_the_original_characters(japanese):
    text = "ｶﾞｽ ㍻"
    assert [text[a:b] for a, b in load_tokenizer(japanese).encode_with_offsets(text)[1]] == [
        "ｶﾞ",
        "ｽ",
        "㍻",
        "㍻",
    ]


def test_a_pre_tokenizer_that_we_lack_is_refused(tmp_path):
    with pytest.raises(InputError, match="mecab and wordpiece is not supported"):
        load_tokenizer(vocabulary(tmp_path, config={"word_tokenizer_type": "mecab"}))


def test_a_corpus_with_too_many_words_trains_on_its_most_frequent(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("goodtok.formats.articles.BATCH_CHARACTERS", 50)
    frequent = "alpha alpha beta beta gamma gamma"
    corpus = write(tmp_path / "all.txt", "".join(f"{frequent} x{n} y{n}\n" for n in range(200)))
    found = train_tokenizer(line_batches([corpus]), TokenizerTraining(size=40, max_words=3))
    assert "3 most frequent words" in caplog.text
    alone = write(tmp_path / "frequent.txt", f"{frequent}\n" * 200)
    assert found.entries == train_tokenizer(line_batches([alone]), TokenizerTraining(size=40)).entries
