"""Heat maps of vowel pair association: the PMI learner's scores, and the phi coefficients."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from vharmony.models.baselines.phi import Phi
from vharmony.models.baselines.pmi import PMI, Round
from vharmony.report.plots.heat_maps import (
    CELL_INCHES,
    add_ratio_colourbar,
    compute_column_width,
    create_ratio_norm,
    draw_heat_map,
)
from vharmony.report.plots.style import FONT_FAMILY, create_figure, escape_text, format_vowel_label

if TYPE_CHECKING:
    from vharmony.evaluation.diagnosis import Diagnosis


def heat_map(result: "Diagnosis | PMI | Phi") -> Figure:
    """Plot the score of each vowel pair, with under-attested pairs in red and over-attested ones in blue.

    Parameters
    ----------
    result : Diagnosis, PMI or Phi
        A result of `diagnose`, `pmi` or `phi`. The first two have a panel for the PMI learner's first round,
        and for each later round that found a system.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if isinstance(result, Phi):
        return _plot_phi(result)
    return _plot_pmi(result if isinstance(result, PMI) else result.pmi)


def _plot_pmi(result: PMI) -> Figure:
    """Return the heat maps of the learner's rounds, with a box around each score below the threshold."""
    rounds = result.rounds[: max(1, len(result.systems))]
    round_labels = [
        [format_vowel_label(*round_.groups[index]) for index in _sort_by_class(round_)] for round_ in rounds
    ]
    widths = [len(labels) * compute_column_width(labels) for labels in round_labels]
    width = CELL_INCHES * sum(widths) + 2.2 * len(widths) + 0.2
    height = CELL_INCHES * len(round_labels[0]) + 1.6
    figure, (panels,) = create_figure(width, height, 1, len(rounds), squeeze=False, width_ratios=widths)
    for panel, round_, labels in zip(panels, rounds, round_labels, strict=True):
        order = _sort_by_class(round_)
        scores = round_.scores[np.ix_(order, order)]
        baseline = result.scoring.get_baseline_score(len(order))
        image = draw_heat_map(panel, labels, scores, create_ratio_norm(baseline))
        add_ratio_colourbar(figure, image, panel, f"Score (chance is {baseline:.2f})", baseline)
        for row, column in np.argwhere(scores < round_.threshold):
            panel.add_patch(Rectangle((column - 0.46, row - 0.46), 0.92, 0.92, fill=False, linewidth=1))
        panel.set(xlabel="After" if result.scoring.counting == "adjacent" else "Beside", ylabel="Vowel")
        outcome = (round_.system.feature or "two classes") if round_.system else "no harmony"
        title = "ATR" if outcome == "atr" else outcome.capitalize()
        panel.set_title(f"{title} (boxed: under {round_.threshold:.3f})", fontsize=9)
    figure.suptitle(escape_text(f"Vowel pair scores: {result.name}"), family=FONT_FAMILY)
    return figure


def _sort_by_class(round_: Round) -> list[int]:
    """Return the group indices in the order first class, neutral, second class, so that blocks appear."""
    first, second = round_.candidate.classes if round_.candidate else ((), ())
    names = [group[0].name for group in round_.groups]
    return sorted(range(len(names)), key=lambda index: (names[index] in second) - (names[index] in first))


def _plot_phi(result: Phi) -> Figure:
    """Return the heat map of the phi coefficients, on a colour scale symmetric about 0."""
    side_inches = CELL_INCHES * len(result.vowels)
    figure, panel = create_figure(side_inches + 2.4, side_inches + 1.3)
    limit = np.nanmax(np.abs(result.phi), initial=0.1)
    labels = [format_vowel_label(vowel) for vowel in result.vowels]
    image = draw_heat_map(panel, labels, result.phi, Normalize(-limit, limit))
    panel.set(xlabel="Next vowel", ylabel="Vowel")
    figure.colorbar(image, ax=panel, shrink=0.8, label="Phi")
    figure.suptitle(escape_text(f"Phi coefficients: {result.name}"), family=FONT_FAMILY)
    return figure
