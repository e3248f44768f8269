"""The config's account, partitions and limits, against what SLURM reports."""

import getpass
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from goodtok.cluster.allocation import parse_duration
from goodtok.cluster.requests import Need
from goodtok.cluster.slurm import cluster_of, default_partition, sbatch_options, slurm
from goodtok.config.schema import Cluster
from goodtok.errors import InputError, unknown
from goodtok.preflight.findings import Finding
from goodtok.study.downloads import Downloads
from goodtok.study.stages import STAGES


@dataclass
class Destination:
    """The jobs of one kind, "cpu" or "gpu", and where they go."""

    kind: str
    cluster: Cluster
    # By rule: what it needs, and the resources that Snakemake makes of that and of its own options.
    needs: dict[str, Need] = field(default_factory=dict)
    resources: dict[str, dict[str, Any]] = field(default_factory=dict)

    def options(self, rule: str, **changes: object) -> list[str]:
        resources = self.resources[rule] | changes
        return [*sbatch_options(resources), *shlex.split(str(resources.get("slurm_extra") or ""))]


def destinations(downloads: Downloads, resources: dict[str, dict[str, Any]]) -> list[Destination]:
    config, found = downloads.layout.grid.config, dict[str, Destination]()
    used = {job.stage for job in downloads.standing.remaining() if not job.is_copy}
    for stage in STAGES:
        if stage.need and stage in used:
            rule, need = stage.rule, stage.need(config.compute)
            kind = "gpu" if need.gpus and config.cluster.gpu != "none" else "cpu"
            place = found.setdefault(kind, Destination(kind, config.cluster))
            place.needs[rule], place.resources[rule] = need, resources[rule]
    return list(found.values())


def account(name: str | None) -> Finding:
    if not name:
        return Finding("ok", "Account", "none is set, so SLURM takes your default")
    try:
        query = ("list", "associations", f"user={getpass.getuser()}", "format=account")
        own = sorted(set(slurm("sacctmgr", "--noheader", "--parsable2", *query).split()))
    except InputError:
        own = []
    if own and name.lower() not in own:
        return Finding("FAILED", "Account", f"{unknown('account', name, own)}. Correct cluster.account")
    if not own:
        return Finding("warning", "Account", f"SLURM lists none of yours, so only sbatch can judge {name}")
    return Finding("ok", "Account", f"{name} is one of yours")


def limits(destination: Destination, known: dict[str, dict[str, dict[str, str]]]) -> Iterator[Finding]:
    """`known` has each cluster's partitions. After one kind of fault, SLURM would only repeat it."""
    kind = destination.kind
    minutes: dict[tuple[str, str], int] = {}
    for resources in destination.resources.values():
        cluster = cluster_of(resources)
        for name in str(resources.get("slurm_partition") or default_partition(known[cluster])).split(","):
            minutes[cluster, name] = max(minutes.get((cluster, name), 0), resources["runtime"])
    faults = [
        fault
        for (cluster, name), most in minutes.items()
        if (fault := _partition_fault(name, most, kind, known[cluster]))
    ]
    yield from (Finding("FAILED", "Partition", fault) for fault in faults)
    if faults:
        return
    refusals = {
        rule: refusal for rule in destination.needs if (refusal := _refusal(destination.options(rule)))
    }
    keys = "compute.corpus_threads" if kind == "cpu" else "cluster.gpu_type, gpu_constraint and gpu_option"
    for rule, refusal in refusals.items():
        asked = " ".join(destination.options(rule))
        remedy = f"Check cluster.{kind}_partition, account and max_memory_mb, and {keys}"
        yield Finding("FAILED", "Request", f"SLURM refuses {rule} ({asked}): {refusal}. {remedy}")
    if not refusals:
        names = ", ".join(name for _, name in minutes)
        text = f"SLURM accepts these jobs on {names}, for up to {max(minutes.values())} minutes"
        yield Finding("ok", "Partition", text)


def _partition_fault(name: str, minutes: int, kind: str, known: dict[str, dict[str, str]]) -> str:
    remedy = f"Set cluster.{kind}_partition to one that `sinfo` lists"
    if name not in known:
        return f"{unknown('partition', name, known) if name else 'SLURM has no default partition'}. {remedy}"
    if (state := known[name]["State"]) != "UP":
        return f"{name} is {state}. Wait for it, or change cluster.{kind}_partition"
    if 60 * minutes > (limit := parse_duration(known[name]["MaxTime"])):
        return (
            f"jobs ask for {minutes} minutes, but the time limit of {name} is {limit // 60:.0f}. Set"
            f" cluster.{kind}_minutes to {limit // 60:.0f}"
        )
    return ""


def _refusal(options: list[str]) -> str:
    try:
        slurm("sbatch", "--test-only", *options, "--wrap=true")
    except InputError as error:
        return str(error).removeprefix("sbatch failed: ")
    return ""
