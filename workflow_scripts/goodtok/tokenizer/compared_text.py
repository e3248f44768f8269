"""The text of a comparison: its sources, their words, and any translations."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import regex

from goodtok.config.mixture import Mixing, unlabelled
from goodtok.errors import InputError
from goodtok.formats.folders import folder_files
from goodtok.formats.text import has_suffix, read_documents, refuse_unused_field
from goodtok.stats.resampling import factors_for
from goodtok.tokenizer.fit import UNSPACED_SCRIPTS
from goodtok.tokenizer.measure import treebank_words, treebanks_in
from goodtok.tokenizer.parity import Translation, match, names_of, seem_translations
from goodtok.tokenizer.repeats import Documents
from goodtok.tokenizer.wordlist import Series, WordList

# More is sampled: whenever there is too much, the largest source keeps this share of its documents.
MAX_CHARACTERS, KEPT = 100_000_000, 0.8
SAMPLED = "Of {}, a random {:.2g}% is measured."
WEIGHTED = "The totals are those of as much text, mixed by the sources' shares."
# A run of letters, marks, digits and joiners, or any other single character.
WORD = regex.compile(r"\w+|\S")
UNSPACED = regex.compile(f"[{UNSPACED_SCRIPTS}]")
# What lies beside the treebanks in a folder of Universal Dependencies.
TREEBANK_PAPERS = regex.compile(
    r"(readme|licen[cs]e|contributing)(\.\w+)?|stats\.xml|eval\.log", regex.IGNORECASE
)
POOLED = (
    "The files have the same sentence ids, and are measured together. If they are translations, name one of"
    " them with --parallel to get each language's cost."
)
MIXED = "{} holds treebanks among other text, so their sentences are split into words as plain text is."
UNSPACED_TEXT = (
    "{} has few spaces, so its words are whole phrases, and no figure per word can be set beside another"
    " language's. Go by the charged tokens, or use a treebank."
)
UNSPACED_TREEBANK = (
    "{} is written without spaces between words. Fertility splits the treebank's words one at a time, as no"
    " running text would be split, so go by fertility as written."
)


class Source(NamedTuple):
    label: str
    share: float
    # On its counts, in the totals.
    factor: float
    documents: Documents


@dataclass
class Text:
    sources: list[Source]
    # For WordList: the words of each part of a document, and the documents.
    parts: tuple[Iterable[list[str]], Series]
    # What a reader must know about the files.
    remarks: list[str]

    @cached_property
    def words(self) -> WordList:
        return WordList(*self.parts)

    @property
    def lines(self) -> list[str]:
        return [line for source in self.sources for line in source.documents.texts]


class Sample:
    """The documents of a source's files, or a random share of them."""

    def __init__(self, label: str, files: Sequence[Path], lines: Iterable[list[str]] = ()) -> None:
        self.label, self.files, self.lines = label, files, list(lines)
        self.rate, self.characters, self._draw = 1.0, 0, random.Random(0).random
        self.all_bytes = sum(len(line.encode()) for own in self.lines for line in own)

    def offer(self, document: str) -> int:
        """Gives the characters that it keeps."""
        self.all_bytes += len(document.encode())
        if self.rate < 1 and self._draw() >= self.rate:
            return 0
        self.lines[-1].append(document)
        self.characters += len(document)
        return len(document)

    def thin_out(self) -> None:
        self.rate *= KEPT
        self.lines = [[line for line in own if self._draw() < KEPT] for own in self.lines]
        self.characters = sum(len(line) for own in self.lines for line in own)


def _read(samples: Sequence[Sample], encoding: str, field: str | None, may_sample: bool) -> None:
    kept = 0
    for sample, file in ((own, path) for own in samples for path in own.files):
        sample.lines.append([])
        for document in read_documents(file, encoding, field):
            kept += sample.offer(document)
            while kept > MAX_CHARACTERS:
                largest = max(samples, key=lambda own: own.characters)
                if not may_sample or any(has_suffix(own, ".conllu") for own in largest.files):
                    raise InputError(
                        f"{file}: for treebanks and translations, the limit is {MAX_CHARACTERS:,} characters"
                        " in all; a sample is enough"
                    )
                largest.thin_out()
                kept = sum(own.characters for own in samples)


def _text_of(samples: Sequence[Sample], mixing: Mixing, encoding: str) -> Text:
    remarks = [remark for sample in samples for remark in _remarks(sample)]
    documents = [Documents(list(chain.from_iterable(sample.lines))) for sample in samples]
    shares = mixing.shares({sample.label: sample.all_bytes for sample in samples})
    factors: Sequence[float] = [1] * len(samples)
    if len(samples) > 1 and (mixing.weights or any(sample.rate < 1 for sample in samples)):
        factors = factors_for(list(shares.values()), [int(own.sizes.sum()) for own in documents])
        remarks.append(WEIGHTED)
    words, series = zip(*map(_words, samples, documents, [encoding] * len(samples)), strict=True)
    sources = list(map(Source, shares, shares.values(), factors, documents))
    return Text(sources, (chain.from_iterable(words), Series.joined(series)), remarks)


def _words(sample: Sample, documents: Documents, encoding: str) -> tuple[Iterable[list[str]], Series]:
    """Those of each part of its documents."""
    if not any(has_suffix(file, ".conllu") for file in sample.files):
        return map(WORD.findall, documents.spaced.distinct), documents.spaced.series
    by_file = [
        treebank_words(file, encoding) if has_suffix(file, ".conllu") else map(WORD.findall, own)
        for file, own in zip(sample.files, sample.lines, strict=True)
    ]
    return chain.from_iterable(by_file), Series.of_one_part_each(len(documents.texts))


def _remarks(sample: Sample) -> Iterable[str]:
    if sample.rate < 1:
        if not sample.characters:
            raise InputError(f"the documents of {sample.label} are too long to be sampled; split them")
        yield SAMPLED.format(sample.label, 100 * sample.rate)
    for file, own in zip(sample.files, sample.lines, strict=True):
        if sample.rate == 1 and not any(character.isalnum() for line in own for character in line):
            raise InputError(f"{file} holds no words")
        if file.is_dir() and treebanks_in(file):
            yield MIXED.format(file.name)
        start = "".join(line[:10_000] for line in own[:100])[:10_000]
        if 2 * len(UNSPACED.findall(start)) > len(start):
            yield (UNSPACED_TREEBANK if has_suffix(file, ".conllu") else UNSPACED_TEXT).format(file.name)


def _treebanks_or_itself(path: Path) -> list[Path]:
    """A treebank's folder stands for its CoNLL-U files, without its licence or the copy of each as .txt."""
    if not path.is_dir() or not (treebanks := treebanks_in(path)):
        return [path]
    others = {*folder_files(path)} - {*treebanks, *(file.with_suffix(".txt") for file in treebanks)}
    return treebanks if all(TREEBANK_PAPERS.fullmatch(file.name) for file in others) else [path]


def read_comparison(
    files: Sequence[Path], parallel: Sequence[Path], encoding: str, field: str | None, mixing: Mixing | None
) -> tuple[Text, list[str] | None, list[Translation]]:
    """The text, and either its translation or several languages, of which the first is the reference."""
    mixing, is_labelled = mixing or unlabelled(files), bool(mixing)
    *samples, other = (
        Sample(label, [file for path in paths for file in _treebanks_or_itself(path)])
        for label, paths in (*mixing.grouped(files).items(), ("", parallel))
    )
    files = [file for sample in samples for file in sample.files]
    refuse_unused_field([*files, *other.files], encoding, field)
    _read(samples, encoding, field, may_sample=not parallel)
    _read([other], encoding, field, may_sample=False)
    if len(files) == 1 and not parallel:
        return _text_of(samples, mixing, encoding), None, []

    def translations(sample: Sample) -> Iterable[Translation]:
        for file, lines in zip(sample.files, sample.lines, strict=True):
            is_named = is_labelled and len(sample.files) == 1
            yield Translation.of(file, lines, encoding)._replace(label=sample.label if is_named else "")

    own = [one for sample in samples for one in translations(sample)]
    translation, languages = match(own, list(translations(other)))
    if languages and len(files) == 1:
        # The text is only the yardstick here, and the languages that are set against it must count too.
        mixing = Mixing(labels=names_of(languages))
        samples = [
            Sample(name, [one.file], [one.lines]) for name, one in zip(mixing.labels, languages, strict=True)
        ]
    text = _text_of(samples, mixing, encoding)
    if not parallel and seem_translations(own):
        text.remarks.append(POOLED)
    return text, translation, languages
