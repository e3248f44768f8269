"""What a pack may hold. Packing takes these files, and unpacking accepts no others."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from goodtok import paths
from goodtok.study.jobs import Job

PACK_FORMAT = 1
MANIFEST, CONFIG, CRATE, README = "pack.json", "config.json", "ro-crate-metadata.json", "README.md"
EXTRAS = ("predictions", "weights")
# The whole study with all its predictions and pretrained models has about 30 GB.
MAX_BYTES, MAX_FILE_BYTES, MAX_WEIGHT_BYTES = 100 * 10**9, 500 * 10**6, 20 * 10**9

# Weights are safetensors, which hold no code. Nothing here is a pickle.
ADAPTER = ("adapter_config.json", "adapter.safetensors")
MODEL = (
    *("config.json", "generation_config.json", "model.safetensors", *paths.TOKENIZER_PARTS),
    *(f"{paths.OWN_ADAPTER}/{name}" for name in ADAPTER),
)
RECORDS = ("curve.jsonl", "provenance.json")
# By command: the files in the folder of a job's results, and the extra that each belongs to.
FILES: dict[str, dict[str, str | None]] = {
    "tokenizer": dict.fromkeys(paths.TOKENIZER_PARTS),
    "convert-dataset": {"report.json": None},
    "pretrain": dict.fromkeys((*RECORDS, paths.SETUP)) | dict.fromkeys(MODEL, "weights"),
    "finetune": dict.fromkeys(RECORDS)
    | {f"predictions/{split}.jsonl": "predictions" for split in ("dev", "test")}
    | {f"weights/{name}": "weights" for name in (*MODEL, *ADAPTER, "head.safetensors", "labels.json")},
    "score-run": dict.fromkeys(("metrics.json", "tallies.json", "pieces.json", paths.CHECKS, paths.SETUP)),
}


def files_of(job: Job, extras: Collection[str] = EXTRAS) -> Iterator[str]:
    """They need not all exist."""
    command = re.sub(r"\w+-(?=tokenizer)", "", job.command.split(":")[1])
    if command in ("measure", "find-overlap", "score-bits"):
        yield job.output
    folder = Path(job.output).parent if command in ("finetune", "score-run") else job.output
    yield from (
        f"{folder}/{name}" for name, extra in FILES.get(command, {}).items() if extra in (None, *extras)
    )
