"""The page that says what a selection costs, before anything is submitted."""

import os
import shutil
from pathlib import Path

from goodtok.artifacts.render.markup import Table, markdown
from goodtok.cluster.gpus import installed_cards
from goodtok.files import text_output
from goodtok.study import costs, forecast, sizes
from goodtok.study.costs import Cost, Estimate
from goodtok.study.grid import Grid
from goodtok.study.spent import amount
from goodtok.study.stages import FINETUNING, STAGES
from goodtok.study.wanted import LIST, SCRIPT, Wanted, still_wanted, write_list
from goodtok.tasks import TASKS

LABELS = list(dict.fromkeys([costs.DOWNLOADS, *(stage.label for stage in STAGES)]))
COLUMNS = ("Jobs", "Done", "Stale", "GPU hours", "CPU hours", "Disk (GB)")


def write_plan(grid: Grid, output: Path | None) -> str:
    """Returns what to show. Where a file holds the long list of downloads, that is left out."""
    estimate = Estimate(grid)
    page, wanted = _page(estimate), list(still_wanted(estimate.downloads))
    listing = _listing([one for one in wanted if one.kind != "manual"])
    if not output:
        return page + listing
    write_list(wanted)
    if listing:
        page += (
            f"\n## Without a network\n\nThe end of `{output}` lists the downloads to come, and so does"
            f" `{LIST}`. Copy that file and `{SCRIPT}` to a machine with a network, and run"
            f" `sh {SCRIPT.name} FOLDER` there. Bring the folder back, and set `mirror` to it.\n"
        )
    with text_output(output) as file:
        file.write(page + listing)
    return page


def _listing(wanted: list[Wanted]) -> str:
    if not wanted:
        return ""
    notes = {
        "file": "no checksum is known",
        "dump": "checked against the SHA-1 that is published with it",
        "hub": "a folder, whose files the hub names when they are fetched",
    }
    entries = (
        f"    {one.place}\n      {one.address}\n"
        f"      {f'sha256 {one.sha256}' if one.sha256 else notes[one.kind]}\n"
        for one in wanted
    )
    return f"\n## Downloads to come\n\nEach has its place in a mirror, and its address.\n\n{''.join(entries)}"


def _page(estimate: Estimate) -> str:
    grid = estimate.grid
    jobs = list(estimate.costs())
    stages = {label: [job for job in jobs if job.label == label] for label in LABELS}
    languages = {code: [job for job in jobs if job.language == code] for code in grid.config.languages}
    sections = {
        "By stage": _table(
            "Stage",
            stages | {"Total": jobs},
            "Hours and disk are what is still to come." + _range(estimate, jobs),
        ),
        "On this machine": _here(estimate),
        "By language": _table(
            "Language", languages, "Downloads and segmenters are shared, and not counted here."
        ),
        "Manual downloads": _manual(estimate),
        "Downloads that differ": "".join(f"    {text}\n" for text in estimate.downloads.differences()),
        "Assumptions": _assumptions(estimate, jobs),
    }
    return "# Plan\n" + "".join(f"\n## {heading}\n\n{text}" for heading, text in sections.items() if text)


def _table(heading: str, groups: dict[str, list[Cost]], caption: str) -> str:
    rows = []
    for name, jobs in groups.items():
        left = [job for job in jobs if not job.done]
        counts = (len(jobs), len(jobs) - len(left), sum(job.stale for job in jobs))
        amounts = (
            sum(job.work.gpu_seconds for job in left) / 3600,
            sum(job.work.cpu_seconds for job in left) / 3600,
            sum(job.work.disk for job in left) / 1e9,
        )
        if jobs:
            rows.append([name, *(f"{count:,}" for count in counts), *map(amount, amounts)])
    return markdown(Table(caption, [heading], COLUMNS, [rows]))


def _range(estimate: Estimate, jobs: list[Cost]) -> str:
    unit, field = ("CPU", "cpu_seconds") if estimate.forecast.on_cpu else ("GPU", "gpu_seconds")
    runs = [job for job in jobs if job.label == FINETUNING.label and not job.done]
    most = sum(getattr(job.work, field) for job in runs) / 3600
    least = sum(getattr(job.work, field) * job.work.shortest for job in runs) / 3600
    if least == most:
        return ""
    return (
        f" Fine-tuning takes from {amount(least)} {unit} hours, if every run stops as early as its recipe"
        f" allows, to {amount(most)}, if none does. The tables give the upper end."
    )


def _here(estimate: Estimate) -> str:
    """Not on a cluster's login node, where nothing trains."""
    if installed_cards() or shutil.which("sbatch"):
        return ""
    cores = len(os.sched_getaffinity(0))
    jobs = [job for job in estimate.costs(cores_without_gpu=cores) if not job.done]
    hours = 0.0
    for label in LABELS:
        own = [job for job in jobs if job.label == label]
        longest = max((job.work.cpu_seconds / min(job.work.cores, cores) for job in own), default=0)
        hours += max(longest, sum(job.work.cpu_seconds for job in own) / cores) / 3600
    if not hours:
        return ""
    return (
        f"This machine has no GPU. With `--cores {cores}`, the work takes about {amount(hours)} hours"
        f" here, and {amount(sum(job.work.cpu_seconds for job in jobs) / 3600)} CPU hours.\n"
    )


def _manual(estimate: Estimate) -> str:
    missing = estimate.downloads.missing_manual(estimate.downloads.needed())
    lines = estimate.downloads.instructions(missing).splitlines() if missing else []
    inputs = (given for job in estimate.remaining for given in job.inputs if given.is_unpacked)
    lacking = sorted(
        {f"  {given.path}, for {given.origin}" for given in inputs if not Path(given.path).exists()}
    )
    if lacking:
        lines += ["The work to come needs these files, which no pack held:", *lacking]
    return "".join(f"    {line}\n" for line in lines) or "None is missing.\n"


def _assumptions(estimate: Estimate, jobs: list[Cost]) -> str:
    timed_by = [job.work.timed_by for job in jobs if job.trains and job.work.cpu_seconds and not job.done]
    measured, autotuned, timing = timed_by.count("jobs"), timed_by.count("autotuning"), estimate.forecast
    datasets = {(cell.language, cell.task): estimate.sizes.data(cell).is_read for cell in timing.cells}
    mirrored = [
        path
        for path in estimate.downloads.needed()
        if estimate.sizes.in_mirror(path) and not Path(path).exists()
    ]
    speeds = timing.speeds
    tokens = ", ".join(f"{task.typical_tokens} in {name}" for name, task in TASKS.items())
    notes = [
        measured
        and f"{measured} of the {len(timed_by)} training jobs to come are timed by finished jobs of their"
        f" kind, so their hours are hours of this device: {timing.device}.",
        timing.autotuned
        and autotuned
        and f"{autotuned} of the {len(timed_by)} training jobs to come are timed by autotuning, so"
        f" their hours are hours of this device: {timing.autotuned.device}.",
        "" in timed_by
        and f"Where nothing has timed a job, it has the speed of {speeds.device}, scaled from BERT-base to"
        f" its model: {speeds.everything:,} tokens a second from scratch, {speeds.embeddings:,} for new"
        f" embeddings, {speeds.finetuning:,} in fine-tuning and {speeds.prediction:,} in scoring. A step of"
        f" fine-tuning takes at least {speeds.shortest_step * 1000:.0f} ms, and a job"
        f" {speeds.start_up:.0f} seconds to start."
        + (
            "" if timing.on_cpu else " On your GPU, `check` measures its own speeds, which `plan` then takes."
        ),
        datasets
        and f"{sum(datasets.values())} of the {len(datasets)} datasets are at hand, and give their own"
        " sizes and lengths.",
        not all(datasets.values())
        and f"A dataset that is not at hand counts these tokens in an example: {tokens}. One of unknown size"
        f" counts {sizes.EXAMPLES['train']:,} examples. Run `fetch` first for a closer figure.",
        f"A Wikipedia has {sizes.WORDS_PER_DUMP_BYTE} words for each byte of its dump. Before the download,"
        f" it has {sizes.GROWTH_SINCE_PAPER} times the paper's words, or else"
        f" {sizes.WIKIPEDIA_WORDS / 1e6:.0f} million. A core extracts and segments {forecast.CORPUS_SPEED:,}"
        f" words a second and tokenizes {forecast.TOKENIZER_SPEED:,}. An epoch of a segmenter takes"
        f" {forecast.SEGMENTER_EPOCH_SECONDS} seconds.",
        "CPU hours include the cores of training jobs. Waiting in the queue is not counted.",
        f"A download of weights counts {costs.ENCODER_BYTES / 1e6:.0f} MB, and a small one"
        f" {costs.SMALL_FILE_BYTES / 1e6:.0f} MB. While a job trains BERT-base, its checkpoints need up to"
        " 6 GB more.",
        mirrored and f"{len(mirrored)} downloads will be linked from the mirror, and take no disk.",
        "A job that is partly trained counts whole, and so does a stale one that may only need to link its"
        " result again. Scoring, tables and figures are left out; `--dry-run` lists exactly what would run.",
    ]
    return "".join(f"- {note}\n" for note in notes if note)
