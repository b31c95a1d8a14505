"""Inference against its peers: ESS per second, one EM iteration, and scaling with the token counts."""

import argparse
import os
import platform
import shlex
import statistics
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

import vharmony as vh
from benchmarks.harness import create_parser, measure_max_megabytes, time_call
from benchmarks.peers import PEERS, PeerNotInstalledError, Run, Sampler, run_hmmlearn_em
from vharmony.inference.diagnostics import diagnose_draws
from vharmony.inference.labels.alignment import align_chains
from vharmony.inference.schemes.approximations import run_em_step
from vharmony.inference.target import Target
from vharmony.models.latent import LatentStateModel

REPORT_PATH = Path(__file__).parents[1] / "docs" / "benchmarks" / "sampling.md"
MODEL_CLASSES = {"mixture": vh.Mixture, "hmm": vh.HMM}
DEFAULT_CORPORA = ["fin", "ind"]
DEFAULT_WORD_COUNTS = [100, 300, 1000, 8000]
# A sampler is rerun with a new seed until either limit is reached.
MAX_RUN_COUNT = 5
MAX_TOTAL_SECONDS = 1.5
EM_ITERATION_COUNT = 10

type Table = Iterator[list[str]]
"""The header row, followed by the data rows."""


class Throughput(NamedTuple):
    """The effective sample size of one run, per second and in total."""

    ess_per_second: float
    ess: float
    seconds: float

    def __str__(self) -> str:
        return f"{self.ess_per_second:,.0f} ({self.ess:,.0f} / {float(f'{self.seconds * 1e3:.3g}'):,g})"


def measure_throughput(model: LatentStateModel, sampler: Sampler) -> Throughput:
    """Return the median run of `sampler`, by the minimum bulk ESS per second of its label-aligned draws."""
    target = Target(model)
    runs = list[Throughput]()
    while len(runs) < MAX_RUN_COUNT and sum(run.seconds for run in runs) < MAX_TOTAL_SECONDS:
        theta, seconds = sampler(len(runs))
        ess = diagnose_draws(target.permute_states(theta, align_chains(target, theta))).min_ess_bulk or 0
        runs.append(Throughput(ess / seconds, ess, seconds))
    return sorted(runs)[len(runs) // 2]


def benchmark_samplers(arguments: argparse.Namespace) -> Table:
    """Yield the throughput of `auto` and of each peer, by model, corpus and word count."""
    yield [
        "Model",
        "Corpus",
        "Words",
        "`auto`",
        *arguments.peers,
        "Times the best peer",
        "Whole `vh.fit` (ms)",
    ]
    for model_name, state_count, corpus_name in product(
        arguments.models, arguments.states, arguments.corpora
    ):
        corpus = read_corpus(arguments.data, corpus_name)
        for word_count in sorted({min(size, int(corpus.counts.sum())) for size in arguments.sizes}):
            model = MODEL_CLASSES[model_name](subsample_corpus(corpus, word_count), state_count)
            summaries = []
            throughput = measure_throughput(model, partial(run_auto_scheme, model, summaries))
            row = [f"{model_name}, {state_count}", corpus_name, f"{word_count:,}", str(throughput)]
            peer_rates = []
            for peer in arguments.peers:
                try:
                    peer_throughput = measure_throughput(model, PEERS[peer](model))
                except (PeerNotInstalledError, ImportError) as error:
                    row.append(f"skipped: {error}")
                else:
                    peer_rates.append(peer_throughput.ess_per_second)
                    row.append(str(peer_throughput))
            speedup = f"{throughput.ess_per_second / max(peer_rates):.1f}" if peer_rates else ""
            fit_time = f"{statistics.median(summary.seconds for summary in summaries) * 1e3:,.0f}"
            if unconverged_count := sum(not summary.converged for summary in summaries):
                fit_time += f" ({unconverged_count} of {len(summaries)} not converged)"
            yield [*row, speedup, fit_time]


def run_auto_scheme(model: LatentStateModel, summaries: list[Any], seed: int) -> Run:
    """Fit a copy of `model`, so that the time includes corpus compression, and append to `summaries`."""
    tree = vh.fit(model.rebuild_with(), seed=seed)
    summaries.append(vh.summarise(tree))
    return Run(Target(model).pack(tree["posterior"].dataset), tree.attrs["sampling_seconds"])


def subsample_corpus(corpus: vh.Corpus, word_count: int) -> vh.Corpus:
    """Return a corpus of `word_count` vowel tiers sampled without replacement."""
    counts = np.random.default_rng(0).multivariate_hypergeometric(corpus.counts, word_count)
    patterns = [pattern for pattern, count in zip(corpus.patterns, counts, strict=True) if count]
    return vh.Corpus.from_patterns(corpus.vowels, patterns, counts[counts > 0])


def run_em(target: Target, initial_parameters: Any) -> Any:
    """Return the parameters after `EM_ITERATION_COUNT` maximum-likelihood EM steps."""
    theta = target.pack(initial_parameters)[None]
    for _ in range(EM_ITERATION_COUNT):
        _, theta = run_em_step(target, theta, np.zeros(target.size))
    return target.unpack(theta[0])


def benchmark_em(arguments: argparse.Namespace) -> Table:
    """Yield the time of one EM iteration and the final log likelihood, against hmmlearn."""
    yield [
        "Corpus",
        "Ours (µs)",
        "In `vh.fit`",
        "hmmlearn",
        "Times faster",
        "Our log likelihood",
        "hmmlearn's",
    ]
    for corpus_name in arguments.corpora:
        model = vh.HMM(read_corpus(arguments.data, corpus_name))
        initial_parameters = model.draw_prior(0)
        run_kernel = partial(run_em, Target(model), initial_parameters)
        estimate = run_kernel()
        kernel_seconds = measure_median_seconds(run_kernel, 9) / EM_ITERATION_COUNT
        peer_estimate, peer_seconds = run_hmmlearn_em(model, initial_parameters, EM_ITERATION_COUNT)
        peer_seconds /= EM_ITERATION_COUNT
        # The fixed overhead of `vh.fit` is amortised over 100 iterations.
        fit_seconds = (
            measure_median_seconds(partial(vh.fit, model, "em", iterations=100, restarts=1), 5) / 100
        )
        yield [
            corpus_name,
            *(f"{seconds * 1e6:,.0f}" for seconds in (kernel_seconds, fit_seconds, peer_seconds)),
            f"{peer_seconds / fit_seconds:,.0f}",
            *(f"{model.log_likelihood(parameters):.4f}" for parameters in (estimate, peer_estimate)),
        ]


def benchmark_count_scaling(arguments: argparse.Namespace) -> Table:
    """Yield the time and memory of `vh.fit` on token counts, and on those counts multiplied by 100."""
    yield ["Model", "Corpus", "Scheme", "Seconds", "Hundredfold", "Ratio", "MB", "Hundredfold", "Ratio"]
    corpus_name = arguments.corpora[0]
    corpus = read_corpus(arguments.data, corpus_name, count="tokens")
    for model_name in arguments.models:
        models = [
            MODEL_CLASSES[model_name](replace(corpus, counts=corpus.counts * factor)) for factor in (1, 100)
        ]
        for scheme in "auto", "blocked-gibbs" if model_name == "mixture" else "forward-backward":
            fits = [partial(vh.fit, model, scheme) for model in models]
            megabytes = list(map(measure_max_megabytes, fits))
            seconds = [measure_median_seconds(fit, 5 if scheme == "auto" else 1) for fit in fits]
            cells = [
                f"{value:.3g}"
                for base, scaled in (seconds, megabytes)
                for value in (base, scaled, scaled / base)
            ]
            yield [model_name, corpus_name, f"`{scheme}`", *cells]


def measure_median_seconds(function: Callable[[], Any], repeat_count: int) -> float:
    """Return the median wall-clock time of `repeat_count` calls."""
    return statistics.median(time_call(function)[1] for _ in range(repeat_count))


def read_corpus(data_directory: Path, name: str, **options: Any) -> vh.Corpus:
    """Read `corpora/NAME.tsv`, whose name starts with its language code."""
    return vh.read(data_directory / "corpora" / f"{name}.tsv", language=name[:3], **options)


def describe_machine() -> str:
    """Return the processor model and the versions of Python and the numerical packages."""
    packages = ", ".join(f"{name} {version(name)}" for name in ("numba", "numpy", "jax", "blackjax", "pymc"))
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    processor = next(
        (line.partition(": ")[2] for line in lines if "model name" in line), platform.processor()
    )
    return f"{os.cpu_count()} cores of {processor}; Python {platform.python_version()}, {packages}."


TABLES = {
    "draws": (benchmark_samplers, "Effective draws a second (ESS / milliseconds)"),
    "em": (
        benchmark_em,
        "One EM iteration of the two-state HMM from one start, and the log likelihood after ten",
    ),
    "counts": (
        benchmark_count_scaling,
        "`vh.fit` on tokens, and with each count a hundredfold: seconds, and peak memory that Python traces",
    ),
}


def main() -> None:
    parser = create_parser(__doc__)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    parser.add_argument("--corpora", nargs="+", metavar="NAME", default=DEFAULT_CORPORA)
    parser.add_argument("--sizes", nargs="+", type=int, default=DEFAULT_WORD_COUNTS, help="words per sample")
    parser.add_argument("--models", nargs="+", choices=MODEL_CLASSES, default=list(MODEL_CLASSES))
    parser.add_argument("--states", nargs="+", type=int, default=[2])
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--write", action="store_true", help="overwrite docs/benchmarks/sampling.md")
    arguments = parser.parse_args()
    if not (arguments.data / "corpora").is_dir():
        parser.error(f"{arguments.data / 'corpora'} is not a directory. Pass its parent as --data.")

    for scheme in "auto", "hmc", "blocked-gibbs":  # loads the compiled kernels
        vh.fit(vh.Mixture(vh.read("finnish")), scheme)
    report_lines = []

    def emit_lines(*lines: str) -> None:
        report_lines.extend(lines)
        print(*lines, sep="\n", flush=True)

    command = shlex.join(["scripts/benchmark", "sampling", *sys.argv[1:]])
    emit_lines("# Sampling benchmark", "", f"Written by `{command}`, on {describe_machine()}")
    emit_lines("[Performance](../performance.md) gives the method.")
    for name in arguments.tables:
        generate_rows, title = TABLES[name]
        emit_lines("", f"## {title}", "")
        for index, row in enumerate(generate_rows(arguments)):
            emit_lines(f"| {' | '.join(row)} |")
            if index == 0:
                emit_lines("|---" * len(row) + "|")
    if arguments.write:
        REPORT_PATH.write_text("\n".join(report_lines) + "\n", "utf-8")


if __name__ == "__main__":
    main()
