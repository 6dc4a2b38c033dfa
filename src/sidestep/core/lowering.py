"""Shortcuts through Numba's compiler, which was not made for deep calls on large named tuples.

They change how long compiling takes, and no result. They use Numba's internals, as of 0.68.
"""

# mypy: disable-error-code="misc, untyped-decorator"

import gc
from collections import Counter
from typing import Any

import numba
from numba.core import codegen, compiler, ir, lowering, typed_passes
from numba.core.compiler_machinery import register_pass
from numba.core.targetconfig import ConfigStack
from numba.extending import models, register_model

# Passes for what kernels do not use: `with`, closures, `raise`, branches on types or on None,
# unrolling over tuples, and array expressions.
_NEEDLESS_PASSES = {
    "WithLifting",
    "InlineClosureLikes",
    "MakeFunctionToJitFunction",
    "RewriteDynamicRaises",
    "RewriteSemanticConstants",
    "DeadBranchPrune",
    "FindLiterallyCalls",
    "LiteralUnroll",
    "LiteralPropagationSubPipelinePass",
    "NopythonRewrites",
}


class WholeTupleModel(models.TupleModel):
    """Passes a tuple as one argument. Numba would take it apart into hundreds at every call."""

    def get_argument_type(self) -> Any:
        return self.get_value_type()

    def as_argument(self, _: Any, value: Any) -> Any:
        return value

    from_argument = as_argument


@register_model(numba.types.NamedTuple)
def _tuple_model(manager: Any, kind: Any) -> Any:
    """Other libraries' tuples keep Numba's model, which their cached code expects."""
    ours = kind.instance_class.__module__.startswith("sidestep.")
    return (WholeTupleModel if ours else models.TupleModel)(manager, kind)


class _Lower(lowering.Lower):
    """Keeps off the stack what only the first block assigns, such as the arguments.

    LLVM would split a tuple on the stack into its fields at every use.
    """

    def _find_singly_assigned_variable(self) -> None:
        super()._find_singly_assigned_variable()
        assigned = {
            label: [statement.target.name for statement in block.find_insts(ir.Assign)]
            for label, block in self.blocks.items()
        }
        times = Counter(name for names in assigned.values() for name in names)
        self._singly_assigned_vars |= {name for name in assigned[self.firstblk] if times[name] == 1}


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "sidestep_lowering"
    lowering_class = _Lower


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        """Left to the one optimisation of the entry point."""
        module.data_layout = self.codegen._data_layout


class _InnerLibrary(_Library):
    """Plain LLVM IR. Numba would optimise it and emit machine code at every level of calls."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "external":
                function.linkage = "linkonce_odr"  # or Numba would copy the module to do it
        self._finalized = True


class _EntryLibrary(_Library):
    def _optimize_final_module(self) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == "linkonce_odr":  # linked in, so called only from here
                function.linkage = "internal"
        passes, builder = self.codegen._module_pass_manager()
        passes.run(self._final_module, builder)


class _Compiler(compiler.Compiler):
    def define_pipelines(self) -> list[Any]:
        # Numba compiles a callee again for each caller with other flags, so all show the same.
        shown = ConfigStack().top()
        shown.forceinline, shown.no_cpython_wrapper, shown.release_gil = True, True, False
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
        context = self.state.targetctx  # this compilation's own copy
        self.state.library = _InnerLibrary(context.codegen(), function.__qualname__)
        # There is nothing to execute, but Numba files the result under a unique built-in function.
        context.get_executable = lambda library, *_: library.__sizeof__
        return super().compile_extra(function)


class EntryCompiler(_Compiler):
    """For a kernel that Python calls."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _EntryLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and most of them stay
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()
