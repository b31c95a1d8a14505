"""A comparison of inference schemes on one model, each measured against a long exact run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from itertools import count
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from vharmony.errors import InputError
from vharmony.evaluation.reference import fit_reference
from vharmony.evaluation.serialisation import format_error, serialise_attributes
from vharmony.inference.fitting import check_request, fit
from vharmony.inference.job import Progress
from vharmony.inference.labels.alignment import match_to_point
from vharmony.inference.layout import Layout
from vharmony.inference.modes.search import find_modes
from vharmony.inference.schemes import TRIE_KERNELS, list_schemes, load_scheme
from vharmony.inference.schemes.custom import CustomScheme, get_scheme_name
from vharmony.inference.summary import Summary, summarise
from vharmony.inference.target import Target, find_kernel_name
from vharmony.inference.trees import get_layout
from vharmony.models.base import BaseModel
from vharmony.models.model import Model
from vharmony.models.tiers import Floats
from vharmony.results import Result

if TYPE_CHECKING:
    import pymc as pm

type Scheme = str | CustomScheme

MIN_REFERENCE_DRAW_COUNT = 20_000
"""Over all chains. The reference has more if the schemes do."""
MODE_ASSIGNMENT_DRAW_COUNT = 2000
OUTLIER_LOG_LIKELIHOOD_GAP = 20.0
"""A draw whose log likelihood is this far below every reference draw's is in none of the modes."""


@dataclass(frozen=True, eq=False)
class SchemeComparisonRow:
    """One scheme's run. If it failed, only `name` and `error` are set.

    Attributes
    ----------
    name, error : str
        The row's name, and the message of a failure.
    tree : xarray.DataTree
        The fit.
    summary : Summary
        Its diagnostics.
    mode_shares : tuple of float
        The share of the draws in each major mode, by descending mass. The rest are in minor modes.
    shifts : ndarray
        [parameter]: its mean minus the reference's, in reference standard deviations.
    ratios : ndarray
        [parameter]: its standard deviation divided by the reference's.
    """

    name: str
    error: str | None = None
    tree: xr.DataTree | None = field(default=None, repr=False)
    summary: Summary | None = None
    mode_shares: tuple[float, ...] = ()
    shifts: Floats | None = None
    ratios: Floats | None = None

    @property
    def ess_per_second(self) -> float | None:
        return self.summary.min_ess / self.summary.seconds if self.summary and self.summary.min_ess else None

    @property
    def mode(self) -> int | None:
        """The mode with the most draws, counting from 1. None if the minor modes together have more."""
        max_share = max(self.mode_shares, default=0)
        return self.mode_shares.index(max_share) + 1 if max_share > 1 - sum(self.mode_shares) else None

    @property
    def mean_error(self) -> float | None:
        return None if self.shifts is None else float(np.abs(self.shifts).max())

    @property
    def spread_ratio(self) -> float | None:
        """The ratio that is furthest from 1."""
        if self.ratios is None:
            return None
        low, high = self.ratios.min(), self.ratios.max()
        return float(low if low * high < 1 else high)

    def to_dict(self) -> dict[str, Any]:
        """Return this row's entry in the JSON, which has the same keys whether or not the scheme failed."""
        if self.summary:
            record = self.summary.to_dict()
        else:
            summary_keys = [item.name for item in fields(Summary) if item.name != "posterior"]
            record = dict.fromkeys([*summary_keys, "level", "estimates"]) | {"converged": False}
        comparison_keys = "ess_per_second", "mode", "mode_shares", "mean_error", "spread_ratio", "error"
        return (
            record
            | {"scheme": self.name, "ran": record["scheme"]}
            | serialise_attributes(self, *comparison_keys)
        )


@dataclass(frozen=True, eq=False)
class Comparison(Result):
    """The speed and accuracy of several inference schemes on one model.

    Attributes
    ----------
    corpus : str or None
        The corpus's name. None for a PyMC model.
    schemes : tuple of SchemeComparisonRow
        A row for each scheme.
    reference : SchemeComparisonRow
        The long exact run.
    """

    corpus: str | None
    schemes: tuple[SchemeComparisonRow, ...]
    reference: SchemeComparisonRow

    @property
    def title(self) -> str:
        assert self.reference.summary
        return self.reference.summary.title + (f" of {self.corpus}" if self.corpus else "")

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony compare --json` prints."""
        return serialise_attributes(self, "schemes", "reference")


def compare_schemes(
    model: "BaseModel | pm.Model",
    schemes: Scheme | Iterable[Scheme] | Mapping[str, Scheme] | None = None,
    *,
    chains: int = 4,
    draws: int = 1000,
    seed: int = 0,
    options: Mapping[str, Mapping[str, Any]] | None = None,
    progress: Progress | None = None,
) -> Comparison:
    """Run each scheme in turn, and measure it against a long exact run.

    Parameters
    ----------
    model : Model or pymc.Model
        The model to fit.
    schemes : str, callable, iterable or mapping, optional
        Names or callables, as for `fit`. A mapping's keys name the rows. By default, all of the model's.
    chains, draws : int
        The number of chains, and of draws in each, for every scheme.
    seed : int
        The random seed.
    options : mapping, optional
        Keywords of `fit` by row name, such as `{"nuts": {"tune": 1000}}`.
    progress : callable, optional
        Called with the completed and the total amount of work.

    Returns
    -------
    Comparison
        A row for each scheme. That of a scheme that fails has its error message.
    """
    check_request(model, {"chains": chains, "draws": draws, "seed": seed})
    named_schemes = _name_schemes(schemes, model)
    options = options or {}
    for name in options.keys() - named_schemes.keys():
        raise InputError(
            f"There are options for {name!r}, which is not compared. Rows: {', '.join(named_schemes)}."
        )

    def start_stage(index: int) -> Progress | None:
        """Report the start of fit `index`, and return the callback for its share of the progress."""
        if progress is None:
            return None
        total = 100 * (len(named_schemes) + 1)
        progress(100 * index, total)
        return lambda completed, count: progress(100 * index + 100 * completed // count, total)

    # The reference has a different seed, or a scheme could match it by sharing its random numbers.
    reference = fit_reference(model, max(MIN_REFERENCE_DRAW_COUNT, chains * draws), seed ^ 1, start_stage(0))
    baseline = _Reference(model, reference)
    rows = []
    for index, (name, scheme) in enumerate(named_schemes.items(), 1):
        request = {"chains": chains, "draws": draws, "seed": seed, **options.get(name, {})}
        try:
            rows.append(
                baseline.measure_fit(name, fit(model, scheme, progress=start_stage(index), **request))
            )
        except Exception as error:
            rows.append(SchemeComparisonRow(name, error=format_error(error)))
    corpus = model.corpus.name if isinstance(model, Model) else None
    return Comparison(corpus, tuple(rows), baseline.measure_fit("reference", reference))


def _name_schemes(schemes: Any, model: Any) -> dict[str, Scheme]:
    """Return the schemes by unique row name. Raise InputError for a scheme that `model` does not have."""
    if schemes is None:
        schemes = list_schemes(model)
    elif isinstance(schemes, str) or callable(schemes):
        schemes = [schemes]
    named_schemes: dict[str, Scheme] = {}
    for label, scheme in (
        schemes.items() if isinstance(schemes, Mapping) else ((item, item) for item in schemes)
    ):
        if not callable(scheme):
            load_scheme(scheme, model)
        base = name = get_scheme_name(label) if callable(label) else str(label)
        numbers = count(2)
        while name in named_schemes:
            name = f"{base} #{next(numbers)}"
        named_schemes[name] = scheme
    if not named_schemes:
        raise InputError(f"There is no scheme to compare. Choose from: {', '.join(list_schemes(model))}.")
    return named_schemes


class _Reference:
    """The modes, means and standard deviations of the reference run."""

    def __init__(self, model: Any, reference: xr.DataTree) -> None:
        self.model = model
        posterior = reference["posterior"].dataset
        if isinstance(model, BaseModel):
            self.layout = Layout.from_model(model)
        else:
            self.layout = get_layout(posterior, [variable.name for variable in model.free_RVs])
        self.target = Target(model) if find_kernel_name(model) in TRIE_KERNELS else None
        self.modes = self.target and find_modes(self.target, np.random.default_rng(reference.attrs["seed"]))
        self.pivot = self.layout.pack(posterior).mean(axis=(0, 1))
        theta = self._align_draws(reference)
        checked_variables = set(summarise(reference).variables) & set(self.layout.dims) or self.layout.dims
        masks = {
            name: np.full(shape, name in checked_variables) for name, shape in self.layout.shapes.items()
        }
        self.is_varying = np.ptp(theta, axis=0) * self.layout.pack(masks) > 0
        self.means = theta[:, self.is_varying].mean(axis=0)
        self.deviations = theta[:, self.is_varying].std(axis=0)
        self.min_log_likelihood = self._compute_log_likelihoods(_thin_draws(theta)).min()

    def measure_fit(self, name: str, tree: xr.DataTree) -> SchemeComparisonRow:
        """Return the row of the fit `tree`."""
        theta = self._align_draws(tree)
        sample = _thin_draws(theta)
        values = theta[:, self.is_varying]
        is_in_mode = (
            self._compute_log_likelihoods(sample) > self.min_log_likelihood - OUTLIER_LOG_LIKELIHOOD_GAP
        )
        shares = np.full(1, is_in_mode.mean())  # if the modes are unknown, the reference counts as one
        if self.modes:
            shares = shares * (
                self.modes.compute_fractions(sample[is_in_mode]) if is_in_mode.any() else self.modes.masses
            )
        return SchemeComparisonRow(
            name,
            tree=tree,
            summary=summarise(tree),
            mode_shares=tuple(shares.tolist()),
            shifts=(values.mean(axis=0) - self.means) / self.deviations if values.size else None,
            ratios=values.std(axis=0) / self.deviations if values.size and len(values) > 1 else None,
        )

    def _align_draws(self, tree: xr.DataTree) -> Floats:
        """Return the draws [draw, entry] aligned to the reference's pivot, to remove label differences."""
        layout = self.layout
        theta = layout.pack(tree["posterior"]).reshape(-1, layout.size)
        if layout.states == 1 or not isinstance(self.model, BaseModel):
            return theta
        return layout.permute_states(theta, match_to_point(layout, theta, self.pivot))

    def _compute_log_likelihoods(self, theta: Floats) -> Floats:
        """Return the log likelihood of each row of `theta`, or zeros for a PyMC model."""
        if self.target:
            return self.target.log_likelihood(theta)
        if not isinstance(self.model, BaseModel):
            return np.zeros(len(theta))
        return np.array(
            list(map(self.model.log_likelihood, self.model.iter_draws(self.layout.unpack(theta), 200)))
        )


def _thin_draws(theta: Floats) -> Floats:
    """Return about MODE_ASSIGNMENT_DRAW_COUNT evenly spaced rows of `theta`."""
    return theta[:: max(1, len(theta) // MODE_ASSIGNMENT_DRAW_COUNT)]
