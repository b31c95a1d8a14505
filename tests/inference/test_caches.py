"""A cache that a crash or a full disk has corrupted is replaced, and no later run fails."""

import importlib.util

import pytest


@pytest.mark.parametrize("corrupt_pattern", ["*.nbi", "*.nbc"])
def test_a_corrupt_numba_cache_is_replaced(tmp_path, monkeypatch, corrupt_pattern):
    monkeypatch.setattr("numba.config.CACHE_DIR", str(tmp_path))
    source = tmp_path / "kernel.py"
    source.write_text("from vharmony.inference.kernels.compiled import jit\n@jit\ndef one(): return 1")
    monkeypatch.syspath_prepend(tmp_path)

    def count_cache_hits():
        kernel = importlib.reload(importlib.import_module("kernel")).one
        assert kernel() == 1
        return len(kernel.stats.cache_hits)

    count_cache_hits()
    (file,) = tmp_path.rglob(corrupt_pattern)
    file.write_bytes(b"")
    assert [count_cache_hits(), count_cache_hits()] == [0, 1]
