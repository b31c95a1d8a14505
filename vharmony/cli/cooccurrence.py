"""`vharmony cooccurrence`: observed and expected counts of vowel pairs."""

from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import HeatMapPath, Json, Level, Source, TablePath
from vharmony.cli.output import print_result_on_exit
from vharmony.cli.reading import ReadingCommand
from vharmony.files import IMAGE, make_partial_table_kind
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.tables import get_table_kind

app = typer.Typer()


@app.command("cooccurrence", cls=ReadingCommand)
def run_cooccurrence(
    context: typer.Context,
    source: Source,
    classes: Annotated[
        str | None,
        typer.Option(help="Also pool the vowels by class: äöy/ie/aou, or a feature such as backness."),
    ] = None,
    between: Annotated[
        str | None,
        typer.Option(help='Also count pairs across these vowels: "i é e".', show_default="the neutral ones"),
    ] = None,
    max_between: Annotated[int, typer.Option(help="Across at most this many of them.")] = 2,
    by_syllable: Annotated[
        bool, typer.Option("--by-syllable", help="A table for each syllable in which the target stands.")
    ] = False,
    leftward: Annotated[
        bool, typer.Option("--leftward", help="The later vowel is the trigger, as in regressive harmony.")
    ] = False,
    level: Level = DEFAULT_LEVEL,
    output: TablePath = None,
    plot: HeatMapPath = None,
    as_json: Json = False,
) -> None:
    """Which vowel follows which: observed and expected counts, and their ratio with an interval."""
    from vharmony.evaluation.cooccurrence import cooccurrence

    output_kind = get_table_kind(output, make_partial_table_kind("trigger", "target", "rows_of"))
    check_outputs([source], context.obj, (output, output_kind), (plot, IMAGE))
    result = cooccurrence(
        source,
        classes,
        between=between,
        max_between=max_between,
        by_syllable=by_syllable,
        leftward=leftward,
        level=level,
        **context.obj,
    )
    with print_result_on_exit(result, as_json):
        if output:
            result.write_table(output)
        if plot:
            from vharmony.report.plots.cooccurrence import cooccurrence_map
            from vharmony.report.plots.style import save_figure

            save_figure(cooccurrence_map(result), plot)
