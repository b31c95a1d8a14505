"""`vharmony survey`: the verdict on many word lists."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import (
    FigureDirectory,
    FigureFormat,
    ImageFormat,
    Jobs,
    Json,
    ReportPath,
    Scheduler,
    Seed,
    Sources,
)
from vharmony.cli.output import print_note, print_result_on_exit, show_resumable_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.files import PAGE, make_table_kind

app = typer.Typer()


@app.command("survey", cls=ReadingCommand)
def run_survey(
    context: typer.Context,
    sources: Sources,
    classes: Annotated[
        str | None,
        typer.Option(metavar="äöy/ie/aou", help="Measure these classes, or this feature's, in every list."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write a table with a row for each language.")
    ] = None,
    report: ReportPath = None,
    figures: FigureDirectory = None,
    figure_format: FigureFormat = ImageFormat.PNG,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Diagnose many word lists and rank them. For two, also the difference in strength."""
    import vharmony as vh
    from vharmony.evaluation.checkpoints import defer_checkpoint_removal
    from vharmony.evaluation.survey.result import CSV_COLUMNS

    check_outputs(
        sources, context.obj, (report, PAGE), (output, make_table_kind(CSV_COLUMNS)), figure_directory=figures
    )
    with defer_checkpoint_removal():
        with show_resumable_progress("Surveying") as progress:
            result = vh.survey(
                sources,
                classes=classes,
                seed=seed,
                jobs=jobs,
                scheduler=scheduler,
                progress=progress,
                **context.obj,
            )
        with print_result_on_exit(result, as_json):
            if output:
                result.write_csv(output)
            if report:
                vh.write_report(result, report)
            if figures:
                vh.plots.save_figures(result, figures, figure_format.value)
    if result.failed:
        print_note(f"{len(result.failed):,} of the {len(result.languages):,} could not be diagnosed.")
