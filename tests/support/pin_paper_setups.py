"""Rewrite paper/setups.csv. Run it only when config.yaml was corrected to match the paper better:

PYTHONPATH=tests python -m support.pin_paper_setups
"""

from goodtok import paper
from goodtok.study import setups
from support import ROOT, study

# The examples have the paper's own models and data, from other sources.
examples = ("released/config.yaml", "reproduction/arabic-ner.yaml")
grids = (study(), *(study(ROOT / "examples" / name) for name in examples))
rows = {",".join(row) for grid in grids for cell in grid.cells() for row in setups.comparable(grid, cell)}
(paper.FOLDER / "setups.csv").write_text("\n".join(["part,name,digest", *sorted(rows), ""]))
