"""`vharmony effects`: a regression of the strength of harmony."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import Classes, Json, Level, PlotPath, Seed, Sources, TablePath
from vharmony.cli.output import print_result_on_exit, show_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.files import IMAGE, mark_read
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.tables import get_table_kind

app = typer.Typer()

FORMULA_HELP = (
    'As in brms or Bambi: "origin * boundary + (1 | list)". Predictors are your own columns, and boundary, '
    "position, between, distance, consonant, consonant(k q), consonant(+nasal), trigger, trigger_class, "
    "target, list and count."
)


@app.command("effects", cls=ReadingCommand)
def run_effects(
    context: typer.Context,
    sources: Sources,
    formula: Annotated[str, typer.Option(help=FORMULA_HELP)],
    classes: Classes = None,
    metadata: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A table of more predictors, with a row for each list."),
    ] = None,
    between: Annotated[
        str | None,
        typer.Option(
            help='The vowels to skip, which may be targets too: "i é e".', show_default="the transparent"
        ),
    ] = None,
    max_between: Annotated[int, typer.Option(help="Skip at most this many in a row.")] = 2,
    leftward: Annotated[
        bool | None,
        typer.Option(
            "--leftward/--rightward", help="Whether the later vowel is the trigger, or the earlier."
        ),
    ] = None,
    level: Level = DEFAULT_LEVEL,
    output: TablePath = None,
    plot: PlotPath = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """What the strength depends on: a regression on your columns, boundaries, consonants or lists."""
    from vharmony.evaluation.effects import effects
    from vharmony.evaluation.effects.result import CSV_KIND

    if metadata:
        mark_read(metadata)
    check_outputs(sources, context.obj, (output, get_table_kind(output, CSV_KIND)), (plot, IMAGE))
    with show_progress("Fixing the grammar") as progress:
        result = effects(
            sources,
            formula,
            classes,
            metadata,
            between=between,
            max_between=max_between,
            leftward=leftward,
            level=level,
            seed=seed,
            progress=progress,
            **context.obj,
        )
    with print_result_on_exit(result, as_json):
        if output:
            result.write_table(output)
        if plot:
            from vharmony.report.plots.effects import effects_plot
            from vharmony.report.plots.style import save_figure

            save_figure(effects_plot(result), plot)
