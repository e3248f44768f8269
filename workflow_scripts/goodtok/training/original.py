"""A model that is to be adapted, before its weights are fetched: its need of memory, and its speed."""

import json
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import psutil
import torch
from transformers import AutoModelForCausalLM, PreTrainedModel

from goodtok.config.recipes import Compute, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.models.causal import causal_config, context_of
from goodtok.sources.named import tokenizer_path
from goodtok.tokenizer.causal import load_causal_tokenizer
from goodtok.tokenizer.extend import require_extensible
from goodtok.tokenizer.settings import chat_templates
from goodtok.training.bits import bits_of
from goodtok.training.device import choose_device, describe, describe_precision
from goodtok.training.generation import tokens_per_second
from goodtok.training.loop import Training
from goodtok.training.objectives import CAUSAL
from goodtok.training.operations import operations, shape_of_config
from goodtok.training.pacing import typical_step_seconds

# In bytes: a weight in fp32, its copy in bf16, and the gradient and two moments of one that is trained.
WEIGHT, HALF, TRAINED = 4, 2, 12
# Numbers that a token's backward pass keeps in a layer, for each unit of its two widths, and for each logit.
KEPT_PER_WIDTH, KEPT_PER_INNER, KEPT_PER_LOGIT = 14, 3, 4
# For Python and its libraries.
BASE_MEMORY = 1e9
TIMED_TOKENS = 256
CGROUP_LIMIT = Path("/sys/fs/cgroup/memory.max")


class Speed(NamedTuple):
    """In tokens a second."""

    training: float
    scoring: float
    generating: float


class Original:
    def __init__(self, name: str) -> None:
        self.name, self.tokenizer = name, load_causal_tokenizer(tokenizer_path(name))
        self.config = causal_config(name)
        require_extensible(self.tokenizer)
        with torch.device("meta"):
            outline = self._at_random()
        self.weights, self.context = outline.num_parameters(), context_of(outline)
        self.shape = shape_of_config(self.config.to_dict(), f"the config of {name}")
        self.device = choose_device()

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def chats(self) -> bool:
        return bool(chat_templates(self.tokenizer.settings))

    @property
    def hardware(self) -> str:
        return f"{describe(self.device)}, in {describe_precision(self.device, 'everywhere')}"

    def entry_cost(self, length: int) -> float:
        """What one more entry adds to a token's operations, as a share of them."""
        per_entry = 2 * self.shape.width
        return per_entry / (operations(self.shape, length) + per_entry * len(self.tokenizer))

    def memory(self, recipe: Pretraining, tokens_per_pass: int, added: int = 0) -> float:
        """An estimate, in bytes."""
        shape, entries = self.shape, len(self.tokenizer) + added
        lora = shape.layers * recipe.lora_rank * (11 * shape.width + 2 * shape.feed_forward)
        trained = 2 * added * shape.width + (lora if recipe.trains == "lora" else self.weights)
        kept = shape.layers * (KEPT_PER_WIDTH * shape.width + KEPT_PER_INNER * shape.feed_forward)
        activations = WEIGHT * tokens_per_pass * (kept + KEPT_PER_LOGIT * entries)
        return BASE_MEMORY + (WEIGHT + HALF) * self.weights + TRAINED * trained + activations

    def free_memory(self) -> float:
        if self.on_gpu:
            return torch.cuda.mem_get_info()[0]
        limit = CGROUP_LIMIT.read_text().strip() if CGROUP_LIMIT.exists() else ""
        return min(psutil.virtual_memory().available, int(limit) if limit.isdigit() else float("inf"))

    def require_room(self, need: float) -> None:
        if need > (free := self.free_memory()):
            raise InputError(
                f"{self.name} has {self.weights / 1e6:,.0f} million weights, and needs about"
                f" {need / 1e9:.1f} GB even with LoRA. {describe(self.device)} has {free / 1e9:.1f} GB free."
                " Take a smaller model, or a larger machine"
            )

    def speed(self, recipe: Pretraining, compute: Compute, text: list[str], seconds: float) -> Speed:
        """Of the real learner, which trains random weights for about these seconds."""
        torch.set_num_threads(compute.training_threads)
        with torch.device(self.device):
            model = self._at_random().eval()
        generating = tokens_per_second(model, self.tokenizer.bos, rounds=1, count=6)
        started, length = time.perf_counter(), int(min(TIMED_TOKENS, self.context - 1))
        rows = recipe.batch if self.on_gpu else 1
        bits_of(model, self.tokenizer.bos, [[self.tokenizer.bos] * length] * rows)
        scoring = rows * length / (time.perf_counter() - started)
        with TemporaryDirectory() as scratch:
            (file := Path(scratch, "text.jsonl")).write_text(json.dumps({"text": "\n".join(text)[:100_000]}))
            write_shards(self.tokenizer, {"train": file, "heldout": file}, Path(scratch))
            build: type = CAUSAL.learner()
            learner = build(model, self.tokenizer, Path(scratch), recipe, compute, old=self.tokenizer)
            step = typical_step_seconds(Training(learner, recipe, 0, self.device), seconds)
        return Speed(recipe.batch * recipe.longest / step, scoring, generating)

    def _at_random(self) -> PreTrainedModel:
        try:
            return AutoModelForCausalLM.from_config(self.config, dtype="float32", trust_remote_code=False)
        except ValueError:
            raise InputError(
                f"{self.name} holds a {self.config.model_type} model, which is no causal one"
            ) from None
