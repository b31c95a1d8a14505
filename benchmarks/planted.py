"""Synthetic word lists in which the harmony gain is a known function of the predictors."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

CLASSES = "eiöü/aıou"
CLASS_VOWELS = CLASSES.split("/")
CONSONANTS = "bdfgklmnprstvz"


class PairContext(NamedTuple):
    """The predictors of a trigger-target pair: intervening consonant, morpheme boundary and word origin."""

    consonant: str
    boundary: bool
    origin: str


def simulate_words(
    rng: np.random.Generator,
    word_count: int,
    gain: Callable[[PairContext], float],
    intercept: Callable[[PairContext], float] = lambda _: 0,
) -> pd.DataFrame:
    """Return a table of roots of two or three syllables, 70% with a suffix and a third of them loanwords.

    The log odds of a back vowel are `intercept + gain` after a back vowel, and `intercept - gain` after a
    front vowel.
    """
    rows = []
    for _ in range(word_count):
        origin = "loan" if rng.random() < 1 / 3 else "native"
        root_length = rng.integers(2, 4)
        suffix_length = int(rng.random() < 0.7)
        word = ""
        class_sign = 0
        for syllable in range(root_length + suffix_length):
            context = PairContext(CONSONANTS[rng.integers(len(CONSONANTS))], syllable == root_length, origin)
            class_sign = 1 if rng.random() < expit(intercept(context) + class_sign * gain(context)) else -1
            if context.boundary:
                word += "+"
            word += context.consonant + CLASS_VOWELS[class_sign > 0][rng.integers(4)]
        rows.append((word, origin))
    return pd.DataFrame(rows, columns=["word", "origin"])


def simulate_dated_lists(
    rng: np.random.Generator, decay: float, list_count: int = 30, word_count: int = 150, gain_sd: float = 0.25
) -> tuple[dict[str, pd.DataFrame], pd.DataFrame]:
    """Return `list_count` lists of `word_count` words by name, and their centuries and true strengths.

    The gain decreases by `decay` per century, with Gaussian noise of standard deviation `gain_sd`.
    """
    centuries = np.linspace(10, 20, list_count).round(2)
    gains = 1.75 - decay * (centuries - 15) + gain_sd * rng.standard_normal(list_count)
    names = [f"text{index:02}" for index in range(list_count)]
    word_lists = {
        name: simulate_words(rng, word_count, lambda _, gain=gain: gain)
        for name, gain in zip(names, gains, strict=True)
    }
    return word_lists, pd.DataFrame({"list": names, "century": centuries, "strength": np.tanh(gains / 2)})
