"""The config of an adaptation, which its user can go on with."""

from typing import Any

from goodtok.starters.adapt.sizing import Plan
from goodtok.starters.writer import block, flow

TEMPLATE = """\
# This is an ordinary study. In its folder, `goodtok run model --cores {cores}` goes on with it.

languages: [text]
models: [adapted, control]
adaptation: {{model: adapted, control: control}}
budget: 1  # 4 trains four times as long
notice: {notice}

compute: {compute}
cluster: {{gpu: optional}}

catalog:
  languages:
    text:
      name: {name}
      cut_bytes: {cut}
      corpus:{corpus}
  models:
    original: {{label: Original, checkpoint: original, tokenizer: original}}
    adapted: {{label: Adapted, parent: original, tokenizer: extended, pretraining: adapt, pair: adaptation}}
    control: {{label: Control, parent: original, tokenizer: original, pretraining: adapt, pair: adaptation}}
  tokenizers:
    original: {{checkpoint: original}}
    extended: {extended}
  checkpoints:
    original: {checkpoint}

recipes:
  pretraining:
    adapt:{recipe}
"""
CHECKPOINT_SECONDS = {False: 60, True: 300}


def adapt_config(
    plan: Plan,
    corpus: dict[str, Any],
    extended: dict[str, Any],
    checkpoint: dict[str, str],
    name: str,
    notes: list[str],
) -> str:
    saving = CHECKPOINT_SECONDS[plan.recipe.trains == "everything"]
    compute = plan.compute.as_dict() | {"corpus_threads": 1, "compile": False, "checkpoint_seconds": saving}
    compute |= {key: getattr(plan.compute, key) for key in ("training_threads", "tokens_per_pass")}
    values = {
        "notice": " ".join(notes) or None,
        "compute": compute,
        "name": name,
        "extended": {"extend": "original"} | extended,
        "checkpoint": checkpoint,
    }
    return TEMPLATE.format(
        **{key: flow(value) for key, value in values.items()},
        cores=plan.compute.training_threads,
        cut=plan.cut_bytes,
        corpus=block({key: value for key, value in corpus.items() if value}, 8),
        recipe=block(plan.recipe.as_dict(), 6),
    )
