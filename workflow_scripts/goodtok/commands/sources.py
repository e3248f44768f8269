"""Commands that fill resources/ in the current folder."""

from pathlib import Path
from typing import Annotated

import typer

from goodtok.commands.options import STEPS, Json, settings
from goodtok.config.catalog import Checkpoint, Source

app = typer.Typer()

Mirror = Annotated[Path | None, typer.Option(help="A folder to search before any download.")]
Contact = Annotated[str | None, typer.Option(help="An address or URL for the User-Agent header.")]


@app.command(rich_help_panel=STEPS)
def fetch_file(file: str, source: Json, mirror: Mirror = None, contact: Contact = None) -> None:
    """Get one file of a source."""
    from goodtok.sources import fetch

    fetch.fetch_file(settings(Source, source), file, fetch.Access(mirror, contact))


@app.command(rich_help_panel=STEPS)
def fetch_dump(wiki: str, version: str, source: Json, mirror: Mirror = None, contact: Contact = None) -> None:
    """Get a Wikipedia dump: the latest, or that of a date."""
    from goodtok.sources import fetch, wikimedia

    wikimedia.fetch_dump(settings(Source, source), wiki, version, fetch.Access(mirror, contact))


@app.command(rich_help_panel=STEPS)
def fetch_checkpoint(part: str, checkpoint: Json, mirror: Mirror = None, contact: Contact = None) -> None:
    """Get the "tokenizer" or the "weights" of a hub model."""
    from goodtok.sources import fetch, hub

    hub.fetch_checkpoint(settings(Checkpoint, checkpoint), part, fetch.Access(mirror, contact))
