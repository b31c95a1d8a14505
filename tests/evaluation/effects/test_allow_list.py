"""A formula evaluates only the listed functions and operators, at a bounded cost."""

import numpy as np
import pandas as pd
import pytest

import vharmony as vh
from vharmony.evaluation.effects.formula import Formula

ROWS = pd.DataFrame(
    {
        "year": np.arange(1900, 1936),
        "word count": np.arange(36) % 5 + 1.5,
        "origin": pd.Categorical(["native", "loan", "other"] * 12),
    }
)


@pytest.mark.parametrize(
    "formula",
    [
        "log(year) + np.log10(year) + log1p(`word count`) + log2(year) + exp(-`word count`)",
        "scale(sqrt(abs(year - 1910))) + center(year) + standardize(x=year)",
        "I(year**2) + I(2**`word count`) + I(year**(1/3)) + I(year / 10**3) + {year / log(2)}",
        "I(year >= 1920) + I('loan' == origin) + I((origin != 'loan') * year)",
        "binary(origin, 'loan') + B(origin, success='other')",
        "C(year) + C(year > 1910)",
        "C(origin, Treatment('loan'))",
        "C(origin, contrast=Sum(omit='loan'))",
        "T(origin, ref='loan')",
        "S(origin, 'loan')",
        "poly(year, 3) + poly(`word count`, degree=2, raw=True)",
        "bs(year, df=5, degree=2, intercept=True, lower_bound=-1, upper_bound=2000):origin",
        "(year + origin + `word count`)**2 - 1",
        "origin / year + (0 + scale(year) | origin)",
    ],
)
def test_allowed_formulas_are_evaluated(formula):
    assert {term.name for term in Formula.from_text(formula).build_terms(ROWS)} - {"Intercept"}


@pytest.mark.parametrize(
    "template",
    ["{}", "{{{}}}", "origin:log(1 + {})", "({} | origin)", "(1 | {})", "T(origin, ref={})", "C(origin, {})"],
)
def test_attribute_access_is_refused_before_evaluation(tmp_path, monkeypatch, template):
    monkeypatch.chdir(tmp_path)
    call = 'I(I(np.__dict__.update(f=C.__builtins__.get("open"))) == np.f("marker", "w"))'
    with pytest.raises(vh.InputError, match=r"no function .* The allowed functions are"):
        vh.effects("turkish", template.format(call), "backness")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ('I(np.__dict__.update(f=C.__builtins__.get("open")), np.f("marker","w"))', "only parameters of I"),
        ("np.log.outer(year, year)", "no function 'np.log.outer'"),
        ("offset(year)", "no function 'offset'"),
        ("`log`(year)", "Cannot use the formula"),
        ("I(log)(year)", "Cannot use the formula"),
        ("log(year, year)", "only parameters of log are x"),
        ("log(year, dtype='U99')", "only parameters of log are x"),
        ("log(open(year), x=year)", "no function 'open'"),
        ("T(origin, year)", "ref must be a constant"),
        ("I(year + 9**9**9)", "must be a numeral"),
        ("I(year + 9**(9**9))", "integer from 0 to 100"),
        ("I(year + I(9)**I(999))", "must be a numeral"),
        ("I(origin == 'a' * 999)", "can only be compared"),
        ("I(I('a') * year)", "can only be compared"),
        ("poly(year, 16)", "degree must be an integer from 0 to 15"),
        ("bs(year, df=10 * 99)", "df must be an integer from 0 to 100"),
        ("I(poly(year, 1) * B(origin))", "no function 'poly'"),
        ("(year + origin)**101", "integer from 0 to 100"),
        (f"({'+'.join('abcdefghijkl')})**12", "more than 1,000 terms"),
        (":".join(["(a + b + c + d)"] * 6), "more than 1,000 terms"),
    ],
)
def test_other_formulas_are_refused_when_parsed(formula, message):
    with pytest.raises(vh.InputError, match=message):
        Formula.from_text(formula)


@pytest.mark.parametrize("formula", ["C(year):C(year + 1)", "bs(year, df=100):poly(year, 4):origin"])
def test_columns_are_counted_before_they_are_allocated(formula):
    with pytest.raises(vh.InputError, match="the limit is 1,000"):
        Formula.from_text(formula).build_terms(ROWS)
