"""Caplan & Kodner's distributional learner of vowel harmony."""

from vharmony.models.baselines.pmi.learner import PMI, PMILearner, Round, System, pmi

__all__ = ["PMI", "PMILearner", "Round", "System", "pmi"]
