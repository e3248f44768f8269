"""The README of an exported model: how to load it, what it learnt from, its recipe and its scores."""

import io
import json
from typing import Any, NamedTuple

from ruamel.yaml import YAML

from goodtok import paper, paths
from goodtok.artifacts.render.markup import Table, markdown
from goodtok.files import file_digest, read_json
from goodtok.formats.markdown import markdown_text
from goodtok.study.runs import TrainedFolder
from goodtok.tasks import TASKS
from goodtok.training.objectives import OBJECTIVES

PIPELINES = {
    "AutoModelForTokenClassification": "token-classification",
    "AutoModelForSequenceClassification": "text-classification",
    "AutoModelForQuestionAnswering": "question-answering",
} | {objective.transformers_class: objective.pipeline for objective in OBJECTIVES.values()}
IN_TRANSFORMERS = """```python
from transformers import {0}, AutoTokenizer

tokenizer = AutoTokenizer.from_pretrained("FOLDER")
model = {0}.from_pretrained("FOLDER")
```
"""
IN_GOODTOK = """transformers has no class for this model, so goodtok loads it:

```python
import goodtok

model = goodtok.load("FOLDER")
model.predict({})
```

On the command line, that is `goodtok predict FOLDER FILE`.
"""
WITH_ADAPTER = """transformers loads this encoder without its language adapter. goodtok loads both:

```python
from pathlib import Path

from goodtok.encoder.loading import load_masked_lm

model = load_masked_lm(Path("FOLDER"))
```
"""
NOT_KNOWN = (
    "What this model was made from is not known. It has no record of that, and no study's config can be shown"
    " to be the one that it was trained with. Only the checksums in provenance.json name its data."
)
USAGE = {
    "token-classification": (
        "Give it words with `is_split_into_words=True`. A word's tag is that of its first piece."
    ),
    "question-answering": (
        "The scores below are for windows that start {stride} pieces apart, and answers of up to {limit}."
    ),
}


class Addition(NamedTuple):
    """What a study knows of a model beyond its folder."""

    title: str
    # To follow "This model".
    origin: str
    # As Markdown.
    scores: str
    base_model: str | None


def model_card(
    trained: TrainedFolder,
    transformers_class: str | None,
    settings: dict[str, Any],
    addition: Addition | None = None,
) -> str:
    """`settings` is the recipe with its defaults."""
    task, pipeline = trained.settings.get("task"), PIPELINES.get(transformers_class or "")
    front = {
        "library_name": "transformers" if pipeline else "goodtok",
        "pipeline_tag": pipeline,
        "base_model": addition and addition.base_model,
        "tags": ["goodtok"],
    }
    YAML().dump({key: value for key, value in front.items() if value}, header := io.StringIO())
    if transformers_class:
        characters, pieces = settings.get("answer_characters"), settings.get("answer_length")
        limit = f"{characters} characters" if characters else f"{pieces} pieces"
        usage = USAGE.get(str(pipeline), "").format(stride=settings.get("stride"), limit=limit)
        loading = f"{IN_TRANSFORMERS.format(transformers_class)}\n{usage}"
    elif task:
        asked = (
            '[{"question": "Who?", "context": "A paragraph."}]'
            if TASKS[task].answers_questions
            else '["A sentence."]'
        )
        loading = IN_GOODTOK.format(asked)
    else:
        loading = WITH_ADAPTER
    place = "/".join(trained.folder.absolute().parts[-4 if task else -2 :]) if trained.study else "A model"
    made = f"fine-tuned for {task}" if task else f"pretrained as a {settings['objective']} language model"
    sections = {
        "Loading it": loading,
        "Scores": addition.scores if addition else _scores(trained, settings),
        "Data and licences": _data(trained),
        "Recipe": _recipe(trained, settings),
    }
    title = f"---\n{header.getvalue()}---\n\n# {markdown_text(addition.title if addition else place)}\n\n"
    origin = f"{addition.origin}. It was made" if addition else f"was {made}"
    title += f"This model {origin} with goodtok, which follows {paper.CITATION}.\n"
    return title + "".join(f"\n## {heading}\n\n{text.strip()}\n" for heading, text in sections.items())


def _table(caption: str, headings: list[str], rows: list[list[str]]) -> str:
    return markdown(Table(caption, headings, [], [rows]))


def _scores(trained: TrainedFolder, settings: dict[str, Any]) -> str:
    notice = (trained.made_from or {}).get("notice") or ""
    if not trained.is_run:
        key, heading, caption = OBJECTIVES[settings["objective"]].curve
        points = map(json.loads, (trained.folder / "curve.jsonl").read_text().splitlines())
        rows = [[f"{point['step']:,}", f"{point[key]:.3f}"] for point in points if key in point]
        return _table(f"{caption} {notice}", ["Step", heading], [rows[0], rows[-1]])
    metrics, checks, setup = (trained.folder / name for name in ("metrics.json", paths.CHECKS, paths.SETUP))
    predictions = trained.folder / "predictions/dev.jsonl"
    earlier = (
        setup.exists()
        and predictions.exists()
        and read_json(setup)["predictions"] != file_digest(predictions)
    )
    if earlier or not metrics.exists():
        return "This run has not been scored."
    warnings = read_json(checks)["warnings"] if checks.exists() else {}
    rows = [
        [split, metric, f"{value:.2f}", f"This run {warnings[split]}." if warnings.get(split) else ""]
        for split, scores in read_json(metrics).items()
        for metric, value in scores.items()
    ]
    caption = f"These are the scores of this one seed, in percent. The weights were chosen on dev. {notice}"
    return _table(caption, ["Split", "Metric", "Score", "Warning"], rows)


def _data(trained: TrainedFolder) -> str:
    if not trained.made_from:
        return NOT_KNOWN
    rows = [
        [
            given["name"],
            ", ".join(given["uses"]).capitalize(),
            given["address"] or "A local file",
            given["licence"],
            given["digest"] or "",
        ]
        for given in trained.made_from["inputs"]
    ]
    caption = (
        "The model was made from these, as they were when it was trained. Their licences may limit how it"
        " can be used and passed on. A single file's checksum is the start of its SHA-256."
    )
    return _table(caption, ["Input", "Used for", "Address", "Licence", "Checksum"], rows)


def _recipe(trained: TrainedFolder, settings: dict[str, Any]) -> str:
    facts = {key: trained.provenance.get(key) for key in ("steps", "device", "versions", "commit")}
    # Of a list of rates, the one that it was trained at.
    facts["learning_rate"] = trained.provenance.get("learning_rate", settings.get("learning_rate"))
    others = {key: value for key, value in trained.settings.items() if key != "recipe"}
    values = {key: value for key, value in (others | settings | facts).items() if value is not None}
    if "answer_characters" in values:
        values.pop("answer_length", None)
    rows = [[key, value if isinstance(value, str) else json.dumps(value)] for key, value in values.items()]
    return _table("provenance.json adds the checksums of the inputs.", ["Setting", "Value"], rows)
