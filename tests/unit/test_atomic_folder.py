"""An interruption leaves the old result or the new one."""

import os
import sys
from pathlib import Path

import pytest
from support import write

from goodtok import files
from goodtok.artifacts.owned import LISTING, owned_folder
from goodtok.errors import InputError

OLD = {"config.json": "old", "weights/head": "old", "shard-2": "old"}
NEW = {"config.json": "new", "model.safetensors": "new", "adapter/weights": "new"}


def export(folder, result):
    with owned_folder(folder) as draft:
        for name, text in result.items():
            write(draft / name, text)


def contents(folder):
    return {name: (folder / name).read_text() for name in files.files_in(folder) if name != LISTING}


@pytest.mark.parametrize("mine", [{}, {"notes.md": "mine"}, {".git/HEAD": "mine"}])
@pytest.mark.parametrize("swaps", [True, False])
def test_an_interruption_at_any_call_leaves_one_whole_result(tmp_path, monkeypatch, mine, swaps):
    if not swaps:
        monkeypatch.setattr(files, "RENAME_EXCHANGE", -1)
    seen, left = [], 0

    def interrupt(_frame, event, function):
        nonlocal left
        writes = event == "c_call" and function in (os.replace, os.rename, os.unlink, os.link, os.fsync)
        if writes and (left := left - 1) == 0:
            raise KeyboardInterrupt

    while left <= 0:
        export(folder := tmp_path / str(len(seen)), OLD)
        for name, text in mine.items():
            write(folder / name, text)
        left = len(seen) + 1
        sys.setprofile(interrupt)
        try:
            export(folder, NEW)
        except KeyboardInterrupt:
            pass
        finally:
            sys.setprofile(None)
        seen.append(contents(folder))
        export(folder, NEW)
        assert contents(folder) == NEW | mine
    assert seen[0] == OLD | mine and seen[-1] == NEW | mine
    assert all(found in (OLD | mine, NEW | mine) for found in seen)
    assert not list(tmp_path.glob(".*"))


def test_the_current_folder_and_a_link_stay_what_they_are(tmp_path, monkeypatch):
    export(tmp_path / "real", OLD)
    (tmp_path / "link").symlink_to("real")
    export(tmp_path / "link", NEW)
    assert (tmp_path / "link").is_symlink() and contents(tmp_path / "real") == NEW
    monkeypatch.chdir(tmp_path / "real")
    export(Path(), OLD)
    assert contents(Path()) == OLD


def test_of_two_writers_the_earlier_fails(tmp_path):
    with pytest.raises(InputError, match="another command"), owned_folder(tmp_path / "model") as draft:
        write(draft / "config.json", "old")
        export(tmp_path / "model", NEW)
        write(draft / "shard-2", "old")
    assert contents(tmp_path / "model") == NEW
