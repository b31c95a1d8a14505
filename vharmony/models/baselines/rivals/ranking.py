"""The base class of the learners that rank every candidate surface form of a word."""

import math
from abc import abstractmethod
from collections.abc import Sequence
from itertools import chain, product

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.alternations.segments import Form, format_form
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.inventory import BOUNDARY, Integers, Inventory, Mask
from vharmony.models.baselines.alternation.learner import Learner
from vharmony.models.baselines.alternation.training import TrainingData

type Floats = NDArray[np.float64]

MAX_CANDIDATE_COUNT = 4096
TIE_TOLERANCE = 1e-6


class Ranker[RuleType](Learner[RuleType]):
    """A learner that predicts the candidates of minimum penalty."""

    @abstractmethod
    def _compute_penalties(self, forms: Sequence[Form], inventory: Inventory) -> Floats:
        """Return the penalty of each surface form. Lower is better."""

    def _predict_forms(self, forms: Sequence[Form], inventory: Inventory) -> list[list[Form]]:
        """Return each form's candidates whose penalty is within `TIE_TOLERANCE` of the minimum."""
        candidate_lists = [list_candidates(form, self.training) for form in forms]
        all_penalties = self._compute_penalties(list(chain.from_iterable(candidate_lists)), inventory)
        offsets = np.cumsum(list(map(len, candidate_lists)))[:-1]
        return [
            [candidates[index] for index in np.flatnonzero(penalties <= penalties.min() + TIE_TOLERANCE)]
            for candidates, penalties in zip(candidate_lists, np.split(all_penalties, offsets), strict=True)
        ]


def list_candidates(form: Form, training: TrainingData) -> list[Form]:
    """Return every combination of the attested realisations of `form`, the most frequent ones first."""
    choices = [tuple(training.realisations.get(segment, (segment,))) for segment in form]
    if math.prod(map(len, choices)) > MAX_CANDIDATE_COUNT:
        raise InputError(
            f"{format_form(form)} could surface in over {MAX_CANDIDATE_COUNT:,} ways, the limit of "
            "this learner. Remove it, or use D2L."
        )
    return list(product(*choices))


def project_forms(codes: Integers, tier: Mask) -> tuple[Integers, Integers]:
    """Return the `codes` on `tier` and the boundaries, with their form indices. A boundary starts a form."""
    projected = codes[tier[codes] | (codes == BOUNDARY)]
    return projected, np.cumsum(projected == BOUNDARY) - 1
