"""`make bench`: each stage beside what a user would otherwise run, on real data."""

import argparse
import os
import tempfile
from collections.abc import Callable
from contextlib import chdir
from functools import cached_property, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import samples
import text
from goodtok.config.catalog import Checkpoint
from goodtok.corpus.shards import write_shards
from goodtok.errors import InputError
from goodtok.files import write_json
from goodtok.paths import hub_folder
from goodtok.sources.fetch import Access
from goodtok.sources.hub import fetch_checkpoint
from goodtok.tasks import TASKS
from goodtok.tasks.convert import convert_file
from goodtok.tokenizer.loading import load_tokenizer
from race import BASELINE, OURS, Side, race, show, summarise

MBERT = "google-bert/bert-base-multilingual-cased"
TARGETS = {
    "finetune": 3.3,
    "finetune_fixed_padding": None,
    "finetune_adapter": 2.5,
    "predict": 1.25,
    "pretrain": 1.5,
    "pretrain_embeddings": 1.6,
    "measure": 10,
    "prune": 3,
    "corpus": 1.7,
}

Summary = dict[str, Any]


class Benchmarks:
    """A method for each name in TARGETS. Sides import this file, so torch is imported only where needed."""

    def __init__(self, mirror: Path, scratch: Path, rounds: int | None) -> None:
        self.mirror, self.scratch, self.rounds = mirror, scratch, rounds
        self.vocabulary = mirror / hub_folder(MBERT, "tokenizer")

    @cached_property
    def mbert(self) -> Path:
        Path("results/benchmarks").mkdir(parents=True, exist_ok=True)
        with chdir("results/benchmarks"):
            fetch_checkpoint(Checkpoint(hub=MBERT), "weights", Access(self.mirror))
            return Path("resources", hub_folder(MBERT, "weights")).absolute()

    def finetune(self) -> Summary:
        return self._tagging("batch 32", 7)

    def finetune_fixed_padding(self) -> Summary:
        return self._tagging("batch 4, padded to 256", 3, fixed_padding=True, batch=4)

    def finetune_adapter(self) -> Summary:
        return self._tagging("batch 32, task adapter", 7, task_adapter=16)

    def predict(self) -> Summary:
        import baselines
        import workloads

        recipe = workloads.pos_recipe(24, length=384)
        count = 892 if workloads.on_gpu() else 10
        work = workloads.Tuning(
            "qa", samples.questions(self.mirror, count), self.vocabulary, self.mbert, recipe
        )
        sides = {OURS: partial(workloads.predict, work), BASELINE: partial(baselines.answer, work)}
        return self._compare(f"mBERT, {count} questions of TQuAD dev", "tokens", sides, 3)

    def pretrain(self) -> Summary:
        return self._modelling("everything", 128)

    def pretrain_embeddings(self) -> Summary:
        return self._modelling("embeddings", 512)

    def measure(self) -> Summary:
        files = samples.treebanks(self.mirror)
        sides = _pair(text.measure, text.measure_word_by_word, self.vocabulary, files)
        return self._compare(f"mBERT's tokenizer on {len(files)} treebank files", "words", sides, 3)

    def prune(self) -> Summary:
        samples.write_distinct_text(self.mirror, corpus := self.scratch / "distinct.txt")
        sides = _pair(text.prune_vocabulary, text.prune_line_by_line, self.vocabulary, corpus)
        return self._compare(
            f"mBERT on {corpus.stat().st_size / 1e6:.1f} MB of distinct lines", "bytes", sides, 3
        )

    def corpus(self) -> Summary:
        samples.write_first_pages(
            self.mirror / samples.ITALIAN_DUMP, 400, dump := self.scratch / "dump.xml.bz2"
        )
        segmenter = self.mirror / "udpipe/lithuanian-hse-ud-2.5-191206.udpipe"
        sides = _pair(text.make_corpus, text.make_corpus_in_one_process, dump, segmenter)
        return self._compare("400 pages of Italian Wikipedia, an official UDPipe model", "bytes", sides, 3)

    def _tagging(self, remark: str, rounds: int, fixed_padding: bool = False, **changes: Any) -> Summary:
        import lineups
        import workloads

        examples = convert_file(TASKS["pos"], self.mirror / samples.TURKISH_TRAIN)
        recipe = workloads.pos_recipe(**changes)
        work = workloads.Tuning("pos", examples, self.vocabulary, self.mbert, recipe, workloads.round_steps())
        sides = lineups.tagging(work, fixed_padding)
        return self._compare(f"mBERT, Turkish-IMST pos, {remark}", "tokens", sides, rounds)

    def _modelling(self, trains: str, length: int) -> Summary:
        import lineups
        import workloads

        vocabulary, corpus = self.mirror / "vocab/mbert-pruned-tr", self.scratch / "turkish.txt"
        corpus.write_text("\n".join(samples.sentences(self.mirror / samples.TURKISH_TRAIN)), encoding="utf-8")
        write_shards(load_tokenizer(vocabulary), {"train": corpus, "heldout": corpus}, self.scratch)
        batch = (8192 if workloads.on_gpu() else 1024) // length
        recipe = workloads.pretraining_recipe(trains, batch, length)
        work = workloads.Modelling(
            workloads.BERT_BASE, vocabulary, self.scratch, recipe, workloads.round_steps()
        )
        described = f"BERT-base, 71,007 entries, {batch} x {length} tokens, training {trains}"
        return self._compare(described, "tokens", lineups.modelling(work), 5)

    def _compare(self, work: str, unit: str, sides: dict[str, Any], rounds: int) -> Summary:
        import workloads

        laps = race(sides, self.rounds or rounds)
        rate = workloads.matmul_rate() if unit == "tokens" else None
        machine = {
            "device": workloads.device_name(),
            "cores": len(os.sched_getaffinity(0)),
            "matmul_rate": rate,
        }
        versions = {name: version(name) for name in ("torch", "transformers", "tokenizers")}
        return summarise(laps, rate) | {"work": work, "unit": unit} | machine | versions


def _pair(ours: Callable[..., None], theirs: Callable[..., None], *inputs: object) -> dict[str, Side]:
    return {OURS: partial(ours, *inputs), BASELINE: partial(theirs, *inputs)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"some of {', '.join(TARGETS)}; all if left out")
    parser.add_argument(
        "--mirror", type=Path, required=True, help="a folder with the inputs of docs/speed.md"
    )
    parser.add_argument("--rounds", type=int)
    parser.add_argument("--output", type=Path, default=Path("results/benchmarks.json"))
    given, results = parser.parse_args(), {}
    if unknown := set(given.names) - set(TARGETS):
        parser.error(f"no benchmark is called {', '.join(unknown)}")
    if not (given.mirror / samples.TURKISH_TRAIN).exists():
        parser.error(f"{given.mirror} lacks the inputs that docs/speed.md lists; set GOODTOK_MIRROR")
    with tempfile.TemporaryDirectory() as scratch:
        benchmarks = Benchmarks(given.mirror.resolve(), Path(scratch), given.rounds)
        for name in given.names or TARGETS:
            results[name] = getattr(benchmarks, name)() | {"target_on_2_cores": TARGETS[name]}
            show(name, results[name])
            write_json(given.output, results)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        raise SystemExit(error) from None
