"""Export of a replication's tables and figures."""

from pathlib import Path

from vharmony.evaluation.replicate.result import Replication, Table
from vharmony.files import PathLike, write_csv
from vharmony.report.plots.replications import replication_figures
from vharmony.report.plots.style import save_figure


def write_replication(replication: Replication, output_directory: PathLike) -> list[Path]:
    """Write a CSV per table and a PNG per figure to the existing `output_directory`, and return the paths."""
    paths = []
    for table in replication.tables:
        paths.append(Path(output_directory, f"{table.name}.csv"))
        _write_table(table, paths[-1])
    for name, figure in replication_figures(replication).items():
        paths.append(Path(output_directory, f"{name}.png"))
        save_figure(figure, paths[-1])
    return paths


def _write_table(table: Table, path: Path) -> None:
    """Write the replicated and the published values of `table` as CSV."""
    header = [*table.labels, *table.measures, *(f"{name} (paper)" for name in table.measures), "comparison"]
    write_csv(path, header, [[*row.labels, *row.ours, *row.paper, row.comparison] for row in table.rows])
