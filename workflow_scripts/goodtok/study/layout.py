"""Where the files of a study lie, relative to its folder."""

from pathlib import Path
from typing import TYPE_CHECKING

from goodtok.study.catalog import Checkpoint, Corpus

if TYPE_CHECKING:
    from goodtok.study.grid import Grid

CORPUS = "results/corpora/{language}"
SEGMENTER = "results/segmenters/{segmenter}.udpipe"
TOKENIZER = "results/tokenizers/{language}/{tokenizer}"
TOKENIZER_METRICS = "results/tokenizer_metrics/{language}/{tokenizer}.json"
TOKENS = "results/tokens/{language}/{tokenizer}"
ENCODER = "results/encoders/{language}/{model}"
DATASET = "results/datasets/{language}/{task}"
RUN = "results/runs/{language}/{model}/{task}/seed{seed}"
# In the folder of a run or an encoder: digests of the config under which it was made.
SETUP = "setup.json"
# In the folder of a run: what its scores must be read with.
CHECKS = "checks.json"
STAMPS = "results/stamps"
STATES = "results/states"
# In a state's folder: the outputs that it was asked for, and how its corpus was extracted.
REQUESTS, EXTRACTION = "requests.json", "extraction.json"
# Not resources/ itself, where Snakemake may delete what it takes for its own output.
MANUAL = "resources/manual"

# In an encoder's folder. With adapter_config.json at its top, transformers would take it for a PEFT model.
OWN_ADAPTER = "adapter"

# The ways in which a folder may hold a tokenizer. The first that it has counts.
TOKENIZER_FILES = (("vocab.txt",), ("tokenizer.json",), ("vocab.json", "merges.txt"))

# These too have a say in how a folder's tokenizer splits text.
TOKENIZER_EXTRAS = ("tokenizer_config.json", "added_tokens.json", "special_tokens_map.json")
TOKENIZER_PARTS = (*(name for names in TOKENIZER_FILES for name in names), *TOKENIZER_EXTRAS)
HUB_FOLDERS = {"tokenizer": "vocab", "weights": "models"}


def dataset_report(language: str, task: str) -> str:
    return f"{DATASET.format(language=language, task=task)}/report.json"


def stamp_file(output: str) -> Path:
    return Path(STAMPS, f"{output.removeprefix('results/')}.json")


def declared_output(file: str) -> str:
    """The file, or the folder around it if a rule makes that folder as a whole."""
    wholes = tuple(pattern.split("{")[0] for pattern in (TOKENIZER, ENCODER, DATASET))
    return file.rpartition("/")[0] if file.startswith(wholes) else file


def hub_folder(hub_id: str, part: str) -> str:
    return f"{HUB_FOLDERS[part]}/{hub_id.split('/')[-1]}"


def dump_name(wiki: str, version: str) -> str:
    return f"{wiki}-{version}-pages-articles.xml.bz2"


class Layout:
    """The inputs that catalog rows stand for."""

    def __init__(self, grid: "Grid") -> None:
        self.grid, self.catalog = grid, grid.catalog

    def source(self, name: str) -> str:
        row = self.catalog.sources[name]
        return row.local or f"resources/{row.folder}"

    def source_file(self, source: str, file: str) -> str:
        return f"{self.source(source)}/{file}"

    def checkpoint(self, row: Checkpoint, part: str) -> str:
        return f"resources/{hub_folder(row.hub, part)}" if row.hub else str(row.local)

    def dump(self, corpus: Corpus) -> str:
        if corpus.from_wikimedia:
            return self.source_file(corpus.source, dump_name(str(corpus.wiki), corpus.dump))
        return self.source_file(corpus.source, corpus.file) if corpus.file else corpus.dump

    def corpus_files(self, corpus: Corpus) -> list[str]:
        return [self.source_file(corpus.source, file) for file in corpus.text] or [self.dump(corpus)]

    def tokens(self, language: str, tokenizer: str) -> str:
        return TOKENS.format(language=language, tokenizer=tokenizer)

    def segmenter(self, name: str) -> str:
        row = self.catalog.segmenters[name]
        return self.source_file(str(row.source), row.file) if row.file else SEGMENTER.format(segmenter=name)

    def dataset_files(self, name: str, *splits: str) -> list[str]:
        row = self.catalog.datasets[name]
        return [self.source_file(row.source, file) for file in row.files(*splits)]

    def treebank_files(self, language: str) -> list[str]:
        """Train and dev: the text on which tokenizers are measured."""
        names = self.catalog.languages[language].treebanks
        return [file for name in names for file in self.dataset_files(name, "train", "dev")]

    def language_adapter(self, language: str, model: str) -> str | None:
        name = self.catalog.models[model].language_adapter
        row = self.grid.adapter(language, name) if name else None
        return self.source_file(row.source, row.file) if row else None

    def scoring_vocabulary(self, language: str, task: str) -> str | None:
        name = self.catalog.languages[language].qa_vocabulary
        return (
            self.checkpoint(self.grid.checkpoint(language, name), "tokenizer")
            if name and task == "qa"
            else None
        )

    def start(self, language: str, model: str) -> str | None:
        """The weights that a row starts from, if any."""
        row = self.grid.model(language, model)
        if row.checkpoint:
            return self.checkpoint(self.grid.checkpoint(language, row.checkpoint), "weights")
        return self.encoder(language, row.parent) if row.parent else None

    def start_tokenizer(self, language: str, model: str) -> str | None:
        """The vocabulary that belongs to `start`."""
        row = self.grid.model(language, model)
        if row.checkpoint:
            return self.checkpoint(self.grid.checkpoint(language, row.checkpoint), "tokenizer")
        return self.tokenizer(language, row.parent) if row.parent else None

    def encoder(self, language: str, model: str) -> str:
        if self.grid.model(language, model).pretraining:
            return ENCODER.format(language=language, model=model)
        return str(self.start(language, model))

    def tokenizer(self, language: str, model: str) -> str:
        return TOKENIZER.format(language=language, tokenizer=self.grid.model(language, model).tokenizer)
