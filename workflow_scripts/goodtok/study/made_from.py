"""What a model is made from. Its provenance records that at training, since the config may change later."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from goodtok.study.downloads import Downloads
from goodtok.study.jobs import Input, Job, as_options
from goodtok.study.origins import Stated, stated
from goodtok.study.stamps import read_stamp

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
    uses, inputs = defaultdict[str, set[str]](set), dict[str, dict[str, Any]]()
    for reader, given, use in _reached(job, PREPARATION, set()):
        uses[given.path].add(use)
        if given.path not in inputs:
            place = [reader.output, reader.inputs.index(given), len(reader.inputs)]
            inputs[given.path] = {"stated": stated(given, downloads), "stamped": place}
    for path, described in inputs.items():
        described["uses"] = sorted(uses[path] - {PREPARATION}) or [PREPARATION]
    return {"notice": downloads.layout.grid.config.notice, "inputs": list(inputs.values())}


def completed(described: dict[str, Any]) -> dict[str, Any]:
    """With what is known once the earlier jobs have run. No path of this machine is left in it."""
    inputs = []
    for given in described["inputs"]:
        said, (output, place, count) = Stated(*given["stated"]), given["stamped"]
        digests = (read_stamp(output) or {}).get("inputs", ())
        facts = {"name": said.name, "address": said.exact_address(), "licence": said.licence}
        inputs.append(
            facts | {"uses": given["uses"], "digest": digests[place] if len(digests) == count else None}
        )
    return described | {"inputs": inputs}


def _reached(job: Job, use: str, seen: set[tuple[Job, str]]) -> Iterator[tuple[Job, Input, str]]:
    """Each input that no job makes, with the job that reads it and what it serves."""
    seen.add((job, use))
    for given in job.inputs:
        own = _use_of(given, job, use)
        if not isinstance(given.origin, Job):
            yield job, given, own
        elif (given.origin, own) not in seen:
            yield from _reached(given.origin, own, seen)


def _use_of(given: Input, reader: Job, readers_use: str) -> str:
    own = USES.get(given.option or "", readers_use)
    if reader.training:
        return own
    # A corpus reads a dataset only to leave its examples out.
    is_kept_out = isinstance(given.origin, Job) and given.origin.command.endswith(":convert-dataset")
    return PREPARATION if is_kept_out or readers_use == PREPARATION else own
