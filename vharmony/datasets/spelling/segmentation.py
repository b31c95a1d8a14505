"""Segmentation of words into units, which are graphemes or segments.

Each unit is encoded as one character, its *code*, so that later steps are string operations on all the words.
"""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

from vharmony.datasets.characters import count_characters, find_letters, is_mark, replace_longest, to_nfd
from vharmony.datasets.spelling.orthography import WORD_END, WORD_START, Spelling, format_declaration_item
from vharmony.datasets.spelling.sounds import CONSONANT, LENGTH_MARK, Sound, Value, parse_segment

FIRST_UNIT_CODE = 0xF0000  # the start of a private use area
MIN_GLIDE_ADJACENCY = 0.9  # the fraction of the occurrences of y that must be adjacent to a vowel


class Unit(NamedTuple):
    """A grapheme or segment, with its value and its count in the distinct words."""

    text: str
    value: Value | None  # None for a foreign letter that could be a vowel
    occurrences: int

    @property
    def sounds(self) -> tuple[Sound, ...]:
        """The vowel sounds in `value`."""
        return tuple(filter(None, self.value or ()))


@dataclass(frozen=True)
class Segmentation:
    """Some words as sequences of units."""

    text: str  # one line per word, one code per unit
    units: Mapping[str, Unit]  # by code
    segmented: bool  # whether the source has spaces between segments
    spelling: Spelling | None  # None for IPA

    @property
    def separator(self) -> str:
        """What the source has between two units."""
        return " " if self.segmented else ""

    @property
    def vowel_units(self) -> dict[str, Unit]:
        return {code: unit for code, unit in self.units.items() if unit.sounds}

    @property
    def vowel_keys(self) -> set[str]:
        return {sound.key for unit in self.units.values() for sound in unit.sounds}

    @property
    def declaration(self) -> str:
        """The vowels as a value of `--vowels`."""
        if self.spelling:
            return self.spelling.declaration
        keys = self.vowel_keys
        sounds = (sound for unit in self.units.values() for sound in unit.sounds)
        return " ".join(
            sorted({format_declaration_item(sound.key, str(sound.ipa), keys) for sound in sounds})
        )

    def find_words(self, codes: Collection[str]) -> list[tuple[int, str]]:
        """Return the index of each word that has one of `codes`, and its suffix from the first of them."""
        matches = []
        word_index = offset = 0
        for match in re.finditer(f"[{re.escape(''.join(codes))}].*", self.text) if codes else ():
            word_index += self.text.count("\n", offset, match.start())
            offset = match.start()
            matches.append((word_index, match[0]))
        return matches

    def measure_adjacency(self, code: str, neighbour_codes: Iterable[str]) -> float:
        """Return the fraction of the segment `code`'s occurrences that adjoin one of `neighbour_codes`."""
        ignored = [ord(key) for key, unit in self.units.items() if not any(map(str.isalnum, unit.text))]
        text = self.text.translate(dict.fromkeys(ignored))
        neighbour = f"[{''.join(neighbour_codes)}{chr(FIRST_UNIT_CODE - 1)}]"  # never an empty class
        return (
            len(re.findall(f"{code}(?:(?<={neighbour}.)|(?={neighbour}))", text))
            / self.units[code].occurrences
        )

    def override_values(self, value_by_text: Mapping[str, Value | None]) -> Self:
        """Return a copy in which the units whose text is in `value_by_text` have that value."""
        units = {
            code: unit._replace(value=value_by_text.get(unit.text, unit.value))
            for code, unit in self.units.items()
        }
        return replace(self, units=units)

    def segment_new_words(self, words: Sequence[str]) -> "Segmentation":
        """Segment `words` by the same spelling. A unit that occurs here too has the same value."""
        values = {unit.text: unit.value for unit in self.units.values()}
        return segment_words(words, self.spelling, self.segmented).override_values(values)


def sort_by_frequency(units: Iterable[Unit]) -> list[Unit]:
    """Return `units` in order of decreasing count, and then of text."""
    return sorted(units, key=lambda unit: (-unit.occurrences, unit.text))


def segment_words(words: Sequence[str], spelling: Spelling | None, segmented: bool) -> Segmentation:
    """Segment `words` by `spelling`. If that is None, they are IPA with spaces between the segments."""
    if spelling is None or segmented:
        codes = _assign_codes({segment for word in words for segment in word.split()})
        text = "\n".join("".join(map(codes.__getitem__, word.split())) for word in words)
        counts = count_characters(text)
        units = {
            code: Unit(segment, _get_segment_value(segment, spelling), counts[code])
            for segment, code in codes.items()
        }
    else:
        text, graphemes = encode_graphemes("\n".join(words), spelling)
        counts = count_characters(text)
        units = {
            code: Unit(grapheme, spelling.get_value(grapheme), counts[code])
            for code, grapheme in graphemes.items()
        }
    segmentation = Segmentation(text, units, segmented, spelling)
    return segmentation if spelling else _detect_y_glides(segmentation)


def encode_graphemes(text: str, spelling: Spelling) -> tuple[str, dict[str, str]]:
    """Return `text` with one code per grapheme, by longest match, and the grapheme of each code."""
    letters = find_letters(text, spelling.separate_marks)
    marks = "".join(sorted({c for letter in letters for c in letter[1:] if is_mark(c)}))
    stripped_letters = {letter: spelling.strip_prosody(letter) for letter in letters}
    text = replace_longest(text, {old: new for old, new in stripped_letters.items() if old != new}, marks)

    multigraphs = [grapheme for grapheme in spelling.graphemes if len(grapheme) > 1]
    has_anchors = any(grapheme[0] == WORD_START or grapheme[-1] == WORD_END for grapheme in multigraphs)
    if has_anchors:
        text = WORD_START + text.replace("\n", f"{WORD_END}\n{WORD_START}") + WORD_END
    marked_letters = {
        letter for letter in stripped_letters.values() if len(letter) > 1 and is_mark(to_nfd(letter)[-1])
    }
    codes = _assign_codes(marked_letters | {grapheme for grapheme in multigraphs if grapheme in text})
    text = replace_longest(text, codes, marks)
    if has_anchors:
        text = text.replace(WORD_START, "").replace(WORD_END, "")
    graphemes = {code: grapheme for grapheme, code in codes.items()}
    return text, {code: graphemes.get(code, code) for code in count_characters(text) if code != "\n"}


def _assign_codes(texts: set[str]) -> dict[str, str]:
    """Return a private-use character for each of `texts`, in sorted order."""
    return {text: chr(code_point) for code_point, text in enumerate(sorted(texts), FIRST_UNIT_CODE)}


def _detect_y_glides(segmentation: Segmentation) -> Segmentation:
    """Return `segmentation` with y read as j, alone or in ny or ky, if it nearly always adjoins a vowel.

    Many field transcriptions write j in this way.
    """
    units = segmentation.units
    j_values = {
        code: parse_segment(unit.text.replace("y", "j")) for code, unit in units.items() if "y" in unit.text
    }
    vowels = {
        code: unit.text
        for code, unit in segmentation.vowel_units.items()
        if any(j_values.get(code, unit.sounds))
    }
    lone_codes = {code for code in j_values if units[code].text.rstrip(LENGTH_MARK) == "y"}
    glide_codes = {
        code
        for code in j_values.keys() - vowels.keys()
        if segmentation.measure_adjacency(code, {*vowels, *lone_codes} - {code}) >= MIN_GLIDE_ADJACENCY
    }
    symbols = set("".join(vowels.values()))
    is_y_a_vowel = lone_codes - glide_codes or symbols & set("øœʏ") or ("ö" in symbols and "ü" not in symbols)
    if not glide_codes:
        return segmentation
    changed_codes = glide_codes - lone_codes if is_y_a_vowel else j_values
    return segmentation.override_values({units[code].text: j_values[code] for code in changed_codes})


def _get_segment_value(segment: str, spelling: Spelling | None) -> Value | None:
    """Return the value of `segment` in `spelling` or in IPA, or None if it has a foreign letter."""
    if spelling is None:
        return parse_segment(segment)
    if segment in spelling.graphemes:
        return spelling.graphemes[segment]
    if any(spelling.get_value(spelling.strip_prosody(letter)) is None for letter in find_letters(segment)):
        return None
    return parse_segment(
        segment, lambda letter: spelling.get_value(spelling.strip_prosody(letter)) or CONSONANT
    )
