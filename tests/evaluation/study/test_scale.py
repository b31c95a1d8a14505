"""A study's results depend neither on the workers nor on interruptions."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest
import xarray as xr

import vharmony as vh
from vharmony.evaluation.checkpoints import get_fingerprint
from vharmony.study import calibration, convergence


def run_study(corpus, **options):
    """Return a short convergence study, without its timings."""
    result = convergence(corpus, ["collapsed-gibbs"], sizes=[60], seeds=2, sweeps=32, **options)
    return result.drop_vars([name for name in result if "seconds" in name])


def interrupt_halfway(completed_count, total):
    """Raise KeyboardInterrupt from a progress callback once half of the tasks are complete."""
    if completed_count == total // 2:
        raise KeyboardInterrupt


@pytest.fixture(scope="module")
def uninterrupted(harmonic):
    return run_study(harmonic, jobs=1)


def test_two_workers_give_the_results_of_one(harmonic, uninterrupted):
    xr.testing.assert_identical(run_study(harmonic, jobs=2), uninterrupted)


def test_a_dask_cluster_gives_the_results_of_one_worker(harmonic, uninterrupted):
    distributed = pytest.importorskip("distributed")
    cluster_options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
    }
    get_fingerprint.cache_clear()  # the source may have been edited since the tests began
    with distributed.LocalCluster(n_workers=1, threads_per_worker=2, **cluster_options) as cluster:
        xr.testing.assert_identical(run_study(harmonic, scheduler=cluster.scheduler_address), uninterrupted)
        with distributed.Client(cluster) as client:
            client.run(lambda: get_fingerprint().update(numpy="1.0"))
        with pytest.raises(vh.InputError, match="lacks this version of numpy"):
            run_study(harmonic, scheduler=cluster.scheduler_address)


def test_only_the_same_study_resumes(tokens, harmonic, uninterrupted):
    def run_and_count_resumed(corpus, **options):
        """Return the number of tasks that were loaded from checkpoints, and the study."""
        progress_calls = []
        result = run_study(
            corpus,
            jobs=1,
            progress=lambda completed_count, total: progress_calls.append(completed_count),
            **options,
        )
        return progress_calls[0], result

    with pytest.raises(KeyboardInterrupt):
        run_study(harmonic, jobs=1, progress=interrupt_halfway)
    assert run_and_count_resumed(harmonic, seed=1)[0] == 0
    assert run_and_count_resumed(vh.Mixture(harmonic, prior=2))[0] == 0
    assert run_and_count_resumed(vh.Corpus.from_words(tokens | {"kotu": 1}, language="fin"))[0] == 0
    completed_count, resumed = run_and_count_resumed(vh.Corpus.from_words(tokens, language="fin"))
    assert completed_count == 2
    xr.testing.assert_identical(resumed, uninterrupted)


def test_a_users_sampler_never_resumes_since_it_may_have_been_edited(harmonic, conjugate, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        calibration(vh.Mixture(harmonic, 1), conjugate(), simulations=20, jobs=1, progress=interrupt_halfway)
    assert not list(tmp_path.rglob("*.pickle"))


def test_a_users_model_never_resumes(harmonic, tmp_path):
    class UserMixture(vh.Mixture):
        """A subclass that is not built in."""

    with pytest.raises(KeyboardInterrupt):
        run_study(UserMixture(harmonic), jobs=1, progress=interrupt_halfway)
    assert not list(tmp_path.rglob("*.pickle"))


def test_a_study_that_cannot_be_written_is_not_computed_again(harmonic, tmp_path, monkeypatch):
    def raise_disk_full(*_):
        """Fail as a write to a full disk does."""
        raise OSError("No space left on device")

    progress_calls = []
    options = {
        "sizes": [60],
        "seeds": 1,
        "sweeps": 32,
        "jobs": 1,
        "progress": lambda *arguments: progress_calls.append(arguments),
    }
    monkeypatch.setattr("vharmony.study.save", raise_disk_full)
    with pytest.raises(OSError, match="No space"):
        vh.study.convergence(harmonic, "blocked-gibbs", output=tmp_path, **options)
    progress_calls.clear()
    vh.study.convergence(harmonic, "blocked-gibbs", **options)
    assert progress_calls == [(2, 2)]
    assert not list(tmp_path.rglob("*.pickle"))


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache by XDG_CACHE_HOME")
@pytest.mark.parametrize("stop_signal", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_command_resumes(tmp_path, stop_signal):
    arguments = ["study", "size", "finnish", "--sizes", "50,100", "--repeats", "8", "--json", "--jobs"]
    command = [sys.executable, "-c", "from vharmony.cli.app import main; main()", *arguments]
    options = {"env": os.environ | {"XDG_CACHE_HOME": str(tmp_path)}, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "2"], start_new_session=True, **options) as process:
        while process.poll() is None and len(list(tmp_path.rglob("[0-9]*.pickle"))) < 8:
            time.sleep(0.02)
        os.killpg(process.pid, stop_signal)
        stderr = process.communicate()[1]
    assert stderr.startswith("Stopped after") if stop_signal == signal.SIGINT else "Traceback" not in stderr
    resumed, uninterrupted = (
        subprocess.run([*command, "1"], stdout=subprocess.PIPE, **options) for _ in range(2)
    )
    assert (resumed.stderr[:8], uninterrupted.stderr) == ("Resuming", "")
    assert json.loads(resumed.stdout) == json.loads(uninterrupted.stdout)
    assert not list(tmp_path.rglob("*.pickle"))
