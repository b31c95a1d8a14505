"""The kernel of `models.regression`: HMC in coordinates that are whitened by Laplace's approximation."""
