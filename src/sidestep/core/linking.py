"""An entry point and all that it calls, linked and optimised once.

Numba would link, optimise and emit machine code again at every level of calls.
"""

# mypy: disable-error-code="misc"

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from numba.core import codegen


class _Library(codegen.JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self.codegen._data_layout

    def _change_linkage(self, old: str, new: str) -> None:
        for function in self.get_defined_functions():
            if function.linkage.name == old:
                function.linkage = new

    def _link_callees(self, module: Any) -> None:
        # Callers come first, as the linker takes only the functions that it has seen called.
        for callee in reversed(_callees(self, {})):
            ours = isinstance(callee, InnerLibrary)
            part = callee._final_module if ours else callee._get_module_for_linking()
            module.link_in(part, preserve=True)


class InnerLibrary(_Library):
    """One kernel as plain LLVM IR, without its callees."""

    def finalize(self) -> None:
        self._change_linkage("external", "linkonce_odr")
        self._finalized = True

    def _get_module_for_linking(self) -> Any:
        """For a caller that Numba compiles in its own way, which expects the callees too."""
        module = self._final_module.clone()
        self._link_callees(module)
        return module


class EntryLibrary(_Library):
    def finalize(self) -> None:
        self._link_callees(self._final_module)
        self._linking_libraries: list[Any] = []
        super().finalize()

    def _optimize_final_module(self) -> None:
        self._change_linkage("linkonce_odr", "internal")  # linked in, so called only from here
        passes, builder = self.codegen._module_pass_manager()
        _wait_for(lambda: passes.run(self._final_module, builder))

    def _finalize_specific(self) -> None:
        _wait_for(super()._finalize_specific)


def _callees(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """Add each library after those that it calls. Numba's own hold their callees already."""
    for callee in library._linking_libraries:
        if callee not in found:
            if isinstance(callee, InnerLibrary):
                _callees(callee, found)
            found[callee] = None
    return found


def _wait_for(work: Callable[[], object]) -> None:
    """LLVM works for seconds on end. With that in another thread, this one hears Ctrl-C.

    The command line knows that thread by its name.
    """
    pool = ThreadPoolExecutor(1, "llvm")
    future = pool.submit(work)
    pool.shutdown(wait=False)
    future.result()
