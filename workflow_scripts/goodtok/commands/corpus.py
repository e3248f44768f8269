"""Commands that turn a dump into sentences and token shards."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import (
    STEPS,
    AsInPaper,
    Field,
    FormFlag,
    MixtureJson,
    Output,
    PathOption,
    Processes,
    form_of,
    settings,
)
from goodtok.config.catalog import MIN_CUT_BYTES, ArticleFilter, Extraction
from goodtok.config.mixture import Mixing
from goodtok.corpus.chunks import Chunk
from goodtok.files import text_output, write_json, write_json_lines
from goodtok.formats.text import read_documents

app = typer.Typer()

OneChunk = Annotated[
    str | None, typer.Option(metavar="3-of-8", help="Do only this piece, and write it to --output.")
]
Join = Annotated[
    list[Path] | None, typer.Option(help="A finished piece. Give all in order, and they are only joined.")
]


@app.command()
def extract(
    dump: Path,
    footnotes: Annotated[bool, typer.Option(help="Keep the text of <ref> tags, as the study did.")] = True,
    extraction: Annotated[
        Extraction, typer.Option(help="wikiextractor keeps that tool's faults, as the study did.")
    ] = "corrected",
    processes: Processes = 1,
    output: Output = None,
    piece: OneChunk = None,
    join: Join = None,
) -> None:
    """Print a Wikipedia dump's text: a paragraph per line, a blank line after each article."""
    from goodtok.corpus.extract import extract_articles, join_paragraphs
    from goodtok.formats.articles import write_article

    with text_output(output) as file:
        if join:
            join_paragraphs(dump, join, file)
            return
        for article in extract_articles(dump, footnotes, processes, extraction, Chunk.parse(piece)):
            write_article(file, article)


@app.command(rich_help_panel=STEPS)
def import_text(
    files: list[Path], encoding: str = "utf-8", field: Field = None, output: Output = None
) -> None:
    """Print the documents of your text, as `extract` prints articles."""
    from goodtok.corpus.extract import written_lines
    from goodtok.formats.articles import write_article

    with text_output(output) as file:
        for path in files:
            for document in read_documents(path, encoding, field):
                write_article(file, written_lines([document]))


@app.command(rich_help_panel=STEPS)
def train_segmenter(
    treebank: list[Path], epochs: Annotated[int, typer.Option(min=1)], output: PathOption
) -> None:
    """Train a UDPipe tokenizer on CoNLL-U files."""
    from goodtok.corpus import udpipe

    udpipe.train_segmenter(treebank, epochs, output)


@app.command(rich_help_panel=STEPS)
def segment(
    paragraphs: Path,
    heldout_bytes: Annotated[int, typer.Option(min=1)],
    output: PathOption,
    segmenter: Annotated[Path | None, typer.Option(help="Without it, each paragraph stays one line.")] = None,
    article_filter: Annotated[str | None, typer.Option("--filter", metavar="JSON")] = None,
    processes: Processes = 1,
    piece: OneChunk = None,
    join: Join = None,
    without: Annotated[
        str | None, typer.Option(metavar="FOLDER,...", help="Take out these datasets' dev and test examples.")
    ] = None,
    sample_bytes: Annotated[
        int | None, typer.Option(min=1, help="Keep a random sample of this size.")
    ] = None,
    as_in_paper: AsInPaper = False,
) -> None:
    """Split extracted articles into sentences, written to heldout.txt and train.txt."""
    from goodtok.corpus.segment import read_segmented, segment_articles, without_examples
    from goodtok.corpus.splits import write_splits

    bounds = settings(ArticleFilter, article_filter) if article_filter else None
    datasets = without.split(",") if without else ()
    files = (Path(folder, f"{split}.jsonl") for folder in datasets for split in ("dev", "test"))
    share = min(1, sample_bytes / max(1, paragraphs.stat().st_size)) if sample_bytes else 1
    if join:
        articles = read_segmented(join)
    else:
        chunk = Chunk.parse(piece)
        articles = segment_articles(paragraphs, chunk, segmenter, bounds, processes, as_in_paper, share)
    if piece and not join:
        write_json_lines(output, articles)
    else:
        kept = without_examples(articles, list(filter(Path.exists, files)))
        write_splits(kept, paragraphs, output, heldout_bytes, as_in_paper, share)


@app.command(rich_help_panel=STEPS)
def tokenize(
    tokenizer: PathOption,
    train: PathOption,
    heldout: PathOption,
    output: PathOption,
    form_flag: FormFlag = False,
) -> None:
    """Write sentences or documents as token shards."""
    from goodtok.corpus.shards import check_losses, write_shards

    loaded = form_of(form_flag).load(tokenizer)
    check_losses(tokenizer, loaded, heldout)
    write_shards(loaded, {"heldout": heldout, "train": train}, output)


@app.command(rich_help_panel=STEPS)
def count_tokens(
    tokens: PathOption,
    tokenizer: PathOption,
    text_bytes: Annotated[
        int, typer.Option(min=1, help="How much training text the bigrams are counted in.")
    ],
    cut_bytes: Annotated[int, typer.Option(min=MIN_CUT_BYTES, help="As for `bits`.")],
    whole: Annotated[Path | None, typer.Option(help="The tokenizer before it was pruned.")] = None,
    output: Output = None,
) -> None:
    """Count the tokens of the shards' held-out text, and score a bigram table on it."""
    from goodtok.corpus.counts import count_shards
    from goodtok.tokenizer.causal import load_causal_tokenizer

    own = load_causal_tokenizer(tokenizer)
    unpruned = load_causal_tokenizer(whole) if whole else own
    write_json(output, count_shards(tokens, own, unpruned, text_bytes, cut_bytes))


@app.command(rich_help_panel=STEPS)
def find_overlap(corpus: list[Path], dataset: PathOption, split: str = "test", output: Output = None) -> None:
    """Count the examples of a dataset that are in files of sentences."""
    from goodtok.corpus.overlap import count_overlap

    write_json(output, count_overlap(dataset / f"{split}.jsonl", corpus))


@app.command(rich_help_panel=STEPS)
def divide_documents(
    files: list[Path],
    heldout_bytes: Annotated[int, typer.Option(min=1)],
    output: PathOption,
    sample_bytes: Annotated[int | None, typer.Option(min=1, help="Train on only about this much.")] = None,
    articles: Annotated[bool, typer.Option("--articles", help="The files are what extract prints.")] = False,
    encoding: str = "utf-8",
    field: Field = None,
    mixture: MixtureJson = None,
    scored_bytes: Annotated[
        int | None, typer.Option(min=1, help="Write only so much of each source's held-out text.")
    ] = None,
) -> None:
    """Write documents as they are, to heldout.jsonl and train.jsonl."""
    from goodtok.corpus.documents import write_documents
    from goodtok.corpus.mixture import Mixture, write_mixture
    from goodtok.formats.articles import read_articles

    def read(file: Path) -> Iterable[str]:
        return map("\n".join, read_articles(file)) if articles else read_documents(file, encoding, field)

    if mixture:
        mixed = Mixture(files, settings(Mixing, mixture), heldout_bytes, encoding, field)
        write_mixture(mixed, output, sample_bytes, scored_bytes)
    else:
        write_documents(lambda: chain.from_iterable(map(read, files)), output, heldout_bytes, sample_bytes)
