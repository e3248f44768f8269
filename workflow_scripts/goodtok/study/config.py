"""The whole config, merged from the defaults, the user's files and the command line."""

import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, PositiveFloat, PositiveInt
from ruamel.yaml import YAML, YAMLError

from goodtok.errors import InputError
from goodtok.study.base import Id, Settings, absolute_path, as_list
from goodtok.study.catalog import DUMP_VERSION, Catalog
from goodtok.study.entries import expand_entries, prepare_entries
from goodtok.study.kept_text import keep_pretrained_text
from goodtok.study.recipes import Compute, EmbeddingStart, Recipes
from goodtok.study.variations import expand_variations

# In the study's folder. It is read after the defaults and before any --configfile.
STUDY_CONFIG = "goodtok.yaml"
# Where a path may stand. Elsewhere, as among a dataset's labels, "local" is just a word.
PATH_KEY = re.compile(
    r"mirror|catalog/(corpora/[^/]+|languages/[^/]+/corpus)/dump"
    r"|catalog/((sources|checkpoints|models/[^/]+/released)/[^/]+|languages/[^/]+/monolingual)/local"
    r"|catalog/languages/[^/]+/(treebank|corpus|corpus/segmenter|datasets/[^/]+)/source/local"
)

Selection = Field(min_length=1)
Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))


class FigureStyle(Settings):
    width: PositiveFloat = 3.3
    height: PositiveFloat = 2.1
    font_size: PositiveFloat = 8
    dpi: PositiveInt = 300


def _plain_gpu_type(name: str) -> str:
    if not re.fullmatch(r"[\w.]+", name, re.ASCII):
        raise ValueError(
            f"Snakemake's SLURM plugin refuses {name!r}; choose such GPUs by partition or gpu_constraint"
        )
    return name


class Cluster(Settings):
    """What jobs ask of SLURM. None of these reruns anything."""

    account: str | None = None
    cpu_partition: str | None = None
    gpu_partition: str | None = None
    gpu_type: Annotated[str, AfterValidator(_plain_gpu_type)] | None = None
    gpu_constraint: str | None = None
    gpu: Literal["required", "optional", "none"] = "required"
    gpu_minutes: PositiveInt = 240
    cpu_minutes: PositiveInt = 240
    max_memory_mb: PositiveInt = 64_000
    reserve_seconds: PositiveFloat = 300


class Analysis(Settings):
    """The models and languages that play a part of their own in the correlations."""

    reference: Id = "mbert"
    corpus_size_models: list[Id] = Field(default=["mono", "monomodel-monotok"])
    fig3_without: list[Id] = Field(default=["id"])


Listed = BeforeValidator(as_list)


class Vary(Settings):
    """Each model that is pretrained here is trained once for every combination of these."""

    vocabulary_size: Annotated[list[PositiveInt], Listed, Distinct] = Field(default_factory=list)
    new_embeddings: Annotated[list[EmbeddingStart], Listed, Distinct] = Field(default_factory=list)
    equal: Annotated[list[Literal["steps", "text"]], Listed, Distinct] = Field(default_factory=list)
    pretraining_seed: Annotated[list[NonNegativeInt], Listed, Distinct] = Field(default_factory=list)


class Config(Settings):
    languages: Annotated[list[str], Selection, Distinct]
    models: Annotated[list[str], Selection, Distinct]
    tasks: Annotated[list[str], Selection, Distinct]
    seeds: Annotated[list[NonNegativeInt], Selection, Distinct]
    budget: Annotated[list[PositiveFloat], Selection, Listed, Distinct] = Field(default=[1])
    vary: Vary = Vary()
    mirror: str | None = None
    contact: str | None = None
    notice: str | None = None
    compute: Compute = Compute()
    cluster: Cluster = Cluster()
    figures: FigureStyle = FigureStyle()
    analysis: Analysis = Analysis()
    catalog: Catalog
    recipes: Recipes


def load_config(files: Iterable[Path], command_line: Mapping[str, Any] | None = None) -> Config:
    """Later files win, and the command line wins over all. The current folder is the study's."""
    merged: dict[str, Any] = {}
    layers = [(_read_yaml(file), file.absolute().parent) for file in files]
    for values, folder in (*layers, (_restore_nulls(command_line or {}), Path.cwd())):
        prepare_entries(anchored := _anchor_paths(values, folder), folder)
        merged = merge(merged, anchored)
    expand_entries(merged)
    return keep_pretrained_text(expand_variations(Config.parse(merged)))


def merge(base: Mapping[str, Any], update: Mapping[str, Any]) -> dict[str, Any]:
    """Merge key by key. A list replaces a list, and null removes an entry."""
    merged = dict(base)
    for name, value in update.items():
        key = str(name)  # YAML reads the label 1 as a number, and the command line as a string.
        if value is None:
            merged.pop(key, None)
        elif isinstance(value, Mapping):
            old = merged.get(key)
            merged[key] = merge(old if isinstance(old, Mapping) else {}, value)
        else:
            merged[key] = value
    return merged


def _read_yaml(file: Path) -> Mapping[str, Any]:
    # YAML 1.2, unlike Snakemake's reader: `no` is Norwegian and 3e-5 is a number.
    try:
        values = YAML(typ="safe", pure=True).load(file) or {}
    except YAMLError as error:
        raise InputError(f"{file}: {error}") from None
    if not isinstance(values, Mapping):
        raise InputError(f"{file}: expected keys with values, such as 'languages: [tr]'")
    return values


def _restore_nulls(value: Any) -> Any:
    """Snakemake hands over the scalars of --config as strings."""
    if isinstance(value, Mapping):
        return {key: _restore_nulls(item) for key, item in value.items()}
    return None if value == "null" else value


def _anchor_paths(values: Mapping[str, Any], folder: Path, above: str = "") -> dict[str, Any]:
    anchored = dict(values)
    for key, value in values.items():
        if isinstance(value, Mapping):
            anchored[key] = _anchor_paths(value, folder, f"{above}{key}/")
        elif key == "dump" and DUMP_VERSION.fullmatch(str(value)):
            continue
        elif isinstance(value, str) and PATH_KEY.fullmatch(f"{above}{key}"):
            anchored[key] = absolute_path(value, folder)
    return anchored
