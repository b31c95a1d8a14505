"""Detection of a column of English glosses from its cells, regardless of its heading."""

import re
from collections.abc import Iterable

from vharmony.datasets.limits import Threshold

GLOSS_THRESHOLD = Threshold(3, 0.2)  # basic meanings, out of a column's distinct first words

# Meanings that nearly every field list elicits, except those whose spelling is common in other languages.
_BASIC_MEANINGS = (
    "ashes belly big bird bite black blood bone breast brother burn child cloud cold cow die dog drink dry "
    "ear earth eat egg eye father feather fire fish flower fly foot full give goat good grass green hair "
    "hand head hear heart horse house kill knee knife know leaf leg liver louse meat moon mother mountain "
    "mouth name neck new night nose rain red river road root salt sand see seed sing sister skin sky sleep "
    "small smoke snake star stone sun swim tail three tongue tooth tree two walk water white wind woman "
    "yellow"
)
BASIC_MEANINGS = frozenset(_BASIC_MEANINGS.split())


def is_gloss_column(cells: Iterable[str]) -> bool:
    """Return whether many of `cells` start with a basic English word, as `dog`, `to eat` and `'house'` do."""
    matches = (re.search(r"(?:to )?([^\W\d_]+)", cell.lower()) for cell in cells)
    words = {match[1] for match in matches if match}
    return GLOSS_THRESHOLD.is_met(len(words & BASIC_MEANINGS), min(len(words), len(BASIC_MEANINGS)))
