"""`vharmony replicate`: the papers' tables and figures."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from vharmony.cli.options import Json, Seed
from vharmony.cli.output import print_note, print_result_on_exit, show_progress
from vharmony.files import check_destination, make_directory

app = typer.Typer()
replicate_app = typer.Typer(
    help="Make a paper's tables and figures again, beside its values.", no_args_is_help=True
)
app.add_typer(replicate_app, name="replicate")

DataDirectory = Annotated[
    Path | None,
    typer.Option(help="A folder of word lists named fin.tsv, tur.tsv and so on, in place of the samples."),
]
OutputDirectory = Annotated[
    Path | None, typer.Option(help="A folder for the tables (CSV) and figures (PNG).")
]


@replicate_app.command("knowles")
def replicate_knowles(
    data: DataDirectory = None, output: OutputDirectory = None, seed: Seed = 0, as_json: Json = False
) -> None:
    """Knowles (2012): the Vowel Harmony Calculator, the mixture of unigrams, and the HMM."""
    from vharmony.evaluation.replicate import knowles

    _run_replication(knowles, output, as_json, data=data, seed=seed)


@replicate_app.command("caplan-kodner")
def replicate_caplan_kodner(
    data: DataDirectory = None, output: OutputDirectory = None, as_json: Json = False
) -> None:
    """Caplan & Kodner: the distributional learner's results table and heat maps."""
    from vharmony.evaluation.replicate import caplan_kodner

    _run_replication(caplan_kodner, output, as_json, data=data)


@replicate_app.command("belth")
def replicate_belth(
    data: DataDirectory = None, output: OutputDirectory = None, seed: Seed = 0, as_json: Json = False
) -> None:
    """Belth: D2L and its three rivals on opaque and transparent vowels."""
    from vharmony.evaluation.replicate import belth

    _run_replication(belth, output, as_json, data=data, seed=seed)


def _run_replication(
    replicate_paper: Callable[..., Any], output: Path | None, as_json: bool, **options: Any
) -> None:
    """Call `replicate_paper` with `options`, write its files to `output`, and print the result."""
    if output:
        check_destination(make_directory(output) / "table.csv")
    with show_progress("Replicating") as progress:
        replication = replicate_paper(progress=progress, **options)
    with print_result_on_exit(replication, as_json):
        if output:
            from vharmony.report.replication import write_replication

            paths = write_replication(replication, output)
    if output:
        print_note(f"Wrote {len(paths)} files to {output}")
