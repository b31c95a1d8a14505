"""`diagnose`: whether a word list shows vowel harmony, in which features, and with what strength."""

from collections.abc import Callable, Sequence
from typing import Any

from vharmony.datasets.reading import read
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis.hypotheses import Hypothesis, evaluate_hypotheses, normalise_hypotheses
from vharmony.evaluation.diagnosis.posterior import Feature, Posterior
from vharmony.evaluation.diagnosis.result import Diagnosis
from vharmony.evaluation.diagnosis.systems import System
from vharmony.evaluation.diagnosis.verdict import VERDICT_THRESHOLDS, decide_verdict
from vharmony.intervals import Measure
from vharmony.models.classes import Classes

__all__ = ["Diagnosis", "Feature", "Hypothesis", "System", "diagnose"]


def diagnose(
    source: Any,
    *,
    classes: Classes | Sequence[Classes] | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
    **reading: Any,
) -> Diagnosis:
    """Fit the harmony model to a word list, and summarise its posterior as a verdict.

    Parameters
    ----------
    source : source
        A corpus, or anything that `read` takes. Each distinct word counts once, whatever `count` is.
    classes : str or sequence, optional
        An analysis such as "äöy/ie/aou" or "backness", or a list of them. Each is measured, whatever the
        verdict.
    seed : int
        The random seed.
    progress : callable, optional
        Called with the completed and the total amount of sampling.
    **reading
        The options of `read`.

    Returns
    -------
    Diagnosis
        The verdict, its probability, the harmony systems and the fit.
    """
    corpus = read(source, **reading)
    types = corpus.to_types()
    if len(types.vowels) < 2:
        raise InputError(f"{corpus.name} has only one vowel, and harmony needs two. Check --vowels.")
    if max(map(len, types.patterns), default=0) < 2:
        raise InputError(f"No word of {corpus.name} has two vowels. Give longer words.")
    analyses = normalise_hypotheses(types, classes)
    posterior = Posterior.from_corpus(types, seed, thresholds=VERDICT_THRESHOLDS, progress=progress)
    verdict = decide_verdict(posterior)
    return Diagnosis(
        corpus=corpus,
        seed=seed,
        verdict=verdict.answer,
        probability=posterior.probability,
        reasons=verdict.reasons,
        words_needed=verdict.words_needed,
        features=posterior.features,
        copying=Measure(posterior.draws["copied"]),
        systems={"yes": posterior.systems, "uncertain": posterior.systems[:1], "no": ()}[verdict.answer],
        candidate=posterior.candidate,
        hypotheses=evaluate_hypotheses(analyses, posterior, seed),
        model=posterior.model,
        tree=posterior.tree,
    )
