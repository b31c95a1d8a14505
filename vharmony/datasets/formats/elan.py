"""ELAN annotation files."""

from collections.abc import Sequence

from vharmony.datasets.formats.streams import TextStream, find_line_numbers, wrap_parser_errors
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the lines `head` contain ELAN's root element."""
    return any("<ANNOTATION_DOCUMENT" in line for line in head)


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the non-empty annotations, with their tiers and participants."""
    from rustling.elan import ELAN

    with wrap_parser_errors(stream.name, "no readable ELAN file", "Open it in ELAN, and save it again"):
        content = stream.read_all()
        (tiers,) = ELAN.from_strs([content], parallel=False).tiers()
    annotations = [(annotation, tier) for tier in tiers.values() for annotation in tier.annotations]
    lines = find_line_numbers(content, [f'ANNOTATION_ID="{annotation.id}"' for annotation, _ in annotations])
    rows = (
        (annotation.value.strip(), line, 1, (tier.id, tier.participant))
        for (annotation, tier), line in zip(annotations, lines, strict=True)
        if annotation.value.strip()
    )
    return Records(stream.name, "elan", tier_column="tier").set_rows(rows, ("tier", "participant"))
