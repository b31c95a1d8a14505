"""Detection of how a source's forms are written: segmented or orthographic, and as entries or as prose."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import regex

from vharmony.datasets.formats import arpabet, lexibank
from vharmony.datasets.limits import SAMPLE_ROW_COUNT, exceeds_fraction
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records

MIN_SINGLE_LETTER_FRACTION = 0.6

_BASE_LETTER = regex.compile(r"(?<![\u0361\u035c])[\p{Ll}\p{Lu}\p{Lo}]")
_TOKEN = regex.compile(r"[^\s\p{P}][^\s,;!?]*")
_PLACEHOLDER = re.compile(
    r"\W*(?:n[/.][ad]|no (?:data|form|entry|word|term|info|answer|response|equivalent|\w+tion)|don.?t know"
    r"|not (?:\w+ed|\w+able|known|found|given)|un(?:known|attested|available|recorded)|xxx+|tbd|missing)\W*"
    r"|[(\[<](?:na|none|null|nil|empty|blank)[)\]>]|#[a-z/0]+[!?]",
    re.IGNORECASE,
)
_AMBIGUOUS_PLACEHOLDERS = {"na", "nan", "null", "none", "nil", "unknown", "missing"}


def resolve_notation(records: Records, options: Options) -> Records:
    """Return `records` with `segmented` and `is_prose` set, spaces between segments, and no placeholders."""
    records = lexibank.split_phrases(records, options)
    if not records.is_prose:
        records = _clear_placeholders(records)
    sample = list(islice(filter(None, records.forms), SAMPLE_ROW_COUNT))
    dots_as_spaces = (word.replace(".", " ") for form in sample for word in form.split())
    forms = records.forms
    segmented = records.segmented
    notes = records.notes
    if arpabet.is_arpabet(sample):
        forms = list(map(arpabet.to_ipa, forms))
        segmented = True
        notes = [*notes, "The phones were read as ARPAbet, and are shown in IPA."]
    elif not segmented and not options.unsegmented and is_segmented(dots_as_spaces):
        forms = [" _ ".join(_TOKEN.findall(form)).replace(".", " ") for form in forms]
        segmented = True
    elif segmented is None:
        segmented = options.format == "segments" or is_segmented(sample)
    is_prose = (
        exceeds_fraction(len(form.split()) > 3 for form in sample)
        if records.is_prose is None
        else records.is_prose
    )
    return replace(
        records, forms=forms, segmented=segmented, is_prose=is_prose and not segmented, notes=notes
    )


def is_segmented(entries: Iterable[str]) -> bool:
    """Return whether spaces separate the sounds in `entries`: then most tokens have one base letter."""
    sample = [entry[:SAMPLE_ROW_COUNT] for entry in islice(entries, SAMPLE_ROW_COUNT)]
    if exceeds_fraction(" " not in entry.strip() and "\u00a0" not in entry for entry in sample):
        return False
    letter_counts = filter(None, map(count_letters, " ".join(sample).split()))
    return exceeds_fraction(
        (count == 1 for count in letter_counts), MIN_SINGLE_LETTER_FRACTION
    ) or arpabet.is_arpabet(sample)


@lru_cache(maxsize=4096)
def count_letters(token: str) -> int:
    """Return the number of base letters in `token`. Tied letters count as one, and so does é/e."""
    return len(_BASE_LETTER.findall(token.rpartition("/")[2]))


def _clear_placeholders(records: Records) -> Records:
    """Return `records` with placeholders for missing forms made empty.

    An ambiguous one, such as `null` or `none`, is a word unless the table has an unambiguous one too.
    """
    placeholders = set(filter(_PLACEHOLDER.fullmatch, records.forms))
    if records.columns:
        ambiguous = {form for form in records.forms if form.lower() in _AMBIGUOUS_PLACEHOLDERS}
        if placeholders or ambiguous & {"NA", "NaN", "None", "NULL"}:
            placeholders |= ambiguous - {"na"}
    else:
        placeholders -= _AMBIGUOUS_PLACEHOLDERS
    return replace(records, forms=["" if form in placeholders else form for form in records.forms])
