"""D2L, "distant to local": Belth's (2024) alternation learner, which projects a tier only if required."""

from vharmony.models.baselines.d2l.learner import D2L

__all__ = ["D2L"]
