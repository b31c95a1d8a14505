"""Drawing functions for heat maps of vowel pairs. A cell's text is the value that determines its colour."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm, Normalize
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from numpy.typing import NDArray

from vharmony.report.plots.style import FONT_FAMILY

CELL_INCHES = 0.42
CHARACTER_INCHES = 0.085
MAX_COLOUR_RATIO = 8  # the colour scale extends this factor below and above the chance level


def create_ratio_norm(baseline: float = 1) -> Normalize:
    """Return the logarithmic colour scale centred on `baseline`, the score expected under independence."""
    return LogNorm(baseline / MAX_COLOUR_RATIO, baseline * MAX_COLOUR_RATIO)


def add_ratio_colourbar(
    figure: Figure, image: AxesImage, panels: Any, label: str, baseline: float = 1
) -> None:
    """Add a colour bar for `create_ratio_norm(baseline)` next to `panels`."""
    bar = figure.colorbar(image, ax=panels, shrink=0.8, label=label, extend="both")
    ticks = np.geomspace(baseline / MAX_COLOUR_RATIO, baseline * MAX_COLOUR_RATIO, 7)
    bar.set_ticks(
        ticks.tolist(), labels=[f"{tick:.3g}" if baseline == 1 else f"{tick:.2f}" for tick in ticks]
    )
    bar.minorticks_off()


def compute_column_width(labels: Sequence[str]) -> float:
    """Return the column width, in units of `CELL_INCHES`, that fits the longest line of `labels`."""
    return max(
        1, CHARACTER_INCHES * max(len(line) for label in labels for line in label.split("\n")) / CELL_INCHES
    )


def draw_heat_map(
    panel: Axes, labels: Sequence[str], values: NDArray, norm: Normalize, is_bracketed: NDArray | None = None
) -> AxesImage:
    """Draw `values` with their colours clipped to `norm`, and return the image. A NaN cell is left blank."""
    clipped_values = np.clip(values, norm.vmin, norm.vmax)
    image = panel.imshow(clipped_values, cmap="RdBu", norm=norm, aspect=1 / compute_column_width(labels))
    ticks = range(len(labels))
    panel.set_xticks(ticks, labels, family=FONT_FAMILY)
    panel.set_yticks(ticks, labels, family=FONT_FAMILY)
    panel.tick_params(length=0)
    panel.spines[:].set_visible(False)
    for row, column in np.argwhere(np.isfinite(values)):
        colour = "white" if abs(norm(clipped_values[row, column]) - 0.5) > 0.3 else "black"
        text = f"{values[row, column]:z.2f}"
        if is_bracketed is not None and is_bracketed[row, column]:
            text = f"({text})"
        panel.text(column, row, text, ha="center", va="center", size=7, color=colour, in_layout=False)
    return image
