"""Compiled kernels on disk."""

import functools
import hashlib
import os
import re
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import platformdirs
from numba.core.caching import FunctionCache

_setting_lock = threading.Lock()
_IMPORT_OF_CONSTANTS = re.compile(r"from sidestep\.([\w.]+) import (?:\([^)]*|.*)\b[A-Z_]{2,}\b")


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any], folder: Path) -> None:
        with _setting_lock:  # Numba reads this setting here; other libraries keep theirs
            theirs, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(folder)
            try:
                super().__init__(function)
            finally:
                numba.config.CACHE_DIR = theirs

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba would first import all that it can compile, and start its allocator."""
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


@functools.cache
def cache_folder() -> Path | None:
    """Where compiled kernels are kept, or None if it cannot be written.

    Numba notices a change only in a kernel's own file, not in what it calls or reads. So the
    folder is named after every source that a kernel can depend on.
    """
    digest = hashlib.sha256(f"bounds checks: {numba.config.BOUNDSCHECK}".encode())
    for path in sorted(_kernel_sources()):
        digest.update(path.read_bytes())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("sidestep")
    folder = Path(root, f"kernels-{digest.hexdigest()[:16]}")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return None
    return folder if os.access(folder, os.W_OK) else None


def _kernel_sources() -> set[Path]:
    """The core, the files that may hold kernels, and those whose constants they import."""
    package, found = Path(__file__).parents[1], set()
    for path in package.rglob("*.py"):
        source = path.read_text(encoding="utf-8")
        if path.parent.name == "core" or "sidestep.core.compiled" in source:
            modules = _IMPORT_OF_CONSTANTS.findall(source)
            found |= {path, *(package / f"{name.replace('.', '/')}.py" for name in modules)}
    return set(filter(Path.is_file, found))
