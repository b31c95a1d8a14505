"""The compiled form of `Harmony.compute_factors`, multiplied over the systems."""

import numpy as np

from vharmony.inference.harmony.arrays import BINDING, DIRECTION, GAIN, PRESENT, ROLE, Data, Workspace
from vharmony.inference.kernels.compiled import jit_inner
from vharmony.inference.kernels.lanes import LANE_COUNT, fill_rows, load_row, store_row
from vharmony.models.harmony.grammars import (
    DEFAULT_SIDES,
    GAINS,
    IS_FULL_ROLE,
    MIRRORED_ROLES,
    SIDES,
    TRANSPARENCIES,
    TRIGGERS,
    UNDERGOES,
)
from vharmony.models.tiers import Integers

PAIR_FACTORS = 1 + np.tanh(np.outer(GAINS, np.linspace(-1, 1, 9)) / 2)
"""[gain, 4 + 4 × agreement]. An agreement is a product of two degrees, and so a multiple of 1/4."""


@jit_inner
def set_factors(data: Data, grammars: Integers, work: Workspace) -> int:
    """Write `work.factors`, and return the largest number of effective systems in any lane."""
    vowel_count = data.counts.shape[1]
    system_count = _tabulate_systems(data, grammars, work)
    factors, pair_factors, transparencies = work.factors, work.pair_factors, work.transparencies
    fill_rows(factors, 1.0)
    for system in range(system_count):
        offset = system * (vowel_count + 2)
        for context in range(len(data.earlier)):
            # a, b and c are the rows of the vowels at distances 1, 2 and 3.
            a = offset + data.earlier[context, 0]
            b = offset + data.earlier[context, 1]
            c = offset + data.earlier[context, 2]
            skips_a = load_row(transparencies, a)
            skips_b = skips_a * load_row(transparencies, b)
            skips_c = skips_b * load_row(transparencies, c)
            for vowel in range(vowel_count):
                factor = (1.0 - skips_a) * load_row(pair_factors, a * vowel_count + vowel) + skips_c
                factor += (skips_a - skips_b) * load_row(pair_factors, b * vowel_count + vowel)
                factor += (skips_b - skips_c) * load_row(pair_factors, c * vowel_count + vowel)
                cell = context * vowel_count + vowel
                store_row(factors, cell, load_row(factors, cell) * factor)
    return system_count


@jit_inner
def _tabulate_systems(data: Data, grammars: Integers, work: Workspace) -> int:
    """Write `work.pair_factors` and `work.transparencies`, and return the most systems in any lane."""
    vowel_count = data.counts.shape[1]
    fill_rows(work.pair_factors, 1.0)
    fill_rows(work.transparencies, 0.0)
    max_system_count = 0
    for lane in range(LANE_COUNT):
        system = 0
        for feature in range(grammars.shape[1] - 1):
            sites = grammars[lane, feature]
            if not is_effective(data, feature, sites):
                continue
            offset = system * (vowel_count + 2)
            binding = sites[BINDING]
            factors = PAIR_FACTORS[sites[GAIN]]
            trigger_stride, target_stride = (1, vowel_count) if sites[DIRECTION] else (vowel_count, 1)
            for target in range(vowel_count):
                work.transparencies[offset + target, lane] = TRANSPARENCIES[
                    sites[ROLE + vowel_count + target]
                ]
                role = sites[ROLE + target]
                if not (UNDERGOES[role] and data.in_domain[binding, target]):
                    continue
                target_side = 4 * SIDES[role] * UNDERGOES[role]
                for trigger in range(vowel_count):
                    role = sites[ROLE + trigger]
                    is_bound = role and data.is_bound[binding, trigger, target]
                    imposed_side = SIDES[role] * TRIGGERS[role] if is_bound else DEFAULT_SIDES[binding]
                    row = offset * vowel_count + trigger * trigger_stride + target * target_stride
                    work.pair_factors[row, lane] = factors[4 + int(imposed_side * target_side)]
                if not sites[DIRECTION]:
                    boundary_row = (offset + vowel_count) * vowel_count + target
                    work.pair_factors[boundary_row, lane] = factors[
                        4 + int(DEFAULT_SIDES[binding] * target_side)
                    ]
            system += 1
        max_system_count = max(max_system_count, system)
    return max_system_count


@jit_inner
def is_effective(data: Data, feature: int, sites: Integers) -> bool:
    """Return whether `feature` has a system, and some pair of its carriers in full roles is disharmonic."""
    if not sites[PRESENT]:
        return False
    is_carrier = data.is_carrier[feature]
    is_bound = data.is_bound[sites[BINDING]]
    for trigger in range(len(is_carrier)):
        role = sites[ROLE + trigger]
        if IS_FULL_ROLE[role] and is_carrier[trigger, int(SIDES[role] < 0)]:
            for target in range(len(is_carrier)):
                is_opposite = sites[ROLE + target] == MIRRORED_ROLES[role]
                if is_opposite and is_carrier[target, int(SIDES[role] > 0)] and is_bound[trigger, target]:
                    return True
    return False
