"""Checks for letters that were lost, escaped or wrongly decoded before the text was read."""

import re
from itertools import product

from vharmony.datasets.characters import get_script, to_nfd
from vharmony.datasets.limits import SAMPLE_ROW_COUNT, Threshold, exceeds_fraction
from vharmony.datasets.records import Records
from vharmony.datasets.spelling.letters import build_consonant_pattern, is_vowel
from vharmony.datasets.spelling.orthography import Spelling
from vharmony.errors import InputError

CORRUPTION_THRESHOLD = Threshold(3, 0.02)  # occurrences, out of the number of forms
ESCAPE_THRESHOLD = Threshold(1, 0.02 / 3)
MIN_NON_ASCII_FORM_COUNT = 3
MAX_RECODED_FORM_COUNT = 50
MAX_ALL_ACCENTED_FRACTION = 0.4

WESTERN = "windows-1252"
CYRILLIC = "windows-1251"
OTHER_CODE_PAGES = "windows-1254", "windows-1250", "windows-1257", CYRILLIC
CODE_PAGE_CONFUSIONS = *product(OTHER_CODE_PAGES, [WESTERN]), (WESTERN, "macintosh")
"""Pairs of the encoding in which a text was written, and the one with which it was decoded."""

ESCAPE_MESSAGES = {
    r"""\\(?:[a-zA-Z]["'`^~,/-]|[:'][f1]|\?g|e[fr]|s[wr]|a[best]|[cvm]t|[iy]c|[oO]e|[rsz]h|hs|kb|n[gj])""": (
        "has Praat's backslash trigraphs, such as {}, in place of letters. "
        "In Praat, choose Convert to Unicode."
    ),
    r"""\\(?:u0|x[89a-f])\w|\\["'`^~]\{?\w|&(?:#x?\w+|\w(?:uml|acute|grave));|%[C-E]\w%\w\w""": (
        "has escape codes, such as {}, in place of letters. Export it again as plain UTF-8 text."
    ),
}


def check_encoding(records: Records, spelling: Spelling | None, encoding: str | None) -> None:
    """Raise InputError if the forms show escape codes, a wrong decoding, or letters replaced by `?`."""
    declared = spelling.declared_characters if spelling else ""
    problem = (
        _detect_escapes(records, declared)
        or _detect_mojibake(records.forms[:: len(records.forms) // SAMPLE_ROW_COUNT + 1], encoding)
        or _detect_lost_letters(records, declared)
        or _detect_substituted_vowel(records, spelling)
    )
    if problem:
        raise InputError(f"{records.name} {problem}")


def _detect_escapes(records: Records, declared_characters: str) -> str | None:
    """Return a message if letters are written as escape codes or as Praat's trigraphs."""
    counts = records.character_counts
    if "\\" in declared_characters or not counts.keys() & set("\\&%"):
        return None
    for pattern, message in reversed(ESCAPE_MESSAGES.items()):
        escapes = re.findall(pattern, records.text)
        if ESCAPE_THRESHOLD.is_met(len(escapes), len(records.forms)) and 2 * len(escapes) > counts.get(
            "\\", 0
        ):
            return message.format(escapes[0])
    return None


def _detect_mojibake(sample: list[str], encoding: str | None) -> str | None:
    """Return a message if the forms in `sample` are UTF-8 or Cyrillic text decoded with a wrong code page."""
    forms = [form for form in sample if not form.isascii()][:MAX_RECODED_FORM_COUNT]
    if len(forms) < MIN_NON_ASCII_FORM_COUNT:
        return None
    for code_page in (WESTERN, "latin1", "macintosh", "cp437", *OTHER_CODE_PAGES):
        if exceeds_fraction(_recode_text(form, code_page, "utf-8") for form in forms):
            remedy = "Omit --encoding" if encoding else f"Undo that with `iconv -f utf-8 -t {code_page}`"
            return (
                f"is UTF-8 that was decoded as {code_page} (double encoding), as {forms[0][:40]!r} shows. "
                f"{remedy}."
            )
    if exceeds_fraction(
        (re.fullmatch(r"\W*[À-ÿ]{3,}\W*", form) for form in sample), MAX_ALL_ACCENTED_FRACTION
    ):
        return f"has words of accented letters alone, so {_describe_confusion(CYRILLIC, WESTERN)}"
    return None


def _detect_lost_letters(records: Records, declared_characters: str) -> str | None:
    """Return a message if many forms have U+FFFD, or `?` between consonants, where it is no glottal stop."""
    if not (records.character_counts.keys() & {"?", "\ufffd"}) - set(declared_characters):
        return None
    consonant = build_consonant_pattern(records.character_counts)
    forms = list(filter(re.compile(rf"\ufffd|{consonant}(?: ?\?)+ ?{consonant}").search, records.forms))
    if not CORRUPTION_THRESHOLD.is_met(len(forms), len(records.forms)):
        return None
    return (
        f"lost letters when it was saved in an encoding (code page) that lacks them, as "
        f"{forms[0][:40]!r} shows. Export it again from the original, as UTF-8."
    )


def _detect_substituted_vowel(records: Records, spelling: Spelling | None) -> str | None:
    """Return a message if a vowel of `spelling` occurs only wrongly decoded, as Turkish ı does as ý."""
    if not spelling or spelling.origin == "profile":
        return None
    counts = records.character_counts
    for vowel, confusion in product(spelling.graphemes, CODE_PAGE_CONFUSIONS):
        substitute = _recode_text(vowel, *confusion)
        if vowel in counts or not CORRUPTION_THRESHOLD.is_met(counts.get(substitute, 0), len(records.forms)):
            continue
        is_foreign = (
            substitute not in spelling.alphabet and spelling.strip_prosody(substitute) != to_nfd(vowel)[0]
        )
        if is_foreign and (is_vowel(substitute) is not False or not get_script(substitute)):
            return f"has {substitute} and never {vowel}, so {_describe_confusion(*confusion)}"
    return None


def _describe_confusion(written_as: str, decoded_as: str) -> str:
    """Return the end of a message on text in the encoding `written_as` that was decoded as `decoded_as`."""
    return (
        f"letters were lost when {written_as} text was decoded with the code page {decoded_as}. Read the "
        f"original with --encoding {written_as}, or undo that with "
        f"`iconv -f utf-8 -t {decoded_as} | iconv -f {written_as} -t utf-8`."
    )


def _recode_text(text: str, written_as: str, decoded_as: str) -> str:
    """Return `text` encoded as `written_as` and decoded as `decoded_as`, or "" if either fails."""
    try:
        return text.encode(written_as).decode(decoded_as)
    except UnicodeError:
        return ""
