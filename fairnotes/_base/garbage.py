"""Spare Python's garbage collector the objects that stay to the end of a process."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def lasting_objects() -> Iterator[None]:
    """Keep the garbage collector off what is made here, now and later.

    Imported modules are never garbage, and searching them takes a seventh of an audit's time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
