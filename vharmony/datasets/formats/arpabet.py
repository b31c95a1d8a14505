"""Conversion of ARPAbet, the phone set of the CMU Pronouncing Dictionary, to IPA."""

from collections.abc import Sequence

from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.spelling.letters import parse_letter_table

MIN_ARPABET_FRACTION = 0.8

_VOWELS = (
    "AA=ɑ AE=æ AH=ʌ AO=ɔ AW=aʊ̯ AX=ə AXR=ɚ AY=aɪ̯ EH=ɛ ER=ɝ EY=eɪ̯ IH=ɪ IX=ɨ IY=i OW=oʊ̯ OY=ɔɪ̯ UH=ʊ UW=u UX=ʉ"
)
_CONSONANTS = "CH=tʃ DH=ð DX=ɾ EL=l̩ EM=m̩ EN=n̩ HH=h JH=dʒ NG=ŋ Q=ʔ R=ɹ SH=ʃ TH=θ WH=ʍ Y=j ZH=ʒ"
VOWELS = {
    phone + stress: ipa for phone, ipa in parse_letter_table(_VOWELS).items() for stress in ("", *"012")
} | {"AH0": "ə", "ER0": "ɚ"}
PHONES = VOWELS | parse_letter_table(_CONSONANTS) | {c: c.lower() for c in "BDFGKLMNPSTVWZ"}
SYLLABLE_BREAKS = {"-", "."}
BREAKS = SYLLABLE_BREAKS | set("+_#")


def is_arpabet(entries: Sequence[str]) -> bool:
    """Return whether `entries` are ARPAbet. Its vowels have two letters, so a, e or i never passes."""
    words = ([phone for phone in entry.upper().split() if phone not in BREAKS] for entry in entries)
    return exceeds_fraction(
        (len(phones) > 1 and PHONES.keys() >= set(phones) and VOWELS.keys() & phones for phones in words),
        MIN_ARPABET_FRACTION,
    )


def to_ipa(entry: str) -> str:
    """Return `entry` in IPA, without syllable breaks."""
    return " ".join(
        PHONES.get(phone.upper(), phone) for phone in entry.split() if phone not in SYLLABLE_BREAKS
    )
