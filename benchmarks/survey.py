"""Wall-clock time of a survey of every typology list, and of a report, relative to one `diagnose` command."""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import create_parser, print_header, print_row, time_call


def time_command(*arguments: str | Path) -> float:
    """Return the wall-clock seconds of `vharmony ARGUMENTS --json`."""
    command = [Path(sys.executable).with_name("vharmony"), *arguments, "--json"]
    return time_call(lambda: subprocess.run(command, check=True, stdout=subprocess.DEVNULL))[1]


def main() -> None:
    directory = create_parser(__doc__).parse_args().data / "typology"
    paths = sorted(directory.glob("*.txt"))
    finnish = directory / "fin.txt"

    with tempfile.TemporaryDirectory() as output_directory:
        report_option = "--report", Path(output_directory, "report.html")
        time_command("diagnose", finnish, *report_option)  # populates the numba and font caches
        baseline_seconds = min(time_command("diagnose", finnish) for _ in range(3))
        print_header("Command", "Seconds", "Ratio")
        print_row("`diagnose fin.txt`", f"{baseline_seconds:.1f}", "1.0")
        for label, arguments in {
            "`diagnose fin.txt --report`": ("diagnose", finnish, *report_option),
            f"`survey`, {len(paths)} lists": ("survey", *paths),
            f"`survey --report`, {len(paths)} lists": ("survey", *paths, *report_option),
            f"`survey --jobs 1`, {len(paths)} lists": ("survey", *paths, "--jobs", "1"),
        }.items():
            seconds = time_command(*arguments)
            print_row(label, f"{seconds:.1f}", f"{seconds / baseline_seconds:.1f}")


if __name__ == "__main__":
    main()
