import random

import pytest

import vharmony as vh
from tests.datasets.helpers import get_tiers


def generate_words(nuclei, endings=("",)):
    """Return 300 words of three syllables from `nuclei`, each with one of `endings`."""
    rng = random.Random(0)
    stems = (
        "".join(rng.choice("ptkmnls") + rng.choice(nuclei.split()) for _ in range(3)) for _ in range(300)
    )
    return [stem + rng.choice(endings) for stem in stems]


@pytest.mark.parametrize(
    ("nuclei", "pairs"),
    [("a o u i ae oe ue", "ae=… oe=… ue=…"), ("a e i o u eo eu", "eo=… eu=…"), ("a e i o ou", "ou=…")],
)
def test_possible_digraphs_require_a_declaration(nuclei, pairs):
    with pytest.raises(vh.InputError, match=f"--vowels 'a e i o u {pairs}'"):
        vh.read(generate_words(nuclei))
    assert vh.read(generate_words(nuclei), vowels="a e i o u").names == tuple("aeiou")


@pytest.mark.parametrize(("nuclei", "endings"), [("a e i o u ai au", [""]), ("a e i o u", ["a", "la"])])
def test_diphthongs_and_suffixes_are_not_digraphs(nuclei, endings):
    assert vh.read(generate_words(nuclei, endings)).names == tuple("aeiou")


def test_declared_digraph_is_a_distinct_vowel():
    word_tiers = get_tiers(vh.read(["taeko", "lohmo", "kaimi"], vowels="a i o ae oh ai"))
    assert word_tiers == {"taeko": "ae o", "lohmo": "oh o", "kaimi": "a i"}
