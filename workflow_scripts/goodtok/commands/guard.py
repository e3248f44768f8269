"""Around every command: goodtok replaces only what it wrote, and a result appears whole or not at all."""

import logging
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import wraps
from pathlib import Path
from typing import Any

from goodtok.artifacts import owned
from goodtok.commands.outputs import Files, Folder, outputs_of
from goodtok.commands.protected import Inputs, is_study_result, refuse_part_of_another
from goodtok.errors import InputError
from goodtok.files import OPEN_STREAMS, appearing_together, atomic_folder, read_json

# Of the single files that commands have written to a folder, where they could be taken for the user's.
SINGLE_FILES = owned.listing_of("outputs")


def guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def run(**given: Any) -> None:
        outputs = outputs_of(command.__name__, given)
        inputs = Inputs({name: value for name, value in given.items() if name not in (*outputs, "states")})
        _check_log(inputs)
        with ExitStack() as stack:
            for name, written in outputs.items():
                if isinstance(written, Files):
                    stack.enter_context(_guarded_files(given[name], written, inputs, f"--{name}"))
                elif isinstance(written, Folder):
                    given[name] = stack.enter_context(_guarded_folder(given[name], written, inputs))
                else:
                    refuse_part_of_another(given[name], "the study's folder")
            command(**given)

    return run


def _check_log(inputs: Inputs) -> None:
    log = logging.getLogger("goodtok")
    for handler in log.handlers:
        if isinstance(handler, logging.FileHandler):
            try:
                inputs.refuse(Path(handler.baseFilename), "--log", may_lie_in_model=True)
            except InputError:
                log.removeHandler(handler)  # The refusal itself would be written there.
                raise


@contextmanager
def _guarded_files(named: Path, written: Files, inputs: Inputs, option: str) -> Iterator[None]:
    if str(named).startswith(OPEN_STREAMS):
        yield
        return
    files, listed = written.files(named), []
    for file in files:
        is_own = owned.is_own(file, SINGLE_FILES)
        inputs.refuse(file, option, may_lie_in_model=is_own)
        refuse_part_of_another(file, option, allowed=written.of_a_run)
        is_a_runs = file.name in written.of_a_run and (file.parent / "predictions").is_dir()
        is_unnamed = file != named and not (written.recognises_own or is_a_runs or is_study_result(file))
        if is_unnamed and file.exists() and not is_own:
            raise owned.not_ours(file)
        if is_unnamed or inputs.has_model_around(file):
            listed.append(file)
    before = _versions(listed)
    try:
        with appearing_together(files if len(files) > 1 else []):
            yield
    finally:
        for file, _ in _versions(listed).items() - before.items():
            owned.add_to_listing(file, SINGLE_FILES)


def _versions(files: list[Path]) -> dict[Path, int]:
    """A file that is written anew gets another inode."""
    return {file: file.stat().st_ino for file in files if file.is_file()}


@contextmanager
def _guarded_folder(folder: Path, written: Folder, inputs: Inputs) -> Iterator[Path]:
    """Yields the folder that the command is to fill. What can be refused before the work is refused now."""
    parts = sorted({file for pattern in written.parts for file in folder.glob(pattern) if file.is_file()})
    names = [str(file.relative_to(folder)) for file in parts]
    listing = owned.LISTING if written.published_by == "listing" else owned.listing_of(written.kind)
    listed = owned.listed(folder, listing)
    inputs.refuse(folder, "--output")
    for name in names:
        inputs.refuse(folder / name, "--output", may_lie_in_model=name in listed)
    refuse_part_of_another(folder, "--output")
    is_home = bool(
        written.home and is_study_result(folder) and folder.match(re.sub(r"{\w+}", "*", written.home))
    )
    is_own = is_home or (written.published_by == "training" and _was_trained(folder, written.kind))
    if not is_own and (others := sorted({*names} - listed.keys())):
        raise InputError(
            f"--output {folder} holds {others[0]}, which this command did not write. It would be replaced, or"
            " be taken for a part of the result. Move it, or choose another folder"
        )
    if written.published_by != "guard":
        yield folder
        return
    with (
        atomic_folder(folder, stale=names)
        if is_home
        else owned.owned_folder(folder, listing=listing) as draft,
        _called(draft, folder),
    ):
        yield draft


def _was_trained(folder: Path, kind: str) -> bool:
    """An export has a copy of its model's provenance."""
    file = folder / "provenance.json"
    record = read_json(file) if file.is_file() and not (folder / owned.LISTING).exists() else None
    return isinstance(record, dict) and record.get("kind") == kind


@contextmanager
def _called(draft: Path, folder: Path) -> Iterator[None]:
    """Messages name the folder that the user knows."""
    make_record = logging.getLogRecordFactory()

    def renamed(*arguments: Any, **keywords: Any) -> logging.LogRecord:
        record = make_record(*arguments, **keywords)
        if str(draft) in (message := record.getMessage()):
            record.msg, record.args = message.replace(str(draft), str(folder)), ()
        return record

    logging.setLogRecordFactory(renamed)
    try:
        yield
    except InputError as error:
        error.args = (str(error).replace(str(draft), str(folder)),)
        raise
    finally:
        logging.setLogRecordFactory(make_record)
