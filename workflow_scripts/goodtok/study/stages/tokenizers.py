"""Tokenizers, their metrics, and a corpus as their ids."""

import json
from collections.abc import Iterator

from goodtok import paths
from goodtok.cluster.requests import Need
from goodtok.config.design import FINALISTS
from goodtok.config.target import Target
from goodtok.screening.sizes import sampled_bytes
from goodtok.screening.special import special_tokens
from goodtok.study import setups
from goodtok.study.forecast import TOKENIZER_SPEED, Forecast, Work
from goodtok.study.grid import Grid
from goodtok.study.job import ARGUMENT, UNNAMED, Job, Stage, StudyJobs, as_options
from goodtok.study.sizes import WORDS_PER_DUMP_BYTE
from goodtok.study.stages.corpus import corpus_files, reading_options, text
from goodtok.study.stages.datasets import DATASET
from goodtok.study.stages.given import checkpoint_files, dataset_files
from goodtok.training.objectives import CAUSAL

# Guesses.
TOKEN_BYTES_PER_WORD, SCREENING_BYTES, SCREENING_PASSES = 8, 10e6, 15


def _tokenizer(jobs: StudyJobs, language: str, name: str) -> Job:
    row, objective = jobs.grid.tokenizer(language, name), jobs.grid.objective_served_by(name)
    form = objective.tokenizer_options
    if row.checkpoint:
        origin = jobs.grid.checkpoint(language, row.checkpoint)
        casing = {"lowercase": origin.lowercase is True, "cased": origin.lowercase is False}
        inputs = checkpoint_files(jobs, ARGUMENT, language, row.checkpoint, "tokenizer")
        options = casing | {"mecab_characters": origin.mecab_characters} | form
        return Job("tokenizers:import-tokenizer", inputs, options, is_copy=True)
    if row.finalist:
        within = {"subfolder": paths.FINALIST.format(place=row.finalist)} | form
        return Job("tokenizers:import-tokenizer", [jobs.of(SCREENING, language).as_input(ARGUMENT)], within)
    inputs = [text(jobs, ARGUMENT, *part, objective.text) for part in _learnt_from(jobs.grid, language, name)]
    for key, base in row.bases.items():
        inputs.append(jobs.of(TOKENIZER, language, base).as_input(key if row.train else "tokenizer"))
    if row.prune:
        sizes: dict[str, object] = {"keep_first": row.keep_first, "size": row.size}
        if tasks := jobs.grid.kept_for(language, row):
            datasets = [jobs.of(DATASET, language, task).as_input(UNNAMED) for task in tasks]
            inputs, sizes["keep_for"] = inputs + datasets, ",".join(dataset.path for dataset in datasets)
        return Job("tokenizers:prune-tokenizer", inputs, sizes | form)
    if row.extend:
        sources = json.dumps(row.for_sources, ensure_ascii=False) if row.for_sources else None
        asked = {"add": row.add, "size": row.size, "for_sources": sources}
        return Job("tokenizers:extend-tokenizer", inputs, asked | form)
    settings = f"train-tokenizer {as_options({'training': row.train and setups.of_training(row.train)})}"
    return Job(
        "tokenizers:train-tokenizer", inputs, {"training": row.train} | form, content_settings=settings
    )


def _screening(jobs: StudyJobs, language: str) -> Job:
    grid, design = jobs.grid, jobs.grid.design(language)
    names = [name + CAUSAL.tokenizer_ending for name in design.rivals]
    rivals = [jobs.of(TOKENIZER, language, name).as_input(UNNAMED) for name in names]
    labels = (grid.tokenizer(language, name).label or name for name in design.rivals)
    options = {
        # The chat template counts only by its tokens.
        "design": design.changed({"special": special_tokens(design), "chat_template": None, "rivals": []}),
        "target": grid.config.target,
        "rivals": {rival.path: label for rival, label in zip(rivals, labels, strict=True)},
    }
    inputs = corpus_files(jobs, language) + rivals
    return Job("tokenizers:screen-tokenizers", inputs, options | reading_options(grid.corpus(language)))


def _screening_cost(forecast: Forecast, language: str) -> Work:
    target = Target.named(forecast.grid.config.target)
    words, most = forecast.sizes.words(language), sampled_bytes(forecast.grid.design(language), target)
    sampled = min(words, most * WORDS_PER_DUMP_BYTE)
    return Work(SCREENING_BYTES, (words + SCREENING_PASSES * sampled) / TOKENIZER_SPEED)


def _learnt_from(grid: Grid, language: str, name: str) -> list[tuple[str, str]]:
    """Languages and splits. Only the paper's study, and one of release 0.1, let it see held-out text."""
    row, both = grid.tokenizer(language, name), [(language, "heldout"), (language, "train")]
    if grid.objective_served_by(name).text == "sentences" and grid.protocol.sentences(language):
        return both
    is_older = grid.catalog.languages[language].made_with
    if grid.objective_served_by(name).text == "documents" and is_older and row.prune and not row.size:
        return both + [(code, "heldout") for code in grid.scored_texts(language)[1:]]
    return [(language, "train")]


def _metrics(jobs: StudyJobs, language: str, name: str) -> Job:
    inputs = [jobs.of(TOKENIZER, language, name).as_input("tokenizer")]
    for treebank in jobs.catalog.languages[language].treebanks:
        key = f"catalog.languages.{language}.treebanks"
        inputs += dataset_files(jobs, ARGUMENT, key, treebank, "train", "dev")
    # Older packs stay whole, whichever forms they measured.
    as_in_paper = jobs.grid.protocol.word_forms(language)
    return Job("measuring:measure", inputs, content_settings="measure ", as_in_paper=as_in_paper)


def _tokens(jobs: StudyJobs, language: str, name: str) -> Job:
    objective = jobs.grid.objective_served_by(name)
    inputs = [jobs.of(TOKENIZER, language, name).as_input("tokenizer")]
    inputs += [text(jobs, split, language, split, objective.text) for split in ("heldout", "train")]
    return Job("corpus:tokenize", inputs, objective.tokenizer_options)


def _counts(jobs: StudyJobs, language: str, name: str, text_bytes: str) -> Job:
    inputs = [jobs.of(TOKENS, language, name).as_input("tokens")]
    inputs.append(jobs.of(TOKENIZER, language, name).as_input("tokenizer"))
    if whole := jobs.grid.unpruned(language, name):
        inputs.append(jobs.of(TOKENIZER, language, whole).as_input("whole"))
    options = {"text_bytes": text_bytes, "cut_bytes": jobs.grid.cut_bytes(language)}
    return Job("corpus:count-tokens", inputs, options)


def _counted(grid: Grid, language: str) -> Iterator[tuple[str, str]]:
    selected = [*grid.models(language), *grid.counted_models(language)]
    models = (name for name in selected if grid.is_for_target(language, name))
    yield from {
        (grid.model(language, m).tokenizer, str(grid.recipe_of(language, m).amount)): None for m in models
    }


def _measured(grid: Grid, language: str) -> list[tuple[str]]:
    return [(name,) for name in grid.tokenizers(language) if grid.catalog.languages[language].treebanks]


def _shown_without_metrics(grid: Grid, language: str) -> Iterator[tuple[str]]:
    if not grid.catalog.languages[language].treebanks:
        yield from zip(grid.tokenizers(language))
    baselines = any(grid.catalog.models[model].group == "baseline" for model in grid.models(language))
    if baselines and grid.has_reference_vocabulary(language):
        yield (grid.model(language, grid.config.analysis.reference).tokenizer,)


def _tokenizer_cost(forecast: Forecast, language: str, name: str) -> Work:
    if (row := forecast.grid.tokenizer(language, name)).checkpoint or row.finalist:
        return Work()
    return Work(0, forecast.sizes.words(language) / TOKENIZER_SPEED)


def _tokens_cost(forecast: Forecast, language: str, name: str) -> Work:
    words = forecast.sizes.words(language)
    return Work(words * TOKEN_BYTES_PER_WORD, words / TOKENIZER_SPEED)


TOKENIZER = Stage(
    "make_tokenizer",
    "Tokenizers",
    paths.TOKENIZER,
    _tokenizer,
    _shown_without_metrics,
    need=lambda _: Need(16000, 240),
    cost=_tokenizer_cost,
    packed=dict.fromkeys(paths.TOKENIZER_PARTS),
    kept=("tokenizer_config.json",),
)
SCREENING = Stage(
    "screen_tokenizers",
    "Candidates",
    paths.SCREENING,
    _screening,
    lambda grid, language: [()] if grid.config.design else [],
    need=lambda compute: Need(8000, 120, cores=compute.corpus_threads),
    cost=_screening_cost,
    packed=dict.fromkeys(
        [paths.CANDIDATES]
        + [
            f"{paths.FINALIST.format(place=place)}/{name}"
            for place in range(1, FINALISTS + 1)
            for name in ("tokenizer.json", "tokenizer_config.json")
        ]
    ),
)
TOKENIZER_METRICS = Stage(
    "measure_tokenizer", "Tokenizers", paths.TOKENIZER_METRICS, _metrics, _measured, packed={".": None}
)
TOKENS = Stage(
    "tokenize_corpus",
    "Token shards",
    paths.TOKENS,
    _tokens,
    need=lambda compute: Need(8000, 60, cores=compute.corpus_threads),
    cost=_tokens_cost,
    kept=("index.json",),
)
COUNTS = Stage(
    "count_tokens",
    "Counts",
    paths.COUNTS,
    _counts,
    _counted,
    need=lambda _: Need(4000, 30),
    packed={".": None},
)
