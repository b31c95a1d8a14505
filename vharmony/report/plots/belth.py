"""Figures 2 and 3 of Belth's paper on opaque and transparent vowels."""

import numpy as np
from matplotlib.figure import Figure

from vharmony.evaluation.plot_statistics import compute_mean_accuracies
from vharmony.evaluation.replicate.belth import BN_TOKENS, BN_TYPES, LEARNERS, TEST_SETS, Accuracies
from vharmony.report.plots.style import COLOURS, GREY, create_figure


def plot_figures(accuracies: Accuracies) -> dict[str, Figure]:
    """Return both figures by name."""
    return {"figure-2": _plot_conditions(accuracies), "figure-3": _plot_frequency_effects(accuracies)}


def _plot_conditions(accuracies: Accuracies) -> Figure:
    """Return Figure 2: each simulation's accuracy and the mean, for an opaque and a transparent vowel."""
    figure, axes = create_figure(9, 3.8, 1, len(TEST_SETS), sharey=True)
    conditions = (
        ("Opaque", accuracies.opaque, -0.2, "o"),
        ("Transparent", accuracies.transparent[0, 0], 0.2, "^"),
    )
    for test, panel in enumerate(axes):
        panel.axhline(0.5, color=GREY, linewidth=0.8, linestyle=":")
        for (name, scores, offset, marker), colour in zip(conditions, COLOURS, strict=False):
            centres = np.arange(len(LEARNERS)) + offset
            x = centres + np.linspace(-0.12, 0.12, len(scores))[:, None]
            panel.scatter(
                x, scores[..., test], 14, colour, marker=marker, alpha=0.5, linewidths=0, label=name
            )
            means = compute_mean_accuracies(scores)[..., test]
            panel.hlines(means, centres - 0.17, centres + 0.17, "black", linewidth=1.2)
        panel.set_xticks(range(len(LEARNERS)), LEARNERS)
        panel.set(title=f"{TEST_SETS[test]} test stems", ylim=(-0.04, 1.04))
    axes[0].set_ylabel("Accuracy (line: mean)")
    axes[0].legend(loc="lower left", frameon=False, markerscale=2)
    figure.suptitle("Opaque against transparent ɛ, on synthetic stems")
    return figure


def _plot_frequency_effects(accuracies: Accuracies) -> Figure:
    """Return Figure 3: mean accuracy for a transparent vowel, by the type and token counts of BN stems."""
    figure, axes = create_figure(10, 5, len(TEST_SETS), len(LEARNERS), sharex=True, sharey=True)
    means = compute_mean_accuracies(accuracies.transparent)
    for (test, learner), panel in np.ndenumerate(axes):
        image = panel.imshow(means[:, :, learner, test], cmap="Blues", vmin=0, vmax=1)
        for (row, column), mean in np.ndenumerate(means[:, :, learner, test]):
            colour = "white" if mean > 0.6 else "black"
            panel.text(column, row, f"{mean:.2f}", ha="center", va="center", color=colour)
        panel.set_xticks(range(len(BN_TYPES)), map(str, BN_TYPES))
        panel.set_yticks(range(len(BN_TOKENS)), [f"{tokens}×" for tokens in BN_TOKENS])
        panel.spines[:].set_visible(False)
    for learner, top_panel, bottom_panel in zip(LEARNERS, axes[0], axes[-1], strict=True):
        top_panel.set_title(learner)
        bottom_panel.set_xlabel("BN types")
    for test, panel in zip(TEST_SETS, axes[:, 0], strict=True):
        panel.set_ylabel(f"{test} test stems\nBN token frequency")
    figure.colorbar(image, ax=axes, label="Mean accuracy", shrink=0.8)
    figure.suptitle("Learning a transparent ɛ, on synthetic stems")
    return figure
