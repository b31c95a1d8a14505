"""`vharmony fit`: the posterior of a mixture or an HMM."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import Chains, Draws, Json, Model, Prior, Seed, Source, States
from vharmony.cli.output import print_note, print_result_on_exit, show_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.files import FIT
from vharmony.inference.schemes import SCHEMES

if TYPE_CHECKING:
    from vharmony.models.latent import LatentStateModel

app = typer.Typer()


def read_model(
    source: str, reading_options: dict[str, Any], model: str, states: int, prior: float
) -> "LatentStateModel":
    """Read `source`, and return the model named `model` of its corpus."""
    from vharmony.datasets.reading import read
    from vharmony.models.registry import get_model_class

    return get_model_class(model)(read(source, **reading_options), states, prior=prior)


@app.command("fit", cls=ReadingCommand)
def run_fit(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    scheme: Annotated[str, typer.Option(help=f"One of: {', '.join(SCHEMES)}.")] = "auto",
    chains: Chains = 4,
    draws: Draws = 1000,
    tune: Annotated[int | None, typer.Option(help="Warm-up draws, for the Gibbs schemes and nuts.")] = None,
    budget: Annotated[float | None, typer.Option(help="Roughly the most seconds that auto may take.")] = None,
    iterations: Annotated[int | None, typer.Option(help="Iterations, for em and advi.")] = None,
    restarts: Annotated[int | None, typer.Option(help="Random starts, for em.")] = None,
    output: Annotated[Path | None, typer.Option(help="Save the posterior as netCDF, for ArviZ.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Fit one model, and check its posterior."""
    check_outputs([source], context.obj, (output, FIT))
    latent_model = read_model(source, context.obj, model, states, prior)

    from vharmony.inference import fitting
    from vharmony.inference.storage import save
    from vharmony.inference.summary import summarise

    scheme_options = {"tune": tune, "budget": budget, "iterations": iterations, "restarts": restarts}
    scheme_options = {name: value for name, value in scheme_options.items() if value is not None}
    with show_progress("Sampling") as progress:
        tree = fitting.fit(
            latent_model,
            scheme.lower(),
            chains=chains,
            draws=draws,
            seed=seed,
            progress=progress,
            **scheme_options,
        )
    with print_result_on_exit(summarise(tree), as_json):
        if output:
            save(tree, output)
    if output:
        print_note(f"Saved the posterior to {output}")
