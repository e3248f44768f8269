"""What else than the tokenizer may lie behind a finding, each with the config that removes it."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from pathlib import Path
from typing import NamedTuple

from goodtok import paths
from goodtok.artifacts.render.tables import decimal
from goodtok.artifacts.verdict.comparisons import Difference, untrained_results
from goodtok.artifacts.verdict.contenders import NEARLY_EQUAL, Contender, amount_of
from goodtok.artifacts.verdict.entrants import Race, is_for_target, races
from goodtok.artifacts.verdict.findings import extended
from goodtok.artifacts.verdict.spec import Config, VerdictSpec
from goodtok.config.recipes import Equal
from goodtok.corpus.documents import MAX_PASSES
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import ItemSet, Record, Result, listed
from goodtok.evaluations.task import run_file
from goodtok.files import read_json
from goodtok.stats.uncertainty import USUAL_SEEDS
from goodtok.tasks import task_of

# About a tenth of what each of the paper's models saw.
AMPLE_TOKENS = 10**9
# How much lower a learning rate, or how many more epochs, to suggest.
NEXT_TRY = 3
# How much longer a pretraining to suggest.
NEXT_BUDGET = 4
BOTH: tuple[Equal, ...] = ("compute", "text")


class Caveat(NamedTuple):
    name: str
    text: str
    # None where no setting removes it.
    remedy: Config | None = None


@dataclass
class Case:
    """What a check looks at."""

    spec: VerdictSpec
    row: Difference
    # The two of `row`, or all of their pair where the page ranks them together.
    contenders: Sequence[Contender]
    # Of the tokenizer that has this file, or 0 if a snapshot or a pack lacks it.
    entries: Callable[[str], int]

    @property
    def task(self) -> str:
        return self.row.items.name

    @property
    def are_baselines(self) -> bool:
        return self.row.items.language in self.spec.offered

    @cached_property
    def records(self) -> list[tuple[str, Record]]:
        """Label and provenance of those that were pretrained here."""
        return [(one.label, record) for one in self.contenders if (record := self.spec.training_record(one))]

    @cached_property
    def results(self) -> dict[str, Result]:
        """By label, on the text of their own language."""
        own = ItemSet(self.row.items.language, self.row.items.language)
        found = (self.row.evaluation.result(self.spec, own, one) for one in self.contenders)
        return {result.contender.label: result for result in found if result}

    @cached_property
    def races(self) -> tuple[Race, Race]:
        return races(self.spec, self.row.contest, self.contenders[0])

    def span(self, key: str, form: str = "") -> str:
        """From the least to the most that their records have."""
        ordered = sorted(record[key] for _, record in self.records)
        return " to ".join(dict.fromkeys(format(ordered[place], form) for place in (0, -1)))

    def if_pretrained_here(self, remedy: Config) -> Config | None:
        are_own = all(one.pretraining for one in self.contenders)
        return remedy if are_own and not self.are_baselines else None


def _floor(case: Case) -> Iterator[Caveat]:
    spec, row, task = case.spec, case.row, case.task
    needed = "lookup" if task_of(task).lookup else "trivial"
    if not any(checks.get(needed) for checks in spec.checks(case.contenders[0].cell(task)).values()):
        text = f"The runs of {task} do not record its score, so the models may not beat it."
        yield Caveat("trivial predictor unknown", text)
    if row.floor and (sides := [side for side in (0, 1) if row.is_at_floor(side)]):
        scores = " and ".join(f"{row.labels[side]} scores {decimal(row.scores[side], 1)}" for side in sides)
        text = (
            f"In {task}, {scores}, and the trivial predictor {decimal(row.floor.score, 1)}. Such a model"
            " needs more data or longer training."
        )
        weak = case.contenders[sides[0]]
        remedy = _finetuning(case, weak, weak.rows[0], spec.seeds[0], "epochs", NEXT_TRY)
        yield Caveat("model at the floor", text, remedy)


def _no_gain(case: Case) -> Iterator[Caveat]:
    row = case.row
    sides = zip(row.labels, row.scores, untrained_results(case.spec, row), strict=True)
    if scores := [
        f"{label} scores {decimal(score, 1)}, and {decimal(without.value, 1)} without it"
        for label, score, without in sides
        if without and score <= without.value
    ]:
        text = f"In {case.task}, pretraining did not help: {'; '.join(scores)}. It needs more steps or text."
        yield Caveat("no gain from pretraining", text, case.if_pretrained_here(_longer(case)))


def _divergence(case: Case) -> Iterator[Caveat]:
    for one in case.contenders:
        for row, seed, warning in case.row.evaluation.diverged_runs(case.spec, case.row.items, one)[:1]:
            if "pretraining diverged" in warning:
                remedy = _lower_pretraining_rate(case, one, row)
            else:
                remedy = _finetuning(case, one, row, seed, "learning_rate", 1 / NEXT_TRY)
            yield Caveat("diverged run", f"In {case.task}, seed {seed} of {one.label} {warning}.", remedy)


def _baselines(case: Case) -> Iterator[Caveat]:
    if case.are_baselines:
        text = "The models also differ in corpus and training, so the gap is not the tokenizer's alone."
        models = case.spec.offered[case.row.items.language]
        yield Caveat("no twins", text, {"models": models} if models else None)
    elif sum(bool(one.pretraining) for one in case.contenders) == 1:
        yield Caveat("no twins", "Only one model was pretrained here, so their training differs too.")


def _overlap(case: Case) -> Iterator[Caveat]:
    task, split = case.task, task_of(case.task).reported_split
    file = paths.OVERLAP.format(language=case.row.items.language, task=task)
    is_own = any(one.pretraining for one in case.contenders)
    if not is_own and case.are_baselines:
        return
    if not (is_own and case.spec.has(file) and Path(file).exists()):
        yield Caveat(
            "corpus not searched", f"The corpus was not searched for the {split} examples of {task}."
        )
    elif (counts := read_json(Path(file)))["found"]:
        text = (
            f"At least {counts['found']:,} of the {counts['examples']:,} {split} examples of {task} are"
            " in the text that the tokenizers and models learnt from."
        )
        remedy = {"keep_out_of_corpus": list(dict.fromkeys([*case.spec.kept_out, task]))}
        yield Caveat("test sentences in the corpus", text, remedy)


def _vocabulary(case: Case) -> Iterator[Caveat]:
    recorded = {label: record.get("entries") for label, record in case.records}
    first, second = sizes = [
        recorded.get(one.label) or case.entries(one.tokenizer_file(one.tokenizer)) for one in case.contenders
    ]
    if min(sizes) and max(sizes) > NEARLY_EQUAL * min(sizes):
        text = (
            f"{case.row.labels[0]} has {first:,} entries and {case.row.labels[1]} has {second:,}, so the"
            " gap may be that of their size."
        )
        resizable = all(one.resizable for one in case.contenders)
        remedy = {"vary": {"vocabulary_size": [min(sizes)]}} if resizable else None
        yield Caveat("unequal vocabulary sizes", text, remedy)


def _unequal_text(case: Case) -> Iterator[Caveat]:
    if len(case.records) < 2:
        return
    if all("corpus_tokens" in record for _, record in case.records):
        most, _, ratio = _extremes(case, "text")
        if ratio <= NEARLY_EQUAL:
            return
        text = f"{most} saw {ratio:.2f} times as much text in pretraining."
    elif any(one.equal == "text" for one in case.contenders):
        return
    else:
        text = "In the same number of steps, the tokenizer with fewer pieces shows its model more text."
    yield Caveat("unequal text", text, case.if_pretrained_here({"vary": {"equal": ["text"]}}))


def _pretraining_seed(case: Case) -> Iterator[Caveat]:
    if case.row.has_one_pretraining:
        text = (
            "Each model was pretrained once. The interval takes the luck of that to be as large as a"
            " fine-tuning seed's, and it may be larger."
        )
        remedy = {"vary": {"pretraining_seed": extended(case.spec.vary.pretraining_seed, USUAL_SEEDS)}}
        yield Caveat("one pretraining seed", text, case.if_pretrained_here(remedy))


def _below_the_paper(case: Case) -> Iterator[Caveat]:
    if (tokens := _fewest_tokens(case)) < AMPLE_TOKENS:
        budget = case.contenders[0].budget
        ample = 10 ** max(0, math.ceil(math.log10(budget * AMPLE_TOKENS / tokens)))
        text = (
            f"Pretraining took {tokens:,} tokens, and the paper's 8 to 11 billion. More training can"
            f" close a gap. This budget takes {ample / budget:,.0f} times as long and needs a"
            " large corpus, so look at the plan first."
        )
        yield Caveat("small budget", text, case.if_pretrained_here({"budget": ample}))


def _small_models(case: Case) -> Iterator[Caveat]:
    if not case.records:
        return
    most, record = max(case.records, key=lambda own: amount_of("text", own[1]))
    passes = amount_of("text", record)
    if _fewest_tokens(case) < AMPLE_TOKENS:
        layers = case.span("layers")
        text = (
            f"The models have {layers} {'layer' if layers == '1' else 'layers'} of width"
            f" {case.span('width')}, and {case.span('weights', ',')} weights. Here they were trained on"
            f" {case.span('tokens', ',')} tokens. Larger models or longer training may rank the tokenizers"
            " otherwise."
        )
        if NEXT_BUDGET * passes > MAX_PASSES:
            text += f" Training {NEXT_BUDGET} times as long also needs more text."
        yield Caveat("small budget", text, _longer(case))
    if passes > NEARLY_EQUAL * MAX_PASSES:
        text = f"{most} read the training text {passes:.0f} times, and may have learnt it by heart."
        yield Caveat("too little text", text)


def _equality(case: Case) -> Iterator[Caveat]:
    if len(case.records) < 2:
        return
    unequal = []
    for kind in BOTH:
        most, least, ratio = _extremes(case, kind)
        if ratio > NEARLY_EQUAL:
            unequal.append(f"{most} got {ratio:.2f} times as much {kind} as {least}")
    if not (held := case.spec.held_equal(case.contenders)):
        yield Caveat(
            "no twins", f"The models' training differs too: {listed(unequal or ['their steps do'])}."
        )
    elif unequal:
        text = (
            f"At equal {held}, {listed(unequal)}. That can decide much of a gap. The output layer took"
            f" {case.span('output_layer_share', '.0%')} of the compute. In a large model it takes far less,"
            " so a large vocabulary costs less there."
        )
        remedy = None if set(BOTH) <= set(case.spec.vary.equal) else {"vary": {"equal": list(BOTH)}}
        yield Caveat(f"equal {held}", text, remedy)


def _pruning(case: Case) -> Iterator[Caveat]:
    for one in case.contenders:
        result, record = case.results.get(one.label), dict(case.records).get(one.label)
        if (
            one.pruned_from
            and result
            and record
            and (whole := case.entries(one.tokenizer_file(one.pruned_from)))
        ):
            if whole <= NEARLY_EQUAL * (kept := result.records[0]["entries"]):
                continue
            text = (
                f"{one.label} has only the {kept:,} of its {whole:,} entries that the corpus needs. That"
                " helps it: with all entries, each step would take"
                f" {1 + record['output_layer_share'] * (whole / kept - 1):.1f} times the compute. It also"
                " costs it more tokens for held-out words whose entries went."
            )
            yield Caveat("pruned vocabulary", text)


def _diverged_pretraining(case: Case) -> Iterator[Caveat]:
    for one in (*case.contenders, *case.row.contest.smaller_twins(case.contenders)):
        for row, rise in case.spec.diverged_pretrainings(one)[:1]:
            remedy = _lower_pretraining_rate(case, one, one.rows[0])
            yield Caveat("diverged run", f"The run {row} of {one.label} diverged ({rise}).", remedy)


def _bigram_floor(case: Case) -> Iterator[Caveat]:
    labels = {contender.label for contender in case.contenders}
    twins = (twin for race in case.races for label, twin in race.twins.items() if label in labels)
    scores = [
        f"{twin.contender.label} ({twin.result.value:.3f} against {twin.bigram:.3f})"
        for twin in twins
        if twin.result and twin.is_at_floor
    ]
    if scores:
        text = f"These twins did not beat a table of bigram counts on as much text: {listed(scores)}."
        yield Caveat("model at the floor", text, _longer(case))


def _one_size(case: Case) -> Iterator[Caveat]:
    if not all(map(case.row.contest.smaller_twin, case.contenders)):
        text = (
            "No smaller twins checked that the order holds across sizes. A trial adds them if it has enough"
            " minutes and text, and a config with smaller_twin_of."
        )
        yield Caveat("one size", text)


def _made_elsewhere(case: Case) -> Iterator[Caveat]:
    if any(one.from_checkpoint for one in case.contenders):
        yield Caveat("corpus not searched", "The checkpoint may have been trained on the held-out text.")
    elif imported := [one.label for one in case.contenders if one.imports_tokenizer]:
        text = f"Made elsewhere, and so perhaps trained on the held-out text: {listed(imported)}."
        yield Caveat("corpus not searched", text)


def _of_the_evaluation(case: Case) -> Iterator[Caveat]:
    evaluation = MODEL_EVALUATIONS[case.row.evaluation.name]
    return (Caveat(*caveat) for result in case.results.values() for caveat in evaluation.caveats(result))


def _after_fine_tuning(row: Difference) -> bool:
    return row.evaluation.fine_tunes and bool(row.scores)


def _as_pretrained(row: Difference) -> bool:
    return not row.evaluation.fine_tunes


def _for_target(row: Difference) -> bool:
    return is_for_target(row.contest, row.items, row.contenders[0])


def _for_its_own_size(row: Difference) -> bool:
    return _as_pretrained(row) and not _for_target(row)


# Each check, with the comparisons that it applies to, in the order of the page.
CHECKS: dict[Callable[[Case], Iterable[Caveat]], Callable[[Difference], bool]] = {
    _floor: _after_fine_tuning,
    _no_gain: _after_fine_tuning,
    _divergence: _after_fine_tuning,
    _baselines: _after_fine_tuning,
    _overlap: _after_fine_tuning,
    _vocabulary: _after_fine_tuning,
    _unequal_text: _after_fine_tuning,
    _pretraining_seed: _after_fine_tuning,
    _below_the_paper: _after_fine_tuning,
    _small_models: _as_pretrained,
    _diverged_pretraining: _as_pretrained,
    _bigram_floor: _for_target,
    _one_size: _for_target,
    _equality: _for_its_own_size,
    _pruning: _for_its_own_size,
    _made_elsewhere: _as_pretrained,
    _of_the_evaluation: _as_pretrained,
}


def caveats_of(case: Case) -> list[Caveat]:
    found = (caveat for check, applies in CHECKS.items() if applies(case.row) for caveat in check(case))
    return [caveat._replace(remedy=case.spec.keeping_vary(caveat.remedy)) for caveat in found]


def _fewest_tokens(case: Case) -> int:
    return min((record["tokens"] for _, record in case.records), default=AMPLE_TOKENS)


def _extremes(case: Case, kind: Equal) -> tuple[str, str, float]:
    """Who got the most of it in pretraining, who the least, and their ratio."""
    amounts = [(label, amount_of(kind, record)) for label, record in case.records]
    (most, high), (least, low) = (pick(amounts, key=lambda own: own[1]) for pick in (max, min))
    return most, least, high / low


def _longer(case: Case) -> Config:
    return {"budget": f"{NEXT_BUDGET * case.contenders[0].budget:.6g}"}


def _lower_pretraining_rate(case: Case, one: Contender, row: str) -> Config | None:
    place = f"catalog languages {one.language} recipes pretraining {one.pretraining}"
    return _scaled(case.spec.training_record(one, row), place, "learning_rate", 1 / NEXT_TRY)


def _finetuning(case: Case, one: Contender, row: str, seed: int, key: str, factor: float) -> Config | None:
    """In the layer of the recipe that has the last word."""
    record = case.spec.read(run_file((one.language, row, case.task), seed, "provenance.json"))
    own = f"catalog languages {one.language} recipes finetuning {case.task}"
    return _scaled(
        record, f"recipes finetuning tunings {one.tuning}" if key in one.tuned else own, key, factor
    )


def _scaled(record: Record | None, place: str, key: str, factor: float) -> Config | None:
    """The config that multiplies a setting of the job with this provenance."""
    if not record:
        return None
    # A run that chose its rate from a list records it beside its settings.
    value = record.get(key, record["settings"]["recipe"][key]) * factor
    innermost: Config = {key: value if isinstance(value, int) else float(f"{value:.1g}")}
    return reduce(lambda inner, name: {name: inner}, reversed(place.split()), innermost)
