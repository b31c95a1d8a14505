"""Pronouncing dictionaries, including WikiPron's: a headword, any probabilities, and its segments."""

import re
from collections.abc import Sequence

from vharmony.datasets.characters import has_letter
from vharmony.datasets.formats import headers
from vharmony.datasets.formats.streams import TextStream
from vharmony.datasets.formats.textgrid import SILENCE_LABELS
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.notation import count_letters, is_segmented
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records

_HEADWORD = r"[^\t]*\S(?= *\t+\s*\S)|\S+"  # only a tab ends a headword that has spaces
_PROBABILITY = r"\d*[.,]\d+(?:e-?\d+)?|[01]"  # as the Montreal Forced Aligner writes it
_ENTRY = rf"\s*({_HEADWORD})\s+(?:(?:{_PROBABILITY})\s+)*(?:\[\S*\]\s+)?([^\t]*?)(?:\s#\s.{{3,}})?\s*"


def has_signature(head: Sequence[str]) -> bool:
    """Return whether most lines of `head` are a headword followed by segments."""
    entries = [match for match in map(re.compile(_ENTRY).fullmatch, head) if match and has_letter(match[1])]
    # In a list of segmented words, the apparent headword is the first segment.
    has_headwords = exceeds_fraction("\t" in entry[0].strip() for entry in entries) or exceeds_fraction(
        count_letters(entry[1]) > 2 for entry in entries
    )
    return (
        2 * len(entries) > len(head)
        and has_headwords
        and not exceeds_fraction(re.search(r"[,;|]\w", entry[1]) for entry in entries)
        and is_segmented(entry[2] for entry in entries)
        and exceeds_fraction(has_letter(entry[2]) for entry in entries)
    )


def is_wikipron(head: Sequence[str]) -> bool:
    """Return whether each line of `head`, apart from a possible header, has exactly one tab."""
    return all(line.strip().count("\t") == 1 for line in head[1:] or head)


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the pronunciations, with their headwords as a column."""
    records = Records(stream.name, "dictionary", segmented=True)
    entries = stream.match_lines(
        records, _ENTRY, "an entry of a pronouncing dictionary: a word and its segments"
    )
    rows = [
        (match[2], line, 1, [match[1]]) for line, match in entries if match[2].lower() not in SILENCE_LABELS
    ]
    if rows and headers.is_known_heading(rows[0][0]) and not is_segmented([rows[0][0]]):
        records.add_skipped("title or header", *rows.pop(0)[:2])
    return records.set_rows(rows, ["headword"])
