"""Garbage collector settings for the processes that vharmony starts: the command and its workers."""

import atexit
import gc


def configure_gc() -> None:
    """Raise the generation-0 threshold, and skip the collection at exit.

    Most objects come from imports and are never freed. Traversing them takes a quarter of a command's time.
    """
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
