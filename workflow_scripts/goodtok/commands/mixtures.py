"""The sources and weights of a command line."""

import math
from collections.abc import Sequence
from pathlib import Path

from goodtok.config.mixture import Mixing, name_sources
from goodtok.errors import InputError, unknown


def files_and_mixing(
    sources: Sequence[Path], weights: Sequence[str] | None
) -> tuple[list[Path], Mixing | None]:
    """Without any label or weight, there is no mixing."""
    stated, files = zip(*map(_label_and_path, sources), strict=True)
    if not (weights or any(stated)):
        return list(files), None
    labels = [label or name for label, name in zip(stated, name_sources(files), strict=True)]
    names = {
        name.casefold(): label
        for file, label in zip(files, labels, strict=True)
        for name in (file.name, str(file))
    } | {label.casefold(): label for label in labels}
    shares: dict[str, float] = {}
    for weight in weights or ():
        name, _, share = (part.strip() for part in weight.rpartition("="))
        if not name:
            raise InputError(f"--weight {weight}: expected LABEL=SHARE, such as {labels[0]}=0.3")
        if not (label := name if name in labels else names.get(name.rstrip("/").casefold())):
            raise InputError(f"--weight {weight}: {unknown('source', name, dict.fromkeys(labels))}")
        if label in shares:
            raise InputError(f"--weight {weight}: {label} has a weight already")
        shares[label] = _share(share, weight)
    return list(files), Mixing.parse({"labels": labels, "weights": shares}, "the sources")


def _label_and_path(source: Path) -> tuple[str, Path]:
    label, _, path = str(source).partition("=")
    # A folder of a partitioned dataset may be called language=th.
    return ("", source) if source.exists() or not path else (label.strip(), Path(path).expanduser())


def _share(given: str, weight: str) -> float:
    try:
        share = float(given.removesuffix("%")) / (100 if given.endswith("%") else 1)
    except ValueError:
        share = math.nan
    if not 0 < share < math.inf:
        raise InputError(f"--weight {weight}: expected a number above 0, such as 0.3, 30% or 2")
    return share
