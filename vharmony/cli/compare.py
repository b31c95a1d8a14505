"""`vharmony compare`: a comparison of inference schemes on one model."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.fit import read_model
from vharmony.cli.options import Chains, Draws, Json, Model, Prior, Seed, Source, States
from vharmony.cli.output import print_note, print_result_on_exit, show_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.files import IMAGE
from vharmony.inference.schemes import SCHEMES

app = typer.Typer()


@app.command("compare", cls=ReadingCommand)
def run_compare(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    schemes: Annotated[
        str | None,
        typer.Option(
            help=f"Parted by commas, from: {', '.join(SCHEMES)}.", show_default="all of the model's"
        ),
    ] = None,
    chains: Chains = 4,
    draws: Draws = 1000,
    plot: Annotated[
        Path | None, typer.Option(help="Draw the comparison to this PNG, SVG or PDF file.")
    ] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Run several inference schemes on one model, and compare their speed and accuracy."""
    check_outputs([source], context.obj, (plot, IMAGE))
    latent_model = read_model(source, context.obj, model, states, prior)

    from vharmony.evaluation.compare import compare_schemes

    scheme_names = None if schemes is None else schemes.lower().replace(",", " ").split()
    with show_progress("Comparing") as progress:
        comparison = compare_schemes(
            latent_model, scheme_names, chains=chains, draws=draws, seed=seed, progress=progress
        )
    with print_result_on_exit(comparison, as_json):
        if plot:
            from vharmony.report.plots.compare import scheme_comparison
            from vharmony.report.plots.style import save_figure

            save_figure(scheme_comparison(comparison), plot)
    if plot:
        print_note(f"Saved the plot to {plot}")
