import subprocess
import sys

import pytest

SCRIPT = """
import atexit, sys
from vharmony.cli.app import main
heavy = {"pymc", "pytensor", "jax", "arviz", "arviz_base", "arviz_stats", "numba"}
atexit.register(lambda: print(sorted(heavy & set(sys.modules))))
main()
"""


@pytest.mark.parametrize(
    "command",
    [
        "--help",
        "fit --help",
        "vhc finnish --classes äöy/ie/aou",
        "pmi finnish",
        "cooccurrence finnish --classes backness",
        "d2l -",
    ],
)
def test_no_sampler_is_loaded(command):
    pairs = b"UF\tSF\nkalA\tkala\nkelA\tkele\n"
    process = subprocess.run(
        [sys.executable, "-c", SCRIPT, *command.split()], input=pairs, capture_output=True
    )
    assert (process.returncode, process.stdout.splitlines()[-1]) == (0, b"[]"), process.stderr
