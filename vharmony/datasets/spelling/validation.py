"""Validation of a spelling against the words: errors where it does not fit, and notes for the user."""

import shlex
from collections.abc import Iterable, Iterator, Sequence

from vharmony.datasets.characters import ACCENTS, find_letters, get_script, has_dotless_i, to_nfd
from vharmony.datasets.spelling.letters import is_vowel
from vharmony.datasets.spelling.orthography import Spelling
from vharmony.datasets.spelling.segmentation import Segmentation, Unit, sort_by_frequency
from vharmony.datasets.spelling.sounds import CONSONANT, TIE_BARS, parse_segment
from vharmony.errors import InputError

# Real text has foreign names and quotations. Those in another script are unambiguous, and safe to skip.
MAX_FOREIGN_LETTER_FRACTION = 0.015
MAX_OTHER_SCRIPT_FRACTION = 0.25
MIN_MISMATCH_COUNT = 3  # of words or occurrences
MAX_LETTERS_PER_MESSAGE = 12


def check_spelling(segmentation: Segmentation, name: str) -> None:
    """Raise InputError if too many letters of the source `name` are foreign to its spelling."""
    if segmentation.spelling and (problem := _describe_mismatch(segmentation, segmentation.spelling)):
        raise InputError(f"{name}: {problem}")


def describe_foreign_segments(segmentation: Segmentation, capitals: str) -> str:
    """Return a sentence on the `capitals` and segments that a built-in spelling cannot read, or "".

    These include a consonant of the spelling that acts as an IPA vowel, such as y.
    """
    spelling = segmentation.spelling
    if not spelling or spelling.origin != "language":
        return ""
    units = {
        unit
        for code, unit in segmentation.units.items()
        if unit.value == CONSONANT
        and any(parse_segment(unit.text))
        and unit.occurrences >= MIN_MISMATCH_COUNT
        and segmentation.measure_adjacency(code, segmentation.vowel_units) < 0.5
    }
    if _describe_mismatch(segmentation, spelling):
        units |= {unit for unit in segmentation.units.values() if _is_foreign(unit, spelling)}
    segments = " ".join([*capitals, _format_units(units)]).strip()
    return f"The segments {segments} are not {spelling.label} spelling. " if segments else ""


def _describe_mismatch(segmentation: Segmentation, spelling: Spelling) -> str | None:
    """Return the reason why the words cannot be in `spelling`, or None if they can."""
    total = sum(unit.occurrences for unit in segmentation.units.values())
    # A profile may list only the vowels, so only a built-in spelling has foreign consonants.
    foreign_units = {
        code: unit
        for code, unit in segmentation.units.items()
        if unit.value is None or (spelling.origin == "language" and _is_foreign(unit, spelling))
    }
    units = foreign_units.values()
    same_script_count = sum(unit.occurrences for unit in units if get_script(unit.text) in spelling.scripts)
    other_script_count = sum(unit.occurrences for unit in units) - same_script_count
    has_foreign_letters = (
        spelling.origin != "data" and same_script_count > MAX_FOREIGN_LETTER_FRACTION * total
    )
    if not has_foreign_letters and other_script_count <= MAX_OTHER_SCRIPT_FRACTION * total:
        return None
    word_count = segmentation.text.count("\n") + 1
    if len(segmentation.find_words(foreign_units)) < min(MIN_MISMATCH_COUNT, 1 + word_count // 4):
        return None
    if spelling.origin == "data":
        return (
            f"{other_script_count / total:.0%} of the letters are in a second script: "
            f"{_format_units(units)}. Separate the two, or give --vowels "
            f"{shlex.quote(spelling.declaration)} to read the words with these."
        )
    remedy = "Add them to it." if spelling.origin == "profile" else "Check --language, or omit it."
    return (
        f"{(same_script_count + other_script_count) / total:.0%} of the letters do not fit {spelling.label}: "
        f"{_format_units(units)}. {remedy}"
    )


def collect_notes(words: Sequence[str], segmentation: Segmentation, dotless: bool) -> Iterator[str]:
    """Yield a note for each assumption that was made in segmenting `words`."""
    units = segmentation.units.values()
    spelling = segmentation.spelling
    if spelling is None:
        if umlauts := [unit for unit in units if unit.text in ("ö", "ü")]:
            yield (
                f"In IPA, two dots mark a central vowel. If {_format_units(umlauts)} is spelling, "
                "give --vowels or --language."
            )
        if any(unit.text == "y" and not unit.sounds for unit in units):
            yield (
                "y stands beside vowels, so it was read as the consonant j. If it is a vowel, give --vowels."
            )
        return

    letters = find_letters("\n".join(words), spelling.separate_marks)
    if accented := sorted(letter for letter in letters if _has_dropped_accent(letter, spelling)):
        marks = {
            mark
            for letter in accented
            for mark in to_nfd(letter)
            if mark not in to_nfd(spelling.strip_prosody(letter))
        }
        mark_names = "acute, grave and macron" if marks <= set(ACCENTS) else "acute, grave, macron and others"
        yield (
            f"Accents ({mark_names}) were dropped, as marks of tone, stress or length: "
            f"{_format_letters(accented)}. If any of these is a vowel of its own, list it in --vowels."
        )
    if dotless and spelling.origin != "language" and has_dotless_i("".join(letters)):
        yield "The text has ı or İ, so I was read as ı and İ as i."
    if spelling.origin == "vowels":
        if undeclared := [unit for unit in units if not unit.sounds and is_vowel(unit.text)]:
            yield f"Not in --vowels, and so read as consonants: {_format_units(undeclared)}."
        if diphthongs := [unit for unit in units if any(sound.glide for sound in unit.sounds)]:
            yield (
                f"Read as diphthongs: {_format_units(diphthongs)}. If one of these is a single vowel, give "
                "its IPA value in --vowels, as in eo=ʌ."
            )
    if spelling.separate_marks:
        yield "Only written vowels are read: a vowel that a bare consonant letter implies is missed."


def _has_dropped_accent(letter: str, spelling: Spelling) -> bool:
    """Return whether `spelling` strips a mark other than a tie bar from `letter`."""
    stripped = to_nfd(spelling.strip_prosody(letter))
    return stripped[:1] == to_nfd(letter)[0] and not set(to_nfd(letter)) <= set(stripped + TIE_BARS)


def _is_foreign(unit: Unit, spelling: Spelling) -> bool:
    """Return whether `unit` has a letter that `spelling` lacks."""
    letters = map(spelling.strip_prosody, find_letters(unit.text))
    return unit.value is None or any(map(spelling.is_foreign, letters))


def _format_units(units: Iterable[Unit]) -> str:
    """Return the most frequent of `units`, for a message."""
    return _format_letters([unit.text for unit in sort_by_frequency(units)])


def _format_letters(letters: Sequence[str]) -> str:
    """Return the first `MAX_LETTERS_PER_MESSAGE` of `letters`, with an ellipsis if there are more."""
    return " ".join(letters[:MAX_LETTERS_PER_MESSAGE]) + (
        " …" if len(letters) > MAX_LETTERS_PER_MESSAGE else ""
    )
