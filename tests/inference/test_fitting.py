from pathlib import Path

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import lfilter

import vharmony as vh
from vharmony.inference.diagnostics import compute_mcse, diagnose_draws, estimate_pareto_k
from vharmony.inference.trees import restore_model

MODEL_CLASSES = [vh.Mixture, vh.HMM]


@pytest.fixture(scope="module")
def finnish():
    return vh.read("finnish")


def compute_means(tree, name="emissions"):
    return tree["posterior"][name].mean(("chain", "draw"))


def test_table_17_of_the_thesis(data):
    corpus = vh.read(data / "corpora/fin-matthew.tsv", language="fin", count="tokens", long_vowels="split")
    table = [[0.36, 0.28, 0.26, 0.08, 0.03, 0, 0, 0], [0, 0.16, 0.22, 0, 0, 0.32, 0.15, 0.15]]
    assert compute_means(vh.fit(vh.Mixture(corpus))).sel(vowel=list("äeiyöauo")).values == pytest.approx(
        np.array(table), abs=0.05
    )


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_a_seed_repeats_and_every_seed_finds_the_front_state_first(finnish, model_class):
    trees = [vh.fit(model_class(finnish), seed=seed) for seed in (0, 0, 1, 2, 3, 4)]
    xr.testing.assert_equal(trees[0], trees[1])
    assert not trees[0]["posterior"].equals(trees[2]["posterior"])
    for tree in trees:
        assert vh.summarise(tree).converged
        assert compute_means(tree).sel(vowel="ä")[0] > 0.2 > 0.02 > compute_means(tree).sel(vowel="ä")[1]


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_four_states_rank_turkish_vowels_by_backness_and_rounding(data, model_class):
    model = model_class(vh.read(data / "corpora/tur.tsv", language="tur"), 4)
    points = [compute_means(vh.fit(model, "em", seed=seed)) for seed in range(3)]
    assert list(points[0].sel(vowel=list("iüıu")).argmax("state").values) == [0, 1, 2, 3]
    assert all(np.allclose(point, points[0], atol=0.002) for point in points)


def test_auto_extends_a_short_run_and_reports_an_exhausted_budget(finnish):
    summary = vh.summarise(vh.fit(vh.Mixture(finnish), draws=20))
    assert summary.converged
    assert summary.draws > 100
    exhausted = vh.summarise(vh.fit(vh.Mixture(finnish), draws=20, budget=0))
    assert not exhausted.converged
    assert "budget" in exhausted.doubts[0]


def test_auto_converges_under_a_very_sparse_prior(finnish):
    assert vh.summarise(vh.fit(vh.Mixture(finnish, prior=0.04))).converged


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_em_increases_the_likelihood_and_laplace_is_accurate_on_a_large_corpus(model_class):
    small = model_class(vh.read("finnish"))
    model = model_class(small.simulate(vh.fit(small), lengths=[4] * 30_000))
    log_likelihoods = [
        vh.summarise(vh.fit(model, "em", restarts=3, iterations=n)).log_likelihood for n in (1, 2, 10)
    ]
    point, normal, exact = (vh.fit(model, scheme) for scheme in ("em", "laplace", "auto"))
    assert (
        log_likelihoods[0]
        < log_likelihoods[1]
        < log_likelihoods[2]
        <= vh.summarise(point).log_likelihood + 1e-6
    )
    assert point["posterior"].sizes["draw"] == point["posterior"].sizes["chain"] == 1
    sd = exact["posterior"]["emissions"].std(("chain", "draw"))
    assert abs((compute_means(normal) - compute_means(exact)) / sd).max() < 0.5
    summary = vh.summarise(normal)
    assert (summary.exact, summary.max_rhat, summary.min_ess) == (False, None, None)
    assert summary.pareto_k < 0.7
    assert vh.summarise(vh.fit(model, "laplace", chains=1, draws=1)).converged is None


def test_a_users_scheme_is_aligned_and_checked(finnish):
    import arviz as az

    def sample_with_switching(model, chains, draws, seed):
        posterior = vh.fit(model, chains=chains, draws=draws, seed=seed)["posterior"]
        arrays = {name: posterior[name].values.copy() for name in model.dims}
        for array in arrays.values():
            array[::2] = array[::2, :, ::-1]
        return az.from_dict({"posterior": arrays, "sample_stats": {"mine": np.ones((chains, draws))}})

    def sample_prior(model, chains, draws, seed):
        points = [model.draw_prior(index) for index in range(40)]
        return az.from_dict({"posterior": {n: np.array([[p[n] for p in points]]) for n in model.dims}})

    model = vh.Mixture(finnish)
    tree = vh.fit(model, sample_with_switching)
    assert np.array_equal(tree["posterior"]["emissions"], vh.fit(model)["posterior"]["emissions"])
    assert (vh.summarise(tree).scheme, vh.summarise(tree).converged) == ("sample_with_switching", True)
    assert "mine" in tree["sample_stats"]
    assert not vh.summarise(vh.fit(model, sample_prior)).converged
    with pytest.raises(vh.InputError, match="DataTree"):
        vh.fit(model, lambda *_: None)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"scheme": "forward-backward"}, "Choose from: auto, collapsed-gibbs"),
        ({"chains": 0}, "chains must be"),
        ({"seed": -1}, "seed must be"),
        ({"draws": 10**9}, "limit"),
        ({"scheme": "blocked-gibbs", "tune": 10**12}, "limit"),
        ({"scheme": "em", "restarts": 10**9}, "limit"),
        ({"budget": float("nan")}, "budget must be"),
        ({"tune": 5}, "no option 'tune'"),
    ],
)
def test_invalid_arguments_raise(finnish, arguments, message):
    with pytest.raises(vh.InputError, match=message):
        vh.fit(vh.Mixture(finnish), **arguments)


def test_collapsed_gibbs_rejects_counts_above_its_limit():
    corpus = vh.Corpus.from_patterns("ae", [(0, 0), (0, 1)], [10**9, 5])
    with pytest.raises(vh.InputError, match="blocked-gibbs"):
        vh.fit(vh.Mixture(corpus), "collapsed-gibbs")


@given(st.integers(2, 4), st.integers(8, 200), st.integers(0, 999), st.floats(-0.9, 1))
def test_diagnostics_equal_arvizs_defaults(chains, draws, seed, autocorrelation):
    from arviz_stats.base import array_stats

    theta = lfilter(
        [1], [1, -autocorrelation], np.random.default_rng(seed).normal(size=(chains, draws, 3)), 1
    ).round(1)
    diagnostics, axes = diagnose_draws(theta), {"chain_axis": 0, "draw_axis": 1}
    assert diagnostics.rhat == pytest.approx(array_stats.rhat(theta, **axes))
    assert compute_mcse(np.moveaxis(theta, 2, 0)) == pytest.approx(array_stats.mcse(theta, **axes))
    assert diagnostics.ess_bulk == pytest.approx(array_stats.ess(theta, **axes))
    assert diagnostics.ess_tail == pytest.approx(array_stats.ess(theta, method="tail", prob=0.89, **axes))


@pytest.mark.parametrize("shape", [0.2, 0.9])
def test_pareto_k_is_the_shape_of_the_weights_upper_tail(shape):
    log_weights = shape * np.random.default_rng(0).standard_exponential(100_000)
    assert estimate_pareto_k(log_weights) == pytest.approx(shape, abs=0.12)


def test_a_saved_fit_round_trips_and_arviz_reads_it(finnish, tmp_path):
    import arviz as az
    import matplotlib

    matplotlib.use("agg")
    model = vh.HMM(finnish, prior={"emissions": 2})
    tree = vh.fit(model, "forward-backward", draws=50, chains=2)
    for _ in range(2):
        vh.save(tree, tmp_path / "fit.nc")
        loaded = vh.load(tmp_path / "fit.nc")
    xr.testing.assert_identical(loaded, tree)
    restored = restore_model(loaded)
    assert (restored.corpus.patterns, restored.corpus.vowels) == (finnish.patterns, finnish.vowels)
    assert np.all(restored.prior["emissions"] == 2)
    table, summary = az.summary(loaded, round_to="none"), vh.summarise(tree)
    assert (table.r_hat.max(), table.ess_tail.min()) == pytest.approx(
        (summary.max_rhat, summary.min_ess_tail)
    )
    assert az.plot_trace_dist(loaded, var_names="transitions").viz["figure"].item().axes
    assert az.plot_rank(loaded, var_names="initial").viz["figure"].item().axes


def test_format_version_1_opens():
    tree = vh.load(Path(__file__).parents[1] / "fixtures/fit-format-1.nc")
    summary, model = vh.summarise(tree), restore_model(tree)
    assert (tree.attrs["format_version"], summary.scheme, summary.seed) == (1, "forward-backward", 7)
    assert (model.name, model.corpus.options["language"]) == ("hmm", "fin")
    assert [model.corpus.names[v] for v in model.corpus.patterns[-1]] == ["ö", "y", "ä"]
    assert len(summary.estimates) == 22


def test_other_files_are_refused(tmp_path):
    (tmp_path / "words.nc").write_text("talo")
    xr.DataTree(xr.Dataset(attrs={"format_version": 99})).to_netcdf(tmp_path / "future.nc")
    for name, message in [("words.nc", "netCDF"), ("future.nc", "newer"), ("none.nc", "no file")]:
        with pytest.raises(vh.InputError, match=message):
            vh.load(tmp_path / name)


def test_em_reports_a_local_optimum():
    model = vh.HMM(vh.read("turkish"), 4)
    summaries = [vh.summarise(vh.fit(model, "em", restarts=1, seed=seed)) for seed in range(8)]
    best = max(summary.log_likelihood for summary in summaries)
    assert {(summary.log_likelihood > best - 5, summary.converged) for summary in summaries} == {
        (True, True),
        (False, False),
    }


def test_a_sliced_or_mismatched_fit_is_rejected(finnish):
    tree = vh.fit(vh.Mixture(finnish))
    with pytest.raises(vh.InputError, match="whole result"):
        vh.summarise(tree.isel(draw=slice(5), missing_dims="ignore"))
    with pytest.raises(vh.InputError, match="are for the vowels"):
        vh.Mixture(vh.read("turkish")).score(tree)


def test_a_saved_fit_does_not_contain_the_home_directory(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    (tmp_path / "words.txt").write_text("talo\nkala\npöytä\nkylä\n", "utf-8")
    vh.save(vh.fit(vh.Mixture(vh.read(tmp_path / "words.txt")), "em"), tmp_path / "fit.nc")
    assert tmp_path.name.encode() not in (tmp_path / "fit.nc").read_bytes()
    assert Path(restore_model(vh.load(tmp_path / "fit.nc")).corpus.options["source"]) == Path("~/words.txt")
