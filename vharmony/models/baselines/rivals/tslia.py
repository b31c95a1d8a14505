"""TSLIA: the learner of tier-based strictly local languages of Jardine & McMullin (2017)."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vharmony.datasets.alternations.features import FeatureSource
from vharmony.datasets.alternations.segments import Form
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.inventory import Inventory, format_set
from vharmony.models.baselines.alternation.training import TrainingData
from vharmony.models.baselines.rivals.ranking import Floats, Ranker

START, END = "⋊", "⋉"


@dataclass(frozen=True)
class TSLGrammar:
    """A grammar that accepts a word if every k-gram of its projection is in `allowed`."""

    k: int
    tier: frozenset[str]
    free: frozenset[str]  # the symbols off the tier; an unseen symbol is projected, and so is rejected
    allowed: frozenset[Form]

    @classmethod
    def from_words(cls, words: Iterable[Sequence[str]], k: int = 2) -> "TSLGrammar":
        """Return the grammar whose tier omits the symbols that `words` insert and delete in every context."""
        forms = {tuple(word) for word in words}
        shorter_grams, k_grams, longer_grams = (_collect_ngrams(forms, n, k) for n in (k - 1, k, k + 1))

        def is_free(symbol: str) -> bool:
            inserted = ((*gram[:i], symbol, *gram[i:]) for gram in shorter_grams for i in range(k))
            deleted = (
                gram[:i] + gram[i + 1 :] for gram in longer_grams for i in range(k + 1) if gram[i] == symbol
            )
            return all(
                gram in k_grams for grams in (inserted, deleted) for gram in grams if _is_well_formed(gram)
            )

        symbols = frozenset().union(*forms)
        free = frozenset(filter(is_free, symbols))
        projections = (_delete_symbols(form, free) for form in forms)
        return cls(k, symbols - free, free, frozenset(_collect_ngrams(projections, k, k)))

    def is_grammatical(self, word: Sequence[str]) -> bool:
        """Return whether the grammar accepts `word`."""
        return _collect_ngrams([_delete_symbols(word, self.free)], self.k, self.k) <= self.allowed

    def __str__(self) -> str:
        return f"{len(self.allowed)} attested {self.k}-grams on the tier {format_set(sorted(self.tier))}"


class TSLIA(Ranker[TSLGrammar]):
    """A learner that prefers the candidates that a tier-based strictly k-local grammar accepts.

    A symbol is removed from the tier if inserting it into any attested (k - 1)-gram, and deleting it from any
    attested (k + 1)-gram, gives an attested k-gram. The grammar allows the k-grams of the projected forms.

    Parameters
    ----------
    features : path or mapping, optional
        A feature file, or a mapping such as `{"a": {"back": "+"}}`. By default segments are read as IPA.
    k : int, default 2
        The length of the grammar's k-grams, at least 2.
    collapse : mapping of str to str, optional
        Replacement symbols for segments, such as C for every consonant.

    Attributes
    ----------
    rules : tuple of TSLGrammar
        The one learned grammar.

    References
    ----------
    Jardine & McMullin (2017). Efficient learning of tier-based strictly k-local languages.
    """

    name = "TSLIA"

    def __init__(
        self, features: FeatureSource | None = None, *, k: int = 2, collapse: Mapping[str, str] | None = None
    ) -> None:
        if k < 2:
            raise InputError(f"k is {k}, but a k-gram needs at least 2 symbols.")
        super().__init__(features)
        self.k = k
        self.collapse = dict(collapse or {})

    def _learn_rules(self, training: TrainingData) -> None:
        """Learn the grammar of the collapsed surface forms."""
        forms = (self._collapse_form(pair.surface) for pair in training.pairs)
        self.rules = (TSLGrammar.from_words(forms, self.k),)

    def _compute_penalties(self, forms: Sequence[Form], inventory: Inventory) -> Floats:
        """Return 1 for each form that the grammar rejects, and 0 for the others."""
        return np.array(
            [not self.rules[0].is_grammatical(self._collapse_form(form)) for form in forms], float
        )

    def _collapse_form(self, form: Form) -> Form:
        """Return `form` with the replacements of `collapse`."""
        return tuple(self.collapse.get(segment, segment) for segment in form)


def _delete_symbols(word: Sequence[str], symbols: frozenset[str]) -> Form:
    """Return `word` without `symbols`."""
    return tuple(symbol for symbol in word if symbol not in symbols)


def _collect_ngrams(forms: Iterable[Form], n: int, k: int) -> set[Form]:
    """Return the n-grams of `forms`, each padded with `k` - 1 boundary symbols on both sides."""
    padded = ((START,) * (k - 1) + form + (END,) * (k - 1) for form in forms)
    return {form[start : start + n] for form in padded for start in range(len(form) - n + 1)}


def _is_well_formed(gram: Form) -> bool:
    """Return whether `START` occurs only as a prefix of `gram`, and `END` only as a suffix."""
    order = [{START: 0, END: 2}.get(symbol, 1) for symbol in gram]
    return order == sorted(order)
