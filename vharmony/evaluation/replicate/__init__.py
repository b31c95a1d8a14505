"""Replications of the tables and figures of three papers, with our values beside the published ones."""

# Not lazy: each function has its module's name, so importing the module first would shadow it.
from vharmony.evaluation.replicate.belth import belth
from vharmony.evaluation.replicate.caplan_kodner import caplan_kodner
from vharmony.evaluation.replicate.knowles import knowles

__all__ = ["belth", "caplan_kodner", "knowles"]
