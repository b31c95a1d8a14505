"""Runs independent tasks in this process, in a process pool, or on a Dask cluster."""

import os
import signal
import threading
import time
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import BrokenExecutor
from contextlib import ExitStack, closing, contextmanager
from functools import lru_cache
from numbers import Integral
from typing import Any, TypedDict

import cloudpickle
import joblib
from threadpoolctl import threadpool_limits

from vharmony.errors import InputError
from vharmony.evaluation.checkpoints import Checkpoints, get_fingerprint
from vharmony.gc_settings import configure_gc

WORKER_STARTUP_SECONDS = 2.0
"""The approximate time that a new worker takes to import the package."""
MAX_JOBS = 256
CONNECT_TIMEOUT_SECONDS = 10
"""For a Dask scheduler, and then again for its first worker."""


class RunOptions(TypedDict, total=False):
    """The options of `run_tasks` that the public functions forward."""

    jobs: int | None
    scheduler: str | None
    progress: Callable[[int, int], None] | None


def run_tasks[T, R](
    function: Callable[[T], R],
    tasks: Sequence[T],
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    resumable: bool = True,
) -> list[R]:
    """Return `[function(task) for task in tasks]`.

    By default the tasks start in this process, and move to all cores once the remaining work exceeds the
    workers' startup cost. `jobs` sets the number of processes, and `scheduler` is a Dask cluster's address.

    Each result is checkpointed until all are complete, so that the same call resumes after a kill. `function`
    (or a `functools.partial` of it) and the task must therefore hold every input of the result: a seed, and
    data instead of a file name. If they cannot, pass `resumable=False`.
    """
    if jobs is not None and not (isinstance(jobs, Integral) and 1 <= jobs <= MAX_JOBS):
        raise InputError(f"jobs must be an integer from 1 to {MAX_JOBS}, not {jobs!r}.")
    if jobs and scheduler:
        raise InputError("A Dask cluster sets the number of workers. Give jobs or scheduler, not both.")
    checkpoints = Checkpoints(function, tasks) if resumable else None
    results: dict[int, R] = checkpoints.load_results() if checkpoints else {}
    pending = {index: task for index, task in enumerate(tasks) if index not in results}
    completed = (
        _run_on_cluster(function, pending, scheduler) if scheduler else _run_locally(function, pending, jobs)
    )
    report_progress = progress or (lambda completed_count, total: None)
    report_progress(len(results), len(tasks))
    with closing(completed):
        for index, result in completed:
            results[index] = result
            if checkpoints:
                checkpoints.save_result(index, result)
            report_progress(len(results), len(tasks))
    if checkpoints:
        checkpoints.discard_results()
    return [results[index] for index in range(len(tasks))]


def _run_locally[T, R](
    function: Callable[[T], R], tasks: Mapping[int, T], jobs: int | None
) -> Generator[tuple[int, R]]:
    """Yield (index, result) from this process, and from a pool once that is requested or is faster."""
    pending = dict(tasks)
    max_worker_count = jobs or joblib.cpu_count()
    start_time = time.perf_counter()
    for completed_count, (index, task) in enumerate(tasks.items()):
        elapsed = time.perf_counter() - start_time
        is_slow = (
            elapsed > WORKER_STARTUP_SECONDS / 2
            and elapsed * len(pending) > 2 * WORKER_STARTUP_SECONDS * completed_count
        )
        worker_count = min(max_worker_count, len(pending))
        if (jobs or is_slow) and worker_count > 1:
            yield from _run_in_pool(function, pending, worker_count)
            return
        yield _run_task(function, index, task)
        del pending[index]


def _run_in_pool[T, R](
    function: Callable[[T], R], tasks: Mapping[int, T], worker_count: int
) -> Generator[tuple[int, R]]:
    """Yield (index, result) from `worker_count` processes, in order of completion."""
    thread_count = max(1, joblib.cpu_count() // worker_count)
    initialisation = {"initializer": _initialise_worker, "initargs": (os.getpid(),)}
    with (
        joblib.parallel_config("loky", inner_max_num_threads=thread_count, **initialisation),
        _ignore_interrupts(),
    ):
        completed = _submit_tasks(function, tasks, worker_count)
    try:
        yield from completed
    except BrokenExecutor:
        raise ChildProcessError(
            "A worker was killed, perhaps for lack of memory. Run again with fewer jobs."
        ) from None


def _run_on_cluster[T, R](
    function: Callable[[T], R], tasks: Mapping[int, T], address: str
) -> Generator[tuple[int, R]]:
    """Yield (index, result) from the Dask cluster at `address`, in order of completion."""
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'vharmony[dask]'") from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=CONNECT_TIMEOUT_SECONDS))
            client.wait_for_workers(1, timeout=CONNECT_TIMEOUT_SECONDS)
        except (OSError, ValueError, TypeError) as error:
            raise InputError(
                f"Found no Dask scheduler with workers at {address}: {error}. "
                "Give the address that `dask scheduler` prints."
            ) from None
        _check_workers(client)
        with joblib.parallel_config("dask", client=client):
            completed = _submit_tasks(function, tasks, -1)
        yield from completed


def _check_workers(client: Any) -> None:
    """Raise InputError if a worker has other software, whose results would be checkpointed as ours."""
    for worker, response in client.run(get_fingerprint, on_error="return").items():
        worker_versions = (
            response if isinstance(response, dict) else get_fingerprint() | {"vharmony": "missing"}
        )
        if mismatches := [
            name for name, version in get_fingerprint().items() if worker_versions.get(name) != version
        ]:
            raise InputError(
                f"The Dask worker at {worker} lacks this version of {', '.join(mismatches)}. "
                "Install the same packages on every worker as here, and restart the workers."
            )


def _submit_tasks[T, R](function: Callable[[T], R], tasks: Mapping[int, T], worker_count: int) -> Any:
    """Start the tasks on the active joblib backend, and return a generator of (index, result)."""
    parallel = joblib.Parallel(worker_count, return_as="generator_unordered", max_nbytes=None)
    pickled_function = cloudpickle.dumps(function)  # once, since it may hold a large corpus
    return parallel(
        joblib.delayed(_run_pickled_task)(pickled_function, index, task) for index, task in tasks.items()
    )


def _run_pickled_task(pickled_function: bytes, index: int, task: Any) -> tuple[int, Any]:
    """Run one task in a worker, which unpickles the function only once."""
    return _run_task(_unpickle_function(pickled_function), index, task)


_unpickle_function = lru_cache(maxsize=1)(cloudpickle.loads)


def _run_task[T, R](function: Callable[[T], R], index: int, task: T) -> tuple[int, R]:
    """Return (index, function(task)), computed with one BLAS thread."""
    with threadpool_limits(1, "blas"):  # more threads would round sums differently
        return index, function(task)


@contextmanager
def _ignore_interrupts() -> Iterator[None]:
    """Ignore SIGINT within the block. Workers started in it inherit that, so only this process stops them."""
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            stack.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        yield


def _initialise_worker(parent_pid: int) -> None:
    """Configure a worker, and make it exit soon after the process `parent_pid`, even if that is killed."""
    configure_gc()

    def watch_parent() -> None:
        """Poll the parent's process ID, and exit once it changes."""
        while os.getppid() == parent_pid:
            time.sleep(0.5)
        os._exit(1)

    threading.Thread(target=watch_parent, daemon=True).start()
