"""`effects` and `predict`: parameter recovery, wug-test accuracy, and speed against `diagnose` and Bambi.

scripts/benchmark effects planted [REPEATS]
scripts/benchmark effects speakers DATA
scripts/benchmark effects cost DATA
scripts/benchmark effects bambi DATA
"""

import argparse
import resource
import subprocess
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

import vharmony as vh
from benchmarks.planted import CLASSES, simulate_dated_lists, simulate_words
from vharmony.evaluation.effects import Effects
from vharmony.evaluation.effects.pairs import find_pairs
from vharmony.inference.diagnostics import diagnose_draws

# Corpus path, wug items path, and reading options.
WUG_TESTS = [
    ("corpora/hun.tsv", "wug/hungarian-hayes.tsv", {}),
    ("corpora/hun.tsv", "wug/hungarian-hayes.tsv", {"language": "hun"}),
    ("wug/turkish-tell.txt", "wug/turkish-zimmer.tsv", {}),
]
FORM_COLUMNS = "first,second"
RESPONSE_COLUMNS = "chose_first,chose_second"
UNPOOLED_SEED_COUNT = 6


def benchmark_recovery(repeats: str = "40") -> None:
    """Print how often each 90% interval covers the true value, and how often it excludes 0."""
    outcomes = defaultdict(list)
    squared_errors = []

    def record_terms(result: Effects, true_values: dict[str, float]) -> None:
        for name, true_value in true_values.items():
            term = result.terms[name]
            is_covered = term.low <= true_value <= term.high
            excludes_zero = term.low > 0 or term.high < 0
            is_unconverged = not result.diagnostics["converged"]
            outcomes[name, true_value].append((term.mean, is_covered, excludes_zero, is_unconverged))

    for seed in range(int(repeats)):
        rng = np.random.default_rng(seed)
        # Loanwords have more back vowels, but the same gain.
        word_table = simulate_words(
            rng,
            1500,
            lambda context: 2.5 - 2 * (context.consonant == "k") - 0.8 * context.boundary,
            lambda context: context.origin == "loan",
        )
        formula = "consonant(k) + consonant(+nasal) + boundary + origin + position"
        record_terms(
            vh.effects(word_table, formula, CLASSES, seed=seed),
            {
                "consonant(k)[yes]": -2,
                "boundary[yes]": -0.8,
                "consonant(+nasal)[yes]": 0,
                "origin[loan]": 0,
                "position": 0,
            },
        )
        decay = 0.25 * (seed % 2)
        word_lists, metadata = simulate_dated_lists(rng, decay)
        pooled = vh.effects(word_lists, "century + (1 | list)", CLASSES, metadata, seed=seed)
        record_terms(pooled, {"century": -decay, "1|list_sigma": 0.25})
        true_strengths = metadata.set_index("list")["strength"]
        for group in pooled.groups:
            strength = group.strength
            is_covered = strength.low <= true_strengths[group.where["list"]] <= strength.high
            outcomes["a list's strength", "varies"].append((strength.mean, is_covered, strength.low > 0, 0))
        if seed < UNPOOLED_SEED_COUNT:
            unpooled_errors = [
                vh.effects(word_list, "1", CLASSES).overall.strength.mean - true_strengths[name]
                for name, word_list in word_lists.items()
            ]
            pooled_errors = [
                group.strength.mean - true_strengths[group.where["list"]] for group in pooled.groups
            ]
            squared_errors.append(np.mean(np.square([pooled_errors, unpooled_errors]), axis=1))
    print("Term | Truth | Fits | Mean | Covered | Excludes 0 | Not converged")
    for (name, true_value), rows in outcomes.items():
        print(name, true_value, len(rows), *np.mean(rows, axis=0).round(2), sep=" | ")
    print("Squared error of the strengths, pooled and unpooled:", np.mean(squared_errors, axis=0).round(4))


def benchmark_wug_tests(data_directory: str) -> None:
    """Print the error and correlation of `predict` against speakers' responses, for five seeds."""
    for corpus_path, items_path, reading_options in WUG_TESTS:
        corpus = vh.read(Path(data_directory, corpus_path), **reading_options)
        items = Path(data_directory, items_path)
        for lexical in (False, True):
            predictions = [
                vh.predict(corpus, items, FORM_COLUMNS, RESPONSE_COLUMNS, lexical=lexical, seed=seed)
                for seed in range(5)
            ]
            scores = (f"{result.mean_error:.3f}/{result.correlation:.2f}" for result in predictions)
            print(items_path, reading_options, f"{lexical=}", "error/correlation by seed:", *scores)


def measure_command_cpu_seconds(command: list[str]) -> float:
    """Return the user and system time of `vharmony COMMAND` in a child process."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([sys.executable, "-m", "vharmony", *command], check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def benchmark_commands(data_directory: str) -> None:
    """Print each command's minimum CPU time over three runs."""
    turkish = f"{data_directory}/corpora/tur.tsv"
    hungarian = f"{data_directory}/corpora/hun.tsv"
    for command in (
        ["diagnose", hungarian],
        ["predict", hungarian, f"{data_directory}/wug/hungarian-hayes.tsv", "--forms", FORM_COLUMNS],
        ["diagnose", turkish],
        *(["effects", turkish, "--formula", formula] for formula in ("position", "consonant", "log(count)")),
    ):
        print(f"{min(measure_command_cpu_seconds(command) for _ in range(3)):.2f} s", *command)


def benchmark_bambi(data_directory: str) -> None:
    """Print the minimum bulk ESS over the terms, per CPU second, for `effects` and for Bambi.

    The time of `effects` includes everything after reading. Bambi's excludes pair extraction and
    compilation, and its model is simpler: a logistic regression of the target's class.
    """
    import bambi
    import nutpie

    corpus = vh.read(Path(data_directory, "morphology/hun.tsv"), language="hun")
    formula = "compound + boundary"
    for word_count in (1000, len(corpus.words)):
        sample = corpus.sample(word_count)
        vh.effects(sample, formula, "backness", draws=4)  # loads the compiled kernels
        start_time = time.process_time()
        result = vh.effects(sample, formula, "backness")
        ess_rate = result.diagnostics["min_ess_bulk"] / (time.process_time() - start_time)

        (grammar,) = result.grammars.values()
        pairs = find_pairs(sample, grammar, 2)
        pairs = pairs.assign(
            front=(grammar.sides[pairs["target"]] > 0).astype(int),
            side=grammar.sides[pairs["trigger"]],
            compound=np.array(sample.columns["compound"])[pairs["word"]],
        )
        model = bambi.Model(f"front ~ side * ({formula})", pairs, family="bernoulli")
        model.build()
        compiled = nutpie.compile_pymc_model(model.backend.model)
        start_time = time.process_time()
        tree = nutpie.sample(compiled, draws=500, tune=300, chains=2, cores=1, seed=0, progress_bar=False)
        peer_seconds = time.process_time() - start_time
        gains = [
            draws.values.reshape(2, 500, -1)
            for name, draws in tree.posterior.items()
            if name.startswith("side")
        ]
        peer_rate = diagnose_draws(np.concatenate(gains, 2)).min_ess_bulk / peer_seconds
        speedup = ess_rate / peer_rate
        print(f"{word_count:,} words: {ess_rate:,.0f} against {peer_rate:,.1f} ESS/s, {speedup:.1f}×")
        print("  vharmony:", *result.terms.values(), "| Bambi:", *(draws.mean().round(2) for draws in gains))


BENCHMARKS = {
    "planted": benchmark_recovery,
    "speakers": benchmark_wug_tests,
    "cost": benchmark_commands,
    "bambi": benchmark_bambi,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=BENCHMARKS)
    parser.add_argument("values", nargs="*", metavar="DATA", help="the directory of the development corpora")
    arguments = parser.parse_args()
    BENCHMARKS[arguments.benchmark](*arguments.values)


if __name__ == "__main__":
    main()
