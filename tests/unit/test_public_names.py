"""The names in docs/python.md are as that page gives them, and take every call that they took before."""

import ast
import inspect
import re
from inspect import Parameter
from pkgutil import resolve_name

import pytest
from support import ROOT

PAGE = (ROOT / "docs/python.md").read_text()
# As release 06e1422 had them. Add to this, but change nothing. `...` is a default that is no literal.
RELEASED = {
    "measure": "files, tokenizer, *, lowercase=None",
    "compare": "files, tokenizers, *, parallel=None, worst=5, encoding='utf-8', field=None",
    "load": "run, *, encoder=None, language_adapter=None",
    "Run.predict": "examples",
    "Run.predict_file": "file, *, members=None, **reading",
    "scores": "study='.'",
    "errors.InputError": None,
    "tokenizer.loading.load_tokenizer": "path, lowercase=None, mecab_characters=False",
    "tokenizer.measure.measure_treebanks": "tokenizer, files",
    "paths.SNAKEFILE": None,
    "tasks.TASKS": None,
    "tasks.task_named": "name",
    "tasks.convert.convert_file": "task, path, reading=None, members=None",
    "tasks.scoring.score_file": "task, gold_file, predicted_file",
    "corpus.extract.extract_articles": "dump, footnotes=True, processes=1, extraction='corrected', piece=...",
    "encoder.loading.load_encoder": "folder",
    "encoder.loading.load_masked_lm": "folder",
    "study.config.load_config": "files, command_line=None",
    "study.grid.Grid": "config",
    "study.grid.Grid.cells": "",
}


def documented_calls():
    return dict(re.findall(r"^\| `([\w.]+)\((.*?)\)` \|", PAGE, re.M))


def documented_names():
    """A row has one module for all its names, or one for each."""
    names = list(documented_calls())
    for cells in re.findall(r"^\| (`[\w.`, ]+`) \| (`[\w`, ]+`) \|", PAGE, re.M):
        modules, own = (re.findall(r"[\w.]+", cell) for cell in cells)
        if len(modules) == 1:
            modules *= len(own)
        names += [f"{module}.{name}" for module, name in zip(modules, own, strict=True)]
    return names


def in_the_code(name):
    signature = inspect.signature(resolve_name(f"goodtok.{name}"))
    return signature.replace(parameters=[one for one in signature.parameters.values() if one.name != "self"])


def as_written(parameters):
    return inspect.signature(eval(f"lambda {parameters}: None"))


def differences(written, code):
    """How a call that follows `written` would fail in `code`, or mean something else."""
    places = list(code.parameters)
    for place, (name, wanted) in enumerate(written.parameters.items()):
        found = code.parameters.get(name)
        if wanted.kind is Parameter.VAR_KEYWORD:
            if all(one.kind is not Parameter.VAR_KEYWORD for one in code.parameters.values()):
                yield "other keywords are refused"
        elif not found or found.kind not in (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY):
            yield f"{name} is no keyword"
        elif wanted.kind is not Parameter.KEYWORD_ONLY and (found.kind, places.index(name)) != (
            wanted.kind,
            place,
        ):
            yield f"{name} is not taken in place {place + 1}"
        elif wanted.default not in (Parameter.empty, ..., found.default):
            yield f"{name} has another default"
        elif wanted.default is ... and found.default is Parameter.empty:
            yield f"{name} has no default"
    for name, found in code.parameters.items():
        is_optional = found.default is not Parameter.empty or found.kind is Parameter.VAR_KEYWORD
        if not is_optional and name not in written.parameters:
            yield f"{name} must be given"


def test_the_page_keeps_every_released_name_and_has_none_that_is_not_recorded():
    assert {*documented_names(), "study.grid.Grid.cells"} == RELEASED.keys()
    for name in documented_names():
        resolve_name(f"goodtok.{name}")


@pytest.mark.parametrize(("name", "parameters"), documented_calls().items())
def test_a_function_is_as_the_page_gives_it(name, parameters):
    written, code = as_written(parameters), in_the_code(name)
    assert not list(differences(written, code))
    assert list(written.parameters) == list(code.parameters)


@pytest.mark.parametrize("name", [name for name, parameters in RELEASED.items() if parameters is not None])
def test_every_call_of_the_release_still_binds(name):
    assert not list(differences(as_written(RELEASED[name]), in_the_code(name)))


def test_the_pages_example_calls_bind():
    example = ast.parse(re.search(r"```python\n(.*?)```", PAGE, re.S)[1])
    calls = [node for node in ast.walk(example) if isinstance(node, ast.Call)]
    ours = [call for call in calls if re.fullmatch(r"goodtok\.\w+", ast.unparse(call.func))]
    assert ours
    for call in ours:
        in_the_code(call.func.attr).bind(*call.args, **{given.arg: given for given in call.keywords})


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        ("a, b=1, new=2, *, c=3, **rest", None),
        ("a, renamed=1, *, c=3, **rest", "b is no keyword"),
        ("a, new=2, b=1, *, c=3, **rest", "b is not taken in place 2"),
        ("a, *, b=1, c=3, **rest", "b is not taken in place 2"),
        ("a, b=1, *, c=4, **rest", "c has another default"),
        ("a, b=1, *, c=3, new, **rest", "new must be given"),
        ("a, b=1, *, c=3", "other keywords are refused"),
    ],
)
def test_a_change_that_breaks_a_call_is_noticed(code, fault):
    assert next(differences(as_written("a, b=1, *, c=3, **rest"), as_written(code)), None) == fault
