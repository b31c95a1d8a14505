"""The harmony model: a posterior over grammars, including the grammar without harmony."""

from vharmony.models.harmony.model import Harmony

__all__ = ["Harmony"]
