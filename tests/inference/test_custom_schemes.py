"""A user's sampler is called converged only if its draws follow the model's posterior."""

import numpy as np
import pytest
import xarray as xr

import vharmony as vh
from tests.inference.oracle import TINY_CORPUS


@pytest.fixture(scope="module", params=[vh.Mixture, vh.HMM])
def fitted(request):
    model = request.param(vh.read("finnish"))
    return model, vh.fit(model)["posterior"].to_dataset()


def summarise_posterior(model, posterior, **groups):
    return vh.summarise(vh.fit(model, lambda *_: xr.DataTree.from_dict({"posterior": posterior, **groups})))


def test_vowels_are_matched_by_label_under_any_dimension_name(fitted):
    model, posterior_draws = fitted
    summary = summarise_posterior(
        model, posterior_draws.isel(vowel=slice(None, None, -1)).rename(vowel="symbol", state="k")
    )
    assert summary.converged
    assert np.array_equal(summary.posterior["emissions"], posterior_draws["emissions"])


def test_draws_from_the_prior(fitted):
    model, posterior_draws = fitted
    rng = np.random.default_rng(0)
    prior_draws = {
        name: rng.dirichlet(np.ones(array.shape[-1]), array.shape[:-1])
        for name, array in posterior_draws.items()
    }
    assert summarise_posterior(model, posterior_draws.copy(data=prior_draws)).converged is False


def test_draws_under_another_prior(fitted):
    model, _ = fitted
    other = vh.fit(type(model)(model.corpus, prior=2))["posterior"].to_dataset()
    assert "Stein" in summarise_posterior(model, other).doubts[0]


def test_draws_that_are_too_narrow(fitted):
    model, posterior_draws = fitted
    assert (
        "Stein"
        in summarise_posterior(
            model, 0.7 * posterior_draws + 0.3 * posterior_draws.mean(("chain", "draw"))
        ).doubts[0]
    )


def test_divergences(fitted):
    stats = xr.Dataset({"diverging": (("chain", "draw"), np.eye(4, 1000, dtype=bool))})
    assert "4 of 4,000" in summarise_posterior(*fitted, sample_stats=stats).doubts[0]


@pytest.mark.parametrize("prior", [0.1, 1, {"emissions": [[0.4, 2, 1], [3, 0.5, 0.7], [3, 0.5, 0.7]]}])
@pytest.mark.parametrize(
    ("model_class", "scheme"), [(vh.Mixture, "blocked-gibbs"), (vh.HMM, "forward-backward")]
)
def test_a_correct_sampler_passes_where_states_overlap(model_class, scheme, prior):
    model = model_class(TINY_CORPUS, 3, prior=prior)
    assert (
        summarise_posterior(model, vh.fit(model, scheme, draws=4000)["posterior"].to_dataset()).doubts == ()
    )


@pytest.mark.parametrize(
    ("name", "values", "message"),
    [
        ("energy", np.random.default_rng(0).normal(size=(4, 1000)).cumsum(axis=1), "BFMI"),
        ("acceptance_rate", np.outer([0.8, 0.8, 0, 0.8], np.ones(1000)), "stuck"),
        ("lp", np.random.default_rng(0).normal([[0], [0], [0], [2]], size=(4, 1000)), "log density"),
    ],
)
def test_sample_stats_are_checked(fitted, name, values, message):
    (failure,) = summarise_posterior(
        *fitted, sample_stats=xr.Dataset({name: (("chain", "draw"), values)})
    ).doubts
    assert message in failure
