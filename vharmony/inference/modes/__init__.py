"""Finding the modes of a mixture's or an HMM's posterior, and approximating it around them."""
