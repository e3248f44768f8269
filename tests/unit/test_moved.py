"""A script that imports a function or a class of the last release keeps working."""

import ast
import warnings
from importlib import import_module

import pytest
from support import goodtok, spec_of, study

from goodtok import moved


def test_every_function_class_and_method_of_the_release_is_still_there(release):
    source, found = release / "workflow_scripts", 0
    for file in source.rglob("*.py"):
        name = ".".join(file.relative_to(source).with_suffix("").parts).removesuffix(".__init__")
        with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
            for node in public(ast.parse(file.read_text())):
                value = getattr(import_module(name), node.name)
                methods = public(node) if isinstance(node, ast.ClassDef) else ()
                assert callable(value) and all(hasattr(value, method.name) for method in methods), (
                    name,
                    node.name,
                )
                found += 1
    assert found > 400


def public(node):
    return [part for part in node.body if not getattr(part, "name", "_").startswith("_")]


@pytest.mark.parametrize(("old", "new"), moved.RENAMED.items())
def test_an_old_name_warns_and_is_the_new_thing(old, new):
    def named(path):
        module, name = path.split(":")
        return getattr(import_module(f"goodtok.{module}"), name)

    with pytest.warns(DeprecationWarning, match=new.replace(":", ".")):
        assert named(old) is named(new)


def test_a_name_that_never_existed_is_still_an_error():
    with pytest.raises(ImportError):
        from goodtok.study.config import nothing  # noqa: F401


def test_an_old_kind_of_spec_still_draws_its_figure(tmp_path):
    spec = spec_of("figures/pieces", study(languages=["tr"], models=["mono"], tasks=["pos"]), "snapshot")
    goodtok("figure", "--kind", "DrawnPieces", "--spec", spec.as_dict(), "--output", tmp_path / "pieces")
    assert (tmp_path / "pieces.png").exists()
