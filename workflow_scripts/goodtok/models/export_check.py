"""An export is loaded as its users will load it, and compared with the model that goodtok trained."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from transformers import AutoTokenizer, PreTrainedModel

from goodtok.errors import InputError
from goodtok.tokenizer.base import Tokenizer

TEXTS = (
    "The town's 1,234 people didn't leave.",
    "Hyvää päivää, café! Привет, мир. مرحبا بالعالم",
    "भारत एक देश है। ภาษาไทยง่ายนิดเดียว 東京に行きます 한국어",
)
# So many of the tokenizer's own entries are tried too, since they are in the language that it was made for.
SAMPLED_ENTRIES = 200
PROBED_TOKENS = 8
TOLERANCE = 1e-3


def check_export(
    folder: Path,
    loader: str,
    tokenizer: Tokenizer,
    encode: Callable[[list[str]], list[list[int]]],
    trained: Callable[[], PreTrainedModel],
    more_texts: Sequence[str] = (),
) -> None:
    """`trained` loads the original, so that only one large model is in memory at a time."""
    texts = [*TEXTS, *_own_words(tokenizer), *more_texts]
    expected = encode(texts)
    found = _loaded(AutoTokenizer, folder)(texts, add_special_tokens=False).input_ids
    for text, ours, theirs in zip(texts, expected, found, strict=True):
        if ours != theirs:
            raise _refusal(f"AutoTokenizer cuts {text!r} into {theirs}, where the model knows it as {ours}")

    # The last entries are those that a change adds.
    used = sorted({piece for ids in expected for piece in ids})
    ids = torch.tensor([used[: PROBED_TOKENS // 2] + used[-PROBED_TOKENS // 2 :]])
    wanted = _logits(trained(), ids)
    model, report = _loaded(getattr(transformers, loader), folder, dtype="float32", output_loading_info=True)
    if missing := sorted(report["missing_keys"]):
        raise _refusal(f"{loader} finds no weight {missing[0]}")
    logits = _logits(model, ids)
    if logits.shape != wanted.shape or not torch.allclose(logits, wanted, atol=TOLERANCE):
        raise _refusal(f"{loader} gives other logits than the trained model")


def _own_words(tokenizer: Tokenizer) -> list[str]:
    sample = tokenizer.entries[:: -max(1, len(tokenizer) // SAMPLED_ENTRIES)]
    texts = (tokenizer.surface(entry).text for entry in sample if tokenizer.kind(entry) == "text")
    # The name of a special token is text to goodtok alone, and has signs such as < in it.
    words = (text.decode(errors="ignore") for text in texts)
    return [word for word in words if word.isprintable() and word.strip() and not set(word) & set("<[")]


@torch.no_grad()
def _logits(model: PreTrainedModel, ids: torch.Tensor) -> torch.Tensor:
    output = model.eval()(input_ids=ids)
    return output.logits if "logits" in output else torch.stack([output.start_logits, output.end_logits])


def _loaded(auto_class: Any, folder: Path, **options: Any) -> Any:
    try:
        return auto_class.from_pretrained(folder, trust_remote_code=False, local_files_only=True, **options)
    except Exception as error:  # transformers' errors have no common base class.
        raise _refusal(f"{auto_class.__name__} cannot load it ({' '.join(str(error).split())})") from None


def _refusal(reason: str) -> InputError:
    return InputError(
        f"nothing was exported, as transformers {transformers.__version__} would not run this model as it"
        f" was trained: {reason}"
    )
