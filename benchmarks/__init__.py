"""Benchmarks that produce the figures in the docs. `scripts/benchmark` runs them."""

from pathlib import Path

DATA_DIRECTORY = Path(__file__).resolve().parents[2] / "shared" / "data"
