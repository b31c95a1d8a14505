"""The Tolerance Principle (Yang 2016)."""

import math


def compute_tolerance_threshold(n: int) -> float:
    """Return n / ln n, the maximum number of exceptions to a rule over `n` items; 0 if `n` is below 2."""
    return n / math.log(n) if n > 1 else 0.0


def is_productive(n: int, exception_count: int) -> bool:
    """Return whether a rule over `n` items tolerates `exception_count` exceptions.

    For small n the threshold exceeds n / 2, so a rule with exceptions must also be correct more than twice
    and for a majority of the items.
    """
    if exception_count == 0:
        return n > 0
    return exception_count <= compute_tolerance_threshold(n) and n - exception_count > max(2, n / 2)
