import itertools
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vharmony import Corpus, InputError, read
from vharmony.datasets.vowels import Vowel
from vharmony.models.baselines.vhc import vhc


def build_corpus(words, vowels="aiuä"):
    """Return the corpus whose vowel tiers are the strings `words`."""
    return Corpus.from_patterns(list(vowels), [[vowels.index(vowel) for vowel in word] for word in words])


# Ten vowels in polysyllables: ä 3, i 3, and a, u 4. So h(2) = .36 + .49 - .09 and h(3) = .216 + .343 - .027.
WORKED_EXAMPLE = build_corpus(["ää", "aiu", "äau", "ii", "a"])


def test_values_match_a_manual_calculation():
    result = vhc(WORKED_EXAMPLE, "ä/i/au")
    assert (result.words, result.mean_length, result.harmonic) == (4, 2.5, 75)
    assert result.threshold == pytest.approx((76 + 53.2) / 2)
    assert result.index == pytest.approx(75 - 64.6)
    assert result.frequencies == {"a": 2, "i": 3, "u": 2, "ä": 3}
    assert list(result.disharmonic) == ["ä a u"]
    # The initial pairs ää, ai, äa, ii contain ä 3, i 3 and a 2 times: only äa is disharmonic.
    assert result.first_two.harmonic == 75
    assert result.first_two.threshold == pytest.approx(100 * (1 - 2 * 3 / 8 * 2 / 8))


def test_the_two_thresholds_differ_when_word_lengths_vary():
    result = vhc(build_corpus(["aa", "ääaä"], "aä"), "ä/-/a")
    assert result.threshold == pytest.approx(25)
    assert result.exact_threshold == pytest.approx((50 + 12.5) / 2)


def test_neutral_syllables_false_deletes_neutral_vowels():
    result = vhc(WORKED_EXAMPLE, "ä/i/au", neutral_syllables=False)
    assert result.words == 3
    assert result.exact_threshold == pytest.approx(100 * (2 * 25 / 49 + 91 / 343) / 3)


def test_neutral_words_false_counts_neutral_words_as_disharmonic():
    result = vhc(WORKED_EXAMPLE, "ä/i/au", neutral_words=False)
    assert result.harmonic == 50
    assert result.exact_threshold == pytest.approx((76 - 9 + 53.2 - 2.7) / 2)


@given(st.lists(st.text("aiä", min_size=2, max_size=4), min_size=1, max_size=8))
def test_exact_threshold_equals_enumeration(words):
    tokens = "".join(words)

    def compute_harmonic_probability(length):
        all_words = itertools.product("aiä", repeat=length)
        return sum(
            np.prod([tokens.count(vowel) / len(tokens) for vowel in word])
            for word in all_words
            if {"a", "ä"} - set(word)
        )

    result = vhc(build_corpus(words, "aiä"), "ä/i/a", resamples=0)
    assert result.exact_threshold == pytest.approx(
        100 * np.mean([compute_harmonic_probability(len(word)) for word in words])
    )


def test_interval_covers_zero_on_shuffled_vowels():
    rng = np.random.default_rng(0)
    results = []
    for _ in range(100):
        words = [rng.choice(4, length, p=[0.4, 0.2, 0.1, 0.3]) for length in rng.integers(2, 7, 300)]
        results.append(vhc(Corpus.from_patterns(list("aiuä"), words), "ä/i/au", resamples=300))
    assert np.mean([result.exact_index for result in results]) == pytest.approx(0, abs=0.7)
    assert 80 <= sum(low < 0 < high for low, high in (result.exact_interval for result in results)) <= 97


def test_more_forms_of_the_same_stems_do_not_narrow_the_interval():
    stems = [word for word in read("finnish").words if len(word) > 5]
    one_form_interval, five_form_interval = (
        vhc(
            read([stem + suffix for stem in stems for suffix in suffixes], language="fin"), "backness"
        ).exact_interval
        for suffixes in ("n", "nstlk")
    )
    assert five_form_interval == pytest.approx(one_form_interval, abs=0.5)


def test_conditioned_harmony_skips_neutrals_and_other_targets():
    corpus = build_corpus(["ouu", "oeu", "aıı", "oı", "oa"], "aeıou")
    pairs = vhc(corpus, "aı/e/ou", targets="ıu").conditioned
    # ou uu ou aı ıı oı: three rounded targets of six, so that any trigger agrees half the time.
    assert (pairs.pairs, pairs.threshold) == (6, 50)
    assert pairs.harmonic == pytest.approx(500 / 6)
    assert vhc(corpus, "aı/e/ou", triggers="o", targets="ıu").conditioned.pairs == 3


def test_conditioned_harmony_with_one_trigger_or_one_target_has_a_non_degenerate_threshold():
    corpus = build_corpus(["ou"] * 9 + ["oı"] + ["aı"] * 30, "aıou")
    one_trigger = vhc(corpus, "aı/ou", triggers="o", targets="ıu").conditioned
    assert (one_trigger.harmonic, one_trigger.threshold) == pytest.approx((90, 100 * 9 / 40))
    one_target = vhc(corpus, "aı/ou", targets="u").conditioned
    assert (one_target.harmonic, one_target.threshold) == pytest.approx((100, 100 * 10 / 40))
    with pytest.raises(InputError, match="nothing to compare"):
        vhc(corpus, "aı/ou", triggers="o", targets="u")
    with pytest.raises(InputError, match="nothing to compare"):
        vhc(build_corpus(["ou", "oı"], "ıou"), "ı/ou", triggers="o")


@pytest.mark.parametrize(
    "classes",
    [
        "Ä/I/AU",
        " ä / i / a, u",
        unicodedata.normalize("NFD", "ä/i/au"),
        [["ä"], ["i"], ["a", "u"]],
        "äö/i/au",
    ],
)
def test_equivalent_class_notations_give_the_same_partition(classes):
    result = vhc(WORKED_EXAMPLE, classes)
    assert (result.classes, result.neutral) == ((("ä",), ("a", "u")), ("i",))


def test_classes_accept_multi_character_names_and_ipa_values():
    vowels = [Vowel("ai"), Vowel("a"), Vowel("ɛ̃"), Vowel("ö", "ø")]
    result = vhc(Corpus.from_patterns(vowels, [[0, 1], [2, 3]]), "ɛ̃ø/ai a")
    assert result.classes == (("ɛ̃", "ö"), ("ai", "a"))


@pytest.mark.parametrize(
    ("classes", "options", "message"),
    [
        ("äa/i/au", {}, "overlap: a"),
        ("ä/i/a", {}, "miss u"),
        ("äiau", {}, "Cannot read"),
        ("-/i/äau", {}, "holds no vowel"),
        ("ä/i/au", {"targets": "i"}, "targets include i"),
        ("ä/i/au", {"triggers": "u"}, "No target follows"),
    ],
)
def test_invalid_classes_raise_input_error(classes, options, message):
    with pytest.raises(InputError, match=message):
        vhc(WORKED_EXAMPLE, classes, **options)


def test_an_unlisted_long_vowel_joins_the_class_of_its_short_vowel():
    corpus = Corpus.from_words(["määrä", "saari", "kiire"], language="fin", long_vowels="distinct")
    assert vhc(corpus, "ä/ie/a").classes == (("ä", "ää"), ("aa",))
    assert vhc(corpus, "ä ii/i e/a").classes == (("ii", "ä", "ää"), ("aa",))


@pytest.mark.parametrize(
    ("language", "classes", "expected"),
    [("fi", "äöy/ie/aou", (96.88, 62.96, 64.49)), ("id", "iu/a/eo", (63.87, 61.85, 63.38))],
)
def test_values_of_an_independent_implementation_on_wordfreq(language, classes, expected):
    frequent_words = pytest.importorskip("wordfreq").top_n_list(language, 30_000)
    words, vowels = [word for word in frequent_words if word.isalpha()][:20_000], classes.replace("/", "")
    result = vhc(
        build_corpus([[vowel for vowel in word if vowel in vowels] for word in words], vowels),
        classes,
        resamples=0,
    )
    assert (result.harmonic, result.threshold, result.exact_threshold) == pytest.approx(expected, abs=0.005)


def test_a_corpus_of_monosyllables_raises_input_error():
    with pytest.raises(InputError, match="two vowels"):
        vhc(build_corpus(["a", "ä"], "aä"), "ä/a")


def test_shuffled_turkish_has_an_exact_index_of_zero_but_a_positive_index(data):
    corpus = read(data / "corpora" / "tur.tsv", language="tur")
    words = [corpus.patterns[pattern] for pattern in corpus.word_patterns]
    tokens = np.random.default_rng(0).permutation(np.concatenate(words))
    shuffled = Corpus.from_patterns(
        corpus.vowels, np.split(tokens, np.cumsum([len(word) for word in words])[:-1])
    )
    result = vhc(shuffled, "ieüö/-/ıauo")
    assert result.exact_index == pytest.approx(0, abs=0.6)
    assert result.index > 3
