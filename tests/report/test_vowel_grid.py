from hypothesis import given
from hypothesis import strategies as st

from vharmony.datasets.vowels import CHART_COORDINATES, Vowel
from vharmony.report.vowel_grid import build_vowel_grid


def test_the_layout_follows_the_ipa_chart():
    grid = build_vowel_grid([Vowel.from_ipa(sound) for sound in "auyi"])
    assert grid.rows == ("close", "open")
    assert grid.columns == ("front", "front rounded", "central", "back rounded")
    assert grid.cells == ((1, 2), (0, 3), (0, 1), (0, 0))


@given(st.lists(st.sampled_from([*CHART_COORDINATES, "?", "!"]), min_size=1, max_size=30))
def test_each_vowel_has_a_unique_cell(sounds):
    grid = build_vowel_grid([Vowel.from_ipa(sound) for sound in sounds])
    assert len(set(grid.cells)) == len(sounds)
    assert all(row < len(grid.rows) and column < len(grid.columns) for row, column in grid.cells)
