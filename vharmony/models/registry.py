"""The built-in models by name."""

from vharmony.errors import InputError
from vharmony.models.harmony import Harmony
from vharmony.models.hmm import HMM
from vharmony.models.latent import LatentStateModel
from vharmony.models.mixture import Mixture
from vharmony.models.model import Model

LATENT_STATE_MODELS: dict[str, type[LatentStateModel]] = {model.name: model for model in (Mixture, HMM)}
BUILT_IN_MODELS: tuple[type[Model], ...] = (Mixture, HMM, Harmony)
"""The classes that a saved fit can rebuild."""


def get_model_class(name: str) -> type[LatentStateModel]:
    """Return the latent-state model of this `name`, in any letter case."""
    if name.lower() not in LATENT_STATE_MODELS:
        raise InputError(f"There is no model {name!r}. Choose from: {', '.join(LATENT_STATE_MODELS)}.")
    return LATENT_STATE_MODELS[name.lower()]
