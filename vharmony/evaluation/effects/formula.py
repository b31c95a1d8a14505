"""A formula as in brms or Bambi, parsed by `formulae`, and the design columns that it defines."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from dataclasses import dataclass
from types import SimpleNamespace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from formulae.environment import Environment
from formulae.matrices import DesignMatrices
from scipy import sparse

from vharmony.datasets.characters import to_nfc
from vharmony.errors import InputError
from vharmony.evaluation.effects.allow_list import (
    MATH_FUNCTIONS,
    count_basis_columns,
    get_components,
    parse_formula,
)

CONSONANT_CALL = re.compile(r"(?<![\w`])consonant\s*\(([^()`]*)\)")
CATEGORICAL_CALL = re.compile(r"\b[CST]\(")
MAX_FORMULA_LENGTH = 1000
MAX_STAR_COUNT = 8
MAX_TERM_COLUMN_COUNT = 1000


class Term(NamedTuple):
    """One term of a formula, with its design columns."""

    name: str
    predictors: frozenset[str]
    labels: list[str]
    columns: sparse.csr_array  # [row, label]
    pooled: bool  # whether it is group-specific, as (1 | list) is


@dataclass(frozen=True)
class Formula:
    """A checked formula, and the roles of its predictors."""

    text: str
    predictors: tuple[str, ...]  # in the order of the text
    factors: frozenset[str]  # those after a bar
    categorical: frozenset[str]  # those whose numbers are levels, as in C(century)

    @classmethod
    def from_text(cls, formula: str) -> Self:
        """Parse and check `formula`. The response is always the gain, so any text before a ~ is ignored."""
        text = to_nfc(formula).rpartition("~")[2].strip() if isinstance(formula, str) else ""
        if not 0 < len(text) <= MAX_FORMULA_LENGTH:
            raise InputError(
                f'Give a formula of at most {MAX_FORMULA_LENGTH:,} characters, such as "origin + boundary".'
            )
        # consonant(k q) is a predictor of that name.
        text = CONSONANT_CALL.sub(lambda call: f"`consonant({re.sub('["\']', '', call[1]).strip()})`", text)
        if text.count("*") > MAX_STAR_COUNT:  # each may double the terms
            raise InputError(
                f"The formula has more than {MAX_STAR_COUNT} stars. Write the interactions with a colon."
            )
        with _wrap_parser_errors(text):
            description = parse_formula(text)
            names = sorted(description.var_names - {""}, key=text.find)
            factors = frozenset(name for term in description.group_terms for name in term.factor.var_names)
        if not description.terms:
            raise InputError(f"The formula {text!r} has no terms. Write 1 for the intercept alone.")
        calls = (term for term in description.terms if CATEGORICAL_CALL.search(term.name))
        return cls(text, tuple(names), factors, frozenset(name for term in calls for name in term.var_names))

    def build_terms(self, rows: pd.DataFrame) -> list[Term]:
        """Evaluate the terms on `rows`, without all-zero columns, as of levels that never co-occur."""
        self._check_size(rows)
        with _wrap_parser_errors(self.text):
            environment = Environment([MATH_FUNCTIONS | {"np": SimpleNamespace(**MATH_FUNCTIONS)}])
            description = parse_formula(self.text)
            # Terms share components, so that encoding a later term would change an earlier one's labels.
            for shared_terms in description.common_terms, description.group_terms:
                shared_terms[:] = map(deepcopy, shared_terms)
            design = DesignMatrices(description, rows, environment)
        terms = []
        for matrix in filter(None, (design.common, design.group)):
            for name, term in matrix.terms.items():
                data = term.data if sparse.issparse(term.data) else np.reshape(term.data, (len(rows), -1))
                columns = sparse.csr_array(data, dtype=float)
                if not np.isfinite(columns.data).all():
                    raise InputError(
                        f"{name} is not a number for some words, as with log(0). Change the term."
                    )
                labels = term.labels
                predictors = frozenset(term.var_names) - {""}
                pooled = matrix is design.group
                nonzero_columns = columns.indices[columns.data != 0]
                # Each column before the bar has a separate scale, so it becomes a separate term.
                slope_count = len(labels) // len(term.factor.labels) if pooled else 1
                for slope in range(slope_count):
                    indices = np.intersect1d(range(slope, len(labels), slope_count), nonzero_columns)
                    title = f"{labels[slope].partition('|')[0]}|{term.factor.name}" if pooled else name
                    if len(indices):
                        column_labels = [labels[index] for index in indices]
                        terms.append(Term(title, predictors, column_labels, columns[:, indices], pooled))
        return terms

    def _check_size(self, rows: pd.DataFrame) -> None:
        """Raise InputError if a term would exceed MAX_TERM_COLUMN_COUNT, before any column is allocated."""
        for term in parse_formula(self.text).terms:
            column_count = 1
            for component in get_components(term):
                column_count *= count_basis_columns(component)
                for name in component.var_names - {""}:
                    if rows[name].dtype == "category" or CATEGORICAL_CALL.match(component.name):
                        column_count *= rows[name].nunique()
            if column_count > MAX_TERM_COLUMN_COUNT:
                raise InputError(
                    f"{term.name} would have {column_count:,} columns, and the limit is "
                    f"{MAX_TERM_COLUMN_COUNT:,}. Use columns with fewer values. Shared stems need no term."
                )


@contextmanager
def _wrap_parser_errors(text: str) -> Iterator[None]:
    """Convert any exception of `formulae` to InputError, and discard what it prints."""
    try:
        with redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        cause = str(error).rstrip(".")
        raise InputError(
            f'Cannot use the formula {text!r}: {cause}. Write it as in "origin * boundary + (1 | list)", '
            "with backticks around a name that has spaces."
        ) from None
