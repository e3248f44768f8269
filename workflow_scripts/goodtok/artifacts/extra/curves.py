"""Training curves: a row for each language, and a column for pretraining and for each task."""

import json
from pathlib import Path

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.causal import MEASURE
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection, training_fields
from goodtok.artifacts.specs import Series, TrainingSpec
from goodtok.files import numbered_lines
from goodtok.tasks import TASKS

PRETRAINING, CAUSAL = "pretraining", "lm"
TITLES = {PRETRAINING: "Held-out loss", CAUSAL: "Bits per byte"}
QUANTITIES = {
    PRETRAINING: "heldout_loss",
    CAUSAL: MEASURE,
    **{name: f"dev_{task.primary}" for name, task in TASKS.items()},
}


class CurvesSpec(TrainingSpec):
    record = "curve.jsonl"

    causal: tuple[str, ...] = ()

    def caveats(self) -> list[str]:
        remark = (
            "Bits per byte: on a sample of the held-out text, and not drawn before the first step. A step of"
            " one tokenizer holds other text and compute than a step of another, so compare the lines' ends."
        )
        return super().caveats() + [remark] * bool(self.causal)


def describe(selection: Selection) -> CurvesSpec:
    caption = "Held-out loss during pretraining, and each seed's dev score during fine-tuning."
    fields = training_fields(selection, caption, drawn=True)
    causal = [name for name in fields["models"] if name in selection.grid.causal]
    # The seeds of a causal model look alike, as those of a fine-tuning run do.
    looks: dict[str, Series] = {}
    for name in causal:
        label = (own := fields["models"][name]).replicates or own.label
        fields["models"][name] = looks.setdefault(label, own.changed({"label": label}))
    return CurvesSpec(**fields, causal=tuple(causal))


def draw_curves(spec: CurvesSpec, stem: Path) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.ticker import EngFormatter, MaxNLocator

    from goodtok.artifacts.render.dots import task_title
    from goodtok.artifacts.render.style import SMALL, add_legend, font_size, styled_figure

    curves = {}
    for language, model, task, seed, file in spec.jobs():
        points = [json.loads(line) for _, line in numbered_lines(Path(file))] if spec.has(file) else []
        task = CAUSAL if model in spec.causal else task
        curves[language, model, task, seed] = [
            (p["step"], p[QUANTITIES[task]]) for p in points if QUANTITIES[task] in p
        ]
    rows = [(*job, QUANTITIES[job[2]], *point) for job, points in curves.items() for point in points]
    header = ("language", "model", "task", "seed", "quantity", "step", "value")
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin)

    languages, tasks = list(spec.grid), [task for task in QUANTITIES if any(job[2] == task for job in curves)]
    with styled_figure(
        spec.style, stem, spec.footnote, 0.4 + 0.4 * len(languages), 1 + (len(tasks) > 2)
    ) as figure:
        body = figure.subfigures()
        panels = body.subplots(len(languages), len(tasks), squeeze=False)
        for (language, model, task, _), points in curves.items():
            if points := points[task == CAUSAL :]:
                # A short run is scored once, and one point draws no line.
                look = {
                    "color": spec.models[model].colour,
                    "marker": spec.models[model].marker,
                    "markevery": [-1],
                }
                axes = panels[languages.index(language), tasks.index(task)]
                axes.plot(*zip(*points, strict=True), linewidth=0.6, markersize=2, **look)
        for axes in panels.flat:
            axes.xaxis.set(major_locator=MaxNLocator(2, integer=True), major_formatter=EngFormatter(sep=""))
            axes.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
            axes.tick_params(labelsize=SMALL * font_size())
            if not axes.lines:
                axes.set(xticks=[], yticks=[], frame_on=False)
        for axes, task in zip(panels[0], tasks, strict=True):
            axes.set_title(TITLES.get(task) or task_title(task))
        for axes, language in zip(panels[:, 0], languages, strict=True):
            axes.set_ylabel(language)
        body.supxlabel("Step")
        models = dict.fromkeys(spec.models.values())
        add_legend(
            figure, [(Line2D([], [], color=m.colour, marker=m.marker, markersize=4), m.label) for m in models]
        )


ARTIFACTS = [Artifact("figures/curves", describe, draw_curves, OURS)]
