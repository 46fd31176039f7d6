"""Making millions of small objects at once, as when a large memory is read."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """None of them is garbage, yet the collector's searches would take more time than the work."""
    # Only the thread that turned it off turns it on, so none can leave it off.
    if was_on := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
