"""Commands for task data and predictions."""

import json
from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, AsInPaper, Json, Output, PathOption, Setup, settings
from goodtok.config.datasets import Dataset, Reading
from goodtok.files import file_digest, text_output, write_json
from goodtok.paths import CHECKS, SETUP, UNSEEN
from goodtok.tasks import TASKS, scoring, task_named
from goodtok.tasks.records import ParsedSentence, read_examples, write_examples
from goodtok.tasks.run_checks import answer_ceiling, check_run, lookup_floor
from goodtok.tasks.unseen import unseen_words
from goodtok.tokenizer.loading import load_tokenizer

app = typer.Typer()

# What config.yaml chooses for these languages.
STUDY_QA_SCORERS = {"ko": "korquad", "zh": "wordpiece"}

TaskName = Annotated[str, typer.Option(help=f"One of {', '.join(TASKS)}.")]
Column = Annotated[str | None, typer.Option(help="A name, or a number from 1.")]
Scorer = Annotated[str | None, typer.Option(help=f"For qa: one of {', '.join(scoring.QA_SCORERS)}.")]
Vocabulary = Annotated[Path | None, typer.Option(help="For the wordpiece scorer: a folder with vocab.txt.")]


@app.command()
def convert(
    file: Annotated[Path, typer.Argument(help="A file, a folder, or a zip or tar archive.")],
    task: TaskName,
    members: Annotated[
        str | None, typer.Option(help="The files to read in a folder or archive: 'dev*'.")
    ] = None,
    layout: Annotated[str | None, typer.Option("--format", help="Recognised if left out.")] = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    quoting: Annotated[bool | None, typer.Option(help="Whether quotation marks quote cells.")] = None,
    header: Annotated[bool | None, typer.Option(help="Whether a CSV or TSV has one.")] = None,
    text_column: Column = None,
    label_column: Column = None,
    label: Annotated[str | None, typer.Option(help="The label of every text, if the file has none.")] = None,
    keep_tags: Annotated[
        bool, typer.Option("--keep-tags", help="Leave their scheme and case as they are.")
    ] = False,
    output: Output = None,
) -> None:
    """Print a task file's examples as JSON Lines."""
    from goodtok.tasks.convert import convert_file

    layout_options = {"format": layout, "encoding": encoding, "separator": separator, "quoting": quoting}
    reading = Reading.parse(
        layout_options
        | {"header": header, "text_column": text_column, "label_column": label_column, "label": label}
        | {"keep_tags": keep_tags}
    )
    write_examples(output, convert_file(task_named(task), file, reading, members))


@app.command()
def score(
    gold: Path,
    predicted: Path,
    task: TaskName,
    language: Annotated[
        str, typer.Option(help="Its code. For qa, ko and zh have scorers of their own.")
    ] = "",
    scorer: Scorer = None,
    vocabulary: Vocabulary = None,
    output: Output = None,
) -> None:
    """Score predictions against gold examples, both as JSON Lines, in percent."""
    scorer = scorer or STUDY_QA_SCORERS.get(language.lower(), "squad")
    write_json(
        output,
        scoring.score_file(scoring.with_qa_scorer(task_named(task), scorer, vocabulary), gold, predicted),
    )


@app.command()
def conllu(parses: Path, output: Output = None) -> None:
    """Print udp examples or predictions as CoNLL-U."""
    from goodtok.tasks.readers.treebank import as_conllu

    with text_output(output) as file:
        file.writelines(map(as_conllu, read_examples(parses, ParsedSentence)))


@app.command(rich_help_panel=STEPS)
def convert_dataset(
    task: TaskName, dataset: Json, source: PathOption, output: PathOption, as_in_paper: AsInPaper = False
) -> None:
    """Read, split and check a dataset of the catalog."""
    from goodtok.tasks.dataset import write_dataset

    write_dataset(task_named(task), settings(Dataset, dataset), source, output, as_in_paper)


@app.command(rich_help_panel=STEPS)
def score_run(
    task: TaskName,
    dataset: PathOption,
    predictions: PathOption,
    scorer: Scorer = None,
    vocabulary: Vocabulary = None,
    tallies: Annotated[Path | None, typer.Option(help="Write each item's points and weight here.")] = None,
    tokenizer: Annotated[
        Path | None, typer.Option(help="With it, write pieces.json beside the output.")
    ] = None,
    curve: Annotated[Path | None, typer.Option(help="The run's curve.jsonl, to see if it diverged.")] = None,
    answer_length: Annotated[int | None, typer.Option(help="For qa: the recipe's, for the ceiling.")] = None,
    answer_characters: Annotated[
        int | None, typer.Option(min=1, help="For qa: the recipe's. It overrules --answer-length.")
    ] = None,
    setup: Setup = None,
    output: Output = None,
) -> None:
    """Score each split that a fine-tuning run predicted."""
    scored = scoring.with_qa_scorer(task_named(task), scorer or "squad", vocabulary)
    run = scoring.RunFiles(scored, dataset, predictions)
    if setup and output:
        scored_file = {"predictions": file_digest(predictions / "dev.jsonl")}
        write_json(output.with_name(SETUP), json.loads(setup) | scored_file)
    if tokenizer and output:
        write_json(output.with_name("pieces.json"), run.tallies_by_pieces(tokenizer))
    if tallies:
        write_json(tallies, run.tallies())
    if tallies and output:
        unseen = unseen_words(scored, run.train, *run.matched(scored.reported_split))
        write_json(output.with_name(UNSEEN), unseen)
    scores = run.scores()
    if output and (curve or tallies):
        gold = {split: run.matched(split)[0] for split in scores}
        ceilings = {}
        if (answer_length or answer_characters) and tokenizer:
            pieces = load_tokenizer(tokenizer)
            ceilings = {
                split: answer_ceiling(scored, examples, pieces, answer_length, answer_characters)
                for split, examples in gold.items()
            }
        limits = {
            "ceilings": ceilings,
            "lookup": lookup_floor(scored, run.train, gold),
            "percent_in_train": run.percent_in_train(),
        }
        write_json(output.with_name(CHECKS), check_run(scored, gold, scores, curve) | limits)
    write_json(output, scores)
