import math

import pytest

from vharmony import HayesLonde, InputError

STEM_COUNTS = {"BB": 8, "FF": 8, "FN": 4, "BN": 4}


@pytest.mark.parametrize(("transparent", "weights"), [(False, [5.53, 0.70]), (True, [0.01, 5.08])])
def test_weights_match_the_reference_values_on_finleys_design(finley_pairs, transparent, weights):
    learner = HayesLonde().fit(finley_pairs(transparent, **STEM_COUNTS))
    local, distal = (rule.weight for rule in learner.rules)
    assert [local, distal] == pytest.approx(weights, abs=0.01)
    assert learner.rules[1].neutral == ("ɛ",)
    # The incorrect suffix's additional violations, counted manually, for BB and FF, FN, and BN stems.
    margins = local + 2 * distal, local + distal, (distal - local) * (1 if transparent else -1)
    assert min(1 / (1 + math.exp(-margin)) for margin in margins) > 0.99
    assert learner.accuracy(finley_pairs(transparent, seed=1, **STEM_COUNTS)) == 1


@pytest.mark.parametrize(
    ("transparent", "stem_type", "accuracy"),
    [(True, "BB", 1), (True, "BN", 1), (True, "FF", 0.5), (True, "FN", 0.5), (False, "BN", 0.5)],
)
def test_the_literal_constraints_tie_on_some_stem_types(finley_pairs, transparent, stem_type, accuracy):
    learner = HayesLonde(literal=True).fit(finley_pairs(transparent, **STEM_COUNTS))
    assert learner.accuracy(finley_pairs(transparent, seed=1, **{stem_type: 5})) == accuracy


def test_the_neutral_option_overrides_the_inferred_vowels(finley_pairs):
    pairs = finley_pairs(**STEM_COUNTS)
    assert HayesLonde(neutral="ɛ").fit(pairs).rules == HayesLonde().fit(pairs).rules
    assert HayesLonde(neutral=[]).fit(pairs).accuracy() < 1
    with pytest.raises(InputError, match="neutral vowel a is not in the pairs"):
        HayesLonde(neutral="a").fit(pairs)
