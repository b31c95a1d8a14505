"""`vharmony languages`: the built-in spellings and samples."""

import typer

from vharmony.cli.options import Json
from vharmony.cli.output import print_result

app = typer.Typer()


@app.command("languages")
def run_languages(as_json: Json = False) -> None:
    """List the built-in spellings and samples."""
    from vharmony.datasets.catalogue import get_catalogue

    print_result(get_catalogue(), as_json)
