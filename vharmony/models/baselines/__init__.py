"""Published non-Bayesian methods, for comparison with the Bayesian models."""
