"""Detecting chains that are in different modes, which alignment alone would hide."""

from dataclasses import dataclass

import numpy as np

from vharmony.models.tiers import Floats

MAX_STANDARDISED_DIFFERENCE = 3.0
"""Two chains are in different modes if a mean differs by more of their joint standard deviations."""


@dataclass(frozen=True)
class ChainGroup:
    """The indices of the chains in one mode, and the mean of their log likelihood plus log prior."""

    chains: tuple[int, ...]
    log_density: float | None

    def __str__(self) -> str:
        noun = "chains" if len(self.chains) > 1 else "chain"
        density = "" if self.log_density is None else f" at log density {self.log_density:.1f}"
        return f"{noun} {', '.join(map(str, self.chains))}{density}"


def group_chains(theta: Floats, log_densities: Floats | None) -> tuple[ChainGroup, ...]:
    """Group the chains of the aligned `theta` [chain, draw, entry], in descending order of density.

    `log_densities` holds each chain's mean, if that is known.
    """
    sample = theta[:, :: max(1, theta.shape[1] // 200)]
    means, variances = sample.mean(axis=1), sample.var(axis=1)
    members: list[list[int]] = []
    for chain in range(len(theta)):
        for chains in members:
            tolerance = MAX_STANDARDISED_DIFFERENCE * np.sqrt(variances[chain] + variances[chains[0]]) + 1e-9
            if np.all(np.abs(means[chain] - means[chains[0]]) <= tolerance):
                chains.append(chain)
                break
        else:
            members.append([chain])
    groups = [
        ChainGroup(tuple(chains), None if log_densities is None else float(log_densities[chains].mean()))
        for chains in members
    ]
    return tuple(sorted(groups, key=lambda group: -(group.log_density or 0)))


def describe_groups(groups: tuple[ChainGroup, ...]) -> str:
    """Return the message that the chains are in several modes."""
    return f"The chains are in {len(groups)} different modes: {'; '.join(map(str, groups))}."
