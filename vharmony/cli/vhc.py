"""`vharmony vhc`: the Vowel Harmony Calculator."""

from pathlib import Path
from typing import Annotated

import typer

from vharmony.cli.destinations import check_outputs
from vharmony.cli.options import Json, Seed, Source
from vharmony.cli.output import print_result_on_exit
from vharmony.cli.reading import ReadingCommand
from vharmony.files import TABLE, write_csv

app = typer.Typer()


@app.command("vhc", cls=ReadingCommand)
def run_vhc(
    context: typer.Context,
    source: Source,
    classes: Annotated[
        str | None,
        typer.Option(
            help="One class, the neutral vowels and the other class: äöy/ie/aou, or ieüö/-/ıauo; "
            "or a feature, such as backness. "
            "Spaces part vowels of several characters. Learned from the words if not given."
        ),
    ] = None,
    triggers: Annotated[str | None, typer.Option(help="Conditioned harmony: the vowels that spread.")] = None,
    targets: Annotated[str | None, typer.Option(help="Conditioned harmony: the vowels that agree.")] = None,
    neutral_syllables: Annotated[bool, typer.Option(help="Count neutral vowels in a word's length.")] = True,
    neutral_words: Annotated[bool, typer.Option(help="Count all-neutral words as harmonic.")] = True,
    resamples: Annotated[int, typer.Option(min=0, max=10_000, help="Bootstrap resamples.")] = 1000,
    disharmonic: Annotated[Path | None, typer.Option(help="Write the disharmonic words to this CSV.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Vowel Harmony Calculator: how many more words keep to one class of vowels than by chance."""
    import vharmony as vh

    check_outputs([source], context.obj, (disharmonic, TABLE))
    result = vh.vhc(
        vh.read(source, **context.obj),
        classes,
        triggers=triggers,
        targets=targets,
        neutral_syllables=neutral_syllables,
        neutral_words=neutral_words,
        resamples=resamples,
        seed=seed,
    )
    with print_result_on_exit(result, as_json):
        if disharmonic:
            write_csv(disharmonic, ("word", "count"), result.disharmonic.items())
