"""Conversion between models and arrays on one side, and the DataTrees that ArviZ reads on the other."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.inference.layout import Layout
from vharmony.models.base import VALUES_ATTRIBUTE, BaseModel
from vharmony.models.extension import SAMPLE_DIMS as SAMPLE_DIMS
from vharmony.models.extension import check_fit, get_observed_patterns
from vharmony.models.latent import LatentStateModel
from vharmony.models.model import Model
from vharmony.models.registry import BUILT_IN_MODELS, LATENT_STATE_MODELS
from vharmony.models.tiers import Floats
from vharmony.text import sanitise_text


def build_tree(
    model: BaseModel,
    posterior: Mapping[str, np.ndarray],
    stats: Mapping[str, np.ndarray],
    trace: xr.DataTree | None = None,
) -> xr.DataTree:
    """Return the tree of a fit, from arrays [chain, draw, ...] and any `trace` that they were read from.

    The observations and the prior go to the groups in which a trace of the PyMC declaration has them.
    """
    dims = {"permutation": ("state",), **model.derived_dims, **model.dims}
    groups = {name: node.to_dataset() for name, node in trace.children.items()} if trace else {}
    variables: dict[str, dict[str, Any]] = {}
    for group, arrays in {"posterior": posterior, "sample_stats": stats}.items():
        variables[group] = {
            name: ((*SAMPLE_DIMS, *dims.get(name, ())), array)
            for name, array in arrays.items()
            if name not in groups.get(group, ()) or name in model.derived_dims
        }
    prior = model.prior if isinstance(model, LatentStateModel) else {}
    variables["observed_data"] = {"counts": (("pattern",), model.observation_counts)}
    variables["constant_data"] = {f"{name}_prior": (dims[name], alpha) for name, alpha in prior.items()}
    if "state" in model.coords and model.is_user_defined:
        variables["constant_data"]["state_kind"] = ("state",), model.state_kinds

    chain_count, draw_count = posterior[next(iter(model.dims))].shape[:2]
    coords = {dim: np.array(labels) for dim, labels in model.coords.items()}
    coords["pattern"] = np.array(model.observation_labels, dtype=object)
    coords["chain"] = np.arange(chain_count)
    coords["draw"] = np.arange(draw_count)
    indexes = xr.Dataset(coords=coords)  # so that each index is built once
    for group, group_variables in variables.items():
        if group in groups and group in ("posterior", "sample_stats"):
            dataset = groups[group].assign(group_variables)
            groups[group] = dataset.assign_coords(
                {dim: coords[dim] for dim in model.coords if dim in dataset.dims}
            )
        else:
            group_dims = dict.fromkeys(dim for names, _ in group_variables.values() for dim in names)
            groups[group] = xr.Dataset(group_variables, indexes[list(group_dims)].coords)
    if isinstance(model, Model):
        groups["observed_data"].attrs = {
            "name": sanitise_text(model.corpus.name),
            "options": json.dumps(sanitise_text(dict(model.corpus.options)), ensure_ascii=False),
            "vowels": json.dumps([vars(vowel) for vowel in model.corpus.vowels], ensure_ascii=False),
        }
    tree = xr.DataTree(children={name: xr.DataTree(group) for name, group in groups.items()})
    add_value_labels(tree, model.value_labels)
    return tree


def add_value_labels(tree: xr.DataTree, value_labels: Mapping[str, list[str]]) -> None:
    """Record `value_labels` on the posterior's categorical variables, unless they have labels already."""
    for name, labels in value_labels.items():
        tree["posterior"].variables[name].attrs.setdefault(VALUES_ATTRIBUTE, json.dumps(labels))


def describe_model(model: Any) -> str:
    """Return the JSON that a fit records about its model. A user's class is named, but never imported."""

    def to_json_value(value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): to_json_value(item) for key, item in value.items()}
        if isinstance(value, list | tuple | set | frozenset):
            return list(map(to_json_value, value))
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        return value if isinstance(value, str | int | float | None) else f"<{type(value).__name__}>"

    record = {
        "name": model.name or "PyMC model",
        "built_in": type(model) in BUILT_IN_MODELS,
        "options": to_json_value(model.options) if isinstance(model, Model) else {},
    }
    return json.dumps(sanitise_text(record), ensure_ascii=False)


def restore_model(tree: xr.DataTree, model: BaseModel | None = None) -> Any:
    """Return the model that a fit came from, with its vowel patterns but not its words.

    Only a built-in model can be rebuilt. Any other must be passed as `model`, and is checked against the fit.
    """
    patterns, counts = get_observed_patterns(tree)
    if model is not None:
        if not isinstance(model, BaseModel):
            raise InputError(f"model must be the vharmony.Model that was fitted, not {type(model).__name__}.")
        check_fit(model, tree)
        return model
    record = json.loads(tree.attrs.get("model", "{}"))
    if not is_built_in(tree):
        raise InputError(f"A fit cannot rebuild {record.get('name', 'your own model')}. Pass it as `model`.")
    vowels = get_vowels(tree)
    index_of = {vowel.name: index for index, vowel in enumerate(vowels)}
    attributes = tree["observed_data"].attrs
    corpus = Corpus.from_patterns(
        vowels,
        [[index_of[name] for name in pattern.split(" ")] for pattern in patterns],
        counts,
        name=attributes.get("name", "corpus"),
        options=json.loads(attributes.get("options", "{}")),
    )
    if record and record["name"] not in LATENT_STATE_MODELS:
        return next(cls for cls in BUILT_IN_MODELS if cls.name == record["name"])(corpus, **record["options"])
    posterior = tree["posterior"].dataset
    layout = get_layout(posterior, find_latent_dims(posterior))
    model_class = next(cls for cls in LATENT_STATE_MODELS.values() if cls.dirichlet_dims == layout.dims)
    return model_class(corpus, layout.states, prior=get_concentrations(tree, layout))


def is_built_in(tree: xr.DataTree) -> bool:
    """Return whether the fit is of a built-in model. If it does not name its model, the variables decide."""
    if "model" in tree.attrs:
        return json.loads(tree.attrs["model"])["built_in"]
    return "state_kind" not in get_constants(tree) and bool(find_latent_dims(tree["posterior"].dataset))


def find_latent_dims(posterior: xr.Dataset, prefix: str = "") -> Mapping[str, tuple[str, ...]]:
    """Return the `dirichlet_dims` of the mixture or the HMM whose variables `posterior` has, or {}."""
    for model_class in LATENT_STATE_MODELS.values():
        dims = model_class.dirichlet_dims
        if all(np.ndim(posterior.variables.get(prefix + name, 0)) == 2 + len(dims[name]) for name in dims):
            return dims
    return {}


def get_layout(posterior: xr.Dataset, names: Iterable[str]) -> Layout:
    """Return the layout of the variables `names` of `posterior`."""
    arrays = {name: posterior.variables[name] for name in names}
    dims = {name: tuple(map(str, array.dims[2:])) for name, array in arrays.items()}
    return Layout(dims, {name: array.shape[2:] for name, array in arrays.items()})


def get_constants(tree: xr.DataTree) -> Mapping[Any, Any]:
    """Return the group `constant_data`, or an empty mapping."""
    return tree["constant_data"].dataset if "constant_data" in tree else {}


def get_vowels(tree: xr.DataTree) -> list[Vowel]:
    """Return the recorded vowels, or else featureless vowels named by the coordinates of `emissions`."""
    if "observed_data" in tree and "vowels" in tree["observed_data"].attrs:
        return [Vowel(**fields) for fields in json.loads(tree["observed_data"].attrs["vowels"])]
    emissions = tree["posterior"].dataset["emissions"]
    return [Vowel(str(name)) for name in emissions[emissions.dims[-1]].values]


def get_concentrations(tree: xr.DataTree, layout: Layout) -> dict[str, Floats]:
    """Return the recorded concentrations. Those that were random variables are not recorded, and are 1."""
    constants = get_constants(tree)
    return {
        name: np.asarray(constants.get(f"{name}_prior", np.ones(shape)))
        for name, shape in layout.shapes.items()
    }
