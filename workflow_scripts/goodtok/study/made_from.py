"""What a model is made from. Its provenance records that at training, since the config may change later."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from goodtok.errors import first_of
from goodtok.files import json_digest
from goodtok.study.downloads import Downloads
from goodtok.study.job import Input, Job, as_options
from goodtok.study.origins import Stated, stated
from goodtok.study.stages import DATASET
from goodtok.study.stamps import read_stamp

# More files of one kind share a row, since a command line is limited to 128 KB.
MAX_NAMED = 20
TOKENIZER, PREPARATION = "tokenizer", "only to prepare the text or to set a size"
# By the option through which a job takes an input. Any other input serves what its job serves.
USES = {
    "tokens": "pretraining text",
    "dataset": "fine-tuning data",
    "language_adapter": "language adapter",
    **dict.fromkeys(("start", "encoder"), "starting weights"),
    **dict.fromkeys(("tokenizer", "start_tokenizer"), TOKENIZER),
    **dict.fromkeys(("segmenter", "same_size_as", "same_text_as", "same_compute_as"), PREPARATION),
}


def made_from_option(job: Job, downloads: Downloads) -> str:
    """For a training job's command line. It is none of the job's settings, so it reruns nothing."""
    return as_options({"made_from": from_config(job, downloads)}) if job.training else ""


def from_config(job: Job, downloads: Downloads) -> dict[str, Any]:
    uses, readers = defaultdict[str, set[str]](set), dict[str, tuple[Job, int]]()
    for reader, place, use in _reached(job, PREPARATION, set()):
        uses[path := reader.inputs[place].path].add(use)
        readers.setdefault(path, (reader, place))
    alike = defaultdict[tuple[Job, tuple[str, ...], str], dict[int, Stated]](dict)
    for path, (reader, place) in readers.items():
        said = stated(reader.inputs[place], downloads)
        alike[reader, tuple(sorted(uses[path] - {PREPARATION}) or [PREPARATION]), said.licence][place] = said
    inputs = [
        {"stated": said, "uses": used_for, "stamped": [reader.output, places, len(reader.inputs)]}
        for (reader, used_for, _), files in alike.items()
        for said, places in _rows(files)
    ]
    return {"notice": downloads.layout.grid.config.notice, "inputs": inputs}


def completed(described: dict[str, Any]) -> dict[str, Any]:
    """With what is known once the earlier jobs have run. No path of this machine is left in it."""
    inputs = []
    for given in described["inputs"]:
        said = Stated(*given["stated"])
        facts = {"name": said.name, "address": said.exact_address(), "licence": said.licence}
        inputs.append(facts | {"uses": list(given["uses"]), "digest": _digest(*given["stamped"])})
    return described | {"inputs": inputs}


def _digest(output: str, places: list[int], count: int) -> str | None:
    """Of these inputs of a job, as it read them."""
    if len(digests := (read_stamp(output) or {}).get("inputs", ())) != count:
        return None
    return digests[places[0]] if len(places) == 1 else json_digest([digests[at] for at in places])[:20]


def _rows(files: dict[int, Stated]) -> list[tuple[Stated, list[int]]]:
    if len(files) <= MAX_NAMED:
        return [(said, [place]) for place, said in files.items()]
    first, *_ = files.values()
    return [(first._replace(name=first_of([said.name for said in files.values()], 3)), list(files))]


def _reached(job: Job, use: str, seen: set[tuple[Job, str]]) -> Iterator[tuple[Job, int, str]]:
    """Each input that no job makes: the job that reads it, its place there, and what it serves."""
    seen.add((job, use))
    for place, given in enumerate(job.inputs):
        own = _use_of(given, job, use)
        if not isinstance(given.origin, Job):
            yield job, place, own
        elif (given.origin, own) not in seen:
            yield from _reached(given.origin, own, seen)


def _use_of(given: Input, reader: Job, readers_use: str) -> str:
    own = USES.get(given.option or "", readers_use)
    if reader.training:
        return own
    # A corpus reads a dataset only to leave its examples out.
    is_kept_out = isinstance(given.origin, Job) and given.origin.stage is DATASET
    return PREPARATION if is_kept_out or readers_use == PREPARATION else own
