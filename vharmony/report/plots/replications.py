"""The figures of a replication."""

from collections.abc import Callable
from typing import Any

from matplotlib.figure import Figure

from vharmony.evaluation.replicate.result import Replication
from vharmony.models.baselines.pmi import PMI
from vharmony.report.plots import belth, knowles
from vharmony.report.plots.pmi import heat_map


def _plot_caplan_kodner(results: dict[str, PMI]) -> dict[str, Figure]:
    """Return the heat map of each language's PMI result, as on Caplan & Kodner's poster."""
    return {f"heat-map-{name.lower()}": heat_map(result) for name, result in results.items()}


PLOTTERS: dict[str, Callable[[Any], dict[str, Figure]]] = {
    "belth": belth.plot_figures,
    "caplan_kodner": _plot_caplan_kodner,
    "knowles": knowles.plot_figures,
}


def replication_figures(replication: Replication) -> dict[str, Figure]:
    """Plot those figures of a replicated paper whose data are available.

    Parameters
    ----------
    replication : Replication
        A result of `replicate.knowles`, `replicate.caplan_kodner` or `replicate.belth`.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        The figures by name, such as "figure-5".
    """
    return PLOTTERS[replication.paper](replication.figure_data)
