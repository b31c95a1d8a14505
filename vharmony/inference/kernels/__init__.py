"""The compiled inner loops of the kernels, as free functions over arrays."""
