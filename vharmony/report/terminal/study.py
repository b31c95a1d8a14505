"""Terminal view of a study's tables and findings."""

import math
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

if TYPE_CHECKING:
    from vharmony.evaluation.study.summary import Rows, StudySummary

TITLES = {
    "schemes": "Runs: medians over the seeds (– is never, or not defined)",
    "chains": "Chains: sweeps until the likelihood settles, and what goes wrong",
    "alignment": "Largest R-hat before and after each alignment method, on thinned chains",
    "quantities": "Ranks of the true values among the draws",
    "sizes": "Subsamples against the whole corpus",
    "variants": "One choice changed at a time (the verdict has its own priors, and counts types)",
    "parameters": "Parameters that lean on the prior, by power-scaling",
    "models": "PSIS-LOO, and the posterior predictive check of neighbouring pairs",
    "number_of_states": "The number of states, by marginal likelihood",
}
COLUMNS = {
    "size": ("words", ",d"),
    "converged_share": ("runs\nconverged", ".0%"),
    "sweeps_needed": ("after\nsweeps", ",.0f"),
    "seconds_needed": ("after\nseconds", ".2f"),
    "median_burn_in": ("median\nburn-in", ",.0f"),
    "final_rhat": ("final\nR-hat", ".3f"),
    "final_ess": ("final\nESS", ",.0f"),
    "trapped_share": ("chains\ntrapped", ".0%"),
    "switching_share": ("chains that\nswitch labels", ".0%"),
    "adjusted_p": ("adjusted p", ".2g"),
    "yes_share": ("yes", ".0%"),
    "uncertain_share": ("uncertain", ".0%"),
    "no_share": ("no", ".0%"),
    "agreeing_share": ("same\nverdict", ".0%"),
    "same_classes_share": ("same\nclasses", ".0%"),
    "words": ("words", ",d"),
    "contrast": ("1 − cos", ".3f"),
    "mean": ("mean", ".4f"),
    "elpd": ("elpd", ",.1f"),
    "se": ("SE", ",.1f"),
    "elpd_diff": ("less\nbest", ",.1f"),
    "dse": ("its\nSE", ",.1f"),
    "p_loo": ("p_loo", ",.1f"),
    "gain_per_word": ("gain a\nword", ".3f"),
    "misplaced": ("pairs\nmisplaced", ".1%"),
    "states": ("states", "d"),
    "log_bayes_factor": ("log Bayes factor\nover one state", ",.1f"),
    "log_bayes_factor_error": ("Monte Carlo\nerror", ".3f"),
    "states_probability": ("posterior\nprobability", ".3f"),
    "outside": ("cells\noutside", ".0%"),
}
"""The heading and format spec of a column. The default is its key and three decimals."""
HIDDEN_COLUMNS = {
    "converged",
    "division",
    "unreliable",
    "weight",
    "log_marginal_likelihood",
    "marginal_error",
}
"""Columns omitted because the findings or another table already report them."""


def render_result(summary: "StudySummary") -> RenderableType:
    """Return a heading, the non-empty tables, and the findings."""
    settings = summary.settings
    states = f"{settings['states']}-state " if settings.get("states") else ""
    model = f", {states}{settings['model']}" if "model" in settings else ""
    parts: list[RenderableType] = [Text(f"Study of {summary.study}: {summary.source}{model}", "bold")]
    for name, rows in summary.tables.items():
        if display_rows := _prepare_rows(name, rows):
            parts += [Text(), Text(TITLES[name], "italic"), _render_table(display_rows)]
    conclusion, *details = summary.findings
    style = {True: "bold green", False: "bold red"}.get(summary.headline.get("passed", ""), "")
    return Group(*parts, Text(), Text(conclusion, style), *map(Text, details))


def _prepare_rows(table_name: str, rows: "Rows") -> "Rows":
    """Return the rows to display, without uninformative columns. The alignment table is pivoted by method."""
    if table_name == "parameters":
        return [row for row in rows if row["warning"]]
    if table_name == "alignment":
        cases: dict[tuple[Any, ...], dict[str, Any]] = {}
        for row in rows:
            labels = {key: row[key] for key in ("corpus", "size", "scheme")}
            cases.setdefault(tuple(labels.values()), labels)[row["alignment"]] = row["median_aligned_rhat"]
        rows = [row for row in cases.values() if math.isfinite(row["pivot"])]
    hidden_keys = HIDDEN_COLUMNS | {
        key for key in ("size", "contrast") if not any(row.get(key, 0) > 0 for row in rows)
    }
    if len({row.get("corpus") for row in rows}) == 1:
        hidden_keys.add("corpus")
    return [{key: value for key, value in row.items() if key not in hidden_keys} for row in rows]


def _render_table(rows: "Rows") -> Table:
    """Return `rows` as a table, with text aligned left and numbers right."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=0)
    format_specs = []
    for key, value in rows[0].items():
        heading, format_spec = COLUMNS.get(key, (key.replace("_", "\n"), ".3f"))
        table.add_column(
            Text(heading), justify="left" if isinstance(value, str) else "right", overflow="fold"
        )
        format_specs.append(format_spec)
    for row in rows:
        table.add_row(*map(Text, map(_format_cell, row.values(), format_specs)))
    return table


def _format_cell(value: Any, format_spec: str) -> str:
    """Return a bool as yes or no, a number by `format_spec`, and an empty or non-finite value as a dash."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, str):
        return value or "–"
    return format(value, format_spec) if math.isfinite(value) else "–"
