"""Compilation with numba, a fault-tolerant disk cache for it, and thread pools."""

import zlib
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from functools import cache
from itertools import starmap
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache
from threadpoolctl import ThreadpoolController

_PACKAGE_DIRECTORY = Path(__file__).parents[2]
_CACHE_ERRORS = OSError, EOFError, UnpicklingError


@cache
def _compute_checksum(subpackage: str) -> int:
    """Return a checksum of the source that the compiled functions of `subpackage` can inline.

    numba detects a change only to a function's own file, but kernels inline each other and a model's tables.
    """
    directories = "inference/kernels", f"inference/{subpackage}", f"models/{subpackage}"
    files = {file for directory in directories for file in (_PACKAGE_DIRECTORY / directory).glob("*.py")}
    return zlib.crc32(b"".join(map(Path.read_bytes, sorted(files))))


class _Cache(FunctionCache):
    """A cache that tolerates a full disk and corrupt files, and is invalidated by edits to inlined code.

    `cache=True` does neither. This extends a private class, which is why numba has an upper bound.
    """

    def _index_key(self, sig: Any, codegen: Any) -> tuple[Any, ...]:
        subpackage = Path(self._py_func.__code__.co_filename).parent.name
        return *super()._index_key(sig, codegen), _compute_checksum(subpackage)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except _CACHE_ERRORS:  # the caller compiles again, and replaces the corrupt file
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(*_CACHE_ERRORS):
            super().save_overload(sig, data)


def jit[F: Callable[..., Any]](function: F, **options: Any) -> F:
    """Compile `function` on first use. It releases the GIL, and divides by zero as NumPy does."""
    # Sums may be reassociated, so that they vectorise. Infinities and NaN keep their IEEE semantics.
    defaults: dict[str, Any] = {"fastmath": {"reassoc", "contract"}, "no_cfunc_wrapper": True, "_nrt": True}
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **defaults | options)(function)
    if not function.__closure__:  # a closure is cached as part of its callers
        with suppress(RuntimeError):  # no cache directory is writable
            compiled._cache = _Cache(function)
    return cast(F, compiled)


def jit_inner[F: Callable[..., Any]](function: F) -> F:
    """Compile a `function` that allocates nothing, and that only compiled code calls.

    It does no reference counting, which on a hundred words would take a quarter of the time.
    """
    return jit(function, _nrt=False, no_cpython_wrapper=True)


def limit_blas_threads() -> AbstractContextManager[Any]:
    """Return a context with one BLAS thread. On small matrices, more would only spin on the chains' cores."""
    return _get_thread_controller().limit(limits=1, user_api="blas")


_get_thread_controller = cache(ThreadpoolController)


def map_on_threads[R](function: Callable[..., R], *iterables: Iterable[Any]) -> list[R]:
    """Return `map(function, *iterables)` from all cores. The threads end with the call, so a fork is safe."""
    calls = list(zip(*iterables, strict=True))
    core_count = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if core_count == 1:
        return list(starmap(function, calls))
    with ThreadPoolExecutor(core_count - 1) as pool:  # the calling thread is the last worker
        futures = {i: pool.submit(function, *call) for i, call in enumerate(calls) if i % core_count}
        results = list(starmap(function, calls[::core_count]))
    return [futures[i].result() if i in futures else results[i // core_count] for i in range(len(calls))]
