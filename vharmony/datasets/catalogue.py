"""The list of built-in spellings and samples."""

from dataclasses import dataclass
from typing import Any

from vharmony.datasets.samples import SAMPLES
from vharmony.datasets.spelling.builtin import Language, load_languages
from vharmony.results import Result


@dataclass(frozen=True)
class Catalogue(Result):
    """The result of `vharmony languages`."""

    languages: tuple[Language, ...]
    samples: dict[str, str]  # sample name -> language code

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        return {
            "languages": [
                {
                    "code": language.code,
                    "name": language.name,
                    "family": language.family,
                    "aliases": language.aliases,
                    "vowels": {script: entry["vowels"] for script, entry in language.scripts.items()},
                }
                for language in self.languages
            ],
            "samples": [{"name": name, "language": code} for name, code in self.samples.items()],
        }


def get_catalogue() -> Catalogue:
    """Return the built-in spellings and samples."""
    return Catalogue(load_languages(), dict(SAMPLES))
