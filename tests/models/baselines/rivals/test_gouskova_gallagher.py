import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize_scalar
from scipy.stats import chisquare

from vharmony import GouskovaGallagher, InputError
from vharmony.models.baselines.alternation.inventory import Inventory
from vharmony.models.baselines.rivals.gouskova_gallagher import find_projections
from vharmony.models.baselines.rivals.induction import Induction
from vharmony.models.baselines.rivals.phonotactics import (
    Constraint,
    build_ngram_indicator,
    count_ngrams,
    sample_strings,
)

FEATURES = {
    "a": {"syl": 1, "back": 1, "hi": -1},
    "e": {"syl": 1, "back": -1, "hi": -1},
    "i": {"syl": 1, "back": -1, "hi": 1},
    "t": {"syl": -1},
}
INVENTORY = Inventory(FEATURES)
ALL_SEGMENTS = INVENTORY.select_class({})


@given(
    st.lists(st.text("aeit", min_size=1, max_size=6), min_size=1, max_size=5),
    st.lists(st.sets(st.sampled_from("aeit"), min_size=1), min_size=1, max_size=3),
    st.sets(st.sampled_from("aeit"), min_size=1),
)
def test_violations_are_the_matching_windows_of_the_projection(words, slots, tier):
    projected = [[segment for segment in word if segment in tier] for word in words]
    expected = [
        sum(
            "".join(projection).startswith(gram, i)
            for i in range(6)
            for gram in map("".join, product(*slots))
        )
        for projection in projected
    ]
    counts = count_ngrams(INVENTORY.encode_forms(words), INVENTORY.to_mask(tier), len(slots))
    assert (counts @ build_ngram_indicator([INVENTORY.to_mask(slot) for slot in slots])).tolist() == expected


def test_strings_are_drawn_with_their_enumerated_probabilities():
    rng = np.random.default_rng(0)
    penalties = {order: rng.uniform(0, 1, (len(INVENTORY),) * order) for order in (1, 2, 3)}
    penalties[1][0], penalties[3][:, 0] = (
        0,
        0,
    )  # no constraint matches a lone or medial boundary

    def compute_weight(word):
        padded = INVENTORY.encode_forms([word]).tolist()
        grams = (tuple(padded[i : i + n]) for n in penalties for i in range(len(padded) - n + 1))
        return np.exp(-sum(penalties[len(gram)][gram] for gram in grams))

    words = list(product("aeit", repeat=3))
    sample_counts = Counter(
        INVENTORY.decode_forms(sample_strings(penalties, ALL_SEGMENTS, np.full(20_000, 3), rng))
    )
    weights = np.array([compute_weight(word) for word in words])
    assert chisquare([sample_counts[word] for word in words], 20_000 * weights / weights.sum()).pvalue > 0.001


@pytest.mark.parametrize(("threshold", "rule_count"), [(0.9, 1), (1.1, 0)])
def test_a_constraint_requires_min_gain_and_gets_its_maximum_likelihood_weight(threshold, rule_count):
    """Only t is rare, so the gain and the weight of *[-syl] follow from a binomial likelihood."""
    words = list(product("aei", repeat=3)) * 30 + list(product("t", "aei", "aei")) * 10
    observed = 90
    token_count = 3 * len(words)
    optimum = minimize_scalar(
        lambda w: w * observed + token_count * np.log((3 + np.exp(-w)) / 4), bounds=(0, 9)
    )
    induction = Induction(INVENTORY.encode_forms(words), INVENTORY, [{}], np.random.default_rng(0))
    rules = [
        rule for rule in induction.induce_constraints(-optimum.fun * threshold, 1) if len(rule.slots) == 1
    ]
    assert [rule.slots for rule in rules] == [({"syl": -1},)] * rule_count
    assert [rule.weight for rule in rules] == pytest.approx([optimum.x] * rule_count, abs=0.15)


@pytest.mark.parametrize(
    ("slots", "members"),
    [
        (({"back": 1}, {}, {"back": -1, "hi": -1}), [("a", "e")]),
        (({"back": 1}, {}, {"hi": 1}), [("a", "e", "i")]),
        (({"back": 1}, {}, {"syl": -1}), []),
        (({"back": 1}, {}, None), []),
        (({"back": 1}, {"syl": -1}, {"back": -1}), []),
    ],
)
def test_only_a_trigram_across_any_segment_projects_its_smallest_class(slots, members):
    projections = find_projections([Constraint(slots, {}, 1)], INVENTORY, ALL_SEGMENTS)
    assert [INVENTORY.to_segments(INVENTORY.select_class(values)) for values in projections] == members


def test_harmony_is_learned_on_a_projection_and_holds_at_any_distance():
    rng = random.Random(0)

    def generate_pair(syllable_count):
        vowels = rng.choice(["ou", "øy"])
        stem = "".join(rng.choice("ptk") + rng.choice(vowels) for _ in range(syllable_count))
        return f"{stem}tU", f"{stem}t{vowels[1]}"

    learner = GouskovaGallagher().fit(generate_pair(rng.randint(1, 3)) for _ in range(300))
    assert learner.projections
    assert (learner.produce("kotktpU"), learner.produce("køtktpU")) == ("kotktpu", "køtktpy")


def test_a_non_positive_min_gain_raises_input_error():
    with pytest.raises(InputError, match="above 0"):
        GouskovaGallagher(min_gain=0)


def test_shona_gets_a_projection_of_its_non_low_vowels(shona_pairs):
    learner = GouskovaGallagher().fit(shona_pairs)
    inventory = learner.training.inventory
    projected = {
        "".join(inventory.to_segments(inventory.select_class(values))) for values in learner.projections
    }
    assert "Ieiou" in projected  # [-low], one of the four that its authors found on a larger list
    assert learner.accuracy() > 0.95
