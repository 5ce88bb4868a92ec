"""How the kernels are compiled, and cached on disk where that is possible."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import resources
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, serialize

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


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Cache files with a checksum, since damaged machine code would crash Python when it is loaded."""

    def save(self, key: object, data: object) -> None:
        content = serialize.dumps((numba.__version__, key, data))
        super().save(key, (zlib.crc32(content), content))

    def load(self, key: object) -> object:
        if (stored := super().load(key)) is None:
            return None
        checksum, content = stored
        if zlib.crc32(content) != checksum:
            return None
        # The index is written first, so after a failed save it can point to a file that holds other code.
        version, stored_key, data = pickle.loads(content)
        return data if (version, stored_key) == (numba.__version__, key) else None


class _HealingCache(caching.FunctionCache):  # type: ignore[misc]
    """A cache only saves time: what cannot be loaded is compiled and saved anew, and a failed save is no error."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        source_stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp)

    def load_overload(self, signature: object, context: object) -> object:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):  # saving reads the index too, which stays damaged while the disk is full
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls."""
    # Numba watches only the function's own file for changes, but other files of this folder are compiled in too.
    # Cache files go by the function's name, so the name carries a checksum of them all.
    function.__qualname__ += f"_{_CHECKSUM:08x}"
    compiled = _njit(function)
    with suppress(RuntimeError):  # no folder can be written, so each process compiles for itself
        compiled._cache = _HealingCache(function)  # noqa: SLF001 (Numba has no public way to set it)
    return cast(Function, compiled)


def kernel_part(function: Function) -> Function:
    """Compile a function that only kernels may call. It is cached inside them, and has no entry from Python."""
    return cast(Function, _njit(function, no_cpython_wrapper=True, forceinline=True))
