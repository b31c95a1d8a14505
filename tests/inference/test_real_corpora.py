"""`auto` on every development corpus."""

import numpy as np
import pytest

import vharmony as vh

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def corpora(data):
    tables = [path for path in sorted(data.glob("corpora/*.tsv")) if path.stem != "inventories"]
    from_tables = [vh.read(path, language=path.stem[:3]) for path in tables]
    return from_tables + [vh.read(path) for path in sorted(data.glob("typology/*.txt"))]


@pytest.mark.parametrize("model_class", [vh.Mixture, vh.HMM])
def test_twenty_seeds_converge_with_one_main_mode(corpora, model_class):
    failures = []
    for corpus in corpora:
        summaries = [vh.summarise(vh.fit(model_class(corpus), seed=seed)) for seed in range(20)]
        failures += [
            (corpus.name, summary.seed, summary.doubts) for summary in summaries if not summary.converged
        ]
        mode_densities, log_likelihoods = np.array(
            [(summary.peaks[0].log_density, summary.log_likelihood) for summary in summaries]
        ).T
        if np.ptp(mode_densities) > 0.5 or np.ptp(log_likelihoods) > 2:
            failures.append((corpus.name, np.ptp(mode_densities), np.ptp(log_likelihoods)))
    assert not failures


@pytest.mark.parametrize("model_class", [vh.Mixture, vh.HMM])
def test_twenty_seeds_give_turkish_vowels_the_same_four_states(data, model_class):
    model = model_class(vh.read(data / "corpora/tur.tsv", language="tur"), 4)
    for seed in range(20):
        tree = vh.fit(model, seed=seed)
        means = tree["posterior"]["emissions"].mean(("chain", "draw"))
        assert vh.summarise(tree).converged
        assert list(means.sel(vowel=list("iüıu")).argmax("state").values) == [0, 1, 2, 3]
