"""The table of built-in inference schemes.

A scheme is a function `(job: Job, **options) -> Draws` with a row in `SCHEME_TABLE`. Its module is imported
on first use, so that one scheme's libraries do not slow down another.
"""

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any

from vharmony.errors import InputError

if TYPE_CHECKING:
    from vharmony.inference.job import Draws

TRIE_KERNELS = "mixture", "hmm"
CONTINUOUS = ("any Model with no discrete variable",)
ANY = ("any Model or pymc.Model",)

SCHEME_TABLE: list[tuple[str, tuple[str, ...], str]] = [
    # The name, the values of `Model.kernel` that it serves, and the function. The first match is used.
    ("auto", TRIE_KERNELS, "schemes.auto:sample_auto"),
    ("auto", ("harmony",), "harmony.kernel:sample_grammars"),
    ("grammars", ("harmony",), "harmony.kernel:sample_grammars"),
    ("auto", ("regression",), "regression.kernel:sample_regression"),
    ("auto", CONTINUOUS, "schemes.with_jax:sample_auto"),
    ("auto", ANY, "schemes.with_pymc:sample_auto"),
    ("collapsed-gibbs", ("mixture",), "schemes.gibbs:sample_collapsed"),
    ("blocked-gibbs", ("mixture",), "schemes.gibbs:sample_forward_backward"),
    ("forward-backward", ("hmm",), "schemes.gibbs:sample_forward_backward"),
    ("independence", TRIE_KERNELS, "schemes.auto:sample_independence"),
    ("hmc", TRIE_KERNELS, "schemes.auto:sample_hmc"),
    ("tempering", TRIE_KERNELS, "schemes.auto:sample_tempering"),
    ("nuts", CONTINUOUS, "schemes.with_jax:sample_nuts"),
    ("nuts", ANY, "schemes.with_pymc:sample_nuts"),
    ("smc", CONTINUOUS, "schemes.with_jax:sample_smc"),
    ("smc", ANY, "schemes.with_pymc:sample_smc"),
    ("advi", CONTINUOUS, "schemes.with_jax:fit_advi"),
    ("advi", ANY, "schemes.with_pymc:fit_advi"),
    ("laplace", TRIE_KERNELS, "schemes.approximations:fit_laplace"),
    ("em", TRIE_KERNELS, "schemes.approximations:find_maximum"),
]
SCHEMES = list(dict.fromkeys(name for name, _, _ in SCHEME_TABLE))


def list_schemes(model: Any) -> list[str]:
    """Return the names of the schemes that serve `model`, which may also be the name of a kernel."""
    return list(_find_functions(model))


def load_scheme(name: str, model: Any) -> "Callable[..., Draws]":
    """Import and return the function of the scheme `name` for `model`."""
    functions = _find_functions(model)
    if name not in functions:
        model_name = model if isinstance(model, str) else model.name or "PyMC model"
        reason = ", which is compiled for another likelihood or prior" if name in SCHEMES else ""
        raise InputError(
            f"The {model_name} has no scheme {name!r}{reason}. Choose from: {', '.join(functions)}."
        )
    module, function = functions[name].split(":")
    return getattr(import_module(f"vharmony.inference.{module}"), function)


def _find_functions(model: Any) -> dict[str, str]:
    """Return the location of the function of each scheme that serves `model`."""
    from vharmony.inference.target import find_kernel_name

    kernel = model if isinstance(model, str) else find_kernel_name(model)
    is_continuous = getattr(model, "is_continuous", kernel in TRIE_KERNELS)
    functions: dict[str, str] = {}
    for name, kernels, function in SCHEME_TABLE:
        if kernel in kernels or kernels is ANY or (kernels is CONTINUOUS and is_continuous):
            functions.setdefault(name, function)
    return functions
