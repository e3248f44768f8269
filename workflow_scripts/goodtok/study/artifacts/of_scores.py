"""Specs of the artifacts that show fine-tuning runs."""

from collections import Counter
from typing import Any

from goodtok import paper
from goodtok.study import setups
from goodtok.study.artifacts import specs
from goodtok.study.artifacts.selection import Selection
from goodtok.tasks import TASKS
from goodtok.tasks.records import Sentence

CAPTIONS = {
    "baseline": "Monolingual models against the multilingual one.",
    "pretrained": "Models pretrained on the same text with different tokenizers.",
    "adapter": "Adapters against full fine-tuning.",
}
# By the paper's numbers: the group of models, and whether dev scores are added.
SCORE_TABLES = {
    2: ("baseline", False),
    3: ("pretrained", False),
    4: ("adapter", False),
    8: ("baseline", True),
    9: ("pretrained", True),
    10: ("adapter", True),
}


def score_table(view: Selection, number: int) -> specs.TableSpec:
    """Adapter variants stand beside the models that they adapt, and all others beside the baselines."""
    group, with_dev = SCORE_TABLES[number]
    parents = [row.parent for row in view.grid.catalog.models.values() if row.group == group and row.parent]
    cells = view.cells(view.group(group) + (parents if group == "adapter" else view.group("baseline")), group)
    return specs.TableSpec(**view.labelled(cells, CAPTIONS[group]), with_dev=with_dev, number=number)


def averages(view: Selection) -> specs.AveragesSpec:
    tables = [score_table(view, number) for number in SCORE_TABLES]
    return specs.AveragesSpec(
        **view.fields("Each mean that the paper prints, beside the mean of the cells that it prints."),
        tables=[table for table in tables if table.grid],
    )


def spread(view: Selection) -> specs.SpreadSpec:
    return specs.SpreadSpec(**view.labelled(view.cells(), "The spread of each score over fine-tuning seeds."))


def task_means(view: Selection) -> specs.MeansSpec:
    cells = view.cells(view.group("baseline") + view.group("adapter"), offering="adapter")
    caption = (
        "Baselines and adapter variants: each task's mean over the languages that all of them have."
        " Where there are seeds, lines are 95% intervals for the luck of the seeds."
    )
    return specs.MeansSpec(**view.labelled(cells, caption, drawn=True))


def differences(view: Selection, drawn: bool = False) -> specs.DifferencesSpec:
    rows = view.grid.catalog.models
    paired = [cell for cell in view.cells() if rows[cell.model].pair]
    members = Counter((cell.language, rows[cell.model].pair, cell.task) for cell in paired)
    cells = [cell for cell in paired if members[cell.language, rows[cell.model].pair, cell.task] > 1]
    also = "and" if len(view.grid.config.vary.pretraining_seed) > 1 else "but not"
    caption = (
        "What the tokenizer changes: the difference between the twins of each pair, in the mean over seeds."
        f" The 95% intervals cover test items (for qa, paragraphs) and fine-tuning seeds, {also} pretraining"
        " seeds."
    )
    return (specs.DrawnDifferences if drawn else specs.DifferencesSpec)(
        **view.labelled(cells, caption, drawn)
    )


def pieces(view: Selection, drawn: bool = False) -> specs.PiecesSpec:
    cells = [cell for cell in view.cells() if issubclass(TASKS[cell.task].record, Sentence)]
    caption = (
        "Test accuracy by the number of pieces that the model's tokenizer makes of a word, as the mean"
        " over seeds. udp needs the right head and relation, and ner counts only the words of gold entities."
    )
    return (specs.DrawnPieces if drawn else specs.PiecesSpec)(**view.labelled(cells, caption, drawn))


def comparison(view: Selection, drawn: bool = False) -> specs.ComparisonSpec:
    departures = {cell: setups.departures(view.grid, cell) for cell in view.cells() if cell in paper.scores()}
    cells = [cell for cell, parts in departures.items() if not parts]
    caption = "Our scores against the paper's, for runs of the paper's own models, recipes and task data."
    fields = view.labelled(cells, caption, drawn)
    return (specs.DrawnComparison if drawn else specs.ComparisonSpec)(
        **fields,
        other_dump={
            language: [name for name in models if setups.learns_from_another_dump(view.grid, language, name)]
            for language, models in fields["grid"].items()
        },
        left_out=Counter(parts[0] for parts in departures.values() if parts),
    )


def curves(view: Selection) -> specs.CurvesSpec:
    caption = "Held-out loss during pretraining, and each seed's dev score during fine-tuning."
    return specs.CurvesSpec(**_training(view, caption, drawn=True))


def provenance(view: Selection) -> specs.ProvenanceSpec:
    caption = "What each training job ran on. Its provenance.json adds the settings and input checksums."
    return specs.ProvenanceSpec(**_training(view, caption, drawn=False))


def _training(view: Selection, caption: str, drawn: bool) -> dict[str, Any]:
    fields = view.labelled(view.cells(), caption, drawn)
    pretrained = {language: view.grid.pretrained_models(language) for language in fields["grid"]}
    names = {*fields["models"], *(name for names in pretrained.values() for name in names)}
    return {**fields, "pretrained": pretrained, "models": view.models(names, drawn)}
