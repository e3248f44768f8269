"""From a dataset's catalog row to its splits, with a report on their sizes and their overlap."""

import logging
from collections import Counter
from collections.abc import Callable, Hashable
from operator import attrgetter
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from goodtok.archives import read_blobs
from goodtok.config.datasets import SPLITS, Dataset, Splitting
from goodtok.errors import InputError, unknown
from goodtok.files import write_json
from goodtok.tasks import Task, splitting
from goodtok.tasks.convert import as_examples, read_rows
from goodtok.tasks.copies import copy_key, text_key
from goodtok.tasks.label_checks import compare_labels, stray_classes
from goodtok.tasks.labels import unify_labels
from goodtok.tasks.records import Example, LabelledText, Row, as_example, plain_label, write_examples

log = logging.getLogger(__name__)

# What copies share.
Key = Callable[[Example], Hashable]


def write_dataset(
    task: Task, dataset: Dataset, source: Path, output: Path, as_in_paper: bool = False
) -> None:
    left_out: Counter[str] = Counter()
    rows = split_rows(task, dataset, source, left_out, as_in_paper)
    divided = dataset.split.shares if dataset.split else {}
    if any(rows[name] for name in divided) and (empty := [name for name in divided if not rows[name]]):
        raise InputError(
            f"{output}: {empty[0]} holds no examples, since the train files have too few that differ from"
            " each other and from those of other files. Give more examples, or a file for each split"
        )
    splits = {name: as_examples(task, rows[name], f"{output}: {name}") for name in SPLITS if name in rows}
    # The paper's reports count exact copies only.
    key: Key = attrgetter("content") if as_in_paper else copy_key
    report: dict[str, Any] = {name: _describe(name, splits, dataset, output, key) for name in splits}
    if task.reported_split == "dev" and dataset.test and not dataset.dev:
        log.warning(
            "%s: as in the paper, tables show %s on dev; only scores.csv has your test file",
            output,
            task.name,
        )
    if "train" in splits and (dataset.drop_overlap or not as_in_paper):
        kept = _without_held_out(splits, key, output)
        if dataset.drop_overlap or len(kept) < len(splits["train"]):
            left_out["drop_overlap"] = len(splits["train"]) - len(kept)
        splits["train"] = kept
    for name in splits.keys() & dataset.sample.keys():
        # A generator of its own, so that one split's sample does not change with another's.
        shuffled = splitting.shuffled(splits[name], np.random.RandomState(splitting.SEED))
        splits[name] = shuffled[: dataset.sample[name]]
    remarks = [*stray_classes(example for examples in splits.values() for example in examples)]
    remarks += compare_labels(splits, output) if "train" in splits else ()
    for remark in remarks:
        log.warning("%s: %s", output, remark)
    trained_on = set(map(key, splits.get("train", [])))
    for name, examples in splits.items():
        report[name]["written"] = len(examples)
        if name != "train":
            report[name]["percent_in_train"] = 100 * fmean(key(example) in trained_on for example in examples)
        if classes := Counter(example.label for example in examples if isinstance(example, LabelledText)):
            report[name]["classes"] = dict(sorted(classes.items()))
            log.info("%s has the classes %s", name, report[name]["classes"])
        write_examples(output / f"{name}.jsonl", examples)
    for reason, count in left_out.items():
        log.info("left out by %s: %d examples", reason, count)
    write_json(output / "report.json", {"splits": report, "left_out": left_out, "remarks": remarks})


def split_rows(
    task: Task, dataset: Dataset, source: Path, left_out: Counter[str], as_in_paper: bool = False
) -> dict[str, list[Row]]:
    random, recipe = np.random.RandomState(splitting.SEED), dataset.split
    files = {
        split: [
            read_rows(task, blob, dataset.reading(part))
            for part in parts
            for blob in read_blobs(source / part.file, part.members, part.without)
        ]
        for split, parts in dataset.parts.items()
    }
    if recipe and recipe.balance == "before":
        # The authors shuffle while the rows that they drop are still there.
        files["train"] = [splitting.shuffled([row for file in files["train"] for row in file], random)]
    files = {split: [_relabel(file, dataset, left_out) for file in files[split]] for split in files}
    if not any(dataset.reading(part).keep_tags for parts in dataset.parts.values() for part in parts):
        unify_labels(task.record, [file for split in files.values() for file in split])
    before = sum(len(file) for split in files.values() for file in split)
    if recipe and recipe.balance == "before":
        files["train"] = [splitting.keep_first_of_each_class(files["train"][0])]
    rows = {split: [row for file in files[split] for row in file] for split in files}
    if not recipe:
        return rows
    if as_in_paper:
        rows |= splitting.divide(files["train"], recipe, random, _papers_bond(recipe), lambda _: False)
    else:
        rows |= _divide_without_parting_copies(task, files, recipe, random)
    if recipe.balance == "after":
        rows = {
            split: splitting.thin_larger_classes(rows[split], random) for split in SPLITS if split in rows
        }
    if recipe.balance:
        left_out["balance"] = before - sum(map(len, rows.values()))
    return rows


def _papers_bond(recipe: Splitting) -> splitting.Bond:
    return lambda group, row: (
        group,
        str(row.fields.get("context", id(row))) if recipe.by_context else id(row),
    )


def _divide_without_parting_copies(
    task: Task, files: dict[str, list[list[Row]]], recipe: Splitting, random: np.random.RandomState
) -> dict[str, list[Row]]:
    def key(row: Row) -> bytes:
        return copy_key(as_example(row, task.record, identifier=""))

    def bond(_: int, row: Row) -> bytes:
        if recipe.by_context and "context" in row.fields:
            return text_key(str(row.fields["context"]))
        return key(row)

    held_out = {key(row) for name in files if name != "train" for file in files[name] for row in file}
    return splitting.divide(
        files["train"], recipe, random, bond, lambda row: bool(held_out) and key(row) in held_out
    )


def _without_held_out(splits: dict[str, list[Example]], key: Key, output: Path) -> list[Example]:
    held_out = {key(example) for name in splits if name != "train" for example in splits[name]}
    kept = [example for example in splits["train"] if key(example) not in held_out]
    if not kept:
        raise InputError(
            f"{output}: every train example is also in dev or test, which leaves train empty. Give files with"
            " different examples, or give only train, and goodtok splits it"
        )
    if dropped := len(splits["train"]) - len(kept):
        log.warning(
            "%s: %s of %s examples leave train, since they are copies of dev or test examples",
            *(output, f"{dropped:,}", f"{len(splits['train']):,}"),
        )
    return kept


def _relabel(rows: list[Row], dataset: Dataset, left_out: Counter[str]) -> list[Row]:
    labels = {plain_label(old): new for old, new in dataset.labels.items()}
    dropped = set(map(plain_label, dataset.drop))

    def renamed(label: object, where: str) -> object:
        if labels and plain_label(label) not in labels:
            raise InputError(f"{where}: {unknown('label', label, [*labels, *sorted(dropped)])}")
        return labels.get(plain_label(label), label)

    kept = []
    for row in rows:
        if "label" in row.fields:
            if plain_label(row.fields["label"]) in dropped:
                left_out["drop"] += 1
                continue
            row.fields["label"] = plain_label(renamed(row.fields["label"], row.where))
        elif labels and "tags" in row.fields:
            # A Parquet file may name its numbered tags itself.
            named = set(labels.values())
            row.fields["tags"] = [
                tag if tag in named else renamed(tag, row.where) for tag in row.fields["tags"]
            ]
        kept.append(row)
    return kept


def _describe(
    name: str, splits: dict[str, list[Example]], dataset: Dataset, output: Path, key: Key
) -> dict[str, Any]:
    count, expected = len(splits[name]), dataset.expected.get(name)
    if expected not in (None, count):
        difference = f"{name} has {count:,} examples, but {expected:,} are expected. {dataset.remark}"
        log.warning("%s: %s", output, difference.strip())
    if name == "train":
        return {"examples": count, "expected": expected}
    known = set(map(key, splits.get("train", [])))
    shared = [example.id for example in splits[name] if key(example) in known]
    if shared:
        log.warning(
            "%s: %s of %s %s examples also occur in train", output, f"{len(shared):,}", f"{count:,}", name
        )
    return {"examples": count, "expected": expected, "also_in_train": shared}
