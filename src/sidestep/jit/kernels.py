"""How Python functions become Numba kernels, cached on disk.

Kernels never allocate: Python validates and allocates, and kernels fill arrays and return
scalars. That lets them run without reference counts, which would cost more than their work.
"""

import contextlib
import functools
import inspect
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload
from numpy.typing import NDArray

from sidestep.jit.cache import cache_for

Array: TypeAlias = NDArray[Any]
# In a kernel `int` keeps a narrow type, and each type of argument compiles its callees again.
as_index = cast(Callable[[Any], int], np.int64)
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

# Numba compiles a callee again for each set of options among its callers, so there are few sets.
_CALLED = {"_nrt": False, "error_model": "numpy", "forceinline": False, "fastmath": False}
_INLINE = {**_CALLED, "forceinline": True}
_VECTORISED = {**_CALLED, "fastmath": {"reassoc", "contract", "nsz"}}

_worth_compiling: set[Callable[..., Any]] = set()  # when empty, all are


class Interpreted:
    """Marks a component written in plain Python, which kernels cannot call."""


def kernel(function: Function) -> Function:
    """Compile a function, for calls from Python and from other kernels."""
    return _register(function, _entry_point(function, _CALLED), _CALLED)


def inline(function: Function) -> Function:
    """A kernel that is merged into the kernels that call it, for small steps of a hot loop."""
    return _register(function, _entry_point(function, _CALLED), _INLINE)


def vectorised(function: Function) -> Function:
    """A kernel whose sums may be reordered, so that they compile to vector instructions."""
    return _register(function, _entry_point(function, _VECTORISED), _VECTORISED)


def expanded(function: Function) -> Function:
    """Its text is put in place of each call, since a kernel cannot return a tuple of records."""
    return cast(Function, numba.njit(inline="always")(function))


def composite(function: Function) -> Function:
    """A kernel that takes components, alone or in a named tuple.

    Given an `Interpreted` one it runs as plain Python, and still calls the rest compiled.
    """
    return _register(function, _unless_interpreted(function), _INLINE)


def component(cls: Class) -> Class:
    """Make each public method of a named tuple a composite, which kernels call as `dispatched`."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            setattr(cls, name, functools.wraps(method)(_unless_interpreted(method)))
    return cls


def dispatched(declaration: Function) -> Function:
    """A function that calls the method of its own name on its first argument, a component."""
    name = declaration.__name__

    def call(part: Any, *arguments: Any) -> Any:
        return getattr(part, name)(*arguments)

    def method_of(*types: Any) -> Any:
        return getattr(types[0].instance_class, name).__wrapped__

    overload(call, strict=False, jit_options=_INLINE)(method_of)
    return cast(Function, functools.update_wrapper(call, declaration))


def in_python(function: Function) -> Function:
    """A kernel's own function, for a step so small that a call of the kernel would cost more."""
    return cast(Function, inspect.unwrap(function))


@contextlib.contextmanager
def compiling_only(*kernels: Callable[..., Any]) -> Iterator[None]:
    """Meanwhile, any other kernel that Python calls is interpreted, unless it is already loaded."""
    _worth_compiling.update(map(in_python, kernels))
    try:
        with np.errstate(over="ignore"):
            yield
    finally:
        _worth_compiling.clear()


def _register(function: Function, call: Callable[..., Any], options: dict[str, Any]) -> Function:
    # As an overload, a kernel called only by kernels compiles no wrapper for Python.
    overload(call, strict=False, jit_options=options)(lambda *_: function)
    return cast(Function, functools.update_wrapper(call, function))


def _unless_interpreted(function: Callable[..., Any]) -> Callable[..., Any]:
    compiled = _entry_point(function, _CALLED)

    def call(*arguments: Any) -> Any:
        for argument in arguments:
            for part in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(part, Interpreted):
                    return function(*arguments)
        return compiled(*arguments)

    return call


def _entry_point(function: Callable[..., Any], options: dict[str, Any]) -> Callable[..., Any]:
    if numba.config.DISABLE_JIT:  # random streams overflow on purpose
        return np.errstate(over="ignore")(function)
    dispatcher = None

    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        if dispatcher is None:
            if _worth_compiling and function not in _worth_compiling:
                return function(*arguments)
            with cache_for(function.__module__) as cache:
                dispatcher = numba.njit(cache=cache, nogil=True, **options)(function)
        try:
            return dispatcher(*arguments)
        except Exception as error:
            if not _failed_to_load(dispatcher, arguments, error):
                raise
        dispatcher.recompile()  # which also empties its damaged cache
        return dispatcher(*arguments)

    return call


def _failed_to_load(dispatcher: Any, arguments: tuple[Any, ...], error: Exception) -> bool:
    """A damaged cache can raise anything. It is told by there being no compiled code yet."""
    if isinstance(error, numba.NumbaError):
        return False
    return tuple(map(numba.typeof, arguments)) not in dispatcher.signatures
