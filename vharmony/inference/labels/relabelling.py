"""Undoing label switching in a DataTree."""

import json
import warnings
from dataclasses import asdict
from typing import Any

import numpy as np
import xarray as xr

from vharmony.errors import InputError
from vharmony.inference.labels.alignment import (
    align_chains,
    compute_aligned_mean,
    iterate_matching,
    sort_states,
)
from vharmony.inference.labels.chain_groups import ChainGroup, describe_groups, group_chains
from vharmony.inference.labels.dimensions import (
    canonicalise_dims,
    find_state_variables,
    get_posterior,
    map_canonical_dims,
    strip_prefix,
)
from vharmony.inference.layout import Layout
from vharmony.inference.target import Target
from vharmony.inference.trees import (
    SAMPLE_DIMS,
    get_concentrations,
    get_constants,
    get_layout,
    get_vowels,
    is_built_in,
    restore_model,
)
from vharmony.models.base import BaseModel
from vharmony.models.latent import LatentStateModel
from vharmony.models.model import Model
from vharmony.models.symmetry import STATE_DIMS, find_exchangeable_states, rank_vowels
from vharmony.models.tiers import Floats, Integers, Tiers

METHODS = ("pivot", "stephens", "ecr")
MAX_ALLOCATED_TOKEN_COUNT = 600
"""Stephens' method and ECR use the most frequent patterns, up to this many vowels in total."""


def relabel(
    tree: xr.DataTree, method: str = "pivot", *, name: str = "", model: Model | None = None
) -> xr.DataTree:
    """Undo label switching, so that each state means the same in every draw of every chain.

    Only states that are exchangeable under the prior are permuted.

    Parameters
    ----------
    tree : xarray.DataTree
        A trace with hidden states.
    method : {"pivot", "stephens", "ecr"}
        "pivot" matches the states' parameters. "stephens" matches each vowel's state probabilities, and
        "ecr" its most probable state; these two need the corpus in `observed_data`.
    name : str
        Selects the model that had this `name` in `to_pymc`. By default every model is relabelled.
    model : Model, optional
        The fitted model, which "stephens" and "ecr" need if it is of your own class.

    Returns
    -------
    xarray.DataTree
        A copy with every variable that has a state dimension permuted. `sample_stats["permutation"]` holds
        the original index of each state, and `attrs["modes"]` the chains and log density of each mode, as
        JSON.

    Warns
    -----
    UserWarning
        If the chains are in different modes.

    References
    ----------
    Marin, Mengersen & Robert (2005); Stephens (2000); Papastamoulis & Iliopoulos (2010).
    """
    if method not in METHODS:
        raise InputError(f"There is no relabelling method {method!r}. Choose from: {', '.join(METHODS)}.")
    prefixes = _find_prefixes(get_posterior(tree), name)
    if not prefixes:
        raise InputError('The posterior has no states: no variable has a dimension named "state".')
    result = canonicalise_dims(tree) if "" in prefixes else tree
    skipped_count = 0
    for prefix in prefixes:
        subtree = canonicalise_dims(tree, prefix)
        posterior = subtree["posterior"].dataset
        layout = get_layout(posterior, find_state_variables(posterior))
        layout.kinds = _find_recorded_kinds(subtree, layout)
        if layout.states == len(set(layout.kinds)) > 1:
            skipped_count += 1
            continue
        theta = layout.pack(posterior)
        if np.isnan(theta).any() or (is_built_in(subtree) and theta.min() < 0):
            raise InputError("The posterior holds probabilities that are negative or missing.")
        ranks = _get_vowel_ranks(subtree)
        orders = align_chains(layout, theta, ranks)
        if method != "pivot":
            pivot_orders = orders.reshape(-1, layout.states)
            matched = _match_allocations(restore_model(subtree, model), subtree, layout, pivot_orders, method)
            orders = sort_states(layout, theta.reshape(-1, layout.size), matched, ranks).reshape(orders.shape)

        result = permute_tree(result, orders, prefix)
        groups = _group_chains_by_mode(subtree, layout.permute_states(theta, orders))
        result.attrs[f"{prefix}modes"] = json.dumps(list(map(asdict, groups)))
        if len(groups) > 1:
            warnings.warn(prefix.replace("::", ": ") + describe_groups(groups), stacklevel=2)
    if skipped_count == len(prefixes):
        raise InputError(
            "The prior differs by state, so the states are not exchangeable and need no relabelling."
        )
    return result


def align_tree(tree: xr.DataTree, model: Any) -> xr.DataTree:
    """Return the trace of a vharmony or PyMC `model`, with the states aligned that are exchangeable in it."""
    posterior = tree["posterior"].dataset
    if isinstance(model, BaseModel):
        if not isinstance(model, Model) or "state" not in model.coords:
            return tree
        layout = Layout.from_model(model)
        return permute_tree(
            tree, align_chains(layout, layout.pack(posterior), rank_vowels(model.corpus.vowels))
        )
    from pymc.model.transform.conditioning import remove_value_transforms

    prefixes = _find_prefixes(posterior, "")
    if not prefixes or any("ordered" in value.name for value in model.value_vars):
        return tree
    log_density = remove_value_transforms(model).compile_logp(mode="FAST_COMPILE")
    free_names = [variable.name for variable in model.free_RVs]
    points = [{name: posterior[name].values[-1, draw] for name in free_names} for draw in (0, -1)]
    for prefix in prefixes:
        subtree = canonicalise_dims(tree, prefix)
        variables = find_state_variables(posterior, prefix)
        canonical = map_canonical_dims(posterior, variables, prefix)
        dims = {name: [canonical.get(dim, "") for dim in posterior[name].dims[2:]] for name in free_names}
        layout = get_layout(subtree["posterior"].dataset, variables)
        layout.kinds = find_exchangeable_states(log_density, points, dims, layout.states)
        orders = align_chains(layout, layout.pack(subtree["posterior"]), _get_vowel_ranks(subtree))
        tree = permute_tree(tree, orders, prefix)
    return tree


def permute_tree(tree: xr.DataTree, orders: Integers, prefix: str = "") -> xr.DataTree:
    """Return a copy with the states permuted by `orders` [chain, draw, k], and with that recorded."""
    tree = tree.copy()
    posterior = tree["posterior"].to_dataset()
    canonical = map_canonical_dims(posterior, find_state_variables(posterior, prefix), prefix)
    state_dims = [dim for dim in canonical if canonical[dim] in STATE_DIMS]
    stats = tree["sample_stats"].to_dataset() if "sample_stats" in tree else xr.Dataset()
    if prefix + "permutation" not in stats:
        identity = np.broadcast_to(np.arange(orders.shape[-1]), orders.shape)
        stats[prefix + "permutation"] = (*SAMPLE_DIMS, state_dims[0]), identity
        tree["sample_stats"] = stats.assign_coords({dim: posterior[dim] for dim in SAMPLE_DIMS})
    for name, group in tree.children.items():
        has_same_draws = tuple(map(group.sizes.get, SAMPLE_DIMS)) == orders.shape[:2]
        if not has_same_draws or name.startswith(("prior", "warmup")):
            continue
        for key, array in list(group.data_vars.items()):
            values = array.variable
            for dim in state_dims:
                if {*SAMPLE_DIMS, dim} <= set(values.dims):
                    values = values.isel({dim: xr.Variable((*SAMPLE_DIMS, dim), orders)})
            group[str(key)] = values.transpose(*array.dims)
    return tree


def _find_prefixes(posterior: xr.Dataset, name: str) -> list[str]:
    """Return the variable prefixes of the models with states that are called `name`, or of all of them."""
    candidates = dict.fromkeys(str(key).removesuffix(strip_prefix(key)) for key in posterior.data_vars)
    prefixes = [prefix for prefix in candidates if find_state_variables(posterior, prefix)]
    if not name:
        return prefixes
    if matches := [prefix for prefix in prefixes if f"::{prefix}".endswith(f"::{name}::")]:
        return matches
    names = ", ".join(prefix.removesuffix("::") for prefix in prefixes if prefix)
    raise InputError(f"The trace holds no model named {name!r}. Its names: {names or 'none'}.")


def _get_vowel_ranks(tree: xr.DataTree) -> Integers | None:
    """Return the vowels' ranks, which a PyMC trace records instead of their features."""
    if "emissions" not in tree["posterior"]:
        return None
    ranks = get_constants(tree).get("vowel_rank")
    return rank_vowels(get_vowels(tree)) if ranks is None else ranks.data


def _find_recorded_kinds(tree: xr.DataTree, layout: Layout) -> Integers:
    """Return the states' kinds by the constants in `tree`, and warn if random concentrations differ."""
    posterior = tree["posterior"].dataset
    constants = get_concentrations(tree, layout)
    prior_kinds = layout.find_kinds(layout.pack(constants))
    last_draw = {
        name: posterior[f"{name}_prior"][0, -1] for name in layout.dims if f"{name}_prior" in posterior
    }
    if np.any(layout.find_kinds(layout.pack(constants | last_draw)) != prior_kinds):
        warnings.warn(
            "The concentrations are random and differ by state. Relabelling is valid only if their "
            "hyperprior is exchangeable in the states; if not, use the raw trace.",
            stacklevel=3,
        )
    keys = np.c_[prior_kinds, get_constants(tree).get("state_kind", np.zeros(layout.states))]
    return np.all(keys == keys[:, None], axis=-1).argmax(axis=1)


def _match_allocations(
    model: Model, tree: xr.DataTree, layout: Layout, orders: Integers, method: str
) -> Integers:
    """Return [draw, k]: the orders by Stephens' method or ECR, starting from `orders`."""
    if not (isinstance(model, LatentStateModel) and model.matches_likelihood("responsibilities")):
        raise InputError(f"The method {method} needs the model to override `responsibilities`. Use pivot.")
    corpus = model.corpus
    patterns = np.argsort(-corpus.counts, kind="stable")
    patterns = patterns[: max(1, np.sum(model.tiers.lengths[patterns].cumsum() <= MAX_ALLOCATED_TOKEN_COUNT))]
    tiers = Tiers.from_patterns([corpus.patterns[index] for index in patterns])
    weights = corpus.counts[patterns][tiers.owners]
    responsibilities = np.array([model.responsibilities(draw, tiers).T for draw in model.iter_draws(tree)])

    def to_one_hot(probabilities: Floats) -> Floats:
        return (probabilities == probabilities.max(axis=-2, keepdims=True)).astype(float)

    def make_pivot(mean: Floats) -> Floats:
        mean = mean[:, : len(weights)]
        # The scores stay within ±1, so that the kind features dominate them.
        scores = to_one_hot(mean) if method == "ecr" else np.log(mean + 1e-300) / 700
        return layout.append_kind_features(scores * weights / weights.sum())

    features = layout.append_kind_features(
        to_one_hot(responsibilities) if method == "ecr" else responsibilities
    )
    return iterate_matching(features, make_pivot(compute_aligned_mean(features, orders)), make_pivot)


def _group_chains_by_mode(tree: xr.DataTree, theta: Floats) -> tuple[ChainGroup, ...]:
    """Group the chains, with densities from the model if `tree` holds its corpus, or else from `lp`."""
    log_densities = None
    if is_built_in(tree) and "observed_data" in tree and "counts" in tree["observed_data"]:
        sample = theta[:, :: max(1, theta.shape[1] // 50)]
        log_densities = np.mean(list(map(Target(restore_model(tree)).log_density, sample)), axis=1)
    elif "sample_stats" in tree and "lp" in tree["sample_stats"]:
        log_densities = tree["sample_stats"]["lp"].mean("draw").data
    return group_chains(theta, log_densities)
