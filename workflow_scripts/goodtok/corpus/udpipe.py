"""UDPipe's tokenizer: training one, and splitting paragraphs with it."""

import os
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from multiprocessing import get_context
from pathlib import Path
from typing import Any

from ufal import udpipe

from goodtok.archives import read_blobs
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.formats.conllu import read_sentences
from goodtok.progress import Progress

STDERR = 2


def split_sentences(model: Path, paragraph: str) -> list[str]:
    """Each sentence as its words, joined by spaces."""
    _, pipeline = load_pipeline(model)
    error = udpipe.ProcessingError()
    text = pipeline.process(paragraph, error)
    if error.occurred():
        raise InputError(f"{model}: {error.message}")
    return [line for line in text.split("\n") if line.strip()]


@cache
def load_pipeline(path: Path) -> tuple[Any, Any]:
    """The model is returned too, because the pipeline does not keep it alive."""
    model = udpipe.Model.load(str(path))
    if model is None:
        raise InputError(f"{path} is missing or is not a UDPipe 1 model")
    return model, udpipe.Pipeline(model, "tokenize", udpipe.Pipeline.NONE, udpipe.Pipeline.NONE, "horizontal")


def train_segmenter(files: list[Path], epochs: int, output: Path) -> None:
    for file in files:
        # Our reader goes first, since it names the line of a fault.
        if not list(read_sentences(file)):
            raise InputError(f"{file} holds no sentences")
    # UDPipe holds the interpreter until it is done, and tells of its epochs only on stderr.
    reading, writing = os.pipe()
    with (
        ProcessPoolExecutor(1, get_context("fork")) as pool,
        os.fdopen(reading, errors="replace") as messages,
    ):
        model = pool.submit(_train, files, epochs, writing)
        os.close(writing)
        with Progress("epoch", epochs) as progress:
            for line in filter(lambda line: line.startswith("Epoch"), messages):
                progress.advance()
                progress.report(line.partition(", ")[2].strip())
    with atomic_file(output, "wb") as file_of_model:
        file_of_model.write(model.result())


def _train(files: list[Path], epochs: int, messages: int) -> bytes:
    os.dup2(messages, STDERR)
    os.close(messages)
    try:
        sentences, error = udpipe.Sentences(), udpipe.ProcessingError()
        for file in files:
            reader, lines = udpipe.InputFormat.newConlluInputFormat(), read_blobs(file)[0].text().split("\n")
            reader.setText("".join(f"{line.rstrip()}\n" for line in lines) + "\n")
            while reader.nextSentence(sentence := udpipe.Sentence(), error):
                sentences.append(sentence)
            if error.occurred():
                raise InputError(f"{file}: {error.message}")
        options = (f"epochs={epochs}", udpipe.Trainer.NONE, udpipe.Trainer.NONE)
        model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options, error)
        if error.occurred():
            raise InputError(f"{', '.join(map(str, files))}: {error.message}")
        return model
    finally:
        os.close(STDERR)
