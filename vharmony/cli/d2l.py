"""`vharmony d2l`: Belth's tier learner, and its rivals."""

from collections.abc import Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from vharmony.cli.options import Json, Seed
from vharmony.cli.output import print_result
from vharmony.errors import InputError

if TYPE_CHECKING:
    from vharmony.models.baselines.alternation.learner import Learner

app = typer.Typer()


class LearnerName(StrEnum):
    """The values of `--learner`."""

    D2L = "d2l"
    HAYES_LONDE = "hayes-londe"
    GOUSKOVA_GALLAGHER = "gouskova-gallagher"
    TSLIA = "tslia"


@app.command("d2l")
def run_d2l(
    pairs: Annotated[
        Path, typer.Argument(help="A file of underlying and surface forms, or - for standard input.")
    ],
    features: Annotated[
        Path | None, typer.Option(help="A table of the segments' features. Without it, they are read as IPA.")
    ] = None,
    test: Annotated[Path | None, typer.Option(help="Held-out pairs on which to score the learner.")] = None,
    produce: Annotated[
        list[str] | None, typer.Option(help="An underlying form to realise. May be given several times.")
    ] = None,
    learner: Annotated[
        LearnerName, typer.Option(case_sensitive=False, help="D2L or one of its rivals.")
    ] = LearnerName.D2L,
    strict: Annotated[
        bool, typer.Option("--strict", help="d2l: only the published search, with no allowance for noise.")
    ] = False,
    feature: Annotated[
        str | None,
        typer.Option(help="d2l: the feature that agrees, as back or back,round.", show_default="learned"),
    ] = None,
    neutral: Annotated[
        str | None,
        typer.Option(help='hayes-londe: the neutral vowels, as "e i".', show_default="the unpaired"),
    ] = None,
    literal: Annotated[
        bool, typer.Option("--literal", help="hayes-londe: penalise only a front vowel after a back one.")
    ] = False,
    min_gain: Annotated[
        float | None,
        typer.Option(help="gouskova-gallagher: the least gain of a constraint.", show_default="0.05 a word"),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="Of the files.", show_default="UTF-8")] = None,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of a workbook holds the pairs.")] = None,
    features_sheet: Annotated[str | None, typer.Option(help="Which sheet holds the features.")] = None,
    test_sheet: Annotated[str | None, typer.Option(help="Which sheet holds the held-out pairs.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Learn the rules of an alternation, and the tiers that they need, with Belth's D2L."""
    for flag, is_set, required_learner in (
        ("--strict", strict, LearnerName.D2L),
        ("--feature", feature is not None, LearnerName.D2L),
        ("--neutral", neutral is not None, LearnerName.HAYES_LONDE),
        ("--literal", literal, LearnerName.HAYES_LONDE),
        ("--min-gain", min_gain is not None, LearnerName.GOUSKOVA_GALLAGHER),
    ):
        if is_set and learner != required_learner:
            raise InputError(
                f"{flag} does not apply to {learner}. Omit it, or add --learner {required_learner}."
            )

    from vharmony.datasets.alternations.features import read_features
    from vharmony.datasets.alternations.pairs import read_pairs

    with _rename_sheet_flag("--features-sheet"):
        feature_table = read_features(features, encoding, features_sheet) if features else None
    training_pairs = read_pairs(pairs, feature_table or (), encoding, sheet)
    known_segments = set(feature_table or ()).union(
        *(pair.underlying + pair.surface for pair in training_pairs)
    )
    with _rename_sheet_flag("--test-sheet"):
        test_pairs = read_pairs(test, known_segments, encoding, test_sheet) if test else None

    model: Learner
    if learner == LearnerName.D2L:
        from vharmony.models.baselines.d2l import D2L

        model = D2L(feature_table, strict=strict, feature=feature or ())
    elif learner == LearnerName.HAYES_LONDE:
        from vharmony.models.baselines.rivals.hayes_londe import HayesLonde

        model = HayesLonde(feature_table, neutral=neutral, literal=literal)
    elif learner == LearnerName.GOUSKOVA_GALLAGHER:
        from vharmony.models.baselines.rivals.gouskova_gallagher import GouskovaGallagher

        model = GouskovaGallagher(feature_table, min_gain=min_gain, seed=seed)
    else:
        from vharmony.models.baselines.rivals.tslia import TSLIA

        model = TSLIA(feature_table)
    print_result(model.fit(training_pairs).summary(test_pairs, produce or ()), as_json)


@contextmanager
def _rename_sheet_flag(flag: str) -> Iterator[None]:
    """Replace `--sheet`, which applies to the pairs, with `flag` in the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error).replace("--sheet", flag)) from None
