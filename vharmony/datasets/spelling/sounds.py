"""Parsing of an IPA segment into its vowel sounds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import groupby

import regex

from vharmony.datasets.characters import TONE_MARKS, UNDER_DOT, strip_marks, to_nfc, to_nfd
from vharmony.datasets.spelling.letters import guess_ipa
from vharmony.datasets.vowels import CHART_COORDINATES, FRONT, Vowel

LENGTH_MARK = "ː"
NON_SYLLABIC_MARKS = "\u032f\u0311"
TIE_BARS = "\u0361\u035c"
_EXTRA_SHORT_MARK = "\u0306"
_EXTRA_HIGH_MARK = "\u030b"
_SYLLABIC_MARK = "\u0329"
_SYMBOL_WITH_MODIFIERS = regex.compile(r"[^\p{M}\p{Lm}\p{Sk}:][\p{M}\p{Lm}\p{Sk}:]*")
_NON_QUALITY_MODIFIER = regex.compile(
    rf"(?![ˤˁ˞˔˕])[\p{{Lm}}\p{{Sk}}:{NON_SYLLABIC_MARKS}{TIE_BARS}{_SYLLABIC_MARK}]"
)


@dataclass(frozen=True)
class Sound:
    """One vowel sound of a grapheme or segment."""

    key: str  # sounds with the same key are the same vowel
    ipa: str | None
    long: bool = False
    glide: bool = False  # whether it is the part of a diphthong that is not the nucleus

    @property
    def transcription(self) -> str:
        return f"{self.ipa}{NON_SYLLABIC_MARKS[0] if self.glide else ''}{LENGTH_MARK if self.long else ''}"


type Value = tuple[Sound | None, ...]
"""The sounds of a grapheme or segment, with None for a consonant."""

CONSONANT: Value = (None,)


def _parse_symbol(symbol: str) -> Value:
    """Return the value of one IPA symbol with its diacritics. Tone and shortness are ignored."""
    quality = strip_marks(symbol, TONE_MARKS + _EXTRA_HIGH_MARK)
    if to_nfd(quality)[0] in CHART_COORDINATES:
        quality = strip_marks(quality, _EXTRA_SHORT_MARK)
        ipa = guess_ipa(quality) if UNDER_DOT in to_nfd(quality) else None  # ẹ and ọ, as in orthographies
        return (Sound(quality, ipa or quality),)
    # A vowel letter that IPA lacks, such as ı or Greek ε, is still a vowel.
    guess = guess_ipa(quality)
    if not guess:
        return CONSONANT
    return (
        Sound(
            quality, next((sound.ipa for sound in parse_segment(guess) if sound and not sound.glide), None)
        ),
    )


def parse_segment(segment: str, parse_symbol: Callable[[str], Value] = _parse_symbol) -> Value:
    """Return the value of `segment`. Adjacent vowels are a long vowel if equal, and otherwise a diphthong."""
    sounds: list[Sound | None] = []
    for symbol in _SYMBOL_WITH_MODIFIERS.findall(to_nfd(segment)):
        is_long = LENGTH_MARK in symbol or ":" in symbol
        is_glide = any(mark in symbol for mark in NON_SYLLABIC_MARKS)
        for sound in parse_symbol(to_nfc(_NON_QUALITY_MODIFIER.sub("", symbol))):
            sounds.append(sound and replace(sound, long=is_long or sound.long, glide=is_glide or sound.glide))
    value: Value = ()
    for _, run in groupby(sounds, bool):
        value += _mark_nucleus(filter(None, run))
    return value or CONSONANT


def _mark_nucleus(sounds: Iterable[Sound]) -> Value:
    """Return adjacent `sounds` with repeats merged and all but the nucleus as glides; else `CONSONANT`."""
    runs = [list(run) for _, run in groupby(sounds, lambda sound: (sound.key, sound.glide))]
    merged = [replace(run[0], long=run[0].long or len(run) > 1) for run in runs]
    nucleus = max((sound for sound in merged if not sound.glide), key=_get_sonority, default=None)
    return tuple(replace(sound, glide=sound is not nucleus) for sound in merged) if nucleus else CONSONANT


def _get_sonority(sound: Sound) -> tuple[bool, int, bool]:
    """Return a sort key for the choice of a nucleus: long first, then more open, then other than i."""
    vowel = Vowel.from_ipa(sound.ipa or "?")
    return sound.long, (vowel.height or 0) // 2, vowel.backness != FRONT or bool(vowel.rounded)
