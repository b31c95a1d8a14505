"""Unicode operations on text: normalisation, case, combining marks, scripts and character names."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
import regex

ACCENTS = "\u0301\u0300\u0304"
"""Acute, grave and macron: dropped from any letter that the spelling does not list."""

SCRIPT_ACCENTS = "\u0313\u0314\u0342\u0345\u07eb\u07ec\u07ed\u07ee\u07ef\u07f0\u07f1"  # Greek and N'Ko
CONTOUR_MARKS = "\u0302\u030c\u030d\u030f\u1dc4\u1dc5\u1dc6\u1dc7\u1dc8\u1dc9"
TONE_MARKS = ACCENTS + SCRIPT_ACCENTS + CONTOUR_MARKS
NASAL_MARK = "\u0303"
UNDER_DOT = "\u0323"

_CANONICAL_FORMS = {
    **dict.fromkeys("’‘ʼ`´′＇", "'"),
    **dict.fromkeys("‐‑", "-"),
    "꞉": "ː",
    "ǝ": "ə",
    "i\u0307": "i",  # the result of lower-casing İ without regard to the language
}
_INVISIBLE = r"\p{Default_Ignorable_Code_Point}\p{Cf}\u0640‿"
_PROSODY = "ˈˌˑ˥-˩ꜛꜜ↑↓⁰¹²³⁴-⁹₀-₉"


def to_nfc(text: str) -> str:
    """Return `text` in Unicode normal form C."""
    return unicodedata.normalize("NFC", text)


def to_nfd(text: str) -> str:
    """Return `text` in Unicode normal form D."""
    return unicodedata.normalize("NFD", text)


def count_characters(text: str) -> dict[str, int]:
    """Return the same counts as `Counter(text)`, twenty times as fast on a long text."""
    counts = np.bincount(np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32))
    return {chr(code_point): int(counts[code_point]) for code_point in np.flatnonzero(counts)}


def has_letter(text: str) -> bool:
    """Return whether any character of `text` is alphabetic."""
    return any(map(str.isalpha, text))


def has_dotless_i(text: str) -> bool:
    """Return whether `text` has ı or İ, which imply Turkish case mapping."""
    return "ı" in text or "İ" in text or "I\u0307" in text


def fold_text(text: str, dotless: bool = False, *, keep_prosody: bool = False, keep: str = "") -> str:
    """Return `text` in NFC and lower case, with one form of apostrophe and of hyphen.

    Invisible characters are removed, and so are stress marks and tone letters unless `keep_prosody` is set.
    With `dotless`, I maps to ı, as in Turkish. The capitals and tone letters in `keep` are preserved.
    """
    ignored = regex.compile(f"[{_INVISIBLE}{'' if keep_prosody else _PROSODY}]")
    for character in filter(ignored.match, count_characters(text).keys() - set(find_prosody_marks(keep))):
        text = text.replace(character, " " if character == "\N{ZERO WIDTH SPACE}" else "")

    def to_lower(part: str) -> str:
        """Return `part` in NFC and lower case, with İ as i."""
        part = to_nfc(part)
        return (part.replace("I", "ı") if dotless else part).replace("İ", "i").lower()

    if capitals := find_capitals(keep):
        text = re.sub(f"[^{capitals}]+", lambda match: to_lower(match[0]), to_nfd(text))
    else:
        text = to_lower(text)
    for variant, canonical_form in _CANONICAL_FORMS.items():
        text = text.replace(variant, canonical_form)
    return to_nfc(text)


def find_prosody_marks(text: str) -> str:
    """Return the stress marks and tone letters in `text`."""
    return re.sub(f"[^{_PROSODY}]", "", text)


def find_capitals(graphemes: Iterable[str]) -> str:
    """Return the distinct capital letters in `graphemes`, sorted and without their marks."""
    return "".join(sorted(set(filter(str.isupper, to_nfd("".join(graphemes))))))


def strip_marks(text: str, marks: str) -> str:
    """Return `text` in NFC, without the combining characters in `marks`."""
    return to_nfc("".join(character for character in to_nfd(text) if character not in marks))


def is_mark(character: str) -> bool:
    """Return whether `character` is a combining mark."""
    return unicodedata.category(character).startswith("M")


def find_letters(text: str, separate_marks: str = "") -> set[str]:
    """Return the distinct letters of `text`, each with its combining marks other than `separate_marks`."""
    counts = count_characters(text)
    marks = "".join(c for c in counts if is_mark(c) and c not in separate_marks)
    marked_letters = re.findall(f"[^{marks}][{marks}]+", text) if marks else []
    base_counts = Counter(letter[0] for letter in marked_letters)
    return {c for c in counts if counts[c] > base_counts[c]} - {*marks, "\n"} | set(marked_letters)


def replace_longest(text: str, replacements: Mapping[str, str], not_before: str = "") -> str:
    """Apply `replacements` in one pass, longest match first, except before a character in `not_before`."""
    if not replacements:
        return text
    alternatives = "|".join(map(re.escape, sorted(replacements, key=len, reverse=True)))
    pattern = f"(?:{alternatives})(?![{not_before}])" if not_before else alternatives
    return re.sub(pattern, lambda match: replacements[match[0]], text)


def get_script(letter: str) -> str | None:
    """Return a script such as LATIN, or None for marks, modifiers and apostrophes, which all scripts use."""
    if unicodedata.category(letter[0]) not in ("Ll", "Lu", "Lt", "Lo"):
        return None
    return unicodedata.name(letter[0], "UNNAMED").split()[0]


def find_main_script(letter_counts: Mapping[str, int]) -> str | None:
    """Return the script with the largest total in `letter_counts`, or None if no letter has a script."""
    script_counts: Counter[str] = Counter()
    for letter, count in sorted(letter_counts.items()):
        if script := get_script(letter):
            script_counts[script] += count
    return max(script_counts, key=script_counts.__getitem__, default=None)


def format_code_points(characters: Iterable[str]) -> str:
    """Return the code point and Unicode name of each distinct character, for a message."""
    return ", ".join(f"U+{ord(c):04X} {unicodedata.name(c, '')}".strip() for c in dict.fromkeys(characters))
