"""Detection of a spelling's vowels from the words themselves.

Unicode classifies most letters of the well-known scripts. Sukhotin's algorithm makes a first choice among the
others, and each of those is then checked: a vowel often follows a consonant with no other vowel adjacent,
and is seldom followed by one. That separates Finnish y from Turkish y, and from the y of Hungarian gy.
"""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.characters import (
    ACCENTS,
    SCRIPT_ACCENTS,
    count_characters,
    find_letters,
    find_main_script,
    get_script,
    strip_marks,
)
from vharmony.datasets.spelling.adjacency import NON_LETTER, count_adjacencies, encode_letters, run_sukhotin
from vharmony.datasets.spelling.letters import COMPOSITE_VOWELS, has_homoglyph, is_vowel
from vharmony.datasets.spelling.orthography import Spelling, resolve_values
from vharmony.datasets.spelling.segmentation import encode_graphemes
from vharmony.datasets.spelling.sounds import TIE_BARS
from vharmony.datasets.spelling.tones import detect_prosodic_marks
from vharmony.errors import InputError

MAX_LETTER_COUNT = 250
SAMPLE_WORD_COUNT = 50_000  # sufficient to classify the ambiguous letters
MIN_NUCLEUS_FRACTION = 0.3
MAX_PREVOCALIC_FRACTION = 0.5
MIN_Y_COUNT = 20  # below this, the rest of the alphabet classifies y

# A spelling that omits vowels has many words of this length without any.
MIN_VOWELLESS_LENGTH = 4
MIN_VOWELLESS_COUNT = 20
MAX_VOWELLESS_FRACTION = 0.04

SYLLABARIES = ("CJK", "HIRAGANA", "KATAKANA", "ETHIOPIC", "CHEROKEE", "CANADIAN", "YI", "VAI")
ABJADS = ("HEBREW", "SYRIAC", "THAANA")
REMEDY = 'Give the words in IPA or an alphabetic spelling, or name the vowels with --vowels "…".'
_VOWEL_SIGN_NAME = re.compile("VOWEL|SARA|VIRAMA|FATHA|DAMMA|KASRA")
_TIED_PAIR = re.compile(rf"(?=([^\u0300-\u036f][\u0300-\u036f]*[{TIE_BARS}].[\u0300-\u036f]*))")

# The acute of ý is retained at first, because y and ý can be a vowel and a consonant.
UNKNOWN_SPELLING = Spelling("data", "the data", {}, frozenset("ý"), ACCENTS + SCRIPT_ACCENTS)


def discover_spelling(words: Sequence[str], name: str) -> Spelling:
    """Return the apparent spelling of `words`, which are sorted and distinct. `name` is for messages."""
    raw_text = "\n".join(words)
    alphabet = set(map(UNKNOWN_SPELLING.strip_prosody, find_letters(raw_text)))
    draft = replace(
        UNKNOWN_SPELLING,
        consonants=frozenset(letter for letter in alphabet if not is_vowel(letter))
        | {"ý"},  # č keeps its caron
        dropped_marks=detect_prosodic_marks(raw_text),
    )
    text, graphemes = encode_graphemes(raw_text, draft)
    counts = count_characters(text)
    script = find_main_script({graphemes[code]: counts[code] for code in graphemes})
    foreign_codes = _find_foreign_codes(text, graphemes, script)
    letters = {code: letter for code, letter in graphemes.items() if code not in foreign_codes}
    _check_alphabetic(letters, counts, script, name)

    sample = list(filter(foreign_codes.isdisjoint, text.split("\n")[:: len(words) // SAMPLE_WORD_COUNT + 1]))
    vowel_codes = _find_vowel_codes("\n".join(sample), letters, counts)
    _check_vowels_are_written(sample, vowel_codes, name)

    vowels = {letters[code] for code in vowel_codes}
    consonants = set(letters.values()) - vowels
    if "ý" in vowels and "y" not in consonants:
        vowels = vowels - {"ý"} | {"y"}
    ipa_by_grapheme: dict[str, str | None] = dict.fromkeys(
        sorted(vowels | _find_tied_vowels(raw_text, vowels, draft))
    )
    ipa_by_grapheme |= {grapheme: ipa for grapheme, ipa in COMPOSITE_VOWELS.items() if grapheme in text}
    values = resolve_values(ipa_by_grapheme, alphabet=vowels | consonants)
    return replace(draft, graphemes=values, consonants=frozenset(consonants))


def _find_vowel_codes(sample: str, letters: Mapping[str, str], counts: Mapping[str, int]) -> set[str]:
    """Return the codes of the vowels among `letters`, from Unicode and their distribution in `sample`."""
    labels = {code: is_vowel(letter) for code, letter in letters.items()}
    if "ъ" in letters and "ы" in letters:  # the hard sign is a vowel only in place of ы, as in Bulgarian
        labels["ъ"] = False
    sample_codes = sorted(letters.keys() & set(sample), key=lambda code: (-counts[code], letters[code]))
    sample_labels = [labels[code] for code in sample_codes]
    sequence = encode_letters(sample, sample_codes)
    is_vowel_code = _classify_letters(sequence, sample_labels)
    if not any(sample_labels) and len(sample_codes) / 2 < is_vowel_code.sum() < len(sample_codes):
        # Sukhotin's first choice was a consonant, which swapped the classes: vowels are the smaller class.
        sample_labels[is_vowel_code.argmin()] = True
        is_vowel_code = _classify_letters(sequence, sample_labels)
    vowel_codes = {*compress(sample_codes, is_vowel_code), *filter(labels.get, labels)}
    # A spelling with front vowels but no ü writes that vowel as y.
    alphabet = set(letters.values())
    if 0 < counts.get("y", 0) < MIN_Y_COUNT and alphabet & set("äöæø") and alphabet.isdisjoint("üı"):
        vowel_codes.add("y")
    return vowel_codes


def _classify_letters(sequence: NDArray[np.int32], labels: list[bool | None]) -> NDArray[np.bool_]:
    """Return whether each letter of `sequence` is a vowel. `labels` has the answer where it is known."""
    known_vowels = [index for index, label in enumerate(labels) if label]
    known_consonants = [index for index, label in enumerate(labels) if label is False]
    margins = run_sukhotin(count_adjacencies(sequence, len(labels)), known_vowels, known_consonants)
    vowel_mask = np.zeros(len(labels) + 1, bool)  # indexed by the values of `sequence`, which start at 1
    vowel_mask[1:][[*known_vowels, *margins]] = True

    runs = sequence[np.r_[True, sequence[1:] != sequence[:-1]]]  # a doubled letter counts once
    offsets_by_letter = {
        letter: np.flatnonzero(runs == letter) for letter, label in enumerate(labels, 1) if label is None
    }
    for _ in range(2):
        for letter, offsets in offsets_by_letter.items():
            previous = runs[offsets - 1]
            is_prevocalic = vowel_mask[runs[offsets + 1]]
            is_nucleus = (previous != NON_LETTER) & ~vowel_mask[previous] & ~is_prevocalic
            vowel_mask[letter] = (
                is_nucleus.mean() > MIN_NUCLEUS_FRACTION and is_prevocalic.mean() < MAX_PREVOCALIC_FRACTION
            )
    return vowel_mask[1:]


def _find_tied_vowels(text: str, vowels: set[str], spelling: Spelling) -> set[str]:
    """Return the pairs of `vowels` under a tie bar in `text`, each of which is one segment."""
    if not any(tie_bar in text for tie_bar in TIE_BARS):
        return set()
    pairs = {strip_marks(pair, spelling.dropped_marks) for pair in _TIED_PAIR.findall(text)}
    return {pair for pair in pairs if find_letters(strip_marks(pair, TIE_BARS)) <= vowels}


def _find_foreign_codes(text: str, graphemes: Mapping[str, str], script: str | None) -> set[str]:
    """Return the codes of letters outside `script`, unless they mostly occur in its words, as Greek ε may."""
    other_codes = {code for code, letter in graphemes.items() if get_script(letter) not in (script, None)}
    if not other_codes:
        return set()
    # A letter with a homoglyph does not show which script a word is in.
    main_codes = {
        code
        for code, letter in graphemes.items()
        if get_script(letter) == script and not has_homoglyph(letter)
    }
    mixed_words = [
        word
        for word in text.split("\n")
        if not other_codes.isdisjoint(word) and not main_codes.isdisjoint(word)
    ]
    mixed_counts = count_characters("\n".join(mixed_words))
    total_counts = count_characters(text)
    return {code for code in other_codes if 2 * mixed_counts.get(code, 0) <= total_counts[code]}


def _check_alphabetic(
    letters: Mapping[str, str], counts: Mapping[str, int], script: str | None, name: str
) -> None:
    """Raise InputError if `script` has no letter for each vowel, or there are over `MAX_LETTER_COUNT`."""
    vowel_sign_count = sum(
        counts[code]
        for code, letter in letters.items()
        if any(_VOWEL_SIGN_NAME.search(unicodedata.name(c, "")) for c in letter)
    )
    # Uyghur, Kurdish and similar spellings write every vowel, and have the letter ە or ۆ.
    is_abjad = script in ABJADS or (script == "ARABIC" and {"ە", "ۆ"}.isdisjoint(letters.values()))
    if script in SYLLABARIES or is_abjad or 20 * vowel_sign_count > sum(counts.values()):
        script_name = "Chinese" if script == "CJK" else str(script).title()
        raise InputError(
            f"{name}: as written here, the {script_name} script has no letter for each vowel. {REMEDY}"
        )
    if len(letters) > MAX_LETTER_COUNT:
        raise InputError(
            f"{name} has {len(letters):,} different letters, and the limit for vowel detection is "
            f"{MAX_LETTER_COUNT}. {REMEDY}"
        )


def _check_vowels_are_written(words: Sequence[str], vowel_codes: set[str], name: str) -> None:
    """Raise InputError if over `MAX_VOWELLESS_FRACTION` of the longer `words` have none of `vowel_codes`."""
    long_words = [word for word in words if len(word) >= MIN_VOWELLESS_LENGTH]
    vowelless_count = sum(map(vowel_codes.isdisjoint, long_words))
    if (
        vowel_codes
        and vowelless_count >= MIN_VOWELLESS_COUNT
        and vowelless_count > MAX_VOWELLESS_FRACTION * len(long_words)
    ):
        raise InputError(
            f"{name}: {vowelless_count / len(long_words):.0%} of the longer words have no vowel letter, so "
            f"this spelling seems to leave vowels unwritten. {REMEDY}"
        )
