"""What else than the tokenizer may lie behind a finding, each with the config that removes it."""

import math
from collections.abc import Iterator
from functools import cache, reduce
from pathlib import Path
from typing import Any, NamedTuple

from goodtok import paths
from goodtok.artifacts.causal import NEARLY_EQUAL
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.findings import USUAL_SEEDS, Finding, diverged_runs, extended
from goodtok.artifacts.verdict.spec import VerdictSpec
from goodtok.files import read_json
from goodtok.study.grid import Cell
from goodtok.tasks import TASKS
from goodtok.tokenizer.loading import load_tokenizer

# About a tenth of what each of the paper's models saw.
AMPLE_TOKENS = 10**9
# How much lower a learning rate, or how many more epochs, to suggest.
NEXT_TRY = 3

Config = dict[str, Any]


class Caveat(NamedTuple):
    name: str
    text: str
    # None where no setting removes it.
    remedy: Config | None = None


class Caveats:
    def __init__(self, spec: VerdictSpec) -> None:
        self.spec, self._entries = spec, cache(self._count_entries)

    def of(self, finding: Finding) -> list[Caveat]:
        checks = (
            *(self._floor, self._divergence, self._baselines, self._overlap),
            *(self._vocabulary, self._text, self._pretraining_seed, self._budget),
        )
        found = [caveat for check in checks for caveat in check(finding)] if finding.row.scores else []
        return [caveat._replace(remedy=self.spec.keeping_vary(caveat.remedy)) for caveat in found]

    def _floor(self, finding: Finding) -> Iterator[Caveat]:
        needed = "lookup" if TASKS[finding.row.task].lookup else "trivial"
        if not any(checks.get(needed) for checks in self.spec.checks(finding.cells[0]).values()):
            text = f"The runs of {finding.row.task} do not record its score, so the models may not beat it."
            yield Caveat("trivial predictor unknown", text)
        if finding.floor and (sides := [side for side in (0, 1) if finding.is_at_floor(side)]):
            scores = " and ".join(
                f"{finding.labels[side]} scores {decimal(finding.row.scores[side], 1)}" for side in sides
            )
            text = (
                f"In {finding.row.task}, {scores}, and the trivial predictor"
                f" {decimal(finding.floor.score, 1)}. Such a model needs more data or longer training."
            )
            remedy = self._finetuning(finding.cells[sides[0]], self.spec.seeds[0], "epochs", NEXT_TRY)
            yield Caveat("model at the floor", text, remedy)

    def _divergence(self, finding: Finding) -> Iterator[Caveat]:
        for side, label in enumerate(finding.labels):
            for cell, seed, warning in diverged_runs(self.spec, finding.row, side)[:1]:
                in_pretraining = "pretraining diverged" in warning
                remedy = (
                    self._lower_pretraining_rate(cell)
                    if in_pretraining
                    else self._finetuning(cell, seed, "learning_rate", 1 / NEXT_TRY)
                )
                yield Caveat("diverged run", f"In {cell.task}, seed {seed} of {label} {warning}.", remedy)

    def _baselines(self, finding: Finding) -> Iterator[Caveat]:
        if (twins := self.spec.offered.get(finding.row.language)) is not None:
            text = "The models also differ in corpus and training, so the gap is not the tokenizer's alone."
            yield Caveat("no twins", text, {"models": twins} if twins else None)
        elif sum(bool(self.spec.twin(cell).pretraining) for cell in finding.cells) == 1:
            yield Caveat("no twins", "Only one model was pretrained here, so their training differs too.")

    def _overlap(self, finding: Finding) -> Iterator[Caveat]:
        task, file = finding.row.task, paths.OVERLAP.format(**finding.cells[0]._asdict())
        split = TASKS[task].reported_split
        is_own = any(self.spec.twin(cell).pretraining for cell in finding.cells)
        if not is_own and finding.row.language in self.spec.offered:
            return
        if not (is_own and self.spec.has(file) and Path(file).exists()):
            yield Caveat(
                "corpus not searched", f"The corpus was not searched for the {split} examples of {task}."
            )
        elif (counts := read_json(Path(file)))["found"]:
            text = (
                f"At least {counts['found']:,} of the {counts['examples']:,} {split} examples of {task} are"
                " in the text that the tokenizers and models learnt from."
            )
            remedy = {"keep_out_of_corpus": list(dict.fromkeys([*self.spec.kept_out, task]))}
            yield Caveat("test sentences in the corpus", text, remedy)

    def _vocabulary(self, finding: Finding) -> Iterator[Caveat]:
        first, second = sizes = [self._entries(self.spec.tokenizer_file(cell)) for cell in finding.cells]
        if min(sizes) and max(sizes) > NEARLY_EQUAL * min(sizes):
            text = (
                f"{finding.labels[0]} has {first:,} entries and {finding.labels[1]} has {second:,}, so the"
                " gap may be that of their size."
            )
            resizable = all(self.spec.twin(cell).resizable for cell in finding.cells)
            remedy = {"vary": {"vocabulary_size": [min(sizes)]}} if resizable else None
            yield Caveat("unequal vocabulary sizes", text, remedy)

    def _text(self, finding: Finding) -> Iterator[Caveat]:
        records = self._encoders(finding)
        if len(records) < 2:
            return
        if all("corpus_tokens" in record for record in records):
            passes = [record["tokens"] / record["corpus_tokens"] for record in records]
            if max(passes) <= NEARLY_EQUAL * min(passes):
                return
            ahead = finding.labels[passes.index(max(passes))]
            text = f"{ahead} saw {max(passes) / min(passes):.2f} times as much text in pretraining."
        elif any(self.spec.twin(cell).same_text for cell in finding.cells):
            return
        else:
            text = "In the same number of steps, the tokenizer with fewer pieces shows its model more text."
        yield Caveat("unequal text", text, {"vary": {"equal": ["text"]}} if self._can_vary(finding) else None)

    def _pretraining_seed(self, finding: Finding) -> Iterator[Caveat]:
        if finding.row.pretraining_seeds == 1 and finding.row.language not in self.spec.offered:
            text = "Each model was pretrained once, and the interval leaves out the luck of that."
            remedy = {"vary": {"pretraining_seed": extended(self.spec.pretraining_seeds, USUAL_SEEDS)}}
            yield Caveat("one pretraining seed", text, remedy if self._can_vary(finding) else None)

    def _budget(self, finding: Finding) -> Iterator[Caveat]:
        tokens = min((record["tokens"] for record in self._encoders(finding)), default=AMPLE_TOKENS)
        if tokens < AMPLE_TOKENS:
            budget = self.spec.twin(finding.cells[0]).budget
            remedy = {"budget": 10 ** max(0, math.ceil(math.log10(budget * AMPLE_TOKENS / tokens)))}
            text = (
                f"Pretraining took {tokens:,} tokens, and the paper's 8 to 11 billion. More training can"
                f" close a gap. This budget takes {remedy['budget'] / budget:,.0f} times as long and needs a"
                " large corpus, so look at the plan first."
            )
            yield Caveat("small budget", text, remedy if self._can_vary(finding) else None)

    def _can_vary(self, finding: Finding) -> bool:
        are_own = all(self.spec.twin(cell).pretraining for cell in finding.cells)
        return are_own and finding.row.language not in self.spec.offered

    def _count_entries(self, file: str) -> int:
        return len(load_tokenizer(Path(file).parent)) if self.spec.has(file) else 0

    def _encoders(self, finding: Finding) -> list[dict[str, Any]]:
        """The records of those that were pretrained here."""
        cells = (cell for cell in finding.cells if self.spec.twin(cell).pretraining)
        return [record for cell in cells if (record := self.spec.read(self.spec.encoder_record(cell)))]

    def _finetuning(self, cell: Cell, seed: int, key: str, factor: float) -> Config | None:
        """In the layer of the recipe that has the last word."""
        twin, record = self.spec.twin(cell), self.spec.read(self.spec.run_file(cell, seed, "provenance.json"))
        own = f"catalog languages {cell.language} recipes finetuning {cell.task}"
        place = f"recipes finetuning tunings {twin.tuning}" if key in twin.tuned else own
        return record and _nested(place, key, record["settings"]["recipe"][key] * factor)

    def _lower_pretraining_rate(self, cell: Cell) -> Config | None:
        recipe = self.spec.twin(cell).pretraining
        record = recipe and self.spec.read(self.spec.encoder_record(cell))
        if not record:
            return None
        rate = record["settings"]["recipe"]["learning_rate"] / NEXT_TRY
        return _nested(
            f"catalog languages {cell.language} recipes pretraining {recipe}", "learning_rate", rate
        )


def _nested(place: str, key: str, value: float) -> Config:
    innermost: Config = {key: value if isinstance(value, int) else float(f"{value:.1g}")}
    return reduce(lambda inner, name: {name: inner}, reversed(place.split()), innermost)
