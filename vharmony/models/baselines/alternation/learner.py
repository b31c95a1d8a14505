"""The base class of D2L and its rivals."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import ClassVar, Self

from vharmony.datasets.alternations.features import FeatureSource, read_features
from vharmony.datasets.alternations.pairs import PairSource, read_pairs
from vharmony.datasets.alternations.segments import Form, Segmenter, format_form
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.inventory import Inventory
from vharmony.models.baselines.alternation.summary import Learned, Mistake, Score, Search
from vharmony.models.baselines.alternation.training import TrainingData

GLIDE_NOTE = "y was read as the consonant [j]. If it is a vowel, give a feature file (--features)."


class Learner[RuleType](ABC):
    """A learner of how abstract segments surface, trained on (underlying, surface) pairs.

    Parameters
    ----------
    features : path or mapping, optional
        A feature file, or a mapping such as `{"a": {"back": "+"}}`. By default segments are read as IPA.

    Attributes
    ----------
    rules : tuple
        The learned rules or constraints. `str` gives each one's conventional notation.
    searches : tuple of Search
        D2L's search for each alternation. Empty for the other learners.
    """

    name: ClassVar[str]
    rules: tuple[RuleType, ...] = ()
    searches: tuple[Search, ...] = ()

    def __init__(self, features: FeatureSource | None = None) -> None:
        self._feature_table = None if features is None else read_features(features)
        self._training: TrainingData | None = None

    @abstractmethod
    def _learn_rules(self, training: TrainingData) -> None:
        """Set `rules`, and any other learned attributes, from `training`."""

    @abstractmethod
    def _predict_forms(self, forms: Sequence[Form], inventory: Inventory) -> list[list[Form]]:
        """Return the best surface forms of each underlying form: several if they tie."""

    @property
    def training(self) -> TrainingData:
        """The data of the last call of `fit`. Raises InputError before the first."""
        if self._training is None:
            raise InputError(f"This {self.name} is not fitted. Call fit(pairs) first.")
        return self._training

    def fit(self, pairs: PairSource) -> Self:
        """Learn the rules, discarding those of any earlier call.

        Parameters
        ----------
        pairs : path, DataFrame, mapping or iterable
            A pair file, a table of pairs, or (underlying, surface) pairs.

        Returns
        -------
        Learner
            This learner.
        """
        training = TrainingData(read_pairs(pairs, self._feature_table or ()), self._feature_table)
        self._learn_rules(training)
        self._training = training
        self._known_segments = (*training.inventory.features, *(self._feature_table or ()))
        self._segmenter = Segmenter(self._known_segments)
        return self

    def produce(self, underlying: str | Sequence[str]) -> str:
        """Predict the surface form of one underlying form.

        Parameters
        ----------
        underlying : str or sequence of str
            A form such as "kalA" or "k a l A", or a list of segments.

        Returns
        -------
        str
            The surface form, with spaces unless `underlying` is a string without any. Of tied forms, the one
            with the most frequent realisations.
        """
        training = self.training
        tokens = self._segmenter.split_tokens(underlying) if isinstance(underlying, Iterable) else ()
        if not (form := self._segmenter.drop_boundaries(tokens)):
            raise InputError(f"{underlying!r} is no underlying form. Pass one such as 'kalA' or 'k a l A'.")
        new_segments = set(form) - training.inventory.features.keys()
        training.check_segments(new_segments, lambda _: f"The form {format_form(tokens)}")
        surface = iter(self._predict_forms([form], self._extend_inventory(form))[0][0])
        separator = "" if isinstance(underlying, str) and len(underlying.split()) == 1 else " "
        return separator.join(
            token if token in self._segmenter.boundaries else next(surface) for token in tokens
        )

    def accuracy(self, pairs: PairSource | None = None) -> float:
        """Compute the whole-word accuracy on distinct pairs.

        Parameters
        ----------
        pairs : path, DataFrame, mapping or iterable, optional
            The test pairs, as for `fit`. By default, the training pairs.

        Returns
        -------
        float
            The fraction of correct surface forms. A tie of k forms that include the correct one scores 1/k.
        """
        return self._score_pairs(pairs).accuracy

    def exceptions(self, pairs: PairSource | None = None) -> tuple[Mistake, ...]:
        """List the pairs whose predicted surface form is incorrect or tied.

        Parameters
        ----------
        pairs : path, DataFrame, mapping or iterable, optional
            The test pairs, as for `fit`. By default, the training pairs.

        Returns
        -------
        tuple of Mistake
        """
        return self._score_pairs(pairs).mistakes

    def summary(self, test: PairSource | None = None, produce: Iterable[str] = ()) -> Learned:
        """Summarise the rules and their accuracy.

        Parameters
        ----------
        test : path, DataFrame, mapping or iterable, optional
            Held-out pairs to score, as for `fit`.
        produce : iterable of str, optional
            Underlying forms whose surface forms to include.

        Returns
        -------
        Learned
        """
        return Learned(
            learner=self.name,
            rules=tuple(map(str, self.rules)),
            searches=self.searches,
            training=self._score_pairs(None),
            test=None if test is None else self._score_pairs(test),
            produced={form: self.produce(form) for form in produce},
            notes=(GLIDE_NOTE,) if self.training.is_y_glide else (),
        )

    def __str__(self) -> str:
        return str(self.summary()) if self._training else f"{self.name}, not fitted"

    def _repr_html_(self) -> str | None:
        """Return the summary as HTML for a notebook, or None before `fit`."""
        return self.summary()._repr_html_() if self._training else None

    def _extend_inventory(self, segments: Iterable[str]) -> Inventory:
        """Return the training inventory plus `segments`. A new archiphoneme has no features, and no rule."""
        inventory = self.training.inventory
        new_segments = set(segments) - inventory.features.keys()
        new_features = {segment: self.training.get_features(segment) or {} for segment in new_segments}
        return Inventory(inventory.features | new_features) if new_features else inventory

    def _score_pairs(self, source: PairSource | None) -> Score:
        """Return the accuracy and the mistakes on `source`, or on the training pairs if it is None."""
        pairs = self.training.pairs
        if source is not None:
            pairs = read_pairs(source, self._known_segments)
            self.training.check_surface_segments(set().union(*(pair.surface for pair in pairs)), pairs)
        forms = [pair.underlying for pair in pairs]
        predictions = self._predict_forms(forms, self._extend_inventory(set().union(*forms)))
        outcomes = list(zip(pairs, predictions, strict=True))
        mistakes = tuple(
            Mistake(
                format_form(pair.underlying),
                format_form(pair.surface),
                " ~ ".join(map(format_form, predicted)),
            )
            for pair, predicted in outcomes
            if predicted != [pair.surface]
        )
        correct_count = sum(1 / len(predicted) for pair, predicted in outcomes if pair.surface in predicted)
        return Score(len(pairs), correct_count / len(pairs), mistakes)
