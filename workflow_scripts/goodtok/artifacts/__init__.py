"""Tables and figures. A spec names its writer, so that a table does not wait for seaborn's import."""

from importlib import import_module
from pathlib import Path

from goodtok.study.artifacts import Spec


def write_artifact(spec: Spec, stem: Path) -> None:
    module, function = spec.writer.split(":")
    getattr(import_module(f"{__name__}.{module}"), function)(spec, stem)
