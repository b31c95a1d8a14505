"""The completed tasks of an incomplete run, stored in the user's cache directory."""

import hashlib
import pickle
import platform
import re
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import fields, is_dataclass
from functools import cache
from importlib.metadata import PackageNotFoundError, requires, version
from itertools import chain
from pathlib import Path
from typing import Any

from joblib.hashing import NumpyHasher
from platformdirs import user_cache_path

from vharmony.models.model import Model

RETENTION_DAYS = 30
PACKAGE_DIRECTORY = Path(__file__).parents[1]

_deferred_discards: ContextVar["list[Checkpoints] | None"] = ContextVar("deferred_discards", default=None)


class _Hasher(NumpyHasher):
    """A hasher whose digest is the same in every process, and ignores cached properties."""

    def save(self, obj: Any) -> None:
        """Add a canonical form of `obj` to the digest."""
        if isinstance(obj, frozenset):  # joblib sorts only sets, and the order differs in each process
            obj = set(obj)
        elif isinstance(obj, Model):  # without its cached properties
            obj = type(obj), obj.corpus, obj.options
        elif is_dataclass(obj) and not isinstance(obj, type):  # likewise
            obj = type(obj), [getattr(obj, field.name) for field in fields(obj)]
        elif type(obj) in (tuple, list) and len(obj) > 100 and _has_only_primitives(obj):
            obj = repr(obj)  # joblib takes seconds to hash a corpus's words and patterns individually
        super().save(obj)


def _has_only_primitives(items: Sequence[Any]) -> bool:
    """Return whether `items` holds only strings and integers, or only tuples of them."""
    types = set(map(type, items))
    return (set(map(type, chain.from_iterable(items))) if types == {tuple} else types) <= {str, int}


class Checkpoints:
    """One directory for each run, named by a hash of every input of its results.

    If the cache is read-only, full or corrupt, the run still succeeds, but cannot resume.
    """

    def __init__(self, function: Callable[..., Any], tasks: Sequence[Any]) -> None:
        key = _Hasher("sha1").hash((get_fingerprint(), function, list(tasks)))
        self.directory = user_cache_path("vharmony") / "unfinished" / key

    def load_results(self) -> dict[int, Any]:
        """Return the readable results by task index."""
        results = {}
        for path in self.directory.glob("[0-9]*.pickle"):
            with suppress(Exception):  # a corrupt pickle can raise anything
                results[int(path.stem)] = pickle.loads(path.read_bytes())
        return results

    def save_result(self, index: int, result: Any) -> None:
        """Store the result of task `index`, if the cache is writable."""
        with suppress(OSError):  # a truncated pickle fails to load
            self.directory.mkdir(0o700, parents=True, exist_ok=True)
            (self.directory / f"{index}.pickle").write_bytes(pickle.dumps(result))

    def discard_results(self) -> None:
        """Remove this run's results, and those of runs older than RETENTION_DAYS."""
        if (deferred := _deferred_discards.get()) is not None:
            deferred.append(self)
            return
        shutil.rmtree(self.directory, ignore_errors=True)
        with suppress(OSError):
            for directory in self.directory.parent.iterdir():
                if time.time() - directory.stat().st_mtime > RETENTION_DAYS * 86400:
                    shutil.rmtree(directory)


@contextmanager
def defer_checkpoint_removal() -> Iterator[None]:
    """Defer the removal of checkpoints until the block has succeeded.

    If a run's results cannot be written, the next attempt then has nothing to compute.
    """
    deferred: list[Checkpoints] = []
    token = _deferred_discards.set(deferred)
    try:
        yield
    finally:
        _deferred_discards.reset(token)
    for checkpoints in deferred:
        checkpoints.discard_results()


@cache
def get_fingerprint() -> dict[str, str]:
    """Return the versions of Python and the dependencies, and a hash of this package's source files."""
    files = sorted(path for pattern in ("*.py", "*.toml") for path in PACKAGE_DIRECTORY.rglob(pattern))
    versions = {
        "vharmony": hashlib.sha1(b"".join(map(Path.read_bytes, files))).hexdigest(),
        "Python": ".".join(platform.python_version_tuple()[:2]),
    }
    dependencies = [
        re.split(r"[^\w.-]", line)[0] for line in requires("vharmony") or () if "extra ==" not in line
    ]
    for name in (*dependencies, "arviz-stats"):
        with suppress(PackageNotFoundError):
            versions[name] = version(name)
    return versions
