"""Every study runs on a user-defined model."""

import numpy as np
import pytest
from arviz_base import from_dict
from scipy.special import gammaln

import vharmony as vh
from vharmony import study
from vharmony.inference import schemes


class Urn(vh.Model):
    """Independent vowels, with no hidden states and no variable name that a study recognises."""

    def __init__(self, corpus, concentration=1.0):
        super().__init__(corpus)
        self.declare("shares", "Dirichlet", "vowel", a=concentration)

    def likelihood_of(self, tiers):
        """Return the categorical log likelihood of each tier, as a function of the parameters."""
        counts = tiers.vowel_counts(len(self.corpus.vowels))
        return lambda parameters, xp: counts @ xp.log(parameters["shares"])


def sample_exactly(model, chains, draws, seed, weight=1):
    """Return draws of the conjugate posterior, with the counts multiplied by `weight`."""
    alpha = model.variables["shares"].parameters["a"] + weight * model.corpus.count_vowels()
    return from_dict({"posterior": {"shares": np.random.default_rng(seed).dirichlet(alpha, (chains, draws))}})


@pytest.fixture
def urn(harmonic, monkeypatch):
    """An Urn fitted by its conjugate posterior, which avoids a compilation for each corpus."""

    def fit_exactly(model, scheme="auto", **options):
        """Call `vh.fit`, with the conjugate sampler in place of a built-in scheme for an Urn."""
        return vh.fit(
            model,
            sample_exactly if isinstance(model, Urn) and scheme in schemes.SCHEMES else scheme,
            **options,
        )

    for module in ("outcome", "sensitivity", "traces"):
        monkeypatch.setattr(f"vharmony.evaluation.study.{module}.fit", fit_exactly)
    return Urn(harmonic, concentration=2.0)


def render_saved_study(result, directory):
    """Save and reload a study, and return its summary as text."""
    study.save(result, directory)
    return str(study.summarise(study.load(directory / f"{result.attrs['study']}.nc")))


@pytest.mark.parametrize("weight", [1, 25])
def test_calibration_passes_only_the_exact_sampler(urn, weight):
    result = study.calibration(
        urn, lambda *arguments: sample_exactly(*arguments, weight), simulations=40, draws=25, jobs=1
    )
    assert bool(result["passed"]) == (weight == 1)
    assert {"log likelihood", "shares[a]"} <= set(result["quantity"].values)


def test_convergence_has_no_alignment_without_states(urn, tmp_path):
    result = study.convergence(urn, sample_exactly, sizes=100, seeds=1, sweeps=600, control=True, jobs=1)
    assert (result["converged_share"] == 1).all()
    assert not result["switches"].any()
    assert "alignment" not in render_saved_study(result, tmp_path)


def test_size_distance_decreases_with_the_sample_size(urn):
    result = study.size(urn, [30, 300], repeats=1, jobs=1)
    assert result["distance"][0] > 2 * result["distance"][1] > 0


def test_sensitivity_scales_the_declared_prior(urn, tmp_path):
    result = study.sensitivity(urn, jobs=1)
    counts = urn.corpus.count_vowels()
    baseline, scaled = (
        np.outer(*[(concentration + counts) / (concentration + counts).sum()] * 2) for concentration in (2, 8)
    )
    assert float(result["distance"].sel(variant="prior × 4")) == pytest.approx(
        abs(baseline - scaled).sum() / 2, abs=0.003
    )
    assert "1 − cos" not in render_saved_study(result, tmp_path)


def test_loo_needs_the_model_and_then_is_near_the_exact_one(urn):
    def compute_log_beta(alpha):
        """Return the log multivariate beta function over the last axis."""
        return gammaln(alpha).sum(-1) - gammaln(alpha.sum(-1))

    tree = vh.fit(urn, sample_exactly)
    alpha = 2 + urn.corpus.count_vowels()
    with pytest.raises(vh.InputError, match="Pass it as `model`"):
        study.loo(tree)
    with pytest.raises(vh.InputError, match=r"\(fit, model\)"):
        study.compare({"urn": tree})
    expected = urn.corpus.counts @ (
        compute_log_beta(alpha) - compute_log_beta(alpha - urn.tiers.vowel_counts(len(alpha)))
    )
    assert float(study.loo(tree, urn)["elpd"]) == pytest.approx(expected, abs=0.2)


def test_a_model_modified_after_construction_is_refused(urn):
    urn.declare("shares", "Dirichlet", "vowel", a=50)
    with pytest.raises(vh.InputError, match="changed after it was built"):
        study.calibration(urn)


def test_convergence_accepts_a_pymc_model(tmp_path):
    import pymc as pm

    def sample_with_trapped_chain(model, chains, draws, seed):
        """Return conjugate draws, except for a first chain that stays near 0.9."""
        rates = np.random.default_rng(seed).beta(31, 71, (chains, draws))
        rates[0] = 0.9 + rates[0] / 100
        return from_dict({"posterior": {"rate": rates}})

    with pm.Model() as model:
        pm.Binomial("harmonic", 100, pm.Beta("rate", 1, 1), observed=30)
    result = study.convergence(model, sample_with_trapped_chain, seeds=1, sweeps=100, jobs=1)
    assert result["trapped"].values.ravel().tolist() == [True, False, False, False]
    assert "words" not in render_saved_study(result, tmp_path)
    with pytest.raises(vh.InputError, match="neither sizes nor control"):
        study.convergence(model, control=True)
    with pytest.raises(vh.InputError, match=r"needs a vharmony\.Model"):
        study.size(model)


def test_the_harmony_model_runs_only_the_requested_sweeps(harmonic):
    result = study.convergence(vh.Harmony(harmonic), sizes=60, seeds=1, sweeps=32, jobs=1)
    assert (result["scheme"].item(), result["sweeps"].max(), result["converged_share"].item()) == (
        "grammars",
        32,
        0,
    )
