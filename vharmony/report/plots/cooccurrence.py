"""Heat maps of the observed-over-expected ratios of vowel pairs."""

import math

from matplotlib.figure import Figure

from vharmony.evaluation.cooccurrence import Cooccurrence
from vharmony.report.formatting import format_level
from vharmony.report.plots.heat_maps import (
    CELL_INCHES,
    add_ratio_colourbar,
    compute_column_width,
    create_ratio_norm,
    draw_heat_map,
)
from vharmony.report.plots.style import FONT_FAMILY, create_figure, escape_text, format_vowel_label

MAX_PANEL_COUNT = 16
MAX_WIDTH_INCHES = 14  # exceeded only if a single panel is wider


def cooccurrence_map(result: Cooccurrence, *, by_class: bool | None = None) -> Figure:
    """Plot a heat map per context, with under-attested pairs in red and over-attested ones in blue.

    Parameters
    ----------
    result : Cooccurrence
        A result of `cooccurrence`. At most its 16 largest contexts are plotted.
    by_class : bool, optional
        If False, plot individual vowels. By default they are pooled by class if `result` has classes.

    Returns
    -------
    matplotlib.figure.Figure
    """
    all_tables = result.class_tables if result.division and by_class is not False else result.tables
    largest_tables = sorted(all_tables, key=lambda table: -table.counts.sum())[:MAX_PANEL_COUNT]
    tables = [table for table in all_tables if table in largest_tables]
    labels = [format_vowel_label(*group) for group in tables[0].groups]
    width = max(CELL_INCHES * compute_column_width(labels) * (len(labels) + 1) + 0.5, 2.2)
    height = CELL_INCHES * len(labels) + 1.1
    row_count = math.ceil(len(tables) / max(1, MAX_WIDTH_INCHES // width))
    column_count = math.ceil(len(tables) / row_count)
    figure, panels = create_figure(
        max(column_count * width + 1.3, 5), row_count * height + 1, row_count, column_count, squeeze=False
    )
    for panel, table in zip(panels.flat, tables, strict=False):
        image = draw_heat_map(panel, labels, table.ratio, create_ratio_norm(), is_bracketed=~table.credible)
        panel.set_title(
            escape_text(f"{table.context} (n = {table.counts.sum():,})"), size=9, family=FONT_FAMILY
        )
    for panel in panels.flat[len(tables) :]:
        panel.set_visible(False)
    add_ratio_colourbar(figure, image, panels, "Observed / expected")
    truncation = (
        f" (the {len(tables)} largest of {len(all_tables)} contexts)" if len(tables) < len(all_tables) else ""
    )
    figure.suptitle(escape_text(f"Vowel pairs: {result.name}{truncation}"), family=FONT_FAMILY)
    trigger_position, target_position = ("later", "earlier") if result.leftward else ("earlier", "later")
    figure.supylabel(f"Trigger ({trigger_position} vowel)", size=10)
    legend = f"In brackets: the {format_level(result.level)} interval includes 1"
    figure.supxlabel(f"Target ({target_position} vowel)\n{legend}", size=10)
    return figure
