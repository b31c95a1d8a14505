"""CoNLL-U, the format of Universal Dependencies."""

import re
from collections.abc import Iterator, Sequence

from vharmony.datasets.formats.streams import TextStream
from vharmony.datasets.options import Options
from vharmony.datasets.records import RecordRow, Records

HEADINGS = ("LEMMA", "UPOS", "XPOS", "FEATS")
_ID = re.compile(r"\s*(\d{1,9})(?:([-.])(\d{1,9}))?\s*\t")


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the first lines of `head` have an ID and ten columns."""
    return all(line.rstrip().count("\t") == 9 and _ID.match(line) for line in head[:5])


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the surface words, with their annotations."""
    return Records(stream.name, "conllu", segmented=False, is_prose=True).set_rows(
        _iterate_rows(stream), HEADINGS
    )


def _iterate_rows(stream: TextStream) -> Iterator[RecordRow]:
    """Yield each word but no empty node. A multiword token replaces its words, annotated as the first."""
    covered_ids = range(0)
    pending_token = None  # the form and line number of a multiword token, until its first word
    for line_number, line in stream.iterate_lines():
        if line.startswith("#"):
            continue
        match = _ID.match(line)
        if not match:
            raise stream.make_syntax_error(line_number, "CoNLL-U: an ID and a word with a tab between them")
        word_id = int(match[1])
        form, *cells = line[match.end() :].split("\t") + [""] * 4
        if match[2] == "-":
            covered_ids = range(word_id, int(match[3]) + 1)
            pending_token = form, line_number
        elif not match[2]:
            if pending_token or word_id not in covered_ids:
                yield (
                    *(pending_token or (form, line_number)),
                    1,
                    ["" if cell == "_" else cell for cell in cells[:4]],
                )
            covered_ids = range(word_id + 1, covered_ids.stop) if word_id in covered_ids else range(0)
            pending_token = None
