"""Posterior inference: the driver, the kernels and schemes that it runs, and the checks on their draws."""
