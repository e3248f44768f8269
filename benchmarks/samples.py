"""Samples of the real inputs in a mirror."""

import bz2
import re
from collections.abc import Iterator
from pathlib import Path

from goodtok.corpus.extract import extract_articles
from goodtok.formats.conllu import read_sentences

ITALIAN_DUMP = "wikipedia/itwiki-pages-articles-sample.xml.bz2"
ENGLISH_DUMP = "wikipedia/enwiki-pages-articles-shortened.xml.bz2"
NOVELS = ("en", "hu", "ru")
TURKISH_TRAIN = "ud/UD_Turkish-IMST/tr_imst-ud-train.conllu"
TURKISH_QUESTIONS = "qa/tquad/dev-v0.1.json"


def treebanks(mirror: Path) -> list[Path]:
    return sorted(mirror.glob("ud/*/*.conllu"))


def sentences(treebank: Path) -> Iterator[str]:
    return map(" ".join, read_sentences(treebank))


def write_distinct_text(mirror: Path, output: Path) -> None:
    """Two dumps' sentences and all treebanks', each once."""
    articles = (
        article for dump in (ENGLISH_DUMP, ITALIAN_DUMP) for article in extract_articles(mirror / dump)
    )
    lines = [part for article in articles for line in article for part in re.split(r"(?<=[.!?]) ", line)]
    lines += [sentence for treebank in treebanks(mirror) for sentence in sentences(treebank)]
    output.write_text("\n".join(dict.fromkeys(lines)), encoding="utf-8")


def write_novels(mirror: Path, output: Path, size: int) -> None:
    """So many bytes, in equal parts English, Hungarian and Russian."""
    with output.open("wb") as written:
        for code in NOVELS:
            with bz2.open(mirror / f"text/{code}.jsonl.bz2") as file:
                written.writelines(file.readlines(size // len(NOVELS)))


def dump_parts(dump: Path) -> tuple[str, list[str]]:
    """A dump's head, and its pages."""
    xml = bz2.decompress(dump.read_bytes()).decode()
    return xml[: xml.index("  <page>")], re.findall(r"  <page>.*?</page>\n", xml, re.DOTALL)


def write_first_pages(dump: Path, count: int, output: Path) -> None:
    head, pages = dump_parts(dump)
    output.write_bytes(bz2.compress("".join([head, *pages[:count], "</mediawiki>\n"]).encode()))
