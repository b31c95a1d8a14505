"""The interval type of every result, and the default credible level.

`vharmony --help` imports this module, so NumPy is imported only where it is called.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from vharmony.errors import InputError

if TYPE_CHECKING:
    from numpy import ndarray

DEFAULT_LEVEL = 0.9


class Interval(NamedTuple):
    """A point estimate with an equal-tailed interval.

    Attributes
    ----------
    mean : float or ndarray
        The posterior mean, or another point estimate.
    low, high : float or ndarray
        The bounds, in the shape of `mean`.
    level : float
        The probability between the bounds.
    """

    mean: Any
    low: Any
    high: Any
    level: float

    @classmethod
    def from_draws(cls, draws: "ndarray", level: float = DEFAULT_LEVEL) -> Self:
        """Return the mean and the (1 ± `level`) / 2 quantiles of `draws` [draw, ...] over the first axis."""
        from numpy import quantile

        low, high = quantile(draws, [(1 - level) / 2, (1 + level) / 2], axis=0)
        return cls(draws.mean(0), low, high, level)

    def __str__(self) -> str:
        return f"{self.mean:z.2f} ({self.low:z.2f} to {self.high:z.2f})"

    def to_dict(self) -> dict[str, Any]:
        """Return the four fields as Python numbers or nested lists."""
        return {
            name: value.tolist() if hasattr(value, "tolist") else value
            for name, value in self._asdict().items()
        }


@dataclass(frozen=True, eq=False)
class Measure:
    """The posterior draws of a scalar or an array, and their `Interval` at DEFAULT_LEVEL.

    Attributes
    ----------
    draws : ndarray
        The draws of all chains, with shape [draw, ...]. `measure[index]` selects an entry of each.
    mean, low, high : float or ndarray
        The posterior mean and the bounds of `interval`.
    """

    draws: "ndarray"

    @cached_property
    def interval(self) -> Interval:
        return Interval.from_draws(self.draws)

    @cached_property
    def mean(self) -> Any:
        return self.draws.mean(0)

    @property
    def low(self) -> Any:
        return self.interval.low

    @property
    def high(self) -> Any:
        return self.interval.high

    def __getitem__(self, index: Any) -> "Measure":
        return Measure(self.draws[:, *index] if isinstance(index, tuple) else self.draws[:, index])

    def __repr__(self) -> str:
        return f"Measure({self.to_dict()})"

    def __str__(self) -> str:
        return repr(self) if self.draws.ndim > 1 else str(self.interval)

    def to_dict(self) -> dict[str, Any]:
        """Return `mean`, `low`, `high` and `level` as Python numbers or nested lists."""
        return self.interval.to_dict()


def compute_intervals(draws: "ndarray", level: float = DEFAULT_LEVEL) -> list[Interval]:
    """Return an interval of Python floats for each column of `draws` [draw, quantity]."""
    rows = zip(*(values.tolist() for values in Interval.from_draws(draws, level)[:3]), strict=True)
    return [Interval(mean, low, high, level) for mean, low, high in rows]


def check_level(level: float) -> None:
    """Raise InputError unless 0 < `level` < 1."""
    if not 0 < level < 1:
        raise InputError(f"The level is {level}. Give a number between 0 and 1, such as 0.95.")
