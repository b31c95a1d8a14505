import numpy as np
import pytest
from arviz_base import from_dict

import vharmony as vh


@pytest.fixture(autouse=True)
def temporary_cache(tmp_path, monkeypatch):
    monkeypatch.setattr("vharmony.evaluation.checkpoints.user_cache_path", lambda name: tmp_path / "cache")


@pytest.fixture(scope="session")
def tokens():
    """Invented words with perfect backness harmony, and their counts. Some have long vowels, or only one."""
    rng = np.random.default_rng(0)
    words = {"ka": 40, "ky": 9}
    while len(words) < 402:
        vowels = rng.choice([["a", "o", "u", "aa"], ["ä", "ö", "y", "ää"]])
        syllables = [rng.choice(list("ptkmnsl")) + rng.choice(vowels) for _ in range(rng.integers(2, 5))]
        words["".join(syllables)] = int(rng.integers(1, 5))
    return words


@pytest.fixture(scope="session")
def harmonic(tokens):
    return vh.Corpus.from_words(tokens, language="fin")


@pytest.fixture(scope="session")
def conjugate():
    """A factory of samplers of the unigram model. A sampler is exact if its `weight` is 1."""

    def build_sampler(weight=1.0):
        """Return a sampler that multiplies the vowel counts by `weight`."""

        def sample_posterior(model, chains, draws, seed):
            """Return independent draws of the Dirichlet posterior."""
            alpha = model.prior["emissions"][0] + weight * model.corpus.count_vowels()
            emissions = np.random.default_rng(seed).dirichlet(alpha, (chains, draws, 1))
            return from_dict({"posterior": {"weights": np.ones((chains, draws, 1)), "emissions": emissions}})

        return sample_posterior

    return build_sampler
