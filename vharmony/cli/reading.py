"""The base class of the commands that read words, which adds the reading options to them."""

from dataclasses import make_dataclass
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from vharmony.cli.output import collect_losses
from vharmony.datasets.options import OPTION_FIELDS, format_flag


def _build_reading_parameters() -> list[Any]:
    """Return a Click parameter for each field of `Options`, apart from `unsegmented`, which only `pmi` takes.

    Typer builds parameters only from a callable's annotations, so they are declared on a dataclass. None has
    a default other than None or False, so that `read` applies its own.
    """
    declarations = []
    for name, field in OPTION_FIELDS.items():
        option = typer.Option(format_flag(name), help=field.metadata["help"], rich_help_panel="Reading")
        value_type: Any = {bool: bool, tuple: list[str] | None}.get(type(field.default), str | None)
        if name != "unsegmented":
            declarations.append((name, Annotated[value_type, option], False if value_type is bool else None))
    app = typer.Typer(add_completion=False)
    app.command()(make_dataclass("ReadingOptions", declarations))
    return typer.main.get_command(app).params


READING_PARAMETERS = _build_reading_parameters()


class ReadingCommand(TyperCommand):
    """A command with the reading options. Its function finds them in `context.obj`, as a dict."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.params += READING_PARAMETERS

    def invoke(self, context: Any) -> Any:
        """Move the reading options that were given from `context.params` to `context.obj`, and run."""
        values = {parameter.name: context.params.pop(parameter.name) for parameter in READING_PARAMETERS}
        context.obj = {name: value for name, value in values.items() if value not in (None, False, (), [])}
        with collect_losses():
            return super().invoke(context)
