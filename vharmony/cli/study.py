"""`vharmony study`: studies of the inference and of the data."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from vharmony.cli.fit import read_model
from vharmony.cli.options import Chains, Jobs, Json, Model, Prior, Scheduler, Seed, Source, States
from vharmony.cli.output import print_note, print_result_on_exit, show_resumable_progress
from vharmony.cli.reading import ReadingCommand
from vharmony.errors import InputError

if TYPE_CHECKING:
    from vharmony.models.latent import LatentStateModel

app = typer.Typer()
study_app = typer.Typer(
    help="Study the inference and the data. A killed study resumes.", no_args_is_help=True
)
app.add_typer(study_app, name="study")

OutputDirectory = Annotated[
    Path | None, typer.Option(help="A folder for the dataset (netCDF), tables and figures.")
]
Sizes = Annotated[str | None, typer.Option(help="Numbers of distinct words, such as 100,1000.")]


@study_app.command("convergence", cls=ReadingCommand)
def run_convergence_study(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    schemes: Annotated[str | None, typer.Option(help="Such as collapsed-gibbs,nuts.")] = None,
    sizes: Sizes = None,
    seeds: Annotated[int, typer.Option(help="Runs of each scheme at each size.")] = 5,
    chains: Chains = 4,
    sweeps: Annotated[int, typer.Option(help="Length of each chain.")] = 2000,
    control: Annotated[bool, typer.Option("--control", help="Repeat on words without harmony.")] = False,
    output: OutputDirectory = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """R-hat and ESS against sweeps and seconds, trapped chains and label switching."""
    _run_study(
        "convergence",
        read_model(source, context.obj, model, states, prior),
        output,
        as_json,
        schemes=None if schemes is None else _split_list(schemes),
        sizes=_parse_integers(sizes, "--sizes"),
        seeds=seeds,
        chains=chains,
        sweeps=sweeps,
        control=control,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )


@study_app.command("calibration", cls=ReadingCommand)
def run_calibration_study(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    scheme: Annotated[str, typer.Option(help="The scheme to test.")] = "auto",
    simulations: Annotated[int, typer.Option(help="Corpora to simulate and fit.")] = 200,
    words: Annotated[int, typer.Option(help="Words in each of them.")] = 100,
    chains: Chains = 4,
    draws: Annotated[int, typer.Option(help="Draws of each chain, raised where they mix slowly.")] = 250,
    output: OutputDirectory = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Whether a scheme draws from the posterior, by simulation-based calibration."""
    _run_study(
        "calibration",
        read_model(source, context.obj, model, states, prior),
        output,
        as_json,
        scheme=scheme.lower(),
        simulations=simulations,
        words=words,
        chains=chains,
        draws=draws,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )


@study_app.command("size", cls=ReadingCommand)
def run_size_study(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    sizes: Sizes = None,
    repeats: Annotated[int, typer.Option(help="Subsamples of each size.")] = 20,
    output: OutputDirectory = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """How few words give the verdict, and the estimates, of the whole corpus."""
    _run_study(
        "size",
        read_model(source, context.obj, model, states, prior),
        output,
        as_json,
        sizes=_parse_integers(sizes, "--sizes"),
        repeats=repeats,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )


@study_app.command("sensitivity", cls=ReadingCommand)
def run_sensitivity_study(
    context: typer.Context,
    source: Source,
    model: Model = "mixture",
    states: States = 2,
    prior: Prior = 1.0,
    output: OutputDirectory = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """What the prior, tokens, monosyllables and long vowels change."""
    _run_study(
        "sensitivity",
        read_model(source, context.obj, model, states, prior),
        output,
        as_json,
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )


@study_app.command("models", cls=ReadingCommand)
def run_models_study(
    context: typer.Context,
    source: Source,
    states: Annotated[str, typer.Option(help="The numbers of states to try.")] = "2,3,4",
    prior: Prior = 1.0,
    output: OutputDirectory = None,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """The unigram model, mixtures and HMMs, by PSIS-LOO, marginal likelihood and predictive checks."""
    _run_study(
        "models",
        read_model(source, context.obj, "mixture", 1, prior),
        output,
        as_json,
        states=_parse_integers(states, "--states"),
        jobs=jobs,
        scheduler=scheduler,
        seed=seed,
    )


def _run_study(
    name: str, model: "LatentStateModel", output: Path | None, as_json: bool, **options: Any
) -> None:
    """Call the study function `name` with `options`, write its files to `output`, and print its summary."""
    import vharmony.study as study
    from vharmony.evaluation.checkpoints import defer_checkpoint_removal
    from vharmony.evaluation.study.record import prepare_study_directory

    if output:
        prepare_study_directory(output, name, model.corpus.options)
    with defer_checkpoint_removal():
        with show_resumable_progress("Fitting") as progress:
            dataset = getattr(study, name)(model, progress=progress, **options)
        with print_result_on_exit(study.summarise(dataset), as_json):
            paths = study.save(dataset, output) if output else []
    if output:
        print_note(f"Wrote {len(paths)} files to {output}")


def _split_list(text: str) -> list[str]:
    """Return the lower-case items of `text`, which commas, semicolons or spaces separate."""
    return re.findall(r"[^,;\s]+", text.lower())


def _parse_integers(text: str | None, flag: str) -> list[int] | None:
    """Return the positive integers in `text`, the value of the option `flag`, or None if it is None."""
    if text is None:
        return None
    items = _split_list(text)
    if not items or not all(re.fullmatch("[1-9][0-9]{0,11}", item) for item in items):
        raise InputError(f"{flag} takes positive integers separated by commas, such as 2,30, not {text!r}.")
    return list(map(int, items))
