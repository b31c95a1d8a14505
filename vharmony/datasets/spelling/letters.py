"""Language-independent knowledge of letters: which are vowels, their likely values, and homoglyphs."""

import re
import unicodedata
from collections.abc import Container, Iterable, Mapping
from itertools import product

import regex

from vharmony.datasets.characters import NASAL_MARK, find_main_script, get_script, strip_marks, to_nfc, to_nfd
from vharmony.datasets.vowels import CHART_COORDINATES


def parse_letter_table(*rows: str) -> dict[str, str]:
    """Return the LETTER=IPA items in `rows` as a dict."""
    return dict(to_nfc(item).split("=") for row in rows for item in row.split())


# Letters that are vowels wherever they are used, each with its most frequent value.
VOWEL_LETTERS = parse_letter_table(
    "ä=æ ö=ø ü=y ı=ɯ ï=ɨ ë=ə å=ɔ ő=øː ű=yː ů=uː ă=ə ĕ=ə ė=e ẹ=ɛ ọ=ɔ ị=ɪ ụ=ʊ ạ=ə ɩ=ɪ ɷ=ʊ ơ=ɤ ư=ɯ ȯ=ɤ",
    "ą=ã ę=ẽ į=ĩ ǫ=õ ų=ũ â=a ê=e î=i ô=o û=u ǎ=a ě=e ǐ=i ǒ=o ǔ=u ÿ=y",
    "i\u0335=ɨ i\u0336=ɨ u\u0335=ʉ u\u0336=ʉ",  # with the bar typed as a combining stroke
    "а=a э=e е=e и=i о=o у=u ы=ɯ я=ja ё=jo ю=ju є=je ї=ji і=i ә=æ ө=ø ү=y ұ=ʊ ӓ=æ ӧ=ø ӱ=y ӹ=ɘ ӳ=y ӑ=ɤ ӗ=ɘ",
    "ӭ=e ӥ=i ӕ=ɐ ѣ=e ѫ=õ ѧ=ẽ ԑ=ɛ",
    "α=a ε=e ι=i η=i ο=o ω=o υ=i",
    "ա=a ե=e է=e ը=ə ի=i ո=o օ=o ა=a ე=e ი=i ო=o უ=u ჷ=ə",
    "ا=ɑ آ=ɑ ە=æ ې=e ێ=e ۆ=ø ۇ=u ۈ=y ۉ=y ۅ=ø",
    "ㅏ=a ㅓ=ʌ ㅗ=o ㅜ=u ㅡ=ɯ ㅣ=i ㅐ=ɛ ㅔ=e ㅚ=ø ㅟ=y ㅑ=ja ㅕ=jʌ ㅛ=jo ㅠ=ju",
    "ㅒ=jɛ ㅖ=je ㅘ=wa ㅝ=wʌ ㅙ=wɛ ㅞ=we ㅢ=ɰi",
    "ᠠ=a ᠡ=e ᠢ=i ᠣ=ɔ ᠤ=ʊ ᠥ=o ᠦ=u ᠧ=e ⴰ=a ⴻ=ə ⵉ=i ⵓ=u ⵧ=o",
    "ߊ=a ߋ=e ߌ=i ߍ=ɛ ߎ=u ߏ=o ߐ=ɔ \U0001e922=a",
    "A=ɑ E=ɛ I=ɪ O=ɔ U=ʊ Y=ʏ",  # as in SAMPA, where a spelling keeps its capitals
)
# Letters that are vowels in some languages and consonants in others, with their value as vowels.
AMBIGUOUS_LETTERS = parse_letter_table("y=ɨ ý=ɨ ỹ=ɨ̃ ŷ=ɨ w=u ŵ=u v=ə ʋ=ʊ ŭ=ɯ ĭ=ɪ ъ=ɤ ў=o و=o ى=i ي=i ی=i")
# Pairs of letters that are one vowel, and a ligature that contains a vowel.
COMPOSITE_VOWELS = parse_letter_table("ου=u ու=u և=ev")

KNOWN_SCRIPTS = ("LATIN", "CYRILLIC", "GREEK", "ARMENIAN", "GEORGIAN", "ARABIC", "HANGUL", "TIFINAGH")
"""The scripts in which a letter that these tables lack is a consonant."""

_LOWER_CASE_HOMOGLYPHS = "aа eе oоο yу iі əәǝ ɵө өθ үγ ɛεԑє ɩι ʊυ ɑα ɔͻ cс pр xх jј hһ"
HOMOGLYPH_GROUPS = (
    f"{_LOWER_CASE_HOMOGLYPHS} AАΑ EЕΕ OОΟ YҮΥ IІΙ ƏӘƎ ƟӨ ƐԐ BВΒ HНΗ KКΚ MМΜ TТΤ CС PРΡ XХΧ".split()
)

_VOWEL_LETTER_NAME = re.compile(r"LETTER ([AEIOU]{1,2})$")


def guess_ipa(letter: str, alphabet: Container[str] = ()) -> str | None:
    """Return the most likely IPA value of the vowel `letter`, or None. For a few it depends on `alphabet`."""
    has_front_vowels = any(c in alphabet for c in "äöøæœ")
    if letter == "y" and has_front_vowels:
        return "ɯ" if "ü" in alphabet and "ý" in alphabet else "y"
    if letter == "y" and any(c in alphabet for c in "ɡɑɯʏ"):  # these occur only in IPA
        return "y"
    if letter == "ə" and "ı" in alphabet:
        return "æ"
    if letter == "õ" and has_front_vowels:
        return "ɤ"
    if letter in ("â", "î") and "ă" in alphabet:
        return "ɨ"
    if letter == "і" and "и" in alphabet:
        return "ɪ"
    if letter in VOWEL_LETTERS or (alphabet and letter in AMBIGUOUS_LETTERS):
        return VOWEL_LETTERS.get(letter) or AMBIGUOUS_LETTERS[letter]
    if letter in CHART_COORDINATES or (
        to_nfd(letter)[0] in CHART_COORDINATES and to_nfd(letter)[1:] in (NASAL_MARK, "\u0318", "\u0319")
    ):
        return letter
    if NASAL_MARK in to_nfd(letter)[1:] and (
        oral_ipa := guess_ipa(strip_marks(letter, NASAL_MARK), alphabet)
    ):
        return to_nfc(oral_ipa + NASAL_MARK)
    name_match = _VOWEL_LETTER_NAME.search(unicodedata.name(letter[0], ""))
    return name_match[1].lower() if name_match and len(name_match[1]) == len(to_nfd(letter)) == 1 else None


def has_homoglyph(letter: str) -> bool:
    """Return whether the base of `letter` looks like a letter of another script."""
    return to_nfd(letter)[0] in "".join(HOMOGLYPH_GROUPS)


def replace_homoglyphs(
    text: str, counts: Mapping[str, int], alphabet: Container[str], segmented: bool
) -> str:
    """Return `text` with homoglyphs replaced within words of its main script, as Latin ə by Cyrillic ә.

    `counts` are the character counts of `text`, and `alphabet` has the letters that the user declared.
    """
    script = find_main_script({c: count for c, count in counts.items() if not has_homoglyph(c)})
    replacements = {}
    for letter, group in product(filter(has_homoglyph, counts), HOMOGLYPH_GROUPS):
        base = to_nfd(letter)[0]
        if base not in group:
            continue
        # A declared letter is preferred, but for an ASCII group only if it is in the main script.
        declared = [c for c in group if c in alphabet and (get_script(c) == script or not group[0].isascii())]
        targets = [c for c in declared or group if get_script(c) == script] or declared
        if targets and base not in targets and (declared or letter not in alphabet):
            replacements[letter] = to_nfc(targets[0] + to_nfd(letter)[1:])
    if not replacements:
        return text
    gap = r".{0,20}" if segmented else r"[\p{L}\p{M}]{0,20}"
    pattern = rf"[{''.join(replacements)}](?:(?<=\p{{{script}}}{gap})|(?={gap}\p{{{script}}}))"
    return to_nfc(regex.sub(pattern, lambda match: replacements[match[0]], text))


def build_consonant_pattern(characters: Iterable[str]) -> str:
    """Return a regular expression for any letter except those of `characters` that are certainly vowels."""
    return rf"[^\W\d_{''.join(c for c in characters if is_vowel(c.lower()[0]))}]"


def is_vowel(letter: str) -> bool | None:
    """Return whether `letter` is a vowel, or None if that depends on the language."""
    base, *marks = list(to_nfd(letter))
    script = get_script(letter)
    if script is None or letter == "й" or "\u032f" in marks or "\u0311" in marks:
        return False
    if letter in VOWEL_LETTERS:
        return True
    if letter in AMBIGUOUS_LETTERS or (base in AMBIGUOUS_LETTERS and script != "ARABIC"):
        return None
    if script in KNOWN_SCRIPTS:
        return base in CHART_COORDINATES or (base in VOWEL_LETTERS and script != "ARABIC")
    return True if _VOWEL_LETTER_NAME.search(unicodedata.name(base, "")) else None
