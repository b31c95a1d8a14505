import numpy as np
import pytest
import xarray as xr

import vharmony as vh
from benchmarks.verdict_corpora import build_corpus
from vharmony.evaluation.measures import measure_hmm, measure_mixture, measure_separation
from vharmony.evaluation.pair_check import check_pairs
from vharmony.intervals import Measure

EMISSIONS = np.array([[0.6, 0.0, 0.4], [0.0, 0.8, 0.2]])
DIMS = {
    "weights": ("state",),
    "initial": ("state",),
    "emissions": ("state", "vowel"),
    "transitions": ("state", "next_state"),
}


def build_tree(**values):
    """Return a posterior with one draw of each variable."""
    arrays = {name: (("chain", "draw", *DIMS[name]), np.array([[value]])) for name, value in values.items()}
    return xr.DataTree.from_dict({"posterior": xr.Dataset(arrays, {"vowel": ["a", "e", "i"]})})


def test_the_default_interval_contains_90_percent_of_the_draws():
    record = Measure(np.linspace(0, 1, 101)).to_dict()
    assert record == pytest.approx({"mean": 0.5, "low": 0.05, "high": 0.95, "level": 0.9})


@pytest.mark.parametrize("order", [[0, 1], [1, 0]])
def test_mixture_measures_equal_known_values_under_either_labelling(order):
    measures = measure_mixture(build_tree(weights=[0.5, 0.5], emissions=EMISSIONS[order]))
    assert measures.dissimilarity.mean == pytest.approx(1 - 0.08 / np.sqrt(0.52 * 0.68))
    np.testing.assert_allclose(measures.neutrality.mean, [0, 0, 0.5])
    np.testing.assert_allclose(measures.normalised.mean[order], [[1, 0, 2 / 3], [0, 1, 1 / 3]])
    assert measure_separation(measures.emissions, np.array([1, -1, 0])).mean == pytest.approx(1)


@pytest.mark.parametrize(
    ("self_transitions", "reading"),
    [((0.9, 0.75), "harmonic"), ((0.1, 0.3), "alternating"), ((0.2, 0.95), "sink"), ((0.6, 0.9), "other")],
)
def test_bakers_reading_follows_the_self_transitions(self_transitions, reading):
    first, second = self_transitions
    measures = measure_hmm(
        build_tree(emissions=EMISSIONS, transitions=[[first, 1 - first], [1 - second, second]])
    )
    assert (measures.reading, measures.persistence.mean) == (reading, min(self_transitions))


@pytest.mark.parametrize("kind", ["mixture", "hmm"])
def test_predicted_pairs_have_their_exact_expectations(kind):
    corpus = build_corpus("aei", [(0, 1)] * 600 + [(0, 1, 2)] * 400)
    initial = np.array([0.3, 0.7])
    transitions = np.array([[0.9, 0.1], [0.4, 0.6]])
    if kind == "mixture":
        transitions = np.eye(2)
        check = check_pairs(vh.Mixture(corpus), build_tree(weights=initial, emissions=EMISSIONS))
    else:
        check = check_pairs(
            vh.HMM(corpus), build_tree(initial=initial, transitions=transitions, emissions=EMISSIONS)
        )
    expected = EMISSIONS.T @ np.diag(1000 * initial + 400 * initial @ transitions) @ transitions @ EMISSIONS
    np.testing.assert_allclose(check.predicted.mean, expected, atol=4)
    assert (check.observed[0, 1], check.observed[1, 2], check.observed.sum()) == (1000, 400, 1400)
    assert check.outside[0, 1]
