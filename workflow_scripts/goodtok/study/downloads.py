"""Every input that the catalog can download, by its path under resources/."""

from collections.abc import Iterator

from goodtok.errors import InputError
from goodtok.study.catalog import Checkpoint, Corpus, Source
from goodtok.study.layout import HUB_FOLDERS, Layout


class Downloads:
    def __init__(self, paths: Layout) -> None:
        self.paths, catalog = paths, paths.catalog
        wanted = [(row.source, file) for row in catalog.datasets.values() for file in row.splits.values()]
        for rows in (catalog.segmenters, catalog.corpora):
            wanted += [(str(row.source), row.file) for row in rows.values() if row.file]

        self.files: dict[str, tuple[Source, str]] = {}
        for name, file in wanted:
            source, path = catalog.sources[name], paths.source_file(name, file)
            if source.folder and self.files.setdefault(path, (source, file))[0].url != source.url:
                raise InputError(
                    f"catalog.sources.{name}: another source also fills {path}; change its folder"
                )

        self.dumps: dict[str, Corpus] = {
            paths.dump(row): row for row in catalog.corpora.values() if row.from_wikimedia
        }

        self.checkpoints: dict[str, tuple[Checkpoint, str]] = {}
        for name, row in catalog.checkpoints.items():
            for part in HUB_FOLDERS if row.hub else ():
                path = paths.checkpoint(row, part)
                other = self.checkpoints.setdefault(path, (row, part))[0]
                if (other.hub, other.revision) != (row.hub, row.revision):
                    raise InputError(
                        f"catalog.checkpoints.{name}: {other.hub} at {other.revision} also fills {path};"
                        " give one of the two as a local folder"
                    )

    def needed(self) -> list[str]:
        """The downloads of the selection."""
        inputs = (path for language in self.paths.grid.config.languages for path in self._inputs(language))
        known = {*self.files, *self.dumps, *self.checkpoints}
        return [path for path in dict.fromkeys(inputs) if path and path in known]

    def _inputs(self, language: str) -> Iterator[str | None]:
        paths, grid, catalog = self.paths, self.paths.grid, self.paths.catalog
        for model in grid.models(language):
            yield from paths.treebank_files(language)
            for task in grid.tasks(language, model):
                yield from paths.dataset_files(catalog.languages[language].datasets[task]).values()
            for name, row in grid.lineage(model).items():
                yield paths.start(language, name)
                if row.pretraining:
                    yield paths.start_tokenizer(language, name)
                if checkpoint := grid.tokenizer_rows(language, row.tokenizer)[-1].checkpoint:
                    yield paths.checkpoint(grid.checkpoint(language, checkpoint), "tokenizer")
        if grid.needs_corpus(language):
            corpus = grid.corpus(language)
            treebank = catalog.segmenters[corpus.segmenter].treebank
            yield paths.dump(corpus)
            yield paths.dataset_files(treebank)["train"] if treebank else paths.segmenter(corpus.segmenter)
