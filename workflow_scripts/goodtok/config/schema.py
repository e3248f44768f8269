"""The top level of the config."""

import re
from typing import Annotated, Literal

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationInfo,
    field_validator,
)

from goodtok.config.adaptation import Adaptation
from goodtok.config.base import Id, Settings, as_list
from goodtok.config.catalog import Catalog
from goodtok.config.design import Design
from goodtok.config.recipes import Compute, EmbeddingStart, Equal, Recipes
from goodtok.config.target import DEFAULT_TARGET, TargetSize

Selection = Field(min_length=1)
Distinct = AfterValidator(lambda values: list(dict.fromkeys(values)))
Listed = BeforeValidator(as_list)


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


def _image_file(path: str) -> str:
    if re.search(r"\b(docker|oras|library|shub|https?):/", path):
        raise ValueError(
            "expected a file, since nodes may be offline; `apptainer pull` makes one of an address"
        )
    return path


class Cluster(Settings):
    """What jobs ask of SLURM. None of these reruns anything."""

    account: str | None = None
    cpu_partition: str | None = None
    gpu_partition: str | None = None
    gpu_type: Annotated[str, AfterValidator(_plain_gpu_type)] | None = None
    gpu_constraint: str | None = None
    gpu_option: Literal["gpus", "gres"] = "gpus"
    gpu: Literal["required", "optional", "none"] = "required"
    gpu_minutes: PositiveInt = 240
    cpu_minutes: PositiveInt = 240
    max_memory_mb: PositiveInt = 64_000
    reserve_seconds: PositiveFloat = 300
    check_minutes: PositiveFloat = 10
    # For `goodtok run --submit`. Unset, they are the CPU jobs' partition and its limit.
    workflow_partition: str | None = None
    workflow_minutes: PositiveInt | None = None
    # For --sdm apptainer and --sdm env-modules, which need no SLURM.
    image: Annotated[str, AfterValidator(_image_file)] | None = None
    modules: Annotated[list[str], Listed] = Field(default_factory=list)


class Analysis(Settings):
    """The models and languages that play a part of their own in the correlations."""

    reference: Id = "mbert"
    corpus_size_models: list[Id] = Field(default=["mono", "monomodel-monotok"])
    fig3_without: list[Id] = Field(default=["id"])


class Vary(Settings):
    """Each model that is pretrained here is trained once for every combination of these."""

    vocabulary_size: Annotated[list[PositiveInt], Listed, Distinct] = Field(default_factory=list)
    new_embeddings: Annotated[list[EmbeddingStart], Listed, Distinct] = Field(default_factory=list)
    equal: Annotated[list[Equal], Listed, Distinct] = Field(default_factory=list)
    pretraining_seed: Annotated[list[NonNegativeInt], Listed, Distinct] = Field(default_factory=list)


class Config(Settings):
    design: Design | None = None
    adaptation: Adaptation | None = None
    languages: Annotated[list[str], Selection, Distinct]
    models: Annotated[list[str], Distinct]
    tasks: Annotated[list[str], Selection, Distinct]
    seeds: Annotated[list[NonNegativeInt], Selection, Distinct]
    budget: Annotated[list[PositiveFloat], Selection, Listed, Distinct] = Field(default=[1])
    vary: Vary = Vary()
    target: TargetSize = DEFAULT_TARGET
    # Selected twins that are not trained. The verdict for the target judges them by their counts.
    counted_only: Annotated[list[str], Listed, Distinct] = Field(default_factory=list)
    keep_out_of_corpus: Annotated[list[str], Listed, Distinct] | None = None
    mirror: str | None = None
    contact: str | None = None
    notice: str | None = None
    compute: Compute = Compute()
    cluster: Cluster = Cluster()
    figures: FigureStyle = FigureStyle()
    analysis: Analysis = Analysis()
    catalog: Catalog
    recipes: Recipes

    @field_validator("models")
    @classmethod
    def _require_models(cls, models: list[str], known: ValidationInfo) -> list[str]:
        """A design may go by counts alone."""
        if not (models or known.data.get("design", True)):
            raise ValueError("must not be empty")
        return models
