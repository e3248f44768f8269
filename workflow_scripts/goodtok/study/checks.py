"""Checks across rows of the config, made before any job starts."""

from collections.abc import Iterable, Mapping

from goodtok.config.adaptation import Adaptation
from goodtok.config.catalog import Checkpoint, Tokenizer
from goodtok.config.datasets import Dataset
from goodtok.config.design import Design
from goodtok.config.recipes import Pretraining
from goodtok.errors import InputError
from goodtok.screening.special import require_room
from goodtok.study.grid import Cell, Grid
from goodtok.study.rows import look_up
from goodtok.tasks import TASKS, kind_of, task_of
from goodtok.tokenizer.families import loss_of
from goodtok.training.objectives import OBJECTIVES


def check_study(grid: Grid) -> None:
    """Every name must exist. What a row needs of a language is checked only where it is selected."""
    config, catalog = grid.config, grid.catalog
    _known(config.languages, catalog.languages, "language", "languages")
    _known(config.models, catalog.models, "model", "models")
    _known(config.counted_only, catalog.models, "model", "counted_only")
    for code, row in catalog.languages.items():
        _known(map(kind_of, row.datasets), TASKS, "task", f"catalog.languages.{code}.datasets")
    _known_tasks(grid, config.tasks, "tasks")
    _known_tasks(grid, config.keep_out_of_corpus or [], "keep_out_of_corpus")
    _known_tasks(grid, config.recipes.finetuning.tasks, "recipes.finetuning.tasks")
    for name, overrides in config.recipes.finetuning.tunings.items():
        config.recipes.finetuning.default.changed(overrides, f"recipes.finetuning.tunings.{name}")
    # Only names that the user gave: the catalog need not keep the paper's rows.
    for key, names in config.analysis.as_dict().items():
        kind, rows = ("language", catalog.languages) if key == "fig3_without" else ("model", catalog.models)
        _known([names] if key == "reference" else names, rows, kind, f"analysis.{key}")
    _check_inputs(grid)
    _check_model_rows(grid)
    for language in catalog.languages:
        _check_language(grid, language)
    for language in config.languages:
        for model in grid.models(language):
            for name in grid.lineage(language, model):
                _check_model(grid, language, name)
        for model in grid.counted_models(language):
            _check_model(grid, language, model)
            _check_counted(grid, language, model)
        if grid.text_views(language):
            grid.corpus(language)
        for other in grid.scored_texts(language) if grid.evaluated_models(language, "bits") else ():
            grid.corpus(other)
    for cell in grid.cells():
        _check_cell(grid, cell)
    if config.design:
        _check_design(grid, config.design)
    if config.adaptation:
        _check_adaptation(grid, config.adaptation)
    if config.models and not any(grid.models(language) for language in config.languages):
        language = config.languages[0]
        raise InputError(
            f"models: no selected language has any of these; {language} has"
            f" {', '.join(grid.offered_models(language))} (see catalog.languages.{language}.models)"
        )


def _check_design(grid: Grid, design: Design) -> None:
    language, *others = grid.config.languages
    if others:
        raise InputError("design: select one language, whose corpus is the mixture of all the sources")
    if not grid.corpus(language).text:
        raise InputError(
            f"design: catalog.languages.{language}.corpus must be text; `goodtok extract` reads a dump"
        )
    _known(design.rivals, grid.catalog.tokenizers, "tokenizer", "design.rivals")
    if finalists := [name for name in design.rivals if grid.tokenizer_rows(language, name)[-1].finalist]:
        raise InputError(f"design.rivals: {finalists[0]} is made by the design itself")
    require_room(design)


def _check_adaptation(grid: Grid, adaptation: Adaptation) -> None:
    models = grid.catalog.models
    own, control = (look_up(models, name, "model", f"adaptation.{key}") for key, name in adaptation)
    if grid.config.languages[1:]:
        raise InputError("adaptation: select one language, whose corpus is the mixture of all the sources")
    is_causal = own.pretraining and control.pretraining and grid.gets(adaptation.model, "bits")
    if not (
        is_causal and own.pair and own.parent and (own.pair, own.parent) == (control.pair, control.parent)
    ):
        raise InputError("adaptation: its two rows must be causal, and have one pair and one parent")
    if own is control or control.tokenizer != models[own.parent].tokenizer:
        raise InputError(f"adaptation.control: it must be another row, with the tokenizer of {own.parent}")


def _known(names: Iterable[str | None], rows: Mapping[str, object], kind: str, where: str) -> None:
    for name in names:
        if name is not None:
            look_up(rows, name, kind, where)


def _known_tasks(grid: Grid, names: Iterable[str], where: str) -> None:
    further = (name for row in grid.catalog.languages.values() for name in row.datasets)
    _known(names, dict.fromkeys([*TASKS, *further]), "task", where)


def _plain_treebank(grid: Grid, name: str, where: str) -> Dataset:
    """Measuring and UDPipe read whole files, with what conversion to examples leaves out."""
    row = look_up(grid.catalog.datasets, name, "dataset", where)
    parts = [part for parts in row.parts.values() for part in parts]
    if (
        not (row.train or row.dev)
        or row.split
        or any(p.members or row.reading(p).encoding != "utf-8" for p in parts)
    ):
        raise InputError(
            f"{where}: {name} must name whole UTF-8 files for train or dev, without members or split"
        )
    return row


def _check_inputs(grid: Grid) -> None:
    catalog = grid.catalog
    for section in ("datasets", "segmenters", "corpora", "adapters"):
        for name, row in getattr(catalog, section).items():
            _known([row.source], catalog.sources, "source", f"catalog.{section}.{name}.source")
    for name, segmenter in catalog.segmenters.items():
        where = f"catalog.segmenters.{name}.treebank"
        if segmenter.treebank and not _plain_treebank(grid, segmenter.treebank, where).train:
            raise InputError(f"{where}: {segmenter.treebank} has no train file")
    for name, corpus in catalog.corpora.items():
        _known([corpus.segmenter], catalog.segmenters, "segmenter", f"catalog.corpora.{name}.segmenter")


def _check_model_rows(grid: Grid) -> None:
    catalog, recipes = grid.catalog, grid.config.recipes
    checkpoints: dict[str, object] = {**catalog.checkpoints}
    for language in catalog.languages.values():
        checkpoints |= language.checkpoints
    for name, tokenizer in catalog.tokenizers.items():
        _known([tokenizer.checkpoint], checkpoints, "checkpoint", f"catalog.tokenizers.{name}.checkpoint")
        _known_tasks(grid, tokenizer.keep_for, f"catalog.tokenizers.{name}.keep_for")
        for key in ("prune", "extend", "resize", "otherwise", "same_size_as"):
            other, where = getattr(tokenizer, key), f"catalog.tokenizers.{name}.{key}"
            _known([other], catalog.tokenizers, "tokenizer", where)
            if other and key in ("resize", "otherwise") and catalog.tokenizers[other].resize:
                raise InputError(f"{where}: {other} is resized itself; name the row that it resizes")
    for name, model in catalog.models.items():
        where = f"catalog.models.{name}"
        _known([model.checkpoint], checkpoints, "checkpoint", f"{where}.checkpoint")
        _known([model.tokenizer], catalog.tokenizers, "tokenizer", f"{where}.tokenizer")
        _known([model.same_text_as], catalog.tokenizers, "tokenizer", f"{where}.same_text_as")
        _known([model.architecture], recipes.architectures, "architecture", f"{where}.architecture")
        _known([model.pretraining], recipes.pretraining, "recipe", f"{where}.pretraining")
        _known_tasks(grid, model.tasks or [], f"{where}.tasks")
        _known([model.parent], catalog.models, "model", f"{where}.parent")
        if model.parent and catalog.models[model.parent].is_untrained:
            raise InputError(
                f"{where}.parent: {model.parent} has no pretraining, and so no weights to pass on"
            )
        if not model.variation_of:
            _known([model.smaller_twin_of], catalog.models, "model", f"{where}.smaller_twin_of")
        _known([model.tuning], recipes.finetuning.tunings, "tuning", f"{where}.tuning")
        _known(model.released, catalog.languages, "language", f"{where}.released")


def _check_language(grid: Grid, code: str) -> None:
    catalog, where = grid.catalog, f"catalog.languages.{code}"
    row = catalog.languages[code]
    _known(row.models or [], catalog.models, "model", f"{where}.models")
    _known(row.also_scored_on, catalog.languages, "language", f"{where}.also_scored_on")
    _known([row.corpus], catalog.corpora, "corpus", f"{where}.corpus")
    for name in row.treebanks:
        _plain_treebank(grid, name, f"{where}.treebanks")
    _known(row.datasets.values(), catalog.datasets, "dataset", f"{where}.datasets")
    _known(row.checkpoints.values(), catalog.checkpoints, "checkpoint", f"{where}.checkpoints")
    _known(
        [*row.tokenizers, *row.tokenizers.values()], catalog.tokenizers, "tokenizer", f"{where}.tokenizers"
    )
    _known(row.recipes.pretraining, grid.config.recipes.pretraining, "recipe", f"{where}.recipes.pretraining")
    _known_tasks(grid, row.recipes.finetuning, f"{where}.recipes.finetuning")
    _known(row.adapters.values(), catalog.adapters, "adapter", f"{where}.adapters")
    _known([row.qa_vocabulary], catalog.checkpoints, "checkpoint", f"{where}.qa_vocabulary")
    if (row.qa_scorer == "wordpiece") != (row.qa_vocabulary is not None):
        raise InputError(f"{where}: qa_vocabulary and qa_scorer: wordpiece go together")
    for recipe in row.recipes.pretraining:
        # Finnish's masking must not keep a study without Finnish from giving that recipe another objective.
        if code in grid.config.languages or not grid.config.recipes.pretraining[recipe].foreign_settings:
            grid.pretraining(code, recipe)
    for task in dict.fromkeys([*TASKS, *row.datasets]):
        grid.finetuning(Cell(code, next(iter(catalog.models)), task))


def _check_model(grid: Grid, language: str, name: str) -> None:
    row, where = grid.model(language, name), f"catalog.models.{name}"
    tokenizers = grid.tokenizer_rows(language, row.tokenizer)
    if tokenizers[-1].finalist:
        grid.design(language)
    if labels := [label for one in tokenizers for label in one.for_sources]:
        if grid.objective(name).text != "documents":
            raise InputError(f"{where}.tokenizer: for_sources is for causal models")
        _known(
            labels, dict.fromkeys(grid.corpus(language).sources), "source", f"{where}.tokenizer: for_sources"
        )
    if row.language_adapter:
        grid.adapter(language, row.language_adapter)
    vocabulary = _vocabulary(grid, language, row.tokenizer)
    recipe = grid.recipe_of(language, name) if row.pretraining else None
    _check_objective(grid, language, name, recipe)
    if recipe:
        _check_architecture(grid, language, name, recipe.longest, f"{where}.pretraining")
    if recipe and (recipe.sets_new_rows_apart or recipe.own_chats) and row.architecture:
        raise InputError(
            f"{where}: lora, distillation, new_rows_first and own_chats need trained weights to start from"
        )
    if row.smaller_twin_of:
        _check_smaller_twin(grid, name)
    if row.checkpoint:
        inherited: list[Checkpoint | Tokenizer] = [grid.checkpoint(language, row.checkpoint)]
    elif row.parent:
        inherited = _vocabulary(grid, language, grid.model(language, row.parent).tokenizer)
    else:
        return
    if vocabulary != inherited and not (recipe and recipe.new_embeddings):
        raise InputError(
            f"{where}.tokenizer: in {language}, {row.tokenizer} is not the vocabulary of the weights that"
            " this model starts from, so it needs a pretraining recipe with new_embeddings"
        )


def _check_objective(grid: Grid, language: str, name: str, recipe: Pretraining | None) -> None:
    row, where, objective = grid.model(language, name), f"catalog.models.{name}", grid.objective(name)
    if recipe and recipe.objective != objective.name:
        raise InputError(f"{where}: only a recipe under recipes.pretraining can set the objective")
    paired = [
        other for other in grid.models(language) if row.pair and grid.catalog.models[other].pair == row.pair
    ]
    for other in filter(None, (row.parent, *paired)):
        if grid.objective(other) is not objective:
            raise InputError(f"{where}: it and {other} must both be {' or both be '.join(OBJECTIVES)}")
    counted = [one.name for one in OBJECTIVES.values() if one.default_equal == "compute"]
    selected = {grid.objective(model).name for model in grid.config.models}
    is_in_vain = "compute" in grid.config.vary.equal and selected.isdisjoint(counted)
    if objective.name not in counted and (row.equal or is_in_vain):
        key = f"{where}.equal" if row.equal else "vary.equal: compute"
        raise InputError(f"{key} is for {' and '.join(counted)} models, and {name} is {objective.name}")
    if row.equal == "steps" and grid.reads_bytes(language, name):
        raise InputError(f"{where}: with lengths in bytes, equal steps are equal text; set equal to text")
    tuned = [key for key in ("tasks", "tuning", "language_adapter") if getattr(row, key)]
    if tuned and not grid.gets(name, "task"):
        raise InputError(
            f"{where}.{tuned[0]}: a {objective.name} model is scored in bits per byte, and not fine-tuned"
        )
    if objective.tokenizer_ending and row.tokenizer in grid.catalog.tokenizers:
        raise InputError(f"catalog.tokenizers.{row.tokenizer}: {name} needs this name; choose another")
    if objective.text == "documents" and not grid.catalog.languages[language].made_with:
        _check_lossless(grid, language, name)


def _check_smaller_twin(grid: Grid, name: str) -> None:
    row = grid.catalog.models[name]
    larger = grid.catalog.models.get(row.smaller_twin_of or "")
    if row.pair or (larger and larger.tokenizer != row.tokenizer):
        raise InputError(
            f"catalog.models.{row.variation_of or name}.smaller_twin_of: a smaller twin has the tokenizer of"
            " the row that it names, and no pair"
        )


def _check_counted(grid: Grid, language: str, name: str) -> None:
    row = grid.catalog.models[name]
    twins = [other for other in grid.models(language) if grid.catalog.models[other].pair == row.pair]
    amounts = {
        grid.is_for_target(language, one) and grid.recipe_of(language, one).amount for one in (name, *twins)
    }
    if len(twins) < 2 or len(amounts) > 1 or not all(amounts):
        raise InputError(
            f"counted_only: {row.variation_of or name} needs two trained twins with which it is judged for"
            " the target, on as much text and without equal. To train them all, set counted_only: []"
        )


def _check_lossless(grid: Grid, language: str, name: str) -> None:
    """A checkpoint's tokenizer is judged when it meets the text, which is also before its models train."""
    rows = grid.tokenizer_rows(language, grid.model(language, name).tokenizer)
    training = next((row.train for row in rows if row.train), None)
    if training and (loss := loss_of(training)):
        raise InputError(
            f"catalog.models.{name}.tokenizer: a {grid.objective(name).name} model must get its text back"
            f" from decoding, and a tokenizer with {loss.setting} loses some. Remove that from its train"
        )


def _vocabulary(grid: Grid, language: str, name: str) -> list[Checkpoint | Tokenizer]:
    """What determines a tokenizer's entries."""
    return [
        grid.checkpoint(language, row.checkpoint)
        if row.checkpoint
        else row.model_copy(update={"label": None, "colour": None})
        for row in grid.tokenizer_rows(language, name)
    ]


def _check_cell(grid: Grid, cell: Cell) -> None:
    _check_architecture(grid, cell.language, cell.model, grid.finetuning(cell).length, "recipes.finetuning")
    if grid.model(cell.language, cell.model).is_untrained and grid.finetuning(cell).task_adapter:
        raise InputError(f"catalog.models.{cell.model}: a task adapter needs pretrained weights below it")
    name = grid.catalog.languages[cell.language].datasets[cell.task]
    dataset = grid.dataset(cell.language, cell.task)
    for split in ("train", "dev", task_of(cell.task).reported_split):
        if split not in dataset.splits or not dataset.train:
            raise InputError(
                f"catalog.datasets.{name}.{split}: required for {cell.task}; give files or a split"
            )
    by_class = dataset.drop or (dataset.split and (dataset.split.balance or dataset.split.within == "label"))
    if by_class and "label" not in task_of(cell.task).record.model_fields:
        raise InputError(f"catalog.datasets.{name}: {cell.task} has no classes to drop, balance or split by")


def _check_architecture(grid: Grid, language: str, model: str, length: int, where: str) -> None:
    *_, root = grid.lineage(language, model).values()
    if root.architecture:
        shape = grid.config.recipes.architectures[root.architecture]
        key = f"recipes.architectures.{root.architecture}"
        grid.objective(model).check_architecture(shape, key, length, where)
