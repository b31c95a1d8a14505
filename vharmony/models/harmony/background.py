"""The background: a log-linear model of each next vowel, in a language with or without harmony.

Its coefficients sum to a table of logits with a column for each next vowel. The rows are those of the
positions, then of the previous vowel, then of the vowel before that. A context sums one row of each group.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from vharmony.datasets.corpus import Corpus
from vharmony.models.harmony.contexts import POSITIONS, Contexts
from vharmony.models.harmony.grammars import compute_leanings
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers

CONCENTRATIONS = np.geomspace(4, 16384, 25)
"""How closely each context follows the model. Common stems and suffixes make a context deviate, so that its
effective sample size is bounded by the concentration. The prior is uniform."""

SPREADS = np.geomspace(0.05, 1.0, 14)
"""The scale of a language's preferences for single pairs."""
SPREAD_PRIOR = np.exp(-((np.log(SPREADS / 0.3) / 0.6) ** 2) / 2)
SPREAD_PRIOR /= SPREAD_PRIOR.sum()

LEAN_SIGMA = 0.15
"""The scale of the slight agreement or disagreement that any language may have in any feature."""
HEIGHT_LEAN_SIGMA = 0.35
"""The same between high and mid vowels: many languages without harmony favour e and o together."""
LEAN_NU = 200
"""The leans have short tails, since a large lean is a harmony."""

MAX_PREFERENCE_COUNT = 196
"""The number of most frequent pairs of adjacent vowels that have a preference coefficient."""


class Term(NamedTuple):
    """A variable of the background, with its default prior.

    That is Student's t, since languages have gaps which a normal prior would rule out.
    """

    dims: tuple[str, ...]
    columns: list[tuple[Any, Any]]  # [coefficient]: the cells of the flat table, and its weights in them
    sigma: ArrayLike
    mu: ArrayLike = 0.0
    nu: float = 4


@dataclass(frozen=True, eq=False)
class Background:
    """The terms, and their design matrix in coordinate form: `table[cells] += weights × coefficients`."""

    terms: dict[str, Term]
    coords: dict[str, list]
    cells: Integers
    coefficients: Integers  # indices into the concatenation of all terms
    weights: Floats
    vowel_count: int
    is_copy_preference: Floats  # [pair, vowel]: 1 where the pair is two copies of the vowel

    @classmethod
    def from_corpus(cls, corpus: Corpus) -> Self:
        """Return the background of the inventory and the most frequent pairs of `corpus`."""
        vowel_count = len(corpus.vowels)
        by_position = np.arange(len(POSITIONS) * vowel_count).reshape(-1, vowel_count)
        by_vowel = np.arange(2 * (vowel_count + 2) * vowel_count).reshape(2, -1, vowel_count)
        by_vowel = by_position.size + by_vowel[:, :vowel_count]  # [distance - 1, vowel, next vowel]
        frequencies = corpus.count_vowels() + 1.0
        pair_order = np.argsort(-np.outer(frequencies, frequencies), axis=None, kind="stable")
        pairs = [divmod(int(pair), vowel_count) for pair in np.sort(pair_order[:MAX_PREFERENCE_COUNT])]
        sides = {feature: np.sign(leanings) for feature, leanings in compute_leanings(corpus.vowels).items()}
        if "height" in sides:
            sides["height"] *= [not vowel.is_low for vowel in corpus.vowels]
        terms = {
            # Many vowels occur only in first syllables, so that position does not share the `frequency`.
            "frequency": Term(("vowel",), [(cells, 1) for cells in by_position[1:].T], sigma=2.0),
            "placement": Term(
                ("position", "vowel"),
                [(cell, 1) for cell in by_position.ravel()],
                sigma=[[1.5], [0.5], [0.5], [0.5]],
            ),
            "copying": Term(
                ("distance",), [(np.diag(cells), 1) for cells in by_vowel], sigma=[0.45, 0.2], mu=[0.3, 0.1]
            ),
            "lean": Term(
                ("contrast",),
                [(by_vowel[0], np.outer(side, side) / 2) for side in sides.values()],
                sigma=[HEIGHT_LEAN_SIGMA if feature == "height" else LEAN_SIGMA for feature in sides],
                nu=LEAN_NU,
            ),
            # Its sigma is in units of the spread. Vowels differ most in how often they are copied.
            "preference": Term(
                ("pair",),
                [(by_vowel[0][pair], 1) for pair in pairs],
                sigma=[1.5 if first == second else 1 for first, second in pairs],
            ),
        }
        columns = [column for term in terms.values() for column in term.columns]
        cells = np.concatenate([np.ravel(cells) for cells, _ in columns])
        weights = np.concatenate([np.full(np.shape(cells), weight).ravel() for cells, weight in columns])
        coefficients = np.repeat(np.arange(len(columns)), [np.size(cells) for cells, _ in columns])
        coords: dict[str, list] = {
            "position": list(POSITIONS),
            "distance": [1, 2],
            "pair": [f"{corpus.names[first]} {corpus.names[second]}" for first, second in pairs],
            "contrast": list(sides),
        }
        nonzero = np.flatnonzero(weights)
        is_copy = np.eye(vowel_count)[np.array(pairs)].prod(axis=1)
        return cls(
            terms, coords, cells[nonzero], coefficients[nonzero], weights[nonzero], vowel_count, is_copy
        )

    @property
    def cell_count(self) -> int:
        """The size of the table."""
        return (len(POSITIONS) + 2 * (self.vowel_count + 2)) * self.vowel_count

    def get_rows(self, contexts: Contexts) -> Integers:
        """Return [context, 3]: the rows of the table that are summed in each context."""
        offsets = len(POSITIONS) + np.array([0, self.vowel_count + 2])
        return np.column_stack([contexts.position, contexts.earlier[:, :2] + offsets])

    def compute_table(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the logits [row, vowel]."""
        values = xp.concatenate([parameters[name].reshape((-1,)) for name in self.terms])
        coefficients, weights = self._padded_design
        return xp.sum(values[coefficients] * weights, axis=1).reshape((-1, self.vowel_count))

    def compute_copying(self, draws: Parameters) -> Floats:
        """Return [draw, vowel]: the log odds in favour of an adjacent copy of each vowel."""
        return draws["copying"][:, :1] + draws["preference"] @ self.is_copy_preference

    @cached_property
    def _padded_design(self) -> tuple[Integers, Floats]:
        """The coefficients and weights [cell, slot], zero-padded, so that the table needs no scatter-add."""
        order = np.argsort(self.cells, kind="stable")
        cells = self.cells[order]
        slots = np.arange(len(cells)) - np.searchsorted(cells, cells)
        weights = np.zeros((self.cell_count, slots.max() + 1))
        coefficients = np.zeros_like(weights, np.int64)
        coefficients[cells, slots] = self.coefficients[order]
        weights[cells, slots] = self.weights[order]
        return coefficients, weights
