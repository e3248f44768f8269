"""The settings that determine trained weights. config.yaml holds the paper's values."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    model_validator,
)

from goodtok.config.base import Id, Settings

MIN_LENGTH = 8
Length = Annotated[int, Field(ge=MIN_LENGTH)]
Share = Annotated[float, Field(gt=0, le=1)]
Ascending = AfterValidator(lambda values: sorted(set(values)))
Overrides = dict[str, Any]
EmbeddingStart = Literal["random", "copy", "fvt", "distillation"]
# True is on a GPU. Small models gain nothing from it on a CPU, so there it must be asked for.
Mixed = bool | Literal["everywhere"]
# What the models of a pair get the same amount of.
Equal = Literal["steps", "text", "compute"]
# The settings of a pretraining recipe that only one objective takes.
OWN_SETTINGS = {
    **dict.fromkeys(("new_adapter", "mask_rate", "whole_words", "sampled_entries"), "masked"),
    **dict.fromkeys(("length_in", "lora_rank", "new_rows_first", "new_rows_rate", "own_chats"), "causal"),
}
# The share of the compute that distillation gets, unless `new_rows_first` says otherwise.
DISTILLING_SHARE = 0.2
# Holds 99.9% of the 15,302 training answers of TQuAD and of TyDi QA in Indonesian and Korean.
ANSWER_CHARACTERS = 400


class Architecture(Settings):
    # Unset, a masked model is a BERT and a causal one a Llama.
    family: Literal["bert", "modernbert", "llama"] | None = None
    layers: PositiveInt
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    positions: Length = 512
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.1
    # Whether the output layer is the table of embeddings.
    tied: bool = True

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError(f"width {self.width} is not a multiple of heads {self.heads}")
        return self

    @property
    def is_modernbert(self) -> bool:
        return self.family == "modernbert"


class Optimization(Settings):
    version: PositiveInt = 1
    # Those of a list are tried, and the best on dev is kept.
    learning_rate: PositiveFloat | Annotated[list[PositiveFloat], Field(min_length=1), Ascending]
    batch: PositiveInt
    weight_decay: NonNegativeFloat = 0.0
    clip: PositiveFloat = 1.0
    mixed_precision: Mixed = False

    @property
    def rates(self) -> list[float]:
        return self.learning_rate if isinstance(self.learning_rate, list) else [self.learning_rate]

    @property
    def chooses_rate(self) -> bool:
        """Even from a list of one, since a run that diverges there is tried again at a lower rate."""
        return isinstance(self.learning_rate, list)

    def at_rate(self, rate: float) -> Self:
        return self.model_copy(update={"learning_rate": [rate]})


class Phase(Settings):
    """A run of steps with its own optimizer, warm-up and decay."""

    steps: PositiveInt
    length: Length
    warmup: NonNegativeInt = 0

    @model_validator(mode="after")
    def _warmup_fits(self) -> Self:
        if self.warmup > self.steps:
            raise ValueError(f"warmup {self.warmup} is longer than steps {self.steps}")
        return self


class Pretraining(Optimization):
    objective: Literal["masked", "causal"] = "masked"
    phases: Annotated[list[Phase], Field(min_length=1)]
    trains: Literal["everything", "embeddings", "lora"]
    lora_rank: PositiveInt = 16
    new_embeddings: EmbeddingStart | None = None
    # The share of the compute in which only the rows of new entries learn, before the phases.
    new_rows_first: Annotated[float, Field(gt=0, lt=1)] | None = None
    # Where they have a rate of their own: that, as a share of the old rows' typical value.
    new_rows_rate: PositiveFloat = 0.01
    # The share of the blocks that are chats, which the starting model writes before it is trained.
    own_chats: Annotated[float, Field(gt=0, lt=1)] | None = None
    new_adapter: PositiveInt | None = None
    mask_rate: Annotated[float, Field(gt=0, lt=1)] = 0.15
    whole_words: bool = False
    # A step's softmax takes a sample of so many entries for the whole vocabulary. Held-out loss does not.
    sampled_entries: PositiveInt | None = None
    seed: NonNegativeInt = 42
    evaluate_every: PositiveInt = 10_000
    # In bytes, every tokenizer's model reads the same text in a step, in as many tokens as it needs.
    length_in: Literal["tokens", "bytes"] = "tokens"
    optimizer: Literal["adamw", "muon"] = "adamw"
    # With Muon, which trains only the layers' matrices: AdamW's rates for the rest, as multiples of Muon's.
    embedding_rate_factor: PositiveFloat = 1
    output_rate_factor: PositiveFloat = 1
    # The share of a phase over which the rate falls to zero. Unset, it falls from the warm-up's end.
    cool_down: Share | None = None
    # Shares of the steps. For each, the run also measures how it would have ended, had it been that short.
    branches: Annotated[list[Annotated[float, Field(gt=0, lt=1)]], Ascending] = Field(default_factory=list)
    # The share of the steps for which each rate of a list is tried.
    try_for: Share = 1

    @model_validator(mode="after")
    def _keys_suit_objective(self) -> Self:
        if wrong := [key for key in self.foreign_settings if key in self.as_dict()]:
            raise ValueError(f"{wrong[0]} goes with objective: {OWN_SETTINGS[wrong[0]]}")
        if self.objective != "causal" and self.sets_new_rows_apart:
            raise ValueError("lora and distillation go with objective: causal")
        return self

    @model_validator(mode="after")
    def _keys_go_together(self) -> Self:
        if self.optimizer != "muon" and (self.embedding_rate_factor, self.output_rate_factor) != (1, 1):
            raise ValueError("embedding_rate_factor and output_rate_factor go with optimizer: muon")
        if self.branches and not (self.cool_down and len(self.phases) == 1 and not self.new_rows_share):
            raise ValueError("branches need a cool_down, and a single phase")
        return self

    @property
    def new_rows_share(self) -> float:
        return self.new_rows_first or (DISTILLING_SHARE if self.new_embeddings == "distillation" else 0)

    @property
    def sets_new_rows_apart(self) -> bool:
        return bool(self.new_rows_share) or self.trains == "lora"

    @property
    def foreign_settings(self) -> list[str]:
        return [key for key, objective in OWN_SETTINGS.items() if objective != self.objective]

    @property
    def longest(self) -> int:
        return max(phase.length for phase in self.phases)

    @property
    def work(self) -> float:
        """With its branches, as a multiple of its steps."""
        return 1 + (self.cool_down or 0) * sum(self.branches)

    @property
    def amount(self) -> int:
        """Of the text that it reads, in the unit of its lengths."""
        return self.batch * sum(phase.steps * phase.length for phase in self.phases)

    def in_tokens(self, bytes_per_token: float) -> Self:
        """The steps make up for the rounding of the lengths."""
        if self.length_in == "tokens":
            return self
        phases = [
            phase.changed({"length": max(MIN_LENGTH, round(phase.length / bytes_per_token))})
            for phase in self.phases
        ]
        rounded = self.model_copy(update={"phases": phases, "length_in": "tokens"})
        return rounded.scaled(self.amount / bytes_per_token / rounded.amount)

    def scaled(self, factor: float) -> Self:
        """Steps, warm-up and evaluations keep their proportions."""
        phases = [
            phase.changed(
                {"steps": max(1, round(phase.steps * factor)), "warmup": round(phase.warmup * factor)}
            )
            for phase in self.phases
        ]
        every = max(1, round(self.evaluate_every * factor))
        return self.model_copy(update={"phases": phases, "evaluate_every": every})


class Finetuning(Optimization):
    length: Length
    epochs: PositiveInt
    evaluate_every: PositiveInt = 500
    patience: NonNegativeInt = 0
    evaluate_at_start: bool = False
    evaluate_at_end: bool = True
    keep_weights: bool = False
    task_adapter: PositiveInt | None = None
    tree_decoding: bool = False
    stride: PositiveInt = 128
    question_length: PositiveInt = 64
    answer_length: PositiveInt = 30
    # Takes the place of `answer_length`, which counts pieces and so differs between tokenizers.
    answer_characters: PositiveInt | None = None

    def keeping_weights(self) -> Self:
        return self.model_copy(update={"keep_weights": True})


class FinetuningRecipes(Settings):
    default: Finetuning
    tasks: dict[Id, Overrides] = Field(default_factory=dict)
    tunings: dict[Id, Overrides] = Field(default_factory=dict)


class Recipes(Settings):
    architectures: dict[Id, Architecture]
    pretraining: dict[Id, Pretraining]
    finetuning: FinetuningRecipes


class LanguageRecipes(Settings):
    """Where one language departs from a pretraining recipe, or from a task's fine-tuning."""

    pretraining: dict[Id, Overrides] = Field(default_factory=dict)
    finetuning: dict[Id, Overrides] = Field(default_factory=dict)


Speedup = Literal["prefetch", "pad_vocabulary", "compile_finetuning", "cuda_graphs", "varlen_attention"]
# As autotuning on the user's GPU finds best.
Auto = Literal["auto"]
TOKENS_PER_PASS = 8192


class Compute(Settings):
    """How jobs use the machine. None of these reruns anything."""

    training_threads: PositiveInt = 4
    corpus_threads: PositiveInt = 16
    corpus_pieces: Annotated[int, Field(ge=1, le=1000)] | None = None
    checkpoint_seconds: NonNegativeFloat = 900
    tokens_per_pass: PositiveInt | Auto = TOKENS_PER_PASS
    finetuning_tokens_per_pass: PositiveInt | None = None
    pretraining_gpus: PositiveInt = 1
    compile: bool = False
    speedups: list[Speedup] | Auto = Field(default_factory=list)
    tf32: bool = True
    runs_per_job: Annotated[int, Field(ge=1, le=32)] | Auto = "auto"
    trial_seconds: PositiveFloat = 600

    @property
    def named_speedups(self) -> list[Speedup]:
        return [] if self.speedups == "auto" else self.speedups

    @property
    def pretraining_pass(self) -> int:
        return TOKENS_PER_PASS if self.tokens_per_pass == "auto" else self.tokens_per_pass
