"""The faults of release 0.1 that a study's kept results rest on, for its tables and its verdict."""

from collections.abc import Iterator
from pathlib import Path

from goodtok.config.catalog import FIRST_RELEASE
from goodtok.formats.text import has_suffix
from goodtok.study.grid import Grid
from goodtok.study.layout import Layout

REDO = "goodtok upgrade --redo"


def fault_notice(grid: Grid) -> str:
    older = {code: row for code, row in grid.catalog.languages.items() if row.made_with}
    if not older:
        return ""
    rows = {code: row.model_copy(update={"made_with": None}) for code, row in older.items()}
    catalog = grid.catalog.model_copy(update={"languages": grid.catalog.languages | rows})
    redone = Grid(grid.config.model_copy(update={"catalog": catalog}))
    found = {code: list(_faults(redone, code)) for code in grid.config.languages if code in older}
    faults = dict.fromkeys(fault for own in found.values() for fault in own)
    if not faults:
        return ""
    names = ", ".join(older[code].name for code in found if found[code])
    return (
        f"The results for {names} were made with goodtok {FIRST_RELEASE}, in which {'; '.join(faults)}."
        f' To train them again without these faults, run "{REDO}" in the study\'s folder, and then your'
        " usual command."
    )


def _faults(grid: Grid, language: str) -> Iterator[str]:
    """`grid` is the study as it would be made today."""
    protocol, views = grid.protocol, grid.text_views(language)
    has_documents = "documents" in views
    rows = [row for name in grid.tokenizers(language) for row in grid.tokenizer_rows(language, name)]
    own_sentences = "sentences" in views and not protocol.sentences(language)
    if own_sentences or has_documents:
        yield "training text could repeat the held-out text"
        corpus = grid.corpus(language)
        if any(not has_suffix(Path(file), ".txt", ".jsonl", ".conllu") for file in corpus.text):
            yield "each line of a table or a source file was read as a document"
        if not corpus.text and corpus.extraction != "wikiextractor":
            yield "a dump could lose apostrophes"
    if any(
        row.prune or (own_sentences and not row.checkpoint) for row in rows if own_sentences or has_documents
    ):
        yield "tokenizers read the held-out text"
    if own_sentences and grid.config.keep_out_of_corpus is None and grid.kept_out(language):
        yield "test sentences were not kept out of the corpus by default"
    if any(row.extend or (row.train and (has_documents or row.train.family == "byte-bpe")) for row in rows):
        yield "trained tokenizers learnt no runs of whitespace"
    if any(row.checkpoint and _is_foreign(grid, language, row.checkpoint) for row in rows):
        yield "a SentencePiece, tiktoken or vocab.json tokenizer could give other ids than its library"
    changed = (grid.model(language, name) for name in grid.evaluated_models(language, "bits"))
    if any(row.pretraining and not row.architecture for row in changed):
        yield "an adapted model lost its chat template, some stop tokens and some rows of its embeddings"
    cells = [cell for cell in grid.cells() if cell.language == language]
    if any(not protocol.splits(language, cell.task) for cell in cells):
        yield "copies of test items could stay in a task's training data"
    if any(grid.finetuning(cell).answer_characters for cell in cells):
        yield "answers were limited in pieces"


def _is_foreign(grid: Grid, language: str, checkpoint: str) -> bool:
    path = Path(Layout(grid).checkpoint(grid.checkpoint(language, checkpoint), "tokenizer"))
    usual = ("vocab.txt", "tokenizer.json")
    return path.exists() and path.name not in usual and not any((path / name).exists() for name in usual)
