"""Every input that the catalog can download, by its path under resources/."""

from goodtok.errors import InputError
from goodtok.study.catalog import Checkpoint, Corpus, Source
from goodtok.study.layout import HUB_FOLDERS, Layout


class Downloads:
    def __init__(self, paths: Layout) -> None:
        catalog = paths.catalog
        wanted = [(row.source, file) for row in catalog.datasets.values() for file in row.splits.values()]
        for rows in (catalog.segmenters, catalog.corpora):
            wanted += [(str(row.source), row.file) for row in rows.values() if row.file]

        self.files: dict[str, tuple[Source, str]] = {}
        for name, file in wanted:
            source, path = catalog.sources[name], paths.source_file(name, file)
            if source.folder and self.files.setdefault(path, (source, file))[0].url != source.url:
                raise InputError(f"catalog.sources.{name}: another source also fills {path}; change its folder")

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
