"""The cache of kernels, tried on a small copy of the package."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import pytest

import sidestep
from sidestep.jit.kernels import compiling_only, component, dispatched, kernel

KERNEL = "from sidestep.jit.kernels import kernel\n{}\n@kernel\ndef {}():\n    return {}\n"
PROBE = """
from numba.core import event
from sidestep.outer import outer
with event.install_recorder("numba:compile") as compilations:
    print(outer(), "compiled" if compilations.buffer else "loaded")
"""


@pytest.fixture
def package(tmp_path):
    """The compiler, and a kernel that calls one in another file, which reads a third's constant."""
    source, package = Path(sidestep.__file__).parent, tmp_path / "install" / "sidestep"
    shutil.copytree(source / "jit", package / "jit", ignore=shutil.ignore_patterns("__pycache__"))
    (package / "__init__.py").touch()
    (package / "sizes.py").write_text("SIZE = 1\n")
    (package / "inner.py").write_text(
        KERNEL.format("from sidestep.sizes import SIZE", "inner", "SIZE")
    )
    calling = KERNEL.format("from sidestep.inner import inner", "outer", "inner()")
    (package / "outer.py").write_text(calling)
    return package


def probe(package, cache, bounds="0"):
    settings = {"PYTHONPATH": package.parent, "NUMBA_CACHE_DIR": cache, "NUMBA_BOUNDSCHECK": bounds}
    environment = os.environ | {name: str(value) for name, value in settings.items()}
    command = [sys.executable, "-B", "-c", PROBE]
    return subprocess.check_output(command, env=environment, text=True, timeout=300).strip()


@pytest.mark.parametrize(
    ("statement", "name"),
    [
        ("import sidestep.sizes as sizes", "sizes.SIZE"),
        ("from . import sizes", "sizes.SIZE"),
        ("from .sizes import \\\n    SIZE", "SIZE"),
        ("try:\n    from .sizes import SIZE\nfinally:\n    pass", "SIZE"),
    ],
)
def test_an_import_counts_however_it_is_written(package, tmp_path, statement, name):
    (package / "inner.py").write_text(KERNEL.format(statement, "inner", name))
    assert probe(package, tmp_path / "cache") == "1 compiled"
    (package / "sizes.py").write_text("SIZE = 2\n")
    assert probe(package, tmp_path / "cache") == "2 compiled"


def test_kernels_are_kept_until_what_they_call_or_read_changes(package, tmp_path):
    cache, installed = tmp_path / "cache", set(package.rglob("*"))
    assert probe(package, cache) == "1 compiled"
    (package / "words.py").write_text("NO_KERNEL = True\n")
    assert probe(package, cache) == "1 loaded"
    assert probe(package, cache, bounds="1") == "1 compiled"
    (package / "sizes.py").write_text("SIZE = 2\n")
    assert probe(package, cache) == "2 compiled"
    (package / "inner.py").write_text(KERNEL.format("", "inner", 3))
    assert probe(package, cache) == "3 compiled"
    # Nothing is written beside the sources, so they may be read-only.
    assert set(package.rglob("*")) == installed | {package / "words.py"}


def test_kernels_are_kept_when_the_package_moves(package, tmp_path):
    assert probe(package, tmp_path / "cache") == "1 compiled"
    moved = shutil.copytree(package, tmp_path / "unpacked" / "sidestep", copy_function=shutil.copy)
    assert probe(moved, tmp_path / "cache") == "1 loaded"


def test_kernels_run_with_nowhere_to_keep_them(package, tmp_path):
    (tmp_path / "file").touch()
    assert probe(package, tmp_path / "file" / "cache") == "1 compiled"
    assert not list(package.rglob("__pycache__"))


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("content", [b"", b"\x80\x05 not a kernel"])
def test_a_damaged_cache_is_rebuilt(package, tmp_path, suffix, content):
    cache = tmp_path / "cache"
    probe(package, cache)
    (damaged,) = cache.rglob(f"*.{suffix}")
    damaged.write_bytes(content)
    assert probe(package, cache) == "1 compiled"
    assert probe(package, cache) == "1 loaded"


@dispatched
def measure(ruler, length): ...


@component
class Ruler(NamedTuple):
    scale: int

    def measure(self, length):
        return self.scale * length


def test_a_components_methods_take_no_name_from_other_named_tuples():
    class Options(NamedTuple):
        measure: int

    assert kernel(lambda ruler: measure(ruler, 7))(Ruler(3)) == 21
    assert numba.njit(lambda options: options.measure + 1)(Options(20)) == 21


def test_only_the_chosen_kernels_are_compiled_and_only_for_the_while():
    # Whole numbers have 64 bits in compiled code, and any number in Python.
    chosen, other = kernel(lambda n: n * n), kernel(lambda n: n * n)
    with compiling_only(chosen):
        assert (chosen(2**32), other(2**32)) == (0, 2**64)
    assert other(2**32) == 0


def test_a_navigator_runs_without_the_compiler():
    code = "import sidestep; print(sidestep.Navigator((5, 3), (4, 0)).act((1, 0), movers=[(0, 2)]))"
    environment = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    command = [sys.executable, "-W", "error", "-c", code]
    assert subprocess.check_output(command, env=environment, text=True).strip() == "(1, 0)"
