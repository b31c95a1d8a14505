"""The summary of a fit: how it was produced, whether it has converged, and its estimates."""

import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
import xarray as xr

from vharmony.errors import InputError
from vharmony.inference.diagnostics import compute_mcse, diagnose_draws
from vharmony.inference.labels.chain_groups import ChainGroup
from vharmony.inference.modes.coverage import ModeSummary
from vharmony.inference.trees import SAMPLE_DIMS, find_latent_dims, get_layout
from vharmony.intervals import DEFAULT_LEVEL, Interval
from vharmony.results import Result


@dataclass(frozen=True)
class ParameterSummary:
    """One row of `Summary.estimates`. `low` and `high` are the bounds of the parameter's `Interval`."""

    name: str
    mean: float
    sd: float | None
    low: float | None
    high: float | None
    mcse: float | None
    rhat: float | None
    ess_bulk: float | None
    ess_tail: float | None


@dataclass(frozen=True)
class Summary(Result):
    """The result of `summarise`. A diagnostic is None where the scheme does not have it.

    Attributes
    ----------
    model : str
        The model's name.
    states : int or None
        Its number of hidden states.
    scheme : str
        The scheme that produced the draws: for `auto`, the one that it selected.
    exact : bool
        Whether the draws follow the posterior asymptotically.
    seed, chains, draws : int
        The seed, the number of chains, and the number of draws in each.
    seconds, compile_seconds : float
        The run time without compilation, and the compilation time.
    converged : bool or None
        Whether every check passed. None for an approximation that failed no check.
    doubts : tuple of str
        The message of each failed check.
    max_rhat, min_ess, min_ess_tail : float or None
        The largest R-hat, and the smallest bulk and tail ESS, over `variables`.
    pareto_k : float or None
        The shape of the tail of the importance weights.
    log_likelihood : float or None
        The mean over the draws.
    modes : tuple of ChainGroup
        The chains, grouped by the mode that they are in.
    peaks : tuple of ModeSummary
        The modes that the search found.
    variables : tuple of str
        The variables that were checked, and that have estimates.
    posterior : xarray.Dataset
        The draws.
    """

    model: str
    states: int | None
    scheme: str
    exact: bool
    seed: int
    chains: int
    draws: int
    seconds: float
    compile_seconds: float
    converged: bool | None
    doubts: tuple[str, ...]
    max_rhat: float | None
    min_ess: float | None
    min_ess_tail: float | None
    pareto_k: float | None
    log_likelihood: float | None
    modes: tuple[ChainGroup, ...]
    peaks: tuple[ModeSummary, ...]
    variables: tuple[str, ...]
    posterior: xr.Dataset = field(repr=False, compare=False)

    @property
    def title(self) -> str:
        return f"{self.states}-state {self.model}" if self.states else self.model

    @cached_property
    def estimates(self) -> list[ParameterSummary]:
        """Each parameter's mean, its equal-tailed interval at DEFAULT_LEVEL, and its diagnostics."""
        layout = get_layout(self.posterior, self.variables)
        theta = layout.pack(self.posterior)
        interval = Interval.from_draws(theta.reshape(-1, layout.size))
        columns = np.full((8, layout.size), np.nan)
        columns[0] = interval.mean
        if self.chains * self.draws > 1:
            columns[1:4] = theta.std(axis=(0, 1), ddof=1), interval.low, interval.high
        if self.exact and self.draws >= 4:
            diagnostics = diagnose_draws(theta)
            columns[4] = compute_mcse(np.moveaxis(theta, 2, 0))
            columns[5:] = diagnostics.rhat, diagnostics.ess_bulk, diagnostics.ess_tail
        names = [
            f"{name}[{', '.join(map(str, labels))}]" if labels else name
            for name, dims in layout.dims.items()
            for labels in product(*(self.posterior[dim].values for dim in dims))
        ]
        rows = np.where(np.isnan(columns), None, columns).T.tolist()  # type: ignore[call-overload]
        return [ParameterSummary(name, *row) for name, row in zip(names, rows, strict=True)]

    def to_record(self) -> dict[str, Any]:
        """Return every field but `posterior`, as a tree stores them."""
        record = {name: getattr(self, name) for name in self.__dataclass_fields__ if name != "posterior"}
        return record | {name: list(map(asdict, record[name])) for name in ("modes", "peaks")}

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON object of `vharmony fit`."""
        return self.to_record() | {"level": DEFAULT_LEVEL, "estimates": list(map(asdict, self.estimates))}


def summarise(tree: xr.DataTree) -> Summary:
    """Summarise a fit.

    Parameters
    ----------
    tree : xarray.DataTree
        An unmodified result of `fit` or `load`.

    Returns
    -------
    Summary
        Whether it has `converged`, its `doubts`, and its `estimates`.
    """
    record = json.loads(getattr(tree, "attrs", {}).get("summary", "{}"))
    if not record or [record["chains"], record["draws"]] != list(
        map(tree["posterior"].sizes.get, SAMPLE_DIMS)
    ):
        raise InputError(
            "Only a whole result of vharmony.fit has a summary. For other draws use arviz.summary, or check "
            "them with vharmony.fit(model, lambda *_: tree)."
        )
    posterior = tree["posterior"].dataset
    record["doubts"] = tuple(record["doubts"])
    record["variables"] = tuple(record.get("variables") or find_latent_dims(posterior))  # absent in 0.1.0
    record["modes"] = tuple(
        ChainGroup(tuple(mode["chains"]), mode["log_density"]) for mode in record["modes"]
    )
    record["peaks"] = tuple(ModeSummary(**mode) for mode in record["peaks"])
    return Summary(**record, posterior=posterior)
