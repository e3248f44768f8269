"""Options of Snakemake that our jobs would ignore, or could not work with."""

from typing import Any

from snakemake.settings.types import SharedFSUsage

from goodtok.errors import InputError
from goodtok.wiring.names import own_name

SHARED_DISK = "jobs keep their checkpoints and downloads in the study's folder, which all hosts must share"
# Each is one small job on this host.
LIGHT_TARGETS = {"plan", "check", "snapshot"}


def require_cores(workflow: Any, executor_plugin: Any) -> None:
    """For a run without --cores, which was given one for the time being."""
    kind, targets = executor_plugin.common_settings, set(workflow.dag_settings.targets)
    if kind.non_local_exec:
        workflow.resource_settings.cores = None
    elif not (kind.dryrun_exec or kind.touch_exec or (targets and targets <= LIGHT_TARGETS)):
        raise InputError("add --cores N, the number of cores that it may use, or --profile slurm.")


def refuse_unsupported(workflow: Any, is_module: bool) -> None:
    storage, cached = workflow.storage_settings, workflow.workflow_settings.cache
    own = {rule.name for rule in workflow.rules if own_name(rule)}
    reasons = {
        "--default-storage-provider": storage.default_storage_provider and SHARED_DISK,
        "--shared-fs-usage without input-output": SharedFSUsage.INPUT_OUTPUT not in storage.shared_fs_usage
        and SHARED_DISK,
        "--immediate-submit": workflow.remote_execution_settings.immediate_submit
        and "Snakemake must stay to submit training anew. `goodtok run --submit` takes it off the login node",
        "--cache": cached is not None
        and (own.intersection(cached) or not is_module)
        and "studies share their downloads by `mirror`, and their results by `goodtok pack`",
        "--replace-workflow-config": workflow.config_settings.replace_workflow_config
        and not is_module
        and "a config file with `complete: true` replaces the defaults",
    }
    for option in filter(reasons.get, reasons):
        raise InputError(f"{option} is not supported: {reasons[option]}.")
