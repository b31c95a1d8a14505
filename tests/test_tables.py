import csv

import numpy as np
import pytest

from vharmony import InputError
from vharmony.intervals import Interval
from vharmony.tables import write_table

RATIO = Interval(mean=0.153, low=-0.1, high=0.21, level=0.9)
HEADER = ["word", "count", "ratio"]


def test_csv_has_three_columns_per_interval_and_escapes_formulas(tmp_path):
    write_table(tmp_path / "t.csv", HEADER, [["b", np.int64(3), None], ["=1+1", 1200, RATIO]])
    with (tmp_path / "t.csv").open(encoding="utf-8-sig", newline="") as file:
        assert list(csv.reader(file)) == [
            ["word", "count", "ratio", "ratio_low", "ratio_high"],
            ["b", "3", "", "", ""],
            ["'=1+1", "1200", "0.153", "-0.1", "0.21"],
        ]


def test_latex_special_characters_are_escaped(tmp_path):
    write_table(tmp_path / "t.tex", HEADER, [["[ä]\\input{x}_&%\n^^5c", 1200, RATIO], ["*", 0, None]])
    lines = (tmp_path / "t.tex").read_text("utf-8").splitlines()
    assert lines[1] == r"\begin{tabular}{lrr}"
    assert lines[3] == r"word & count & ratio {[}90\% interval{]} \\"
    assert lines[5] == (
        r"{[}ä{]}\textbackslash{}input\{x\}\_\&\% \textasciicircum{}\textasciicircum{}5c"
        r" & 1,200 & 0.15 [$-$0.10, 0.21] \\"
    )
    assert lines[6] == r"{*} & 0 & -- \\"


def test_an_unknown_format_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"\.csv or \.tex"):
        write_table(tmp_path / "t.txt", HEADER, [])
    assert not list(tmp_path.iterdir())
