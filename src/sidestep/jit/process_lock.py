"""Workers on one machine take turns at compiling, so that each kernel is compiled once."""

import functools
import threading
from pathlib import Path

from filelock import FileLock
from numba.core import event

from sidestep.jit.cache import cache_root

_registering = threading.Lock()


class _Turns(event.Listener):  # type: ignore[misc]
    """Extends Numba's own lock across processes.

    Numba holds that lock from looking in its cache until it has saved there. So whoever waited
    finds the kernel on disk.
    """

    def __init__(self, folder: Path) -> None:
        self._lock = FileLock(folder / "compiling.lock")

    def on_start(self, _: object) -> None:
        self._lock.acquire()

    def on_end(self, _: object) -> None:
        self._lock.release()


def take_turns_compiling() -> None:
    """For the rest of this process's life."""
    with _registering:  # with two listeners, a thread would wait for itself
        _register()


@functools.cache
def _register() -> None:
    if folder := cache_root():
        event.register("numba:compiler_lock", _Turns(folder))
