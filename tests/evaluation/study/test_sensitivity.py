import numpy as np
import pytest
from scipy.stats import beta

import vharmony as vh
from vharmony.evaluation.study.power_scaling import compute_power_scaling
from vharmony.study import sensitivity


def test_each_variant_changes_what_it_names(harmonic, tokens):
    study = sensitivity(harmonic, jobs=1)
    words = dict(zip(study["variant"].values, study["words"].values, strict=True))
    assert words["as read"] == 400
    assert words["with monosyllables"] == 402
    assert words["tokens"] == sum(tokens.values()) - 49
    assert "aa" in study["division"].sel(variant="long vowels distinct").item()
    assert study["distance"].sel(variant="long vowels split") > 0.05  # a and ä gain
    weak, baseline, strong = study["contrast"].sel(variant=["prior × 0.25", "as read", "prior × 4"]).values
    assert weak > baseline > strong
    assert "no variant changes it" in study.attrs["findings"]


def test_power_scaling_of_a_flat_prior_matches_the_conjugate_posterior(conjugate):
    corpus = vh.Corpus.from_patterns("aiy", [(0, 1)], [500])
    model = vh.Mixture(corpus, 1)
    study = compute_power_scaling(vh.fit(model, conjugate(), draws=10_000), model)
    assert study["warning"].astype(bool).values.tolist() == [False, False, True]

    # The unseen vowel is Beta(c, 1000 + 2c) under the power c. Its survival function moves most.
    grid = np.linspace(0, 0.012, 5000)
    before, after = (beta(power, 1000 + 2 * power).sf(grid) for power in (1, 1.01))
    middle = (before + after) / 2
    divergence = (before * np.log2(before / middle) + after * np.log2(after / middle)).sum()
    exact = np.sqrt(divergence / (before + after).sum()) / np.log2(1.01)
    assert float(study["prior_sensitivity"][2]) == pytest.approx(exact, rel=0.1)


def test_a_corpus_without_words_varies_only_the_prior(harmonic):
    study = sensitivity(vh.Corpus(harmonic.vowels, harmonic.patterns, harmonic.counts), jobs=1)
    assert study["variant"].values.tolist() == ["as read", "prior × 0.25", "prior × 4"]
    assert "no words" in study.attrs["findings"]
