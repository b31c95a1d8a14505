"""Conditioned harmony: the agreement of selected target vowels with selected triggers that precede them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import count_vowel_pairs
from vharmony.errors import InputError
from vharmony.models.classes import NEUTRAL, Vowels, find_vowels


@dataclass(frozen=True)
class Conditioned:
    """The harmony index of the pairs that consist of a trigger and the next non-neutral vowel, a target.

    Attributes
    ----------
    triggers, targets : tuple of str
        The names of the selected vowels.
    pairs : int
        The number of such pairs.
    harmonic : float
        The percentage of them whose vowels are in the same class.
    threshold : float
        The percentage expected under independence, given the margins of all the corpus's pairs.
    index : float
        `harmonic` minus `threshold`.
    """

    triggers: tuple[str, ...]
    targets: tuple[str, ...]
    pairs: int
    harmonic: float
    threshold: float
    index: float


def measure_conditioned_harmony(
    corpus: Corpus, sides: Sequence[int], triggers: Vowels | None, targets: Vowels | None
) -> Conditioned:
    """Return the agreement of `targets` with `triggers`. None selects every non-neutral vowel.

    The expectation uses the margins of all pairs. With the margins of the selected pairs alone it would equal
    the observation whenever the triggers, or the targets, are all of one class.
    """
    trigger_indices = _resolve_vowels(corpus, sides, triggers, "triggers")
    target_indices = _resolve_vowels(corpus, sides, targets, "targets")
    counts = count_vowel_pairs(corpus, is_skipped=np.equal(sides, NEUTRAL))
    selection = np.ix_(trigger_indices, target_indices)
    observed = counts[selection]
    if not observed.any():
        raise InputError(f"No target follows a trigger in {corpus.name}. List more triggers or targets.")
    if not _has_contrast(counts, np.array(sides), trigger_indices, target_indices):
        raise InputError(
            f"These triggers and targets leave {corpus.name} nothing to compare: the expected agreement "
            "equals the observed. List targets of both classes, which also follow vowels of both classes."
        )
    expected = np.outer(counts.sum(1), counts.sum(0))[selection]
    is_agreeing = np.equal.outer(sides, sides)[selection]
    harmonic, threshold = (
        float(100 * table[is_agreeing].sum() / table.sum()) for table in (observed, expected)
    )
    return Conditioned(
        triggers=tuple(corpus.names[index] for index in trigger_indices),
        targets=tuple(corpus.names[index] for index in target_indices),
        pairs=int(observed.sum()),
        harmonic=harmonic,
        threshold=threshold,
        index=harmonic - threshold,
    )


def _has_contrast(counts: NDArray, sides: NDArray, triggers: list[int], targets: list[int]) -> bool:
    """Return whether one role spans both classes, and the other does too or is not exhaustive."""
    has_both_trigger_classes, has_both_target_classes = (
        len({sides[index] for index in indices if margin[index]}) > 1
        for indices, margin in ((triggers, counts.sum(1)), (targets, counts.sum(0)))
    )
    selected_count = counts[np.ix_(triggers, targets)].sum()
    return bool(
        (has_both_trigger_classes and has_both_target_classes)
        or (has_both_target_classes and counts[:, targets].sum() > selected_count)
        or (has_both_trigger_classes and counts[triggers].sum() > selected_count)
    )


def _resolve_vowels(corpus: Corpus, sides: Sequence[int], vowels: Vowels | None, role: str) -> list[int]:
    """Return the sorted indices of `vowels`, which must be non-neutral. `role` names them in errors."""
    class_indices = [index for index, side in enumerate(sides) if side != NEUTRAL]
    if vowels is None:
        return class_indices
    indices, unknown_names = find_vowels(corpus, vowels)
    invalid_names = unknown_names + [corpus.names[index] for index in indices if index not in class_indices]
    if invalid_names:
        choices = " ".join(corpus.names[index] for index in class_indices)
        raise InputError(
            f"The {role} include {' '.join(invalid_names)}, in neither class. Choose among {choices}."
        )
    return sorted(set(indices))
