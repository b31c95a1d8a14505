"""The plot of a regression of harmony: the strength in each group, and the terms."""

from collections import defaultdict
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from vharmony.evaluation.effects import Effects, Group
from vharmony.report.formatting import format_level
from vharmony.report.plots.forest import ROW_INCHES, draw_forest, stack_intervals
from vharmony.report.plots.style import COLOURS, FONT_FAMILY, GREY, create_figure, escape_text

MAX_ROW_COUNT = 64
MIN_TREND_VALUE_COUNT = 4


def effects_plot(result: Effects) -> Figure:
    """Plot the strength in each group, and the terms of the regression.

    The groups are plotted against the first numeric predictor with at least four values, or else as rows.

    Parameters
    ----------
    result : Effects
        A result of `effects`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    terms = dict(list(result.main_terms.items())[:MAX_ROW_COUNT])
    is_crossed = len(result.groups) <= MAX_ROW_COUNT or not result.margins
    groups = [group for group in result.groups if group.strength]
    trend_predictor = next(
        (name for name in result.groups[0].where if _is_trend_predictor(groups, name)), None
    )
    if not trend_predictor:
        if not is_crossed:
            groups = [group for group in result.margins if group.strength]
        largest_groups = sorted(groups, key=lambda group: -group.pairs)[:MAX_ROW_COUNT]
        groups = [group for group in groups if group in largest_groups]
    height = max(ROW_INCHES * max(len(terms), 11 if trend_predictor else len(groups)) + 1.2, 2.2)
    figure, (group_panel, term_panel) = create_figure(10, height, 1, 2, width_ratios=(3, 2))
    interval = f"{format_level(result.level)} interval"
    if trend_predictor:
        _draw_trend(group_panel, groups, trend_predictor)
        group_panel.set_ylabel(f"Strength, with {interval}")
    else:
        _draw_group_rows(group_panel, groups, result, is_crossed)
        group_panel.set_xlabel(f"Strength, with {interval} (dotted: all pairs)")
        if 3 * len(terms) < len(groups):
            term_panel.set_box_aspect(min((ROW_INCHES * len(terms) + 0.3) / 2.6, 1))
    draw_forest(term_panel, list(terms), list(terms.values()))
    term_panel.axvline(0, color=GREY, lw=0.8)
    term_panel.set_xlabel(f"Log odds of agreeing, with {interval}")
    term_panel.set_anchor("N")
    figure.suptitle(
        escape_text(f"Harmony in {result.name}, by {result.formula}"), family=FONT_FAMILY, wrap=True
    )
    return figure


def _is_trend_predictor(groups: Sequence[Group], name: str) -> bool:
    """Return whether the predictor `name` is numeric, with at least `MIN_TREND_VALUE_COUNT` values."""
    values = {group.where[name] for group in groups}
    return len(values) >= MIN_TREND_VALUE_COUNT and not any(isinstance(value, str) for value in values)


def _draw_group_rows(panel: Axes, groups: list[Group], result: Effects, is_crossed: bool) -> None:
    """Draw a forest plot of `groups`, which are margins unless `is_crossed`. Word lists sort by strength."""
    if groups and list(groups[0].where) == ["list"] and is_crossed:
        groups = sorted(groups, key=lambda group: -group.strength.mean if group.strength else 0)
    names = [
        (group.label if is_crossed else f"{next(iter(group.where))} = {group.label}") or "all"
        for group in groups
    ]
    draw_forest(panel, names, [group.strength for group in groups])
    if is_crossed:
        panel.set_ylabel(escape_text(", ".join(result.groups[0].where)), family=FONT_FAMILY)
    panel.axvline(0, color=GREY, lw=0.8)
    if result.overall.strength:
        panel.axvline(result.overall.strength.mean, color=GREY, lw=0.8, ls=":")
    panel.set_xlim(right=1.02)


def _draw_trend(panel: Axes, groups: list[Group], predictor: str) -> None:
    """Draw strength against `predictor`, coloured by the other predictors if there are enough colours."""
    series: dict[str, list[Group]] = defaultdict(list)
    for group in groups:
        conditions = (f"{name} = {value}" for name, value in group.where.items() if name != predictor)
        series[", ".join(conditions)].append(group)
    if len(series) > len(COLOURS):
        series = {"": groups}
    for colour, (label, members) in zip(COLOURS, series.items(), strict=False):
        x = [group.where[predictor] for group in members]
        mean, low, high = stack_intervals([group.strength for group in members])
        panel.vlines(x, low, high, color=colour, lw=1.5)
        panel.plot(x, mean, "o", ms=4, color=colour, label=escape_text(label))
    if len(series) > 1:
        panel.legend(frameon=False, prop={"family": FONT_FAMILY, "size": 9})
    panel.axhline(0, color=GREY, lw=0.8)
    panel.set_xlabel(escape_text(predictor), family=FONT_FAMILY)
    panel.set_ylim(top=1.02)
