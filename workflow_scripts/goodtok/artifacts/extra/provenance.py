"""The page of what each training job ran on."""

from pathlib import Path

from goodtok import paths
from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.markup import Table
from goodtok.artifacts.render.tables import as_texts, caption, in_blocks, write_table
from goodtok.artifacts.selection import Selection, training_fields
from goodtok.artifacts.specs import TrainingSpec
from goodtok.study.spent import spent
from goodtok.study.stamps import read_stamp
from goodtok.training.attempts import all_attempts

FACTS = ("steps", "tokens", "seconds", "device", "finished", "commit")


class ProvenanceSpec(TrainingSpec):
    record = "provenance.json"

    def all_files(self) -> list[str]:
        return super().all_files() + [str(paths.stamp_file(_output_of(file))) for file in self.files()]


def _output_of(record: str) -> str:
    folder = record.removesuffix("/provenance.json")
    return folder if folder.startswith("results/encoders/") else f"{folder}/predictions"


def _pack_of(record: str) -> str:
    return (read_stamp(_output_of(record)) or {}).get("pack", "")


def describe(selection: Selection) -> ProvenanceSpec:
    caption = "What each training job ran on. Its provenance.json adds the settings and input checksums."
    return ProvenanceSpec(**training_fields(selection, caption))


def write_provenance(spec: ProvenanceSpec, stem: Path) -> None:
    records = {(*job, file): record for *job, file in spec.jobs() if (record := spec.read(file))}
    packs = {file: _pack_of(str(file)) for *_, file in records}
    # The page of a single unpacked study is that of its sender.
    merged = len(set(packs.values())) > 1
    header = ("language", "model", "task", "seed", *FACTS, "versions", *(["pack"] if merged else []))
    rows = [
        (
            *(*job, *(record[fact] for fact in FACTS), ", ".join(map(" ".join, record["versions"].items()))),
            *([packs[file] or "none: trained here"] if merged else []),
        )
        for (*job, file), record in records.items()
    ]
    rows.sort(key=lambda row: list(spec.grid).index(str(row[0])))
    headings = [name.capitalize() for name in header]
    table = Table(
        caption(spec, spent(all_attempts(), records.values()).sentences()),
        headings[:3],
        headings[3:7],
        in_blocks(map(as_texts, rows)),
        tuple(headings[7:]),
    )
    write_table(spec, stem, header, rows, table, for_print=False)


ARTIFACTS = [Artifact("provenance", describe, write_provenance, OURS)]
