"""Result tables, written as CSV or as LaTeX."""

import math
from collections.abc import Iterable, Sequence
from pathlib import Path

from vharmony.errors import InputError
from vharmony.files import LATEX, LATEX_MARK, TABLE, OutputKind, PathLike, write_csv, write_text
from vharmony.intervals import Interval
from vharmony.text import sanitise_text

# Brackets and stars are braced, since the \\ that ends the previous row would parse them as its arguments.
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {character: f"{{{character}}}" for character in "[]*`"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r"\textquotedbl{}"}
    | dict.fromkeys(map(chr, [*range(32), 127]), " ")
)


type Cell = str | int | float | Interval | None


def get_table_kind(path: PathLike | None, csv: OutputKind = TABLE) -> OutputKind:
    """Return the kind of file that a table may replace at `path`, which must end in .csv or .tex."""
    suffix = Path(path).suffix.lower() if path else ".csv"
    if suffix not in (".csv", ".tex"):
        raise InputError(f"Cannot infer the table format of {path}. Use the suffix .csv or .tex.")
    return LATEX if suffix == ".tex" else csv


def write_table(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[Cell]], kind: OutputKind | None = None
) -> None:
    """Write CSV or a booktabs `tabular`, according to the suffix of `path`. Text is escaped in both.

    A column of intervals with the heading `x` becomes `x`, `x_low` and `x_high` in CSV, and
    `0.15 [0.10, 0.21]` in LaTeX. `kind` is passed to `write_csv`.
    """
    table = list(rows)
    # Each column's first non-empty cell determines its type.
    first_cells = [
        next((row[index] for row in table if row[index] is not None), None) for index in range(len(header))
    ]
    if get_table_kind(path) is LATEX:
        write_text(path, _format_latex_table(header, table, first_cells))
        return
    columns = [
        (index, field_name)
        for index, first_cell in enumerate(first_cells)
        for field_name in (("mean", "low", "high") if isinstance(first_cell, Interval) else ("mean",))
    ]
    names = [
        header[index] if field_name == "mean" else f"{header[index]}_{field_name}"
        for index, field_name in columns
    ]
    write_csv(
        path,
        names,
        ([_format_csv_cell(row[index], field_name) for index, field_name in columns] for row in table),
        kind,
    )


def _format_csv_cell(cell: Cell, field_name: str) -> object:
    """Return `cell`, or the field `field_name` of an interval, rounded. A non-finite number is None."""
    value = getattr(cell, field_name) if isinstance(cell, Interval) else cell
    if isinstance(value, float):
        return round(float(value), 6) if math.isfinite(value) else None
    return value


def _format_latex_table(
    header: Sequence[str], rows: Sequence[Sequence[Cell]], first_cells: Sequence[Cell]
) -> str:
    """Return a booktabs `tabular`, with text columns aligned left and the others right."""
    names = [
        f"{name} [{first_cell.level * 100:g}% interval]" if isinstance(first_cell, Interval) else name
        for name, first_cell in zip(header, first_cells, strict=True)
    ]
    heading, *body = (" & ".join(map(_format_latex_cell, row)) + r" \\" for row in (names, *rows))
    alignment = "".join("l" if isinstance(first_cell, str) else "r" for first_cell in first_cells)
    lines = [
        LATEX_MARK + r". Needs \usepackage{booktabs}; for IPA, XeLaTeX or LuaLaTeX and a font with it.",
        rf"\begin{{tabular}}{{{alignment}}}",
        *(r"\toprule", heading, r"\midrule", *body, r"\bottomrule"),
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def _format_latex_cell(cell: Cell) -> str:
    """Return `cell` as escaped LaTeX, with a dash for a missing or non-finite value."""
    if isinstance(cell, str):
        return sanitise_text(cell).translate(LATEX_ESCAPES)
    if isinstance(cell, Interval):
        return "{} [{}, {}]".format(*map(_format_latex_cell, cell[:3]))
    if cell is None or not math.isfinite(cell):
        return "--"
    return (f"{cell:z,.2f}" if isinstance(cell, float) else f"{cell:,}").replace("-", "$-$")
