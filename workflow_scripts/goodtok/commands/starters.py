"""Commands that write a study's config from a few arguments."""

import os
from pathlib import Path
from typing import Annotated, Literal

import typer

from goodtok.commands.mixtures import files_and_mixing
from goodtok.commands.options import Field, Sources, Weights, label_and_name
from goodtok.config.datasets import Reading
from goodtok.config.design import MAX_SIZE, MIN_SIZE, Design
from goodtok.config.mixture import unlabelled
from goodtok.config.target import DEFAULT_TARGET, checked_target
from goodtok.errors import InputError
from goodtok.installation import run_workflow
from goodtok.paths import STUDY_CONFIG
from goodtok.starters.examples import copy_example

app = typer.Typer()

INIT_MINUTES = 30
NAMED = "A name on the hub, a folder or a file, or LABEL=that."
Cores = Annotated[int | None, typer.Option(min=1, help="All of this machine's, if left out.")]

Directory = Annotated[Path, typer.Option(help="The folder of the study.")]
Run = Annotated[bool, typer.Option(help="Run the study, after writing it.")]
TextName = Annotated[str | None, typer.Option(help="The name of the text or its language, for tables.")]
TargetOption = Annotated[
    str | None,
    typer.Option(
        metavar="SIZE",
        show_default=DEFAULT_TARGET,
        help="The weights of the model that you mean to train, such as 300M or 7B.",
    ),
]


def _all_cores() -> int:
    return len(os.sched_getaffinity(0))


@app.command()
def init(
    folder: Annotated[Path, typer.Argument()] = Path(),
    demo: Annotated[bool, typer.Option("--demo", help="The demo's config and data.")] = False,
    text: Annotated[
        list[Path] | None, typer.Option(help="Your text to pretrain on: a file or a folder.")
    ] = None,
    treebank: Annotated[
        Path | None, typer.Option(help="Your CoNLL-U file, or a folder of its splits.")
    ] = None,
    language: Annotated[str | None, typer.Option(help="With --text: a short code, such as ta.")] = None,
    name: Annotated[str | None, typer.Option(help="With --text: the language's name in tables.")] = None,
    encoding: Annotated[str, typer.Option(help="That of --text.")] = "utf-8",
    field: Field = None,
    tokenizer: Annotated[
        list[str] | None,
        typer.Option("--tokenizer", "-t", help=f"With --text: a rival in place of mBERT's. {NAMED}"),
    ] = None,
    own: Annotated[
        bool, typer.Option(help="With --text: let a tokenizer that is trained on it take part.")
    ] = True,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, show_default=str(INIT_MINUTES), help="With --text: how long the study may take."),
    ] = None,
    cores: Cores = None,
) -> None:
    """Start a study: of your own text and treebank, of the demo, or of the paper's Turkish."""
    if text or treebank or language or name or tokenizer or not own or minutes is not None:
        from goodtok.starters.init.survey import Request
        from goodtok.starters.init.writing import write_own_study

        if demo or not (text and treebank):
            raise InputError("a study of your own data needs both --text and --treebank, and no --demo")
        rivals, cores = list(map(label_and_name, tokenizer or ())), cores or _all_cores()
        if not own and len(rivals) < 2:
            raise InputError("--no-own leaves only the tokenizers of -t, so give two of them")
        Reading.parse({"encoding": encoding})
        minutes = INIT_MINUTES if minutes is None else minutes
        request = Request(text, treebank, rivals, own, minutes, language, name, encoding, field)
        print(write_own_study(request, folder, cores))
        target = "verdict "
    elif field:
        raise InputError("--field names a column or key of --text, and there is no --text")
    else:
        copy_example(folder, "demo" if demo else "starter")
        target = "" if demo else "plan "
    print(f"Wrote {folder / STUDY_CONFIG}. In that folder, run: goodtok run {target}--cores {cores or 2}")


@app.command()
def trial(
    sources: Sources,
    directory: Directory,
    weight: Weights = None,
    tokenizer: Annotated[
        list[str] | None,
        typer.Option("--tokenizer", "-t", help=NAMED),
    ] = None,
    train: Annotated[
        list[int] | None,
        typer.Option(min=300, metavar="SIZE", help="Add a byte-level BPE of this size, trained on the text."),
    ] = None,
    minutes: Annotated[float, typer.Option(min=0, help="How long the whole trial may take.")] = 15,
    target: TargetOption = None,
    equal: Annotated[
        Literal["compute", "text"] | None,
        typer.Option(help="In place of --target: judge the small models themselves, given as much of this."),
    ] = None,
    train_all: Annotated[
        bool, typer.Option("--train-all", help="Also train twins of the tokenizers that counting rules out.")
    ] = False,
    name: TextName = None,
    cores: Cores = None,
    run: Run = True,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Say which tokenizer to choose for your model, from its cost and from small GPT-style models."""
    from goodtok.starters.trial.survey import Request
    from goodtok.starters.trial.writing import prepare_trial

    Reading.parse({"encoding": encoding})
    if target and equal:
        raise InputError("--equal judges the small models themselves, and so goes without --target")
    target, cores = checked_target(target), cores or _all_cores()
    files, mixing = files_and_mixing(sources, weight)
    given, sizes = list(map(label_and_name, tokenizer or ())), list(dict.fromkeys(train or ()))
    request = Request(files, given, sizes, minutes, equal, name, encoding, field, train_all, mixing)
    print(prepare_trial(request, directory, cores, target), flush=True)
    if run:
        run_workflow(["verdict", "--cores", str(cores), "--directory", str(directory)], brief=True)


@app.command()
def design(
    sources: Sources,
    directory: Directory,
    weight: Weights = None,
    target: TargetOption = None,
    size: Annotated[
        int | None,
        typer.Option(
            min=MIN_SIZE, max=MAX_SIZE, help="Its entries, with the special tokens. Else sizes are tried."
        ),
    ] = None,
    special: Annotated[list[str] | None, typer.Option(metavar="TOKEN", help="Add a special token.")] = None,
    chat_template: Annotated[
        Path | None, typer.Option(help="A Jinja file, in place of the plain template.")
    ] = None,
    pattern: Annotated[
        list[str] | None, typer.Option(metavar="REGEX", help="Also try this pattern for cutting text.")
    ] = None,
    tokenizer: Annotated[
        list[str] | None, typer.Option("--tokenizer", "-t", help=f"A finished tokenizer as a rival. {NAMED}")
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=0, help="How long the finalists' trial may take. With 0, the counts decide.")
    ] = 15,
    name: TextName = None,
    cores: Cores = None,
    run: Run = True,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Design a tokenizer for a mixture of languages and code, ready for a training run."""
    from goodtok.starters.design import prepare_design, read_template
    from goodtok.starters.trial.survey import Request

    Reading.parse({"encoding": encoding})
    target, cores = checked_target(target) or DEFAULT_TARGET, cores or _all_cores()
    files, mixing = files_and_mixing(sources, weight)
    template = read_template(chat_template) if chat_template else None
    asked = Design.parse(
        {"size": size, "special": special or [], "chat_template": template, "patterns": pattern or []}
    )
    rivals = list(map(label_and_name, tokenizer or ()))
    request = Request(
        files, rivals, [], minutes, None, name, encoding, field, mixing=mixing or unlabelled(files)
    )
    print(prepare_design(request, asked, directory, cores, target), flush=True)
    if run:
        run_workflow(["design", "--cores", str(cores), "--directory", str(directory)], brief=True)


@app.command()
def adapt(
    model: Annotated[str, typer.Argument(help="A causal language model: a name on the hub, or a folder.")],
    sources: Sources,
    directory: Directory,
    keep: Annotated[
        list[Path] | None,
        typer.Option(metavar="SOURCE", help="Text of a kind that it knows and must not forget."),
    ] = None,
    add: Annotated[
        int | None, typer.Option(min=1, max=MAX_SIZE, help="The number of new entries. Else it is chosen.")
    ] = None,
    minutes: Annotated[
        float, typer.Option(min=0, help="How long the whole study may take, with its control.")
    ] = 60,
    weight: Weights = None,
    name: TextName = None,
    cores: Cores = None,
    run: Run = True,
    encoding: str = "utf-8",
    field: Field = None,
) -> None:
    """Give an existing model a better tokenizer for your text, and keep what it knew."""
    from goodtok.starters.adapt.writing import Request, prepare_adaptation

    Reading.parse({"encoding": encoding})
    files, mixing = files_and_mixing(sources, weight)
    kept_files, kept = files_and_mixing(keep, None) if keep else ([], None)
    new, old = (files, mixing or unlabelled(files)), (kept_files, kept or unlabelled(kept_files))
    request, cores = Request(model, *new, *old, add, minutes, name, encoding, field), cores or _all_cores()
    print(prepare_adaptation(request, directory, cores), flush=True)
    if run:
        run_workflow(["model", "--cores", str(cores), "--directory", str(directory)], brief=True)
