import random
import re

import pytest

from vharmony.evaluation.replicate.belth_stimuli import CONSONANTS, VOWELS


@pytest.fixture(scope="session")
def finley_pairs():
    """A factory: `finley_pairs(BB=8, BN=4)` returns distinct CVCVC stems of those types, with -e or -o."""

    def generate_pairs(transparent=True, seed=0, **stem_counts):
        rng = random.Random(seed)
        pairs = {}
        for stem_type, count in stem_counts.items():
            target_count = len(pairs) + count
            suffix = "o" if stem_type == "BB" or (stem_type == "BN" and transparent) else "e"
            slots = CONSONANTS, VOWELS[stem_type[0]], CONSONANTS, VOWELS[stem_type[1]], CONSONANTS
            while len(pairs) < target_count:
                stem = "".join(map(rng.choice, slots))
                pairs[stem + "V"] = stem + suffix
        return list(pairs.items())

    return generate_pairs


@pytest.fixture(scope="session")
def shona_pairs(data):
    """Verb stems, with every i and e after the first vowel written as the archiphoneme I."""
    rows = (data / "corpora" / "sna-verbs.tsv").read_text("utf-8").splitlines()[1:]
    matches = filter(None, (re.fullmatch("(.*?[aeiou])(.*)\t.*", row) for row in rows))
    return [(match[1] + re.sub("[ie]", "I", match[2]), match[1] + match[2]) for match in matches]
