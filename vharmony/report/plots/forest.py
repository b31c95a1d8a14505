"""Forest plots: one estimate with its interval per row."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from vharmony.report.plots.style import COLOURS, FONT_FAMILY, format_ltr

ROW_INCHES = 0.22
MAX_LABEL_LENGTH = 40


def stack_intervals(estimates: Sequence[Any]) -> np.ndarray:
    """Return the `mean`, `low` and `high` attributes of `estimates` as an array [3, estimate]."""
    return np.array([(estimate.mean, estimate.low, estimate.high) for estimate in estimates]).reshape(-1, 3).T


def draw_forest(panel: Axes, names: Sequence[str], estimates: Sequence[Any], label: str = "") -> None:
    """Draw a row per estimate, from the top down. `label` is the legend entry of the means."""
    mean, low, high = stack_intervals(estimates)
    rows = np.arange(len(names))
    panel.hlines(rows, low, high, color=COLOURS[0], lw=1.5)
    panel.plot(mean, rows, "o", ms=4, color=COLOURS[0], label=label)
    labels = [name if len(name) <= MAX_LABEL_LENGTH else f"{name[: MAX_LABEL_LENGTH - 1]}…" for name in names]
    panel.set_yticks(rows, map(format_ltr, labels), family=FONT_FAMILY, size=9)
    panel.set_ylim(len(names) - 0.4, -0.6)
    panel.grid(axis="y", color="0.93")
    panel.set_axisbelow(True)
