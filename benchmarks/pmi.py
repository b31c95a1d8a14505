"""The systems that each preset of the PMI learner finds in the development corpora, and its accuracy."""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import vharmony as vh
from benchmarks.harness import create_parser, print_header, print_row, read_tsv
from vharmony.models.baselines.pmi import PMI
from vharmony.models.baselines.pmi.scoring import PRESETS


def format_systems(result: PMI) -> str:
    """Return each system as class/neutral/class. U+200E keeps that order for Arabic script."""
    separator = "\u200e/" if result.name == "uig" else "/"
    descriptions = [
        separator.join(
            "".join(part) or "-" for part in (system.classes[0], system.neutral, system.classes[1])
        )
        for system in result.systems
    ]
    return ", then ".join(descriptions) or "none"


def read_valid_corpora(paths: Iterable[Path]) -> Iterator[vh.Corpus]:
    """Yield the corpus at each path, and report on stderr the paths that raise `InputError`."""
    for path in paths:
        try:
            yield vh.read(path)
        except vh.InputError as error:
            print(f"Skipped: {error}", file=sys.stderr)


def main() -> None:
    data_directory = create_parser(__doc__).parse_args().data

    paths = sorted(path for path in data_directory.glob("corpora/*.tsv") if path.stem != "inventories")
    corpora = {path.stem: vh.read(path, language=path.stem[:3]) for path in paths}
    for path in sorted(data_directory.glob("text/*.txt")):
        corpora[f"{path.stem}, unsegmented"] = vh.read(path, language=path.stem[:3], unsegmented=True)
    print_header("Corpus", *(f"`{preset}`" for preset in PRESETS))
    for name, corpus in corpora.items():
        print_row(name, *(format_systems(vh.pmi(corpus, preset)) for preset in PRESETS))

    for dataset, pattern in ("typology", "{language}.txt"), ("published", "lists/{id}.*"):
        directory = data_directory / dataset
        gold_rows = read_tsv(directory / "gold.tsv")
        for label, heading in (("yes", "Harmony found"), ("no", "False alarms")):
            patterns = [pattern.format_map(row) for row in gold_rows if row["harmonic"] == label]
            labelled = list(read_valid_corpora(next(directory.glob(pattern)) for pattern in patterns))
            counts = (sum(bool(vh.pmi(corpus, preset).systems) for corpus in labelled) for preset in PRESETS)
            print_row(f"{heading}, of {len(labelled)} {dataset} lists", *counts)


if __name__ == "__main__":
    main()
