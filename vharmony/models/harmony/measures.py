"""The harmony model's derived quantities: strength, extent, copying and the presence of harmony."""

from typing import TYPE_CHECKING

import numpy as np

from vharmony.models.base import Arrays
from vharmony.models.harmony import grammars
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers

if TYPE_CHECKING:
    from vharmony.models.harmony.model import Harmony

MIN_STRENGTH = 0.3
"""Weaker agreement occurs in languages without harmony."""

MIN_REALISED_STRENGTH = 0.25
"""The gains start at MIN_STRENGTH. A system counts unless pair preferences reduce it to below this."""

MIN_EXTENT = 0.025
"""The fraction of all pairs that a system must rule out, beyond those that wider systems rule out."""

MIN_NON_COPY_FRACTION = 0.01
"""The fraction of all pairs that must agree without being copies, for harmony to differ from copying."""

TOTAL_HARMONY_THRESHOLD = 0.5
"""A value of `copied` above this is total harmony."""

AGREEMENT_VARIABLES = "role", "binding", "direction"


def compute_measures(model: "Harmony", draws: Parameters, pairs: Floats) -> Arrays:
    """Compute the derived quantities of `draws`, from their expected counts of adjacent vowels.

    Parameters
    ----------
    model : Harmony
    draws : mapping
        Each variable [draw, ...].
    pairs : numpy.ndarray
        The expected counts [draw, position, vowel, next vowel].

    Returns
    -------
    strength : [draw, feature]
        The fraction of the disharmonic pairs expected from position and copying that do not occur. A feature
        with no active system is measured on `model.suggested_sides`.
    extent : [draw, feature]
        The fraction of all pairs that would be disharmonic by chance.
    active : [draw, feature]
        Whether it has a system of sufficient strength, which no wider system makes redundant.
    shown : [draw, feature]
        Whether it is active, and differs from copying.
    copied : [draw]
        The excess of adjacent copies over what the rest of the model expects, from 0 to 1.
    harmony : [draw]
        Whether any feature is shown, or there is total harmony.
    """
    vowel_count = pairs.shape[-1]
    diagonal = np.diag_indices(vowel_count)
    baseline = pairs.copy()  # the expected counts without copying
    baseline[:, :, *diagonal] /= np.exp(model.background.compute_copying(draws))[:, None]
    baseline *= pairs.sum(3, keepdims=True) / baseline.sum(3, keepdims=True).clip(1e-300)
    copy_rate, baseline_copy_rate = (
        counts[:, :, *diagonal].sum((1, 2)) / pairs.sum((1, 2, 3)) for counts in (pairs, baseline)
    )
    copied = ((copy_rate - baseline_copy_rate) / (1 - baseline_copy_rate).clip(1e-9)).clip(0, 1)

    classes = 1.0 * (model.suggested_sides[:, None, None, :, None] == (1, -1))
    strength, extent = (values.T for values in _measure_classes(classes, baseline, baseline))

    # From here on, the first axis runs over the effective systems of all the draws.
    is_effective = model.compute_presence(draws) > 0
    has_system = is_effective.any(1)
    is_effective[has_system] &= model.compute_effectiveness(
        {name: draws[name][has_system] for name in AGREEMENT_VARIABLES}
    )
    draw_indices, features = systems = np.nonzero(is_effective)
    agreement = model.compute_agreement({name: draws[name][systems] for name in AGREEMENT_VARIABLES})
    sides = grammars.SIDES[draws["role"][systems]]
    classes = 1.0 * (sides[:, None, :, None] == (1, -1))
    baseline = baseline[draw_indices]
    bound_pairs = baseline * (agreement != 0)[:, None]
    system_strength, system_extent = _measure_classes(classes, bound_pairs, baseline)

    # A vowel in the class that its transcription contradicts may join a harmony, but cannot create one.
    consistent_strength, _ = _measure_classes(
        classes * model.is_consistent[features, None], bound_pairs, baseline
    )
    is_realised = np.minimum(system_strength, consistent_strength) >= MIN_REALISED_STRENGTH
    frequencies = (classes[:, 0] * model.is_carrier[features]).sum(2) * model.vowel_frequencies
    pair_frequencies = frequencies[:, :, None] * frequencies[:, None]
    is_disharmonic = (agreement < 0) & is_realised[:, None, None]
    is_exclusive = _exclude_wider_systems(is_disharmonic, draw_indices, system_extent)
    is_active = (is_exclusive * pair_frequencies).sum((1, 2)) >= MIN_EXTENT
    non_copy_fraction = ((agreement > 0) * pair_frequencies * (1 - np.eye(vowel_count))).sum((1, 2))

    active, shown = np.zeros((2, *strength.shape), bool)
    active[systems] = is_active
    shown[systems] = is_active & (non_copy_fraction >= MIN_NON_COPY_FRACTION)
    strength[active] = system_strength[is_active]
    extent[active] = system_extent[is_active]
    return {
        "strength": strength,
        "extent": extent,
        "active": active,
        "shown": shown,
        "copied": copied,
        "harmony": shown.any(1) | (copied > TOTAL_HARMONY_THRESHOLD),
    }


def _exclude_wider_systems(is_disharmonic: np.ndarray, draw_indices: Integers, extent: Floats) -> np.ndarray:
    """Return each system's disharmonic pairs, less those of the wider systems of the same draw."""
    is_exclusive = is_disharmonic.copy()
    for offset in (1, 2):  # the systems of one draw are consecutive
        left, right = slice(None, -offset), slice(offset, None)
        is_same_draw = draw_indices[left] == draw_indices[right]
        is_left_wider = extent[left] > extent[right]
        is_exclusive[right] &= ~(is_disharmonic[left] & (is_same_draw & is_left_wider)[:, None, None])
        is_exclusive[left] &= ~(is_disharmonic[right] & (is_same_draw & ~is_left_wider)[:, None, None])
    return is_exclusive


def _measure_classes(classes: Floats, bound_pairs: Floats, all_pairs: Floats) -> tuple[Floats, Floats]:
    """Return the strength and the extent of the one-hot `classes` [..., vowel, class] among `bound_pairs`."""
    tables = classes.mT @ bound_pairs @ classes + 1e-9  # [..., position, class, next class]
    expected = ((tables.sum(-1) * tables.sum(-2)[..., ::-1]).sum(-1) / tables.sum((-2, -1))).sum(-1)
    observed = (tables[..., 0, 1] + tables[..., 1, 0]).sum(-1)
    return 1 - observed / expected, expected / all_pairs.sum((1, 2, 3))
