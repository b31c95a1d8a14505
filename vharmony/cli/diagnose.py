"""`vharmony diagnose`: the verdict on one word list."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import FigureDirectory, FigureFormat, ImageFormat, Json, ReportPath, Seed, Source
from vharmony.cli.output import print_note, print_result_on_exit, show_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.files import PAGE, make_table_kind

app = typer.Typer()


@app.command("diagnose", cls=ReadingCommand)
def run_diagnose(
    context: typer.Context,
    source: Source,
    classes: Annotated[
        list[str] | None,
        typer.Option(
            metavar="äöy/ie/aou", help="Measure these classes, or this feature's, too. May be repeated."
        ),
    ] = None,
    report: ReportPath = None,
    figures: FigureDirectory = None,
    figure_format: FigureFormat = ImageFormat.PNG,
    exceptions: Annotated[
        Path | None, typer.Option(metavar="FILE.csv", help="Write the words that break each harmony.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Is there vowel harmony, of which kind, how strong, and how sure is that?"""
    import vharmony as vh
    from vharmony.evaluation.diagnosis.result import EXCEPTION_COLUMNS

    check_outputs(
        [source],
        context.obj,
        (report, PAGE),
        (exceptions, make_table_kind(EXCEPTION_COLUMNS)),
        figure_directory=figures,
    )
    corpus = vh.read(source, **context.obj)
    lexicon = corpus.require_lexicon()
    for note in lexicon.notes:
        print_note(note)
    if lexicon.spelling and lexicon.spelling.origin == "data":
        print_note(
            f"Vowels found from the data: {' '.join(corpus.names)}. To check them, run `vharmony inspect`."
        )
    with show_progress("Diagnosing") as progress:
        result = vh.diagnose(corpus, classes=classes, seed=seed, progress=progress)
    with print_result_on_exit(result, as_json):
        if exceptions:
            result.write_exceptions(exceptions)
        if report:
            vh.write_report(result, report, as_read=True)
        if figures:
            vh.plots.save_figures(result, figures, figure_format.value)
