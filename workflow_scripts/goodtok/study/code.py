"""A digest of the code that a function runs, found by following the names that it uses.

Nothing is imported for this. Comments, docstrings, formatting and the paths of files are left out.
"""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from goodtok.files import file_digest, json_digest
from goodtok.paths import PACKAGE

# A module that is reached counts whole. But these serve every stage, so only their reached parts count.
SHARED = ("goodtok.api", "goodtok.commands.", "goodtok.config.", "goodtok.study.", "goodtok.paths")
DEFINITIONS = (ast.FunctionDef, ast.ClassDef)
# The name under which a module keeps the statements that define nothing.
ON_IMPORT = ""

# A module, and a name in it.
Name = tuple[str, str]


class Statement(NamedTuple):
    digest: str
    # Each name that it uses, with the attribute that it takes from it, if any.
    uses: set[tuple[str, str]]
    is_definition: bool


class Module(NamedTuple):
    statements: dict[str, list[Statement]]
    # What each name is imported from: a module and a name, or a module alone.
    imports: dict[str, set[Name]]
    data: list[str]


@cache
def code_digest(*entries: str, without: tuple[str, ...] = ()) -> str:
    """Each entry is module:function. `without` names modules that are reached, but never run."""
    parts = []
    for module, names in reached_code(*entries, without=without).items():
        parsed, whole = _parse(module), not module.startswith(SHARED)
        counted = [
            statement.digest
            for name, statements in parsed.statements.items()
            for statement in statements
            if whole or name in names or not statement.is_definition
        ]
        libraries = [
            source
            for name in sorted(names & parsed.imports.keys())
            for source in sorted(parsed.imports[name])
            if not _file_of(source[0])
        ]
        parts.append(json_digest([counted, libraries, parsed.data]))
    return json_digest(sorted(parts))[:12]


def reached_code(*entries: str, without: tuple[str, ...] = ()) -> dict[str, set[str]]:
    """By module, the names that the entries lead to."""
    reached: dict[str, set[str]] = defaultdict(set)
    waiting = [(module, name) for module, name in (entry.split(":") for entry in entries)]
    seen = set(waiting)
    while waiting:
        module, name = waiting.pop()
        if module in without or not _file_of(module):
            continue
        reached[module].add(name)
        found = {(module, ON_IMPORT), *_leads_to(module, name)} - seen
        seen |= found
        waiting += found
    return reached


@cache
def _leads_to(module: str, name: str) -> set[Name]:
    parsed = _parse(module)
    found = {source for source in parsed.imports.get(name, ()) if source[1]}
    for used, attribute in (use for part in parsed.statements.get(name, ()) for use in part.uses):
        if used in parsed.statements or used in parsed.imports:
            found.add((module, used))
        for source, imported in parsed.imports.get(used, ()):
            if not imported and _file_of(source):
                found |= {(source, own) for own in ([attribute] if attribute else _parse(source).statements)}
    return found


@cache
def _file_of(module: str) -> Path | None:
    package, *parts = module.split(".")
    path = PACKAGE.joinpath(*parts)
    files = (path / "__init__.py", path.with_suffix(".py")) if package == PACKAGE.name else ()
    return next(filter(Path.is_file, files), None)


@cache
def _parse(module: str) -> Module:
    file = _file_of(module)
    assert file
    tree, parsed = ast.parse(file.read_bytes()), Module(defaultdict(list), defaultdict(set), [])
    for node in tree.body:
        uses: set[tuple[str, str]] = set()
        if (shape := _shape(node, uses, parsed.imports)) is not None:
            statement = Statement(json_digest(shape), uses, isinstance(node, DEFINITIONS))
            for name in _defined_by(node):
                parsed.statements[name].append(statement)
    if file.name == "__init__.py":
        data = (other for other in file.parent.iterdir() if other.suffix in (".csv", ".yaml"))
        parsed.data.extend(sorted(map(file_digest, data)))
    return parsed


def _defined_by(node: ast.stmt) -> list[str]:
    if isinstance(node, DEFINITIONS):
        return [node.name]
    targets = node.targets if isinstance(node, ast.Assign) else [getattr(node, "target", None)]
    parts = [part for target in targets for part in getattr(target, "elts", [target])]
    plain = isinstance(node, ast.Assign | ast.AnnAssign) and all(isinstance(p, ast.Name) for p in parts)
    return [getattr(part, "id", "") for part in parts] if plain else [ON_IMPORT]


def _shape(node: object, uses: set[tuple[str, str]], imports: dict[str, set[Name]]) -> object:
    """A syntax tree as lists, or None if it does nothing. Unlike ast.dump, it is the same in each Python."""
    if isinstance(node, list):
        return [shape for item in node if (shape := _shape(item, uses, imports)) is not None]
    if not isinstance(node, ast.AST):
        return repr(node)
    if isinstance(node, ast.Name):
        uses.add((node.id, ""))
        return node.id
    if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
        uses.add((node.value.id, node.attr))
        return f"{node.value.id}.{node.attr}"
    if isinstance(node, ast.Import | ast.ImportFrom):
        for name, source in _imported(node):
            imports[name].add(source)
        return None
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return None
    parts: list[object] = [type(node).__name__]
    for field in node._fields:
        if (value := getattr(node, field)) is not None and value != [] and field != "ctx":
            # The types in a signature are named there, but not run.
            names_type = field == "returns" or (field == "annotation" and isinstance(node, ast.arg))
            parts.append([field, _shape(value, set() if names_type else uses, imports)])
    return parts


def _imported(node: ast.Import | ast.ImportFrom) -> Iterator[tuple[str, Name]]:
    for alias in node.names:
        if isinstance(node, ast.Import):
            yield alias.asname or alias.name.split(".")[0], (alias.name, "")
        elif _file_of(inner := f"{node.module}.{alias.name}"):
            yield alias.asname or alias.name, (inner, "")
        else:
            yield alias.asname or alias.name, (str(node.module), alias.name)
