import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh


@given(st.lists(st.lists(st.integers(0, 2), min_size=2, max_size=5), min_size=1, max_size=10))
def test_phi_is_the_correlation_of_indicators(words):
    result = vh.phi(vh.Corpus.from_patterns(list("aiu"), words))
    first, second = np.array([pair for word in words for pair in itertools.pairwise(word)]).T
    for x, y in itertools.product(range(3), repeat=2):
        is_defined = np.std(first == x) > 0 and np.std(second == y) > 0
        expected = np.corrcoef(first == x, second == y)[0, 1] if is_defined else np.nan
        assert result.phi[x, y] == pytest.approx(expected, nan_ok=True)


def test_a_corpus_without_pairs_raises_input_error():
    with pytest.raises(vh.InputError, match="two vowels"):
        vh.phi(vh.Corpus.from_patterns(list("ai"), [[0], [1]]))
