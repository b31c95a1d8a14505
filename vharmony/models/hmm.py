"""The hidden Markov model of vowel tiers (Knowles 2012, §6)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from vharmony.models.latent import LatentStateModel, get_probability_floor
from vharmony.models.model import Likelihood
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers, Tiers

if TYPE_CHECKING:
    from xarray import DataTree


class HMM(LatentStateModel):
    """A hidden Markov model: each vowel has a hidden state, which depends on the previous vowel's.

        p(v₁ … vₙ) = initialᵀ M(v₁) ⋯ M(vₙ) 1, where M(v)[k, j] = emissions[k, v] transitions[k, j]

    Parameters
    ----------
    corpus : Corpus
        The data, from `vharmony.read`.
    states : int
        The number of hidden states, from 1 to 8.
    prior : float or mapping
        The Dirichlet concentrations: one number for all, or a number or an array for "initial",
        "transitions" or "emissions". A variable that is omitted has 1.

    References
    ----------
    Knowles (2012), §6.
    """

    name = kernel = "hmm"
    dirichlet_dims = {  # noqa: RUF012
        "initial": ("state",),
        "transitions": ("state", "next_state"),
        "emissions": ("state", "vowel"),
    }

    def likelihood_of(self, tiers: Tiers) -> Likelihood:
        """Return a likelihood that multiplies the matrices by pairwise reduction, each distinct product once.

        A word of n vowels takes log₂ n rounds, which keeps the graphs of JAX and PyTensor small.
        """
        rounds, result_indices = _plan_reduction(tiers, len(self.corpus.vowels))
        identity = np.eye(self.states)[:, :, None]

        def compute_log_probabilities(parameters: Parameters, xp: Any) -> Any:
            products = parameters["transitions"][:, :, None] * parameters["emissions"][:, None, :]
            log_scales = np.zeros(len(self.corpus.vowels))
            floor = get_probability_floor(products, xp)
            results = [np.zeros(1)]
            for left, right in rounds:
                products = xp.concatenate([identity, products], axis=2)
                log_scales = xp.concatenate([np.zeros(1), log_scales])
                products = xp.sum(products[:, :, left][:, :, None] * products[:, :, right][None], axis=1)
                scales = xp.sum(products, axis=(0, 1)) + floor
                products = products / scales
                log_scales = log_scales[left] + log_scales[right] + xp.log(scales)
                results.append(log_scales + xp.log(parameters["initial"] @ xp.sum(products, axis=1) + floor))
            return xp.concatenate(results)[result_indices]

        return compute_log_probabilities

    def responsibilities(self, parameters: Parameters, tiers: Tiers) -> Floats:
        transitions = parameters["transitions"]
        emissions = parameters["emissions"].T[tiers.vowels]
        forward = np.empty_like(emissions)
        backward = np.ones_like(emissions)
        forward[tiers.starts] = parameters["initial"]
        steps = [tiers.starts[tiers.lengths > t] + t for t in range(1, tiers.lengths.max(initial=1))]
        for tokens in steps:
            forward[tokens] = _normalise_rows(forward[tokens - 1] * emissions[tokens - 1]) @ transitions
        for tokens in reversed(steps):
            backward[tokens - 1] = _normalise_rows(backward[tokens] * emissions[tokens]) @ transitions.T
        return _normalise_rows(forward * emissions * backward)

    def state_changes(self, parameters: Parameters) -> Floats:
        return np.vstack([parameters["initial"], parameters["transitions"]])

    def state_probabilities(
        self, posterior: "DataTree | Parameters", words: Iterable[str] | None = None
    ) -> list[Floats]:
        """Compute the posterior probability of each vowel's hidden state.

        Parameters
        ----------
        posterior : xarray.DataTree or mapping
            A fit of this model, or one set of parameters.
        words : iterable of str, optional
            By default `corpus.words`.

        Returns
        -------
        list of numpy.ndarray
            For each word, probabilities [position, state].
        """
        tiers, tier_indices, probabilities = self._average_responsibilities(posterior, words)
        by_tier = np.split(probabilities, tiers.starts[1:])
        return [by_tier[index].copy() for index in tier_indices]


def _plan_reduction(tiers: Tiers, vowel_count: int) -> tuple[list[tuple[Integers, Integers]], Integers]:
    """Return the left and right factors of each round's products, and each tier's index among all products.

    Factors count from 1. Factor 0 is the identity, which pads a tier of odd length.
    """
    rounds = []
    result_indices = np.zeros(len(tiers.lengths), np.int64)
    owners, positions = tiers.owners, tiers.positions
    factors = tiers.vowels + 1
    factor_count = vowel_count + 1
    product_count = 1
    while len(factors):
        is_left = positions % 2 == 0
        right_factors = np.append(factors[1:] * ~is_left[1:], 0)
        keys = factors[is_left] * factor_count + right_factors[is_left]
        pairs, products = np.unique(keys, return_inverse=True)
        rounds.append(np.divmod(pairs, factor_count))
        owners = owners[is_left]
        is_complete = tiers.lengths[owners] <= 2 ** len(rounds)
        result_indices[owners[is_complete]] = product_count + products[is_complete]
        owners = owners[~is_complete]
        positions = positions[is_left][~is_complete] // 2
        factors = products[~is_complete] + 1
        factor_count = len(pairs) + 1
        product_count += len(pairs)
    return rounds, result_indices


def _normalise_rows(rows: Floats) -> Floats:
    """Return `rows` scaled to sum to 1. A matrix product is much faster than a sum along so short an axis."""
    return rows / (rows @ np.ones((rows.shape[1], 1)))
