"""D2L: held-out accuracy on Belth's data, and training time compared with algophon.

scripts/benchmark d2l [--data DIRECTORY] [--only accuracy|rivals|speed]
"""

import tempfile
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import vharmony as vh
from benchmarks.harness import create_parser, measure_cpu_seconds, print_header, print_row, read_tsv
from vharmony.models.baselines.alternation.learner import Learner

type Pairs = list[tuple[str, str]]

SEED_COUNT = 30
RIVAL_SEED_COUNT = 3
MAX_ALGOPHON_PAIR_COUNT = 10_000

# Language, stem of the pair file, number of training pairs, and accuracy in Belth (2024).
LANGUAGES = (
    ("Finnish", "finnish", 975, 0.980),
    ("Turkish", "turkish-childes", 1000, 0.996),
    ("Latin", "latin", 97, 0.971),
)


def generate_splits(path: Path, training_size: int, seed_count: int) -> Iterator[tuple[Pairs, Pairs]]:
    """Yield (training, test) pairs per seed, sampling by token frequency without replacement."""
    token_counts: Counter[tuple[str, str]] = Counter()
    for row in read_tsv(path):
        token_counts[row["UF"], row["SF"]] += round(float(row["Freq"]))
    pairs = list(token_counts)
    probabilities = np.array(list(token_counts.values())) / token_counts.total()
    for seed in range(seed_count):
        rng = np.random.default_rng(seed)
        training_indices = set(rng.choice(len(pairs), training_size, replace=False, p=probabilities).tolist())
        test_pairs = [pair for index, pair in enumerate(pairs) if index not in training_indices]
        yield [pairs[index] for index in training_indices], test_pairs


def evaluate_learner(
    learner: Learner, path: Path, training_size: int, seed_count: int
) -> tuple[float, Counter[str]]:
    """Return the mean test accuracy, and the number of splits that produced each rule set."""
    accuracies = []
    rule_set_counts = Counter[str]()
    for training_pairs, test_pairs in generate_splits(path, training_size, seed_count):
        accuracies.append(learner.fit(training_pairs).accuracy(test_pairs))
        rule_set_counts["; ".join(f"`{rule}`" for rule in learner.rules)] += 1
    return float(np.mean(accuracies)), rule_set_counts


def generate_finnish_pairs(pair_count: int) -> Pairs:
    """Return distinct synthetic pairs with backness harmony across transparent i and e."""
    rng = np.random.default_rng(0)
    pairs = set[tuple[str, str]]()
    while len(pairs) < pair_count:
        is_back = rng.random() < 0.6
        vowels = rng.choice(list("ɑouie" if is_back else "æøyie"), rng.integers(2, 5))
        stem = " ".join(f"{rng.choice(list('ptkmnslrvh'))} {vowel}" for vowel in vowels)
        pairs.add((f"{stem} s s A", f"{stem} s s {'ɑ' if set(vowels) & set('ɑou') else 'æ'}"))
    return sorted(pairs)


def benchmark_accuracy(directory: Path) -> None:
    """Print D2L's test accuracy with Belth's feature tables and with the built-in one."""
    print_header("Language", "Features", "Accuracy", "Strict", "Belth", "Commonest rules (of 30)")
    for language, stem, training_size, published_accuracy in LANGUAGES:
        splits = directory / f"{stem}.tsv", training_size, SEED_COUNT
        for label, features in (
            ("Belth's", directory / f"{language.lower()}-features.tsv"),
            ("built-in", None),
        ):
            accuracy, rule_set_counts = evaluate_learner(vh.D2L(features), *splits)
            strict_accuracy, _ = evaluate_learner(vh.D2L(features, strict=True), *splits)
            rule_set, split_count = rule_set_counts.most_common(1)[0]
            cells = (f"{value:.3f}" for value in (accuracy, strict_accuracy, published_accuracy))
            print_row(language, label, *cells, f"{rule_set} ({split_count})")


def benchmark_rivals(directory: Path) -> None:
    """Print the test accuracy of the three other alternation learners."""
    learner_classes = vh.HayesLonde, vh.GouskovaGallagher, vh.TSLIA
    print_header("Language", *(learner_class.name for learner_class in learner_classes))
    for language, stem, training_size, _ in LANGUAGES:
        features = directory / f"{language.lower()}-features.tsv"
        splits = directory / f"{stem}.tsv", training_size, RIVAL_SEED_COUNT
        scores = [evaluate_learner(learner_class(features), *splits) for learner_class in learner_classes]
        print_row(language, *(f"{accuracy:.3f}" for accuracy, _ in scores))


def benchmark_speed(directory: Path) -> None:
    """Print the training time of both implementations, which includes reading the same feature table."""
    from algophon.models.D2L import D2L as Algophon

    print_header("Pairs", "vharmony (CPU s)", "algophon (CPU s)", "Ratio")
    with tempfile.TemporaryDirectory() as temporary_directory:
        features = Path(temporary_directory, "features.tsv")
        table = (directory / "finnish-features.tsv").read_text("utf-8")
        features.write_text(table.replace("?", "0"), "utf-8")

        def train_d2l(pairs: Pairs) -> None:
            vh.D2L(features).fit(pairs)

        def train_algophon(pairs: Pairs) -> None:
            Algophon(ipa_file_path=str(features)).train(pairs)

        for pair_count in (1_000, 10_000, 100_000):
            pairs = generate_finnish_pairs(pair_count)
            seconds = min(measure_cpu_seconds(partial(train_d2l, pairs)) for _ in range(3))
            peer_cells = "not run", ""
            if pair_count <= MAX_ALGOPHON_PAIR_COUNT:
                peer_seconds = measure_cpu_seconds(partial(train_algophon, pairs))
                peer_cells = f"{peer_seconds:.1f}", f"{peer_seconds / seconds:.0f}×"
            print_row(f"{pair_count:,}", f"{seconds:.3f}", *peer_cells)


def main() -> None:
    benchmarks = {"accuracy": benchmark_accuracy, "rivals": benchmark_rivals, "speed": benchmark_speed}
    parser = create_parser(__doc__)
    parser.add_argument("--only", choices=benchmarks)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else benchmarks:
        benchmarks[name](arguments.data / "alternations")
        print()


if __name__ == "__main__":
    main()
