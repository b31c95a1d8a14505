"""The grammar's declared prior as tables, and the proposals that the warm-up learns."""

import numpy as np

from vharmony.inference.harmony import moves
from vharmony.inference.harmony.arrays import (
    BINDING,
    CONCENTRATION,
    DIRECTION,
    GAIN,
    PRESENT,
    ROLE,
    SPREAD,
    get_sites,
)
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.models.harmony import Harmony
from vharmony.models.harmony.grammars import TRANSPARENCY_PRIOR
from vharmony.models.tiers import Floats, Integers

SITE_PRIOR_WEIGHT = 0.25
BIRTH_PRIOR_WEIGHT = 0.05
"""The prior's weight in each proposal. The rest is the distribution of the values visited in warm-up."""
VOWELS_PER_SWEEP = 8


class GrammarProposals:
    """Arrays are [feature, site, value], zero-padded to the largest number of values."""

    def __init__(self, model: Harmony) -> None:
        self.model = model
        feature_count, vowel_count = model.shapes["role"]
        self.sites = get_sites(vowel_count)
        self.value_count = max(map(len, model.value_labels.values()))
        self.prior = np.zeros((feature_count, ROLE + 2 * vowel_count, self.value_count))
        self.prior[:, PRESENT, 1] = 1
        for name in ("gain", "binding", "direction", "role"):
            self.prior[:, self.sites[name]] = self._read_prior(name)
        # A transparency's prior is averaged over the vowel's roles, of which 0 is the neutral one.
        neutral = self.prior[:, self.sites["role"], :1]
        transparency_prior = np.concatenate([1 - neutral, neutral], axis=-1) @ TRANSPARENCY_PRIOR
        self.prior[:, self.sites["transparency"], : TRANSPARENCY_PRIOR.shape[1]] = transparency_prior
        self.visit_counts = np.zeros_like(self.prior)
        self.schedule, self.move_probabilities = _build_schedule(model)

    def build_moves(self, exploration: float) -> moves.Moves:
        """Return the current tables, with `exploration` added to the log prior odds of each system."""
        combinations = self.model.grammars.combinations
        combination_prior = np.zeros(2 ** len(self.prior))
        bit_masks = combinations @ 2 ** np.arange(len(self.prior))
        combination_prior[bit_masks] = self._read_prior("combination")[: len(combinations)]
        combination_prior[bit_masks] *= np.exp(exploration * combinations.sum(1))
        visited = _normalise_rows(self.visit_counts + LANE_COUNT * self.prior)
        site_proposal = (1 - SITE_PRIOR_WEIGHT) * visited + SITE_PRIOR_WEIGHT * _normalise_rows(
            self.prior**0.5
        )
        if exploration:  # a vowel's improbable roles are then proposed as often as its probable ones
            roles = self.sites["role"]
            site_proposal[:, roles] = (visited[:, roles] + _normalise_rows(self.prior[:, roles] > 0)) / 2
        with np.errstate(divide="ignore"):
            return moves.Moves(
                schedule=self.schedule,
                probabilities=self.move_probabilities,
                log_combination_prior=np.log(combination_prior),
                log_scale_prior=np.log([self._read_prior("spread"), self._read_prior("concentration")]),
                log_site_prior=np.log(self.prior),
                site_proposal=site_proposal,
                birth_proposal=(1 - BIRTH_PRIOR_WEIGHT) * visited + BIRTH_PRIOR_WEIGHT * self.prior,
            )

    def record_visits(self, grammars: Integers) -> None:
        """Count the values in `grammars` [draw, feature + 1, site], and decay the earlier counts."""
        for feature, counts in enumerate(self.visit_counts):
            systems = grammars[grammars[:, feature, PRESENT] == 1, feature]
            counts *= LANE_COUNT / (LANE_COUNT + len(systems) / 4)
            np.add.at(counts, (np.arange(len(counts)), systems), 1)

    def _read_prior(self, name: str) -> Floats:
        """Return the declared probabilities [..., value] of the variable `name`, padded."""
        probabilities = _normalise_rows(self.model.variables[name].resolve_parameters({})["p"])
        return probabilities @ np.eye(probabilities.shape[-1], self.value_count)


def _build_schedule(model: Harmony) -> tuple[Integers, Floats]:
    """Return the moves [move, 3] of one sweep, and their probabilities, which are lower for rare vowels."""
    feature_count, vowel_count = model.shapes["role"]
    sweep = []
    for feature in range(feature_count):
        sweep += [(move_type, feature, 0) for move_type in (moves.TOGGLE, moves.REPLACE, moves.RENAME)]
        sweep += [(moves.SITE, feature, site) for site in (GAIN, BINDING, DIRECTION)]
        for site in range(ROLE, ROLE + vowel_count):
            sweep += [(moves.SITE, feature, site), (moves.VOWEL, feature, site)]
        sweep += [(moves.SITE, feature, GAIN), (moves.TOGGLE, feature, 0)]
    schedule = np.array(sweep + 2 * [(moves.SCALE, 0, SPREAD), (moves.SCALE, 0, CONCENTRATION)])
    vowel_probabilities = VOWELS_PER_SWEEP * _normalise_rows(np.sqrt(model.vowel_frequencies + 1e-3))
    return schedule, np.r_[np.ones(ROLE), vowel_probabilities][schedule[:, 2]]


def _normalise_rows(weights: np.ndarray) -> Floats:
    """Return `weights` scaled to sum to 1 along the last axis."""
    return weights / weights.sum(-1, keepdims=True)
