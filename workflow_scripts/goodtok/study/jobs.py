"""Every job between the inputs and the scores: its command, its settings, its inputs and its output."""

import json
import os
import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from pathlib import Path
from typing import Any, NamedTuple

from goodtok import paths
from goodtok.config.base import ID_PATTERN, Settings, essential
from goodtok.errors import InputError
from goodtok.files import json_digest
from goodtok.study import setups
from goodtok.study.code import code_digest
from goodtok.study.grid import Cell, Grid
from goodtok.study.layout import Layout
from goodtok.tasks import TASKS
from goodtok.training.jobs import FinetuningJob, PretrainingJob

# What counts in a folder. A user's checkpoint may hold many gigabytes more.
TOKENIZER_PATTERNS = tuple(f"/{name}" for name in paths.TOKENIZER_PARTS)
WEIGHT_PATTERNS = ("/config.json", "/model.safetensors", "/pytorch_model.bin", f"/{paths.OWN_ADAPTER}/*")
CAUSAL_PATTERNS = (*WEIGHT_PATTERNS, f"/{paths.WEIGHT_INDEX}", f"/{paths.WEIGHT_SHARDS}")
# The table of tasks names each task's metric, which reading a dataset never runs.
METRIC_MODULES = ("goodtok.tasks.metrics", "goodtok.tasks.answers", "goodtok.tasks.trivial")

# The option of an input that is a plain argument, and of one that the command finds by itself.
ARGUMENT, UNNAMED = "", None
# By the method of Jobs that describes it. The first that matches counts.
OUTPUTS = {
    method: re.compile(re.sub(r"\{\w+\}", f"({ID_PATTERN})", pattern) + "(?:/|$)")
    for method, pattern in {
        "extraction": f"{paths.CORPUS}/paragraphs.txt",
        "extraction_piece": paths.PARAGRAPHS_PIECE,
        "segmentation_piece": paths.SENTENCES_PIECE,
        "segmentation": paths.CORPUS,
        "documents": paths.DOCUMENTS,
        "segmenter": paths.SEGMENTER,
        "tokenizer": paths.TOKENIZER,
        "tokenizer_metrics": paths.TOKENIZER_METRICS,
        "tokens": paths.TOKENS,
        "dataset": paths.DATASET,
        "overlap": paths.OVERLAP,
        "pretraining": paths.ENCODER,
        "bits": paths.BITS,
        "finetuning": f"{paths.RUN}/(?:predictions|weights|curve.jsonl|provenance.json)",
        "scoring": paths.RUN,
    }.items()
}

# The jobs that training rests on, each with the files that it writes last or beside its output.
KEPT_FILES = {
    "extraction": (),
    "segmentation": ("../heldout.txt",),
    "documents": ("../heldout.jsonl",),
    "tokenizer": ("tokenizer_config.json",),
    "tokens": ("index.json",),
    "dataset": ("report.json",),
    "pretraining": ("provenance.json", paths.SETUP),
    "finetuning": ("dev.jsonl", "../curve.jsonl", "../provenance.json"),
}


class Input(NamedTuple):
    option: str | None
    path: str
    # The job that makes it, or else the key of the config that names it.
    origin: "Job | str"
    patterns: tuple[str, ...] = ("*",)

    @property
    def is_own(self) -> bool:
        """The user's, wherever it lies. All else is under results/ or resources/."""
        return self.path.startswith("/")

    @property
    def is_unpacked(self) -> bool:
        """A file of a pack's sender, which only new work needs."""
        return (
            Path(self.path).is_relative_to(Path(paths.PACKED_INPUTS).absolute())
            and Path(paths.PACKS).exists()
        )


@dataclass(eq=False)
class Job:
    # The module of goodtok.commands, a colon, and the command.
    command: str
    # Of several, the one that is written last.
    output: str
    inputs: list[Input]
    # True is a flag, and None and False are left out.
    options: dict[str, Any] = field(default_factory=dict)
    # Options that only say where something lies. `output` is one, unless it stands here with another path.
    places: dict[str, str] = field(default_factory=dict)
    # What determines the content that later jobs read, if that is not all of the options.
    content_settings: Any = None
    # For a training job: what finds its state, given that its inputs exist.
    training: Callable[[], PretrainingJob | FinetuningJob] | None = None
    unused_modules: tuple[str, ...] = ()
    # An unpacked study does without it, where it would take the corpus to be built again.
    optional: bool = False
    # Of a step that has a flaw in the paper's study: whether it keeps that. The recorded settings of the
    # paper's jobs stand for the flaw, so it is the others that are marked.
    as_in_paper: bool | None = None
    # In a study of an older release: the files by which that release's result is known to be whole.
    kept_files: tuple[str, ...] = ()

    @cached_property
    def settings(self) -> str:
        return f"{self.command.split(':')[1]} {as_options(self.options)}"

    @property
    def description(self) -> str:
        return f"{self.settings} ({setups.CORRECTED})" if self.as_in_paper is False else self.settings

    @cached_property
    def settings_digest(self) -> str:
        return json_digest(self.description if self.content_settings is None else self.content_settings)[:20]

    @property
    def entry(self) -> str:
        return f"goodtok.commands.{self.command.replace('-', '_')}"

    @property
    def code(self) -> str:
        """Training is not repeated for a change of code, only for a new `version` of its recipe."""
        return "" if self.training else code_digest(self.entry, without=self.unused_modules)

    def command_line(self) -> str:
        named = {given.option: given.path for given in self.inputs if given.option}
        arguments = [given.path for given in self.inputs if given.option == ARGUMENT]
        rest = {**named, "output": self.output, **self.places, "as_in_paper": self.as_in_paper}
        return " ".join([self.settings, as_options(rest), shlex.join(arguments)])

    def earlier(self) -> list["Job"]:
        return [given.origin for given in self.inputs if isinstance(given.origin, Job)]

    def named_paths(self) -> dict[str, Path]:
        return _named_paths(self.inputs)

    def require_own_inputs(self, unpacked_too: bool = True) -> None:
        for given in self.inputs:
            if given.is_own and (unpacked_too or not given.is_unpacked) and not Path(given.path).exists():
                advice = ". The pack does not hold it: put a copy there, or set that key to yours"
                raise InputError(f"{given.origin}: {given.path} does not exist{advice * given.is_unpacked}")


def as_options(values: dict[str, Any]) -> str:
    words = []
    for name, value in values.items():
        plain = value.as_dict() if isinstance(value, Settings) else value
        text = json.dumps(plain, ensure_ascii=False) if isinstance(plain, dict) else str(plain)
        if value is not None and value is not False:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [text])]
    return shlex.join(words)


def with_upstream(jobs: Iterable[Job], is_at_hand: Callable[[Job], bool] = lambda _: False) -> list[Job]:
    """These jobs, and all whose outputs they need."""
    found = list(dict.fromkeys(jobs))
    seen = set(found)
    for job in found:
        new = [
            earlier
            for earlier in dict.fromkeys(job.earlier())
            if earlier not in seen and not is_at_hand(earlier)
        ]
        seen.update(new)
        found += new
    return found


class Jobs:
    """Each method takes its rule's wildcards, and gives the same Job whenever it is asked."""

    def __init__(self, grid: Grid) -> None:
        self.grid, self.catalog, self.layout = grid, grid.catalog, Layout(grid)
        for name in KEPT_FILES:
            setattr(self, name, partial(self._with_kept_files, getattr(self, name), KEPT_FILES[name]))
        for name in (*OUTPUTS, "_run_settings"):
            setattr(self, name, cache(getattr(self, name)))

    def _with_kept_files(
        self, describe: Callable[..., Job], files: tuple[str, ...], language: str, *wildcards: str
    ) -> Job:
        job = describe(language, *wildcards)
        if self.catalog.languages[language].made_with:
            job.kept_files = tuple(os.path.normpath(f"{job.output}/{file}") for file in (".", *files))
        return job

    def selected(self) -> list[Job]:
        """All that the tables and figures of the selection need."""
        return with_upstream(self.last_jobs())

    def last_jobs(self) -> list[Job]:
        grid = self.grid
        pretrained = (cell for cell in grid.compared_cells() if grid.model(*cell[:2]).pretraining)
        overlaps = dict.fromkeys(self.overlap(cell.language, cell.task) for cell in pretrained)
        return [*(job for code in grid.config.languages for job in self._last_jobs(code)), *overlaps]

    def writer_of(self, path: str) -> Job:
        """The job that writes this file, or the folder around it."""
        for method, pattern in OUTPUTS.items():
            if found := pattern.match(path):
                return getattr(self, method)(*found.groups())
        raise InputError(f"no job writes {path}")

    def find(self, output: str) -> Job | None:
        """The job with this output, if the catalog has one."""
        try:
            job = self.writer_of(output)
        except (InputError, KeyError, ValueError):
            return None
        return job if job.output == output else None

    def require_own_inputs(self) -> None:
        for job in self.selected():
            job.require_own_inputs(unpacked_too=False)

    def _last_jobs(self, language: str) -> Iterator[Job]:
        grid, models = self.grid, self.grid.models(language)
        make = self.tokenizer_metrics if self.catalog.languages[language].treebanks else self.tokenizer
        yield from (make(language, name) for name in grid.tokenizers(language))
        baselines = any(self.catalog.models[model].group == "baseline" for model in models)
        if baselines and grid.has_reference_vocabulary(language):
            yield self.tokenizer(language, grid.model(language, grid.config.analysis.reference).tokenizer)
        yield from (self.pretraining(language, model) for model in grid.pretrained_models(language))
        yield from (self.bits(language, model) for model in grid.causal_models(language))
        for model in models:
            for task in grid.tasks(language, model):
                yield from (self.scoring(language, model, task, str(seed)) for seed in grid.config.seeds)

    def extraction(self, language: str) -> Job:
        corpus, name = self.grid.corpus(language), self.catalog.languages[language].corpus
        setting = "text" if corpus.text else "file" if corpus.file else "dump"
        key = f"catalog.languages.{language}.corpus (catalog.corpora.{name}.{setting})"
        inputs = [Input(ARGUMENT, path, key) for path in self.layout.corpus_files(corpus)]
        output = f"{paths.CORPUS.format(language=language)}/paragraphs.txt"
        if corpus.text:
            reading = {"encoding": corpus.encoding, "field": corpus.text_field}
            return Job("corpus:import-text", output, inputs, reading)
        options = {"no_footnotes": not corpus.footnotes, "extraction": corpus.extraction or "corrected"}
        return Job("corpus:extract", output, inputs, options)

    def documents(self, language: str) -> Job:
        corpus, extraction = self.grid.corpus(language), self.extraction(language)
        # Paragraphs have lost a text file's spacing, so it is read again.
        inputs = extraction.inputs if corpus.text else [_made(ARGUMENT, extraction)]
        options = extraction.options if corpus.text else {"articles": corpus.documents == "articles"}
        sizes = {"heldout_bytes": corpus.heldout_bytes, "sample_bytes": corpus.sample_bytes}
        folder = paths.DOCUMENTS.format(language=language)
        job = Job(
            "corpus:divide-documents", f"{folder}/train.jsonl", inputs, options | sizes, {"output": folder}
        )
        if not self.catalog.languages[language].made_with:
            job.content_settings = [job.settings, setups.CORRECTED]
        return job

    def segmenter(self, segmenter: str) -> Job:
        row = self.catalog.segmenters[segmenter]
        inputs = self._dataset_files(
            ARGUMENT, f"catalog.segmenters.{segmenter}.treebank", str(row.treebank), "train"
        )
        return Job("corpus:train-segmenter", self.layout.segmenter(segmenter), inputs, {"epochs": row.epochs})

    def segmentation(self, language: str) -> Job:
        corpus, inputs = self.grid.corpus(language), [_made(ARGUMENT, self.extraction(language))]
        if name := corpus.segmenter:
            is_given = self.catalog.segmenters[name].file
            origin = f"catalog.segmenters.{name}.file" if is_given else self.segmenter(name)
            inputs.append(Input("segmenter", self.layout.segmenter(name), origin))
        datasets = [self.dataset(language, task) for task in self.grid.kept_out(language)]
        inputs += [Input(UNNAMED, dataset.output, dataset) for dataset in datasets]
        without = ",".join(dataset.output for dataset in datasets) or None
        options = {"heldout_bytes": corpus.heldout_bytes, "filter": corpus.filter, "without": without}
        places = {"output": paths.CORPUS.format(language=language)}
        output, as_in_paper = self._sentences(language, "train"), self.grid.protocol.sentences(language)
        return Job("corpus:segment", output, inputs, options, places, as_in_paper=as_in_paper)

    def extraction_piece(self, language: str, piece: str) -> Job:
        return _piece_of(self.extraction(language), paths.PARAGRAPHS_PIECE, language, piece)

    def segmentation_piece(self, language: str, piece: str) -> Job:
        return _piece_of(self.segmentation(language), paths.SENTENCES_PIECE, language, piece)

    def tokenizer(self, language: str, tokenizer: str) -> Job:
        row = self.grid.tokenizer(language, tokenizer)
        output = paths.TOKENIZER.format(language=language, tokenizer=tokenizer)
        is_causal = self.grid.serves_causal(tokenizer)
        causal = {"causal": is_causal}
        if row.checkpoint:
            origin = self.grid.checkpoint(language, row.checkpoint)
            casing = {"lowercase": origin.lowercase is True, "cased": origin.lowercase is False}
            inputs = self._checkpoint(ARGUMENT, language, row.checkpoint, "tokenizer")
            options = casing | {"mecab_characters": origin.mecab_characters} | causal
            return Job("tokenizers:import-tokenizer", output, inputs, options)
        if is_causal:
            reads_heldout = bool(self.catalog.languages[language].made_with and row.prune and not row.size)
        else:
            reads_heldout = self.grid.protocol.sentences(language)
        splits = ("heldout", "train") if reads_heldout else ("train",)
        inputs = [self._text(ARGUMENT, language, split, is_causal) for split in splits]
        others = self.grid.scored_texts(language)[1:] if is_causal and reads_heldout else []
        inputs += [self._text(ARGUMENT, code, "heldout", is_causal) for code in others]
        for key, base in row.bases.items():
            inputs.append(_made(key if row.train else "tokenizer", self.tokenizer(language, base)))
        if row.prune:
            sizes = {"keep_first": row.keep_first, "size": row.size}
            return Job("tokenizers:prune-tokenizer", output, inputs, sizes | causal)
        if row.extend:
            return Job(
                "tokenizers:extend-tokenizer", output, inputs, {"add": row.add, "size": row.size} | causal
            )
        content_settings = (
            f"train-tokenizer {as_options({'training': row.train and setups.of_training(row.train)})}"
        )
        return Job(
            "tokenizers:train-tokenizer",
            output,
            inputs,
            {"training": row.train} | causal,
            content_settings=content_settings,
        )

    def tokenizer_metrics(self, language: str, tokenizer: str) -> Job:
        inputs = [_made("tokenizer", self.tokenizer(language, tokenizer))]
        for name in self.catalog.languages[language].treebanks:
            inputs += self._dataset_files(
                ARGUMENT, f"catalog.languages.{language}.treebanks", name, "train", "dev"
            )
        return Job(
            "measuring:measure",
            paths.TOKENIZER_METRICS.format(language=language, tokenizer=tokenizer),
            inputs,
            # Older packs stay whole, whichever forms they measured.
            content_settings="measure ",
            as_in_paper=self.grid.protocol.word_forms(language),
        )

    def tokens(self, language: str, tokenizer: str) -> Job:
        inputs = [_made("tokenizer", self.tokenizer(language, tokenizer))]
        is_causal = self.grid.serves_causal(tokenizer)
        inputs += [self._text(split, language, split, is_causal) for split in ("heldout", "train")]
        return Job("corpus:tokenize", self.layout.tokens(language, tokenizer), inputs, {"causal": is_causal})

    def dataset(self, language: str, task: str) -> Job:
        row, name = self.grid.dataset(language, task), self.catalog.languages[language].datasets[task]
        content_settings, as_in_paper = essential(row, "source"), self.grid.protocol.splits(language, task)
        return Job(
            "tasks:convert-dataset",
            paths.DATASET.format(language=language, task=task),
            self._dataset_files(UNNAMED, f"catalog.languages.{language}.datasets.{task}", name),
            {"task": task, "dataset": row},
            places={"source": self.layout.source(row.source)},
            content_settings=content_settings if as_in_paper else [content_settings, setups.CORRECTED],
            as_in_paper=as_in_paper,
            unused_modules=METRIC_MODULES,
        )

    def overlap(self, language: str, task: str) -> Job:
        inputs = [_made("dataset", self.dataset(language, task))]
        inputs += [self._text(ARGUMENT, language, split) for split in ("heldout", "train")]
        output, split = paths.OVERLAP.format(language=language, task=task), TASKS[task].reported_split
        return Job("corpus:find-overlap", output, inputs, {"split": split}, optional=True)

    def pretraining(self, language: str, model: str) -> Job:
        row, recipe = self.grid.model(language, model), self.grid.recipe_of(language, model)
        architecture = self.grid.config.recipes.architectures.get(row.architecture or "")
        inputs = [
            _made("tokens", self.tokens(language, row.tokenizer)),
            _made("tokenizer", self.tokenizer(language, row.tokenizer)),
            *self._model_part("start", self.layout.start(language, model), language, model),
            *self._model_part(
                "start_tokenizer", self.layout.start_tokenizer(language, model), language, model
            ),
        ]
        equal, reference = self.grid.equal_budget(language, model)
        if row.same_text_as or (equal != "steps" and reference != row.tokenizer):
            inputs.append(_made(f"same_{equal}_as", self.tokens(language, reference)))

        setup, corpus = setups.of_encoder(self.grid, language, model), self.grid.corpus(language)
        options = {"recipe": recipe, "setup": setup, "architecture": architecture}
        options["extraction"] = corpus.extraction or "corrected"
        output = paths.ENCODER.format(language=language, model=model)
        training = partial(PretrainingJob.of, recipe, architecture=architecture, **_named_paths(inputs))
        return Job("training:pretrain", output, inputs, options, content_settings=setup, training=training)

    def bits(self, language: str, model: str) -> Job:
        texts = self.grid.scored_texts(language)
        inputs = [
            *self._model_part("model", self.layout.encoder(language, model), language, model),
            _made("tokenizer", self.tokenizer(language, self.grid.model(language, model).tokenizer)),
            *(self._text(ARGUMENT, code, "heldout", is_causal=True) for code in texts),
        ]
        options = {"languages": ",".join(texts), "cut_bytes": self.grid.cut_bytes(language)}
        return Job("bits:score-bits", paths.BITS.format(language=language, model=model), inputs, options)

    def finetuning(self, language: str, model: str, task: str, seed: str) -> Job:
        recipe, setup, needs_adapter = self._run_settings(Cell(language, model, task))
        row = self.grid.model(language, model)
        inputs = [
            _made("dataset", self.dataset(language, task)),
            _made("tokenizer", self.tokenizer(language, row.tokenizer)),
            *self._model_part("encoder", self.layout.encoder(language, model), language, model),
        ]
        if adapter := self.layout.language_adapter(language, model):
            inputs.append(Input("language_adapter", adapter, f"catalog.models.{model}.language_adapter"))
        folder = paths.RUN.format(language=language, model=model, task=task, seed=seed)
        return Job(
            "training:finetune",
            f"{folder}/predictions",
            inputs,
            {"task": task, "seed": seed, "recipe": recipe, "encoder_has_adapter": needs_adapter},
            places={"output": folder},
            content_settings=setup,
            training=lambda: FinetuningJob(recipe, task, int(seed), **_named_paths(inputs)),
        )

    def scoring(self, language: str, model: str, task: str, seed: str) -> Job:
        run, entry = self.finetuning(language, model, task, seed), self.catalog.languages[language]
        recipe, setup, _ = self._run_settings(Cell(language, model, task))
        folder = run.places["output"]
        inputs = [given for given in run.inputs if given.option in ("dataset", "tokenizer")]
        inputs += [_made("predictions", run), Input("curve", f"{folder}/curve.jsonl", run)]
        options: dict[str, Any] = {"task": task, "setup": setup}
        if TASKS[task].answers_questions:
            options |= {"scorer": entry.qa_scorer, "answer_length": recipe.answer_length}
            options["answer_characters"] = recipe.answer_characters
        if self.layout.scoring_vocabulary(language, task):
            inputs += self._checkpoint("vocabulary", language, str(entry.qa_vocabulary), "tokenizer")
        places = {"tallies": f"{folder}/tallies.json"}
        return Job("tasks:score-run", f"{folder}/metrics.json", inputs, options, places)

    def _run_settings(self, cell: Cell) -> tuple[Any, dict[str, str], bool]:
        """Released weights stand in for pretraining, so they must have what its recipe would have added."""
        pretrained = self.catalog.models[cell.model].pretraining
        needs_adapter = bool(pretrained and self.grid.recipe_of(cell.language, cell.model).new_adapter)
        return self.grid.finetuning(cell), setups.of_run(self.grid, cell), needs_adapter

    def _sentences(self, language: str, split: str) -> str:
        return f"{paths.CORPUS.format(language=language)}/{split}.txt"

    def _text(self, option: str, language: str, split: str, is_causal: bool = False) -> Input:
        if is_causal:
            job = self.documents(language)
            return Input(option, f"{job.places['output']}/{split}.jsonl", job)
        return Input(option, self._sentences(language, split), self.segmentation(language))

    def _model_part(self, option: str, path: str | None, language: str, model: str) -> list[Input]:
        """The weights or the tokenizer at `path`: the output of a job, or the model's checkpoint."""
        part = "tokenizer" if option.endswith("tokenizer") else "weights"
        if path and path.startswith("results/"):
            make = self.tokenizer if part == "tokenizer" else self.pretraining
            return [_made(option, make(language, Path(path).name))]
        *_, root = self.grid.lineage(language, model).values()
        inputs = self._checkpoint(option, language, str(root.checkpoint), part) if path else []
        may_be_sharded = part == "weights" and model in self.grid.causal
        return [given._replace(patterns=CAUSAL_PATTERNS) for given in inputs] if may_be_sharded else inputs

    def _checkpoint(self, option: str, language: str, name: str, part: str) -> list[Input]:
        path = self.layout.checkpoint(self.grid.checkpoint(language, name), part)
        key = f"{self.grid.checkpoint_key(language, name)}.local"
        found = Input(option, path, key, TOKENIZER_PATTERNS if part == "tokenizer" else WEIGHT_PATTERNS)
        if part == "tokenizer" and (not found.is_own or _has_only_makers_file(Path(path))):
            found = found._replace(patterns=(*found.patterns, *(f"/{name}" for name in paths.MAKERS_FILES)))
        # A tokenizer's file is read together with the config beside it.
        beside = [found._replace(option=UNNAMED, path=str(Path(path).parent))]
        return [found, *beside] if found.is_own and Path(path).is_file() else [found]

    def _dataset_files(self, option: str | None, user: str, name: str, *splits: str) -> list[Input]:
        row, found = self.catalog.datasets[name], dict[str, Input]()
        for split, parts in row.parts.items():
            for part in parts if not splits or split in splits else ():
                path = self.layout.source_file(row.source, part.file)
                key = f"{user} (catalog.datasets.{name}.{split} in catalog.sources.{row.source})"
                known = found.get(path, Input(option, path, key, ()))
                found[path] = known._replace(patterns=(*known.patterns, f"*/{part.members or '*'}"))
        return list(found.values())


def _piece_of(whole: Job, pattern: str, language: str, piece: str) -> Job:
    """It is no input of the whole, whose content does not depend on how it was cut."""
    output = pattern.format(language=language, piece=piece)
    return Job(
        whole.command, output, whole.inputs, whole.options | {"piece": piece}, as_in_paper=whole.as_in_paper
    )


def _made(option: str, job: Job) -> Input:
    return Input(option, job.output, job)


def _named_paths(inputs: list[Input]) -> dict[str, Any]:
    return {given.option: Path(given.path) for given in inputs if given.option}


def _has_only_makers_file(folder: Path) -> bool:
    """Beside a tokenizer.json, a tekken.json is neither read nor downloaded, so it must not count."""
    names = paths.tokenizer_files([file.name for file in folder.glob("*")])
    return bool(names) and names[0] not in paths.TOKENIZER_PARTS
