"""Time and memory to read a long text, compared with `Counter(text.lower().split())`."""

import tempfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np

import vharmony as vh
from benchmarks.harness import (
    create_parser,
    measure_cpu_seconds,
    measure_max_megabytes,
    print_header,
    print_row,
)

WORDS_PER_LINE = 12
LINES_PER_BATCH = 10_000


def load_vocabularies(data_directory: Path) -> dict[str, tuple[str, dict[str, float]]]:
    """Return the language code and word frequencies of a small and a very large vocabulary, by label."""
    import wordfreq

    turkish = vh.read(data_directory / "corpora" / "tur.tsv", language="tur", monosyllables=True)
    return {
        "Turkish": ("tur", dict(zip(turkish.words, turkish.word_counts.tolist(), strict=True))),
        "Finnish (wordfreq)": ("fin", wordfreq.get_frequency_dict("fi", "large")),
    }


def write_text(path: Path, frequencies: dict[str, float], megabytes: float) -> None:
    """Write capitalised, punctuated sentences of words sampled by `frequencies`, up to `megabytes`."""
    rng = np.random.default_rng(0)
    words = np.array(list(frequencies), object)
    probabilities = np.array(list(frequencies.values()), float)
    probabilities /= probabilities.sum()
    with path.open("wb") as file:
        while file.tell() < megabytes * 1e6:
            for line in rng.choice(words, (LINES_PER_BATCH, WORDS_PER_LINE), p=probabilities).tolist():
                file.write(f"{' '.join(line[:5])}, {' '.join(line[5:])}.\n".capitalize().encode())


def count_tokens(path: Path) -> Counter[str]:
    """Return the counts of the whitespace-separated tokens: the baseline."""
    return Counter(path.read_text("utf-8").lower().split())


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--megabytes", type=float, default=100)
    parser.add_argument("--memory", action="store_true", help="also trace peak memory, which is slow")
    arguments = parser.parse_args()

    print_header(
        "Text", "MB", "Types", "Counter, s", "With the language, s", "Ratio", "Vowels inferred, s", "Peak MB"
    )
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "text.txt")
        for name, (language, frequencies) in load_vocabularies(arguments.data).items():
            for megabytes in (arguments.megabytes / 10, arguments.megabytes):
                write_text(path, frequencies, megabytes)
                read_corpus = partial(vh.read, path, language=language)
                type_count = read_corpus().summary()["types"]
                baseline_seconds = measure_cpu_seconds(partial(count_tokens, path))
                seconds = measure_cpu_seconds(read_corpus)
                print_row(
                    name,
                    f"{megabytes:g}",
                    f"{type_count:,}",
                    f"{baseline_seconds:.2f}",
                    f"{seconds:.2f}",
                    f"{seconds / baseline_seconds:.2f}",
                    f"{measure_cpu_seconds(partial(vh.read, path)):.2f}",
                    f"{measure_max_megabytes(read_corpus):.0f}" if arguments.memory else "",
                )


if __name__ == "__main__":
    main()
