"""The result of `predict`."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from vharmony.evaluation.diagnosis.systems import System
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.files import PathLike, make_table_kind
from vharmony.intervals import Interval
from vharmony.results import Result
from vharmony.tables import Cell, write_table

CSV_KIND = make_table_kind(
    ["item", "form", "probability", "probability_low", "probability_high"], ["observed"]
)


@dataclass(frozen=True)
class Item:
    """One set of rival forms.

    Attributes
    ----------
    forms : tuple of str
        The forms as given.
    probabilities : tuple of Interval
        The predicted probability of each.
    observed : tuple of float or None
        The share of the speakers who chose each.
    error : float or None
        The total variation distance between the two. For two forms, the absolute error of either.
    """

    forms: tuple[str, ...]
    probabilities: tuple[Interval, ...]
    observed: tuple[float, ...] | None

    @property
    def error(self) -> float | None:
        """The total variation distance between `probabilities` and `observed`."""
        if self.observed is None:
            return None
        return (
            sum(
                abs(probability.mean - share)
                for probability, share in zip(self.probabilities, self.observed, strict=True)
            )
            / 2
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values."""
        return serialise_attributes(self, "forms", "probabilities", "observed", "error")


@dataclass(frozen=True, eq=False, repr=False)
class Prediction(Result):
    """The probability that a speaker chooses each of several rival forms.

    Attributes
    ----------
    name, seed, lexical
        The corpus's name, and the arguments of `predict`.
    systems : tuple of System
        The systems with a probability above 0.5, or that of `classes`.
    items : tuple of Item
        The predictions, in input order.
    notes : tuple of str
        Caveats.
    mean_error, correlation : float or None
        The mean of the items' errors, and Pearson's correlation with the observed shares.
    """

    name: str
    seed: int
    lexical: bool
    systems: tuple[System, ...]
    items: tuple[Item, ...]
    notes: tuple[str, ...]

    def __repr__(self) -> str:
        return f"<Prediction from {self.name}: {len(self.items)} items>"

    @property
    def response_points(self) -> list[tuple[str, Interval, float]]:
        """Each form that has responses, with its probability and share. Of two rivals, only the first."""
        return [
            (item.forms[index], item.probabilities[index], item.observed[index])
            for item in self.items
            if item.observed
            for index in range(len(item.forms) if len(item.forms) > 2 else 1)
        ]

    @property
    def mean_error(self) -> float | None:
        errors = [item.error for item in self.items if item.error is not None]
        return float(np.mean(errors)) if errors else None

    @property
    def correlation(self) -> float | None:
        """Pearson's correlation over `response_points`. None if either variable is constant."""
        points = np.array([(probability.mean, share) for _, probability, share in self.response_points])
        return float(np.corrcoef(points.T)[0, 1]) if len(points) > 2 and points.std(0).min() > 1e-9 else None

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony predict --json` prints."""
        return serialise_attributes(
            self, "name", "seed", "lexical", "systems", "items", "mean_error", "correlation", "notes"
        )

    def write_table(self, path: PathLike) -> None:
        """Write a row for each form.

        Parameters
        ----------
        path : path-like
            A .csv or .tex file.
        """
        column_count = 3 if self.mean_error is None else 4
        rows: list[list[Cell]] = [
            [number, form, item.probabilities[index], item.observed[index] if item.observed else None]
            for number, item in enumerate(self.items, 1)
            for index, form in enumerate(item.forms)
        ]
        write_table(
            path,
            ("item", "form", "probability", "observed")[:column_count],
            (row[:column_count] for row in rows),
            CSV_KIND,
        )
