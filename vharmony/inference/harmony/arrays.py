"""The arrays of the compiled harmony kernel.

A walker's grammar is an array [feature + 1, site] of indices into the tables of `models.harmony.grammars`.
Its last row holds the spread and the concentration.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vharmony.inference.kernels.lanes import allocate_lanes
from vharmony.models.harmony.grammars import SYSTEM_COUNT_WEIGHTS
from vharmony.models.tiers import Floats, Integers

PRESENT, GAIN, BINDING, DIRECTION, ROLE = range(5)
"""The sites of a feature. From ROLE on come each vowel's role, and then each vowel's transparency."""
SPREAD, CONCENTRATION = range(2)


def get_sites(vowel_count: int) -> dict[str, int | slice]:
    """Return the sites of each variable of a system."""
    return {
        "gain": GAIN,
        "binding": BINDING,
        "direction": DIRECTION,
        "role": slice(ROLE, ROLE + vowel_count),
        "transparency": slice(ROLE + vowel_count, None),
    }


class Data(NamedTuple):
    """The observed contexts, the background's design, and the coefficients' Student t priors."""

    earlier: Integers  # [context, distance - 1]
    rows: Integers  # [context, 3]: of the background's table
    counts: Floats  # [context, vowel]
    powers: Floats  # [context]: of its likelihood
    normalisers: Floats  # [concentration]: the Dirichlet-multinomials' log constants
    cells: Integers  # this and the next two are those of `Background`
    coefficients: Integers
    weights: Floats
    nu: Floats  # [coefficient]
    mu: Floats  # [coefficient]
    precision: Floats  # [spread, coefficient]: 1 / (nu × sigma²)
    is_bound: NDArray[np.bool_]  # [binding, trigger, target]
    in_domain: NDArray[np.bool_]  # [binding, vowel]
    is_carrier: NDArray[np.bool_]  # [feature, vowel, class]


class LaplaceApproximation(NamedTuple):
    """coefficients = axes · (variances × (centre - axesᵀ · overlap) + √variances × z)

    The overlap is the projection of the grammar's log factors on each coefficient's column of the design.
    """

    axes: Floats  # [coefficient, axis]
    transposed_axes: Floats
    centre: Floats  # [axis]
    variances: Floats  # [spread, axis]
    scales: Floats  # their square roots
    constants: Floats  # [spread]: the log Jacobian, and the log prior's normalisation
    probabilities: Floats  # [context, vowel]: at the point of expansion
    effective_totals: Floats  # [context]


class Workspace(NamedTuple):
    """Arrays of lanes. The first six depend only on the grammars, and `set_grammars` writes them."""

    factors: Floats  # [context × vowel]: the product over the systems
    mean: Floats  # [axis]
    scale: Floats  # [axis]
    precision: Floats  # [coefficient]: 1 / (nu × sigma²)
    constant: Floats  # [1]: the part of the log density that is independent of z
    concentration: Floats  # [1]
    pair_factors: Floats  # [system × earlier vowel × vowel]
    transparencies: Floats  # [system × earlier vowel]
    weights: Floats  # [vowel]
    logit_gradients: Floats  # [vowel]
    table: Floats  # [cell]: the background's, exponentiated
    cell_sums: Floats  # [cell]
    coefficients: Floats
    vector: Floats  # [coefficient]: temporary


type Density = tuple[Data, LaplaceApproximation, Workspace]


def allocate_workspace(data: Data, cell_count: int) -> Workspace:
    """Return a zeroed workspace, for a background table of `cell_count` cells."""
    vowel_count = data.counts.shape[1]
    row_count = (len(SYSTEM_COUNT_WEIGHTS) - 1) * (vowel_count + 2)
    sizes = {
        "factors": data.counts.size,
        "constant": 1,
        "concentration": 1,
        "pair_factors": row_count * vowel_count,
        "transparencies": row_count,
        "weights": vowel_count,
        "logit_gradients": vowel_count,
        "table": cell_count,
        "cell_sums": cell_count,
    }
    return Workspace(*(allocate_lanes(sizes.get(name, len(data.mu))) for name in Workspace._fields))
