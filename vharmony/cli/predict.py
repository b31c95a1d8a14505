"""`vharmony predict`: the probabilities of rival forms."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import Classes, Json, Level, PlotPath, Seed, Source, TablePath
from vharmony.cli.output import print_result_on_exit
from vharmony.cli.reading import ReadingCommand
from vharmony.files import IMAGE, mark_read
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.tables import get_table_kind

app = typer.Typer()


@app.command("predict", cls=ReadingCommand)
def run_predict(
    context: typer.Context,
    source: Source,
    items: Annotated[Path, typer.Argument(help="A table (CSV, TSV or xlsx) with a row for each item.")],
    forms: Annotated[str, typer.Option(metavar="A,B", help="The table's columns of rival forms.")] = "",
    observed: Annotated[
        str, typer.Option(metavar="X,Y", help="Its columns of the speakers who chose each: counts or shares.")
    ] = "",
    classes: Classes = None,
    lexical: Annotated[
        bool, typer.Option("--lexical", help="Also weigh the list's vowel frequencies and accidental gaps.")
    ] = False,
    level: Level = DEFAULT_LEVEL,
    output: TablePath = None,
    plot: PlotPath = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """For a wug test: the probability of each rival form, and the error against speakers' responses."""
    from vharmony.evaluation.prediction import predict
    from vharmony.evaluation.prediction.result import CSV_KIND

    mark_read(items)
    check_outputs([source], context.obj, (output, get_table_kind(output, CSV_KIND)), (plot, IMAGE))
    result = predict(
        source,
        items,
        forms,
        observed,
        classes=classes,
        lexical=lexical,
        level=level,
        seed=seed,
        **context.obj,
    )
    with print_result_on_exit(result, as_json):
        if output:
            result.write_table(output)
        if plot:
            from vharmony.report.plots.prediction import prediction_plot
            from vharmony.report.plots.style import save_figure

            save_figure(prediction_plot(result), plot)
