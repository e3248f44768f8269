"""Two steps of pretraining a tiny model on made-up text, which show whether a machine can train at all."""

from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from goodtok.cluster.gpus import installed_cards
from goodtok.config.recipes import Architecture, Compute, Phase, Pretraining
from goodtok.corpus.shards import write_shards
from goodtok.encoder.loading import new_masked_lm
from goodtok.tokenizer.wordpiece import SPECIAL_TOKENS, WordPiece
from goodtok.training.device import choose_device, describe
from goodtok.training.loop import Training
from goodtok.training.objectives.masked import MaskedLanguageModelling
from goodtok.training.requirements import require_compiler

# Its heads are as wide as BERT's, so that attention takes the same kernels.
SMALL = Architecture(layers=1, width=128, heads=2, feed_forward=256)
STEPS = Pretraining(
    learning_rate=1e-4,
    batch=16,
    mixed_precision=True,
    trains="everything",
    phases=[Phase(steps=2, length=128)],
)


def rehearse(compute: Compute) -> str:
    """Says on what, and how, the steps ran."""
    device, words = choose_device(), [str(number) for number in range(1000)]
    if device.type == "cuda" and compute.compile:
        require_compiler()
    tokenizer = WordPiece([*SPECIAL_TOKENS, *words], {"do_lower_case": False})
    with TemporaryDirectory() as name:
        folder = Path(name)
        (text := folder / "text.txt").write_text(f"{' '.join(words)}\n" * 5)
        write_shards(tokenizer, {"train": text, "heldout": text}, folder)
        model = new_masked_lm(SMALL, tokenizer).to(device)
        training = Training(
            MaskedLanguageModelling(model, tokenizer, folder, STEPS, compute), STEPS, 1, device
        )
        training.run(folder / "checkpoint.pt", compute.checkpoint_seconds)
    driver = "".join(f", driver {card.driver}" for card in installed_cards()[:1])
    build = f"torch {torch.__version__}" + f" for CUDA {torch.version.cuda}" * bool(torch.version.cuda)
    return f"{describe(device)}{driver}, with {build}, in {training.precision}"
