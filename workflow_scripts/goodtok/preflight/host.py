"""What the submitting host can tell: inputs, addresses, disk and locks."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile

from goodtok import paths
from goodtok.errors import InputError, first_of
from goodtok.locks import is_locked, try_lock
from goodtok.preflight.findings import Finding
from goodtok.sources import pins
from goodtok.sources.download import look_at
from goodtok.sources.fetch import Access, explaining_a_missing
from goodtok.sources.hub import look_for_checkpoint
from goodtok.sources.store import RESOURCES
from goodtok.sources.wikimedia import look_for_dump
from goodtok.study.costs import DOWNLOADS, Estimate
from goodtok.study.downloads import Downloads
from goodtok.study.wanted import access_of, is_at_hand

REQUESTS_AT_ONCE = 16


def findings(downloads: Downloads) -> list[Finding]:
    checks = (own_inputs, downloads_to_come, changed_downloads, disk)
    return [*(finding for check in checks for finding in check(downloads)), locks()]


def own_inputs(downloads: Downloads) -> Iterator[Finding]:
    inputs = {
        given.path: given for job in downloads.standing.remaining() for given in job.inputs if given.is_own
    }
    missing = [given for given in inputs.values() if not Path(given.path).exists()]
    for one in missing:
        yield Finding("FAILED", "Input", f"{one.path} does not exist. Put it there, or correct {one.origin}")
    if inputs and not missing:
        yield Finding("ok", "Inputs", f"all {len(inputs)} files and folders of your own are there")


def downloads_to_come(downloads: Downloads) -> Iterator[Finding]:
    access, needed = access_of(downloads), downloads.needed()
    for path in (manual := downloads.missing_manual(needed)):
        place = Path(paths.MANUAL, path.removeprefix("resources/")).absolute()
        yield Finding("FAILED", "Manual download", f"{downloads.files[path][0].manual} Put it at {place}")
    wanted = [path for path in needed if path not in manual and not is_at_hand(path, downloads)]
    by_origin = defaultdict(list)
    for path in wanted:
        by_origin[_origin(path, downloads)].append(path)

    def first_fault(files: list[str]) -> str:
        return next(filter(None, (_fault(path, downloads, access) for path in files)), "")

    with ThreadPoolExecutor(REQUESTS_AT_ONCE) as pool:
        faults = dict(zip(by_origin, pool.map(first_fault, by_origin.values()), strict=True))
    for origin in filter(faults.get, faults):
        copies = first_of([path.removeprefix("resources/") for path in by_origin[origin]], 3)
        remedy = (
            f"If its address is wrong, correct the config. Or set `mirror` to a folder that holds {copies}."
            " `plan` writes a script that fills one on another machine"
        )
        yield Finding("FAILED", origin, f"{faults[origin].rstrip('.')}. {remedy}")
    answering = sum(len(files) for origin, files in by_origin.items() if not faults[origin])
    at_hand = len(needed) - len(manual) - len(wanted)
    if at_hand or answering:
        yield Finding(
            "ok", "Downloads", f"{at_hand} are at hand, and the addresses of {answering} more answer"
        )


def changed_downloads(downloads: Downloads) -> Iterator[Finding]:
    return (Finding("warning", "Download", text) for text in downloads.differences())


def _origin(path: str, downloads: Downloads) -> str:
    if path in downloads.checkpoints:
        return f"Hub model {downloads.checkpoints[path][0].hub}"
    if path in downloads.dumps:
        return f"Dump of {downloads.dumps[path].wiki}"
    return f"Download into {downloads.files[path][0].folder}"


def _fault(path: str, downloads: Downloads, access: Access) -> str:
    try:
        if path in downloads.checkpoints:
            look_for_checkpoint(*downloads.checkpoints[path])
        elif corpus := downloads.dumps.get(path):
            look_for_dump(
                downloads.layout.catalog.sources[corpus.source], str(corpus.wiki), corpus.dump, access
            )
        else:
            source, file = downloads.files[path]
            if not (url := pins.address_of(source, file)):
                return f"{file} has no URL"
            with explaining_a_missing(file):
                look_at(url, access.contact)
    except InputError as error:
        return str(error)
    return ""


def disk(downloads: Downloads) -> Iterator[Finding]:
    """resources/ and results/ may be links to different disks."""
    try:
        costs = [cost for cost in Estimate(downloads.layout.grid).costs() if not cost.done]
    except InputError:
        yield Finding("warning", "Disk", "not checked, since its size depends on the missing inputs")
        return
    folders: dict[int, Path] = {}
    needed: dict[int, float] = defaultdict(float)
    for cost in costs:
        folder = RESOURCES if cost.label == DOWNLOADS else Path("results")
        folder = (folder if folder.exists() else Path()).resolve()
        folders[device := folder.stat().st_dev] = folder
        needed[device] += cost.work.disk
    for device, folder in folders.items():
        free = shutil.disk_usage(folder).free
        text = (
            f"`plan` expects {needed[device] / 1e9:,.1f} GB more, and {folder} has {free / 1e9:,.1f} GB free"
        )
        if free < needed[device]:
            yield Finding(
                "FAILED", "Disk", f"{text}. Free some, select less, or choose another with --directory"
            )
        else:
            yield Finding("ok", "Disk", f"{text}. A quota of your own may be lower")


def locks() -> Finding:
    with NamedTemporaryFile("w", dir=".", prefix=".lock-test-") as file:
        try:
            if try_lock(file) and is_locked(Path(file.name)):
                return Finding("ok", "File locks", "they work")
            fault = "a locked file can be locked again"
        except OSError as error:
            fault = str(error.strerror)
    return Finding("FAILED", "File locks", f"{fault}. Put the study on another file system, with --directory")
