"""Projection of segmented words onto vowel tiers: long vowels, diphthongs, and the names of the vowels."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

from vharmony.datasets.characters import TONE_MARKS, strip_marks
from vharmony.datasets.options import Options
from vharmony.datasets.spelling.orthography import WORD_EDGES, Spelling
from vharmony.datasets.spelling.segmentation import FIRST_UNIT_CODE, Segmentation, Unit, sort_by_frequency
from vharmony.datasets.spelling.sounds import LENGTH_MARK, NON_SYLLABIC_MARKS
from vharmony.datasets.vowels import Vowel

FOREIGN_CODE = "?"
"""In a tier, a letter that the spelling lacks and that could be a vowel."""

_SEPARATOR_CODE = "."  # prevents two equal vowels from merging into a long one
_LENGTH_CODE = ":"
_BOUNDARY_CODE = "\0"
_DELETE_MARKERS = str.maketrans("", "", _SEPARATOR_CODE + _LENGTH_CODE)

type VowelId = tuple[str, bool]
"""A vowel's `Sound.key`, and whether it is a long vowel that is distinct from the short one."""

type ConsonantEncoder = Callable[[str], str]


def project_tiers(segmentation: Segmentation, options: Options) -> tuple[list[str], dict[str, VowelId]]:
    """Return each word's tier as a string with one character per vowel, and the vowel of each character."""
    return _encode_words(segmentation, options, lambda _: _SEPARATOR_CODE)


def iterate_segments(
    segmentation: Segmentation, options: Options, boundary_offsets: Mapping[int, Sequence[int]]
) -> Iterator[tuple[str, ...]]:
    """Return each word's segments: vowels by name, other sounds as written, and `+` at morpheme boundaries.

    `boundary_offsets` maps the index of a word to the number of units before each of its boundaries.
    """
    words = segmentation.text.split("\n")
    for index, offsets in boundary_offsets.items():
        words[index] = _BOUNDARY_CODE.join(
            words[index][start:end] for start, end in pairwise([0, *offsets, None])
        )
    consonant_codes: dict[str, str] = {}

    def encode_consonant(consonant: str) -> str:
        """Return the code of `consonant`, assigning one at its first occurrence."""
        return consonant_codes.setdefault(consonant, chr(FIRST_UNIT_CODE + len(consonant_codes)))

    words, vowel_ids = _encode_words(replace(segmentation, text="\n".join(words)), options, encode_consonant)
    vowels = name_vowels(segmentation)
    names = {code: vowels[vowel_id].name for code, vowel_id in vowel_ids.items()}
    vowel_names = set(names.values())
    for consonant, code in consonant_codes.items():
        names[code] = consonant + NON_SYLLABIC_MARKS[0] if consonant in vowel_names else consonant
    names[_BOUNDARY_CODE] = "+"
    return (tuple(map(names.__getitem__, word)) for word in words)


def _encode_words(
    segmentation: Segmentation, options: Options, encode_consonant: ConsonantEncoder
) -> tuple[list[str], dict[str, VowelId]]:
    """Return the words with a character per vowel and the other sounds encoded, and the vowel of each."""
    short_codes = {
        key: chr(ord("A") + 2 * index) for index, key in enumerate(sorted(segmentation.vowel_keys))
    }
    text = segmentation.text.translate(
        {
            ord(code): _encode_unit(unit, short_codes, options, segmentation.segmented, encode_consonant)
            for code, unit in segmentation.units.items()
        }
    )
    # A boundary inside a long vowel moves to its end.
    boundary_group, backreference = (f"({_BOUNDARY_CODE})?", r"\1") if _BOUNDARY_CODE in text else ("", "")

    vowel_ids: dict[str, VowelId] = {}
    for key, code in short_codes.items():
        long_code = chr(ord(code) + 1)
        vowel_ids |= {code: (key, False), long_code: (key, True)}
        if _LENGTH_CODE in text:
            text = text.replace(code + _LENGTH_CODE, code * 2)
        if options.long_vowels != "split":
            merged = (code if options.long_vowels == "merge" else long_code).replace("\\", r"\\")
            text = re.sub(
                f"{re.escape(code)}(?:{boundary_group}{re.escape(code)})+", merged + backreference, text
            )
    return text.translate(_DELETE_MARKERS).split("\n"), vowel_ids


def _encode_unit(
    unit: Unit,
    short_codes: Mapping[str, str],
    options: Options,
    segmented: bool,
    encode_consonant: ConsonantEncoder,
) -> str:
    """Return the codes of a unit's sounds, with that of a long vowel doubled."""
    if unit.value is None:
        return FOREIGN_CODE
    if unit.text == LENGTH_MARK:
        return _LENGTH_CODE
    terminator = _SEPARATOR_CODE if segmented else ""
    if not unit.sounds:
        return (encode_consonant(unit.text) if unit.value else "") + terminator
    # Hungarian á is long, but only a vowel spelled with two characters can be split.
    is_divisible = options.long_vowels != "split" or segmented or len(unit.text) != 1
    codes = [
        short_codes[sound.key] * (2 if sound.long and is_divisible else 1)
        if sound and (options.diphthongs == "split" or not sound.glide)
        else encode_consonant(sound.transcription if sound else "C")
        for sound in unit.value
    ]
    return "".join(codes) + terminator


def name_vowels(segmentation: Segmentation) -> dict[VowelId, Vowel]:
    """Return every vowel, short and long, named by its most frequent spelling."""
    units = sort_by_frequency(segmentation.units.values())
    ipa_by_key = {sound.key: sound.ipa for unit in reversed(units) for sound in reversed(unit.sounds)}
    monophthongs = [unit for unit in units if len(unit.sounds) == 1]
    key_by_spelling = {unit.text: unit.sounds[0].key for unit in monophthongs}
    has_length_mark = segmentation.segmented or any(unit.text == LENGTH_MARK for unit in units)

    vowels: dict[VowelId, Vowel] = {}
    for key, ipa in sorted(ipa_by_key.items()):
        # Spellings without a consonant come first, and then short ones.
        candidates = [unit for unit in monophthongs if unit.sounds[0].key == key]
        candidates.sort(key=lambda unit: (unit.value != unit.sounds, unit.sounds[0].long))
        name = key.strip("<>")
        if candidates and segmentation.spelling:
            name = _strip_length_and_tone(candidates[0], segmentation.spelling)
        is_taken = any(name == vowels[other_key, False].name for other_key, _ in vowels)
        if is_taken or key_by_spelling.get(name, key) != key:
            name = f"[{key.strip('<>')}]"
        vowels[key, False] = Vowel.from_ipa(ipa, name) if ipa else Vowel(name)
        long_spellings = (
            unit.text for unit in candidates if unit.value == unit.sounds and unit.sounds[0].long
        )
        long_name = name + LENGTH_MARK if has_length_mark else next(long_spellings, name * 2)
        vowels[key, True] = replace(vowels[key, False], name=long_name, ipa=ipa and ipa + LENGTH_MARK)
    return vowels


def _strip_length_and_tone(unit: Unit, spelling: Spelling) -> str:
    """Return a monophthong's text without length, and without tone if it then spells the same vowel."""
    (sound,) = unit.sounds
    name = unit.text.strip(WORD_EDGES + LENGTH_MARK if sound.long else WORD_EDGES) or unit.text
    first_half = name[: len(name) // 2]
    if sound.long and name == first_half * 2:
        name = first_half
    toneless_name = strip_marks(name, TONE_MARKS)
    toneless_keys = [part.key for part in spelling.graphemes.get(toneless_name, ()) if part]
    return toneless_name if toneless_keys == [sound.key] else name
