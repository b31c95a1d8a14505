"""`vharmony inspect`: how a source is read."""

from typing import Annotated

import typer

from vharmony.cli.options import Json, Source
from vharmony.cli.output import print_result
from vharmony.cli.reading import ReadingCommand

app = typer.Typer()


@app.command("inspect", cls=ReadingCommand)
def run_inspect(
    context: typer.Context,
    source: Source,
    list_all: Annotated[bool, typer.Option("--all", help="List everything that was skipped.")] = False,
    as_json: Json = False,
) -> None:
    """Show what was read: the words, the vowels, and what was skipped and why."""
    from vharmony.datasets.inspection import inspect_source

    print_result(inspect_source(source, list_all=list_all, **context.obj), as_json)
