import numpy as np
import pytest

from vharmony import InputError
from vharmony.intervals import Interval, Measure, check_level, compute_intervals

DRAWS = np.linspace([0, 0], [1, -2], 101)


def test_each_column_has_an_equal_tailed_interval_of_python_floats():
    first, second = compute_intervals(DRAWS, 0.5)
    assert first == pytest.approx((0.5, 0.25, 0.75, 0.5))
    assert second == pytest.approx((-1, -1.5, -0.5, 0.5))
    assert set(map(type, first)) == {float}


def test_a_measure_formats_as_its_interval():
    measure = Measure(DRAWS)
    assert str(measure[0]) == str(Interval.from_draws(DRAWS[:, 0])) == "0.50 (0.05 to 0.95)"
    assert measure.to_dict()["low"] == pytest.approx([0.05, -1.9])
    assert str(measure) == repr(measure)


@pytest.mark.parametrize("level", [0, 1, 90, np.nan])
def test_a_level_outside_the_open_unit_interval_is_refused(level):
    with pytest.raises(InputError, match="between 0 and 1"):
        check_level(level)
