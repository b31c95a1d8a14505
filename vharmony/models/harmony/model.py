"""The harmony model: each vowel given the earlier ones, under a grammar that is itself a variable.

    p(v | context) ∝ exp(background[context, v]) × Π over the systems of factor[context, v]

A system multiplies the odds of a pair of vowels by 2 σ(gain × triggers × undergoes) if they agree, by
2 σ(-gain × …) if they disagree, and by 1 if it does not bind them. Going back from the target, each vowel is
skipped with the probability of its transparency, and the first that is not skipped determines the factor.
The likelihood is factorised left to right under both directions: the direction selects the trigger of a pair.

Words are not independent. Those of one stem count their shared vowels once. And each context has a separate
probability vector, drawn from a Dirichlet around the model's and integrated out, since common suffixes and
roots recur there.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.models.base import Arrays
from vharmony.models.classes import Classes, Division, parse_classes
from vharmony.models.harmony import grammars
from vharmony.models.harmony.background import CONCENTRATIONS, SPREAD_PRIOR, SPREADS, Background
from vharmony.models.harmony.contexts import (
    CONTEXT_LENGTH,
    MAX_VOWELS_PER_WORD,
    POSITIONS,
    Contexts,
    count_vowels,
)
from vharmony.models.harmony.measures import compute_measures
from vharmony.models.likelihoods import compute_log_rising, compute_log_softmax, sum_segments
from vharmony.models.model import Likelihood, Model
from vharmony.models.priors import Parameters, Prior
from vharmony.models.simulation import draw_categorical
from vharmony.models.tiers import Floats, Integers, Tiers

MAX_EFFECTIVE_SEQUENCE_COUNT = 400
"""Past a word's second vowel, one sequence of suffixes occurs in many contexts, and in a large corpus would
be mistaken for agreement at a distance. So the likelihood of those contexts is tempered to the weight of this
many distinct vowel sequences, about as many as 1,000 words have. Smaller corpora are not affected."""

MIN_CARRIER_FREQUENCY = 0.15
"""Relative to the mean frequency. Rarer vowels that co-occur, as those of loans do, create no system."""


class Harmony(Model):
    """The model behind `diagnose`: a log-linear model of each next vowel, with up to three harmony systems.

        p(v | context) ∝ exp(background[context, v]) × Π over the systems of factor[context, v]

    The discrete variables are indices into `value_labels`. Those of a feature that is not in the
    `combination` have no effect, and follow their priors. A fit also holds the derived quantities `harmony`
    and `copied`, and each feature's `strength`, `extent`, `active` and `shown`.

    Parameters
    ----------
    corpus : Corpus
        The data, from `vharmony.read`.
    classes : str or sequence, optional
        Two classes and the neutral vowels, such as "äöy/ie/aou", or a feature, such as "backness". They fix
        the grammar to one system. By default the grammar is inferred.
    """

    name = kernel = "harmony"
    derived_dims = dict.fromkeys(("copied", "harmony", "reported_strength"), ()) | dict.fromkeys(
        ("strength", "extent", "active", "shown"), ("feature",)
    )
    monitored_events = "harmony", "shown"

    def __init__(self, corpus: Corpus, classes: Classes | None = None) -> None:
        super().__init__(corpus)
        self.division: Division | None = None if classes is None else parse_classes(corpus, classes)
        if self.division:
            self.grammars = grammars.Grammars.from_division(corpus.vowels, self.division)
        else:
            self.grammars = grammars.Grammars.from_vowels(corpus.vowels)
        if not self.counts.any():
            raise InputError(
                f"{corpus.name}: every word has over {MAX_VOWELS_PER_WORD} vowels, which is the limit. "
                "Separate the words with spaces or newlines."
            )
        self.background = Background.from_corpus(corpus)
        self.coords |= self.background.coords | {"feature": list(self.grammars.features)}
        self.value_labels = {
            "combination": [" ".join(sorted(names)) or "none" for names in self.grammars.feature_sets],
            "gain": _format_grid(grammars.GAINS),
            "binding": [binding.label for binding in grammars.BINDINGS],
            "direction": list(grammars.DIRECTIONS),
            "role": [role.label for role in grammars.ROLES],
            "transparency": _format_grid(grammars.TRANSPARENCIES),
            "spread": _format_grid(SPREADS),
            "concentration": _format_grid(CONCENTRATIONS),
        }

        self.declare("combination", "Categorical", p=self.grammars.combination_prior)
        self.declare("gain", "Categorical", "feature", p=self.grammars.gain_prior)
        self.declare("binding", "Categorical", "feature", p=self.grammars.binding_prior)
        self.declare("direction", "Categorical", "feature", p=grammars.DIRECTION_PRIOR)
        self.declare("role", "Categorical", ("feature", "vowel"), p=self.grammars.role_prior)
        self.declare("transparency", "Categorical", ("feature", "vowel"), p=self._compute_transparency_prior)
        self.declare("spread", "Categorical", p=SPREAD_PRIOR)
        self.declare("concentration", "Categorical", p=np.full(len(CONCENTRATIONS), 1 / len(CONCENTRATIONS)))
        for name, term in self.background.terms.items():
            sigma = self._compute_preference_sigma if name == "preference" else term.sigma
            self.declare(name, "StudentT", term.dims, nu=term.nu, mu=term.mu, sigma=sigma)
        self.default_priors = dict(self.variables)

    def has_kernel_priors(self) -> bool:
        """Return whether there is no new variable, and each prior is the default or of a readable form."""
        return self.variables.keys() == self.default_priors.keys() and all(
            prior is self.default_priors[name] or self._is_readable_prior(name, prior)
            for name, prior in self.variables.items()
        )

    @cached_property
    def contexts(self) -> Contexts:
        return Contexts.from_tiers(self.tiers, len(self.corpus.vowels))

    @cached_property
    def counts(self) -> Floats:
        """[context, vowel]: the observed counts, deduplicated within each stem."""
        return count_vowels(self.corpus, self.tiers, self.contexts)

    @cached_property
    def powers(self) -> Floats:
        """[context]: the power to which its likelihood is raised. See `MAX_EFFECTIVE_SEQUENCE_COUNT`."""
        is_tempered = self.contexts.earlier[:, 1] < len(self.corpus.vowels)
        sequence_count = max(int(np.count_nonzero(self.counts[is_tempered])), MAX_EFFECTIVE_SEQUENCE_COUNT)
        return np.where(is_tempered, MAX_EFFECTIVE_SEQUENCE_COUNT / sequence_count, 1)

    @cached_property
    def vowel_frequencies(self) -> Floats:
        """[vowel]: its relative frequency in `counts`."""
        return self.counts.sum(0) / self.counts.sum()

    @cached_property
    def is_consistent(self) -> NDArray[np.bool_]:
        """[feature, vowel, class]: whether the vowel's transcription does not rule out the class."""
        return self.grammars.leanings[..., None] * (1, -1) > -grammars.MIN_CERTAIN_LEANING

    @cached_property
    def is_carrier(self) -> NDArray[np.bool_]:
        """[feature, vowel, class]: whether the vowel is consistent with the class, and not rare.

        A system without a carrier in each class has no effect. In user-specified classes, no vowel is rare.
        """
        is_frequent = self.vowel_frequencies >= MIN_CARRIER_FREQUENCY / len(self.corpus.vowels)
        return self.is_consistent & (is_frequent[:, None] | (self.division is not None))

    @cached_property
    def suggested_sides(self) -> Floats:
        """[feature, vowel]: 1 or -1 by the vowel's features, and 0 if it has none.

        For the unnamed feature, the sides are the signs of the leading eigenvector of the pair residuals.
        """
        observed = self._sum_by_previous_vowel(self.counts).sum(0)
        observed = observed + observed.T + 1e-9
        expected = np.outer(observed.sum(1), observed.sum(1)) / observed.sum()
        residuals = (observed - expected) / np.sqrt(expected + 1) * (1 - np.eye(len(observed)))
        loadings = np.linalg.eigh(residuals)[1][:, -1]
        threshold = np.clip(0, loadings.min(), loadings.max() - 1e-12)
        sides = np.sign(self.grammars.leanings)
        sides[~sides.any(1)] = np.where(loadings > threshold, 1, -1)
        return sides

    def likelihood_of(self, tiers: Tiers) -> Likelihood:
        contexts = Contexts.from_tiers(tiers, len(self.corpus.vowels))
        return lambda parameters, xp: _sum_by_tier(
            self.predict_next_vowel(parameters, contexts, xp), contexts, tiers, xp
        )

    def predictive_of(self, tiers: Tiers) -> Likelihood:
        """Return the likelihood of new words, whose contexts' probabilities are updated by `counts`."""
        contexts = Contexts.from_tiers(tiers, len(self.corpus.vowels))
        indices = np.searchsorted(self.contexts.keys, contexts.keys).clip(max=len(self.counts) - 1)
        counts = self.counts[indices] * (self.contexts.keys[indices] == contexts.keys)[:, None]

        def compute_log_probabilities(parameters: Parameters, xp: Any) -> Any:
            probabilities = np.exp(self.predict_next_vowel(parameters, contexts))
            alpha = counts + CONCENTRATIONS[parameters["concentration"]] * probabilities
            return _sum_by_tier(np.log(alpha / alpha.sum(1, keepdims=True)), contexts, tiers, np)

        return compute_log_probabilities

    def log_likelihood(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the corpus's log likelihood: a tempered Dirichlet-multinomial for each context."""
        cells = np.flatnonzero(self.counts)
        concentration = _take_rows(CONCENTRATIONS, parameters["concentration"], xp)
        log_probabilities = self.predict_next_vowel(parameters, self.contexts, xp).reshape((-1,))[cells]
        by_cell = compute_log_rising(concentration * xp.exp(log_probabilities), self.counts.flat[cells], xp)
        by_context = compute_log_rising(concentration, self.counts.sum(1), xp)
        cell_powers = self.powers[cells // len(self.corpus.vowels)]
        return xp.sum(by_cell * cell_powers) - xp.sum(by_context * self.powers)

    def compute_derived(self, draws: Arrays) -> Arrays:
        """Return the quantities of `compute_measures`."""
        totals = self.counts.sum(1, keepdims=True)
        expected_pairs = [
            self._sum_by_previous_vowel(totals * np.exp(self.predict_next_vowel(draw, self.contexts)))
            for draw in self.iter_draws(draws)
        ]
        return compute_measures(self, draws, np.array(expected_pairs))

    def select_monitored(self, posterior: Arrays) -> Arrays:
        """Return `copied`, and the strength of the most probable system, or among equals of the widest."""
        priority = posterior["active"].mean((0, 1)).round(1) + posterior["extent"].mean((0, 1)) / 100
        strength = posterior["strength"][..., priority.argmax()]
        return {"copied": posterior["copied"], "reported_strength": strength}

    def draw_blocks(
        self, parameters: Parameters, lengths: Integers, sizes: Integers, rng: np.random.Generator
    ) -> list[Integers]:
        """Draw all the words jointly, since they share each context's probability vector."""
        if not self.matches_likelihood("draw_blocks"):
            return super().draw_blocks(parameters, lengths, sizes, rng)
        concentration = CONCENTRATIONS[parameters["concentration"]]
        tiers = Tiers(np.zeros(lengths @ sizes, np.int64), np.repeat(lengths, sizes))
        context_probabilities: dict[int, Floats] = {}
        for position in range(lengths.max()):
            tokens = np.flatnonzero(tiers.positions == position)
            contexts = Contexts.from_tiers(tiers, len(self.corpus.vowels), tokens)
            alphas = concentration * np.exp(self.predict_next_vowel(parameters, contexts)).clip(1e-300)
            for key, alpha in zip(contexts.keys.tolist(), alphas, strict=True):
                if key not in context_probabilities:
                    context_probabilities[key] = rng.dirichlet(alpha)
            probabilities = np.array([context_probabilities[key] for key in contexts.keys])
            tiers.vowels[tokens] = draw_categorical(rng, probabilities[contexts.token_contexts])
        blocks = np.split(tiers.vowels, np.cumsum(lengths * sizes)[:-1])
        return [block.reshape(-1, length) for block, length in zip(blocks, lengths, strict=True)]

    def predict_next_vowel(self, parameters: Parameters, contexts: Contexts, xp: Any = np) -> Any:
        """Return [context, vowel]: the log probability of each vowel in each context."""
        table = self.background.compute_table(parameters, xp)
        background = xp.sum(table[self.background.get_rows(contexts)], axis=1)
        log_factors = xp.sum(xp.log(self.compute_factors(parameters, contexts, xp)), axis=0)
        return compute_log_softmax(background + log_factors, xp)

    def compute_factors(self, parameters: Parameters, contexts: Contexts, xp: Any = np) -> Any:
        """Return [feature, context, vowel]: the factor by which each system multiplies each vowel's odds."""
        gains = _take_rows(grammars.GAINS, parameters["gain"], xp)
        gains = gains * self.compute_presence(parameters, xp) * self.compute_effectiveness(parameters, xp)
        pair_factors = 1 + xp.tanh(gains[:, None, None] * self._compute_pair_effects(parameters, xp) / 2)
        transparencies = _take_rows(grammars.TRANSPARENCIES, parameters["transparency"], xp)
        transparencies = xp.concatenate([transparencies, xp.zeros((len(self.grammars.features), 2))], axis=1)
        factors: Any = 1.0
        for distance in reversed(range(CONTEXT_LENGTH)):
            earlier = contexts.earlier[:, distance]
            transparency = transparencies[:, earlier][:, :, None]
            factors = transparency * factors + (1 - transparency) * pair_factors[:, earlier]
        return factors

    def compute_presence(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return [..., feature]: 1 where the feature has a system, and otherwise 0."""
        return _take_rows(self.grammars.combinations, parameters["combination"], xp)

    def compute_effectiveness(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return [..., feature]: whether some pair of carriers, both in full roles, is disharmonic."""
        sides = _take_rows(grammars.SIDES * grammars.IS_FULL_ROLE, parameters["role"], xp)
        first_class, second_class = np.moveaxis(self.is_carrier.astype(float), -1, 0)
        carriers = (sides > 0) * first_class + (sides < 0) * second_class
        is_disharmonic = self.compute_agreement(parameters, xp) < 0
        return xp.sum(is_disharmonic * carriers[..., :, None] * carriers[..., None, :], axis=(-2, -1)) > 0

    def compute_agreement(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return [..., feature, vowel, next vowel]: up to 1 where a bound pair agrees, down to -1 if not."""
        _, trigger_sides, target_sides = self._expand_roles(parameters, xp)
        return _orient_pairs(trigger_sides * target_sides, parameters["direction"], xp)

    def _compute_pair_effects(self, parameters: Parameters, xp: Any) -> Any:
        """Return [feature, earlier vowel, vowel]: the agreement, or for an unbound target with the default.

        Two more rows follow the vowels, for the word boundary and for the padding.
        """
        is_bound, trigger_sides, target_sides = self._expand_roles(parameters, xp)
        default_side = _take_rows(grammars.DEFAULT_SIDES, parameters["binding"], xp)[:, None, None]
        imposed_sides = trigger_sides + (1 - is_bound) * default_side
        pairs = _orient_pairs(imposed_sides * target_sides, parameters["direction"], xp)
        boundary = (1 - parameters["direction"])[:, None, None] * default_side * target_sides
        return xp.concatenate([pairs, boundary, 0 * boundary], axis=1)

    def _expand_roles(self, parameters: Parameters, xp: Any) -> tuple[Any, Any, Any]:
        """Return [..., feature, trigger, target]: whether it is bound, and each vowel's side × degree."""
        roles, binding = parameters["role"], parameters["binding"]
        sides = _take_rows(grammars.SIDES, roles, xp)
        is_bound = _take_rows(self.grammars.is_bound, binding, xp) * xp.abs(sides)[..., None]
        trigger_sides = sides * _take_rows(grammars.TRIGGERS, roles, xp)
        target_sides = sides * _take_rows(grammars.UNDERGOES, roles, xp)
        target_sides = target_sides * _take_rows(self.grammars.in_domain, binding, xp)
        return is_bound, is_bound * trigger_sides[..., None], target_sides[..., None, :]

    def _sum_by_previous_vowel(self, counts: Floats) -> Floats:
        """Return [position - 1, previous vowel, vowel]: the sums of `counts` [context, vowel]."""
        vowel_count = len(self.corpus.vowels)
        sums = np.zeros((len(POSITIONS), vowel_count + 2, vowel_count))
        np.add.at(sums, (self.contexts.position, self.contexts.earlier[:, 0]), counts)
        return sums[1:, :vowel_count]

    def _compute_transparency_prior(self, parameters: Parameters, xp: Any) -> Any:
        """Return [feature, vowel, transparency], which depends on whether the vowel is in a class."""
        in_class = _take_rows(np.abs(grammars.SIDES), parameters["role"], xp)
        in_class = (in_class * _take_rows(self.grammars.in_domain, parameters["binding"], xp))[..., None]
        return in_class * grammars.TRANSPARENCY_PRIOR[0] + (1 - in_class) * grammars.TRANSPARENCY_PRIOR[1]

    def _compute_preference_sigma(self, parameters: Parameters, xp: Any) -> Any:
        """Return [pair]: the prior scale of its preference under the current spread."""
        relative_sigma = np.array(self.background.terms["preference"].sigma)
        return _take_rows(SPREADS, parameters["spread"], xp) * relative_sigma

    def _is_readable_prior(self, name: str, prior: Prior) -> bool:
        """Return whether the kernel can sample under `prior` in place of the default prior of `name`."""
        if prior.is_conditional or prior.dims != self.default_priors[name].dims or name == "transparency":
            return False
        if name in self.background.terms:
            return prior.distribution in ("StudentT", "Normal")
        if prior.distribution != "Categorical":
            return False
        probabilities = np.asarray(prior.parameters["p"])
        # The scalar variables move by local steps, which cannot cross a value of probability 0.
        is_irreducible = bool(prior.dims or probabilities.all())
        return is_irreducible and probabilities.shape[-1:] == (len(self.value_labels[name]),)


def _format_grid(values: Floats) -> list[str]:
    """Return a label for each of `values` that rounding errors do not change."""
    return [f"{value:.4g}" for value in values]


def _sum_by_tier(log_probabilities: Any, contexts: Contexts, tiers: Tiers, xp: Any) -> Any:
    """Return [tier]: the sum of `log_probabilities` [context, vowel] over its tokens."""
    by_token = log_probabilities[contexts.token_contexts, tiers.vowels]
    return sum_segments(by_token, tiers.starts, tiers.starts + tiers.lengths, xp)


def _orient_pairs(pairs: Any, direction: Any, xp: Any) -> Any:
    """Return `pairs` [..., trigger, target] as [..., vowel, next vowel]."""
    is_leftward = direction[..., None, None]
    return (1 - is_leftward) * pairs + is_leftward * xp.swapaxes(pairs, -2, -1)


def _take_rows(table: np.ndarray, indices: Any, xp: Any) -> Any:
    """Return rows of a constant `table` as floats, by `indices` that may be symbolic."""
    return xp.take(np.asarray(table, float), indices, axis=0)
