"""All checks, in the order of the page."""

import sys
import time
from contextlib import ExitStack
from typing import Any

from goodtok.cluster.slurm import cluster_of, known_partitions, leave_allocation
from goodtok.config.recipes import Compute
from goodtok.errors import InputError
from goodtok.preflight import host, partitions
from goodtok.preflight.autotune import SUBJECT, try_speedups, workloads_to_come
from goodtok.preflight.findings import Finding, failures
from goodtok.preflight.machine import training_step
from goodtok.preflight.probes import Probe
from goodtok.study.downloads import Downloads
from goodtok.study.grid import Grid
from goodtok.study.jobs import Jobs
from goodtok.study.stages import FINETUNING
from goodtok.training.autotune.workload import Workload

Sections = dict[str, list[Finding]]
HOST = "On this host"


def check_machine(grid: Grid) -> Sections:
    downloads, config = Downloads(Jobs(grid)), grid.config
    findings = host.findings(downloads)
    if any(job.training for job in downloads.standing.remaining()):
        gpu = config.cluster.gpu
        findings.append(training_step(config.compute, 0, gpu != "required", gpu != "none"))
    if not failures({HOST: findings}):
        findings += try_speedups(workloads_to_come(downloads), config.compute)
    return {HOST: findings}


def check_cluster(grid: Grid, submission: dict[str, Any]) -> Sections:
    """`submission` says how Snakemake submits: its `python`, and each rule's `resources`."""
    downloads, config, resources = Downloads(Jobs(grid)), grid.config, submission["resources"]
    leave_allocation()
    try:
        known = {one: known_partitions(one) for one in set(map(cluster_of, resources.values()))}
    except InputError as error:
        text = f"{error}. Run this on a login node, or leave out --profile slurm"
        return {HOST: [*host.findings(downloads), Finding("FAILED", "SLURM", text)]}
    account = partitions.account(str(resources[FINETUNING.rule].get("slurm_account") or ""))
    sections: Sections = {HOST: []}
    probes, deadline = {}, time.monotonic() + 60 * config.cluster.check_minutes
    with ExitStack() as submitted:
        for destination in (destinations := partitions.destinations(downloads, resources)):
            findings = list(partitions.limits(destination, known))
            sections[heading := f"{destination.kind.upper()} jobs"] = findings
            if all(one.result != "FAILED" for one in findings):
                try:
                    probes[heading] = Probe(destination, config.compute, submission["python"])
                    submitted.callback(probes[heading].cancel)
                except InputError as error:
                    findings.append(Finding("FAILED", "Test job", f"{error}. Correct the config's `cluster`"))
        sections[HOST] = [*host.findings(downloads), account]
        for heading, probe in probes.items():
            print(f"Waiting for SLURM job {probe.job}, which tests the {heading}.", file=sys.stderr)
            sections[heading] += probe.findings(deadline)
    has_gpu = ("ok", "Training") in (one[:2] for one in sections.get("GPU jobs", ()))
    if has_gpu and not failures(sections) and (workloads := workloads_to_come(downloads)):
        gpus = next(destination for destination in destinations if destination.kind == "gpu")
        sections["GPU jobs"] += _autotune_job(gpus, config.compute, submission["python"], workloads)
    return sections


def _autotune_job(
    gpus: partitions.Destination, compute: Compute, python: str, workloads: list[Workload]
) -> list[Finding]:
    """It is long, so it comes last. Training does not depend on it, so it fails no check."""
    try:
        probe = Probe(gpus, compute, python, workloads)
    except InputError as error:
        return [Finding("warning", SUBJECT, f"{error}. The first training jobs will try the speed-ups")]
    print(
        f"All checks have passed. SLURM job {probe.job} now tries the speed-ups for {len(workloads)} kinds of"
        " training. If you stop it with Ctrl-C, the first training jobs do the rest.",
        file=sys.stderr,
    )
    try:
        found = probe.findings(time.monotonic() + 60 * gpus.cluster.check_minutes)
    finally:
        probe.cancel()
    return [one if one.result != "FAILED" else Finding("warning", SUBJECT, one.text) for one in found]
