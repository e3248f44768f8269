"""Where the files lie that the rows of the catalog stand for."""

from goodtok.config.catalog import Checkpoint, Corpus
from goodtok.paths import dump_name, hub_folder
from goodtok.study.grid import Grid


class Layout:
    def __init__(self, grid: Grid) -> None:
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

    def dataset_files(self, name: str, *splits: str) -> list[str]:
        row = self.catalog.datasets[name]
        return [self.source_file(row.source, file) for file in row.files(*splits)]
