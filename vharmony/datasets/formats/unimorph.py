"""UniMorph: a lemma, an inflected form and its features on each line."""

import re
from collections.abc import Sequence

from vharmony.datasets.formats.streams import TextStream
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records


def has_signature(head: Sequence[str]) -> bool:
    """Return whether most lines of `head` have a third column of features, such as N;PL."""
    return exceeds_fraction(
        re.match(r"[^\t]*\t[^\t]*\t[A-Z][A-Z.]*(?:[;|][^;\s]+)+\s*(?:\t|$)", line) for line in head
    )


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the inflected forms, with their lemmas, parts of speech and features."""
    records = Records(stream.name, "unimorph", segmented=False, is_prose=False)
    entries = stream.match_lines(
        records, r"([^\t]*)\t([^\t]*)\t?(([^\t;|]*)[^\t]*).*", "UniMorph: columns with tabs between them"
    )
    rows = ((match[2], line, 1, [cell.strip() for cell in match.group(1, 4, 3)]) for line, match in entries)
    return records.set_rows(rows, ("lemma", "pos", "features"))
