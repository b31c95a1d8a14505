"""The Vowel Harmony Calculator of Harrison, Thomforde & O'Keefe (2004)."""

from vharmony.models.baselines.vhc.calculator import VHC, vhc

__all__ = ["VHC", "vhc"]
