"""Argument parsing, timing and Markdown output shared by the benchmarks. It imports only the stdlib."""

import argparse
import csv
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path

from benchmarks import DATA_DIRECTORY


def create_parser(description: str | None) -> argparse.ArgumentParser:
    """Return an argument parser with the `--data` option."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, default=DATA_DIRECTORY, help="the development data directory")
    return parser


def read_tsv(path: Path) -> list[dict[str, str]]:
    """Return the rows of an unquoted TSV file, keyed by its header."""
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def time_call[T](function: Callable[[], T]) -> tuple[T, float]:
    """Return the value of `function()` and its wall-clock time in seconds."""
    start_time = time.perf_counter()
    return function(), time.perf_counter() - start_time


def measure_cpu_seconds(function: Callable[[], object]) -> float:
    """Return the CPU time of `function()` in this process."""
    start_time = time.process_time()
    function()
    return time.process_time() - start_time


def measure_max_megabytes(function: Callable[[], object]) -> float:
    """Return the maximum memory that tracemalloc records during `function()`."""
    tracemalloc.start()
    try:
        function()
        return tracemalloc.get_traced_memory()[1] / 1e6
    finally:
        tracemalloc.stop()


def print_row(*cells: object) -> None:
    """Print one row of a Markdown table."""
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*headings: str) -> None:
    """Print the header row and the delimiter row of a Markdown table."""
    print_row(*headings)
    print("|---" * len(headings) + "|")
