"""The paper's tokenizer metrics, on the words of treebanks."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from goodtok.errors import InputError
from goodtok.formats.conllu import read_sentences
from goodtok.formats.folders import folder_files
from goodtok.formats.text import has_suffix
from goodtok.tokenizer.base import Tokenizer
from goodtok.tokenizer.fit import split_words, warnings_on
from goodtok.tokenizer.wordlist import WordList

FORMS_CUT = (
    "{:,} of {:,} forms hold a space. As in the paper, only their first part is counted, so fertility is too"
    " low for them."
)


def treebanks_in(folder: Path) -> list[Path]:
    return [file for file in folder_files(folder) if has_suffix(file, ".conllu")]


def treebank_words(file: Path, encoding: str = "utf-8") -> list[list[str]]:
    """As in the authors' code, empty nodes count."""
    if not (sentences := list(read_sentences(file, encoding))):
        raise InputError(f"{file} holds no sentences")
    return sentences


def count_pieces(tokenizer: Tokenizer, text: WordList) -> tuple[np.ndarray, np.ndarray]:
    sizes, unknown = split_words(tokenizer, text.words)
    if not sizes.any():
        raise InputError("the tokenizer gives no piece for any of these words")
    return sizes, unknown


def measure_treebanks(
    tokenizer: Tokenizer, files: Iterable[Path], as_in_paper: bool = False
) -> dict[str, Any]:
    treebanks = []
    for path in files:
        if not (found := treebanks_in(path) if path.is_dir() else [path]):
            raise InputError(f"{path} holds no .conllu file")
        treebanks += found
    # One file's arrays are searched while another's words are counted.
    with ThreadPoolExecutor(2) as pool:
        return measure(tokenizer, chain.from_iterable(pool.map(treebank_words, treebanks)), as_in_paper)


def measure(
    tokenizer: Tokenizer, sentences: Iterable[list[str]], as_in_paper: bool = False
) -> dict[str, Any]:
    text = WordList(sentences)
    spaced = [
        number for number, word in enumerate(text.words) if not word.isalnum() and word.split() != [word]
    ]
    with_spaces, remarks = sum(int(text.counts[n]) for n in spaced if len(text.words[n].split()) > 1), []
    if as_in_paper:
        # As in the authors' code, a form with a space counts as its first part.
        for number in spaced:
            text.words[number] = (text.words[number].split() or [""])[0]
        remarks = [FORMS_CUT.format(with_spaces, text.counts.sum())] if with_spaces else []
    sizes, unknown = count_pieces(tokenizer, text)
    lengths = {"words": text.sentence_sums(sizes > 0), "subwords": text.sentence_sums(sizes)}
    words, subwords = (int(per_sentence.sum()) for per_sentence in lengths.values())
    return {
        "words": words,
        "fertility": subwords / words,
        "continued": int(text.counts[sizes > 1].sum()) / words,
        "unknown": int(text.counts[unknown].sum()) / words,
        "subwords": subwords,
        "words_without_subwords": int(text.counts.sum()) - words,
        "forms_with_spaces": with_spaces,
        "remarks": remarks,
        "warnings": warnings_on(tokenizer, text, unknown),
        "sentences": len(lengths["words"]),
        "vocabulary": len(tokenizer),
        "sentence_lengths": {unit: _histogram(per_sentence) for unit, per_sentence in lengths.items()},
    }


def _histogram(lengths: np.ndarray) -> dict[int, int]:
    return {length: count for length, count in enumerate(np.bincount(lengths).tolist()) if count}
