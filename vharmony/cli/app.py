"""The `vharmony` command: its subcommands, and the mapping from exceptions to exit statuses."""

import io
import sys
from importlib import import_module
from typing import Annotated

import typer

from vharmony.cli.output import print_note
from vharmony.errors import InputError

COMMAND_MODULES = """diagnose cooccurrence effects predict inspect fit compare vhc pmi d2l survey study
replicate languages"""


def _print_version(is_requested: bool) -> None:
    """Print the version and exit, if `--version` was given."""
    if is_requested:
        print(f"vharmony {import_module('importlib.metadata').version('vharmony')}")
        raise typer.Exit


app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


@app.callback()
def declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", help="Print the version.", callback=_print_version)
    ] = False,
) -> None:
    """Does a language have vowel harmony, of which kind, and how sure is that?"""


for module_name in COMMAND_MODULES.split():
    app.add_typer(import_module(f"vharmony.cli.{module_name}").app)


def main() -> None:
    """Run the command. Exit with status 2 on an InputError, and 1 on an OSError."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        app()
    except InputError as error:
        print_note(f"Error: {error}")
        sys.exit(2)
    except OSError as error:
        print_note(f"Error: {error if error.filename else error.strerror or error}")
        sys.exit(1)
