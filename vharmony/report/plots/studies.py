"""The figures of each study, from its dataset."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.colors import SymLogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import (
    FixedLocator,
    LogLocator,
    NullFormatter,
    NullLocator,
    PercentFormatter,
    ScalarFormatter,
    StrMethodFormatter,
)

from vharmony.evaluation.plot_statistics import compute_seed_medians, compute_subsample_medians
from vharmony.evaluation.study.power_scaling import SENSITIVITY_THRESHOLD
from vharmony.inference.diagnostics import MAX_RHAT, MIN_ESS
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.report.plots.style import COLOURS, GREY, create_figure, escape_text

MAX_PARAMETER_COUNT = 50
DECIMAL_FORMATTER = StrMethodFormatter("{x:,g}")
REFERENCE_LINE_STYLE: dict[str, Any] = {"color": GREY, "linewidth": 0.8, "linestyle": ":"}


def study_figures(study: xr.Dataset) -> dict[str, Figure]:
    """Plot the figures of a study.

    Parameters
    ----------
    study : xarray.Dataset
        A result of `study.convergence`, `study.calibration`, `study.size`, `study.sensitivity` or
        `study.models`.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        The figures by name, except those for which `study` has no data.
    """
    figures = {name: plot(study) for name, plot in PLOTTERS[study.attrs["study"]].items()}
    return {name: figure for name, figure in figures.items() if figure}


def _plot_progress(x_name: str, study: xr.Dataset) -> Figure:
    """Return the median R-hat and ESS against `x_name` (sweeps or seconds), with a column per corpus size."""
    size_count = study.sizes["size"]
    figure, axes = create_figure(
        1.5 + 3.2 * size_count, 6, 2, size_count, sharex=True, sharey="row", squeeze=False
    )
    medians = compute_seed_medians(study)
    for (rhat_panel, ess_panel), word_count in zip(axes.T, study["size"].values, strict=True):
        for index, scheme in enumerate(study["scheme"].values):
            for corpus, linestyle in zip(study["corpus"].values, ("-", "--"), strict=False):
                line = medians.sel(size=word_count, scheme=scheme, corpus=corpus)
                style = {"color": COLOURS[index % len(COLOURS)], "linestyle": linestyle}
                label = escape_text(scheme if linestyle == "-" else f"{scheme}, {corpus}")
                rhat_panel.loglog(line[x_name], _to_rhat_excess(line["rhat"]), label=label, **style)
                ess_panel.loglog(line[x_name], line["ess"], **style)
        rhat_panel.axhline(MAX_RHAT - 1, **REFERENCE_LINE_STYLE)
        ess_panel.axhline(MIN_ESS, **REFERENCE_LINE_STYLE)
        rhat_panel.set_title(_format_word_count(word_count))
        ess_panel.set_xlabel(x_name)
        _set_decimal_ticks(ess_panel)
    _set_rhat_ticks(axes[0, 0].yaxis)
    axes[0, 0].set_ylabel("largest R-hat")
    axes[1, 0].yaxis.set(major_formatter=DECIMAL_FORMATTER, minor_formatter=NullFormatter())
    axes[1, 0].set_ylabel("smallest bulk ESS")
    _add_legend(figure, axes[0, 0], 2 * size_count if study.sizes["corpus"] == 1 else size_count)
    return figure


def _plot_burn_in(study: xr.Dataset) -> Figure:
    """Return each chain's log likelihood by sweep, for the schemes initialised from the prior, if any."""
    row_count, column_count = study.sizes["corpus"], study.sizes["size"]
    figure, axes = create_figure(
        1.5 + 3.2 * column_count,
        1 + 2.6 * row_count,
        row_count,
        column_count,
        sharex=True,
        sharey=True,
        squeeze=False,
    )
    for (row, column), panel in np.ndenumerate(axes):
        case = study.isel(corpus=row, size=column)
        for index in np.flatnonzero(study["from_prior"] == study["from_prior"].any()):
            scheme_runs = case.isel(scheme=index)
            log_likelihoods = scheme_runs["height"].values.reshape(-1, study.sizes["step"]).T
            lines = panel.plot(
                study["step"], log_likelihoods, color=COLOURS[index % len(COLOURS)], linewidth=0.6
            )
            lines[0].set_label(escape_text(scheme_runs["scheme"].item()))
        panel.axhline(0, **REFERENCE_LINE_STYLE)
        panel.set_title(_format_word_count(int(case["size"])) + (f", {case['corpus'].item()}" if row else ""))
        panel.set_xscale("log")
        panel.set_yscale("symlog", linthresh=10)
        panel.yaxis.set_major_formatter(DECIMAL_FORMATTER)
        _set_decimal_ticks(panel)
    figure.supxlabel("sweeps")
    figure.supylabel("log likelihood less the settled level", fontsize="medium")
    _add_legend(figure, axes[0, 0])
    return figure


def _plot_alignment(study: xr.Dataset) -> Figure | None:
    """Return the maximum R-hat after each alignment method, or None if no method was applied."""
    if study["median_aligned_rhat"].drop_sel(alignment="none").isnull().all():
        return None
    cases = study["median_aligned_rhat"].isel(corpus=0).stack(case=("size", "scheme"))
    labels = [
        escape_text(f"{scheme}, {_format_word_count(size)}".removesuffix(", "))
        for size, scheme in cases["case"].values
    ]
    figure, axes = _create_row_figure(labels)
    for index, (method, marker) in enumerate(zip(cases["alignment"].values, "Xos^", strict=True)):
        excess = _to_rhat_excess(cases.sel(alignment=method))
        axes.plot(excess, np.arange(len(labels)) + 0.15 * index - 0.22, marker, markersize=5, label=method)
    axes.axvline(MAX_RHAT - 1, **REFERENCE_LINE_STYLE)
    axes.set(xscale="log", xlabel="largest R-hat after each alignment method")
    _set_rhat_ticks(axes.xaxis)
    _add_legend(figure, axes)
    return figure


def _plot_rank_ecdfs(study: xr.Dataset) -> Figure:
    """Return each quantity's rank ECDF minus the uniform CDF, with its confidence band."""
    row_count = math.ceil(study.sizes["quantity"] / 4)
    figure, axes = create_figure(11, 0.6 + 2.4 * row_count, row_count, 4, sharey=True)
    levels = np.r_[0, study["level"], 1]

    def subtract_uniform(ecdf: xr.DataArray) -> np.ndarray:
        return np.r_[0, ecdf, 1] - levels

    for panel, quantity in zip(axes.flat, study["quantity"].values, strict=False):
        ranks = study.sel(quantity=quantity)
        panel.fill_between(
            levels, subtract_uniform(ranks["band_low"]), subtract_uniform(ranks["band_high"]), color="0.88"
        )
        panel.plot(levels, subtract_uniform(ranks["ecdf"]), color=COLOURS[0 if ranks["uniform"] else 1])
        panel.axhline(0, **REFERENCE_LINE_STYLE)
        panel.set_title(escape_text(quantity) + ("" if ranks["uniform"] else " (fails)"), fontsize="medium")
    for panel in axes.flat[study.sizes["quantity"] :]:
        panel.remove()
    figure.supxlabel("rank of the true value, as a share of the draws; a right sampler stays in the band")
    figure.supylabel("ECDF − uniform")
    return figure


def _plot_subsamples(study: xr.Dataset) -> Figure:
    """Return the verdict frequencies, distances and strengths against the subsample size."""
    figure, (verdict_panel, distance_panel, strength_panel) = create_figure(12, 3.8, 1, 3, sharex=True)
    word_counts = study["size"].values
    for verdict, marker in zip(("yes", "no", "uncertain"), "os^", strict=True):
        verdict_panel.plot(word_counts, study[f"{verdict}_share"], marker=marker, label=verdict)
    verdict_panel.set(ylabel="subsamples with each verdict", ylim=(-0.03, 1.03))
    verdict_panel.yaxis.set_major_formatter(PercentFormatter(1))
    verdict_panel.legend(frameon=False)
    for panel, name in ((distance_panel, "distance"), (strength_panel, "strength")):
        panel.plot(word_counts, study[name], ".", color=COLOURS[0], alpha=0.3)
        panel.plot(word_counts, compute_subsample_medians(study, name), color=COLOURS[0])
    distance_panel.set(ylabel="distance from the whole corpus's fit", ylim=(0, None))
    strength_panel.axhline(float(study["full_strength"]), **REFERENCE_LINE_STYLE)
    strength_panel.set_ylabel("strength (dotted: whole corpus)")
    verdict_panel.set_xscale("log")
    verdict_panel.set_xticks(word_counts[:: math.ceil(len(word_counts) / 6)])
    verdict_panel.xaxis.set(major_formatter=ScalarFormatter(), minor_locator=NullLocator())
    figure.supxlabel("words in the subsample")
    return figure


def _plot_variants(study: xr.Dataset) -> Figure:
    """Return the strength, dissimilarity and distance under each variant of the analysis."""
    titles = {"strength": "strength", "contrast": "1 − cosine", "distance": "distance from the fit as read"}
    titles = {name: title for name, title in titles.items() if study[name].notnull().any()}
    figure, _ = _create_row_figure(study["variant"].values.tolist(), len(titles), width=10)
    for panel, (name, title) in zip(figure.axes, titles.items(), strict=True):
        rows = np.arange(study.sizes["variant"])
        panel.plot(study[name], rows, "o")
        if f"{name}_low" in study:
            panel.hlines(rows, study[f"{name}_low"], study[f"{name}_high"], color=COLOURS[0])
            title += f", with its {DEFAULT_LEVEL:.0%} interval"
        panel.axvline(float(study[name][0]), **REFERENCE_LINE_STYLE)
        panel.set_xlabel(title)
    return figure


def _plot_power_scaling(study: xr.Dataset) -> Figure:
    """Return the prior and likelihood sensitivities of the parameters most sensitive to the prior."""
    parameter_count = study.sizes["parameter"]
    study = study.isel(
        parameter=np.sort(np.argsort(-study["prior_sensitivity"].values)[:MAX_PARAMETER_COUNT])
    )
    figure, axes = _create_row_figure(list(map(escape_text, study["parameter"].values)))
    if parameter_count > MAX_PARAMETER_COUNT:
        axes.set_title(
            f"The {MAX_PARAMETER_COUNT} of {parameter_count:,} that lean most on the prior", fontsize="medium"
        )
    for name, marker in (("prior", "o"), ("likelihood", "s")):
        axes.plot(study[f"{name}_sensitivity"], np.arange(study.sizes["parameter"]), marker, label=name)
    axes.axvline(SENSITIVITY_THRESHOLD, **REFERENCE_LINE_STYLE)
    axes.set(xlabel="sensitivity to power-scaling", xlim=(0, None))
    _add_legend(figure, axes)
    return figure


def _plot_elpd_differences(study: xr.Dataset) -> Figure:
    """Return each model's elpd difference from the best, with two standard errors."""
    figure, axes = _create_row_figure(list(map(escape_text, study["model"].values)))
    axes.errorbar(study["elpd_diff"], np.arange(study.sizes["model"]), xerr=2 * study["dse"], fmt="o")
    axes.axvline(0, **REFERENCE_LINE_STYLE)
    axes.set_xlabel("elpd less the best model's, ± 2 standard errors")
    return figure


def _plot_state_counts(study: xr.Dataset) -> Figure | None:
    """Return the posterior of the number of states, or None if fewer than two were compared."""
    if "states_probability" not in study or study.sizes["states"] < 2:
        return None
    figure, axes = create_figure(7, 3, 1, study.sizes["family"], sharey=True)
    for panel, family in zip(axes, study["family"].values, strict=True):
        bars = panel.bar(
            list(map(str, study["states"].values)), study["states_probability"].sel(family=family)
        )
        panel.bar_label(bars, fmt="%.3f")
        panel.set(title=family, xlabel="states", ylim=(0, 1.1))
    axes[0].set_ylabel("posterior probability")
    return figure


def _plot_residuals(study: xr.Dataset) -> Figure:
    """Return a heat map per model of the standardised residuals of the vowel pair counts."""
    names = list(map(escape_text, study["vowel"].values))
    side_inches = max(2.6, 0.2 * len(names))
    column_count = min(4, study.sizes["model"])
    row_count = math.ceil(study.sizes["model"] / column_count)
    figure, axes = create_figure(
        1.4 + column_count * side_inches,
        0.5 + row_count * side_inches,
        row_count,
        column_count,
        squeeze=False,
    )
    limit = max(5.0, float(abs(study["residual"]).max()))
    norm = SymLogNorm(5, linscale=2, vmin=-limit, vmax=limit)
    for panel, model in zip(axes.flat, study["model"].values, strict=False):
        image = panel.imshow(study["residual"].sel(model=model), cmap="RdBu_r", norm=norm)
        panel.set_xticks(range(len(names)), names)
        panel.set_yticks(range(len(names)), names)
        panel.set_title(escape_text(model), fontsize="medium")
    ticks = [sign * tick for tick in (2, 5, 20, 100, 500) for sign in (-1, 1) if tick <= limit]
    label = "seen − predicted,\nin standard deviations"
    figure.colorbar(
        image, ax=axes, label=label, ticks=[0, *ticks], format=DECIMAL_FORMATTER, shrink=0.9
    ).minorticks_off()
    for panel in axes.flat[study.sizes["model"] :]:
        panel.set_axis_off()
    figure.supylabel("vowel")
    figure.supxlabel("next vowel")
    return figure


def _create_row_figure(labels: list[str], panel_count: int = 1, width: float = 7) -> tuple[Figure, Any]:
    """Return a figure and its axes, with a row per label from the top down."""
    figure, axes = create_figure(width, 1.3 + 0.28 * len(labels), 1, panel_count, sharey=True)
    figure.axes[0].set_yticks(range(len(labels)), labels)
    figure.axes[0].set_ylim(len(labels) - 0.5, -0.5)
    for panel in figure.axes:
        panel.grid(axis="y", color="0.92")
    return figure, axes


def _format_word_count(word_count: int) -> str:
    """Return the label of a corpus size. It is empty for 0, the size recorded for a PyMC model."""
    return f"{word_count:,} words" if word_count else ""


def _to_rhat_excess(rhat: xr.DataArray) -> xr.DataArray:
    """Return `rhat` minus 1, clipped to the range of the logarithmic axis."""
    return (rhat - 1).clip(1e-4, 10)


def _set_rhat_ticks(axis: Axis) -> None:
    """Label an `axis` of `_to_rhat_excess` values with R-hat itself."""
    bound_labels = {-4: "≤ 1.0001", 1: "≥ 11"}
    axis.set_major_locator(FixedLocator(list(np.logspace(-4, 1, 6))))
    axis.set_major_formatter(lambda excess, _: bound_labels.get(round(math.log10(excess)), f"{1 + excess:g}"))
    axis.set_minor_locator(NullLocator())


def _set_decimal_ticks(axes: Axes) -> None:
    """Set decimal tick labels on a logarithmic x axis, with two per decade if its range is narrow."""
    low, high = axes.get_xlim()
    axes.xaxis.set(
        major_locator=LogLocator(subs=(1,) if high > 300 * low else (1, 3)),
        major_formatter=DECIMAL_FORMATTER,
        minor_locator=NullLocator(),
    )


def _add_legend(figure: Figure, axes: Axes, column_count: int = 4) -> None:
    """Add the legend entries of `axes` above the figure."""
    figure.legend(
        *axes.get_legend_handles_labels(), loc="outside upper center", ncols=column_count, frameon=False
    )


PLOTTERS: dict[str, dict[str, Callable[[xr.Dataset], Figure | None]]] = {
    "convergence": {
        "sweeps": partial(_plot_progress, "sweeps"),
        "seconds": partial(_plot_progress, "seconds"),
        "burn-in": _plot_burn_in,
        "alignment": _plot_alignment,
    },
    "calibration": {"ecdf": _plot_rank_ecdfs},
    "size": {"subsamples": _plot_subsamples},
    "sensitivity": {"variants": _plot_variants, "power-scaling": _plot_power_scaling},
    "models": {"loo": _plot_elpd_differences, "states": _plot_state_counts, "pairs": _plot_residuals},
}
