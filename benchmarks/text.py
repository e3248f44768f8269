"""Measuring, pruning and corpus making, each beside the script that a user would write."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ufal import udpipe

from goodtok.files import json_digest
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.tokenizer.measure import measure_treebanks
from goodtok.tokenizer.prune import prune
from race import Clock


def measure(vocabulary: Path, treebanks: list[Path], clock: Clock) -> None:
    tokenizer = load_tokenizer(vocabulary)
    clock.lap()
    while True:
        found = measure_treebanks(tokenizer, treebanks)
        clock.lap(units=found["words"], result=[found[key] for key in ("fertility", "continued", "unknown")])


def measure_word_by_word(vocabulary: Path, treebanks: list[Path], clock: Clock) -> None:
    tokenizer = _fast_tokenizer(vocabulary)
    unknown_token = tokenizer.unk_token
    clock.lap()
    while True:
        words = subwords = continued = unknown = 0
        for treebank in treebanks:
            for line in treebank.read_text(encoding="utf-8").split("\n"):
                cells = line.split("\t", 2)
                if line[:1].isdigit() and "-" not in cells[0]:
                    pieces = tokenizer.tokenize(cells[1].split()[0])
                    words += bool(pieces)
                    subwords += len(pieces)
                    continued += len(pieces) > 1
                    unknown += unknown_token in pieces
        clock.lap(result=[subwords / words, continued / words, unknown / words])


def prune_vocabulary(vocabulary: Path, text: Path, clock: Clock) -> None:
    tokenizer = load_tokenizer(vocabulary)
    clock.lap()
    while True:
        clock.lap(units=text.stat().st_size, result=json_digest(prune(tokenizer, [text]).entries))


def prune_line_by_line(vocabulary: Path, text: Path, clock: Clock) -> None:
    tokenizer = _fast_tokenizer(vocabulary)
    clock.lap()
    while True:
        kept = dict.fromkeys(tokenizer.convert_ids_to_tokens(sorted(tokenizer.all_special_ids)))
        with text.open(encoding="utf-8") as lines:
            for line in lines:
                kept.update(dict.fromkeys(tokenizer.tokenize(line)))
        clock.lap(result=json_digest(list(kept)))


def make_corpus(dump: Path, segmenter: Path, clock: Clock) -> None:
    """The two commands that the rules run, with their start-up. The baseline keeps no footnotes."""
    processes = f"--processes={len(os.sched_getaffinity(0))}"
    clock.lap()
    while True:
        with tempfile.TemporaryDirectory() as folder:
            paragraphs = Path(folder, "paragraphs.txt")
            _python("goodtok", "extract", dump, processes, "--no-footnotes", "--output", paragraphs)
            options = ("--segmenter", segmenter, "--heldout-bytes=1", "--output", folder)
            _python("goodtok", "segment", paragraphs, processes, *options)
            clock.lap(units=paragraphs.stat().st_size)


def make_corpus_in_one_process(dump: Path, segmenter: Path, clock: Clock) -> None:
    clock.lap()
    while True:
        with tempfile.TemporaryDirectory() as folder:
            _python(
                "wikiextractor.WikiExtractor", dump, "--processes=1", "--no-templates", "--json", "-o", folder
            )
            model = udpipe.Model.load(str(segmenter))
            pipeline = udpipe.Pipeline(
                model, "tokenize", udpipe.Pipeline.NONE, udpipe.Pipeline.NONE, "horizontal"
            )
            with Path(folder, "sentences.txt").open("w", encoding="utf-8") as sentences:
                for part in sorted(Path(folder).glob("*/wiki_*")):
                    for article in map(json.loads, part.read_bytes().splitlines()):
                        text = f"{article['title']}\n{article['text']}"
                        sentences.write(pipeline.process(text.replace("\n", "\n\n")) + "\n")
            clock.lap()


def _python(module: str, *arguments: object) -> None:
    subprocess.run([sys.executable, "-m", module, *map(str, arguments)], check=True, capture_output=True)


def _fast_tokenizer(vocabulary: Path) -> Any:
    import transformers

    transformers.logging.set_verbosity_error()
    return transformers.BertTokenizer.from_pretrained(vocabulary)
