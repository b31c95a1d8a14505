"""Rows that have both an orthographic form and its segments, as in CLDF."""

import re
from dataclasses import replace

from vharmony.datasets.options import Options
from vharmony.datasets.records import Records


def split_phrases(records: Records, options: Options) -> Records:
    """Return the segments with word boundaries, or the orthographic forms given a profile or no segments."""
    if not records.spelling_column:
        return records
    orthographic_forms = records.columns[records.spelling_column]
    if options.profile or not any(records.forms):
        return replace(records, forms=orthographic_forms, segmented=False, is_prose=False)
    return replace(
        records, forms=list(map(_mark_word_boundaries, records.forms, orthographic_forms)), segmented=True
    )


def _mark_word_boundaries(transcription: str, form: str) -> str:
    """Return `transcription` with `_` at the boundaries where `form` has a space or `_`.

    Lexibank writes `+` between words as well as between morphemes.
    """
    parts = re.split(r"(?<=[\w\u0300-\u036f:])[^\w\s=+-]*([\s_=+-]+)(?=\W*[^\W_])", form.strip(" _=+-?"))
    separators = parts[1::2]
    segments = transcription.split()
    boundaries = [i for i, segment in enumerate(segments) if segment.rpartition("/")[2] in ("+", "_", "#")]
    for index, separator in enumerate(separators):
        if not boundaries or not separator.strip("=+-"):
            continue
        if len(boundaries) == len(separators):
            segments[boundaries[index]] = "_"
        else:
            estimated_offset = len("".join(parts[: 2 * index + 1])) / len(form) * len(segments)
            segments[min(boundaries, key=lambda offset: abs(offset - estimated_offset))] = "_"
    return " ".join(segments)
