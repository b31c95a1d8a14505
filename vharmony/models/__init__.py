"""Model definitions: variables, priors, likelihoods, derived quantities, PyMC declarations and simulation."""
