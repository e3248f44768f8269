"""results/model: an adaptation's model as an export, whose card has the verdict."""

from pathlib import Path

from goodtok import paths
from goodtok.artifacts.artifact import Artifact
from goodtok.artifacts.render.pages import markdown_page
from goodtok.artifacts.selection import Selection
from goodtok.artifacts.verdict import spec as verdict
from goodtok.artifacts.verdict.adaptation import trios
from goodtok.artifacts.verdict.findings import findings


class ModelSpec(verdict.VerdictSpec):
    # On the hub, if that is where the original is from.
    base_model: str | None = None

    def shows_something(self) -> bool:
        return any(contest.is_adaptation for contest in self.contests)


def describe(selection: Selection) -> ModelSpec:
    grid, base = selection.grid, None
    if adaptation := grid.config.adaptation:
        *_, root = grid.lineage(language := grid.config.languages[0], adaptation.model).values()
        base = root.checkpoint and grid.checkpoint(language, root.checkpoint).hub
    return ModelSpec(**dict(verdict.describe(selection)), base_model=base)


def ship_model(spec: ModelSpec, folder: Path) -> None:
    """Of several seeds or variations, the first."""
    from goodtok.artifacts.model_card import Addition
    from goodtok.artifacts.model_export import export_model
    from goodtok.study.runs import TrainedFolder

    contest = next(contest for contest in spec.contests if contest.is_adaptation)
    trio = trios(spec, contest, findings(spec))[0]
    source = Path(paths.ENCODER.format(language=contest.language, model=trio.adapted.rows[0]))
    original = spec.base_model or trio.original.label
    addition = Addition(
        f"{original}, adapted to {spec.languages[contest.language]}",
        "has the weights of that model, with a changed tokenizer and further training",
        markdown_page(list(trio.parts(spec.credit()))).replace("\n## ", "\n### "),
        spec.base_model,
    )
    export_model(TrainedFolder(source), folder, {}, addition)


MODEL = Artifact("model", describe, ship_model, ("measured",))
