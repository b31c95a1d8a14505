"""The exception for invalid input."""


class InputError(ValueError):
    """Input or options that cannot be used. The message gives the cause, the location and the remedy."""
