"""Terminal view of the vowel and consonant classes of the alternating HMM."""

from rich.console import Group, RenderableType

from vharmony.evaluation.alternating import AlternatingHMM


def render_result(result: AlternatingHMM) -> RenderableType:
    """Return the two classes of letters, and the transition probabilities between them."""
    vowels, consonants = (
        ", ".join(f"{letter} ({result.vowel_probability[letter]:.2f})" for letter in letters)
        for letters in (result.vowels, result.consonants)
    )
    warning = "" if result.alternates else " The states do not alternate, so do not trust these classes."
    return Group(
        f"Vowels, with the probability of the vowel state: {vowels}",
        f"Consonants: {consonants}",
        f"In {result.words:,} words, the state changes after {result.to_consonant:.0%} of the vowels and "
        f"{result.to_vowel:.0%} of the consonants.{warning}",
    )
