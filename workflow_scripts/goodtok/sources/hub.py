"""Checkpoints from the Hugging Face hub. A revision is resolved once, for vocabulary and weights alike."""

import fnmatch
import logging
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from huggingface_hub import HfApi, get_hf_file_metadata, hf_hub_download, hf_hub_url, snapshot_download
from huggingface_hub.errors import (
    GatedRepoError,
    LocalEntryNotFoundError,
    RepositoryNotFoundError,
    RevisionNotFoundError,
)

from goodtok.config.catalog import Checkpoint
from goodtok.digests import remembered_digest
from goodtok.errors import InputError
from goodtok.files import read_json, write_json
from goodtok.paths import (
    CHAT_TEMPLATES,
    GENERATION_CONFIG,
    HUB_FOLDERS,
    MAKERS_FILES,
    OWN_ADAPTER,
    TOKENIZER_EXTRAS,
    TOKENIZER_FILES,
    TOKENIZER_PARTS,
    WEIGHT_INDEX,
    WEIGHT_SHARDS,
    hub_folder,
    tokenizer_files,
)
from goodtok.sources import differences, pins
from goodtok.sources.download import SHORT_TIMEOUT_SECONDS, TIMEOUT_SECONDS
from goodtok.sources.fetch import Access
from goodtok.sources.records import first_download, record, recorded
from goodtok.sources.store import RESOURCES, STORE, link
from goodtok.version import __version__

log = logging.getLogger(__name__)

CLIENT = {"goodtok": __version__}
MORE_TEMPLATES = "additional_chat_templates/*.jinja"
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
ADAPTER_FILES = tuple(f"{OWN_ADAPTER}/{name}" for name in ("adapter_config.json", "adapter.safetensors"))
# By part, patterns for all that `choose` may take.
CANDIDATES = {
    "tokenizer": (*TOKENIZER_PARTS, *MAKERS_FILES, *CHAT_TEMPLATES, MORE_TEMPLATES, "config.json"),
    "weights": ("config.json", *WEIGHTS, WEIGHT_INDEX, WEIGHT_SHARDS, GENERATION_CONFIG, *ADAPTER_FILES),
}


def fetch_checkpoint(row: Checkpoint, part: str, access: Access) -> None:
    """Fill the folder of a checkpoint's `part`: its "tokenizer" or its "weights"."""
    hub_id = str(row.hub)
    relative = hub_folder(hub_id, part)
    store = _store(row)
    if mirrored := access.in_mirror(relative):
        present = {file.relative_to(mirrored).as_posix(): file for file in mirrored.rglob("*")}
        commit = _mirrored_commit(row, mirrored)
        # Another study's resources/ serves as a mirror, and knows of files that it did not download.
        answers = (mirrored.parents[1] / store.relative_to(RESOURCES)).glob("*.json")
        listed = (name for one in map(read_json, answers) if one["commit"] == commit for name in one["files"])
        names = choose({*present, *listed}, part, mirrored)
    else:
        present = {}
        commit, available = _resolve(row)
        names = choose(available, part, hub_id)
    files = {name: present.get(name) or _stored(hub_id, name, str(commit), store) for name in names}
    place = RESOURCES / relative
    if place.exists():
        shutil.rmtree(place)
    for name, file in files.items():
        link(file, place / name)
    digests = {name: remembered_digest(file) for name, file in files.items()}
    if not commit and digests.items() <= (pin := pins.of_checkpoint(row)).sha256.items():
        commit = pin.commit
    record(
        place,
        hub=hub_id,
        revision=row.revision,
        commit=commit,
        licence=row.licence,
        sha256=digests,
        downloaded=not mirrored,
    )
    for difference in differences.of_checkpoint(row, part):
        log.warning("%s", difference)


def exact_revision(row: Checkpoint) -> str:
    """The commit that the study has had, or else the pinned one, or else what the row says."""
    if (answer := _answer_file(row)).exists():
        return read_json(answer)["commit"]
    for part in HUB_FOLDERS:
        first, _ = first_download(RESOURCES / hub_folder(str(row.hub), part))
        if first.get("commit") and (first["hub"], first["revision"]) == (row.hub, row.revision):
            return first["commit"]
    return pins.of_checkpoint(row).commit or row.revision


def cached_tokenizer(hub_id: str) -> Path:
    """A hub tokenizer's folder in the user's Hugging Face cache, for commands outside a study."""
    try:
        _, available = _look_up(hub_id, "main")
    except InputError:
        with suppress(LocalEntryNotFoundError):
            cached = Path(snapshot_download(hub_id, local_files_only=True, ignore_patterns="*"))
            if tokenizer_files([file.name for file in cached.iterdir()]):
                return cached
        raise
    files = [_download(hub_id, name, "main") for name in choose(available, "tokenizer", hub_id)]
    return files[0].parent


def _stored(hub_id: str, name: str, commit: str, store: Path) -> Path:
    if not (store / commit / name).exists():
        _download(hub_id, name, commit, local_dir=store / commit)
    return store / commit / name


def _mirrored_commit(row: Checkpoint, folder: Path) -> str | None:
    """A mirror's folder is named without owner or revision, so they are checked where it records them."""
    if not (known := recorded(folder)):
        if row.revision != "main":
            log.warning("cannot tell whether %s is revision %s of %s", folder, row.revision, row.hub)
        return None
    if known["hub"] != row.hub or row.revision not in (known["revision"], known["commit"]):
        raise InputError(
            f"{folder} holds {known['hub']} at {known['revision']}, not {row.hub} at {row.revision}"
        )
    return known["commit"]


def choose(available: Collection[str], part: str, origin: object) -> list[str]:
    if part == "tokenizer":
        if not (files := tokenizer_files([name for name in available if "/" not in name])):
            usual = (names[0] for names in TOKENIZER_FILES)
            raise InputError(f"{origin} has no {' or '.join([*usual, *MAKERS_FILES])}")
        required = [[name] for name in files]
        optional = [*TOKENIZER_EXTRAS, *CHAT_TEMPLATES]
        optional += fnmatch.filter(available, MORE_TEMPLATES)
        if "vocab.txt" in files:
            optional.append("tokenizer.json")
        elif "tokenizer.json" not in files:
            # It names the class that cuts the text and numbers the pieces.
            optional.append("config.json")
    else:
        required = [["config.json"], [*WEIGHTS]]
        if WEIGHT_INDEX in available and not set(required[1]) & set(available):
            required[1:] = ([name] for name in (WEIGHT_INDEX, *fnmatch.filter(available, WEIGHT_SHARDS)))
        optional = [GENERATION_CONFIG, *ADAPTER_FILES]
    chosen = [name for name in optional if name in available]
    for alternatives in required:
        present = [name for name in alternatives if name in available]
        if not present:
            raise InputError(f"{origin} has no {' or '.join(alternatives)}")
        chosen.append(present[0])
    return chosen


def _store(row: Checkpoint) -> Path:
    return STORE / "hub" / str(row.hub).replace("/", "--")


def _answer_file(row: Checkpoint) -> Path:
    return _store(row) / f"{quote(row.revision, safe='')}.json"


def _resolve(row: Checkpoint) -> tuple[str, list[str]]:
    answer = _answer_file(row)
    answer.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(answer.with_name("pin.lock")):
        if not answer.exists():
            commit, files = _look_up(str(row.hub), exact_revision(row))
            write_json(answer, {"commit": commit, "files": files})
    resolved = read_json(answer)
    return resolved["commit"], resolved["files"]


@contextmanager
def _hub_errors(wanted: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # The hub client's network errors have no common base class.
        raise InputError(f"could not get {wanted} from the hub: {_reason(error)}") from None


def _reason(error: BaseException) -> str:
    sign_in = "set HF_TOKEN to a token of your account, from https://huggingface.co/settings/tokens"
    if isinstance(error, GatedRepoError):
        return f"the repository is gated. Accept its terms on its page, and {sign_in}"
    if isinstance(error, RepositoryNotFoundError):
        return f"there is no such repository. Check its name or, if it is private, {sign_in}"
    if isinstance(error, RevisionNotFoundError):
        return "the repository has no such revision. Give another as `revision`"
    return " ".join(str(error).split()) or repr(error)


def look_for_checkpoint(row: Checkpoint, part: str) -> None:
    """Raises what fetching it would, without a download. A gated repository shows all but its files."""
    commit, available = _look_up(str(row.hub), exact_revision(row))
    url = hf_hub_url(str(row.hub), choose(available, part, row.hub)[-1], revision=commit)
    with _hub_errors(str(row.hub)):
        get_hf_file_metadata(url, timeout=SHORT_TIMEOUT_SECONDS, user_agent=CLIENT)


def _look_up(hub_id: str, revision: str) -> tuple[str, list[str]]:
    with _hub_errors(hub_id if revision == "main" else f"{hub_id} at {revision}"):
        info = HfApi(user_agent=CLIENT).model_info(hub_id, revision=revision, timeout=TIMEOUT_SECONDS)
    return str(info.sha), [file.rfilename for file in info.siblings or []]


def _download(hub_id: str, name: str, commit: str, local_dir: Path | None = None) -> Path:
    with _hub_errors(f"{hub_id}/{name}"):
        return Path(hf_hub_download(hub_id, name, revision=commit, local_dir=local_dir, user_agent=CLIENT))
