"""However a corpus is cut, its chunks add up to the whole."""

import bz2
import gzip
import random

import pytest
from support import DEMO_DATA, goodtok, write

from goodtok.corpus import bzip2_blocks, dump_chunks
from goodtok.corpus.chunks import Chunk, chunk_lines
from goodtok.corpus.dump import read_pages
from goodtok.errors import InputError
from goodtok.formats.articles import as_articles, read_articles

HEAD = '<mediawiki xmlns="x"><siteinfo><namespace key="6">Dosya</namespace></siteinfo>'
PAGE = "<page><title>T{}</title><ns>0</ns><revision><text>{}</text></revision></page>\n"


def random_dump(draw, pages, longest):
    texts = ["".join(draw.choices("abcçğ &", k=draw.randrange(longest))) for _ in range(pages)]
    xml = "".join(PAGE.format(n, text.replace("&", "&lt;page&gt;")) for n, text in enumerate(texts))
    return f"{HEAD}{xml}</mediawiki>".encode(), [text.replace("&", "<page>") for text in texts]


def in_streams(draw, data):
    """As Wikimedia's multistream dumps, but cut at any byte."""
    cuts = [0, *sorted(draw.sample(range(len(data)), 30)), len(data)]
    return b"".join(bz2.compress(data[cuts[n] : cuts[n + 1]]) for n in range(len(cuts) - 1))


def by_chunk(path, count):
    return [list(read_pages(path, Chunk(number, count))) for number in range(1, count + 1)]


@pytest.mark.parametrize("seed", range(12))
def test_each_page_is_in_one_chunk(tmp_path, monkeypatch, seed):
    draw = random.Random(seed)
    monkeypatch.setattr(dump_chunks, "READ_BYTES", draw.choice([1, 5, 64]))
    monkeypatch.setattr(bzip2_blocks, "SEARCHED_BYTES", draw.choice([7, 100]))
    xml, texts = random_dump(draw, draw.randrange(4, 12), 100)
    files = {"a.xml": xml, "a.XML.BZ2": in_streams(draw, xml), "a.xml.gz": gzip.compress(xml)}
    for name, data in files.items():
        chunks = by_chunk(write(tmp_path / name, data), draw.randrange(4, 40))
        assert [page.wikitext for chunk in chunks for page in chunk] == texts
        assert {page.hidden_namespaces for chunk in chunks for page in chunk} == {("Dosya",)}
        assert (sum(map(bool, chunks)) > 1) != name.endswith(".gz")


@pytest.fixture(scope="module")
def large():
    xml, _ = random_dump(random.Random(0), 60, 8000)
    return xml, bz2.compress(xml, compresslevel=1)


def test_blocks_at_any_bit_are_read_as_bzip2_reads_them(large, tmp_path, monkeypatch):
    path, marks = write(tmp_path / "a.bz2", large[1]), bzip2_blocks._marks
    found = list(marks(large[1], 0))
    assert len({bit % 8 for bit, _ in found}) > 2
    by_chance = (found[1][0] + 999, bzip2_blocks.BLOCK)
    monkeypatch.setattr(bzip2_blocks, "_marks", lambda *given: iter(sorted([*marks(*given), by_chance])))
    assert b"".join(data for _, data in bzip2_blocks.read_blocks(path, 0)) == large[0]


@pytest.mark.parametrize("seed", range(4))
def test_a_damaged_dump_fails_in_some_chunk(large, tmp_path, seed):
    xml, packed = large
    place = random.Random(seed).randrange(len(packed) - 20)
    flipped = packed[:place] + bytes([packed[place] ^ 16]) + packed[place + 1 :]
    for name, data in {"cut.xml": xml[:place], "cut.bz2": packed[:place], "flipped.bz2": flipped}.items():
        with pytest.raises(InputError, match="truncated, damaged"):
            by_chunk(write(tmp_path / name, data), 5)


def test_a_real_dump_is_shared_out(mirror):
    path = mirror / "wikipedia/itwiki-pages-articles-sample.xml.bz2"
    chunks = by_chunk(path, 4)
    assert all(chunks) and [page for chunk in chunks for page in chunk] == list(read_pages(path))


@pytest.mark.parametrize("seed", range(20))
def test_each_article_is_in_one_chunk(tmp_path, seed):
    draw = random.Random(seed)
    text = "".join(draw.choices(["é", "word", " ", "\n", "\n\n", "\r\n", "\r", "\ufeff", "\u2028"], k=120))
    path, count = write(tmp_path / "paragraphs.txt", text), draw.randrange(1, 30)
    chunks = (as_articles(chunk_lines(path, Chunk(number, count))) for number in range(1, count + 1))
    assert [article for chunk in chunks for article in chunk] == list(read_articles(path))


def test_chunks_without_any_article_are_an_error(tmp_path):
    with pytest.raises(InputError, match="holds no articles"):
        goodtok("extract", DEMO_DATA / "demowiki-pages-articles.xml", "--join", write(tmp_path / "1.txt", ""))
    with pytest.raises(InputError, match="counted from 1"):
        Chunk.parse("0-of-8")
