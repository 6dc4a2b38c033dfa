"""How Python functions become Numba kernels, cached on disk.

Kernels never allocate: Python validates and allocates, and kernels fill arrays and return
scalars. That lets them run without reference counts, which would cost more than their work.
They are also plain loops and arithmetic: `compiler` skips Numba's passes for anything more.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
from numba.extending import overload, overload_method
from numpy.typing import NDArray

from sidestep.core.caching import KernelCache, cache_folder
from sidestep.core.compiler import EntryCompiler, InnerCompiler

Array: TypeAlias = NDArray[Any]
Record: TypeAlias = Any  # one NumPy record: named scalars that a kernel can change in place
Function = TypeVar("Function", bound=Callable[..., Any])
Class = TypeVar("Class", bound=type)

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_ENTRY = {**_OPTIONS, "pipeline_class": EntryCompiler, "nogil": True}
_CALLED = {**_OPTIONS, "pipeline_class": InnerCompiler, "forceinline": False}
_INLINE = {**_CALLED, "forceinline": True}
_methods: dict[str, dict[type, Callable[..., Any]]] = {}


class Interpreted:
    """Marks a component written in plain Python, which kernels cannot call."""


def record_type(**fields: Any) -> np.dtype[np.void]:
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)))


def new_record(dtype: np.dtype[np.void], **values: Any) -> Record:
    record = np.zeros(1, dtype)[0]
    for name, value in values.items():
        record[name] = value
    return record


def kernel(function: Function) -> Function:
    """Compile a function, for calls from Python and from other kernels."""
    return _register(function, _entry_point(function), _CALLED)


def inline(function: Function) -> Function:
    """A kernel that is merged into the kernels that call it, for small steps of a hot loop."""
    return _register(function, _entry_point(function), _INLINE)


def composite(function: Function) -> Function:
    """A kernel that takes components, alone or in a named tuple.

    Given an `Interpreted` one it runs as plain Python, and still calls the rest compiled.
    """
    compiled = _entry_point(function)

    def call(*arguments: Any) -> Any:
        for argument in arguments:
            for part in argument if isinstance(argument, tuple) else (argument,):
                if isinstance(part, Interpreted):
                    return function(*arguments)
        return compiled(*arguments)

    return _register(function, call, _INLINE)


def component(cls: Class) -> Class:
    """Make each public method of a named tuple a kernel, chosen by the tuple's class."""
    for name, method in list(vars(cls).items()):
        if inspect.isfunction(method) and not name.startswith("_"):
            if name not in _methods:
                _overload_method(method)
            if any(_parameters(method) != _parameters(twin) for twin in _methods[name].values()):
                raise TypeError(f"components' methods named {name} must share their parameters")
            _methods[name][cls] = method
            setattr(cls, name, functools.wraps(method)(_entry_point(method)))
    return cls


def _parameters(method: Callable[..., Any]) -> int:
    return method.__code__.co_argcount


def _overload_method(model: Callable[..., Any]) -> None:
    """Methods of one name share the signature of the first."""
    name = model.__name__
    by_class = _methods.setdefault(name, {})
    register = overload_method(numba.types.BaseNamedTuple, name, strict=False, jit_options=_INLINE)
    register(functools.wraps(model)(lambda self, *_: by_class.get(self.instance_class)))


def _register(function: Function, call: Callable[..., Any], options: dict[str, Any]) -> Function:
    # As an overload, a kernel called only by kernels compiles no wrapper for Python.
    overload(call, strict=False, jit_options=options)(lambda *_: function)
    return cast(Function, functools.update_wrapper(call, function))


def _entry_point(function: Callable[..., Any]) -> Callable[..., Any]:
    dispatcher = None

    def call(*arguments: Any) -> Any:
        nonlocal dispatcher
        if dispatcher is None:
            dispatcher = _dispatcher(function)
        return dispatcher(*arguments)

    return call


def _dispatcher(function: Callable[..., Any]) -> Any:
    dispatcher = numba.njit(**_ENTRY)(function)
    if not numba.config.DISABLE_JIT and (folder := cache_folder()):
        dispatcher._cache = KernelCache(function, folder)
    return dispatcher
