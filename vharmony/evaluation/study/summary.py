"""A study's summary: its findings, its scalar results and its main tables."""

import json
from dataclasses import dataclass
from typing import Any

import xarray as xr

from vharmony.results import Result

type Rows = list[dict[str, Any]]

TABLE_COLUMNS = {
    "convergence": {
        "schemes": "converged_share sweeps_needed seconds_needed final_rhat final_ess",
        "chains": "median_burn_in trapped_share switching_share",
        "alignment": "median_aligned_rhat",
    },
    "calibration": {"quantities": "mean_rank largest_gap adjusted_p uniform"},
    "size": {
        "sizes": "yes_share uncertain_share no_share agreeing_share same_classes_share median_distance "
        "largest_distance strength_error"
    },
    "sensitivity": {
        "variants": "words verdict feature division strength contrast distance converged",
        "parameters": "mean prior_sensitivity likelihood_sensitivity warning",
    },
    "models": {
        "models": "elpd se elpd_diff dse p_loo gain_per_word misplaced outside unreliable converged weight "
        "log_marginal_likelihood marginal_error",
        "number_of_states": "log_bayes_factor log_bayes_factor_error states_probability",
    },
}


@dataclass(frozen=True, eq=False)
class StudySummary(Result):
    """The part of a study that its command prints.

    Attributes
    ----------
    study, source : str
        The names of the study and of its corpus.
    settings : dict
        The study's arguments.
    findings : tuple of str
        Its conclusions, as sentences.
    headline : dict
        Its scalar variables.
    tables : dict
        Its main tables by title, each a list of rows.
    """

    study: str
    source: str
    settings: dict[str, Any]
    findings: tuple[str, ...]
    headline: dict[str, Any]
    tables: dict[str, Rows]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony study --json` prints."""
        description = {"study": self.study, "source": self.source, "findings": self.findings}
        return description | self.headline | self.tables | {"settings": self.settings}


def summarise(study: xr.Dataset) -> StudySummary:
    """Summarise a study as its command does.

    Parameters
    ----------
    study : xarray.Dataset
        The result of a study, or of `load`.

    Returns
    -------
    StudySummary
        The findings, the scalar results and the main tables.
    """
    name = study.attrs["study"]
    # A study of an earlier release lacks some variables.
    columns = {
        title: [key for key in keys.split() if key in study] for title, keys in TABLE_COLUMNS[name].items()
    }
    return StudySummary(
        study=name,
        source=study.attrs["source"],
        settings=json.loads(study.attrs["settings"]),
        findings=tuple(study.attrs["findings"].splitlines()),
        headline={str(key): value.item() for key, value in study.data_vars.items() if not value.dims},
        tables={title: _to_records(study, keys) for title, keys in columns.items() if keys},
    )


def _to_records(study: xr.Dataset, keys: list[str]) -> Rows:
    """Return the variables `keys` as a list of rows, with their coordinates."""
    return study[keys].to_dataframe(study[keys[0]].dims).reset_index().to_dict("records")
