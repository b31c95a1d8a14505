"""The Vowel Harmony Calculator, with its classes learned from the words where none are given."""

from dataclasses import replace
from typing import Any

from vharmony.datasets.reading import read
from vharmony.models.baselines import vhc as calculator
from vharmony.models.classes import Classes


def vhc(source: Any, classes: Classes | None = None, *, seed: int = 0, **options: Any) -> calculator.VHC:
    """Compute the Vowel Harmony Calculator's index: how consistently the words keep to one of two classes.

    The index is the percentage of harmonic words minus the percentage expected by chance.

    Parameters
    ----------
    source : source
        A corpus, or anything that `read` takes.
    classes : str or sequence, optional
        One class, the neutral vowels and the other class, as in "äöy/ie/aou". By default, the most probable
        division that `diagnose` finds, whatever its verdict.
    seed : int
        The random seed of the bootstrap and of the diagnosis.
    **options
        `triggers`, `targets`, `neutral_syllables`, `neutral_words` and `resamples`: see
        `vharmony.models.baselines.vhc.vhc`.

    Returns
    -------
    VHC
        The harmonic percentage, the threshold and the index.
    """
    corpus = read(source)
    if classes is not None:
        return calculator.vhc(corpus, classes, seed=seed, **options)

    from vharmony.evaluation.diagnosis import diagnose

    diagnosis = diagnose(corpus, seed=seed)
    first, second = diagnosis.candidate.classes
    neutral = [name for name in corpus.names if name not in (*first, *second)]
    result = calculator.vhc(corpus, (first, neutral, second), seed=seed, **options)
    note = (
        "The classes were learned from these words, which favours a high index. "
        f"Harmony, according to diagnose: {diagnosis.verdict}."
    )
    return replace(result, learned=True, notes=(note, *result.notes))
