"""Modules and names that have moved. Each old import still works, with a DeprecationWarning."""

import sys
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import import_module
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

# All names are within goodtok. These modules moved as a whole.
MOVED = {
    "analysis.scores": "artifacts.scores",
    "analysis.status": "study.status",
    "analysis.uncertainty": "stats.uncertainty",
    "artifacts.bars": "artifacts.render.bars",
    "artifacts.dots": "artifacts.render.dots",
    "artifacts.markup": "artifacts.render.markup",
    "artifacts.style": "artifacts.render.style",
    "artifacts.tokenizer_panels": "artifacts.compare",
    "artifacts.tokenizer_table": "artifacts.compare",
    "artifacts.tables": "artifacts.render.tables",
    "corpus.articles": "formats.articles",
    "corpus.parallel": "parallel",
    "corpus.text": "formats.text",
    "resampling": "stats.resampling",
    "study.artifacts.selection": "artifacts.selection",
    "study.base": "config.base",
    "study.catalog": "config.catalog",
    "study.datasets": "config.datasets",
    "study.recipes": "config.recipes",
}
# These gave all or some of their names to other modules.
SPLIT: dict[str, list[str]] = {
    "analysis": [],
    "analysis.claims": ["artifacts.extra.claims"],
    "analysis.comparison": ["artifacts.extra.comparison"],
    "analysis.costs": ["study.costs", "study.speeds"],
    "analysis.correlations": ["artifacts.paper.correlations"],
    "analysis.differences": ["artifacts.extra.differences"],
    "analysis.means": ["artifacts.paper.score_tables"],
    "analysis.pieces": ["artifacts.extra.pieces"],
    "artifacts": ["artifacts.registry"],
    "artifacts.claims": ["artifacts.extra.claims"],
    "artifacts.comparison_figure": ["artifacts.extra.comparison"],
    "artifacts.comparison_table": ["artifacts.extra.comparison"],
    "artifacts.corpus_sizes": ["artifacts.paper.corpus_sizes"],
    "artifacts.correlations": ["artifacts.paper.correlations"],
    "artifacts.curves": ["artifacts.extra.curves"],
    "artifacts.differences_figure": ["artifacts.extra.differences"],
    "artifacts.differences_table": ["artifacts.extra.differences"],
    "artifacts.exports": ["artifacts.render.tables"],
    "artifacts.inventory": ["artifacts.paper.inventory"],
    "artifacts.pieces_figure": ["artifacts.extra.pieces"],
    "artifacts.pieces_table": ["artifacts.extra.pieces"],
    "artifacts.printed_means": ["artifacts.extra.averages"],
    "artifacts.provenance": ["artifacts.extra.provenance"],
    "artifacts.score_table": ["artifacts.paper.score_tables"],
    "artifacts.sentence_lengths": ["artifacts.paper.sentence_lengths"],
    "artifacts.spread": ["artifacts.extra.spread"],
    "artifacts.task_means": ["artifacts.paper.task_means"],
    "artifacts.tokenizer_bars": ["artifacts.paper.tokenizer_bars"],
    "encoder.packing": ["encoder.jagged"],
    "study.artifacts": [
        "artifacts.registry",
        "artifacts.exports",
        "artifacts.specs",
        "artifacts.artifact",
        "artifacts.selection",
        "artifacts.paper.score_tables",
        "artifacts.paper.tokenizer_bars",
    ],
    "study.artifacts.of_factors": ["artifacts.paper.correlations", "artifacts.extra.claims"],
    "study.artifacts.of_inputs": ["artifacts.paper.inventory"],
    "study.artifacts.of_scores": [
        "artifacts.selection",
        "artifacts.paper.score_tables",
        "artifacts.paper.task_means",
        "artifacts.extra.averages",
        "artifacts.extra.comparison",
        "artifacts.extra.differences",
        "artifacts.extra.pieces",
        "artifacts.extra.curves",
        "artifacts.extra.provenance",
        "artifacts.extra.spread",
    ],
    "study.artifacts.of_tokenizers": [
        "artifacts.selection",
        "artifacts.paper.corpus_sizes",
        "artifacts.paper.tokenizer_bars",
        "artifacts.paper.sentence_lengths",
    ],
    "study.artifacts.specs": [
        "artifacts.specs",
        "artifacts.paper.score_tables",
        "artifacts.paper.inventory",
        "artifacts.paper.corpus_sizes",
        "artifacts.paper.tokenizer_bars",
        "artifacts.paper.task_means",
        "artifacts.paper.correlations",
        "artifacts.paper.sentence_lengths",
        "artifacts.extra.averages",
        "artifacts.extra.claims",
        "artifacts.extra.comparison",
        "artifacts.extra.differences",
        "artifacts.extra.pieces",
        "artifacts.extra.curves",
        "artifacts.extra.provenance",
        "artifacts.extra.spread",
    ],
    "study.config": ["config.schema", "paths"],
    "study.costs": ["study.speeds"],
    "study.layout": ["paths"],
    "tasks.readers.base": ["formats.fields", "tasks.records"],
    "tasks.readers.objects": ["formats.fields"],
    "tasks.readers.treebank": ["formats.conllu"],
    "training.finetune": ["training.objectives.task"],
    "training.pretrain": ["training.objectives.masked", "training.objectives.blocks"],
}
RENAMED = {
    "analysis.claims:Place": "artifacts.extra.claims:Subject",
    "analysis.costs:Job": "study.costs:Cost",
    "commands.options:Place": "commands.options:PathOption",
    "encoder.adapters:push": "encoder.adapters:add_adapter",
    "encoder.adapters:stack_of": "encoder.adapters:adapters_of",
    "encoder.compiling:Runner": "encoder.compiling:EncoderPass",
    "training.launch:require_gpus": "training.requirements:require_gpus",
    "study.artifacts.of_factors:claims": "artifacts.extra.claims:describe",
    "study.artifacts.of_factors:correlations": "artifacts.paper.correlations:describe",
    "study.artifacts.of_scores:averages": "artifacts.extra.averages:describe",
    "study.artifacts.of_scores:comparison": "artifacts.extra.comparison:describe",
    "study.artifacts.of_scores:curves": "artifacts.extra.curves:describe",
    "study.artifacts.of_scores:differences": "artifacts.extra.differences:describe",
    "study.artifacts.of_scores:pieces": "artifacts.extra.pieces:describe",
    "study.artifacts.of_scores:provenance": "artifacts.extra.provenance:describe",
    "study.artifacts.of_scores:score_table": "artifacts.paper.score_tables:describe",
    "study.artifacts.of_scores:spread": "artifacts.extra.spread:describe",
    "study.artifacts.of_scores:task_means": "artifacts.paper.task_means:describe",
    "study.artifacts.of_tokenizers:corpus_sizes": "artifacts.paper.corpus_sizes:describe",
    "study.artifacts.of_tokenizers:sentence_lengths": "artifacts.paper.sentence_lengths:describe",
    "study.artifacts.of_tokenizers:tokenizer_bars": "artifacts.paper.tokenizer_bars:describe",
    "study.artifacts.specs:Drawn": "artifacts.specs:Spec",
    "study.artifacts.specs:DrawnComparison": "artifacts.extra.comparison:ComparisonSpec",
    "study.artifacts.specs:DrawnDifferences": "artifacts.extra.differences:DifferencesSpec",
    "study.artifacts.specs:DrawnPieces": "artifacts.extra.pieces:PiecesSpec",
}
CHANGED = {*MOVED, *SPLIT, *(name.partition(":")[0] for name in RENAMED)}


class MovedModules(MetaPathFinder, Loader):
    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not fullname.startswith("goodtok.") or fullname.removeprefix("goodtok.") not in CHANGED:
            return None
        # A folder that only holds an old __pycache__ is found too, but has no loader.
        found = PathFinder.find_spec(fullname, path)
        remaining = found if found and found.origin else None
        spec = ModuleSpec(fullname, self, origin=found.origin if found else None, loader_state=remaining)
        spec.submodule_search_locations = remaining.submodule_search_locations if remaining else []
        spec.has_location = remaining is not None
        return spec

    def exec_module(self, module: ModuleType) -> None:
        old = module.__name__.removeprefix("goodtok.")
        if old in MOVED:
            _warn(old, MOVED[old])
            sys.modules[module.__name__] = import_module(f"goodtok.{MOVED[old]}")
            return
        if module.__spec__ and (remaining := module.__spec__.loader_state):
            module.__spec__, module.__loader__ = remaining, remaining.loader
            remaining.loader.exec_module(module)
        vars(module)["__getattr__"] = partial(_moved_name, old)


def _moved_name(old: str, name: str) -> Any:
    renamed = RENAMED.get(f"{old}:{name}")
    # A submodule is also asked for by name, before it is imported.
    is_module = f"{old}.{name}" in CHANGED or name.startswith("__") or _is_submodule(old, name)
    for new in (
        [renamed] if renamed else [] if is_module else [f"{module}:{name}" for module in SPLIT.get(old, ())]
    ):
        module, _, new_name = new.partition(":")
        if new_name in (names := vars(import_module(f"goodtok.{module}"))):
            _warn(f"{old}.{name}", f"{module}.{new_name}")
            return names[new_name]
    raise AttributeError(f"module 'goodtok.{old}' has no attribute {name!r}")


def _is_submodule(package: str, name: str) -> bool:
    path = vars(sys.modules[f"goodtok.{package}"]).get("__path__")
    return bool(path and PathFinder.find_spec(name, path))


def _warn(old: str, new: str) -> None:
    warnings.warn(f"goodtok.{old} is now goodtok.{new}", DeprecationWarning, stacklevel=3)
