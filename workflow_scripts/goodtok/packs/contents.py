"""What a pack may hold. Packing takes these files, and unpacking accepts no others."""

from collections.abc import Collection

from goodtok.study.job import Job

PACK_FORMAT = 1
MANIFEST, CONFIG, CRATE, README = "pack.json", "config.json", "ro-crate-metadata.json", "README.md"
EXTRAS = ("predictions", "weights")
# The whole study with all its predictions and pretrained models has about 30 GB.
MAX_BYTES, MAX_FILE_BYTES, MAX_WEIGHT_BYTES = 100 * 10**9, 500 * 10**6, 20 * 10**9


def files_of(job: Job, extras: Collection[str] = EXTRAS) -> list[str]:
    """They need not all exist."""
    return [job.file(name) for name, extra in job.stage.packed.items() if extra in (None, *extras)]
