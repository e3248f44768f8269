"""`goodtok init`: a copy of an example, or a study of the user's text and treebank, sized for a laptop."""

import math
import re
from pathlib import Path

from goodtok.config.base import ID_PATTERN
from goodtok.errors import InputError
from goodtok.formats.conllu import read_nodes
from goodtok.formats.text import read_documents, refuse_unused_field
from goodtok.paths import WORKFLOW
from goodtok.starters.writer import flow, place_in, refuse_missing, write_study
from goodtok.study.entries import files_by_split

MIN_BYTES, MIN_SENTENCES = 5000, 50
# A step of pretraining reads about this much text.
BYTES_PER_STEP, PASSES, STEPS = 5000, 40, (500, 4000)
FINETUNING_BATCH, FINETUNING_STEPS, EPOCHS = 16, 800, (2, 40)

TEMPLATE = """\
# Does a tokenizer that is trained on your text beat mBERT's? `goodtok run verdict --cores 2` finds out.
# The two models below are twins: the same small BERT, vocabulary size and text, but another tokenizer.

languages: [{code}]
models: [own, multilingual]
tasks: [pos]  # [pos, udp] parses too
seeds: [1, 2, 3]
budget: 1     # 10 pretrains ten times as long
notice: "Small models: 2 layers of width 128."

compute: {{training_threads: 1, corpus_threads: 1, compile: false}}
cluster: {{gpu: optional}}

catalog:
  languages:
    {code}:
      name: {name}
      models: null  # any model may be selected
      treebank: {treebank}
      corpus:
        text: {text}
        encoding: {encoding}
        text_field: {field}
        segmenter: none

  models:
    own: &twin {{label: Own tokenizer, tokenizer: own, pair: own, architecture: small, pretraining: small}}
    multilingual: {{<<: *twin, label: mBERT's tokenizer, tokenizer: multilingual, same_text_as: own}}
  tokenizers:
    own: {{label: Own tokenizer, train: {{size: 8000}}, same_size_as: multilingual}}
    # The entries that your text uses most. A short text uses fewer than 8,000.
    multilingual: {{label: mBERT's tokenizer, prune: mbert, size: 8000}}

recipes:
  architectures:
    small: {{layers: 2, width: 128, heads: 2, feed_forward: 512, positions: 128}}
  pretraining:
    small:
      trains: everything
      phases:
        - {{steps: {steps}, length: 64, warmup: {warmup}}}
      batch: 16
      learning_rate: 1.0e-3
      weight_decay: 0.01
      evaluate_every: {warmup}
  finetuning:
    default: {{learning_rate: 1.0e-3, batch: {batch}, length: 128, epochs: {epochs}, evaluate_every: 100}}
"""


def copy_example(folder: Path, name: str) -> None:
    source = WORKFLOW / "examples" / name
    data = {f"data/{file.name}": file for file in sorted(source.glob("data/*"))}
    write_study(folder, (source / "config.yaml").read_text(encoding="utf-8"), data)


def write_own_study(
    folder: Path,
    texts: list[Path],
    treebank: Path,
    code: str | None,
    name: str | None,
    encoding: str,
    field: str | None,
) -> None:
    """It reads all the files, so that a fault in them shows now."""
    refuse_missing([*texts, treebank])
    refuse_unused_field(texts, encoding, field)
    size = sum(len(document.encode()) for path in texts for document in read_documents(path, encoding, field))
    if size < MIN_BYTES:
        raise InputError(f"--text holds {size:,} bytes of text; pretraining needs at least {MIN_BYTES:,}")
    splits = files_by_split(treebank) if treebank.is_dir() else {"train": [str(treebank)]}
    counts = {
        split: sum(1 for file in files for _ in read_nodes(Path(file))) for split, files in splits.items()
    }
    if counts["train"] < MIN_SENTENCES:
        raise InputError(
            f"{treebank} holds {counts['train']} sentences to train on; give at least {MIN_SENTENCES}"
        )
    named = re.match(r"([a-z]{2,3})_\w+-ud-", Path(splits["train"][0]).name)
    code = (code or (named[1] if named else "xx")).lower()
    if not re.fullmatch(ID_PATTERN, code):
        raise InputError(f"--language {code}: expected a short code such as ta; give the full name as --name")

    steps = _within(round(PASSES * size / BYTES_PER_STEP, -2), STEPS)
    quoted = {
        "code": code,
        "name": name or code,
        "encoding": encoding,
        "field": field,
        "treebank": place_in(folder, treebank),
        "text": [place_in(folder, text) for text in texts],
    }
    config = TEMPLATE.format(
        **{key: flow(value) for key, value in quoted.items()},
        steps=steps,
        warmup=steps // 10,
        batch=FINETUNING_BATCH,
        epochs=_within(FINETUNING_STEPS * FINETUNING_BATCH / counts["train"], EPOCHS),
    )
    write_study(folder, config, {})


def _within(value: float, bounds: tuple[int, int]) -> int:
    return min(max(math.ceil(value), bounds[0]), bounds[1])
