"""Rewrite paper/setups.csv and protocol.csv. Only for when config.yaml now matches the paper better:

PYTHONPATH=tests python -m support.pin_paper_setups
"""

from goodtok import paper
from goodtok.study import protocol, setups
from goodtok.study.grid import Grid
from goodtok.study.protocol import finetuning_part
from support import ROOT, study

# The examples have the paper's own models and data, from other sources.
examples = ("released/config.yaml", "reproduction/arabic-ner.yaml")
grids = (study(), *(study(ROOT / "examples" / name) for name in examples))


def write(name, header, rows):
    (paper.FOLDER / f"{name}.csv").write_text("\n".join([header, *sorted(set(map(",".join, rows))), ""]))


def parts(grid):
    for code in grid.config.languages:
        row, own = grid.catalog.languages[code], grid.protocol
        yield from [own.corpus_part(code)] if row.corpus else []
        yield from (*own.treebank_parts(code), *own.pretraining_parts(code))
        yield from (own.dataset_part(code, task) for task in row.datasets)
        yield from [finetuning_part(code, grid.stated_finetuning(code, "qa"))] if "qa" in row.datasets else []


write("protocol", "part,language,digest", (part for grid in grids for part in parts(grid)))
# The setups depend on the protocol.
paper.rows.cache_clear()
protocol.papers_digests.cache_clear()
grids = [Grid(grid.config) for grid in grids]
rows = (row for grid in grids for cell in grid.cells() for row in setups.comparable(grid, cell))
write("setups", "part,name,digest", rows)
