"""Keeping the garbage collector from passing again and again over objects that are no garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def no_collection() -> Iterator[None]:
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Collect nothing during a block of imports, and never pass over its objects afterwards."""
    with no_collection():
        yield
        gc.freeze()
