"""From a dump or a text to the two views of a corpus: sentences, and documents as they were written."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.catalog import Corpus
from goodtok.study.forecast import CORPUS_SPEED, SEGMENTER_EPOCH_SECONDS, TOKENIZER_SPEED, Forecast, Work
from goodtok.study.grid import Grid
from goodtok.study.job import ARGUMENT, UNNAMED, Input, Job, Stage, StudyJobs
from goodtok.study.setups import CORRECTED
from goodtok.study.stages.datasets import DATASET
from goodtok.study.stages.given import dataset_files
from goodtok.tasks import task_of

# A guess.
TEXT_BYTES_PER_WORD = 20


def text(jobs: StudyJobs, option: str | None, language: str, split: str, view: str) -> Input:
    """The held-out or the training part of a corpus, in an objective's view."""
    stage, ending = VIEWS[view]
    return jobs.of(stage, language).as_input(option, split + ending)


def corpus_files(jobs: StudyJobs, language: str) -> list[Input]:
    corpus, name = jobs.grid.corpus(language), jobs.catalog.languages[language].corpus
    setting = "text" if corpus.text else "file" if corpus.file else "dump"
    key = f"catalog.languages.{language}.corpus (catalog.corpora.{name}.{setting})"
    return [Input(ARGUMENT, path, key) for path in jobs.layout.corpus_files(corpus)]


def reading_options(corpus: Corpus) -> dict[str, Any]:
    return {"encoding": corpus.encoding, "field": corpus.text_field, "mixture": corpus.mixing}


def _extraction(jobs: StudyJobs, language: str) -> Job:
    corpus, inputs = jobs.grid.corpus(language), corpus_files(jobs, language)
    if corpus.labels:
        # What comes first is held out again, and so all sources are.
        mixed = [text(jobs, ARGUMENT, language, split, "documents") for split in ("heldout", "train")]
        return Job("corpus:import-text", mixed)
    if corpus.text:
        return Job("corpus:import-text", inputs, reading_options(corpus))
    options = {"no_footnotes": not corpus.footnotes, "extraction": corpus.extraction or "corrected"}
    return Job("corpus:extract", inputs, options)


def _documents(jobs: StudyJobs, language: str) -> Job:
    corpus = jobs.grid.corpus(language)
    # Paragraphs have lost a text file's spacing, so it is read again.
    inputs = (
        corpus_files(jobs, language) if corpus.text else [jobs.of(EXTRACTION, language).as_input(ARGUMENT)]
    )
    options = reading_options(corpus) if corpus.text else {"articles": corpus.documents == "articles"}
    sizes = {"heldout_bytes": corpus.heldout_bytes, "sample_bytes": corpus.sample_bytes}
    sizes["scored_bytes"] = corpus.scored_bytes
    folder = paths.DOCUMENTS.format(language=language)
    job = Job("corpus:divide-documents", inputs, options | sizes, {"output": folder})
    if not jobs.catalog.languages[language].made_with:
        job.content_settings = [job.settings, CORRECTED]
    return job


def _segmenter(jobs: StudyJobs, name: str) -> Job:
    row = jobs.catalog.segmenters[name]
    inputs = dataset_files(jobs, ARGUMENT, f"catalog.segmenters.{name}.treebank", str(row.treebank), "train")
    return Job("corpus:train-segmenter", inputs, {"epochs": row.epochs})


def _segmenter_file(jobs: StudyJobs, name: str) -> Input:
    row = jobs.catalog.segmenters[name]
    if not row.file:
        return jobs.of(SEGMENTER, name).as_input("segmenter")
    path = jobs.layout.source_file(str(row.source), row.file)
    return Input("segmenter", path, f"catalog.segmenters.{name}.file")


def _segmentation(jobs: StudyJobs, language: str) -> Job:
    corpus, inputs = jobs.grid.corpus(language), [jobs.of(EXTRACTION, language).as_input(ARGUMENT)]
    if name := corpus.segmenter:
        inputs.append(_segmenter_file(jobs, name))
    datasets = [jobs.of(DATASET, language, task).as_input(UNNAMED) for task in jobs.grid.kept_out(language)]
    without = ",".join(dataset.path for dataset in datasets) or None
    options = {"heldout_bytes": corpus.heldout_bytes, "filter": corpus.filter, "without": without}
    return Job(
        "corpus:segment",
        inputs + datasets,
        options | {"sample_bytes": jobs.grid.sentence_sample(language)},
        places={"output": paths.CORPUS.format(language=language)},
        as_in_paper=jobs.grid.protocol.sentences(language),
    )


def _chunk(stage: Stage, jobs: StudyJobs, language: str, chunk: str) -> Job:
    """It is no input of the whole, whose content does not depend on how it was cut."""
    whole = jobs.of(stage, language)
    return Job(whole.command, whole.inputs, whole.options | {"piece": chunk}, as_in_paper=whole.as_in_paper)


def _in_chunks(whole: Stage, rule: str, output: str) -> Stage:
    return Stage(rule, whole.label, output, partial(_chunk, whole), need=whole.need)


def _overlap(jobs: StudyJobs, language: str, task: str) -> Job:
    inputs = [jobs.of(DATASET, language, task).as_input("dataset")]
    inputs += [text(jobs, ARGUMENT, language, split, "sentences") for split in ("heldout", "train")]
    return Job("corpus:find-overlap", inputs, {"split": task_of(task).reported_split})


def _tasks_of_verdict(grid: Grid, language: str) -> Iterator[tuple[str]]:
    for cell in grid.compared_cells():
        if cell.language == language and grid.model(language, cell.model).pretraining:
            yield (cell.task,)


def _documents_cost(forecast: Forecast, language: str) -> Work:
    words = forecast.sizes.words(language)
    return Work(words * TEXT_BYTES_PER_WORD, words / TOKENIZER_SPEED)


def _segmentation_cost(forecast: Forecast, language: str) -> Work:
    """With the extraction before it."""
    grid, words = forecast.grid, forecast.sizes.words(language)
    speed = CORPUS_SPEED if grid.corpus(language).segmenter else TOKENIZER_SPEED
    return Work(words * TEXT_BYTES_PER_WORD, words / speed, grid.config.compute.corpus_threads)


def _segmenter_cost(forecast: Forecast, name: str) -> Work:
    return Work(0, forecast.grid.catalog.segmenters[name].epochs * SEGMENTER_EPOCH_SECONDS)


SEGMENTER = Stage(
    "train_segmenter",
    "Segmenters",
    paths.SEGMENTER,
    _segmenter,
    need=lambda _: Need(8000, 60),
    cost=_segmenter_cost,
)
EXTRACTION = Stage(
    "extract_dump",
    "Corpora",
    f"{paths.CORPUS}/paragraphs.txt",
    _extraction,
    need=lambda compute: Need(2000 + 1000 * compute.corpus_threads, 240, cores=compute.corpus_threads),
    kept=(".",),
)
SEGMENTATION = Stage(
    "segment_corpus",
    "Corpora",
    f"{paths.CORPUS}/train.txt",
    _segmentation,
    need=lambda compute: Need(2000 + 250 * compute.corpus_threads, 240, cores=compute.corpus_threads),
    cost=_segmentation_cost,
    folder=paths.CORPUS,
    kept=("heldout.txt",),
)
DOCUMENTS = Stage(
    "divide_documents",
    "Corpora",
    f"{paths.DOCUMENTS}/train.jsonl",
    _documents,
    need=lambda _: Need(2000, 240),
    cost=_documents_cost,
    folder=paths.DOCUMENTS,
    kept=("heldout.jsonl",),
)
EXTRACTION_CHUNK = _in_chunks(EXTRACTION, "extract_piece", paths.PARAGRAPHS_CHUNK)
SEGMENTATION_CHUNK = _in_chunks(SEGMENTATION, "segment_piece", paths.SENTENCES_CHUNK)
OVERLAP = Stage(
    "find_overlap",
    "Overlap",
    paths.OVERLAP,
    _overlap,
    _tasks_of_verdict,
    need=lambda _: Need(8000, 60),
    packed={".": None},
    optional=True,
)
# By an objective's view of the text: the stage that writes it, and the ending of its files.
VIEWS = {"sentences": (SEGMENTATION, ".txt"), "documents": (DOCUMENTS, ".jsonl")}
