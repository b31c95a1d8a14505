"""Studies of the inference and of the data. Each returns a labelled xarray Dataset."""
