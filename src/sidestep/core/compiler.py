"""Shortcuts through Numba's compiler, which was not made for deep calls on large named tuples.

They change how long compiling takes, and no result. With `lowering`, `linking`, `caching` and
`pinned`, they use Numba's internals as of 0.68.
"""

# mypy: disable-error-code="misc, untyped-decorator"

import functools
import gc
import hashlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import compiler, funcdesc, typed_passes, types
from numba.core.compiler_machinery import register_pass
from numba.core.targetconfig import ConfigStack

from sidestep.core.linking import EntryLibrary, InnerLibrary
from sidestep.core.lowering import KernelLower

_NEEDLESS_PASSES = {
    # For what kernels do not use: `with`, closures, `raise`, branches on types or on None,
    # unrolling over tuples, and array expressions.
    "WithLifting",
    "InlineClosureLikes",
    "InlineInlinables",
    "MakeFunctionToJitFunction",
    "RewriteDynamicRaises",
    "RewriteSemanticConstants",
    "DeadBranchPrune",
    "FindLiterallyCalls",
    "LiteralUnroll",
    "LiteralPropagationSubPipelinePass",
    "NopythonRewrites",
    # For the lifetimes of variables, which matter only to reference counts.
    "IRProcessing",
    "IRLegalization",
}


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "sidestep_lowering"
    lowering_class = KernelLower


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        # Numba compiles a callee again for each caller with other flags, so all show the same.
        shown = ConfigStack().top()
        shown.forceinline, shown.no_cpython_wrapper, shown.release_gil = True, True, False
        self.state.targetctx.mangler = _short_symbol  # the context is this compilation's own copy
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, description)
            for step, description in pipeline.passes
            if step.__name__ not in _NEEDLESS_PASSES
        ]
        pipeline.finalize()
        return [pipeline]


class InnerCompiler(_Compiler):
    """For a kernel that another kernel calls."""

    def compile_extra(self, function: Any) -> Any:
        context = self.state.targetctx
        self.state.library = InnerLibrary(context.codegen(), function.__qualname__)
        # There is nothing to execute, but Numba files the result under a unique built-in function.
        context.get_executable = lambda library, *_: library.__sizeof__
        return super().compile_extra(function)


class EntryCompiler(_Compiler):
    """For a kernel that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        with _collector_paused(), _calls_typed_once():
            return _with_room(super().compile_extra, function)


def _short_symbol(name: str, arguments: Any, abi_tags: Any = (), uid: int | None = None) -> Any:
    """Numba would spell out every field of every argument."""
    digest = hashlib.sha256(repr((arguments, abi_tags)).encode()).hexdigest()[:32]
    return funcdesc.default_mangler(name, (), abi_tags=[digest], uid=uid)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """Compiling makes millions of objects, and most of them stay."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    except KeyboardInterrupt:
        gc.freeze()  # Thawed, they count as old, so no search of them delays the stop.
        gc.unfreeze()
        raise
    finally:
        if collecting:
            gc.enable()


@contextmanager
def _calls_typed_once() -> Iterator[None]:
    """Numba tries every meaning of an operator, several times for each use of it.

    Its compiler's lock is held here, so no other library's compilation sees the change.
    """
    functions: Any = types.Function
    search = functions.get_call_type
    remembered = functools.cache(lambda *call: search(*call, {}))

    def get_call_type(function: Any, context: Any, arguments: Any, keywords: Any) -> Any:
        if keywords:
            return search(function, context, arguments, keywords)
        return remembered(function, context, tuple(arguments))

    functions.get_call_type = get_call_type
    try:
        yield
    finally:
        functions.get_call_type = search


def _with_room(function: Callable[[Any], Any], argument: Any) -> Any:
    """Call from a frame so large that CPython maps megabytes for it and for those above it.

    It otherwise maps 16 kB at a time, and a deep recursion does that at every few calls.
    """
    return function(argument)


_with_room.__code__ = _with_room.__code__.replace(co_stacksize=2**17)
