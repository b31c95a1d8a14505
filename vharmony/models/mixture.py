"""The mixture of unigrams (Knowles 2012, §7 and Appendix III)."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from vharmony.models.latent import LatentStateModel, get_probability_floor
from vharmony.models.model import Likelihood
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Tiers

if TYPE_CHECKING:
    from xarray import DataTree


class Mixture(LatentStateModel):
    """A mixture of unigrams: each word has one hidden state, which emits all of its vowels.

        p(v₁ … vₙ) = Σₖ weights[k] Πₜ emissions[k, vₜ]

    Parameters
    ----------
    corpus : Corpus
        The data, from `vharmony.read`.
    states : int
        The number of hidden states, from 1 to 8.
    prior : float or mapping
        The Dirichlet concentrations: one number for all, or a number or an array for "weights" or
        "emissions". A variable that is omitted has 1.

    References
    ----------
    Knowles (2012), §7 and Appendix III.
    """

    name = kernel = "mixture"
    dirichlet_dims = {"weights": ("state",), "emissions": ("state", "vowel")}  # noqa: RUF012

    def likelihood_of(self, tiers: Tiers) -> Likelihood:
        counts = tiers.vowel_counts(len(self.corpus.vowels))
        rows = counts.astype(np.int32).view(f"V{4 * counts.shape[1]}")  # bytes sort much faster than rows
        _, first_indices, inverse = np.unique(rows.ravel(), return_index=True, return_inverse=True)
        distinct_counts = counts[first_indices]

        def compute_log_probabilities(parameters: Parameters, xp: Any) -> Any:
            joint = _compute_log_joint(parameters, distinct_counts, xp)
            maximum = xp.max(joint, axis=0)
            return (maximum + xp.log(xp.sum(xp.exp(joint - maximum), axis=0)))[inverse]

        return compute_log_probabilities

    def responsibilities(self, parameters: Parameters, tiers: Tiers) -> Floats:
        joint = _compute_log_joint(parameters, tiers.vowel_counts(len(self.corpus.vowels)), np)
        return np.exp(joint - np.logaddexp.reduce(joint, axis=0)).T[tiers.owners]

    def state_changes(self, parameters: Parameters) -> Floats:
        return np.vstack([parameters["weights"], np.eye(self.states)])

    def state_probabilities(
        self, posterior: "DataTree | Parameters", words: Iterable[str] | None = None
    ) -> Floats:
        """Compute the posterior probability of each word's hidden state.

        Parameters
        ----------
        posterior : xarray.DataTree or mapping
            A fit of this model, or one set of parameters.
        words : iterable of str, optional
            By default `corpus.words`.

        Returns
        -------
        numpy.ndarray
            Probabilities [word, state].
        """
        tiers, tier_indices, probabilities = self._average_responsibilities(posterior, words)
        return probabilities[tiers.starts[tier_indices]]


def _compute_log_joint(parameters: Parameters, vowel_counts: Floats, xp: Any) -> Any:
    """Return [state, tier]: the joint log probability of each state and each tier."""
    floor = get_probability_floor(parameters["emissions"], xp)
    log_emissions = xp.log(parameters["emissions"] + floor) @ vowel_counts.T
    return xp.log(parameters["weights"] + floor)[:, None] + log_emissions
