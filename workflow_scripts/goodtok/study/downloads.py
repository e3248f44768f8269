"""Every input that the catalog can download, by its path under resources/."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from pathlib import Path

from goodtok.config.catalog import Checkpoint, Corpus, Source
from goodtok.errors import InputError
from goodtok.paths import HUB_FOLDERS, MANUAL
from goodtok.sources import differences
from goodtok.study.jobs import Jobs
from goodtok.study.standing import StandingResults


class Downloads:
    def __init__(self, jobs: Jobs) -> None:
        self.jobs, self.layout, self.standing = jobs, jobs.layout, StandingResults(jobs)
        layout, catalog = jobs.layout, jobs.catalog
        # Each file that a row names, with the name of its source.
        self.named = [(row.source, file) for row in catalog.datasets.values() for file in row.files()]
        self.named += [(row.source, file) for row in catalog.corpora.values() for file in row.text]
        for rows in (catalog.segmenters, catalog.corpora, catalog.adapters):
            self.named += [(str(row.source), row.file) for row in rows.values() if row.file]

        self.files: dict[str, tuple[Source, str]] = {}
        for name, file in self.named:
            source, path = catalog.sources[name], layout.source_file(name, file)
            if source.folder and self.files.setdefault(path, (source, file))[0].url != source.url:
                raise InputError(
                    f"catalog.sources.{name}: another source also fills {path}; change its folder"
                )

        self.dumps: dict[str, Corpus] = {
            layout.dump(row): row for row in catalog.corpora.values() if row.from_wikimedia
        }

        self.checkpoints: dict[str, tuple[Checkpoint, str]] = {}
        named = {f"checkpoints.{name}": row for name, row in catalog.checkpoints.items()}
        for name, model in catalog.models.items():
            named |= {f"models.{name}.released.{language}": row for language, row in model.released.items()}
        for name, row in named.items():
            for part in HUB_FOLDERS if row.hub else ():
                path = layout.checkpoint(row, part)
                other = self.checkpoints.setdefault(path, (row, part))[0]
                if (other.hub, other.revision) != (row.hub, row.revision):
                    raise InputError(
                        f"catalog.{name}: {other.hub} at {other.revision} also fills {path};"
                        " give one of the two as a local folder"
                    )

    def needed(self) -> list[str]:
        """The downloads of the selection."""
        inputs = (given.path for job in self.standing.remaining() for given in job.inputs)
        known = {*self.files, *self.dumps, *self.checkpoints}
        return [path for path in dict.fromkeys(inputs) if path in known]

    def differences(self) -> Iterator[str]:
        """Of the downloads that are in place, from their pins and from the study's first ones."""
        for source, file in self.files.values():
            yield from differences.of_file(source, file)
        for path in filter(Path.exists, map(Path, self.dumps)):
            yield from differences.since_first_download(path)
        for row, part in self.checkpoints.values():
            yield from differences.of_checkpoint(row, part)

    def missing_manual(self, wanted: Iterable[str]) -> list[str]:
        """Those of the paths that only a person can get, and that nobody has put in place."""
        folders = [Path(folder) for folder in (self.layout.grid.config.mirror, MANUAL, "resources") if folder]
        return [
            path
            for path in wanted
            if path in self.files
            and self.files[path][0].manual
            and not any((folder / path.removeprefix("resources/")).exists() for folder in folders)
        ]

    def instructions(self, missing: list[str]) -> str:
        lines = ["These files must be downloaded by hand:"]
        for advice, paths in groupby(missing, key=lambda path: self.files[path][0].manual):
            lines.append(f"  {advice}")
            lines += [
                f"    put it at {Path(MANUAL, path.removeprefix('resources/')).absolute()}" for path in paths
            ]
        return "\n".join(lines)
