"""The page of what each training job ran on."""

from pathlib import Path

from goodtok.artifacts.markup import Table
from goodtok.artifacts.tables import caption, in_blocks, write_table
from goodtok.study.artifacts.specs import ProvenanceSpec

FACTS = ("steps", "tokens", "seconds", "device", "finished", "commit")


def write_provenance(spec: ProvenanceSpec, stem: Path) -> None:
    header = ("language", "model", "task", "seed", *FACTS, "versions")
    rows = [
        (*job, *(record[fact] for fact in FACTS), ", ".join(map(" ".join, record["versions"].items())))
        for *job, file in spec.jobs()
        if (record := spec.read(file))
    ]
    rows.sort(key=lambda row: list(spec.grid).index(str(row[0])))
    headings = [name.capitalize() for name in header]
    table = Table(
        caption(spec),
        headings[:3],
        [("", heading) for heading in headings[3:7]],
        in_blocks(["" if value is None else str(value) for value in row] for row in rows),
        tuple(headings[7:]),
    )
    write_table(spec, stem, header, rows, table, for_print=False)
