"""What all figures share: the palette, figure creation, text labels, and saving."""

from pathlib import Path
from typing import Any

import matplotlib as mpl
import regex
from matplotlib.figure import Figure

from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.files import PathLike, replace_atomically
from vharmony.report.formatting import RIGHT_TO_LEFT_RUN

# Okabe and Ito's colour-blind safe palette.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#F0E442")
GREY = "#767676"
# The only font bundled with matplotlib that covers IPA, Cyrillic and Uyghur's Arabic letters.
FONT_FAMILY = "DejaVu Sans"
# The supported file formats. Omitting the date makes the output reproducible byte for byte.
FORMAT_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "pdf": {"CreationDate": None},
    "svg": {"Date": None},
}


def create_figure(
    width: float, height: float, row_count: int = 1, column_count: int = 1, **subplot_options: Any
) -> tuple[Figure, Any]:
    """Return a figure of `width` by `height` inches, and its axes as `Figure.subplots` returns them."""
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = figure.subplots(row_count, column_count, **subplot_options)
    for panel in figure.axes:
        panel.spines[["top", "right"]].set_visible(False)
        panel.set_prop_cycle(color=COLOURS)
    return figure, axes


def escape_text(text: str) -> str:
    """Return `text` with mathtext disabled, and control characters and surrogates replaced by U+FFFD."""
    return regex.sub(r"(?!\n)[\p{Cc}\p{Cs}]", "\N{REPLACEMENT CHARACTER}", text).replace("$", r"\$")


def format_ltr(*names: str, separator: str = " ") -> str:
    """Return `names` joined and escaped, in left-to-right order whatever their script."""
    mark = "\N{LEFT-TO-RIGHT MARK}" if RIGHT_TO_LEFT_RUN.search("".join(names)) else ""
    return escape_text(separator.join(f"{mark}{name}{mark}" for name in names))


def format_ipa_annotation(*vowels: Vowel) -> str:
    """Return the IPA values, such as "[æ]", if any vowel is spelled in a non-Latin script; else ""."""
    if all(vowel.ipa in (None, vowel.name) or regex.match(r"\p{Latin}", vowel.name) for vowel in vowels):
        return ""
    return escape_text(f"[{' '.join(vowel.ipa or '?' for vowel in vowels)}]")


def format_vowel_label(*vowels: Vowel) -> str:
    """Return the names, with any IPA values on a second line, where bidi reordering cannot affect them."""
    return (
        f"{escape_text(' '.join(vowel.name for vowel in vowels))}\n{format_ipa_annotation(*vowels)}".strip()
    )


def save_figure(figure: Figure, path: PathLike) -> None:
    """Write a figure as PNG at 300 dpi, as PDF with TrueType fonts, or as SVG.

    Parameters
    ----------
    figure : matplotlib.figure.Figure
        The figure to write.
    path : str or path-like
        The output file. Its suffix, `.png`, `.pdf` or `.svg`, selects the format.

    Returns
    -------
    None
    """
    file_format = Path(path).suffix.lower().removeprefix(".")
    if file_format not in FORMAT_METADATA:
        raise InputError(f"Cannot infer the picture format of {path}. Use the suffix .png, .svg or .pdf.")
    with (
        replace_atomically(path) as temporary_path,
        mpl.rc_context({"pdf.fonttype": 42, "svg.hashsalt": "vharmony"}),
    ):
        figure.savefig(temporary_path, format=file_format, dpi=300, metadata=FORMAT_METADATA[file_format])
