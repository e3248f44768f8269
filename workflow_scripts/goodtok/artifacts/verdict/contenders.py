"""Those who are compared: models pooled over their pretraining seeds, with the facts of their training."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import Field

from goodtok import paths
from goodtok.artifacts.specs import ScoresSpec
from goodtok.config.base import Settings
from goodtok.config.recipes import Equal
from goodtok.config.target import DEFAULT_TARGET
from goodtok.evaluations import EVALUATIONS, MODEL_EVALUATIONS
from goodtok.evaluations.evaluation import Evaluation, ItemSet, Record
from goodtok.study.grid import Cell, Grid
from goodtok.tasks.run_checks import divergence_of, read_curve

# Vocabularies and amounts of text or compute count as equal up to this ratio.
NEARLY_EQUAL = 1.05
# The pair of existing models that are compared for want of twins.
BASELINES = "baselines"


class Contender(Settings):
    """The rows that differ only in their pretraining seed."""

    language: str
    label: str
    rows: list[str]
    # Of each row. Every pretraining seed has a pair of its own.
    row_labels: list[str]
    row_pairs: list[str | None]
    # The names of its sets of items.
    scored_on: list[str]
    # In an adaptation: which of its models this is.
    role: Literal["original", "control", "adapted"] | None = None
    tokenizer: str
    imports_tokenizer: bool = False
    # If its tokenizer is pruned to all that the text needs: the whole one.
    pruned_from: str | None = None
    # Whether `vary.vocabulary_size` reaches it.
    resizable: bool = False
    # The first row of the model that it starts from.
    parent: str | None = None
    from_checkpoint: bool = False
    # If it is pretrained here: its recipe, and what it was to get as much of as the others.
    pretraining: str | None = None
    equal: Equal | None = None
    # If it stands in for the config's `target`: the file with its tokenizer's counts.
    counts: str | None = None
    # Whether those counts are all that is known of it.
    is_counted: bool = False
    # The first row of the contender that it checks at a smaller size.
    smaller_twin_of: str | None = None
    # By task, the row that is the same without pretraining.
    untrained: dict[str, str] = Field(default_factory=dict)
    # The study's `budget` that it was trained under.
    budget: float = 1
    tuning: str | None = None
    # The settings that its tuning has the last word on.
    tuned: tuple[str, ...] = ()

    @property
    def pair(self) -> str | None:
        return self.row_pairs[0]

    def with_seeds_of(self, other: "Contender") -> "Contender":
        """A selection may name single seeds, and so give two contenders different ones."""
        shared = [place for place, pair in enumerate(self.row_pairs) if pair in other.row_pairs]
        label = self.row_labels[shared[0]] if len(shared) == 1 else self.label
        return self.model_copy(update={"rows": [self.rows[place] for place in shared], "label": label})

    def without_pretraining(self, task: str) -> "Contender | None":
        return self.model_copy(update={"rows": [self.untrained[task]]}) if task in self.untrained else None

    def cell(self, task: str) -> Cell:
        return Cell(self.language, self.rows[0], task)

    def record_file(self, row: str) -> str:
        return f"{paths.ENCODER.format(language=self.language, model=row)}/provenance.json"

    def curve_file(self, row: str) -> str:
        return f"{paths.ENCODER.format(language=self.language, model=row)}/curve.jsonl"

    @property
    def generation_file(self) -> str:
        return paths.GENERATION.format(language=self.language, model=self.rows[0])

    def tokenizer_file(self, name: str) -> str:
        return f"{paths.TOKENIZER.format(language=self.language, tokenizer=name)}/tokenizer_config.json"


class Contest(Settings):
    """The contenders of a language under one evaluation."""

    evaluated_by: str
    language: str
    contenders: list[Contender]
    # If they are scored on the language's own text, and that is a mixture.
    sources: list[str] = Field(default_factory=list)

    @property
    def is_adaptation(self) -> bool:
        """Then one run of each gives intervals, since a second would cost as much as the model itself."""
        return {one.role for one in self.contenders} >= {"control", "adapted"}

    @property
    def evaluation(self) -> Evaluation:
        return EVALUATIONS[self.evaluated_by]

    @property
    def trained(self) -> list[Contender]:
        """Here or elsewhere."""
        return [contender for contender in self.contenders if not contender.is_counted]

    def item_sets(self) -> list[ItemSet]:
        names = dict.fromkeys(name for contender in self.contenders for name in contender.scored_on)
        return [ItemSet(self.language, name) for name in names]

    def source_sets(self) -> list[ItemSet]:
        return [ItemSet(self.language, self.language, source) for source in self.sources]

    def paired_with(self, contender: Contender) -> list[Contender]:
        """Itself included. One without a pair meets nobody."""
        return [other for other in self.contenders if other.pair and other.pair == contender.pair]

    def smaller_twin(self, contender: Contender) -> Contender | None:
        return next((one for one in self.contenders if one.smaller_twin_of in contender.rows), None)

    def smaller_twins(self, contenders: Iterable[Contender]) -> list[Contender]:
        return [*filter(None, map(self.smaller_twin, contenders))]

    def start_of(self, contender: Contender) -> Contender | None:
        return next((other for other in self.contenders if contender.parent in other.rows), None)


class ContestsSpec(ScoresSpec):
    contests: list[Contest] = Field(default_factory=list)
    # Those of the models, and of the texts that they are scored on.
    languages: dict[str, str] = Field(default_factory=dict)
    target: str = DEFAULT_TARGET

    def files(self) -> list[str]:
        found = (
            file
            for contest in self.contests
            for contender in contest.trained
            for row in contender.rows
            for name in contender.scored_on
            for file in contest.evaluation.files(ItemSet(contest.language, name), row, self.seeds)
        )
        return list(dict.fromkeys(found))

    def all_files(self) -> list[str]:
        """Clean scores are among a run's metrics."""
        return super().all_files() + self.run_files("metrics.json") + self.run_files(paths.UNSEEN)

    def shows_something(self) -> bool:
        return bool(self.grid or self.contests)

    def training_record(self, contender: Contender, row: str | None = None) -> Record | None:
        """Of its first row, unless another is named."""
        return self.read(contender.record_file(row or contender.rows[0])) if contender.pretraining else None

    def curve(self, contender: Contender, row: str) -> list[Record]:
        file = contender.curve_file(row)
        return read_curve(Path(file)) if self.has(file) else []

    def diverged_pretrainings(self, contender: Contender) -> list[tuple[str, str]]:
        """Each one's row, and how its loss rose."""
        rows = contender.rows if contender.pretraining else ()
        return [(row, rise) for row in rows if (rise := divergence_of(self.curve(contender, row)))]

    def held_equal(self, contenders: Sequence[Contender]) -> Equal | None:
        """What they were to get as much of, if their records show that they did."""
        records = [record for contender in contenders if (record := self.training_record(contender))]
        for equal in (
            one.equal for one in reversed(contenders) if one.equal and len(records) == len(contenders)
        ):
            amounts = [amount_of(equal, record) for record in records]
            if max(amounts) <= NEARLY_EQUAL * min(amounts):
                return equal
        return None


def amount_of(equal: Equal, record: Record) -> float:
    """In a pretraining with this provenance. Text counts in passes over the corpus."""
    if equal == "text":
        return record["tokens"] / record["corpus_tokens"]
    return record["operations" if equal == "compute" else "tokens"]


def task_contests(grid: Grid, tasks: dict[str, dict[str, list[str]]]) -> list[Contest]:
    """`tasks` are by language and model."""
    return [_contest(grid, EVALUATIONS["task"], language, own) for language, own in tasks.items()]


def model_contests(grid: Grid, evaluations: Iterable[str] = MODEL_EVALUATIONS) -> list[Contest]:
    found = []
    for evaluation in (MODEL_EVALUATIONS[name] for name in evaluations):
        for language in grid.config.languages:
            rows = grid.evaluated_models(language, evaluation.name)
            if rows and (files := evaluation.item_files(grid, language)):
                contest = _contest(grid, evaluation, language, {row: list(files) for row in rows})
                is_on_corpus = files.get(language, True) is None
                sources = grid.corpus(language).sources if is_on_corpus else []
                found.append(contest.model_copy(update={"sources": sources if sources[1:] else []}))
    return found


def with_counted(grid: Grid, contest: Contest) -> Contest:
    """Its language's twins that are not trained join it, where they would have been scored in bits."""
    rows = grid.counted_models(contest.language) if contest.evaluated_by == "bits" else []
    found = _contest(grid, contest.evaluation, contest.language, {name: [contest.language] for name in rows})
    counted = [one.changed({"is_counted": True, "pretraining": None}) for one in found.contenders]
    return contest.model_copy(update={"contenders": [*contest.contenders, *counted]})


def contest_fields(grid: Grid, contests: list[Contest]) -> dict[str, Any]:
    codes = [contest.language for contest in contests]
    for contest in contests:
        if not contest.evaluation.fine_tunes:
            codes += (items.name for items in contest.item_sets())
    return {"contests": contests, "languages": {code: grid.catalog.languages[code].name for code in codes}}


def _contest(grid: Grid, evaluation: Evaluation, language: str, scored_on: dict[str, list[str]]) -> Contest:
    """`scored_on` has the names of each row's sets of items."""
    pools: dict[object, list[str]] = {}
    for name in scored_on:
        row = grid.catalog.models[name]
        pools.setdefault((row.variation_of, row.replicates) if row.replicates else name, []).append(name)
    contenders = [_contender(grid, evaluation, language, rows, scored_on[rows[0]]) for rows in pools.values()]
    return Contest(evaluated_by=evaluation.name, language=language, contenders=contenders)


def _contender(
    grid: Grid, evaluation: Evaluation, language: str, rows: list[str], scored_on: list[str]
) -> Contender:
    row, models = grid.model(language, name := rows[0]), grid.catalog.models
    *_, root = grid.lineage(language, name).values()
    tokenizers = grid.tokenizer_rows(language, row.tokenizer)
    recipe = grid.recipe_of(language, name) if row.pretraining else None
    counts = paths.COUNTS.format(language=language, tokenizer=row.tokenizer, bytes=recipe and recipe.amount)
    shared_label = row.replicates if counts_pretraining_seeds(evaluation, rows) else None
    untrained = grid.untrained_twin(language, name) if recipe else None
    return Contender(
        language=language,
        label=shared_label or row.label or name,
        rows=rows,
        scored_on=scored_on,
        role=_role(grid, row.variation_of or name),
        row_labels=[models[one].label or one for one in rows],
        row_pairs=[models[one].pair if one in grid.config.models else None for one in rows],
        tokenizer=row.tokenizer,
        imports_tokenizer=not tokenizers[0].train and bool(tokenizers[-1].checkpoint),
        pruned_from=grid.unpruned(language, row.tokenizer),
        resizable=bool(recipe and (row.architecture or recipe.new_embeddings) and row.group != "baseline"),
        parent=row.parent,
        from_checkpoint=bool(root.checkpoint),
        pretraining=row.pretraining,
        equal=grid.equal_budget(language, name)[0] if recipe else None,
        counts=counts if recipe and grid.is_for_target(language, name) else None,
        smaller_twin_of=row.smaller_twin_of,
        untrained=dict.fromkeys(grid.tasks(language, untrained), untrained) if untrained else {},
        budget=row.budget / models[row.variation_of or name].budget,
        tuning=row.tuning,
        tuned=tuple(grid.config.recipes.finetuning.tunings.get(row.tuning or "", ())),
    )


def _role(grid: Grid, name: str) -> Any:
    if not (adaptation := grid.config.adaptation):
        return None
    original = grid.catalog.models[adaptation.model].parent
    return {original: "original", adaptation.control: "control", adaptation.model: "adapted"}.get(name)


def counts_pretraining_seeds(evaluation: Evaluation, rows: list[str]) -> bool:
    """Whether a contender's runs are its pretrainings, and not the fine-tunings of a single one."""
    return len(rows) > 1 or not evaluation.fine_tunes
