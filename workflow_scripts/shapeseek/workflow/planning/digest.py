"""Digests of code, so that Snakemake reruns a stage when a module that it imports has changed."""

import ast
import hashlib
import sys
from functools import cache
from pathlib import Path

from shapeseek.core.digest import digest
from shapeseek.core.errors import UserError
from shapeseek.workflow.locations import PACKAGE, own_modules


@cache
def code_digest(*functions: str) -> str:
    """A digest of the modules of these "module:function" names, and of all modules of ours that they import."""
    files = set()
    for function in filter(None, functions):
        module = function.partition(":")[0]
        file = _own_file(module) or _module_file(module, *map(Path, sys.path))
        if file is None:
            raise UserError(f"there is no module {module!r} for {function!r}; put it in {own_modules()}")
        files.add(file)
    pending = list(files)
    while pending:
        found = _imported_files(pending.pop()) - files
        files |= found
        pending += found
    return digest(sorted(map(_file_digest, files)))


@cache
def _own_file(module: str) -> Path | None:
    return _module_file(module, PACKAGE.parent if module.partition(".")[0] == "shapeseek" else own_modules())


def _module_file(module: str, *roots: Path) -> Path | None:
    stems = (root.joinpath(*module.split(".")) for root in roots)
    files = (file for stem in stems for file in (stem.with_suffix(".py"), stem / "__init__.py"))
    return next(filter(Path.is_file, files), None)


@cache
def _file_digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _imported_files(file: Path) -> frozenset[Path]:
    """Imports within functions count too."""
    modules = set()
    for node in ast.walk(ast.parse(file.read_bytes(), file)):
        if isinstance(node, ast.Import):
            modules |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom) and node.module:
            modules |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
    return frozenset(filter(None, map(_own_file, modules)))
