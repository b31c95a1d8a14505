import numpy as np
import pytest
from arviz_base import from_dict

import vharmony as vh
from vharmony.study import convergence

ONE_RUN = {"sizes": [400], "seeds": 1, "jobs": 1}


def build_modified_sampler(modify_draws):
    """Return an exact sampler for perfect harmony, whose draws `modify_draws` then alters in place."""

    def sample_posterior(model, chains, draws, seed):
        """Return the modified conjugate draws."""
        rng = np.random.default_rng(seed)
        is_front = np.isin(model.corpus.names, list("äöy"))
        front_count = model.corpus.counts @ is_front[[pattern[0] for pattern in model.corpus.patterns]]
        weights = rng.dirichlet([1 + front_count, 401 - front_count], (chains, draws))
        rows = [
            rng.dirichlet(1 + mask * model.corpus.count_vowels(), (chains, draws))
            for mask in (is_front, ~is_front)
        ]
        emissions = np.stack(rows, axis=2)
        modify_draws(weights, emissions)
        return from_dict({"posterior": {"weights": weights, "emissions": emissions}})

    return sample_posterior


def test_label_switches_are_counted_and_every_method_undoes_them(harmonic):
    def switch_labels(weights, emissions):
        """Swap the first chain's states at draw 600, and back at draw 900."""
        for values in (weights, emissions):
            values[0, 600:900] = values[0, 600:900, ::-1].copy()

    study = convergence(harmonic, build_modified_sampler(switch_labels), sweeps=1000, **ONE_RUN).squeeze()
    assert study["switches"].values.tolist() == [2, 0, 0, 0]
    assert study["aligned_rhat"].sel(alignment="none") > 1.1
    assert study["aligned_rhat"].drop_sel(alignment="none").max() < 1.02
    assert study["converged_share"] == 1
    assert study["sweeps_needed"] >= 200  # the second halves of 4 chains must hold 400 draws


def test_a_long_burn_in_and_a_trapped_chain_are_detected(harmonic):
    def delay_chains(weights, emissions):
        """Give chain 1 uniform emissions for 30 draws, and chain 2 for all draws."""
        emissions[1, :30] = emissions[2] = 1 / 6

    study = convergence(harmonic, build_modified_sampler(delay_chains), sweeps=200, **ONE_RUN).squeeze()
    assert study["trapped"].values.tolist() == [False, False, True, False]
    assert study["burn_in"].values == pytest.approx([1, 31, np.inf, 1], abs=1)
    assert (study["height"].sel(chain=2) < 0).all()
    assert np.isinf(study["sweeps_needed"])
    assert "25% of its chains are trapped" in study.attrs["findings"]


def test_gibbs_mixes_more_slowly_without_harmony(harmonic):
    study = convergence(harmonic, ["blocked-gibbs"], sweeps=400, control=True, **ONE_RUN).squeeze()
    assert study["final_ess"].sel(corpus="as read") > 5 * study["final_ess"].sel(corpus="no harmony")
    assert study["median_burn_in"].sel(corpus="as read") > 1  # its chains start from the prior


def test_an_asymmetric_prior_is_not_relabelled(harmonic):
    model = vh.HMM(harmonic, prior={"initial": [1, 5]})
    study = convergence(model, ["forward-backward"], sweeps=32, **ONE_RUN).squeeze()
    assert study["aligned_rhat"].isnull().values.tolist() == [False, True, True, True]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"schemes": ["laplace"]}, "no convergence to follow"),
        ({"schemes": ["auto"]}, "own number of sweeps"),
        ({"schemes": ["forward-backward"]}, "has no scheme"),
        ({"schemes": ["hmc", "hmc"]}, "name of its own"),
        ({"sizes": [401]}, "has 400 words"),
        ({"chains": 1}, "chains must"),
        ({"seeds": 10**9}, "seeds must"),
    ],
)
def test_invalid_options_are_refused(harmonic, options, message):
    with pytest.raises(vh.InputError, match=message):
        convergence(harmonic, **ONE_RUN | options)
