"""Selection of a fit from the argument of a plotting function, and the colours of its states."""

import xarray as xr

from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.second_opinions import find_first_class_state
from vharmony.intervals import Measure
from vharmony.report.plots.style import COLOURS

GREYS = "#4d4d4d", "#8c8c8c"

type FitSource = Diagnosis | xr.DataTree


def get_fit(result: FitSource, model: str) -> xr.DataTree:
    """Return the fit of `model` if `result` is a diagnosis, or `result` itself if it is a fit."""
    if isinstance(result, Diagnosis):
        return select_model(result.trees, model)
    if not isinstance(result, xr.DataTree) or "posterior" not in result:
        raise InputError(f"`result` must be a result of diagnose or fit, not {type(result).__name__}.")
    return result


def select_model[T](values_by_model: dict[str, T], model: str) -> T:
    """Return the entry for `model`. Raises InputError if there is none."""
    if model not in values_by_model:
        raise InputError(f"Unknown model {model!r}. Choose one of {', '.join(values_by_model)}.")
    return values_by_model[model]


def get_state_colours(result: Diagnosis, emissions: Measure) -> tuple[str, ...]:
    """Return the colours of the harmony classes that the two states match, or else grey for both."""
    state = find_first_class_state(result, emissions)
    return (GREYS[0], GREYS[0]) if state is None else (COLOURS[state], COLOURS[1 - state])
