"""Parsing of `classes`: two classes of vowels, listed or named by a feature, and checked against a corpus."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

import regex

from vharmony.datasets.characters import fold_text, to_nfc
from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import FEATURES
from vharmony.errors import InputError
from vharmony.models.contrasts import assign_sides

type Vowels = str | Iterable[str]
type Classes = str | Sequence[Vowels]

FIRST, NEUTRAL, SECOND = range(3)


@dataclass(frozen=True)
class Division:
    """A partition of a corpus's vowels into two classes and the neutral vowels."""

    names: tuple[str, ...]  # [vowel], in the order of the corpus
    sides: tuple[int, ...]  # [vowel]: FIRST, NEUTRAL or SECOND
    feature: str | None = None  # if the user named one; FIRST is then its side +1
    notes: tuple[str, ...] = ()  # messages for the user

    @property
    def classes(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        return self._get_names(FIRST), self._get_names(SECOND)

    @property
    def neutral(self) -> tuple[str, ...]:
        return self._get_names(NEUTRAL)

    def _get_names(self, side: int) -> tuple[str, ...]:
        """Return the names of the vowels on `side`."""
        return tuple(name for index, name in enumerate(self.names) if self.sides[index] == side)


def parse_classes(corpus: Corpus, classes: Classes) -> Division:
    """Parse `classes`: "äöy/ie/aou", "ieüö/ıauo", two or three lists, or the name of a feature.

    Raises InputError if the classes do not partition the corpus's vowels, or the feature has no contrast.
    """
    if isinstance(classes, str) and classes.strip().lower() in FEATURES:
        return _divide_by_feature(corpus, classes.strip().lower())
    parts = classes.split("/") if isinstance(classes, str) else list(classes)
    if len(parts) == 2:
        parts = [parts[0], "-", parts[1]]
    if len(parts) != 3:
        raise InputError(
            f"Cannot read the classes {classes!r}. Write one class, the neutral vowels and the other class, "
            f"as in äöy/ie/aou, with - for no neutral vowels; or name a feature: {', '.join(FEATURES)}."
        )
    return _divide_by_lists(corpus, parts, classes)


def _divide_by_feature(corpus: Corpus, feature: str) -> Division:
    """Return the division of the corpus's vowels by `feature`."""
    sides = tuple(NEUTRAL - side for side in assign_sides(corpus, feature))
    unknown = " ".join(vowel.name for vowel in corpus.vowels if not vowel.features)
    if not {FIRST, SECOND} <= set(sides):
        remedy = f'Give the sounds of {unknown} with --vowels "a ä=æ", or list' if unknown else "List"
        raise InputError(
            f"The vowels of {_format_inventory(corpus)} show no contrast in {feature}. "
            f"{remedy} the classes, as in äöy/ie/aou."
        )
    notes = (f"Taken as neutral, since their sounds are unknown: {unknown}.",) if unknown else ()
    return Division(corpus.names, sides, feature, notes)


def _divide_by_lists(corpus: Corpus, parts: Sequence[Vowels], classes: Classes) -> Division:
    """Return the division that `parts` lists. An unlisted long vowel takes the side of its short vowel."""
    explicit_sides: dict[int, int] = {}
    implied_sides: dict[int, int] = {}
    absent_symbols: list[str] = []
    for side, part in enumerate(parts):
        indices, unmatched_symbols = find_vowels(corpus, part)
        absent_symbols += unmatched_symbols
        sounds = [corpus.vowels[index].ipa or corpus.names[index] for index in indices]
        long_indices = _find_long_vowels(corpus, unmatched_symbols + sounds)
        implied_sides |= dict.fromkeys(long_indices, side)
        if side != NEUTRAL and not indices + long_indices:
            raise InputError(f"The class {part!r} holds no vowel of {_format_inventory(corpus)}. Add one.")
        for index in indices:
            if explicit_sides.setdefault(index, side) != side:
                raise InputError(
                    f"The classes overlap: {corpus.names[index]} is in two parts of {classes!r}. "
                    "Keep it in one."
                )
    sides = implied_sides | explicit_sides
    if unassigned_names := [name for index, name in enumerate(corpus.names) if index not in sides]:
        raise InputError(
            f"The classes {classes!r} miss {' '.join(unassigned_names)}. Put each vowel of "
            f"{_format_inventory(corpus)} in a class or among the neutral vowels."
        )
    note = f"Listed, but not among the vowels of these words: {' '.join(absent_symbols)}."
    notes = (note,) if absent_symbols else ()
    return Division(corpus.names, tuple(sides[index] for index in range(len(corpus.vowels))), notes=notes)


def find_vowels(corpus: Corpus, vowels: Vowels) -> tuple[list[int], list[str]]:
    """Return the indices of `vowels` in the corpus, and the symbols that match none of its vowels.

    A symbol matches by name, by IPA value, or as another spelling, such as Hungarian ő for ö.
    """
    index_by_symbol = {vowel.ipa: index for index, vowel in enumerate(corpus.vowels) if vowel.ipa}
    index_by_symbol |= {name: index for index, name in enumerate(corpus.names)}
    matches = {
        symbol: [index_by_symbol[symbol]] if symbol in index_by_symbol else _encode_symbol(corpus, symbol)
        for chunk in (regex.split(r"[\s,]+", vowels) if isinstance(vowels, str) else vowels)
        for symbol in _split_symbols(to_nfc(chunk), index_by_symbol)
    }
    unmatched_symbols = [symbol for symbol in matches if not matches[symbol]]
    return [index for indices in matches.values() for index in indices], unmatched_symbols


def _find_long_vowels(corpus: Corpus, short_vowels: Iterable[str]) -> list[int]:
    """Return the indices of the vowels whose name or IPA value is one of `short_vowels`, lengthened."""
    long_vowels = {long for short in short_vowels for long in (f"{short}ː", short * 2)}
    return [index for index, vowel in enumerate(corpus.vowels) if long_vowels & {vowel.name, vowel.ipa}]


def _encode_symbol(corpus: Corpus, symbol: str) -> list[int]:
    """Return the indices of the vowels that the corpus's orthography reads in `symbol`."""
    try:
        indices = set(corpus.encode_words(symbol)[0])
    except InputError:  # the corpus has no orthography, or lacks this vowel
        return []
    if not indices and any(symbol in word for word in corpus.words):
        raise InputError(
            f"{symbol} was read as a consonant, and is no vowel of {_format_inventory(corpus)}. "
            "Leave it out, or name it in --vowels."
        )
    return list(indices)


def _split_symbols(chunk: str, known_symbols: Collection[str]) -> list[str]:
    """Split `chunk` into letters with their marks, unless it is one of `known_symbols`.

    Case is folded, except in a capital that is itself one of `known_symbols`.
    """

    def fold_case(text: str) -> str:
        return text if text in known_symbols else fold_text(text, dotless="ı" in known_symbols)

    if fold_case(chunk) in known_symbols:
        return [fold_case(chunk)]
    return list(filter(None, map(fold_case, regex.findall(r"(?![-–—∅])\X[ːˑ]?", chunk))))


def _format_inventory(corpus: Corpus) -> str:
    """Return the corpus's name and vowels, for a message."""
    return f"{corpus.name} ({' '.join(corpus.names)})"
