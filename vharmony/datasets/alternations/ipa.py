"""Built-in features of segments that are written in IPA."""

import gzip
import re
import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import permutations
from pathlib import Path

from vharmony.datasets.alternations.features import CELL_VALUES, Features
from vharmony.datasets.characters import NASAL_MARK, UNDER_DOT, to_nfd
from vharmony.datasets.vowels import BACK, CENTRAL, CHART_COORDINATES, RETRACTED_ROOT_MARKS, Vowel

SYMBOL_VARIANTS = str.maketrans(
    {
        "g": "ɡ",
        ":": "ː",
        "ʧ": "tʃ",
        "ʤ": "dʒ",
        "ʦ": "ts",
        "ʣ": "dz",
        "ʨ": "tɕ",
        "ʥ": "dʑ",
        "\u0361": "",
        "\u035c": "",
    }
)
"""The canonical forms of IPA symbols that can be typed in several ways. Tie bars are dropped."""

ORTHOGRAPHIC_LETTERS = str.maketrans(
    {"ä": "æ", "ö": "ø", "ő": "øː", "ü": "y", "ű": "yː", "ı": "ɯ"}
    | {"ğ": "ɰ", "ñ": "ɲ", "š": "ʃ", "ş": "ʃ", "ṣ": "ʃ", "ž": "ʒ", "č": "tʃ"}
)
"""The IPA values of letters that files of pairs often use."""

OFFGLIDES = "jwɥɰ"
VOWEL_FEATURES = ("hi", "lo", "back", "round")
IGNORED_FEATURES = ("tense", "hitone", "hireg")


@cache
def get_builtin_features(segment: str) -> Features | None:
    """Return the features of an IPA segment, or None if it is not one. Tone and stress are ignored.

    As in Belth's tables, vowels lack the consonants' features of place, and consonants the vowels'.
    """
    ipa = _to_ipa(segment)
    nucleus = re.sub(".\N{COMBINING INVERTED BREVE BELOW}", "", ipa)
    if nucleus[:1] in CHART_COORDINATES:
        is_vocalic = all(
            c in CHART_COORDINATES or c in OFFGLIDES for c in nucleus if c.isupper() or _is_letter(c)
        )
        return _get_vowel_features(nucleus) if is_vocalic else None
    features = _get_consonant_features("j" if ipa[:1] in CHART_COORDINATES else ipa)
    return features and {name: value for name, value in features.items() if name not in VOWEL_FEATURES}


def infer_alternation_features(realisations: Sequence[str]) -> dict[str, dict[str, int]]:
    """Return the values, beyond the built-in ones, that `realisations` have by alternating with each other.

    Consonants take the vowel features in which they differ, and a velar is the front partner of a uvular.
    A central vowel is the front partner of a back one, and an open vowel's higher partner is +ATR.
    """
    inferred: dict[str, dict[str, int]] = {segment: {} for segment in realisations}
    for pair in permutations(realisations, 2):
        values = inferred[pair[0]]
        features, partner_features = (get_builtin_features(segment) or {} for segment in pair)
        if "back" in features and "back" in partner_features:
            vowel, partner = map(Vowel.from_ipa, map(_to_ipa, pair))
            is_equal = all(features[name] == partner_features[name] for name in VOWEL_FEATURES)
            if is_equal and vowel.backness == CENTRAL and partner.backness == BACK:
                values["back"] = -1
            if partner.height == 6 != vowel.height and vowel.rounded == partner.rounded:
                values["atr"] = 1
            continue
        features, partner_features = (_get_consonant_features(_to_ipa(segment)) or {} for segment in pair)
        for name in VOWEL_FEATURES:
            if features.get(name, 0) * partner_features.get(name, 0) < 0:
                values[name] = features[name]
        if features.get("back") == partner_features.get("back") == 1 and "hi" in values:
            values["back"] = -features["hi"]
    return inferred


def normalise_ipa(segment: str) -> str:
    """Return the canonical form of `segment`, which is the same for g and ɡ, or for ʧ, tʃ and t͡ʃ."""
    return to_nfd(segment).translate(SYMBOL_VARIANTS)


def _to_ipa(segment: str) -> str:
    """Return the canonical form of `segment`, with `ORTHOGRAPHIC_LETTERS` converted to IPA."""
    return normalise_ipa(segment.translate(ORTHOGRAPHIC_LETTERS))


def _is_letter(character: str) -> bool:
    """Return whether `character` is a lower-case or caseless letter."""
    return unicodedata.category(character) in ("Ll", "Lo")


def _get_vowel_features(ipa: str) -> Features:
    """Return the features of the vowel `ipa`. An under-dot marks a retracted tongue root."""
    vowel = Vowel.from_ipa(ipa.replace(UNDER_DOT, RETRACTED_ROOT_MARKS[0]))
    values = {
        "syl": True,
        "cons": False,
        "son": True,
        "cont": True,
        "voice": True,
        "nas": NASAL_MARK in ipa,
        "hi": vowel.is_high,
        "lo": vowel.is_low,
        "back": vowel.backness,
        "round": vowel.rounded,
        "atr": vowel.atr,
        "long": "ː" in ipa or ipa.count(ipa[0]) > 1,
    }
    return {name: 1 if value else -1 for name, value in values.items()}


@cache
def _get_consonant_features(ipa: str) -> Features | None:
    """Return PanPhon's features of `ipa`, or of its letters if PanPhon lacks its marks, or else None.

    A cluster that PanPhon lacks, such as mb, has the features of its last consonant.
    """
    names, rows = _load_panphon()
    keys = [ipa]
    if not any(c.isupper() or c.isdigit() for c in ipa):
        letters = "".join(filter(_is_letter, ipa)).replace("y", "j")  # as in ny and gy
        keys.append(letters)
        if all(c in rows and c not in CHART_COORDINATES for c in letters):
            keys.append(letters[-1:])
    for key in keys:
        if key in rows:
            cells = zip(names, rows[key].split(","), strict=True)
            return {
                name: CELL_VALUES[cell]
                for name, cell in cells
                if cell != "0" and name not in IGNORED_FEATURES
            }
    return None


@cache
def _load_panphon() -> tuple[list[str], dict[str, str]]:
    """Return PanPhon's table (Mortensen et al. 2016): the features' names, and each segment's values."""
    compressed = (Path(__file__).parent / "panphon" / "ipa_all.csv.gz").read_bytes()
    header, *lines = gzip.decompress(compressed).decode().splitlines()
    names = ["voice" if name == "voi" else name for name in header.split(",")[1:]]
    rows = (line.partition(",") for line in lines)
    return names, {to_nfd(segment.replace("\u0361", "")): cells for segment, _, cells in rows}
