"""`diagnose` on simulated corpora: false positives under five nulls, parameter recovery, and calibration."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

import vharmony as vh
from benchmarks.harness import create_parser, print_header, print_row
from benchmarks.verdict_corpora import INVENTORIES, Planted, build_null_generators

SHUFFLED_LANGUAGES = "bak evn fin gld hun khk mnc mrj olo tur tyv uig vot xal yor"
PROBABILITY_BIN_EDGES = 0, 0.1, 0.5, 0.9, 1
SCENARIOS = {
    "plain": Planted(),
    "20% copying": Planted(copying=0.2),
    "opaque neutral vowels": Planted(neutrals="opaque"),
    "opaque, leftward": Planted(neutrals="opaque", direction="leftward"),
    "exceptions gathered in loans": Planted(loans=True),
}


def benchmark_false_positives(data_directory: Path, run_count: int) -> None:
    """Print the number of `yes` verdicts in `run_count` corpora from each null generator."""
    corpora = [vh.read(data_directory / "typology" / f"{name}.txt") for name in SHUFFLED_LANGUAGES.split()]
    print_header("Null", f"`yes` in {run_count}")
    for name, simulate_corpus in build_null_generators(corpora).items():
        null_corpora = (simulate_corpus(np.random.default_rng(seed)) for seed in range(run_count))
        print_row(name, sum(vh.diagnose(corpus).verdict == "yes" for corpus in null_corpora))


def benchmark_recovery(run_count: int) -> None:
    """Print recovery rates for strengths of 0.5 to 0.98 and 300 to 3,000 words, cycling the inventories."""
    print_header("Planted", "Coverage", "Classes right", "Neutral vowels", "Direction")
    for index, (name, scenario) in enumerate(SCENARIOS.items()):
        rng = np.random.default_rng(index)
        covered_count = correct_partition_count = 0
        role_counts, direction_counts = Counter(), Counter()
        for run in range(run_count):
            inventory = list(INVENTORIES)[run % len(INVENTORIES)]
            strength = rng.uniform(0.5, 0.98)
            word_count = int(300 * 10 ** rng.random())
            generator = replace(scenario, inventory=inventory, strength=strength, word_count=word_count)
            system = vh.diagnose(generator.simulate_corpus(index * run_count + run)).candidate
            *classes, neutral_vowels = INVENTORIES[inventory]
            covered_count += system.strength.low <= strength <= system.strength.high
            correct_partition_count += set(map(frozenset, system.classes)) == set(map(frozenset, classes))
            role_counts.update(system.neutral.get(vowel, "in a class") for vowel in neutral_vowels)
            direction_counts[system.direction] += 1
        cells = (
            ", ".join(f"{count} {label}" for label, count in counts.most_common())
            for counts in (role_counts, direction_counts)
        )
        print_row(
            name, f"{covered_count / run_count:.0%}", f"{correct_partition_count / run_count:.0%}", *cells
        )


def benchmark_reliability(run_count: int) -> None:
    """Print a reliability table for lists of 30 to 210 words, of which `run_count` have harmony."""
    rng = np.random.default_rng(0)
    has_harmony = np.arange(2 * run_count) % 2
    probabilities = []
    for run, indicator in enumerate(has_harmony):
        strength = indicator * rng.uniform(0.4, 0.98)
        word_count = int(30 * 7 ** rng.random())
        generator = Planted(list(INVENTORIES)[run // 2 % len(INVENTORIES)], strength, word_count)
        probabilities.append(vh.diagnose(generator.simulate_corpus(run)).probability)
    print_header("Probability", "Lists", "Mean probability", "With harmony")
    bin_indices = np.digitize(probabilities, PROBABILITY_BIN_EDGES[1:-1])
    for index in np.unique(bin_indices):
        mask = bin_indices == index
        means = (f"{np.mean(values, where=mask):.2f}" for values in (probabilities, has_harmony))
        print_row(f"{PROBABILITY_BIN_EDGES[index]} to {PROBABILITY_BIN_EDGES[index + 1]}", mask.sum(), *means)


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("part", nargs="?", choices=("nulls", "planted", "reliability"), default="nulls")
    parser.add_argument("--runs", type=int, default=200)
    arguments = parser.parse_args()
    if arguments.part == "nulls":
        benchmark_false_positives(arguments.data, arguments.runs)
    elif arguments.part == "planted":
        benchmark_recovery(arguments.runs)
    else:
        benchmark_reliability(arguments.runs)


if __name__ == "__main__":
    main()
