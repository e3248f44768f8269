"""Training curves: a row for each language, and a column for pretraining and for each task."""

from pathlib import Path
from typing import Any

from pydantic import Field

from goodtok.artifacts.artifact import OURS, Artifact
from goodtok.artifacts.render.tables import write_csv
from goodtok.artifacts.selection import Selection, training_fields
from goodtok.artifacts.specs import Series, TrainingSpec
from goodtok.artifacts.verdict.contenders import model_contests
from goodtok.evaluations import MODEL_EVALUATIONS
from goodtok.tasks import task_of
from goodtok.tasks.run_checks import read_curve

PRETRAINING = "pretraining"
BITS = MODEL_EVALUATIONS["bits"]
TITLES = {PRETRAINING: "Held-out loss", BITS.task: BITS.heading}
QUANTITIES = {PRETRAINING: "heldout_loss", BITS.task: BITS.metric}


class CurvesSpec(TrainingSpec):
    record = "curve.jsonl"

    # The models whose pretraining is followed in bits per byte.
    in_bits: tuple[str, ...] = ()
    # In a snapshot: by the file that a training has yet to write, the one with its curve so far.
    unfinished: dict[str, str] = Field(default_factory=dict)

    def caveats(self) -> list[str]:
        remark = (
            "Bits per byte: on a sample of the held-out text, and not drawn before the first step. A step of"
            " one tokenizer may hold other text and compute than another's, so compare the lines' ends."
        )
        found = [*super().caveats(), remark] if self.in_bits else super().caveats()
        if self.unfinished:
            found.append(f"Dashed, with an open end: unfinished trainings ({len(self.unfinished)}).")
        return found


def describe(selection: Selection) -> CurvesSpec:
    caption = "Held-out loss during pretraining, and each seed's dev score during fine-tuning."
    fields = training_fields(selection, caption)
    contests = model_contests(selection.grid, [BITS.name])
    labels = {row: one.label for contest in contests for one in contest.contenders for row in one.rows}
    in_bits = [name for name in fields["models"] if name in labels]
    # A contender's pretraining seeds look alike, as the seeds of a fine-tuning run do.
    looks: dict[str, Series] = {}
    for name in in_bits:
        look = fields["models"][name].changed({"label": labels[name]})
        fields["models"][name] = looks.setdefault(labels[name], look)
    return CurvesSpec(**fields, in_bits=tuple(in_bits))


def _quantity(task: str) -> str:
    return QUANTITIES.get(task) or f"dev_{task_of(task).primary}"


def draw_curves(spec: CurvesSpec, stem: Path) -> None:
    from matplotlib.lines import Line2D
    from matplotlib.ticker import EngFormatter, MaxNLocator

    from goodtok.artifacts.render.dots import task_title
    from goodtok.artifacts.render.style import SMALL, add_legend, font_size, styled_figure

    curves, unfinished = {}, set()
    for language, model, task, seed, file in spec.jobs():
        task = BITS.task if model in spec.in_bits else task
        if file in spec.unfinished:
            file = spec.unfinished[file]
            unfinished.add((language, model, task, seed))
        logged = read_curve(Path(file)) if spec.has(file) else []
        curves[language, model, task, seed] = [
            (p["step"], p[_quantity(task)]) for p in logged if _quantity(task) in p
        ]
    rows: list[Any] = [
        (*job, _quantity(job[2]), *point) for job, points in curves.items() for point in points
    ]
    header = ["language", "model", "task", "seed", "quantity", "step", "value"]
    if spec.source == "snapshot":
        header.append("state")
        rows = [(*row, "unfinished" if row[:4] in unfinished else "finished") for row in rows]
    write_csv(Path(f"{stem}.csv"), header, rows, spec.origin)

    languages, tasks = (
        list(spec.grid),
        [task for task in (*QUANTITIES, *spec.tasks()) if any(job[2] == task for job in curves)],
    )
    tall, wide = 0.4 + 0.4 * len(languages), 2 if len(tasks) > 2 else 1
    with styled_figure(spec.style, stem, spec.footnote, tall, wide) as figure:
        body = figure.subfigures()
        panels = body.subplots(len(languages), len(tasks), squeeze=False)
        for (language, model, task, seed), points in curves.items():
            if points := points[1:] if task == BITS.task else points:
                # A short run is scored once, and one point draws no line.
                colour = spec.models[model].colour
                look: dict[str, Any] = {"color": colour, "marker": spec.models[model].marker, "markersize": 2}
                if (language, model, task, seed) in unfinished:
                    look |= {"linestyle": "--", "markersize": 4, "fillstyle": "none"}
                    look |= {"markeredgecolor": colour, "markeredgewidth": 0.6}
                axes = panels[languages.index(language), tasks.index(task)]
                axes.plot(*zip(*points, strict=True), linewidth=0.6, markevery=[-1], **look)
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
