import json
import warnings

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from vharmony.inference.labels.alignment import match_states
from vharmony.inference.labels.relabelling import permute_tree


@pytest.fixture(scope="module")
def fitted():
    inventory = vh.Corpus.from_patterns("aeiou", [(0, 0)])
    truth = {
        "initial": np.array([0.2, 0.3, 0.5]),
        "transitions": np.array([[0.7, 0.2, 0.1], [0.05, 0.8, 0.15], [0.3, 0.1, 0.6]]),
        "emissions": 0.85 * np.eye(3, 5) + 0.03,
    }
    corpus = vh.HMM(inventory, 3).simulate(truth, lengths=[5] * 1500)
    return vh.fit(vh.HMM(corpus, 3), "forward-backward", draws=60)


def permute_randomly(tree, seed=0):
    orders = np.random.default_rng(seed).permuted(np.tile(np.arange(3), (4, 60, 1)), axis=-1)
    permuted = tree.copy()
    del permuted["sample_stats"]
    permuted["posterior"]["stay"] = permuted["posterior"]["initial"] * 2
    for name, array in list(permuted["posterior"].data_vars.items()):
        values = array.values.copy()
        for index in np.ndindex(4, 60):
            values[index] = values[index][orders[index]]
            if name == "transitions":
                values[index] = values[index][:, orders[index]]
        permuted["posterior"][name] = array.copy(data=values)
    return permuted


@pytest.mark.parametrize("method", ["pivot", "stephens", "ecr"])
def test_undoes_any_switching_in_every_variable(fitted, method):
    raw = permute_randomly(fitted)
    before = raw.copy(deep=True)
    aligned = vh.relabel(raw, method)
    for name in ("initial", "transitions", "emissions"):
        xr.testing.assert_equal(aligned["posterior"][name], fitted["posterior"][name])
    assert np.array_equal(aligned["posterior"]["stay"], 2 * fitted["posterior"]["initial"])
    xr.testing.assert_identical(raw, before)


def test_the_recorded_permutation_restores_the_raw_draws_after_two_passes(fitted):
    raw = permute_randomly(fitted)
    aligned = vh.relabel(vh.relabel(raw), "ecr")
    restored = permute_tree(aligned, aligned["sample_stats"]["permutation"].values.argsort(-1))
    xr.testing.assert_equal(restored["posterior"].dataset, raw["posterior"].dataset)


def test_a_posterior_with_unnamed_dimensions(fitted):
    import arviz as az

    raw = permute_randomly(fitted)["posterior"]
    unlabelled = az.from_dict(
        {"posterior": {name: raw[name].values for name in ("initial", "transitions", "emissions")}}
    )
    assert np.array_equal(
        vh.relabel(unlabelled)["posterior"]["transitions"], fitted["posterior"]["transitions"]
    )


def test_chains_in_different_modes_are_reported_with_their_densities(fitted):
    bimodal = fitted.copy(deep=True)
    bimodal["posterior"]["emissions"].values[2] = bimodal["posterior"]["emissions"].values[2, ..., ::-1]
    with pytest.warns(UserWarning, match="2 different modes: chains 0, 1, 3 at log density"):
        main, other = json.loads(vh.relabel(bimodal).attrs["modes"])
    assert (main["chains"], other["chains"]) == ([0, 1, 3], [2])
    assert main["log_density"] > other["log_density"] + 100


def test_a_prior_that_differs_by_state_is_never_relabelled():
    tree = vh.fit(vh.Mixture(vh.read("finnish"), prior={"weights": [400, 1]}))
    assert np.all(tree["sample_stats"]["permutation"] == [0, 1])
    assert tree["posterior"]["weights"].mean(("chain", "draw"))[0] > 0.7
    with pytest.raises(vh.InputError, match="differs by state"):
        vh.relabel(tree)


@given(st.integers(1, 5), st.integers(0, 999))
def test_matching_is_the_best_of_all_orders(states, seed):
    from itertools import permutations

    features, (pivot,) = np.split(np.random.default_rng(seed).normal(size=(6, states, 3)), [5])
    for draw, order in zip(features, match_states(features, pivot), strict=True):
        best = max((draw[list(other)] * pivot).sum() for other in permutations(range(states)))
        assert (draw[order] * pivot).sum() == pytest.approx(best)


@pytest.mark.parametrize("method", ["pivot", "stephens", "ecr"])
def test_only_exchangeable_states_are_permuted(fitted, method):
    raw = permute_randomly(fitted)
    raw["constant_data"]["initial_prior"] = xr.Variable("state", [1.0, 2.0, 1.0])
    with warnings.catch_warnings(action="ignore"):
        orders = vh.relabel(raw, method)["sample_stats"]["permutation"].values
    assert set(map(tuple, orders.reshape(-1, 3))) == {(0, 1, 2), (2, 1, 0)}


def test_other_names_and_orders_of_dimensions(fitted):
    renames = {"state": "k", "next_state": "j", "vowel": "symbol"}
    raw = permute_randomly(fitted)["posterior"].to_dataset().rename(renames)
    raw = raw.transpose("symbol", "j", "k", "draw", "chain")
    aligned = vh.relabel(xr.DataTree.from_dict({"posterior": raw}))["posterior"]
    for name in ("initial", "transitions", "emissions"):
        xr.testing.assert_equal(aligned[name], fitted["posterior"][name])
    assert np.array_equal(aligned["stay"].transpose(*aligned["initial"].dims), 2 * aligned["initial"])
