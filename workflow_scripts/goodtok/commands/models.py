"""Commands that use a trained model."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok import api
from goodtok.commands.options import Output
from goodtok.commands.tasks import Column
from goodtok.errors import InputError
from goodtok.files import text_output, write_json_lines
from goodtok.paths import is_gguf

app = typer.Typer()

RunFolder = Annotated[Path, typer.Argument(help="Such as results/runs/tr/mbert/pos/seed1.")]
Below = Annotated[
    Path | None, typer.Option(help="For a task adapter outside its study: what it was trained on.")
]


@app.command()
def predict(
    run: RunFolder,
    file: Annotated[
        Path, typer.Argument(help="As for convert, with or without labels, or a sentence on each line.")
    ],
    members: Annotated[str | None, typer.Option(help="The files to read in a folder or archive.")] = None,
    layout: Annotated[
        str | None, typer.Option("--format", help="Recognised if left out; lines is plain text.")
    ] = None,
    encoding: str = "utf-8",
    separator: str | None = None,
    header: Annotated[bool | None, typer.Option(help="Whether a CSV or TSV has one.")] = None,
    text_column: Column = None,
    conllu: Annotated[bool, typer.Option("--conllu", help="Print parses as CoNLL-U.")] = False,
    encoder: Below = None,
    language_adapter: Below = None,
    output: Output = None,
) -> None:
    """Print a fine-tuning run's predictions for a file, as JSON Lines."""
    from goodtok.tasks import TASKS
    from goodtok.tasks.readers.treebank import as_conllu
    from goodtok.tasks.records import ParsedSentence

    model = api.load(run, encoder=encoder, language_adapter=language_adapter)
    conllu = conllu or (output is not None and output.suffix.lower() == ".conllu")
    if conllu and TASKS[model.task].record is not ParsedSentence:
        raise InputError(f"only parses can be written as CoNLL-U, and {run} does {model.task}")
    reading = {"format": layout, "encoding": encoding, "separator": separator, "header": header}
    predictions = model.predict_file(file, members=members, text_column=text_column, **reading)
    if not conllu:
        return write_json_lines(output, predictions)
    with text_output(output) as stream:
        stream.writelines(as_conllu(ParsedSentence.model_validate(parse)) for parse in predictions)


@app.command()
def export(
    run: Annotated[Path, typer.Argument(help="A run's folder, or a pretrained encoder's.")],
    output: Annotated[
        Path, typer.Option(help="The folder to write, or a file ending in .gguf for llama.cpp.")
    ],
    encoder: Below = None,
    language_adapter: Below = None,
    pre_tokenizer: Annotated[
        str | None, typer.Option(help="For GGUF: llama.cpp's name for it, if goodtok does not know that.")
    ] = None,
) -> None:
    """Write a trained model for transformers, with a model card, or a causal one for llama.cpp."""
    if is_gguf(output):
        if not run.is_dir():
            raise InputError(f"{run} is no folder; give a causal model's, such as results/model")
        from goodtok.models.gguf_file import write_gguf

        write_gguf(run, output, pre_tokenizer)
        return print(f"Wrote {output}.")
    if pre_tokenizer:
        raise InputError("--pre-tokenizer goes with an --output that ends in .gguf")
    from goodtok.artifacts.model_export import export_model
    from goodtok.study.runs import TrainedFolder

    below = {"encoder": encoder, "language_adapter": language_adapter}
    loader = export_model(TrainedFolder(run), output, below)
    print(
        f"Wrote {output}. It loads with {loader or 'goodtok, since transformers has no class for it'}; see"
        " its README.md."
    )
