"""The harmony model: held-out log probability against n-grams and an HMM, and ESS per second against PyMC."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import xarray as xr

import vharmony as vh
from benchmarks.harness import create_parser, print_header, print_row
from vharmony.inference.diagnostics import diagnose_draws
from vharmony.models.harmony import grammars

TEST_WORD_COUNT = 2000

type Tiers = Sequence[tuple[int, ...]]


def score_ngram(order: int, vowel_count: int, training_tiers: Tiers, test_tiers: Tiers) -> float:
    """Return the mean log probability of a test word under an n-gram model of the given `order`.

    Contexts include word-boundary flags, and each order is smoothed towards the next lower one.
    """

    def get_contexts(tier: tuple[int, ...], position: int) -> list[tuple[object, ...]]:
        is_final = position == len(tier) - 1
        return [
            (length, tier[max(0, position - length) : position], position == 0, length > 0 and is_final)
            for length in range(order)
        ]

    events = [
        (context, vowel)
        for tier in training_tiers
        for position, vowel in enumerate(tier)
        for context in get_contexts(tier, position)
    ]
    event_counts = Counter(events)
    context_counts = Counter(context for context, _ in events)
    concentration = 2 * vowel_count
    log_probability = 0.0
    for tier in test_tiers:
        for position, vowel in enumerate(tier):
            probability = 1 / vowel_count
            for context in get_contexts(tier, position):
                smoothed_count = event_counts[context, vowel] + concentration * probability
                probability = smoothed_count / (context_counts[context] + concentration)
            log_probability += np.log(probability)
    return log_probability / len(test_tiers)


def benchmark_prediction(data_directory: Path) -> None:
    """Print each model's held-out log probability per word, relative to the unigram model."""
    print_header("Corpus", "Words", "Trigram", "HMM, 4 states", "Harmony")
    for language in ("hun", "khk", "tur", "fin"):
        corpus = vh.read(data_directory / "corpora" / f"{language}.tsv", language=language)
        permutation = np.random.default_rng(0).permutation(len(corpus.words))
        test_words = [corpus.words[index] for index in permutation[:TEST_WORD_COUNT]]
        test_tiers = corpus.encode_words(test_words)
        for training_size in (500, 6000):
            training_indices = permutation[TEST_WORD_COUNT : TEST_WORD_COUNT + training_size]
            training_corpus = corpus.take_words(training_indices)
            training_tiers = [corpus.patterns[index] for index in corpus.word_patterns[training_indices]]
            unigram_score, *scores = (
                score_ngram(order, len(corpus.vowels), training_tiers, test_tiers) for order in (1, 3)
            )
            for model in vh.HMM(training_corpus, 4), vh.Harmony(training_corpus):
                scores.append(model.score(vh.fit(model, draws=100, budget=1), test_words).mean())
            print_row(language, f"{training_size:,}", *(f"{score - unigram_score:.2f}" for score in scores))


def compute_min_ess(model: vh.Harmony, tree: xr.DataTree) -> float:
    """Return the minimum bulk ESS of `spread`, `concentration`, `copying` and the modal system's gain."""
    draws = {name: tree["posterior"][name].values for name in model.variables}
    system_index = model.compute_presence(draws).mean((0, 1)).argmax()
    gain = grammars.GAINS[draws["gain"][..., system_index]]
    quantities = np.stack([draws["spread"], draws["concentration"], draws["copying"][..., 0], gain], -1)
    return float(np.nan_to_num(diagnose_draws(quantities).ess_bulk).min())


def benchmark_sampling(data_directory: Path, draw_count: int = 150) -> None:
    """Print ESS per second, excluding compilation, against PyMC's best steps: NUTS and categorical Gibbs."""
    import pymc as pm

    print_header("Corpus", "Words", "Ours", "PyMC", "Ratio")
    for language, word_count in (("fin", 130), ("tur", 950)):
        model = vh.Harmony(vh.read(data_directory / "typology" / f"{language}.txt").sample(word_count))
        tree = vh.fit(model, chains=8)
        ess_rate = compute_min_ess(model, tree) / tree.attrs["sampling_seconds"]
        with model.to_pymc() as pymc_model:
            continuous = [pymc_model[name] for name in model.background.terms]
            discrete = [pymc_model[name] for name, prior in model.variables.items() if prior.is_discrete]
            trace = pm.sample(
                draw_count,
                tune=draw_count,
                chains=2,
                cores=1,
                step=[pm.NUTS(continuous), pm.CategoricalGibbsMetropolis(discrete)],
                initvals=next(model.iter_draws(tree)),  # a posterior draw, which saves PyMC the mode search
                random_seed=0,
                quiet=True,
                compute_convergence_checks=False,
            )
        peer_rate = compute_min_ess(model, trace) / trace["posterior"].attrs["sampling_time"]
        print_row(language, word_count, f"{ess_rate:.0f}", f"{peer_rate:.2f}", f"{ess_rate / peer_rate:.0f}")


def main() -> None:
    benchmarks = {"held-out": benchmark_prediction, "sampling": benchmark_sampling}
    parser = create_parser(__doc__)
    parser.add_argument("part", nargs="?", choices=benchmarks, default="held-out")
    arguments = parser.parse_args()
    benchmarks[arguments.part](arguments.data)


if __name__ == "__main__":
    main()
