"""The table of a word list's targets, each with its trigger and the intervening segments."""

from itertools import chain

import numpy as np
import pandas as pd

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import find_triggers
from vharmony.evaluation.effects.grammar import Grammar
from vharmony.models.harmony.contexts import MAX_VOWELS_PER_WORD, POSITIONS
from vharmony.models.stems import group_words_by_stem
from vharmony.models.tiers import Tiers

EMPTY_LEVEL = "none"


def find_pairs(corpus: Corpus, grammar: Grammar, max_between: int) -> pd.DataFrame:
    """Return a row for each target that `grammar` binds, with at most `max_between` intervening vowels.

    The trigger is the nearest earlier vowel that is not skipped. If that is neutral or absent, it is the
    nearest skipped vowel of a class. So Hungarian e is skipped in hotel+nak, and is the trigger in tel+nek.

    The columns are `word`, `stem`, `trigger` and `target`, as indices; `position_class`, an index into the
    harmony model's POSITIONS; `span`, an index of the segment sequence from trigger to target; `repetition`,
    the number of earlier pairs of the word with that span; and the predictors `position`, `distance`,
    `boundary`, `between` and `consonant`.
    """
    patterns, _, stems = group_words_by_stem(corpus)
    names = corpus.names
    if corpus.lexicon:
        words = list(corpus.segments())
    else:
        spellings = [tuple(names[vowel] for vowel in pattern) for pattern in corpus.patterns]
        words = [spellings[pattern] for pattern in patterns.tolist()]
    step = -1 if grammar.leftward else 1
    segments = list(chain.from_iterable(word[::step] for word in words))

    # The codes number the vowels, then the morpheme boundary, then the consonants.
    symbols = list(dict.fromkeys(chain(names, "+", segments)))
    code_by_symbol = {symbol: code for code, symbol in enumerate(symbols)}
    codes = np.fromiter(map(code_by_symbol.__getitem__, segments), np.int64, len(segments))
    boundary_code = len(names)
    segment_indices = np.flatnonzero(codes < boundary_code)
    word_indices = np.repeat(np.arange(len(words)), list(map(len, words)))[segment_indices]
    vowels = codes[segment_indices]
    tiers = Tiers(vowels, np.bincount(word_indices, minlength=len(words)))

    nearest_unskipped = find_triggers(vowels, tiers.lengths, grammar.skipped)
    nearest_in_class = find_triggers(vowels, tiers.lengths, grammar.sides == 0)
    is_trigger = (nearest_unskipped >= 0) & (grammar.sides[vowels[nearest_unskipped]] != 0)
    triggers = np.where(is_trigger, nearest_unskipped, nearest_in_class)
    distances = np.arange(len(vowels)) - triggers - 1
    is_reached = (triggers >= nearest_unskipped.clip(0)) & (distances <= max_between)
    is_bound = grammar.is_possible_pair[vowels[triggers], vowels]
    targets = np.flatnonzero(is_reached & is_bound & (tiers.positions < MAX_VOWELS_PER_WORD))
    triggers, word_indices, positions = triggers[targets], word_indices[targets], tiers.positions[targets]

    # One character per segment, so that slicing and hashing the spans are string operations.
    text = "".join(map(chr, (codes + 1).tolist()))
    bounds = zip(segment_indices[triggers].tolist(), segment_indices[targets].tolist(), strict=True)
    span_indices, spans = pd.factorize(np.array([text[start : end + 1] for start, end in bounds], object))
    interiors = [[ord(character) - 1 for character in span[1:-1][::step]] for span in spans]

    def spell_interiors(start: int, stop: int) -> np.ndarray:
        """Return each pair's intervening symbols whose codes are in range(start, stop)."""
        labels = [
            " ".join(symbols[code] for code in interior if start <= code < stop) or EMPTY_LEVEL
            for interior in interiors
        ]
        return np.array(labels, object)[span_indices]

    lengths = tiers.lengths[word_indices]
    boundaries = ["yes" if boundary_code in interior else "no" for interior in interiors]
    pairs = pd.DataFrame(
        {
            "word": word_indices,
            "stem": stems[word_indices],
            "trigger": vowels[triggers],
            "target": vowels[targets],
            "position_class": np.where(
                positions == lengths - 1, POSITIONS.index("last"), positions.clip(max=2)
            ),
            "span": span_indices,
            "position": lengths - positions if grammar.leftward else positions + 1,
            "distance": distances[targets],
            "boundary": np.array(boundaries, object)[span_indices],
            "between": spell_interiors(0, boundary_code),
            "consonant": spell_interiors(boundary_code + 1, len(symbols)),
        }
    )
    return pairs.assign(repetition=pairs.groupby(["word", "span"]).cumcount())
