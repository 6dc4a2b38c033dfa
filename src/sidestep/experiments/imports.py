"""The files beside a user's class that its code imports, and that results so depend on."""

import ast
import contextlib
import os
from collections.abc import Iterator
from pathlib import Path

from sidestep.core.files import read_bytes


def own_imports(file: Path) -> list[Path]:
    """At any depth, found by reading: what a process has imported depends on its history."""
    if "site-packages" in file.parts:  # beside it lies every library
        return []
    files = [file]
    for importer in files:  # grows as it goes
        for module in _modules_named(importer, file.parent):
            for found in (module / "__init__.py", Path(f"{module}.py")):
                if found not in files and os.path.isfile(found):  # noqa: PTH113 (Path's may raise)
                    files.append(found)
    return files[1:]


def _modules_named(file: Path, root: Path) -> Iterator[Path]:
    """Where each would lie under `root`, and each package above it."""
    with contextlib.suppress(SyntaxError, ValueError, IndexError):  # it cannot be imported either
        for node in ast.walk(ast.parse(read_bytes(file))):
            if isinstance(node, ast.Import):
                folder, names = root, [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                folder = file.parents[node.level - 1] if node.level else root
                names = [f"{node.module or ''}.{alias.name}".lstrip(".") for alias in node.names]
            else:
                continue
            for parts in (name.split(".") for name in names):
                yield from (folder.joinpath(*parts[: depth + 1]) for depth in range(len(parts)))
