"""The inputs that no job makes: downloads, and the user's own files."""

from pathlib import Path

from goodtok import paths
from goodtok.study.job import UNNAMED, Input, StudyJobs

# What counts in a folder. A user's checkpoint may hold many gigabytes more.
TOKENIZER_PATTERNS = tuple(f"/{name}" for name in paths.TOKENIZER_PARTS)
WEIGHT_PATTERNS = ("/config.json", "/model.safetensors", "/pytorch_model.bin", f"/{paths.OWN_ADAPTER}/*")
SHARD_PATTERNS = (f"/{paths.WEIGHT_INDEX}", f"/{paths.WEIGHT_SHARDS}")


def checkpoint_files(jobs: StudyJobs, option: str, language: str, name: str, part: str) -> list[Input]:
    path = jobs.layout.checkpoint(jobs.grid.checkpoint(language, name), part)
    key = f"{jobs.grid.checkpoint_key(language, name)}.local"
    if part == "weights":
        return [Input(option, path, key, WEIGHT_PATTERNS + SHARD_PATTERNS)]
    found = Input(option, path, key, TOKENIZER_PATTERNS)
    if not found.is_own or _has_only_makers_file(Path(path)):
        found = found._replace(patterns=(*found.patterns, *(f"/{name}" for name in paths.MAKERS_FILES)))
    # A tokenizer's file is read together with the config beside it.
    beside = [found._replace(option=UNNAMED, path=str(Path(path).parent))]
    return [found, *beside] if found.is_own and Path(path).is_file() else [found]


def digests_for(inputs: list[Input], recorded: list[str | None]) -> list[str | None]:
    """A tokenizer's file that is gone cannot be told from a folder, so it has no second input any more."""
    for place, given in enumerate(inputs if len(recorded) == len(inputs) + 1 else ()):
        if given.is_own and TOKENIZER_PATTERNS[0] in given.patterns and not Path(given.path).exists():
            return recorded[: place + 1] + recorded[place + 2 :]
    return recorded


def dataset_files(jobs: StudyJobs, option: str | None, user: str, name: str, *splits: str) -> list[Input]:
    row, found = jobs.catalog.datasets[name], dict[str, Input]()
    for split, parts in row.parts.items():
        for part in parts if not splits or split in splits else ():
            path = jobs.layout.source_file(row.source, part.file)
            key = f"{user} (catalog.datasets.{name}.{split} in catalog.sources.{row.source})"
            known = found.get(path, Input(option, path, key, ()))
            found[path] = known._replace(patterns=(*known.patterns, f"*/{part.members or '*'}"))
    return list(found.values())


def _has_only_makers_file(folder: Path) -> bool:
    """Beside a tokenizer.json, a tekken.json is neither read nor downloaded, so it must not count."""
    names = paths.tokenizer_files([file.name for file in folder.glob("*")])
    return bool(names) and names[0] not in paths.TOKENIZER_PARTS
