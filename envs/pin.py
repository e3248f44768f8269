"""Write constraints.txt and the conda environments from the packages that are installed here."""

import sys
import tomllib
from collections.abc import Iterable
from importlib.metadata import requires, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]
PYTHON = "3.11"
# What the jobs of each environment never import.
LEFT_OUT = {
    "general": {"torch", "tensorboard", "peft", "gguf"},
    "training": {"matplotlib", "seaborn", "pandas", "pyarrow", "langdetect", "ufal-udpipe", "wikiextractor"},
}


def closure(requirements: Iterable[str]) -> set[str]:
    """torch pins its own CUDA libraries, which differ from build to build."""
    seen, pending = set(), [Requirement(text) for text in requirements]
    for wanted in pending:
        for extra in {"", *wanted.extras}:
            if (key := (canonicalize_name(wanted.name), extra)) not in seen:
                seen.add(key)
                needs = map(Requirement, requires(wanted.name) or [])
                pending += [n for n in needs if not n.marker or n.marker.evaluate({"extra": extra})]
    return {name for name, _ in seen if not name.startswith(("nvidia-", "cuda-", "triton"))}


def pins(requirements: Iterable[str]) -> list[str]:
    return [f"{name}=={version(name).split('+')[0]}" for name in sorted(closure(requirements))]


def main() -> None:
    if not sys.version.startswith(PYTHON):
        sys.exit(f"run this on Python {PYTHON}")
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    everything = pins([*project["dependencies"], *project["optional-dependencies"]["dev"]])
    head = f"# Every version that the tests ran with, on Python {PYTHON}. Written by envs/pin.py."
    (ROOT / "constraints.txt").write_text("\n".join([head, *everything, ""]))
    names = {canonicalize_name(Requirement(text).name): text for text in project["dependencies"]}
    for kind, left_out in LEFT_OUT.items():
        wanted = [text for name, text in names.items() if name not in left_out and "snakemake" not in name]
        lines = [
            "# Written by envs/pin.py.",
            "channels: [conda-forge]",
            "dependencies:",
            f"  - python={PYTHON}",
        ]
        lines += ["  - pip", "  - pip:", *(f"      - {pin}" for pin in pins(wanted)), ""]
        (ROOT / f"envs/{kind}.yaml").write_text("\n".join(lines))


if __name__ == "__main__":
    main()
