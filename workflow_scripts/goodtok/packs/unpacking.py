"""Make a study from packs, or add packs to one. Nothing is changed unless all of them fit."""

import os
import shlex
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from goodtok import paths
from goodtok.digests import remembered_digest
from goodtok.errors import InputError, first_of
from goodtok.files import atomic_file, files_in, move_in, write_json
from goodtok.packs.configs import Values, joined_selection, lacking_rows
from goodtok.packs.contents import CRATE, README
from goodtok.packs.reading import Pack, opened_pack
from goodtok.study.config import COMPLETE, config_files, merge, merged_config, parse_config
from goodtok.study.grid import Grid
from goodtok.study.job import Job
from goodtok.study.jobs import Jobs
from goodtok.study.recorded import SELECTION, recorded_config
from goodtok.study.stamps import read_stamp
from goodtok.study.upgrade import is_older, language_of, stamps_here, study_record

# Two equal results differ in these: in their times and devices.
INCIDENTAL = ("provenance.json",)
HEADING = "# Written by goodtok unpack. Edit it as you would any config.\n"


class Result(NamedTuple):
    """What the study has of a job, or will have."""

    owner: str
    stamp: dict[str, Any] | None
    digests: dict[str, str]


def unpack(files: Sequence[Path], folder: Path, skipped_endings: tuple[str, ...] = ()) -> str:
    """Returns a summary for the user."""
    folder = folder.absolute()
    nearest = next(place for place in (folder, *folder.parents) if place.exists())
    with ExitStack() as stack:
        packs = [stack.enter_context(opened_pack(file)) for file in files]
        draft = Path(stack.enter_context(TemporaryDirectory(dir=nearest, prefix=".unpacking-")))
        with chdir(folder if folder.exists() else draft):
            own, is_users = _own_config()
            config, added = own or packs[0].config, dict[str, Any]()
            for pack in packs:
                added = merge(added, rows := lacking_rows(config, pack.config))
                config = merge(config, rows) | joined_selection(config, pack.config)
            _draft_record(packs, config, draft)
            _draft_results(packs, Jobs(Grid(parse_config(config))), draft, skipped_endings)
            _draft_config(config, added, is_users, draft)
        move_in(draft, folder, sorted(files_in(draft), key=lambda name: not name.startswith(paths.STAMPS)))
    unselected = [
        f"{key}=[{','.join(map(str, config[key]))}]"
        for key in SELECTION
        if is_users and len(config[key]) > len(own[key])
    ]
    summary = f"Unpacked {', '.join(pack.name for pack in packs)} into {folder}."
    if unselected:
        summary += " Its own config is as it was. To select the new results too, use"
        summary += f" --config {shlex.join(unselected)}"
    return summary


def _own_config() -> tuple[Values, bool]:
    """That of the current folder, if it is a study, and whether a user wrote it."""
    file = Path(paths.STUDY_CONFIG)
    if file.exists() and file.read_text(encoding="utf-8-sig").startswith(HEADING):
        return merged_config(config_files()), False
    if file.exists() or Path(paths.STATES).exists() or Path(paths.RECORDED_CONFIG).exists():
        return recorded_config().merged, True
    return {}, False


def _draft_record(packs: list[Pack], config: Values, draft: Path) -> None:
    """A language takes on an older pack's release, unless it has, or gets, results of this one."""
    made_with = [
        (code, row.get("made_with"))
        for pack in packs
        for code, row in pack.config["catalog"]["languages"].items()
        if code in pack.languages
    ]
    current = {code for code, release in made_with if not release}
    current |= {language_of(stamp["output"]) for stamp in stamps_here() if not is_older(stamp)}
    older = {code: release for code, release in made_with if code not in current}
    for code, release in older.items():
        config["catalog"]["languages"][code]["made_with"] = release
    record = study_record()
    record.model_copy(update={"made_with": record.made_with | older}).save(draft)


def _draft_results(packs: list[Pack], jobs: Jobs, draft: Path, skipped_endings: tuple[str, ...]) -> None:
    results, clashes, wanted = dict[str, Result](), [], dict[str, Pack]()
    for pack in packs:
        for output, packed in pack.manifest.jobs.items():
            stamp = packed.stamp.model_dump() | {"pack": pack.name}
            new = Result(pack.name, stamp, {name: pack.manifest.files[name].sha256 for name in packed.files})
            if (job := jobs.find(output)) is None or job.settings_digest != stamp["settings"]:
                clashes.append(f"{_named(output)} has other settings in {pack.name} than in the study")
                continue
            known = results.get(output) or _present_result(job, packed.files)
            if _differ(known, new):
                clashes.append(f"{_named(output)} differs between {known.owner} and {pack.name}")
            # A result that was made here is whole, and stays the study's own.
            elif not known.digests or (known.stamp or {}).get("pack"):
                wanted |= dict.fromkeys(new.digests.keys() - known.digests.keys(), pack)
                if not known.stamp or (new.digests and not known.digests):
                    write_json(draft / paths.stamp_file(output), stamp)
                    known = new
                results[output] = known._replace(digests=new.digests | known.digests)
    if clashes:
        clashes = sorted(set(clashes), key=lambda clash: (not clash.startswith("results/runs"), clash))
        raise InputError(
            f"two different results cannot be merged, so nothing was changed: {first_of(clashes, 5)}"
        )
    size = sum(pack.manifest.files[name].bytes for name, pack in wanted.items())
    if size > shutil.disk_usage(draft).free:
        raise InputError(f"the disk has no room for the {size:,} bytes to unpack")
    for pack in packs:
        descriptions = {name: f"{paths.PACKS}/{pack.identifier}/{name}" for name in (README, CRATE)}
        for name in (name for name in pack.manifest.files if not name.endswith(skipped_endings)):
            place = descriptions.get(name) or (name if wanted.get(name) is pack else None)
            _copy(pack.chunks(name), draft / place if place else None)


def _present_result(job: Job, files: list[str]) -> Result:
    present = [name for name in files if Path(name).exists()] if job.marker.exists() else []
    return Result(
        "the study", read_stamp(job.output), {name: remembered_digest(Path(name)) for name in present}
    )


def _differ(first: Result, second: Result) -> bool:
    shared = (name for name in first.digests.keys() & second.digests.keys() if not name.endswith(INCIDENTAL))
    if any(first.digests[name] != second.digests[name] for name in shared):
        return True
    made_from = [
        (result.stamp["settings"], result.stamp["inputs"]) for result in (first, second) if result.stamp
    ]
    return made_from[0] != made_from[-1]


def _named(output: str) -> str:
    return str(Path(output).parent) if output.startswith("results/runs/") else output


def _copy(chunks: Iterator[bytes], place: Path | None) -> None:
    """Without a place, the file is only checked."""
    if place:
        place.parent.mkdir(parents=True, exist_ok=True)
    with (place or Path(os.devnull)).open("wb") as file:
        file.writelines(chunks)


def _draft_config(config: Values, added: Values, is_users: bool, draft: Path) -> None:
    """A config that a user wrote stays as it is, and the rows that it lacks go beside it."""
    file, yaml = Path(paths.PACKS_CONFIG if is_users else paths.STUDY_CONFIG), YAML()
    if is_users and not added:
        return
    values = yaml.load(file) if file.exists() else {} if is_users else {COMPLETE: True, **config}
    _update(values, added if is_users else added | {key: config[key] for key in SELECTION})
    heading = "" if file.exists() else HEADING
    with atomic_file(draft / file) as stream:
        stream.write(heading)
        yaml.dump(values, stream)


def _update(values: Values, changes: Values) -> None:
    """In place, which keeps the comments of a file that was read."""
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(values.get(key), dict):
            _update(values[key], value)
        else:
            values[key] = value
