"""The groups that ArviZ needs beyond a posterior. See `Model.extend`."""

import json
import warnings
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.vowel_pairs import find_vowel_pairs
from vharmony.errors import InputError
from vharmony.models.base import BaseModel
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Integers

MAX_POINTWISE_VALUE_COUNT = 50_000_000
"""Words × draws. ArviZ's LOO holds several arrays of that size."""
PRIOR_DRAW_COUNT = 1000
LOG_PRIOR_JITTER = 1e-10
"""ArviZ's power scaling fails on a constant log prior, such as that of a flat prior."""
SAMPLE_DIMS = ("chain", "draw")
STATISTIC_DIMS: dict[str, tuple[str, ...]] = {"vowels": ("word",), "pairs": ("pair",)}
"""These are defined for any word, whatever its pattern, so a true model's replicates resemble the data."""


def extend_fit(model: Any, tree: xr.DataTree, rng: np.random.Generator) -> xr.DataTree:
    """Implement `Model.extend`."""
    check_fit(model, tree)
    corpus = model.corpus
    sample_coords = {dim: tree["posterior"].dataset[dim].values for dim in SAMPLE_DIMS}
    draw_count = len(sample_coords["chain"]) * len(sample_coords["draw"])
    word_count = int(corpus.counts.sum())
    if word_count * draw_count > MAX_POINTWISE_VALUE_COUNT:
        raise InputError(
            f"{word_count:,} words × {draw_count:,} draws exceed the limit of {MAX_POINTWISE_VALUE_COUNT:,} "
            "values. For cross-validation use vharmony.study.loo and vharmony.study.compare, which work on "
            "vowel patterns. Otherwise thin the fit: "
            "tree.isel(draw=slice(0, None, 10), missing_dims='ignore')."
        )
    coords = model.coords | {"pair": [f"{a} {b}" for a in corpus.names for b in corpus.names]}
    if len(corpus.words) == word_count:
        word_patterns = corpus.word_patterns
        coords["word"] = list(corpus.words)
    else:
        word_patterns = np.repeat(np.arange(len(corpus.counts)), corpus.counts)
        coords["word"] = np.arange(word_count)

    def build_group(
        dims: dict[str, tuple[str, ...]], rows: Iterable[Sequence[Any]], leading_coords: dict[str, Any]
    ) -> xr.Dataset:
        """Return a group from one row for each draw, which holds an array for each variable of `dims`."""
        leading_shape = tuple(map(len, leading_coords.values()))
        arrays = map(np.array, zip(*rows, strict=True))
        variables = {
            name: ((*leading_coords, *dims[name]), array.reshape(leading_shape + array.shape[1:]))
            for name, array in zip(dims, arrays, strict=True)
        }
        return xr.Dataset(
            variables, leading_coords | {dim: coords[dim] for name in dims for dim in dims[name]}
        )

    def compute_log_priors(draw: Parameters) -> list[np.ndarray]:
        return [
            prior.log_density(draw[name], draw) + LOG_PRIOR_JITTER * rng.random()
            for name, prior in model.variables.items()
        ]

    draws = list(model.iter_draws(tree))
    tree = tree.copy()
    prior_draws = (list(model.draw_prior(rng).values()) for _ in range(PRIOR_DRAW_COUNT))
    tree["prior"] = build_group(model.dims, prior_draws, {"chain": [0], "draw": np.arange(PRIOR_DRAW_COUNT)})
    batch_dims = {
        name: prior.dims[:-1] if prior.distribution == "Dirichlet" else prior.dims
        for name, prior in model.variables.items()
    }
    tree["log_prior"] = build_group(batch_dims, map(compute_log_priors, draws), sample_coords)
    pointwise = ([model.log_probabilities(draw)[word_patterns]] for draw in draws)
    tree["log_likelihood"] = build_group({"vowels": ("word",)}, pointwise, sample_coords)

    word_lengths = model.tiers.lengths[word_patterns]
    lengths, block_sizes = np.unique(word_lengths, return_counts=True)
    length_order = np.argsort(word_lengths, kind="stable")
    word_indices = np.argsort(length_order)
    sorted_lengths = word_lengths[length_order]

    def compute_statistics(blocks: list[Integers]) -> list[np.ndarray]:
        """Return each word's number of distinct vowels, and the counts of adjacent vowels."""
        change_counts = [np.count_nonzero(np.diff(np.sort(words)), axis=1) for words in blocks]
        distinct_counts = 1 + np.concatenate(change_counts)[word_indices].astype(np.int16)
        pairs = find_vowel_pairs(np.concatenate(blocks, axis=None), sorted_lengths)
        return [distinct_counts, pairs.to_counts(len(corpus.names)).ravel()]

    observed_blocks = [
        np.array([corpus.patterns[pattern] for pattern in block])
        for block in np.split(word_patterns[length_order], block_sizes.cumsum()[:-1])
    ]
    observed = build_group(STATISTIC_DIMS, [compute_statistics(observed_blocks)], {})
    # ArviZ's plots expect a replicate of every observed variable, so the counts move to constant_data.
    if "counts" in tree["observed_data"]:
        constants = tree["constant_data"].to_dataset() if "constant_data" in tree else xr.Dataset()
        tree["constant_data"] = constants.assign(counts=tree["observed_data"].dataset["counts"])
    tree["observed_data"] = observed.assign_attrs(tree["observed_data"].attrs)
    try:
        replicates = [
            compute_statistics(model.draw_blocks(draw, lengths, block_sizes, rng)) for draw in draws
        ]
        tree["posterior_predictive"] = build_group(STATISTIC_DIMS, replicates, sample_coords)
    except InputError as error:
        warnings.warn(f"There is no posterior_predictive group. {error}", stacklevel=3)
    return tree


def check_fit(model: BaseModel, tree: xr.DataTree) -> None:
    """Raise InputError if `tree` is a fit of another model, or of other observations."""
    name = json.loads(tree.attrs.get("model", "{}")).get("name", model.name)
    expected = model.observation_labels, model.observation_counts.tolist()
    if get_observed_patterns(tree) != expected or name != model.name:
        raise InputError(f"This is not a fit of {model!r}. Use the model that was fitted.")


def get_observed_patterns(tree: xr.DataTree) -> tuple[list[str], list[int]]:
    """Return the labels and the counts of the observed patterns in a fit or a PyMC trace."""
    groups = tree.children if isinstance(tree, xr.DataTree) else {}
    for name in ("observed_data", "constant_data"):
        if "counts" in groups.get(name, ()):
            counts = groups[name].dataset["counts"]
            is_observed = counts.data > 0
            return counts["pattern"].data[is_observed].tolist(), counts.data[is_observed].tolist()
    raise InputError("This posterior does not hold its corpus: it has no counts in observed_data.")
