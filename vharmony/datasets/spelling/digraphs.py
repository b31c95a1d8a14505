"""Detection of letter pairs that may each spell one vowel. Read as two sounds, they would hide a harmony."""

import re
import shlex
from collections import Counter
from collections.abc import Sequence
from itertools import chain, pairwise

from vharmony.datasets.limits import Threshold, exceeds_fraction
from vharmony.datasets.spelling.segmentation import Segmentation
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError

SAMPLE_WORD_COUNT = 3000
PAIR_THRESHOLD = Threshold(15, 0.03)  # occurrences of a pair, out of the runs of vowel letters
MAX_DIGRAPH_COUNT = 6
MIN_EXPLAINED_FRACTION = 0.9  # of the runs of different vowels
MIN_STANDALONE_RATIO = 0.1  # occurrences of a diphthong's close vowel alone, per occurrence of the pair
MIN_EDGE_FRACTION = 0.1  # of the words, in which a digraph is the first vowel, or the last
MIN_H_RECURRENCE_RATIO = 0.8  # the rate of h after a vowel with h, relative to its overall rate


def check_digraphs(segmentation: Segmentation, name: str) -> None:
    """Raise InputError if the distribution of some pairs of letters suggests that each is one vowel."""
    if segmentation.segmented or not segmentation.vowel_units:
        return
    words = segmentation.text.split("\n")
    sample = words[:: len(words) // SAMPLE_WORD_COUNT + 1]
    if pairs := _find_vowel_pairs(segmentation, sample) + _find_marked_vowels(segmentation, sample):
        digraphs = sorted("".join(segmentation.units[code].text for code in pair) for pair in pairs)
        extended = " ".join([segmentation.declaration, *(f"{digraph}=…" for digraph in digraphs)])
        raise InputError(
            f"{name}: {' '.join(digraphs)} may each spell one vowel, to judge by their distribution. If they "
            f"do, give their IPA values in place of the dots: --vowels {shlex.quote(extended)}. "
            f"If each is two sounds, give --vowels {shlex.quote(segmentation.declaration)}."
        )


def _find_marked_vowels(segmentation: Segmentation, words: Sequence[str]) -> list[str]:
    """Return the pairs of a vowel and a marker: a letter that is mostly a coda, and recurs within words."""
    vowel_codes = segmentation.vowel_units
    vowel_class = re.escape("".join(vowel_codes))
    rhymes_by_word = [
        re.findall(f"([{vowel_class}])([^{vowel_class}](?![{vowel_class}]))?", word) for word in words
    ]
    rhyme_counts = Counter(chain(*rhymes_by_word))
    coda_counts = Counter(coda for _, coda in chain(*rhymes_by_word) if coda)
    if not coda_counts:
        return []
    marker, marker_count = coda_counts.most_common(1)[0]
    marked_vowels = [
        vowel for vowel in vowel_codes if rhyme_counts[vowel, marker] >= PAIR_THRESHOLD.min_count
    ]
    recurrences = (
        next_coda == marker
        for rhymes in rhymes_by_word
        for (_, coda), (next_vowel, next_coda) in pairwise(rhymes)
        if coda == marker and next_vowel in marked_vowels
    )
    # An h that occurs once per word is a consonant, and so is a letter that only ends a suffix.
    min_recurrence = MIN_H_RECURRENCE_RATIO * marker_count / rhyme_counts.total() if marker == "h" else 0.5
    is_initial = exceeds_fraction(
        (rhymes[0][1] == marker for rhymes in rhymes_by_word if len(rhymes) > 1), MIN_EDGE_FRACTION
    )
    if (
        is_initial
        and exceeds_fraction(recurrences, min_recurrence)
        and 2 * marker_count > "".join(words).count(marker)
    ):
        return [vowel + marker for vowel in marked_vowels]
    return []


def _find_vowel_pairs(segmentation: Segmentation, words: Sequence[str]) -> list[str]:
    """Return the frequent vowel pairs, if they explain nearly all hiatus and are no diphthongs or affixes."""
    vowel_units = segmentation.vowel_units
    runs_by_word = list(map(re.compile(f"[{re.escape(''.join(vowel_units))}]+").findall, words))
    run_counts = Counter(chain(*runs_by_word))
    mixed_counts = {run: count for run, count in run_counts.items() if len(set(run)) > 1}
    pairs = [
        run
        for run, count in mixed_counts.items()
        if len(run) == 2 and PAIR_THRESHOLD.is_met(count, run_counts.total())
    ]
    explained_count = sum(count for run, count in mixed_counts.items() if any(pair in run for pair in pairs))
    if len(pairs) > MAX_DIGRAPH_COUNT or explained_count < MIN_EXPLAINED_FRACTION * sum(
        mixed_counts.values()
    ):
        return []

    def is_diphthong(pair: str) -> bool:
        """Return whether `pair` ends in a close vowel that also occurs alone, as in ai or ou."""
        second_vowel = Vowel.from_ipa(vowel_units[pair[1]].sounds[-1].ipa or "?")
        return second_vowel.height == 0 and run_counts[pair[1]] > MIN_STANDALONE_RATIO * run_counts[pair]

    return (
        pairs
        if any(not is_diphthong(pair) and _is_at_both_ends(pair, runs_by_word) for pair in pairs)
        else []
    )


def _is_at_both_ends(pair: str, runs_by_word: Sequence[Sequence[str]]) -> bool:
    """Return whether `pair` occurs as a first and as a last vowel, unlike a hiatus at an affix boundary."""
    words = [runs for runs in runs_by_word if len(runs) > 1 and pair in runs]
    return all(exceeds_fraction((runs[end] == pair for runs in words), MIN_EDGE_FRACTION) for end in (0, -1))
