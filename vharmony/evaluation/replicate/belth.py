"""Belth, "A Theory of When and How Learners Construct Tiers": its two experiments, on synthetic stems."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from vharmony.errors import InputError
from vharmony.evaluation.replicate.belth_stimuli import COLLAPSED, Stimuli, build_pairs, sample_vocabulary
from vharmony.evaluation.replicate.result import Replication, Table, TableRow, compare_values
from vharmony.files import PathLike
from vharmony.models.baselines.d2l import D2L
from vharmony.models.baselines.rivals.gouskova_gallagher import GouskovaGallagher
from vharmony.models.baselines.rivals.hayes_londe import HayesLonde
from vharmony.models.baselines.rivals.tslia import TSLIA

type Scores = NDArray[np.float64]

LEARNERS = ("D2L", "H&L", "G&G", "TSLIA")
BN_TYPES = 4, 6, 8
BN_TOKENS = 1, 2, 5
TEST_SETS = ("All", "Neutral")

ACCURACY_MARGIN = 0.1
"""The smallest difference that a finding reports: between mean accuracies, or from 1 or from 0.5."""

LEARNS_BOTH = "learns both"
OPAQUE_EASIER = "opaque easier"
IMPROVES = "improves"
ALWAYS_LEARNS = "always learns"
RANDOM_ACCURACY = "at chance"
FIRST_PUBLISHED_FINDINGS = dict(
    zip(LEARNERS, (OPAQUE_EASIER, LEARNS_BOTH, LEARNS_BOTH, RANDOM_ACCURACY), strict=True)
)
SECOND_PUBLISHED_FINDINGS = dict(
    zip(LEARNERS, (IMPROVES, ALWAYS_LEARNS, ALWAYS_LEARNS, RANDOM_ACCURACY), strict=True)
)


@dataclass(frozen=True)
class Accuracies:
    """The learners' accuracies. The last axes of each array are [simulation, learner, test set]."""

    opaque: Scores
    transparent: Scores  # by BN token frequency, then by BN types


def belth(
    data: PathLike | None = None,
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
    *,
    simulations: int = 30,
) -> Replication:
    """Replicate the two experiments of Belth, "A Theory of When and How Learners Construct Tiers".

    Four learners are trained on an opaque and on a transparent ɛ, then with more evidence of transparency.

    Parameters
    ----------
    data : path-like, optional
        Ignored, since the stems are generated.
    seed : int
        The random seed of the stems and of each learner's vocabulary.
    progress : callable, optional
        Called with the number of completed simulations, and their total.
    simulations : int
        The number of simulations in each condition.

    Returns
    -------
    Replication
        The accuracies, and each learner's finding beside the published one.
    """
    if simulations < 1:
        raise InputError(f"The number of simulations is {simulations}. It must be at least 1.")
    stimuli = Stimuli(np.random.default_rng(seed))
    conditions = [(False, 1, 4), *((True, *cell) for cell in product(BN_TOKENS, BN_TYPES))]
    runs = list(product(conditions, range(simulations)))
    scores = []
    for (transparent, tokens, types), simulation in runs:
        # The opaque and the transparent learner of one simulation retain the same stems.
        rng = np.random.default_rng([seed, tokens, types, simulation])
        scores.append(_run_simulation(stimuli, transparent, tokens, types, rng))
        if progress:
            progress(len(scores), len(runs))
    opaque, *cells = np.reshape(scores, (len(conditions), simulations, len(LEARNERS), len(TEST_SETS)))
    accuracies = Accuracies(opaque, np.reshape(cells, (len(BN_TOKENS), len(BN_TYPES), *opaque.shape)))
    notes = [
        f"The stems are synthetic, made to Finley's (2015) design. Means of {simulations} simulations.",
        "The paper prints no numbers, so findings are compared, "
        f"with a margin of {ACCURACY_MARGIN} in accuracy.",
    ]
    if data is not None:
        notes.append("These experiments read no corpus, so the data folder was not used.")
    return Replication(
        "belth",
        "Belth: when and how learners construct tiers",
        (
            _tabulate_first_experiment(accuracies),
            _tabulate_second_experiment(accuracies),
            _tabulate_frequencies(accuracies),
        ),
        tuple(notes),
        accuracies,
    )


def _run_simulation(
    stimuli: Stimuli, transparent: bool, tokens: int, types: int, rng: np.random.Generator
) -> list[list[float]]:
    """Return the accuracies [learner, test set] after training on one sampled vocabulary."""
    training = build_pairs(sample_vocabulary(stimuli.select_training_stems(types), tokens, rng), transparent)
    neutral_stems = [stem for stem in stimuli.test if "N" in stem.kind]
    tests = build_pairs(stimuli.test, transparent), build_pairs(neutral_stems, transparent)
    learners = (
        D2L(strict=True),
        HayesLonde(),
        GouskovaGallagher(seed=int(rng.integers(2**32))),
        TSLIA(collapse=COLLAPSED),
    )
    return [
        [fitted.accuracy(test) for test in tests]
        for fitted in (learner.fit(training) for learner in learners)
    ]


def _tabulate_first_experiment(accuracies: Accuracies) -> Table:
    """Return the table of accuracies with an opaque and with a transparent vowel."""
    rows = []
    means = zip(accuracies.opaque.mean(axis=0), accuracies.transparent[0, 0].mean(axis=0), strict=True)
    for learner, (opaque, transparent) in zip(LEARNERS, means, strict=True):
        difference = opaque[0] - transparent[0]
        finding = _classify_accuracy(np.array([opaque[0], transparent[0]]), LEARNS_BOTH)
        if abs(difference) > ACCURACY_MARGIN:
            finding = OPAQUE_EASIER if difference > 0 else "transparent easier"
        rows.append(_build_row(learner, [*opaque, *transparent], finding, FIRST_PUBLISHED_FINDINGS))
    measures = (
        f"{condition} ({test.lower()})" for condition in ("Opaque", "Transparent") for test in TEST_SETS
    )
    return Table(
        "opaque-transparent",
        "Experiment 1 (Figure 2): accuracy with an opaque and with a transparent vowel",
        ("Learner",),
        (*measures, "Finding"),
        tuple(rows),
        note="All: the 19 test stems. Neutral: the 11 that end in ɛ.",
    )


def _tabulate_second_experiment(accuracies: Accuracies) -> Table:
    """Return the table of accuracies by the number of BN types."""
    rows = []
    for learner, means in zip(LEARNERS, accuracies.transparent[..., 0].mean(axis=(0, 2)).T, strict=True):
        gain = means[-1] - means[0]
        finding = _classify_accuracy(means, ALWAYS_LEARNS)
        if abs(gain) > ACCURACY_MARGIN:
            finding = IMPROVES if gain > 0 else "worsens"
        rows.append(_build_row(learner, list(means), finding, SECOND_PUBLISHED_FINDINGS))
    return Table(
        "transparent-types",
        "Experiment 2: accuracy on all test stems as BN types increase, averaged over token frequencies",
        ("Learner",),
        (*(f"{types} BN types" for types in BN_TYPES), "Finding"),
        tuple(rows),
        note="BN stems have a back vowel before ɛ, and alone show that ɛ is transparent.",
    )


def _tabulate_frequencies(accuracies: Accuracies) -> Table:
    """Return the table of accuracies by the token frequency and the number of BN types."""
    means = accuracies.transparent.mean(axis=2)
    rows = [
        compare_values((learner, f"{tokens}×"), means[token_index, :, learner_index].T.ravel().tolist(), None)
        for (learner_index, learner), (token_index, tokens) in product(
            enumerate(LEARNERS), enumerate(BN_TOKENS)
        )
    ]
    return Table(
        "transparent-frequencies",
        "Experiment 2 (Figure 3): accuracy by the token frequency and the number of BN types",
        ("Learner", "Tokens"),
        tuple(f"{test} ({types})" for test in TEST_SETS for types in BN_TYPES),
        tuple(rows),
    )


def _classify_accuracy(means: Scores, success_label: str) -> str:
    """Return `success_label` if all `means` are near 1, or else the label for chance or partial success."""
    if (means >= 1 - ACCURACY_MARGIN).all():
        return success_label
    return RANDOM_ACCURACY if (abs(means - 0.5) <= ACCURACY_MARGIN).all() else "learns in part"


def _build_row(learner: str, means: list[float], finding: str, paper: dict[str, str]) -> TableRow:
    """Return a learner's row, which compares only its `finding` with the paper."""
    return compare_values((learner,), [*map(float, means), finding], [*[None] * len(means), paper[learner]])
