"""How kernels are compiled.

numba's cache notices edits only in a kernel's own file, so kernels that call each other share a file.
"""

from collections.abc import Callable
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile with IEEE arithmetic, cached on disk, releasing the GIL."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but free to reorder arithmetic for SIMD. It must never meet NaN or infinity."""
    return cast(Function, njit(cache=True, nogil=True, error_model="numpy", fastmath=True)(function))
