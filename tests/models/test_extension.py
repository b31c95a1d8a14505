"""`extend` gives ArviZ what its functions need."""

import arviz as az
import matplotlib
import numpy as np
import pytest
from scipy.stats import dirichlet

import vharmony as vh


@pytest.fixture(scope="module")
def extended():
    """A corpus of which the model is true."""
    source = vh.Mixture(vh.read("finnish"))
    model = vh.Mixture(source.simulate(vh.fit(source)))
    return model, model.extend(vh.fit(model, "blocked-gibbs", chains=2, draws=150))


def test_a_true_models_replicates_resemble_the_data(extended):
    observed, replicates = (extended[1][name].dataset for name in ("observed_data", "posterior_predictive"))
    assert replicates.sizes["word"] == 704
    assert np.all(replicates["pairs"].sum("pair") == observed["pairs"].sum())
    for statistic in (lambda data: data["pairs"], lambda data: data["vowels"].mean("word")):
        replicated = statistic(replicates)
        assert np.all(
            abs(statistic(observed) - replicated.mean(("chain", "draw")))
            < 4 * replicated.std(("chain", "draw")) + 0.01
        )


def test_each_word_keeps_its_index():
    model = vh.Mixture(vh.read(["talo", "kylässä", "hyvinvointi", "kala", "pöytä"], language="fin"), prior=2)
    tree = model.extend(vh.fit(model, "blocked-gibbs", chains=1, draws=5))
    words, (draw,) = list(model.corpus.words), model.iter_draws(tree, 1)
    assert tree["observed_data"]["vowels"].sel(word=["kala", "talo", "pöytä"]).values.tolist() == [1, 2, 3]
    assert tree["observed_data"]["pairs"].sel(pair=["a o", "o a"]).values.tolist() == [1, 0]
    assert tree["log_likelihood"]["vowels"].sel(word=words).values[0, 0] == pytest.approx(
        model.score(draw, words)
    )
    assert tree["log_prior"]["weights"][0, 0] == pytest.approx(dirichlet.logpdf(draw["weights"], [2, 2]))


@pytest.mark.filterwarnings("ignore")
def test_arviz_and_loo_accept_an_extended_fit(extended, tmp_path):
    matplotlib.use("agg")
    model, tree = extended
    vh.save(model.extend(tree), tmp_path / "fit.nc")
    tree, one_state = vh.load(tmp_path / "fit.nc"), model.rebuild_with(states=1)
    assert az.loo(tree).elpd == pytest.approx(float(vh.study.loo(tree)["elpd"]))
    assert (
        az.compare(
            {"one": one_state.extend(vh.fit(one_state, "blocked-gibbs", draws=50)), "two": tree}
        ).index[0]
        == "two"
    )
    assert az.psense_summary(tree)["prior"].max() < 0.01  # a flat prior is the same under every power
    for plot in (az.plot_ppc_dist, az.plot_ppc_rootogram, az.plot_ppc_tstat, az.plot_prior_posterior):
        assert plot(tree).viz["figure"].item().axes
    matplotlib.pyplot.close("all")


def test_a_large_corpus_raises_with_the_alternatives():
    model = vh.Mixture(vh.Corpus.from_patterns("ae", [(0, 0), (0, 1)], [10**9, 5]))
    with pytest.raises(vh.InputError, match=r"study\.loo and vharmony\.study\.compare"):
        model.extend(vh.fit(model, "em"))
