"""The design columns of a formula, and their labels."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest

from vharmony.evaluation.effects.formula import Formula

ROWS = pd.DataFrame(product("pq", "rst", "uv"), columns=list("abc"), dtype="category")


@pytest.mark.parametrize(
    ("formula", "rank"), [("a * b", 6), ("a / b", 6), ("(a + b)**2 - 1", 6), ("0 + a * b * c", 12)]
)
def test_each_column_indicates_the_levels_in_its_label(formula, rank):
    terms = Formula.from_text(formula).build_terms(ROWS)
    columns = np.hstack([term.columns.toarray() for term in terms])
    assert np.linalg.matrix_rank(columns) == columns.shape[1] == rank
    for label, column in zip([label for term in terms for label in term.labels], columns.T, strict=True):
        conditions = [ROWS[name] == level for name, level in re.findall(r"(\w)\[(\w)\]", label)]
        assert (column == np.all(conditions, axis=0)).all(), label
