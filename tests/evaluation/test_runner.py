import os
import signal
import socket
import subprocess
import sys
import time
from functools import partial

import pytest

from vharmony.errors import InputError
from vharmony.evaluation import runner
from vharmony.evaluation.runner import run_tasks


@pytest.fixture(autouse=True)
def cache_directory(tmp_path, monkeypatch):
    monkeypatch.setattr("vharmony.evaluation.checkpoints.user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache"


def record_progress(function, tasks, stop_at=None, **options):
    """Return the completed counts that a run reports. It is interrupted on reaching `stop_at`."""
    completed_counts = []

    def report_progress(completed_count, total):
        """Record `completed_count`, and interrupt the run at `stop_at`."""
        completed_counts.append(completed_count)
        if completed_count == stop_at:
            raise KeyboardInterrupt

    try:
        assert run_tasks(function, tasks, progress=report_progress, **options) == list(map(function, tasks))
    except KeyboardInterrupt:
        assert stop_at is not None
    return completed_counts


def test_a_small_job_starts_no_worker():
    assert run_tasks(lambda _: os.getpid(), range(5), resumable=False) == [os.getpid()] * 5


def test_a_long_job_moves_to_workers_and_keeps_its_order(monkeypatch):
    monkeypatch.setattr(runner, "WORKER_STARTUP_SECONDS", 0)
    monkeypatch.setattr(runner.joblib, "cpu_count", lambda: 2)
    results = run_tasks(
        lambda task: (task, os.getpid(), os.environ.get("NUMBA_NUM_THREADS")), range(9), resumable=False
    )
    assert [task for task, _, _ in results] == list(range(9))
    assert results[-1][1] != os.getpid()
    assert results[-1][2] == "1"


def test_an_interrupted_run_resumes_and_then_removes_its_checkpoints(cache_directory):
    assert record_progress(partial(pow, 2), range(5), stop_at=3) == [0, 1, 2, 3]
    assert record_progress(partial(pow, 2), range(5)) == [3, 4, 5]
    assert not list(cache_directory.rglob("*.pickle"))


def test_changed_data_options_or_code_invalidate_the_checkpoints(monkeypatch):
    record_progress(partial(pow, 2), range(5), stop_at=3)
    assert record_progress(partial(pow, 3), range(5))[0] == 0
    assert record_progress(partial(pow, 2), range(1, 6))[0] == 0
    monkeypatch.setattr("vharmony.evaluation.checkpoints.get_fingerprint", lambda: {"numpy": "newer"})
    assert record_progress(partial(pow, 2), range(5))[0] == 0


def test_a_corrupt_checkpoint_is_recomputed(cache_directory):
    record_progress(partial(pow, 2), range(5), stop_at=3)
    next(cache_directory.rglob("1.pickle")).write_bytes(b"")
    assert record_progress(partial(pow, 2), range(5)) == [2, 3, 4, 5]


def test_a_run_needs_no_cache(cache_directory):
    cache_directory.write_text("a file where the directory should be")
    assert run_tasks(abs, [-1, -2]) == [1, 2]


def test_an_input_error_propagates_from_a_worker():
    def raise_input_error(task):
        """Fail as a task with invalid input does."""
        raise InputError("no vowels")

    with pytest.raises(InputError, match="no vowels"):
        run_tasks(raise_input_error, range(2), jobs=2, resumable=False)


def test_a_killed_worker_raises_os_error():
    with pytest.raises(OSError, match="worker was killed"):
        run_tasks(os._exit, [1, 1], jobs=2)


@pytest.mark.parametrize(
    "options", [{"jobs": 0}, {"jobs": 1.5}, {"jobs": 10**6}, {"jobs": 2, "scheduler": "x"}]
)
def test_invalid_options_are_refused(options):
    with pytest.raises(InputError, match="jobs"):
        run_tasks(abs, [1], **options)


def test_a_scheduler_timeout_raises_input_error(monkeypatch):
    monkeypatch.setattr(runner, "CONNECT_TIMEOUT_SECONDS", 0.2)
    with socket.socket() as unused_socket:
        unused_socket.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no Dask scheduler"):
            run_tasks(abs, [1], scheduler=f"tcp://127.0.0.1:{unused_socket.getsockname()[1]}")


SLEEP_SCRIPT = """
import signal
import time
from vharmony.evaluation.runner import run_tasks
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits SIG_IGN
tasks = [0] + [600] * 5
def report_progress(completed_count, total):
    if completed_count:
        print(flush=True)
try:
    run_tasks(time.sleep, tasks, jobs=2, resumable=False, progress=report_progress)
except KeyboardInterrupt:
    print("stopped")
"""


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
@pytest.mark.parametrize("stop_method", ["ctrl-c", "kill"])
def test_workers_exit_with_their_parent(stop_method):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", SLEEP_SCRIPT], start_new_session=True, **pipes) as process:
        process.stdout.readline()
        time.sleep(0.1)
        if stop_method == "ctrl-c":
            os.killpg(process.pid, signal.SIGINT)
        else:
            process.kill()
        out, err = process.communicate(timeout=120)  # returns only once no worker holds the pipes
    assert "Traceback" not in err
    assert out == ("stopped\n" if stop_method == "ctrl-c" else "")
