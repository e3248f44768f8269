import bz2
import gzip
import json
import subprocess
import sys
from itertools import count, islice
from xml.sax.saxutils import escape

import pytest
from support import DEMO_DATA, goodtok, write

from goodtok import parallel
from goodtok.config.catalog import ArticleFilter
from goodtok.corpus.quality import rejection
from goodtok.errors import InputError
from goodtok.formats.articles import read_articles

DEMO_DUMP = DEMO_DATA / "demowiki-pages-articles.xml"
FINNISH = ArticleFilter(language="fi", alphabet="abcdefghijklmnopqrstuvwxyzåäö")
ARTICLE = [
    "Kylä sijaitsee pienen järven rannalla lähellä vanhaa maantietä .",
    "Kesällä siellä käy paljon matkailijoita , jotka haluavat nähdä myllyn .",
    "Talvella järvi jäätyy ja lapset luistelevat koulun jälkeen .",
    "Asukkaat ovat rakentaneet rantaan uuden saunan ja laiturin .",
]


def dump_of(*bodies):
    page = "<page><title>T{}</title><ns>0</ns><revision><timestamp>2001-02-03T00:00:00Z</timestamp>"
    page += "<text>{}</text></revision></page>"
    return f"<mediawiki>{''.join(page.format(n, escape(body)) for n, body in enumerate(bodies))}</mediawiki>"


@pytest.fixture(scope="module")
def segmenter(tmp_path_factory):
    path = tmp_path_factory.mktemp("segmenter") / "model.udpipe"
    files = (DEMO_DATA / f"demo-ud-{split}.conllu" for split in ("train", "dev"))
    goodtok("train-segmenter", *files, "--epochs", 1, "--output", path)
    return path


def segment(paragraphs, segmenter, folder, *options, heldout=1500):
    goodtok(
        "segment",
        paragraphs,
        "--segmenter",
        segmenter,
        "--heldout-bytes",
        heldout,
        "--output",
        folder,
        *options,
    )
    return [(folder / name).read_text() for name in ("heldout.txt", "train.txt")]


@pytest.mark.parametrize(
    ("wikitext", "text"),
    [
        ("Köyün nüfusu {{formatnum:1250}} kişidir.", "Köyün nüfusu 1,250 kişidir."),
        ("'''R&D''' at [[AT&T|the firm]] cost < 5.", "R&D at the firm cost < 5."),
        ("It is {{CURRENTYEAR}} now.", "It is 2001 now."),
        ("A claim.<ref> Its source.</ref>", "A claim. Its source."),
        ("He went out.\u2028What happened?", "He went out.\nWhat happened?"),
        ("He went out.\u2029What happened?", "He went out.\nWhat happened?"),
        ("Half &#55357;a pair.", "Half a pair."),
    ],
)
def test_extracted_text(tmp_path, wikitext, text):
    assert goodtok("extract", write(tmp_path / "dump.xml", dump_of(wikitext))) == f"T0\n{text}\n\n"


def test_footnotes_and_disambiguation_pages_can_be_left_out(tmp_path):
    dump = write(
        tmp_path / "dump.xml", dump_of("Many things.\n{{disambig}}", "A claim.<ref>Its source.</ref>")
    )
    assert goodtok("extract", dump, "--no-footnotes") == "T1\nA claim.\n\n"


def test_only_articles_are_extracted_whatever_the_compression(tmp_path):
    plain = goodtok("extract", DEMO_DUMP)
    assert plain.count("\n\n") == 24 and "Infobox" not in plain and "Old ferry" not in plain
    data = DEMO_DUMP.read_bytes()
    forms = {
        "multistream.xml.bz2": bz2.compress(data[:5000]) + bz2.compress(data[5000:]),
        "DUMP.XML.GZ": gzip.compress(data),
        "windows.xml": data.decode().replace("\n", "\r\n").encode("utf-16"),
    }
    for name, content in forms.items():
        assert goodtok("extract", write(tmp_path / name, content)) == plain


@pytest.mark.parametrize("fault", ["xml", "last tag", "bz2", "lost stream", "empty", "no articles", "html"])
def test_a_damaged_dump_is_an_error_and_leaves_no_corpus(tmp_path, fault):
    data = DEMO_DUMP.read_bytes()
    content = {
        "xml": bz2.compress(data[:9000]),
        "last tag": bz2.compress(data.replace(b"</mediawiki>", b"")),
        "bz2": bz2.compress(data)[:-20],
        "lost stream": bz2.compress(data[:9000]) + b"garbage",
        "empty": b"",
        "no articles": bz2.compress(dump_of().encode()),
        "html": bz2.compress(b"<html></html>"),
    }[fault]
    with pytest.raises(InputError, match=r"dump\.xml\.bz2"):
        goodtok(
            "extract",
            write(tmp_path / "dump.xml.bz2", content),
            "--processes",
            2,
            "--output",
            tmp_path / "out",
        )
    assert [file.name for file in tmp_path.iterdir()] == ["dump.xml.bz2"]


def test_the_real_cut_off_dump_is_refused(mirror):
    with pytest.raises(InputError, match="truncated"):
        goodtok("extract", mirror / "wikipedia/jawiki-pages-articles-shortened.xml.bz2")


@pytest.mark.parametrize("name", ["trwiki-minidump", "arwiki-minidump", "kowiki-pages-articles-sample"])
def test_real_pages_come_out_as_from_wikiextractors_own_command(mirror, tmp_path, name):
    dump = mirror / f"wikipedia/{name}.xml.bz2"
    command = [sys.executable, "-m", "wikiextractor.WikiExtractor", dump, "--no-templates", "--json"]
    subprocess.run([*command, "--html-safe=", "--processes", "1", "-q", "-o", tmp_path], check=True)
    theirs = [json.loads(line) for line in (tmp_path / "AA/wiki_00").read_text().splitlines()]
    wanted = [word for page in theirs for word in f"{page['title']} {page['text']}".split()]
    assert len(wanted) > 500
    assert goodtok("extract", dump, "--no-footnotes", "--extraction", "wikiextractor").split() == wanted


def test_the_corpus_does_not_depend_on_the_number_of_processes(paragraphs, segmenter, tmp_path, monkeypatch):
    monkeypatch.setattr(parallel, "SHARD_CHARACTERS", 700)
    assert goodtok("extract", DEMO_DUMP, "--processes", 3) == paragraphs.read_text()
    heldout, train = segment(paragraphs, segmenter, tmp_path / "one")
    assert segment(paragraphs, segmenter, tmp_path / "three", "--processes", 3) == [heldout, train]
    heldout, train = segment(paragraphs, segmenter, tmp_path / "whole", "--as-in-paper")
    assert "".join((heldout + train).split()) == "".join(paragraphs.read_text().split())
    first = paragraphs.read_bytes()[:1499].count(b"\n\n") + 1
    assert (heldout.count("\n\n"), train.count("\n\n")) == (first, 24 - first)


def test_the_parallel_map_reads_only_a_little_ahead():
    source = count()
    mapped = parallel.ordered_map(abs, source, lambda _: parallel.SHARD_CHARACTERS, processes=2)
    assert list(islice(mapped, 20)) == list(range(20))
    assert next(source) < 60


@pytest.mark.parametrize("separator", ["\u2028", "\u2029", "\x85", "\x0b"])
def test_unicode_line_breaks_never_fuse_words(segmenter, tmp_path, separator):
    paragraphs = write(tmp_path / "paragraphs.txt", f"Title\n\nHe we\0nt out.{separator}What happened?\n")
    _, train = segment(paragraphs, segmenter, tmp_path, heldout=1)
    assert train.split()[:5] == ["He", "went", "out", ".", "What"]
    assert len(train.splitlines()) == train.count("\n")


def test_a_corpus_that_is_all_held_out_is_an_error(paragraphs, segmenter, tmp_path):
    with pytest.raises(InputError, match="heldout_bytes"):
        segment(paragraphs, segmenter, tmp_path, heldout=2**19)


def test_a_file_that_is_no_udpipe_model_is_named(paragraphs, tmp_path):
    with pytest.raises(InputError, match=r"paragraphs\.txt is missing or is not a UDPipe"):
        segment(paragraphs, paragraphs, tmp_path)


def test_an_official_udpipe_model_and_the_filter(mirror, tmp_path):
    finnish = " ".join(ARTICLE).replace(" .", ".").replace(" ,", ",")
    paragraphs = write(tmp_path / "paragraphs.txt", f"{finnish}\n\nLyhyt juttu.\n\n{finnish}\n")
    model = mirror / "udpipe/lithuanian-hse-ud-2.5-191206.udpipe"
    segment(paragraphs, model, tmp_path, "--filter", FINNISH.as_dict(), "--as-in-paper", heldout=1)
    assert list(read_articles(tmp_path / "train.txt")) == [ARTICLE]


@pytest.mark.parametrize(
    ("sentences", "reason"),
    [
        (ARTICLE, None),
        (ARTICLE[:2], "min_sentences"),
        (ARTICLE * 251, "max_sentences"),
        (["Kylä on pieni ."] * 4, "min_tokens"),
        ([" ".join(ARTICLE)] * 300, "max_tokens"),
        (ARTICLE[:3], "min_words"),
        (ARTICLE + ["Kylä ."] * 8, "min_words_per_sentence"),
        ([*ARTICLE, "1 .", "A ."], "max_wordless_sentences"),
        ([*ARTICLE, "kylä " + "ABC" * 12], "max_uppercase"),
        ([*ARTICLE, "kylä " + "123" * 8], "max_digits"),
        ([*ARTICLE, "kylä " + "(-)" * 7], "max_punctuation"),
        ([*ARTICLE, "kylä деревня"], "max_foreign_letters"),
        (["The village lies on the shore of a small lake near the old road ."] * 4, "language"),
    ],
)
def test_each_bound_of_the_article_filter(sentences, reason):
    assert rejection(sentences, FINNISH) == reason
