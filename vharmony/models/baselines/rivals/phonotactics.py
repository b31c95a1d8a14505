"""A MaxEnt phonotactic grammar (Hayes & Wilson 2008): constraints, violation counts and sampling."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from scipy.sparse import csr_array

from vharmony.datasets.alternations.features import Features
from vharmony.models.baselines.alternation.inventory import (
    BOUNDARY,
    MAJOR_CLASS_FEATURES,
    Integers,
    Inventory,
    Mask,
    format_features,
)
from vharmony.models.baselines.rivals.ranking import Floats, project_forms

type Slot = Features | None
"""The feature values of a natural class. An empty mapping matches any segment, and None a word boundary."""

ORDERS = (1, 2, 3)


@dataclass(frozen=True)
class Constraint:
    """A weighted constraint against a sequence of one to three classes, on the projection of `tier`."""

    slots: tuple[Slot, ...]
    tier: Features
    weight: float

    def __str__(self) -> str:
        pattern = "".join("#" if slot is None else format_features(slot) for slot in self.slots)
        projection = f" on {format_features(self.tier)}" if self.tier else ""
        return f"*{pattern}{projection}, weight {self.weight:.2f}"


def get_slot_mask(slot: Slot, inventory: Inventory) -> Mask:
    """Return the segments, or the boundary, that `slot` matches."""
    return np.arange(len(inventory)) == BOUNDARY if slot is None else inventory.select_class(slot)


def build_ngram_indicator(masks: Sequence[Mask]) -> Floats:
    """Return a flat array over all n-grams, which is 1 where each segment is in its slot's mask."""
    return reduce(np.multiply.outer, masks, np.ones(())).ravel()


def count_ngrams(codes: Integers, tier: Mask, order: int) -> csr_array:
    """Return the counts [form, n-gram] on the projection of `tier`.

    Consecutive forms share one boundary, so a trigram with a boundary in the middle spans both forms. No
    constraint matches such a trigram.
    """
    projected, form_indices = project_forms(codes, tier)
    code_count = len(tier)
    window_count = len(projected) - max(order - 1, 1)
    ngram_indices = projected[:window_count]
    for offset in range(1, order):
        ngram_indices = ngram_indices * code_count + projected[offset : offset + window_count]
    row_offsets = np.minimum(np.flatnonzero(projected == BOUNDARY), window_count)
    return csr_array(
        (np.ones(window_count), ngram_indices, row_offsets), shape=(form_indices[-1], code_count**order)
    )


def list_natural_classes(
    inventory: Inventory, alphabet: Mask, max_class_count: int
) -> list[tuple[Features, Mask]]:
    """Return up to `max_class_count` distinct natural classes within `alphabet`, largest first.

    Classes with fewer features take precedence, and then classes of vowels, which are small.
    """
    classes_by_mask: dict[bytes, tuple[Features, Mask]] = {alphabet.tobytes(): ({}, alphabet)}
    frontier = list(classes_by_mask.values())
    classes = frontier.copy()

    def get_precedence(entry: tuple[Features, Mask]) -> tuple[bool, int]:
        return bool((entry[1] & ~inventory.vowels).any()), -int(entry[1].sum())

    single_feature_classes = sorted(
        inventory.classes.items(), key=lambda entry: entry[0][0] not in MAJOR_CLASS_FEATURES
    )
    while frontier and len(classes_by_mask) < max_class_count:
        previous_count = len(classes_by_mask)
        for values, members in frontier:
            for (name, value), mask in single_feature_classes:
                intersection = members & mask
                if intersection.any():
                    classes_by_mask.setdefault(
                        intersection.tobytes(), ({**values, name: value}, intersection)
                    )
        frontier = sorted(list(classes_by_mask.values())[previous_count:], key=get_precedence)
        classes += frontier
    return sorted(classes[:max_class_count], key=lambda entry: -entry[1].sum())


def sample_strings(
    penalties: Mapping[int, Floats], alphabet: Mask, lengths: Integers, rng: np.random.Generator
) -> Integers:
    """Return exact encoded samples of strings with the decreasing `lengths`, under the n-gram `penalties`.

    `backward[a, b]` is the total weight of the completions of a string that ends in a b, for a fixed number
    of remaining segments. It is computed backwards from the boundary, and the strings are sampled forwards.
    """
    code_count = len(alphabet)
    factors = np.exp(-(penalties[3] + penalties[2] + penalties[1]))
    backward = factors[:, :, BOUNDARY]
    cdf_tables = []
    for _ in range(lengths[0]):
        weights = factors * alphabet * backward
        totals = weights.sum(axis=2)
        # Each context's CDF is offset by the context's index, so that one `searchsorted` serves all contexts.
        cdfs = np.cumsum(weights, axis=2) / totals[:, :, None]
        cdf_tables.append(
            (cdfs.reshape(-1, code_count).clip(max=1) + np.arange(code_count**2)[:, None]).ravel()
        )
        backward = totals / totals.max()
    ends = np.cumsum(lengths + 1)
    codes = np.zeros(ends[-1] + 1, np.intp)
    contexts = np.zeros(len(lengths), np.intp)
    for remaining in range(lengths[0], 0, -1):
        active_count = np.count_nonzero(lengths >= remaining)
        uniform = rng.uniform(1e-9, 1 - 1e-9, active_count)
        trigrams = np.searchsorted(cdf_tables[remaining - 1], contexts[:active_count] + uniform)
        codes[ends[:active_count] - remaining] = trigrams % code_count
        contexts[:active_count] = trigrams % code_count**2
    return codes
