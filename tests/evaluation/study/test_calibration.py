import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from benchmarks.calibration import BROKEN_SCHEME, EXACT_SCHEMES, calibrate_scheme, list_calibration_cases
from vharmony.evaluation.study.calibration import MIN_ESS, RANKED_DRAW_COUNT, assess_ranks
from vharmony.evaluation.study.quantities import compute_invariant_quantities
from vharmony.inference.layout import Layout
from vharmony.inference.schemes import SCHEMES
from vharmony.study import calibration

FAST_OPTIONS = {"simulations": 40, "chains": 2, "draws": 50, "jobs": 1}


@pytest.mark.parametrize(("weight", "is_exact"), [(1, True), (0, False), (25, False)])
def test_an_exact_sampler_passes_and_one_that_miscounts_fails(harmonic, conjugate, weight, is_exact):
    study = calibration(vh.Mixture(harmonic, 1), conjugate(weight), **FAST_OPTIONS)
    assert bool(study["passed"]) == is_exact
    assert bool(study["uniform"].sel(quantity="log likelihood")) == is_exact
    assert ("passes" if is_exact else "fails") in study.attrs["findings"]


def test_uniform_ranks_pass_and_failures_lie_outside_the_band():
    rng = np.random.default_rng(0)
    names = list("abcdefgh")
    uniform_studies = [
        assess_ranks(rng.integers(RANKED_DRAW_COUNT + 1, size=(200, 8)), names) for _ in range(100)
    ]
    assert all(study["passed"] for study in uniform_studies)
    assert np.mean([study["p_value"] < 0.1 for study in uniform_studies]) <= 0.15
    skewed_ranks = rng.beta(np.linspace(1, 1.7, 8), 1, (500, 8))
    study = assess_ranks((skewed_ranks * (RANKED_DRAW_COUNT + 1)).astype(int), names)
    is_inside_band = ((study["band_low"] <= study["ecdf"]) & (study["ecdf"] <= study["band_high"])).all(
        "level"
    )
    assert is_inside_band.values.tolist() == study["uniform"].values.tolist()
    assert is_inside_band[0]
    assert not is_inside_band[-1]


def test_a_slowly_mixing_sampler_is_run_for_longer(harmonic, conjugate):
    def sample_with_repeats(model, chains, draws, seed):
        """Return exact draws, each repeated 10 times."""
        return conjugate()(model, chains, draws, seed).isel(draw=np.arange(draws) // 10)

    study = calibration(vh.Mixture(harmonic, 1), sample_with_repeats, **FAST_OPTIONS | {"simulations": 20})
    assert study["draws"].min() > FAST_OPTIONS["draws"]
    assert study["ess"].min() >= MIN_ESS
    assert study["passed"]


class Uncompiled(vh.HMM):
    """An HMM that uses its declared likelihood."""

    kernel = None


@given(st.sampled_from([vh.Mixture, vh.HMM, Uncompiled]), st.permutations(range(3)), st.integers(0, 99))
def test_no_quantity_depends_on_the_labels(harmonic, kind, order, seed):
    model = kind(harmonic, 3)
    layout = Layout(model.dims, model.shapes)
    parameters = model.draw_prior(seed)
    relabelled = compute_invariant_quantities(
        model, layout.unpack(layout.permute_states(layout.pack(parameters)[None], np.array([order])))
    )
    for name, values in compute_invariant_quantities(model, parameters).items():
        assert relabelled[name] == pytest.approx(values)


def test_a_sparse_prior_causes_no_false_positive(harmonic):
    model = vh.Mixture(harmonic, prior=0.01)
    assert calibration(model, "collapsed-gibbs", simulations=20, words=20, jobs=1)["passed"]


def test_a_point_estimate_is_refused(harmonic):
    with pytest.raises(vh.InputError, match="em gave 1"):
        calibration(harmonic, "em")


def test_the_long_check_covers_every_exact_scheme():
    assert set(SCHEMES) - {"advi", "laplace", "em"} == set(EXACT_SCHEMES)


@pytest.mark.slow
@pytest.mark.parametrize(("scheme", "kind"), list_calibration_cases([*EXACT_SCHEMES, BROKEN_SCHEME]))
def test_every_exact_scheme_is_calibrated_and_a_broken_one_is_not(scheme, kind):
    study = calibrate_scheme(scheme, kind)
    assert bool(study["passed"]) == (scheme != BROKEN_SCHEME), study.attrs["findings"]
