"""The Gibbs kernels as PyMC steps.

A step runs no JAX and starts no thread, so it survives the fork that `pm.sample` makes by default.
"""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pymc as pm
from pymc.distributions.transforms import SimplexTransform
from pymc.step_methods.compound import BlockedStep
from pytensor.graph.traversal import ancestors

from vharmony.errors import InputError
from vharmony.inference.driver import SAMPLING
from vharmony.inference.job import Job, check_start
from vharmony.inference.labels.alignment import align_chains
from vharmony.inference.modes.search import Modes, find_modes
from vharmony.inference.schemes.gibbs import CollapsedKernel, ForwardBackwardKernel, GibbsKernel
from vharmony.inference.target import Target, find_kernel_name
from vharmony.models.latent import LatentStateModel
from vharmony.models.registry import LATENT_STATE_MODELS
from vharmony.models.symmetry import rank_vowels
from vharmony.models.tiers import Floats

type Point = dict[str, np.ndarray]


class GibbsStep(BlockedStep):
    """A step that updates the variables of one vharmony model, and leaves any others to other steps."""

    kernel_class: ClassVar[type[GibbsKernel]]
    model_names: ClassVar[tuple[str, ...]]
    """The models that it can sample, the preferred one first."""
    default_blocked = True
    stats_dtypes_shapes: ClassVar[dict[str, Any]] = {"log_likelihood": (float, [])}

    def __new__(
        cls, vars: Sequence[Any] | None = None, *, model: pm.Model | None = None, **options: Any
    ) -> Any:
        model = pm.modelcontext(model)
        _, variables = _find_submodel(model, vars, cls)
        return super().__new__(cls, list(variables.values()), model=model, **options)

    def __init__(
        self,
        vars: Sequence[Any] | None = None,
        *,
        model: pm.Model | None = None,
        start: str = "modes",
        **options: Any,
    ) -> None:
        check_start(start, ("modes", "point"))
        model = pm.modelcontext(model)
        counts, variables_by_name = _find_submodel(model, vars, type(self))
        variables = list(variables_by_name.values())
        _check_conditional(model, counts, variables)
        self.vars = [model.rvs_to_values[variable] for variable in variables]
        self.is_transformed = [model.rvs_to_transforms[variable] is not None for variable in variables]
        self.start = start
        self.submodel: LatentStateModel = counts.tag.vharmony
        alphas = model.replace_rvs_by_values([rv.owner.op.dist_params(rv.owner)[0] for rv in variables])
        self.compute_concentrations = model.compile_fn(
            alphas, inputs=model.value_vars, on_unused_input="ignore"
        )
        self.input_names = [value.name for value in model.value_vars]
        self.setup_chain(np.random.default_rng(options.get("rng")), 0, 0)

    def setup_chain(self, rng: Any, tune: int, draws: int) -> None:
        """Reset the state, which sequential chains would otherwise share."""
        super().setup_chain(rng, tune, draws)
        self.kernel = self.kernel_class(Job(self.submodel, chains=1, draws=draws, rng=self.rng))
        self.target = self.kernel.job.target
        self.last_values: list[np.ndarray] | None = None

    def step(self, point: Point) -> tuple[Point, list[dict[str, Any]]]:
        """Return `point` after one sweep under its current concentrations, and the log likelihood."""
        alphas = self.compute_concentrations({name: point[name] for name in self.input_names})
        prior = dict(zip(self.target.dims, alphas, strict=True))
        values = [point[value.name] for value in self.vars]
        if self.last_values is None and self.start == "modes":
            self.state = self.kernel.init_chain(self._draw_near_mode(prior), self.rng)
        elif self.last_values is None or not all(map(np.array_equal, values, self.last_values)):
            self.state = self.kernel.init_chain(self._to_theta(values), self.rng)
        self.state, trace = self.kernel.step(self.state._replace(prior=self.target.pack(prior)), 1, SAMPLING)
        theta = trace["theta"][0]
        self.last_values = self._to_values(theta[0])
        updates = {value.name: array for value, array in zip(self.vars, self.last_values, strict=True)}
        return point | updates, [{"log_likelihood": self.target.log_likelihood(theta)[0]}]

    def find_modes_under(self, prior: Mapping[str, Any], rng: np.random.Generator) -> Modes:
        """Return the modes of the submodel under the concentrations `prior`."""
        model_class = LATENT_STATE_MODELS[str(self.submodel.kernel)]
        return find_modes(Target(model_class(self.submodel.corpus, self.submodel.states, prior=prior)), rng)

    def _draw_near_mode(self, prior: dict[str, Floats]) -> Floats:
        """Return a starting theta. Its states are sorted, so that the raw trace passes PyMC's checks too."""
        modes = self.find_modes_under({name: alpha.clip(0.1, 1e6) for name, alpha in prior.items()}, self.rng)
        target = modes.transform.target
        starts = modes.draw_dispersed(self.rng, 8)[None]
        orders = align_chains(target, starts, rank_vowels(self.submodel.corpus.vowels))
        return self.rng.choice(target.permute_states(starts, orders)[0])

    def _to_theta(self, values: list[np.ndarray]) -> Floats:
        """Return theta from PyMC's values, which may be simplex-transformed."""
        variables = {}
        for name, value, is_transformed in zip(self.target.dims, values, self.is_transformed, strict=True):
            if is_transformed:
                logs = np.concatenate([value, -value.sum(axis=-1, keepdims=True)], axis=-1)
                value = np.exp(logs - logs.max(axis=-1, keepdims=True))
            variables[name] = value
        return self.target.normalise_rows(self.target.pack(variables))

    def _to_values(self, theta: Floats) -> list[np.ndarray]:
        """Return PyMC's values from `theta`."""
        values = []
        for value, is_transformed in zip(
            self.target.unpack(theta).values(), self.is_transformed, strict=True
        ):
            if is_transformed:
                logs = np.log(value)
                value = (logs - logs.mean(axis=-1, keepdims=True))[..., :-1]
            values.append(np.ascontiguousarray(value))
        return values


class CollapsedGibbs(GibbsStep):
    """The collapsed Gibbs sampler of the mixture, as a step for `pm.sample`.

    Each sweep draws every word's state with the parameters integrated out, and then the parameters.
    `vharmony.inference.kernels.collapsed` gives the conditional.

    Parameters
    ----------
    vars : sequence of variables, optional
        Any variables of one vharmony model. Needed only if the PyMC model holds several.
    model : pymc.Model, optional
        By default the model in context.
    start : {"modes", "point"}
        Whether each chain starts near a mode, or at PyMC's initial point, which honours `initvals`.

    References
    ----------
    Knowles (2012), Appendix III.
    """

    name = "collapsed_gibbs"
    kernel_class = CollapsedKernel
    model_names = ("mixture",)


class ForwardBackward(GibbsStep):
    """Forward-filter backward-sampling of the HMM, as a step for `pm.sample`.

    Each sweep draws all hidden states given the parameters, and then the parameters. On a mixture it is
    blocked Gibbs sampling.

    Parameters
    ----------
    vars : sequence of variables, optional
        Any variables of one vharmony model. Needed only if the PyMC model holds several.
    model : pymc.Model, optional
        By default the model in context.
    start : {"modes", "point"}
        Whether each chain starts near a mode, or at PyMC's initial point, which honours `initvals`.

    References
    ----------
    Chib (1996).
    """

    name = "forward_backward"
    kernel_class = ForwardBackwardKernel
    model_names = ("hmm", "mixture")


def _find_submodel(
    model: pm.Model, requested: Sequence[Any] | None, step: type[GibbsStep]
) -> tuple[Any, dict[str, Any]]:
    """Return the observed variable and the free variables of the vharmony model that has all `requested`."""
    matches = []
    for counts in model.observed_RVs:
        submodel = getattr(counts.tag, "vharmony", None)
        if submodel is None or find_kernel_name(submodel) not in step.model_names:
            continue
        prefix = counts.name.removesuffix("counts")
        variables = {name: model.named_vars.get(prefix + name) for name in submodel.dims}
        if not all(variable in model.free_RVs for variable in variables.values()):
            raise InputError(f"{step.__name__} needs all of {', '.join(variables)} to be free variables.")
        aliases = {*variables.values(), *map(model.rvs_to_values.get, variables.values())}
        if requested is None or aliases.issuperset(
            requested if isinstance(requested, Sequence) else [requested]
        ):
            matches.append((counts, variables))
    matches = [match for match in matches if match[0].tag.vharmony.kernel == step.model_names[0]] or matches
    if len(matches) > 1:
        raise InputError(
            "This PyMC model holds several vharmony models. Give each a separate step, as in "
            f"{step.__name__}([model[{matches[0][1]['emissions'].name!r}]])."
        )
    if not matches:
        raise InputError(
            f"{step.__name__} samples the variables of a vharmony {step.model_names[0]}, and no others. "
            "Use it inside `with model.to_pymc():`, with CollapsedGibbs for a Mixture and "
            "ForwardBackward for an HMM. A subclass that changes the likelihood or a prior needs NUTS."
        )
    return matches[0]


def _check_conditional(model: pm.Model, counts: Any, variables: list[Any]) -> None:
    """Raise InputError unless the conditional of `variables` is the Dirichlet that the kernels draw from."""
    for factor in (*model.basic_RVs, *model.potentials):
        if factor is counts:
            continue
        inputs = [factor] if factor in model.potentials else factor.owner.inputs
        for parent in {*variables, counts} & set(ancestors(inputs, blockers=model.basic_RVs)):
            raise InputError(
                f"{factor.name} depends on {parent.name}, so a Gibbs step's conditional would be wrong. "
                "Sample this model with NUTS: pm.sample() without a step."
            )
    for variable in variables:
        if not isinstance(model.rvs_to_transforms[variable], SimplexTransform | None):
            raise InputError(f"{variable.name} must have PyMC's simplex transform or none.")
    observed = np.trim_zeros(model.rvs_to_values[counts].eval(), "b")
    if not np.array_equal(observed, counts.tag.vharmony.corpus.counts):
        raise InputError(
            f"{counts.name} no longer holds the corpus's counts. Build a model of the new corpus."
        )
