"""How kernels are compiled.

numba's cache notices edits only in a kernel's own file, so kernels that call each other share a file.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with IEEE arithmetic, cached on disk, releasing the GIL."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but free to reorder arithmetic for SIMD. It must never meet NaN or infinity."""
    return _compiled(function, fastmath=True)


def _compiled(function: Function, fastmath: bool) -> Function:
    compiled = njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled.enable_caching()
    return cast(Function, compiled)
