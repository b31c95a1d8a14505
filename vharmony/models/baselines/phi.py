"""The phi coefficients of adjacent vowels (Mayer, Rohrdantz, Butt, Plank & Keim 2010)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.reading import read
from vharmony.datasets.vowel_pairs import count_vowel_pairs
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.results import Result


@dataclass(frozen=True, eq=False)
class Phi(Result):
    """The result of `phi`.

    Attributes
    ----------
    name : str
        The corpus's name.
    vowels : tuple of Vowel
        The vowels, in the order of both array axes.
    counts : ndarray of int, shape (vowel, next vowel)
        The counts of adjacent pairs.
    phi : ndarray of float, shape (vowel, next vowel)
        The coefficients. NaN where a vowel fills that position in no pair, or in every pair.
    """

    name: str
    vowels: tuple[Vowel, ...]
    counts: NDArray[np.int64]
    phi: NDArray[np.float64]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(vowel.name for vowel in self.vowels)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony pmi --phi --json` prints."""
        return {"name": self.name, "vowels": self.names, "counts": self.counts, "phi": self.phi}


def phi(source: Any) -> Phi:
    """Compute the phi coefficient of each ordered pair of adjacent vowels.

    With P(x, y) the relative frequency of x followed by y, and marginals p = P(x, ·) and q = P(·, y),

        phi[x, y] = (P(x, y) - p q) / sqrt(p (1 - p) q (1 - q)),

    the correlation of the indicators "the first vowel is x" and "the second is y". It ranges from -1 (y
    follows every vowel but x) to 1 (y follows only x).

    Parameters
    ----------
    source : Corpus or source
        A corpus, or anything that `read` accepts.

    Returns
    -------
    Phi

    References
    ----------
    Mayer, Rohrdantz, Butt, Plank & Keim (2010). Visualizing vowel harmony.
    """
    corpus = read(source)
    counts = count_vowel_pairs(corpus)
    if not counts.any():
        raise InputError(f"No word of {corpus.name} has two vowels. Provide longer words.")
    p, q = (counts.sum(axis) / counts.sum() for axis in (1, 0))
    covariance = counts / counts.sum() - np.outer(p, q)
    sd_product = np.sqrt(np.outer(p * (1 - p), q * (1 - q)))
    coefficients = np.divide(covariance, sd_product, out=np.full_like(counts, np.nan), where=sd_product > 0)
    return Phi(corpus.name, corpus.vowels, counts.astype(np.int64), coefficients)
