"""How the kernels are compiled, and cached on disk where that is possible."""

import zlib
from collections.abc import Callable
from functools import partial
from importlib import resources
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

_njit = partial(
    numba.njit,
    nogil=True,
    error_model="numpy",
    fastmath={"nnan", "nsz", "contract"},
    no_cfunc_wrapper=True,
    # No kernel makes or returns an array, so none needs reference counts. With them, handing tuples of arrays to the
    # kernels' parts makes following the dice twice as slow.
    _nrt=False,
)


def _folder_checksum() -> int:
    sources = [file for file in resources.files(__package__).iterdir() if file.name.endswith(".py")]
    return zlib.crc32(b"".join(sorted(file.read_bytes() for file in sources)))


_CHECKSUM = _folder_checksum()


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba watches only the function's own file for changes, but other files of this folder are compiled in too.
    # Cache files go by the function's name, so the name carries a checksum of them all.
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    try:
        return cast(Function, _njit(function, cache=True))
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return cast(Function, _njit(function))


def kernel_part(function: Function) -> Function:
    """Compile a function that only kernels may call. It is cached inside them, and has no entry from Python."""
    return cast(Function, _njit(function, no_cpython_wrapper=True, forceinline=True))
