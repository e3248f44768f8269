"""What our executor needs of the SLURM plugin. None of it is promised to stay, so a run checks it first."""

import sys
from collections.abc import Iterable
from importlib.metadata import version

# As in pyproject.toml.
WORKING = {"snakemake": ">=9.18.1,<9.28", "snakemake-executor-plugin-slurm": ">=2.8,<2.9"}
# If the plugin no longer called one of these, ours would be passed over without an error.
METHODS = ("_wait_thread", "additional_general_args", "get_partition_arg")
FUNCTIONS = (
    "get_job_wildcards",
    "get_max_array_size",
    "get_submit_command",
    "set_gres_string",
    "validate_slurm_extra",
)
FIELDS = ("_failed_nodes", "_fallback_partition", "array_jobs", "max_array_size", "run_uuid", "slurm_logdir")


def require(owner: object, members: Iterable[str]) -> None:
    if missing := [name for name in members if not hasattr(owner, name)]:
        installed = " and ".join(f"{name} {version(name)}" for name in WORKING)
        wanted = " ".join(f"'{name}{bounds}'" for name, bounds in WORKING.items())
        sys.exit(
            f"goodtok cannot run on SLURM with {installed}: the plugin lacks {', '.join(missing)}."
            f" Install versions that work: {sys.executable} -m pip install {wanted}"
        )
