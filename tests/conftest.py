import json
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "repeatable",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=30,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("repeatable")

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("needs the development corpora in ../shared/data")
    return DATA


@dataclass
class Outcome:
    """The exit status, standard output and standard error of a command."""

    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def cli(monkeypatch, capsys):
    """Run the command in this process: `cli("fit", "finnish", "--json").json`."""
    from vharmony.cli.app import main

    def run_command(*arguments):
        monkeypatch.setattr(sys, "argv", ["vharmony", *map(str, arguments)])
        with pytest.raises(SystemExit) as exit_info:
            main()
        return Outcome(exit_info.value.code or 0, *capsys.readouterr())

    return run_command
