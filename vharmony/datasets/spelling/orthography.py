"""A spelling: which graphemes are vowels, and their values. Also the parser of `--vowels`."""

import re
import unicodedata
from collections.abc import Container, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import regex

from vharmony.datasets.characters import (
    TONE_MARKS,
    find_capitals,
    find_letters,
    find_prosody_marks,
    fold_text,
    get_script,
    is_mark,
    strip_marks,
    to_nfc,
    to_nfd,
)
from vharmony.datasets.spelling.letters import guess_ipa, is_vowel
from vharmony.datasets.spelling.sounds import CONSONANT, TIE_BARS, Sound, Value, parse_segment
from vharmony.datasets.vowels import CHART_COORDINATES
from vharmony.errors import InputError

WORD_START = "^"  # in an orthography profile
WORD_END = "$"
WORD_EDGES = WORD_START + WORD_END
PUNCTUATION = '()[]<>.,;_/+=~"'  # a profile may list these only to delete them


@dataclass(frozen=True)
class Spelling:
    """A mapping from graphemes to their values."""

    origin: str  # language, vowels, profile or data
    label: str  # its name in messages
    graphemes: Mapping[str, Value]
    consonants: frozenset[str] | None = None  # None means every letter that is not a vowel
    dropped_marks: str = TONE_MARKS  # stripped from letters that the spelling does not list

    @cached_property
    def separate_marks(self) -> str:
        """The combining marks that are graphemes themselves, such as the vowel signs of Indic scripts."""
        return "".join(grapheme[0] for grapheme in self.graphemes if is_mark(grapheme[0]))

    @cached_property
    def alphabet(self) -> frozenset[str]:
        return frozenset(self.consonants or ()) | find_letters("\n".join(self.graphemes), self.separate_marks)

    @cached_property
    def declared_characters(self) -> str:
        """The characters that cleaning must leave in a word, even if they are capitals, digits or symbols."""
        is_profile = self.origin == "profile"
        return "".join(
            character
            for grapheme, value in self.graphemes.items()
            for character in (grapheme.strip(WORD_EDGES) if is_profile else grapheme)
            if any(value) or (value and not (is_profile and character in PUNCTUATION))
        )

    @cached_property
    def scripts(self) -> set[str | None]:
        return set(map(get_script, self.alphabet))

    @property
    def declaration(self) -> str:
        """The vowels as a value of `--vowels`."""
        items = []
        sounds = (sound for value in self.graphemes.values() for sound in value if sound)
        shared_values = {sound.ipa for sound in sounds if sound.key != sound.ipa}
        for grapheme, value in self.graphemes.items():
            # Letters with the same guessed value are declared without it, or they would merge.
            if any(sound and sound.ipa in shared_values for sound in value):
                items.append(grapheme)
            elif any(value):
                ipa = "".join(sound.transcription if sound else "j" for sound in value)
                items.append(format_declaration_item(grapheme, ipa, self.graphemes))
        return " ".join(sorted(items))

    def strip_prosody(self, letter: str) -> str:
        """Return `letter` without the tone and stress marks to which this spelling gives no value."""
        if letter in self.alphabet:
            return letter
        # For the purpose of tiers, a Hangul block is a consonant and a vowel.
        if len(letter) == 1 and "가" <= letter <= "힣":
            vowel_name = unicodedata.name(to_nfd(letter)[1]).split()[-1]
            return "'" + unicodedata.lookup(f"HANGUL LETTER {vowel_name}")
        marks = self.dropped_marks + TIE_BARS
        with_one_mark = (strip_marks(letter, marks.replace(mark, "")) for mark in to_nfd(letter)[1:])
        return next(filter(self.alphabet.__contains__, with_one_mark), strip_marks(letter, marks))

    def is_foreign(self, letter: str) -> bool:
        """Return whether this spelling lacks `letter`, a result of `strip_prosody`."""
        return self.consonants is not None and letter not in self.alphabet and get_script(letter) is not None

    def get_value(self, grapheme: str) -> Value | None:
        """Return the value of `grapheme`, or None for a foreign letter that could be a vowel."""
        if grapheme in self.graphemes:
            return self.graphemes[grapheme]
        if not self.is_foreign(grapheme):
            return CONSONANT
        return CONSONANT if get_script(grapheme) in self.scripts and is_vowel(grapheme) is False else None


def format_declaration_item(grapheme: str, ipa: str, alphabet: Container[str]) -> str:
    """Return an item of `--vowels`. It has `=ipa` only where that is needed, as for y without ä or ö."""
    is_implied = ipa == grapheme and guess_ipa(grapheme, alphabet) in (ipa, None)
    return grapheme if is_implied else f"{grapheme}={ipa}"


def normalise_grapheme(grapheme: str, dotless: bool, capitals: str) -> str:
    """Return `grapheme` as it occurs in cleaned words. `capitals` are not case-folded."""
    return re.sub("(?<=.):", "ː", fold_text(grapheme, dotless, keep=capitals + find_prosody_marks(grapheme)))


def parse_declaration(declaration: str, dotless: bool = False, medial_capitals: str = "") -> dict[str, Value]:
    """Return the graphemes of a value of `--vowels`, such as "a e i ä=æ".

    A capital is a distinct letter if its value differs from its lower case's, or it is in `medial_capitals`.
    """
    items = re.findall(r"[^\s,;]+", re.sub(r"\s*=\s*", "=", to_nfc(declaration)))
    entries = [item.partition("=") for item in items]
    raw_values = {text: ipa or fold_text(text, dotless) for text, _, ipa in entries}
    capitals = find_capitals(
        text
        for text, equals_sign, ipa in entries
        if len(to_nfd(text)) == 1
        and (
            (equals_sign and raw_values.get(fold_text(text, dotless), ipa) != ipa)
            or (text in medial_capitals and any(map(str.islower, raw_values)))
        )
    )
    ipa_by_grapheme: dict[str, str | None] = {}
    for item in items:
        text, equals_sign, ipa = item.partition("=")
        ipa = ipa.strip("/[]")
        grapheme = normalise_grapheme(text, dotless, capitals)
        # A digit or symbol may be declared as a consonant, so that its words are not skipped.
        if not grapheme or (equals_sign and not any(parse_segment(ipa)) and (grapheme.isalpha() or not ipa)):
            raise InputError(
                f'--vowels: {item!r} is not a vowel with its IPA value. Write them as "a e ä=æ".'
            )
        if (ipa_by_grapheme.setdefault(grapheme, ipa or None) or grapheme) != (ipa or grapheme):
            raise InputError(f"--vowels gives {grapheme!r} two values. Give each vowel a distinct spelling.")
    if not items:
        raise InputError('--vowels is empty. List the vowels with spaces between them: "a e i o u".')
    if len(ipa_by_grapheme) == 1 and len(grapheme) > 2 and not equals_sign:
        raise InputError(f'--vowels needs spaces between the vowels: "{" ".join(grapheme)}".')
    values = resolve_values(ipa_by_grapheme, ipa_by_grapheme)
    # In eh or ae, a letter that is not declared alone cannot be part of a diphthong: it marks another vowel.
    for grapheme, declared_ipa in ipa_by_grapheme.items():
        letters = set(grapheme)
        if (
            not declared_ipa
            and len(letters) > 1
            and all(map(get_script, letters))
            and letters - values.keys()
        ):
            values[grapheme] = _make_unknown_value(grapheme)
    return values


def resolve_values(ipa_by_grapheme: Mapping[str, str | None], alphabet: Container[str]) -> dict[str, Value]:
    """Return each grapheme's value: its IPA parsed or, where that is None, guessed given `alphabet`.

    A guess supplies features, but never merges two letters that both lack a declared value.
    """
    values = {grapheme: parse_segment(ipa) for grapheme, ipa in ipa_by_grapheme.items() if ipa}
    undeclared = [grapheme for grapheme in ipa_by_grapheme if grapheme not in values]
    guesses = {
        letter: guess_ipa(letter, alphabet) or ""
        for letter in undeclared
        if len(regex.findall(r"\X", letter)) == 1
    }
    used_keys: set[str] = set()
    for letter in sorted(
        guesses, key=lambda letter: (letter not in CHART_COORDINATES, len(guesses[letter]), letter)
    ):
        value = parse_segment(guesses[letter])
        sound = next(filter(None, value), None)
        if sound is None:
            value = _make_unknown_value(letter)
        elif sound.key in used_keys:
            value = tuple(part and replace(part, key=f"<{letter}>", long=False) for part in value)
        else:
            used_keys.add(sound.key)
        values[letter] = value
    for grapheme in undeclared - values.keys():
        value = parse_segment(
            grapheme, lambda letter: values.get(letter) or parse_segment(guess_ipa(letter) or "")
        )
        values[grapheme] = value if any(value) else _make_unknown_value(grapheme)
    return values


def _make_unknown_value(grapheme: str) -> Value:
    """Return the value of a vowel of unknown sound, distinct from every other vowel."""
    return (Sound(f"<{grapheme}>", None),)
