"""The inputs and params of the rules that write artifacts, and the files of each target.

Their wildcard `subfolder` is empty for our own numbers, and published/ for the paper's.
"""

import html
import sys
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from goodtok.artifacts.adapted_model import MODEL
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.exports import EXPORTS
from goodtok.artifacts.registry import ARTIFACTS
from goodtok.artifacts.specs import Source, Spec
from goodtok.wiring.invocation import Invocation

PUBLISHED = "published/"
SOURCES: dict[str, Source] = {"": "measured", PUBLISHED: "published"}


class ArtifactWiring:
    def __init__(self, invocation: Invocation) -> None:
        self.invocation = invocation
        self.spec = cache(lambda artifact, subfolder="": artifact(invocation.grid, SOURCES[subfolder]))

    def inputs(self, named: dict[str, Artifact]) -> Callable[[Any], list[str]]:
        def files(wildcards: Any) -> list[str]:
            artifact, source = named[wildcards.artifact], SOURCES[wildcards.subfolder]
            if source not in artifact.sources:
                sys.exit(f"{artifact.name} cannot be made from {source} numbers; see docs/artifacts.md.")
            spec = self.spec(artifact, wildcards.subfolder)
            if named is not EXPORTS and not spec.shows_something():
                sys.exit(f"{artifact.name} shows nothing of this selection of languages, models and tasks.")
            output = f"results/{wildcards.subfolder}{artifact.path}.csv"
            if Path(output).exists() and not self.invocation.recorded(output):
                self.invocation.force(output)
            return self.invocation.standing.to_be_made(spec.inputs())

        return files

    def params(self, named: dict[str, Artifact]) -> dict[str, Callable[..., str]]:
        def spec(wildcards: Any) -> Spec:
            return self.spec(named[wildcards.artifact], wildcards.subfolder)

        def command(wildcards: Any) -> str:
            path = named[wildcards.artifact].path
            return f"artifact {path} --output results/{wildcards.subfolder}{path}"

        return {
            "goodtok": lambda w, input: self.invocation.software.command,
            # The report copies params into a script element as they are.
            "spec": lambda w: spec(w).as_json().replace("<", r"\u003c"),
            "command": command,
            "code": lambda w: named[w.artifact].code(),
            "caption": lambda w, output: html.escape(f"{spec(w).caption} {spec(w).origin}"),
        }

    def targets(self) -> dict[str, Any]:
        """By name, the files, or a function that gives them."""
        named = {
            one.name: _files(other for other in ARTIFACTS if other.name == one.name) for one in ARTIFACTS
        }
        for one in ARTIFACTS:
            if one.refers_to and self.invocation.config.design and self.spec(one.refers_to).shows_something():
                named[one.name] += _files([one.refers_to])
        return {name: files for name, files in named.items() if files} | {
            "published": self._published,
            MODEL.name: [f"results/{MODEL.path}", *named["verdict"]],
            "scores": [f"results/{name}.csv" for name in EXPORTS],
            "finetune": lambda _: self.invocation.standing.to_be_made(self.spec(EXPORTS["scores"]).inputs()),
        }

    def all_files(self, _: Any) -> list[str]:
        return _files(self._with_content())

    def _published(self, _: Any) -> list[str]:
        """Those that need nothing measured, and so no download."""
        if not self.spec(EXPORTS["scores"], PUBLISHED).shows_something():
            sys.exit("The paper has no score for this selection of languages, models and tasks.")
        offline = (one for one in self._with_content(PUBLISHED) if not self.spec(one, PUBLISHED).inputs())
        return [*_files(offline, PUBLISHED), f"results/{PUBLISHED}scores.csv"]

    def _with_content(self, subfolder: str = "") -> list[Artifact]:
        usable = (one for one in ARTIFACTS if SOURCES[subfolder] in one.sources)
        return [one for one in usable if self.spec(one, subfolder).shows_something()]


def _files(artifacts: Iterable[Artifact], subfolder: str = "") -> list[str]:
    usable = (one for one in artifacts if SOURCES[subfolder] in one.sources)
    return [f"results/{subfolder}{file}" for one in usable for file in one.files()]
