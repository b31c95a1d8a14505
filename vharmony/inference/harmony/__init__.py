"""The kernel of `models.harmony`: Metropolis moves between grammars, and HMC on the coefficients."""
