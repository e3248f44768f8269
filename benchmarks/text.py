"""The work on text and tokenizers, beside plain_scripts.py. Commands are timed with their start-up."""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import plain_scripts
from goodtok.config.design import Design
from goodtok.config.target import Target
from goodtok.files import file_digest, read_json
from goodtok.formats.text import read_documents
from goodtok.screening.patterns import GPT2
from goodtok.screening.sizes import sizes_for
from goodtok.screening.vocabularies import BPE, Words, train
from race import BASELINE, OURS, Clock, Side

GOODTOK, PLAIN = ("-m", "goodtok"), (Path(__file__).with_name("plain_scripts.py"),)

SIZES = sizes_for(Design(), Target.named("1B"))

Facts = dict[str, Any]


def sides(work: Callable[..., Facts], *inputs: object) -> dict[str, Side]:
    return {name: partial(_repeat, partial(work, *inputs, name == OURS)) for name in (OURS, BASELINE)}


def measure(vocabulary: Path, treebanks: list[Path], is_ours: bool, folder: Path) -> Facts:
    output = folder / "metrics.json"
    if is_ours:
        _python(
            *GOODTOK, "measure", "--as-in-paper", "--tokenizer", vocabulary, "--output", output, *treebanks
        )
    else:
        _python(*PLAIN, "measure", vocabulary, output, *treebanks)
    found = read_json(output)
    return {"units": found["words"], "result": [found[key] for key in ("fertility", "continued", "unknown")]}


def prune(vocabulary: Path, text: Path, is_ours: bool, folder: Path) -> Facts:
    if is_ours:
        _python(*GOODTOK, "prune-tokenizer", "--tokenizer", vocabulary, "--output", folder, text)
    else:
        _python(*PLAIN, "prune", vocabulary, folder / "vocab.txt", text)
    return {"units": text.stat().st_size, "result": file_digest(folder / "vocab.txt")}


def compare(tokenizer: Path, text: Path, is_ours: bool, folder: Path) -> Facts:
    output = folder / "counts.json"
    if is_ours:
        _python(*GOODTOK, "compare", text, "-t", f"it={tokenizer}", "--output", output)
    else:
        _python(*PLAIN, "encode", tokenizer, output, text)
    return {"units": text.stat().st_size, "result": read_json(output)["it"]["tokens"]}


def sizes(text: Path, is_ours: bool, _: Path) -> Facts:
    """In this process, as in a design's. Ours leaves out flawed entries, so only the sizes must agree."""
    documents = list(read_documents(text))
    if is_ours:
        special = ["<|endoftext|>", "<|pad|>"]
        vocabulary = train(BPE, Words({"text": documents}, GPT2), max(SIZES), special)
        made = [len(vocabulary.tokenizer(size)) for size in SIZES]
    else:
        made = [plain_scripts.byte_bpe(documents, size).get_vocab_size() for size in SIZES]
    return {"units": text.stat().st_size, "result": made}


def corpus(dump: Path, segmenter: Path, is_ours: bool, folder: Path) -> Facts:
    """The baseline keeps no footnotes."""
    if not is_ours:
        _python(*PLAIN, "corpus", segmenter, folder, dump)
        return {}
    paragraphs, processes = folder / "paragraphs.txt", f"--processes={len(os.sched_getaffinity(0))}"
    _python(*GOODTOK, "extract", dump, processes, "--no-footnotes", "--output", paragraphs)
    options = ("--segmenter", segmenter, "--heldout-bytes=1", "--output", folder)
    _python(*GOODTOK, "segment", paragraphs, processes, *options)
    return {"units": paragraphs.stat().st_size}


def _repeat(work: Callable[[Path], Facts], clock: Clock) -> None:
    clock.lap()
    while True:
        with TemporaryDirectory() as folder:
            facts = work(Path(folder))
        clock.lap(**facts)


def _python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)
