"""Selection of a source's rows by tier, by the values of columns, and by language."""

import re
from collections.abc import Iterable

from vharmony.datasets.characters import to_nfc
from vharmony.datasets.formats import headers
from vharmony.datasets.formats.headers import normalise_heading
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records
from vharmony.errors import InputError

MAX_CHOICE_COUNT = 50


def split_varieties(records: Records, options: Options) -> dict[str, Records]:
    """Return the selected rows by language. A source of one language has the single key "".

    Pooled, the words of several languages would mimic harmony or hide it.
    """
    records = _filter_by_conditions(_filter_by_tier(records, options.tier), options.where)
    variety = options.variety
    if variety and not records.language_column:
        raise InputError(f"{records.name} has one language, so --variety does not apply. Omit it.")
    if not records.language_column or not records.forms or variety == "all":
        return {"": records}
    languages = records.columns[records.language_column]
    selected_rows: Iterable[int] = range(len(languages))
    if variety:
        alias_columns = _find_columns(records, headers.LANGUAGE_ALIASES).values()
        matches = (_find_matching_rows(cells, [variety]) for cells in (languages, *alias_columns))
        selected_rows = next(filter(None, matches), [])
        if not selected_rows:
            raise InputError(
                f"{records.name} has no variety {variety!r}. {format_choices('--variety', languages)}"
            )
    groups: dict[str, list[int]] = {}
    for row in selected_rows:
        groups.setdefault(languages[row].casefold(), []).append(row)
    rows_by_name = {languages[rows[0]]: rows for rows in groups.values()}
    return {
        name: records.take_rows(rows, name=f"{records.name}, {name}") for name, rows in rows_by_name.items()
    }


def select_variety(records: Records, options: Options) -> tuple[str, Records]:
    """Return the name and the selected rows of the only language. Raises InputError if there are several."""
    varieties = split_varieties(records, options)
    if len(varieties) > 1:
        raise InputError(
            records.ambiguity_message
            or f"{records.name} holds {len(varieties)} languages. {format_choices('--variety', varieties)} "
            "Or diagnose them all with `vharmony survey`."
        )
    return varieties.popitem()


def find_stem_column(records: Records, heading: str | None) -> list[str] | None:
    """Return the cells under `heading`, or by default under the first heading in `headers.STEMS`."""
    if heading:
        return _get_column(records, heading, "--stem-column")
    return next(iter(_find_columns(records, headers.STEMS).values()), None)


def format_choices(flag: str, choices: Iterable[str]) -> str:
    """Return a sentence that lists the distinct `choices` of the option `flag`."""
    names = list(dict.fromkeys(filter(None, choices)))
    if len(names) > MAX_CHOICE_COUNT:
        names[MAX_CHOICE_COUNT:] = ["…"]
    return f"Choose one with {flag}: {', '.join(names)}."


def _find_columns(records: Records, keys: set[str]) -> dict[str, list[str]]:
    """Return the columns whose normalised heading is in `keys`."""
    return {
        heading: cells for heading, cells in records.columns.items() if normalise_heading(heading) in keys
    }


def _get_column(records: Records, heading: str, flag: str) -> list[str]:
    """Return the cells under `heading`, the value of the option `flag`, or under an equivalent heading."""
    key = normalise_heading(heading)
    columns = _find_columns(records, {key})
    if not columns and key in headers.PARTS_OF_SPEECH:
        columns = _find_columns(records, headers.PARTS_OF_SPEECH)
    if columns:
        return columns.get(heading, next(iter(columns.values())))
    remedy = format_choices(flag, records.columns) if records.columns else f"Omit {flag}."
    raise InputError(f"{records.name} has no column {heading!r} apart from its words. {remedy}")


def _filter_by_tier(records: Records, tier_option: str | None) -> Records:
    """Return the rows of the tiers that `tier_option` names, with commas between several."""
    if not records.tier_column:
        if tier_option:
            raise InputError(f"{records.name} has no tiers, so --tier does not apply. Omit it.")
        return records
    tiers = records.columns[records.tier_column]
    if tier_option is None and (len(set(tiers)) <= 1 or records.format == "chat"):
        return records
    # ELAN's tiers are commonly named TYPE@SPEAKER, so tx selects tx@A and tx@B.
    tier_types = [tier.partition("@")[0] for tier in tiers]
    names = [tier_option] if tier_option and tier_option in tiers else (tier_option or "").split(",")
    matches = [
        _find_matching_rows(tiers, [name]) or _find_matching_rows(tier_types, [name]) for name in names
    ]
    if not tier_option or not all(matches):
        problem = f"no tier {tier_option!r} with text" if tier_option else "several tiers"
        raise InputError(
            f"{records.name} has {problem}. {format_choices('--tier', tiers)} Separate several with commas."
        )
    return records.take_rows(sorted(set().union(*matches)))


def _filter_by_conditions(records: Records, conditions: Iterable[str]) -> Records:
    """Return the rows that match a COLUMN=VALUE condition for each column. `PST` matches the cell `V;PST`."""
    values_by_column: dict[str, list[str]] = {}
    for condition in conditions:
        column, _, value = condition.partition("=")
        values_by_column.setdefault(column.strip().casefold(), []).append(value)
    for column, values in values_by_column.items():
        cells = _get_column(records, column, "--where")
        for value in values:
            if not _find_matching_rows(cells, [value], ";|"):
                remedy = format_choices(f"--where {column}=VALUE", cells)
                raise InputError(f"{records.name} has no remaining row where {column} is {value!r}. {remedy}")
        records = records.take_rows(_find_matching_rows(cells, values, ";|"))
    return records


def _find_matching_rows(cells: list[str], values: Iterable[str], separators: str = "\n") -> list[int]:
    """Return the indices of the cells that equal one of `values`, or have it between `separators`."""

    def normalise_texts(texts: Iterable[str]) -> set[str]:
        """Return `texts` in NFC, stripped and case-folded."""
        return {to_nfc(text).strip().casefold() for text in texts}

    keys = normalise_texts(values)
    matches = {
        cell for cell in set(cells) if keys & normalise_texts([cell, *re.split(f"[{separators}]", cell)])
    }
    return [row for row, cell in enumerate(cells) if cell in matches]
