"""The tables in which ELAN and Praat export their tiers, with the times."""

import re

from vharmony.datasets.formats import headers
from vharmony.datasets.formats.columns import Table
from vharmony.datasets.formats.glosses import is_gloss_column
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records

_TIME = re.compile(r"\d+(?:[:.,]\d+)*")
_VALUE_HEADINGS = {"value", "annotation", "annotationvalue", "text", "content", "label"}

type TierExport = tuple[list[str], str | None]
"""The labels of the columns of annotations, and of the column of tier names unless each tier has its own."""


def detect_tier_export(table: Table, options: Options) -> TierExport | None:
    """Return the layout of `table` if it is an export of tiers, and otherwise None."""
    time_columns = [
        i for i in table.columns if table.get_cells(i) and all(map(_TIME.fullmatch, table.get_cells(i)))
    ]
    text_columns = [
        i
        for i in table.find_text_columns()
        if not exceeds_fraction(cell.endswith(".eaf") for cell in table.get_cells(i))
    ]
    has_intervals = len(time_columns) > 1
    has_values = table.filter_by_heading(_VALUE_HEADINGS, text_columns)
    tier_columns = table.filter_by_heading(headers.TIERS, table.columns)
    if not tier_columns and has_intervals and has_values:  # the Montreal Forced Aligner heads its tiers Type
        tier_columns = table.filter_by_heading({"type"}, text_columns)
    tier_column = None
    if tier_columns:
        tier_column = tier_columns[0]
        is_export = has_intervals or bool(has_values or options.tier)
    elif table.header or text_columns[:1] != [0]:  # each tier may have a column of its own
        keys = map(headers.normalise_heading, table.headings)
        is_export = any(key.startswith(("begintime", "endtime")) for key in keys)
    else:  # without a header, the first column repeats the tier names, and the last has the annotations
        tier_column = 0
        names = table.get_cells(0)
        has_times = any(":" in table.get_cells(i)[0] for i in time_columns) or (
            has_intervals and time_columns[-1] < text_columns[-1]
        )
        is_export = (has_times or exceeds_fraction("@" in name for name in names)) and len(set(names)) < len(
            names
        )
        # Without times, the only evidence is that some tiers are English and others are not.
        is_export |= bool(options.tier) or (
            len(text_columns) == 2 and table.has_labels(0) and _has_gloss_tier(table)
        )
    word_columns = [i for i in text_columns if i != tier_column]
    if not is_export or not word_columns:
        return None
    if options.column:
        word_columns = table.resolve_columns(options.column)
        if tier_column in word_columns:
            tier_column = None
    elif tier_column is not None:
        named_columns = table.filter_by_heading(_VALUE_HEADINGS, word_columns) or table.filter_by_heading(
            headers.WORDS, word_columns
        )
        word_columns = named_columns[:1] or word_columns[-1:]
    return [table.labels[i] for i in word_columns], None if tier_column is None else table.labels[tier_column]


def extract_annotations(records: Records, export: TierExport, options: Options) -> Records:
    """Return `records` with the non-empty annotations as its forms, and with `tier_column` set."""
    word_labels, tier_label = export
    records = records.select_form_columns(word_labels, None if tier_label else "tier")
    records.tier_column = tier_label or (None if options.column else "tier")
    return records.take_rows([row for row, form in enumerate(records.forms) if form])


def _has_gloss_tier(table: Table) -> bool:
    """Return whether some, but not all, of the tiers named in the first column hold English glosses."""
    tiers = (
        [row.cells[-1] for row in table.body if row.cells[0] == name] for name in set(table.get_cells(0))
    )
    return len(set(map(is_gloss_column, tiers))) == 2
