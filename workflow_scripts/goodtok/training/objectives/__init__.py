"""The objectives of pretraining, and all that differs between them. Nothing here imports torch."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Literal, NamedTuple

from goodtok.config.recipes import Architecture, Equal, Pretraining
from goodtok.errors import InputError
from goodtok.tokenizer import forms
from goodtok.training.operations import bert_shape, equivalent_shape

if TYPE_CHECKING:
    from goodtok.training.objectives.blocks import LanguageModelling

# A causal model's curve and its choice of a rate are measured on so many batches of text, to cost little.
SAMPLED_BATCHES = 16


class Curve(NamedTuple):
    """What training measures on held-out text."""

    key: str
    heading: str
    caption: str


@dataclass(frozen=True, eq=False)
class Objective:
    # A recipe's `objective`.
    name: str
    # What it learns from: normalised sentences, or documents as they were written.
    text: Literal["sentences", "documents"]
    tokenizer_form: forms.Form
    # After a tokenizer's name, this names the one in that form that is made from the same row.
    tokenizer_ending: str
    # The options by which a command that makes or applies a tokenizer is told that form.
    tokenizer_options: dict[str, bool]
    # The names of the evaluations that its models get.
    evaluations: tuple[str, ...]
    # What the models of a pair get the same amount of, unless their rows say otherwise.
    default_equal: Equal
    # The class that builds, trains, saves and exports its models, as module:name.
    learner_name: str
    transformers_class: str
    pipeline: str
    curve: Curve
    # The BERT that takes as many operations as its model of an architecture, or as that in a folder.
    shape: Callable[[Architecture | Path], Architecture]
    # The share of the tokens that its decoder scores, and the share that BERT-base's speeds allow for.
    decoded_shares: Callable[[Pretraining], tuple[float, float]]
    # Whether autotuning has speed-ups for its models.
    is_autotuned: bool
    # Takes an architecture and a length, each with its key in the config.
    check_architecture: Callable[[Architecture, str, int, str], None]

    def learner(self) -> "type[LanguageModelling]":
        """This imports torch."""
        return resolve_name(self.learner_name)


def _check_encoder(architecture: Architecture, key: str, length: int, length_key: str) -> None:
    if architecture.family == "llama":
        raise InputError(f"{key}.family: a masked model is a bert or a modernbert")
    if architecture.is_modernbert:
        _check_rotary_heads(architecture, key)
    if not architecture.tied:
        raise InputError(f"{key}.tied: only a causal model can have an output layer of its own")
    if length > architecture.positions:
        raise InputError(f"{length_key}: length {length} exceeds {key}.positions")


def _check_llama(architecture: Architecture, key: str, length: int, length_key: str) -> None:
    if architecture.family not in (None, "llama"):
        raise InputError(f"{key}.family: a causal model is a llama")
    _check_rotary_heads(architecture, key)


def _check_rotary_heads(architecture: Architecture, key: str) -> None:
    if architecture.width // architecture.heads % 2:
        raise InputError(f"{key}: rotary positions need an even width for each head")


MASKED = Objective(
    name="masked",
    text="sentences",
    tokenizer_form=forms.MASKED,
    tokenizer_ending="",
    tokenizer_options={},
    evaluations=("task",),
    default_equal="steps",
    learner_name="goodtok.training.objectives.masked:MaskedLanguageModelling",
    transformers_class="AutoModelForMaskedLM",
    pipeline="fill-mask",
    curve=Curve(
        "heldout_loss",
        "Held-out loss",
        "The loss is in nats per masked piece, so it compares only models with one tokenizer.",
    ),
    shape=bert_shape,
    decoded_shares=lambda recipe: (recipe.mask_rate, recipe.mask_rate),
    is_autotuned=True,
    check_architecture=_check_encoder,
)
CAUSAL = Objective(
    name="causal",
    text="documents",
    tokenizer_form=forms.CAUSAL,
    tokenizer_ending=".causal",
    tokenizer_options={"causal": True},
    evaluations=("bits",),
    default_equal="compute",
    learner_name="goodtok.training.objectives.adapting:Adapting",
    transformers_class="AutoModelForCausalLM",
    pipeline="text-generation",
    curve=Curve("bits_per_byte", "Bits per byte", "This is measured on a sample of the held-out text."),
    shape=equivalent_shape,
    decoded_shares=lambda recipe: (1, 0),
    is_autotuned=False,
    check_architecture=_check_llama,
)
OBJECTIVES = {objective.name: objective for objective in (MASKED, CAUSAL)}


def usual_equal(recipe: Pretraining) -> Equal:
    """What twins with this recipe get the same amount of, unless their rows say otherwise."""
    return "text" if recipe.length_in == "bytes" else OBJECTIVES[recipe.objective].default_equal
