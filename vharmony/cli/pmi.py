"""`vharmony pmi`: Caplan & Kodner's learner."""

from typing import Annotated, Any

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import HeatMapPath, Json, Source
from vharmony.cli.output import print_result_on_exit
from vharmony.cli.reading import ReadingCommand
from vharmony.datasets.options import OPTION_FIELDS
from vharmony.errors import InputError
from vharmony.files import IMAGE

app = typer.Typer()


def _make_override(help_text: str) -> Any:
    """Return an option that overrides one setting of `--preset`."""
    return typer.Option(help=help_text, rich_help_panel="Changes to the preset")


@app.command("pmi", cls=ReadingCommand)
def run_pmi(
    context: typer.Context,
    source: Source,
    unsegmented: Annotated[
        bool, typer.Option("--unsegmented", help=OPTION_FIELDS["unsegmented"].metadata["help"])
    ] = False,
    preset: Annotated[
        str, typer.Option(help="default, or the authors' scoring: poster or code.")
    ] = "default",
    counting: Annotated[str | None, _make_override("adjacent, symmetric, local or all-pairs.")] = None,
    normalisation: Annotated[str | None, _make_override("ratio, or rows that sum to 1.")] = None,
    threshold: Annotated[float | None, _make_override("Divided by the number of vowels.")] = None,
    feature_check: Annotated[
        bool | None,
        _make_override("Demand a feature that divides the classes, then look for a second system."),
    ] = None,
    division: Annotated[
        str | None, _make_override("2-means, or the best of that and each feature's own.")
    ] = None,
    guard: Annotated[bool | None, _make_override("Set thin evidence aside.")] = None,
    drop_rare: Annotated[
        bool | None, _make_override("Drop rare vowels that score highest with themselves.")
    ] = None,
    phi: Annotated[bool, typer.Option("--phi", help="Show Mayer et al.'s phi coefficients instead.")] = False,
    plot: HeatMapPath = None,
    as_json: Json = False,
) -> None:
    """Caplan & Kodner's learner: harmony from which vowels avoid each other."""
    import vharmony as vh

    check_outputs([source], context.obj, (plot, IMAGE))
    overrides = {
        "counting": counting,
        "normalisation": normalisation,
        "threshold": threshold,
        "features": feature_check,
        "division": division,
        "guard": guard,
        "drop_rare": drop_rare,
    }
    if phi and (preset != "default" or any(value is not None for value in overrides.values())):
        raise InputError("--phi takes no scoring options. Omit --preset and its overrides, or omit --phi.")
    corpus = vh.read(source, unsegmented=unsegmented, **context.obj)
    result = vh.phi(corpus) if phi else vh.pmi(corpus, preset, **overrides)
    with print_result_on_exit(result, as_json):
        if plot:
            from vharmony.report.plots.pmi import heat_map
            from vharmony.report.plots.style import save_figure

            save_figure(heat_map(result), plot)
