"""The checksums and commits that goodtok knows beforehand."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from goodtok.config.catalog import Checkpoint, Source


class HubPin(NamedTuple):
    commit: str | None
    sha256: dict[str, str]


@cache
def known() -> dict[str, Any]:
    return YAML(typ="safe").load(Path(__file__).with_suffix(".yaml"))


def of_file(source: Source, file: str) -> str | None:
    """None also if the config states a checksum, which overrules ours."""
    if file in source.sha256 or source.packed_name(file) != file:
        return None
    return known()["sources"].get((source.url or "").rstrip("/"), {}).get(source.remote_names.get(file, file))


def address_of(source: Source, file: str) -> str | None:
    url = (source.url or "").rstrip("/")
    if commit := known()["tags"].get(url):
        source = source.changed({"url": f"{url.rpartition('/')[0]}/{commit}"})
    return source.url_of(file)


def checksum_of(source: Source, file: str) -> str | None:
    return source.sha256.get(file) or of_file(source, file)


def of_checkpoint(row: Checkpoint) -> HubPin:
    pin = known()["hub"].get(row.hub, {})
    if row.revision not in ("main", pin.get("commit")):
        pin = {}
    return HubPin(pin.get("commit"), pin.get("sha256", {}))
