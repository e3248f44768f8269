"""`make bench`: each stage beside what a user would otherwise run, on real data."""

import argparse
import os
import tempfile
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
from goodtok.sources.hub import cached_tokenizer, fetch_checkpoint
from goodtok.starters.trial.sizing import SIZES
from goodtok.tasks import TASKS
from goodtok.tasks.convert import convert_file
from goodtok.tokenizer.loading import load_tokenizer
from goodtok.training.operations import BERT_BASE
from race import BASELINE, OURS, race, show, summarise

MBERT, GPT2 = "google-bert/bert-base-multilingual-cased", "openai-community/gpt2"
# As in BERTurk. Our gain grows with the vocabulary.
ENTRIES = 32_000
TRIAL_ENTRIES = 4000
TARGETS = {
    "finetune": 1.35,
    "finetune_fixed_padding": None,
    "finetune_adapter": 1.35,
    "predict": 1.15,
    "pretrain": 1.35,
    "pretrain_embeddings": 1.35,
    "pretrain_causal": 1.2,
    "measure": 1.2,
    "prune": 1.2,
    "sizes": 3,
    "compare": 0.7,
    "compare_wordpiece": 0.7,
    "corpus": None,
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

    @cached_property
    def novels(self) -> Path:
        samples.write_novels(self.mirror, file := self.scratch / "novels.jsonl", 20_000_000)
        return file

    def finetune(self) -> Summary:
        return self._tagging("batch 32", 4)

    def finetune_fixed_padding(self) -> Summary:
        return self._tagging("batch 4, padded to 256", 1, fixed_padding=True, batch=4)

    def finetune_adapter(self) -> Summary:
        return self._tagging("batch 32, task adapter", 4, task_adapter=16)

    def predict(self) -> Summary:
        import baselines
        import workloads

        questions = convert_file(TASKS["qa"], self.mirror / samples.TURKISH_QUESTIONS)
        recipe = workloads.pos_recipe(24 if workloads.on_gpu() else 8, length=384)
        work = workloads.Tuning(
            "qa", questions, self.vocabulary, self.mbert, recipe, workloads.round_steps(3)
        )
        sides = {OURS: partial(workloads.predict, work), BASELINE: partial(baselines.answer, work)}
        return self._compare(f"mBERT, windows of TQuAD dev, batch {recipe.batch}", "tokens", sides, 3)

    def pretrain(self) -> Summary:
        return self._modelling("everything", 128)

    def pretrain_embeddings(self) -> Summary:
        return self._modelling("embeddings", 512)

    def pretrain_causal(self) -> Summary:
        import lineups
        import workloads

        size = SIZES[1]._replace(length=128)
        work = workloads.causal_modelling(self.scratch, size, TRIAL_ENTRIES, 40)
        described = (
            f"Llama of {size.layers} layers and width {size.width}, {TRIAL_ENTRIES:,} entries,"
            f" {size.batch} x {size.length} tokens"
        )
        return self._compare(described, "tokens", lineups.causal_modelling(work), 7)

    def measure(self) -> Summary:
        files = samples.treebanks(self.mirror)
        sides = text.sides(text.measure, self.vocabulary, files)
        return self._compare(f"mBERT's tokenizer on {len(files)} treebank files", "words", sides, 3)

    def prune(self) -> Summary:
        samples.write_distinct_text(self.mirror, corpus := self.scratch / "distinct.txt")
        sides = text.sides(text.prune, self.vocabulary, corpus)
        return self._compare(
            f"mBERT on {corpus.stat().st_size / 1e6:.1f} MB of distinct lines", "bytes", sides, 3
        )

    def sizes(self) -> Summary:
        sides = text.sides(text.sizes, self.novels)
        return self._compare(f"BPEs of {len(text.SIZES)} sizes on 20 MB of novels", "bytes", sides, 3)

    def compare(self) -> Summary:
        return self._comparing(GPT2)

    def compare_wordpiece(self) -> Summary:
        return self._comparing(MBERT)

    def _comparing(self, name: str) -> Summary:
        sides = text.sides(text.compare, cached_tokenizer(name), self.novels)
        return self._compare(f"{name} on 20 MB of novels", "bytes", sides, 3)

    def corpus(self) -> Summary:
        samples.write_first_pages(
            self.mirror / samples.ITALIAN_DUMP, 400, dump := self.scratch / "dump.xml.bz2"
        )
        segmenter = self.mirror / "udpipe/lithuanian-hse-ud-2.5-191206.udpipe"
        sides = text.sides(text.corpus, dump, segmenter)
        return self._compare("400 pages of Italian Wikipedia, an official UDPipe model", "bytes", sides, 3)

    def _tagging(self, remark: str, steps: int, fixed_padding: bool = False, **changes: Any) -> Summary:
        import lineups
        import workloads

        examples = convert_file(TASKS["pos"], self.mirror / samples.TURKISH_TRAIN)
        recipe = workloads.pos_recipe(**changes)
        work = workloads.Tuning(
            "pos", examples, self.vocabulary, self.mbert, recipe, workloads.round_steps(steps)
        )
        sides = lineups.tagging(work, fixed_padding)
        return self._compare(f"mBERT, Turkish-IMST pos, {remark}", "tokens", sides, 3)

    def _modelling(self, trains: str, length: int) -> Summary:
        import lineups
        import workloads

        vocabulary, corpus = self.scratch / "vocabulary", self.scratch / "turkish.txt"
        pruned = load_tokenizer(self.mirror / "vocab/mbert-pruned-tr")
        pruned.with_entries(pruned.entries[:ENTRIES]).save(vocabulary)
        corpus.write_text("\n".join(samples.sentences(self.mirror / samples.TURKISH_TRAIN)), encoding="utf-8")
        write_shards(load_tokenizer(vocabulary), {"train": corpus, "heldout": corpus}, self.scratch)
        batch = (8192 if workloads.on_gpu() else 1024) // length
        recipe = workloads.pretraining_recipe(trains, batch, length)
        work = workloads.Modelling(BERT_BASE, vocabulary, self.scratch, recipe, workloads.round_steps(1))
        described = f"BERT-base, {ENTRIES:,} entries, {batch} x {length} tokens, training {trains}"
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
