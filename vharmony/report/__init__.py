"""Plots, HTML pages and terminal tables. Statistics come from the results and from `vharmony.evaluation`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, ["plots"])
