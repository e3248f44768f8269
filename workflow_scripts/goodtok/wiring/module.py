"""Our Snakefile as a module of another workflow."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from snakemake.common.configfile import load_configfile
from snakemake.utils import update_config

from goodtok.errors import InputError
from goodtok.study.config import SHARED_FILES, TOP_LEVEL
from goodtok.wiring.names import own_name

ELSEWHERE = "To keep the study in another folder, give --directory, or put `workdir:` before the module"


class Given(NamedTuple):
    """What stands for --configfile and --config."""

    configfiles: list[Path]
    config: dict[str, Any]


def is_module(workflow: Any) -> bool:
    return not workflow.modifier.is_main_snakefile()


def given_config(workflow: Any) -> Given:
    """Files are read anew, since Snakemake's `config` no longer knows which one a relative path came from."""
    settings = workflow.config_settings
    files, values = [Path(file).absolute() for file in settings.configfiles], dict(settings.config)
    if not is_module(workflow):
        return Given(files, values)
    theirs = workflow.modifier_stack[0].globals["config"]
    if workflow.modifier.skip_configfile:  # The module has a `config:`.
        values = workflow.config
        if not _has_all_keys(values, theirs):
            return Given([], _plain(values))
        if not (files and settings.replace_workflow_config):
            files = [*(Path(file).absolute() for file in workflow.configfiles[len(files) :]), *files]
        in_files: dict[str, Any] = {}
        for file in files:
            update_config(in_files, load_configfile(file))
        values = _changes(in_files, values)
    own = {key: value for key, value in values.items() if key in TOP_LEVEL or key not in theirs}
    return Given(files, _plain(own | {SHARED_FILES: files}))


def _has_all_keys(values: Any, others: Any) -> bool:
    """At every depth. Otherwise, reading their files would bring back what the module's config left out."""
    if not isinstance(others, Mapping):
        return True
    return isinstance(values, Mapping) and all(
        key in values and _has_all_keys(values[key], other) for key, other in others.items()
    )


def _changes(before: Mapping[str, Any], after: Mapping[str, Any]) -> dict[str, Any]:
    return {
        key: _changes(before[key], value)
        if isinstance(value, Mapping) and isinstance(before.get(key), Mapping)
        else value
        for key, value in after.items()
        if key not in before or before[key] != value
    }


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """A Snakefile may give a Path."""
    return json.loads(json.dumps(values, default=str))


def refuse_other_places(workflow: Any) -> None:
    """Commands find a study's files by their names, and would not follow the rules."""
    for module in workflow.modifier_stack[1:]:
        asked = {
            "prefix": module.path_modifier.prefix,
            "replace_prefix": module.path_modifier._prefix_replacements is not None,
            "pathvars": module.pathvars.items != workflow.modifier_stack[0].pathvars.items,
        }
        for directive in filter(asked.get, asked):
            raise InputError(f"`{directive}:` is not supported in a module. {ELSEWHERE}.")


def make_way_for_all(workflow: Any) -> bool:
    """Most workflows have a rule `all`. One that comes later replaces ours. Gives whether one came before."""
    add_rule, name = workflow.add_rule, workflow.modifier.modify_rulename("all")

    def add(rule: Any, allow_overwrite: bool = False) -> Any:
        is_ours = rule.name == name and workflow.is_rule(name) and own_name(workflow.get_rule(name))
        return add_rule(rule, allow_overwrite=allow_overwrite or bool(is_ours))

    workflow.add_rule = add
    return workflow.is_rule(name) and not own_name(workflow.get_rule(name))
