"""Classification of an unknown spelling's accents as prosody (tone, stress, length) or vowel quality."""

import re
from collections import Counter

from vharmony.datasets.characters import (
    ACCENTS,
    CONTOUR_MARKS,
    NASAL_MARK,
    SCRIPT_ACCENTS,
    UNDER_DOT,
    count_characters,
    to_nfd,
)
from vharmony.datasets.spelling.letters import is_vowel

GRAVE = "\u0300"
CIRCUMFLEX = "\u0302"
BREVE = "\u0306"
DIAERESIS = "\u0308"
HOOK = "\u0309"
DOUBLE_ACUTE = "\u030b"
CARON = "\u030c"

# A circumflex marks quality if it is on few base letters, and on a sufficient fraction of the vowels.
MAX_CIRCUMFLEX_BASE_COUNT = 3
MIN_CIRCUMFLEX_FRACTION = 0.03


def detect_prosodic_marks(text: str) -> str:
    """Return the combining marks to drop from the vowels of `text`."""
    counts = count_characters(text)
    vowel_counts = Counter({to_nfd(letter): count for letter, count in counts.items() if is_vowel(letter)})
    vowel_total = max(vowel_counts.total(), 1)
    if counts.keys() & {GRAVE, CIRCUMFLEX, DOUBLE_ACUTE, CARON}:
        # Letters such as ɛ̂ have no precomposed form.
        decomposed_counts = Counter(re.findall(r"[^\u0300-\u036f][\u0300-\u036f]+", text))
        vowel_counts.update(
            {to_nfd(letter): count for letter, count in decomposed_counts.items() if is_vowel(letter)}
        )

    def find_bases(mark: str) -> set[str]:
        """Return the base letters of the vowels that have `mark`."""
        return {letter[0] for letter in vowel_counts if mark in letter}

    # A circumflex marks quality on a few frequent vowels (Kurdish ê, Tswana ô), or alongside ă (Romanian â).
    circumflex_count = sum(count for letter, count in vowel_counts.items() if CIRCUMFLEX in letter)
    is_quality = "a" in find_bases(BREVE) or (
        len(find_bases(CIRCUMFLEX)) <= MAX_CIRCUMFLEX_BASE_COUNT
        and circumflex_count / vowel_total >= MIN_CIRCUMFLEX_FRACTION
        and not find_bases(GRAVE) | find_bases(CARON)
    )
    marks = (
        ACCENTS + SCRIPT_ACCENTS + (CONTOUR_MARKS.replace(CIRCUMFLEX, "") if is_quality else CONTOUR_MARKS)
    )
    if find_bases(DOUBLE_ACUTE) - set("ouу"):  # on these three it denotes long ö and ü
        marks += DOUBLE_ACUTE
    if find_bases(HOOK):  # spellings with this tone mark write further tones with a tilde and an under-dot
        marks += HOOK + NASAL_MARK + UNDER_DOT
    if set() < find_bases(DIAERESIS) <= set("ιυ"):  # in Greek it only marks hiatus
        marks += DIAERESIS
    return marks
