"""Open a pack that may come from anyone. Every name, size and checksum is checked before it is used."""

import hashlib
import json
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

from pydantic import NonNegativeInt, StringConstraints

from goodtok.archives import DECOMPRESSION_ERRORS
from goodtok.config.base import Settings
from goodtok.config.catalog import FIRST_RELEASE, Sha256
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.packs import contents
from goodtok.packs.configs import checked_grid
from goodtok.packs.contents import CONFIG, CRATE, MANIFEST, PACK_FORMAT, README, files_of
from goodtok.study.jobs import Jobs
from goodtok.study.upgrade import language_of, upgrade_pack_config

Digest = Annotated[str, StringConstraints(pattern="^[0-9a-f]{20}$")]


class Stamp(Settings):
    format: Literal[1]
    output: str
    settings: Digest
    making: Digest
    inputs: list[Digest | None]
    pack: None
    release: str | None = None


class PackedJob(Settings):
    stamp: Stamp
    files: list[str]


class Member(Settings):
    sha256: Sha256
    bytes: NonNegativeInt


class Manifest(Settings):
    format: int
    goodtok: str
    jobs: dict[str, PackedJob]
    files: dict[str, Member]
    checksum: str


class Pack:
    def __init__(self, path: Path, archive: zipfile.ZipFile) -> None:
        self.path, self._archive = path, archive
        members = [member for member in archive.infolist() if not member.is_dir()]
        self._check_sizes(members)
        self.manifest = self._read_manifest()
        # Two packs may have the same file name.
        self.identifier = self.manifest.checksum[:8]
        self.name = f"{path.name} ({self.identifier})"
        self._check_members(members)
        with self._blaming(CONFIG):
            self.config = json.loads(b"".join(self.chunks(CONFIG)))
            self.languages = set(map(language_of, self.manifest.jobs))
            if self.manifest.goodtok == FIRST_RELEASE:
                upgrade_pack_config(self.config, self.languages)
            jobs = Jobs(checked_grid(self.config))
        with self._blaming(MANIFEST):
            allowed = {CONFIG, CRATE, README}
            for output, packed in self.manifest.jobs.items():
                if (job := jobs.find(output)) is None or job.settings_digest != packed.stamp.settings:
                    raise InputError(f"{output} is no result of the pack's config")
                if foreign := {*packed.files} - ({*files_of(job)} & self.manifest.files.keys()):
                    raise InputError(f"{min(foreign)} is no file of {output}")
                allowed.update(packed.files)
            if foreign := self.manifest.files.keys() ^ allowed:
                raise InputError(f"{min(foreign)} must not be in a pack, or is lacking")

    def chunks(self, name: str) -> Iterator[bytes]:
        """The content is only right if this runs to its end."""
        digest = hashlib.sha256()
        with self._blaming(name), self._archive.open(name) as member:
            while chunk := member.read(2**20):
                digest.update(chunk)
                yield chunk
            if digest.hexdigest() != self.manifest.files[name].sha256:
                raise InputError("it does not have its checksum, so it was damaged or edited")

    def _check_sizes(self, members: list[zipfile.ZipInfo]) -> None:
        """zipfile reads no more of a member than the size that is stated here."""
        for member in members:
            is_weights = member.filename.endswith(".safetensors")
            limit = contents.MAX_WEIGHT_BYTES if is_weights else contents.MAX_FILE_BYTES
            if member.file_size > limit:
                raise InputError(
                    f"{self.path}: {member.filename} unpacks to more than the limit of {limit:,} bytes"
                )
        if sum(member.file_size for member in members) > contents.MAX_BYTES:
            raise InputError(f"{self.path} unpacks to more than the limit of {contents.MAX_BYTES:,} bytes")

    def _read_manifest(self) -> Manifest:
        if MANIFEST not in self._archive.namelist():
            raise InputError(f"{self.path} is no goodtok pack: it holds no {MANIFEST}")
        with self._blaming(MANIFEST):
            values = json.loads(self._archive.read(MANIFEST))
            if not isinstance(values, dict) or values.get("format") != PACK_FORMAT:
                raise InputError(
                    f"this goodtok reads packs of format version {PACK_FORMAT}; a later one may read this"
                )
            manifest = Manifest.parse(values)
            if values.pop("checksum") != json_digest(values):
                raise InputError("it does not have its checksum, so it was damaged or edited")
        return manifest

    def _check_members(self, members: list[zipfile.ZipInfo]) -> None:
        found = Counter(member.filename for member in members)
        listed = Counter([*self.manifest.files, MANIFEST])
        if extra := found - listed:
            raise InputError(f"{self.path}: {min(extra)} was added to the pack")
        if lacking := listed - found:
            raise InputError(f"{self.path}: {min(lacking)} was removed from the pack")

    @contextmanager
    def _blaming(self, name: str) -> Iterator[None]:
        try:
            yield
        except (
            InputError,
            KeyError,
            ValueError,
            RuntimeError,
            zipfile.BadZipFile,
            *DECOMPRESSION_ERRORS,
        ) as error:
            known = str(error).startswith(f"{self.path}: ")
            raise InputError(str(error) if known else f"{self.path}: {name}: {error}") from None


@contextmanager
def opened_pack(path: Path) -> Iterator[Pack]:
    try:
        archive = zipfile.ZipFile(path)
    except zipfile.BadZipFile as error:
        raise InputError(f"{path} is damaged, or is no pack: {error}") from None
    with archive:
        yield Pack(path, archive)
