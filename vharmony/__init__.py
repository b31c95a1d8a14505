"""Bayesian models of vowel harmony. The public names, listed in `__init__.pyi`, load on first use."""

from importlib import import_module

import lazy_loader

from vharmony.results import Result

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

Result.load_views = lambda: import_module("vharmony.report.views")
