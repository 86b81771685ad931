"""Decorators that compile numerical kernels with numba.

numba's cache notices an edit only in a kernel's own file. Kernels that call each other must therefore share a file, or
a caller would keep running the old code of the kernel that it calls.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar, cast

from numba import njit

Function = TypeVar("Function", bound=Callable[..., object])


def kernel(function: Function) -> Function:
    """Compile a function with strict IEEE arithmetic. The compiled code is cached on disk and releases the GIL."""
    return _compiled(function, fastmath=False)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but the compiler may reorder arithmetic for SIMD. The function must never meet NaN or infinity."""
    return _compiled(function, fastmath=True)


def _compiled(function: Function, fastmath: bool) -> Function:
    compiled = njit(nogil=True, error_model="numpy", fastmath=fastmath)(function)
    with suppress(RuntimeError):  # neither the package's folder nor the user's cache can be written
        compiled.enable_caching()
    return cast(Function, compiled)
