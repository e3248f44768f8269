"""Bits per byte of held-out text, which compare whatever the tokenizer."""

from collections.abc import Iterator, Mapping
from typing import Any

from goodtok.config.catalog import MIN_CUT_BYTES
from goodtok.evaluations.evaluation import (
    Floor,
    ItemSet,
    ModelEvaluation,
    Option,
    Pooled,
    Record,
    Result,
    Stored,
    Study,
    listed,
)
from goodtok.tokenizer.health import MAX_LOST_EXACTLY

CUT_OPTION = Option(
    "cut_bytes", int, "The longest stretch of a document that is scored at once.", MIN_CUT_BYTES
)
# So small a share of the stretches may exceed a model's context without changing its score.
FEW = 0.02


class BitsPerByte(ModelEvaluation):
    name = "bits"
    scale, unit, decimals, direction = 1, "bits per byte", 3, -1
    # About what a tenth more compute gains a trial's models.
    smallest_gap = 0.02
    items = "held-out documents"
    scorer = "goodtok.training.bits:score_file"
    options = (CUT_OPTION,)
    split, metric = "heldout", "bits_per_byte"
    heading = "Bits per byte"
    caption = (
        "Bits per byte of held-out text, as the mean over pretraining seeds. Lower is better, and only rows"
        " of one text compare. Intervals cover documents and seeds. Models whose intervals overlap may still"
        " differ, since all are scored on the same documents. Tokens: those of that text."
    )
    counts = ("tokens", "entries")

    def item_files(self, study: Study, language: str) -> dict[str, None]:
        return dict.fromkeys(study.scored_texts(language))

    def settings(self, study: Study, language: str) -> dict[str, Any]:
        return {"cut_bytes": study.cut_bytes(language)}

    def floor(self, stored: Stored, items: ItemSet, contender: Pooled, result: Result | None) -> Floor | None:
        return Floor(result.records[0]["trivial"], "each byte's frequency") if result else None

    def losses(self, record: Record) -> str | None:
        return record["losses"] if record["lost"] > MAX_LOST_EXACTLY else None

    def remarks(self, results: Mapping[str, Result], text: str) -> Iterator[str]:
        (first, base), *others = ((label, result.records[0]) for label, result in results.items())
        counts = [f"{first} needs {base['tokens']:,} tokens"]
        for label, record in others:
            counts.append(f"{label} {record['tokens']:,} ({_relative(record['tokens'], base['tokens'])})")
        yield f"For the same {base['bytes']:,} bytes of {text}, {listed(counts)}."

    def caveats(self, result: Result) -> Iterator[tuple[str, str]]:
        label, record = result.contender.label, result.records[0]
        if record["lost"] and result.losses is None:
            yield "lost text", f"{label} loses {record['losses']}, which is too little to matter much."
        if record["beyond_context"] > FEW * record["bytes"] / record["cut_bytes"]:
            text = (
                f"For {label}, {record['beyond_context']:,} stretches of text were longer than its context,"
                " and were scored with less of it. A lower cut_bytes avoids that."
            )
            yield "unequal context", text
        if result.value >= record["trivial"]:
            text = (
                f"{label} needs {result.value:,.3f} bits per byte, and the bytes' frequencies alone"
                f" {record['trivial']:z.3f}. It needs longer training, or a lower learning rate."
            )
            yield "model at the floor", text


def _relative(count: int, base: int) -> str:
    share = abs(count / base - 1)
    return "about as many" if share < 0.005 else f"{share:.0%} {'more' if count > base else 'fewer'}"
