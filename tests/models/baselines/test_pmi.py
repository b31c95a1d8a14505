import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from vharmony.datasets.vowels import Vowel
from vharmony.models.baselines.pmi import PMILearner
from vharmony.models.baselines.pmi.partition import run_two_means
from vharmony.models.baselines.pmi.scoring import count_cooccurrences

WORDS = st.lists(st.text("aeiou", min_size=2, max_size=6), min_size=1, max_size=12)


def build_corpus(words, create_vowel=Vowel.from_ipa):
    """Return the corpus whose vowel tiers are the strings `words`."""
    names = sorted(set("".join(words)))
    return vh.Corpus.from_patterns(
        list(map(create_vowel, names)), [list(map(names.index, word)) for word in words]
    )


def describe_systems(result):
    """Return (feature, first class, second class, neutral vowels) for each system."""
    return [
        (system.feature, *("".join(sorted(part)) for part in (*system.classes, system.neutral)))
        for system in result.systems
    ]


def generate_harmonic_pairs(*classes):
    """Return 20 copies of every ordered pair of vowels that share one of `classes`."""
    return ["".join(pair) for vowels in classes for pair in itertools.product(vowels, repeat=2)] * 20


def test_counts_and_scores_match_the_posters_example():
    corpus = vh.Corpus.from_words(["kababesisata"], vowels="a e i")
    order = [corpus.names.index(name) for name in "aei"]
    pairs = count_cooccurrences(corpus, "adjacent")
    assert pairs[np.ix_(order, order)].tolist() == [[2, 0, 1], [1, 0, 0], [0, 1, 0]]
    assert corpus.count_vowels()[order].tolist() == [4, 1, 1]
    first = vh.pmi(corpus, "poster").rounds[0]
    assert first.threshold == pytest.approx(0.5 / 3)
    np.testing.assert_allclose(
        first.scores, [[2 / (4 * 4 / 6), 0, 1 / (4 / 6)], [1 / (4 / 6), 0, 0], [0, 6, 0]]
    )


@given(WORDS)
def test_counting_schemes_equal_their_definitions(words):
    corpus = build_corpus(words)
    windows = [word[max(0, i - 1) : i + 2] for word in words for i in range(len(word))]
    expected = {
        "adjacent": Counter((x, y) for word in words for y, x in itertools.pairwise(word)),
        "symmetric": Counter(
            pair for word in words for tier in (word, word[::-1]) for pair in itertools.pairwise(tier)
        ),
        "local": Counter(pair for window in windows for pair in itertools.permutations(window, 2)),
        "all-pairs": Counter(pair for word in words for pair in itertools.permutations(word, 2)),
    }
    for counting, counts in expected.items():
        table = [[counts[x, y] for y in corpus.names] for x in corpus.names]
        assert count_cooccurrences(corpus, counting).tolist() == table


@given(WORDS, st.sampled_from(["default", "poster", "code"]))
def test_online_learning_in_reverse_order_equals_batch_learning(words, preset):
    learner = PMILearner(preset)
    for word in reversed(words):
        learner.observe(build_corpus([word]))
    online, batch = learner.result(), vh.pmi(build_corpus(words), preset)
    assert online.systems == batch.systems
    np.testing.assert_array_equal(online.rounds[0].scores, batch.rounds[0].scores)


def test_two_means_finds_the_minimum_cost_partition():
    rows = np.random.default_rng(0).normal(size=(7, 5)) + 2 * (np.arange(7) % 2)[:, None]
    points = rows / rows.std(0)

    def compute_cost(mask):
        return sum(((part - part.mean(0)) ** 2).sum() for part in (points[mask], points[~mask]))

    masks = [np.array([True, *rest]) for rest in itertools.product([True, False], repeat=6) if not all(rest)]
    assert run_two_means(rows).tolist() == min(masks, key=compute_cost).tolist()


def test_rounding_is_found_after_collapsing_backness():
    words = generate_harmonic_pairs("ei", "ey", "aɯ", "au")
    assert describe_systems(vh.pmi(build_corpus(words))) == [
        ("backness", "eiy", "auɯ", ""),
        ("rounding", "iɯ", "uy", "ae"),
    ]


def test_feature_partitions_recover_two_harmonies_where_two_means_fails():
    # As in Khalkha, rounding leaves o so far from the other +ATR vowels that 2-means separates them.
    words = generate_harmonic_pairs("aʊi", "eui", "ɔi", "oi") + ["ɔʊ", "ɔʊ", "ɔɔ", "oo", "oo", "aa"] * 20
    assert not vh.pmi(build_corpus(words), division="2-means").systems
    assert describe_systems(vh.pmi(build_corpus(words))) == [
        ("atr", "eou", "aɔʊ", "i"),
        ("rounding", "ae", "oɔ", "iuʊ"),
    ]


def test_vowels_that_only_copy_themselves_fit_no_feature():
    assert not vh.pmi(
        build_corpus(generate_harmonic_pairs("aeiou") + [vowel * 2 for vowel in "aeiou"] * 500)
    ).systems


def test_the_guard_rejects_a_few_umlauts():
    corpus = build_corpus(generate_harmonic_pairs("aoei") * 10 + generate_harmonic_pairs("øyei"))
    assert "would mix the classes" in vh.pmi(corpus).rounds[0].rejection
    assert vh.pmi(corpus, guard=False).systems


def test_unnatural_classes_are_rejected_only_by_the_feature_check():
    words = generate_harmonic_pairs("io", "eu")
    assert vh.pmi(build_corpus(words)).rounds[0].rejection == "no feature separates the classes"
    assert describe_systems(vh.pmi(build_corpus(words), "code")) == [(None, "eu", "io", "")]
    assert describe_systems(vh.pmi(build_corpus(words, Vowel))) == [(None, "eu", "io", "")]


def test_the_guard_rejects_a_system_with_low_token_coverage():
    corpus = build_corpus(generate_harmonic_pairs("ai", "au") + ["aa"] * 400)
    assert not vh.pmi(corpus).systems
    assert describe_systems(vh.pmi(corpus, guard=False)) == [("backness", "i", "u", "a")]


def test_the_guard_rejects_two_vowels_of_many():
    words = [word for word in generate_harmonic_pairs("aeiouəɪ") if set(word) != set("əɪ")] + [
        "əə",
        "ɪɪ",
    ] * 100
    words += [first + second for first in "əɪ" for second in "aeiou"] * 100
    assert "a third of the different vowels" in vh.pmi(build_corpus(words)).rounds[0].rejection
    assert len(vh.pmi(build_corpus(words), guard=False).systems) == 1


def test_batches_are_merged_by_ipa_value():
    learner = PMILearner().observe(["эки", "эрги"], language="tyv").observe(["кежик"], language="tyv")
    assert learner.pair_counts.tolist() == [[0, 3], [3, 0]]


def test_the_guard_drops_a_very_rare_vowel():
    result = vh.pmi(build_corpus([*generate_harmonic_pairs("ie", "uo") * 5, "øø"]))
    assert (result.dropped, describe_systems(result)) == (("ø",), [("backness", "ei", "ou", "")])


def test_the_guard_rejects_a_system_from_eight_words():
    corpus = build_corpus(["ie", "ei", "ii", "ee", "uo", "ou", "uu", "oo"])
    assert (len(vh.pmi(corpus).systems), len(vh.pmi(corpus, guard=False).systems)) == (0, 1)


def test_finnish_has_a_system_and_the_disharmonic_samples_have_none():
    assert describe_systems(vh.pmi(vh.read("finnish"))) == FINNISH
    assert not any(vh.pmi(name).systems for name in ("english", "indonesian", "german"))


def test_drop_rare_drops_a_rare_self_associated_vowel():
    corpus = build_corpus([*generate_harmonic_pairs("aiu"), "oo", "oa"])
    assert vh.pmi(corpus, "code", drop_rare=True).dropped == ("o",)
    assert vh.pmi(corpus, "code").dropped == ()


@pytest.mark.parametrize(
    "options",
    [{"preset": "x"}, {"counting": "x"}, {"normalisation": "x"}, {"threshold": 0}, {"scoring": "x"}],
)
def test_invalid_options_raise_input_error(options):
    with pytest.raises(vh.InputError, match=next(iter(options))):
        vh.pmi(build_corpus(["ai"]), **options)


FINNISH = [("backness", "yäö", "aou", "ei")]
TURKISH = ("backness", "eiöü", "aouı", "")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fin", FINNISH),
        ("fin-matthew", FINNISH),
        ("tur", [TURKISH, ("rounding", "iı", "ouöü", "ae")]),
        ("khk", [("atr", "эүө", "аоуы", "и"), ("rounding", "аэ", "оө", "иуыү")]),
        ("deu", []),
        ("eng", []),
        ("ind", []),
    ],
)
def test_systems_of_the_development_corpora(data, name, expected):
    assert describe_systems(vh.pmi(vh.read(data / "corpora" / f"{name}.tsv", language=name[:3]))) == expected


@pytest.mark.parametrize("has_language", [True, False])
def test_systems_are_found_in_unsegmented_text(data, tmp_path, has_language):
    results = {}
    for name in ("fin-mark", "tur-pud"):
        text = (data / "text" / f"{name}.txt").read_text("utf-8")
        (tmp_path / "run.txt").write_text(text.replace(" ", ""), "utf-8")
        corpus = vh.read(tmp_path / "run.txt", language=name[:3] if has_language else None, unsegmented=True)
        results[name] = describe_systems(vh.pmi(corpus))
    assert results["fin-mark"] == FINNISH
    assert results["tur-pud"] == [TURKISH, ("rounding", "iı", "uü", "aeoö")]


def test_the_code_preset_reproduces_the_authors_result_for_german():
    words = [word for word in pytest.importorskip("wordfreq").top_n_list("de", 20_000) if word.isalpha()]
    corpus = build_corpus(
        ["".join(letter for letter in word if letter in "aeiouäöü") for word in words], Vowel
    )
    assert describe_systems(vh.pmi(corpus, "code")) == [(None, "ao", "äöü", "eiu")]
