"""`predict`: the probability that speakers choose each of several rival forms, given a word list."""

from itertools import chain
from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus, Pattern
from vharmony.datasets.reading import read
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.evaluation.prediction.items import Headings, RivalForms, read_items
from vharmony.evaluation.prediction.result import Item, Prediction
from vharmony.evaluation.prediction.scores import (
    compute_choice_probabilities,
    compute_harmony_scores,
    compute_lexical_scores,
)
from vharmony.intervals import DEFAULT_LEVEL, check_level
from vharmony.models.classes import Classes
from vharmony.models.tiers import Tiers

__all__ = ["Item", "Prediction", "predict"]


def predict(
    source: Any,
    items: Any,
    forms: Headings | None = None,
    observed: Headings | None = None,
    *,
    classes: Classes | None = None,
    lexical: bool = False,
    level: float = DEFAULT_LEVEL,
    seed: int = 0,
    **reading: Any,
) -> Prediction:
    """Compute the probability of each rival form under the harmony model's posterior for a word list.

    In each draw, a form's probability is the softmax of the rivals' scores. A score is the sum of the log
    factors of the harmony systems, as in a maximum-entropy grammar.

    Parameters
    ----------
    source : source
        A corpus, or anything that `read` takes.
    items : path, DataFrame, mapping or list
        A table, or a list of tuples of rival forms.
    forms : str or sequence of str, optional
        The table's columns of rival forms: "A,B" or a list.
    observed : str or sequence of str, optional
        Its columns of the speakers who chose each form, as counts or shares. They are compared with the
        prediction, and never fitted.
    classes : str or sequence, optional
        "äöy/ie/aou", or a feature, instead of the systems that `diagnose` would find.
    lexical : bool
        Whether the score also includes the list's vowel frequencies and accidental gaps.
    level : float
        The probability of each credible interval.
    seed : int
        The random seed.
    **reading
        The options of `read`.

    Returns
    -------
    Prediction
        The probabilities for each item and, with `observed`, their error.
    """
    check_level(level)
    parsed_items = read_items(items, forms, observed)
    corpus = read(source, **reading).to_types()
    patterns = _encode_items(corpus, parsed_items, lexical)
    posterior = Posterior.from_corpus(corpus, seed, classes)
    distinct_patterns = list(dict.fromkeys(chain.from_iterable(patterns)))
    columns = {pattern: column for column, pattern in enumerate(distinct_patterns)}
    compute_scores = compute_lexical_scores if lexical else compute_harmony_scores
    scores = compute_scores(posterior, Tiers.from_patterns(distinct_patterns))
    rng = np.random.default_rng(seed)
    probabilities = {
        item_patterns: compute_choice_probabilities(
            posterior, scores[:, [columns[pattern] for pattern in item_patterns]], level, rng
        )
        for item_patterns in dict.fromkeys(patterns)
    }
    systems = (
        [posterior.candidate]
        if classes
        else [system for system in posterior.systems if system.probability > 0.5]
    )
    notes = list(posterior.model.division.notes) if posterior.model.division else []
    if not systems:
        notes.append(f"{corpus.name} shows no clear harmony, so the forms have little to tell them apart.")
    predictions = []
    tied_forms = []
    for item, item_patterns in zip(parsed_items, patterns, strict=True):
        predictions.append(Item(item.forms, probabilities[item_patterns], item.observed))
        if len(set(item_patterns)) < len(item_patterns):
            tied_forms.append(item.forms)
    if tied_forms:
        notes.append(
            f"In {len(tied_forms):,} of the items, such as {' / '.join(tied_forms[0])}, rivals have the "
            "same vowels as read, and so the same probability."
        )
    return Prediction(corpus.name, seed, lexical, tuple(systems), tuple(predictions), tuple(notes))


def _strip_annotations(form: str, separator: str) -> str:
    """Return `form` without morpheme boundaries or a leading acceptability mark."""
    return separator.join(form.lstrip("*?%").replace("+", "").split()) or form


def _encode_items(corpus: Corpus, parsed_items: list[RivalForms], lexical: bool) -> list[tuple[Pattern, ...]]:
    """Return the vowel pattern of each form of each item."""
    separator = " " if corpus.require_lexicon().segmentation.segmented else ""
    try:
        forms = dict.fromkeys(form for item in parsed_items for form in item.forms)
        encoded = dict(
            zip(
                forms, corpus.encode_words(_strip_annotations(form, separator) for form in forms), strict=True
            )
        )
    except InputError as error:
        raise InputError(f"Among the items, {error}") from None
    patterns = [tuple(encoded[form] for form in item.forms) for item in parsed_items]
    for item, item_patterns in zip(parsed_items, patterns, strict=True):
        if not all(item_patterns):
            raise InputError(
                f"{item.location}: {item.forms[item_patterns.index(())]!r} has none of the vowels of "
                f"{corpus.name} ({' '.join(corpus.names)}). Check --forms, and spell them as the list does."
            )
        if lexical and len(set(map(len, item_patterns))) > 1:
            raise InputError(
                f"{item.location}: the forms differ in vowel count, so --lexical cannot compare them."
            )
    return patterns
