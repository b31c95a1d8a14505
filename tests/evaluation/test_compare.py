import numpy as np
import pytest

import vharmony as vh
from tests.inference.oracle import compute_exact_posterior, compute_z_scores
from vharmony.inference.modes.search import find_modes
from vharmony.inference.target import Target
from vharmony.report.plots.compare import scheme_comparison


def sample_with_halved_spread(model, chains, draws, seed):
    """Return a fit whose draws are shrunk halfway to their mean."""
    tree = vh.fit(model, chains=chains, draws=draws, seed=seed)
    mean = tree["posterior"].dataset.mean(("chain", "draw"))
    tree["posterior"] = (tree["posterior"].dataset + mean) / 2
    return tree


def sample_with_duplicated_state(model, chains, draws, seed):
    """Return a fit in which both states have the same emissions."""
    tree = vh.fit(model, chains=chains, draws=draws, seed=seed)
    tree["posterior"]["emissions"].values[:, :, 0] = tree["posterior"]["emissions"].values[:, :, 1]
    return tree


def raise_error(model, chains, draws, seed):
    """Fail as a user's defective scheme would."""
    raise ZeroDivisionError("mine")


@pytest.fixture(scope="module")
def comparison():
    schemes = [
        "blocked-gibbs",
        "laplace",
        "em",
        sample_with_halved_spread,
        sample_with_duplicated_state,
        raise_error,
    ]
    return vh.compare_schemes(vh.Mixture(vh.read("finnish")), schemes)


def test_distances_separate_correct_schemes_from_incorrect_ones(comparison):
    gibbs, _, em, narrow, duplicated, _ = comparison.schemes
    assert (gibbs.mode, narrow.mode, em.mode, duplicated.mode) == (1, 1, 1, None)
    assert gibbs.mean_error < 0.2
    assert gibbs.spread_ratio == pytest.approx(1, abs=0.15)
    assert narrow.ratios == pytest.approx(np.full(18, 0.5), abs=0.06)
    assert duplicated.mean_error > 10
    assert em.spread_ratio is None


def test_an_approximation_has_pareto_k_and_no_rhat(comparison):
    laplace = comparison.to_dict()["schemes"][1]
    assert (laplace["max_rhat"], laplace["min_ess"], laplace["ess_per_second"]) == (None, None, None)
    assert laplace["pareto_k"] > 0


def test_a_failing_scheme_affects_only_its_row(comparison):
    rows = comparison.to_dict()["schemes"]
    assert rows[-1]["error"] == "ZeroDivisionError: mine"
    assert rows[-1].keys() == rows[0].keys()
    assert "ZeroDivisionError: mine" in str(comparison)
    labels = scheme_comparison(comparison).axes[0].get_yticklabels()
    assert [label.get_text() for label in labels] == [row["scheme"] for row in rows]


def test_the_command_prints_and_plots_the_requested_schemes(cli, tmp_path):
    plot = tmp_path / "schemes.svg"
    completed = cli("compare", "finnish", "--model", "hmm", "--schemes", "HMC, em", "--plot", plot, "--json")
    assert [row["scheme"] for row in completed.json["schemes"]] == ["hmc", "em"]
    assert "<svg" in plot.read_text()
    rejected = cli("compare", "finnish", "--schemes", "forward-backward")
    assert (rejected.status, rejected.out) == (2, "")
    assert "Choose from" in rejected.err


def test_the_reference_finds_an_empty_state_without_the_search_for_modes(monkeypatch):
    model = vh.Mixture(vh.Corpus.from_patterns("ae", [(0,) * 3, (1,) * 3], [3, 3]), prior={"weights": 0.001})
    em_fit = vh.fit(model, "em")
    modes = find_modes(Target(model.rebuild_with(prior=1)), np.random.default_rng(0))
    monkeypatch.setattr("vharmony.inference.job.find_modes", lambda *_: modes)
    reference = vh.compare_schemes(model, {"em": lambda *_: em_fit}).reference
    assert (reference.summary.scheme, reference.summary.converged) == ("Gibbs sampling from the prior", True)
    assert compute_z_scores(reference.tree.posterior, compute_exact_posterior(model)[0]).max() < 4.5
    assert 0.1 < (reference.tree["posterior"]["weights"].min("state") < 1e-6).mean() < 0.9
