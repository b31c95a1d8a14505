"""The result of `effects`."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import xarray as xr

from vharmony.evaluation.effects.grammar import Grammar
from vharmony.evaluation.effects.groups import Group
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.files import PathLike, make_table_kind
from vharmony.intervals import Interval
from vharmony.models.regression import Regression
from vharmony.results import Result
from vharmony.tables import Cell, write_table

CSV_KIND = make_table_kind(["quantity", "name", "estimate", "estimate_low", "estimate_high", "pairs"])
MIN_PRINTED_WIDTH = 0.02
"""A narrower interval is rescaled in `main_terms`, since it would vanish at two decimals."""


@dataclass(frozen=True, eq=False, repr=False)
class Effects(Result):
    """A regression of harmony's gain: the log odds of an agreeing target against a disagreeing one.

    Attributes
    ----------
    name, formula, seed, level
        The name of the word lists, and the arguments of `effects`.
    grammars : dict of Grammar
        The fixed grammar of each list.
    terms : dict of Interval
        The coefficients, named as in Bambi: Intercept, origin[loan], 1|list_sigma, 1|list[Even].
    references : dict of str
        The reference level of each categorical predictor.
    groups : tuple of Group
        A group for each combination of predictor values.
    margins : tuple of Group
        A group for each value of one predictor, if there are several predictors.
    overall : Group
        All pairs.
    diagnostics : dict
        Convergence statistics, the concentration and the stem correlation.
    notes : tuple of str
        Omitted data and caveats.
    tree : xarray.DataTree
        The draws of the terms, for ArviZ.
    model : Regression
        The regression, which `fit`, `compare_schemes` and `study.loo` accept.
    """

    name: str
    formula: str
    seed: int
    level: float
    grammars: dict[str, Grammar]
    terms: dict[str, Interval]
    references: dict[str, str]
    groups: tuple[Group, ...]
    margins: tuple[Group, ...]
    overall: Group
    diagnostics: dict[str, Any]
    notes: tuple[str, ...]
    tree: xr.DataTree
    model: Regression

    def __repr__(self) -> str:
        return f"<Effects in {self.name}: {self.formula}>"

    @property
    def main_terms(self) -> dict[str, Interval]:
        """The terms for display: no per-group deviations, and small slopes scaled by a power of 10."""
        pooled_terms = (
            name.removesuffix("_sigma").partition("|")
            for name in self.terms
            if "|" in name and name.endswith("_sigma")
        )
        deviation_prefixes = tuple(
            f"{slope}|{factor.partition(':')[0]}[" for slope, _, factor in pooled_terms
        )
        terms = {}
        for name, (mean, low, high, level) in self.terms.items():
            unit = (
                10 ** math.ceil(math.log10(0.1 / (high - low))) if 0 < high - low < MIN_PRINTED_WIDTH else 1
            )
            if not name.startswith(deviation_prefixes):
                title = f"{name} (per {unit:,})" if unit > 1 else name
                terms[title] = Interval(mean * unit, low * unit, high * unit, level)
        return terms

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony effects --json` prints."""
        estimates = "terms", "references", "groups", "margins", "overall"
        return serialise_attributes(
            self, "name", "formula", "seed", "grammars", *estimates, "diagnostics", "notes"
        )

    def write_table(self, path: PathLike) -> None:
        """Write the terms and the groups' strengths.

        Parameters
        ----------
        path : path-like
            A .tex file, or a .csv file, which also has every group-specific term and each group's agreement.
        """
        is_latex = Path(path).suffix.lower() == ".tex"
        terms = self.main_terms if is_latex else self.terms
        rows: list[list[Cell]] = [["term", name, term, None] for name, term in terms.items()]
        for quantity in ("strength",) if is_latex else ("strength", "agreement"):
            for group in (*self.groups, *self.margins):
                name = ", ".join(f"{key} = {value}" for key, value in group.where.items()) or "all"
                rows.append([quantity, name, getattr(group, quantity), group.pairs])
        write_table(path, ("quantity", "name", "estimate", "pairs"), rows, CSV_KIND)
