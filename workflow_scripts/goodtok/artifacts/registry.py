"""Every artifact: the verdict, the design, and the ARTIFACTS of the modules of paper/ and extra/."""

from importlib import import_module
from pkgutil import iter_modules

from goodtok.artifacts import extra, paper
from goodtok.artifacts.adapted_model import MODEL
from goodtok.artifacts.artifact import ENDINGS, Artifact
from goodtok.artifacts.design import report
from goodtok.artifacts.exports import EXPORTS
from goodtok.artifacts.verdict import page

ARTIFACTS: list[Artifact] = [
    artifact
    for package in (paper, extra)
    for module in iter_modules(package.__path__)
    for artifact in import_module(f"{package.__name__}.{module.name}").ARTIFACTS
] + [*page.ARTIFACTS, *report.ARTIFACTS]
FOLDERS = {folder: {one.name: one for one in ARTIFACTS if one.folder == folder} for folder in ENDINGS}
TABLES, FIGURES, PAGES = FOLDERS.values()
SHIPPED = {one.ships.name: one.ships for one in ARTIFACTS if one.ships}
BY_PATH = {one.path: one for one in (*EXPORTS.values(), *SHIPPED.values(), MODEL, *ARTIFACTS)}
