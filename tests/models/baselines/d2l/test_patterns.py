"""Synthetic languages, each a generator of (underlying, surface) pairs. D2L must predict held-out pairs."""

import random

import pytest

from vharmony import D2L


def generate_stem(rng, vowels, consonants="ptkbdmnslr"):
    """Return one to three random CV syllables, with an optional final consonant."""
    syllables = [rng.choice(consonants) + rng.choice(vowels) for _ in range(rng.randint(1, 3))]
    return "".join(syllables) + rng.choice(["", rng.choice(consonants)])


def find_last(form, segments, default=None):
    """Return the last segment of `form` that is in `segments`, or `default`."""
    return next((segment for segment in reversed(form) if segment in segments), default)


def generate_turkish_pair(rng):
    root = generate_stem(rng, "aeıioöuü", "ptkşyğmnlr")
    vowel = find_last(root, "aeıioöuü")
    low = "a" if vowel in "aıou" else "e"
    high = dict(zip("aeıioöuü", "ıiıiuüuü", strict=True))[vowel]
    stop = "t" if root[-1] in "ptkş" else "d"
    suffix, surface = rng.choice([("DA", stop + low), ("sHzDA", f"s{high}zd{low}"), ("lAr", f"l{low}r")])
    return f"{root}-{suffix}", root + surface


def generate_concrete_suffix_pair(rng):
    is_back = rng.random() < 0.5
    root = generate_stem(rng, "aɯou" if is_back else "eiøy")
    return root + "lar", root + ("lar" if is_back else "ler")


def generate_bidirectional_atr_pair(rng):
    vowels = rng.choice(["ieou", "ɪɛɔʊa"])
    prefix, suffix = rng.choice([("O", ""), ("", "I"), ("ObE", "I")])
    form = prefix + generate_stem(rng, vowels) + suffix
    return form, form.translate(str.maketrans("IEO", vowels[:3]))


def generate_underdot_atr_pair(rng):
    root = generate_stem(rng, "ieẹaọou")
    return "O" + root, ("ọ" if root[1] in "ẹaọ" else "o") + root


def generate_vowel_copy_pair(rng):
    root = generate_stem(rng, "ieaou") + "t"
    return root + "V", root + find_last(root, "ieaou")


def generate_two_feature_transparency_pair(rng):
    vowel = rng.choice("aeɔo")
    root = "t" + vowel + generate_stem(rng, vowel + "i")
    return root + "Ar", root + vowel + "r"


def generate_regressive_sibilant_pair(rng):
    root = generate_stem(rng, "ieao", "ptksʃzʒn")
    return "Si" + root, ("ʃi" if find_last(root[::-1], "sʃzʒ", "s") in "ʃʒ" else "si") + root


def generate_liquid_dissimilation_pair(rng):
    root = generate_stem(rng, "ieaou")
    return root + "uRi", root + ("uli" if find_last(root, "lr") == "r" else "uri")


def generate_nasal_assimilation_pair(rng):
    root = generate_stem(rng, "ieaou", "pbtdkg")
    return "iN" + root, "i" + dict(zip("pbtdkg", "mmnnŋŋ", strict=True))[root[0]] + root


LANGUAGES = [
    (generate_turkish_pair, 2),
    (generate_concrete_suffix_pair, 1),
    (generate_bidirectional_atr_pair, 2),
    (generate_underdot_atr_pair, 1),
    (generate_vowel_copy_pair, 1),
    (generate_two_feature_transparency_pair, 1),
    (generate_regressive_sibilant_pair, 1),
    (generate_liquid_dissimilation_pair, 1),
    (generate_nasal_assimilation_pair, 1),
]


@pytest.mark.parametrize(("generate_pair", "rule_count"), LANGUAGES)
@pytest.mark.parametrize("seed", range(3))
def test_held_out_pairs_have_no_errors(generate_pair, rule_count, seed):
    rng = random.Random(seed)
    learner = D2L().fit(generate_pair(rng) for _ in range(200))
    assert learner.exceptions(generate_pair(rng) for _ in range(200)) == ()
    assert len(learner.rules) == rule_count


def test_twenty_pairs_separate_the_prefix_rule_from_the_suffix_rule():
    rng = random.Random(0)
    learner = D2L().fit(generate_bidirectional_atr_pair(rng) for _ in range(20))
    assert learner.accuracy(generate_bidirectional_atr_pair(rng) for _ in range(100)) == 1


def test_y_is_a_consonant_only_where_the_data_show_it():
    swahili = ["pey", "yoy", "kuy", "yik", "moy", "tuy"]
    glide_learner = D2L().fit((f"{root}Ia", root + ("ea" if root[1] in "eo" else "ia")) for root in swahili)
    assert (glide_learner.produce("boyIa"), len(glide_learner.summary().notes)) == ("boyea", 1)
    finnish = {"kylA": "kylä", "talA": "tala", "tyttA": "tyttä", "kolA": "kola"}
    vowel_learner = D2L().fit(finnish)
    assert (vowel_learner.produce("salytA"), vowel_learner.summary().notes) == ("salytä", ())
