"""Praat TextGrids, in the long and the short text format."""

import re
from collections.abc import Sequence

from vharmony.datasets.formats.streams import TextStream, find_line_numbers, wrap_parser_errors
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records

SILENCE_LABELS = ("sil", "sp", "spn", "<sil>", "<eps>", "<unk>", "<p:>")  # of forced aligners
_TOKEN = re.compile(r'"(?:[^"]|"")*+"|(?<!\S)(?:[-+.]?\d\S*|<exists>)|!.*')
"""Praat reads only strings, free-standing numbers and a flag. It ignores the rest, and `!` comments."""


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the lines `head` declare a TextGrid."""
    return "ooTextFile" in head[0] and "TextGrid" in "".join(head[:2])


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the labels that are neither empty nor silence, with their tiers."""
    from praatio.utilities.textgrid_io import parseTextgridStr

    content = stream.read_all()
    with wrap_parser_errors(
        stream.name, "no readable TextGrid", "Open it in Praat, and save it as a text file"
    ):
        # praatio is given the short format, because in the long one it fails on times such as -0.5 or 5e-05.
        _, _, *values = (token for token in _TOKEN.findall(content) if token[0] != "!")
        tiers = parseTextgridStr("\n".join(["ooTextFile short", "", "", *values, ""]), True)["tiers"]
        offset = 4
        for tier in tiers:
            if int(values[offset + 4]) != len(tier["entries"]):
                raise ValueError(f"the tier {tier['name']} is cut short")
            offset += 5 + sum(map(len, tier["entries"]))
    annotations = [(entry[-1].strip(), tier["name"]) for tier in tiers for entry in tier["entries"]]
    lines = find_line_numbers(content, [f'"{label}"' for label, _ in annotations])
    rows = (
        (label, line, 1, [tier])
        for (label, tier), line in zip(annotations, lines, strict=True)
        if label and label not in SILENCE_LABELS
    )
    return Records(stream.name, "textgrid", tier_column="tier").set_rows(rows, ["tier"])
