"""UDPipe's tokenizer: training one, and splitting paragraphs with it."""

from functools import cache
from pathlib import Path
from typing import Any

from ufal import udpipe

from goodtok.archives import read_blobs
from goodtok.errors import InputError
from goodtok.files import atomic_file
from goodtok.formats.conllu import read_sentences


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


def train_segmenter(treebank: Path, epochs: int, output: Path) -> None:
    # Our reader goes first, since it names the line of a fault.
    if not list(read_sentences(treebank)):
        raise InputError(f"{treebank} holds no sentences")
    reader, error = udpipe.InputFormat.newConlluInputFormat(), udpipe.ProcessingError()
    reader.setText(
        "".join(f"{line.rstrip()}\n" for line in read_blobs(treebank)[0].text().split("\n")) + "\n"
    )
    sentences = udpipe.Sentences()
    while reader.nextSentence(sentence := udpipe.Sentence(), error):
        sentences.append(sentence)
    if not error.occurred():
        options = (f"epochs={epochs}", udpipe.Trainer.NONE, udpipe.Trainer.NONE)
        model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options, error)
    if error.occurred():
        raise InputError(f"{treebank}: {error.message}")
    with atomic_file(output, "wb") as file:
        file.write(model)
