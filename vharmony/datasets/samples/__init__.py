"""The built-in samples: word counts of the Universal Declaration of Human Rights. See CREDIT.md."""

from pathlib import Path

SAMPLES = {
    "finnish": "fin",
    "turkish": "tur",
    "tuvan": "tyv",
    "hungarian": "hun",
    "uyghur": "uig",
    "kabiye": "kbp",
    "swahili": "swh",
    "indonesian": "ind",
    "german": "deu",
    "english": "eng",
}
"""The ISO 639-3 code of each sample's language."""


def get_sample_path(name: str) -> Path:
    """Return the path of the file of the sample `name`."""
    return Path(__file__).with_name(f"{name}.tsv")
