"""Packing a study's setting for its workers, so that they run the very code that this process has loaded.

cloudpickle sends what a cell or a script defines by value, but what a module defines only by name. A worker would then
import the file, which may have been edited since this process did. So the user's own modules go by value too.
"""

import functools
import io
import sys
import sysconfig
import warnings
from collections.abc import Callable
from pathlib import Path
from types import ModuleType
from typing import Any

import cloudpickle

from catan_lab.errors import ReadError
from catan_lab.study.setting import StudySetting

_CACHED_FUNCTION = type(functools.cache(abs))


def pack(setting: StudySetting) -> bytes:
    """What `setting.unpack` reads."""
    modules = [module for module in list(sys.modules.values()) if _is_users_own(module)]
    try:
        return _pack_by_value(setting, modules)
    except Exception as error:  # pickling runs the objects' own code, which can raise anything
        obstacle = str(error)
    # A module that holds a lock or an open file cannot travel, but a worker can import it and make its own.
    try:
        packed: bytes = cloudpickle.dumps(vars(setting))
    except Exception as error:
        raise ReadError(
            f"a bot cannot be sent to the workers ({error}); let it open files and connections only while it uses "
            "them, or use workers=1"
        ) from error
    warnings.warn(
        f"a bot's module cannot be sent to the workers ({obstacle}), so they import its file; "
        "if you have edited that since importing it, restart Python, or they will run other code than this process",
        stacklevel=5,
    )
    return packed


def _is_users_own(module: object) -> bool:
    """Whether a module is neither Python's, nor the kit's, nor installed."""
    if not isinstance(module, ModuleType):
        return False
    spec = vars(module).get("__spec__")
    if spec is None or sys.modules.get(spec.name) is not module or spec.name.partition(".")[0] == "catan_lab":
        return False
    # A folder of modules without an __init__.py has no file of its own.
    places = [spec.origin] if spec.has_location else list(spec.submodule_search_locations or [])
    return bool(places) and not any(_is_installed(Path(place)) for place in places)


def _is_installed(path: Path) -> bool:
    in_packages = "site-packages" in path.parts or "dist-packages" in path.parts
    return in_packages or path.is_relative_to(sysconfig.get_path("stdlib")) or path.suffix in (".so", ".pyd")


def _pack_by_value(setting: StudySetting, modules: list[ModuleType]) -> bytes:
    registered = cloudpickle.list_registry_pickle_by_value()
    added = {module for module in modules if module.__name__ not in registered}
    for module in added:
        cloudpickle.register_pickle_by_value(module)
    try:
        buffer = io.BytesIO()
        _Pickler(buffer).dump(vars(setting))
        return buffer.getvalue()
    finally:  # the registry belongs to the whole process
        for module in added:
            cloudpickle.unregister_pickle_by_value(module)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """A function under `functools.cache` would go by name, even from a module that goes by value."""
        if isinstance(value, _CACHED_FUNCTION) and _is_users_own(sys.modules.get(value.__module__)):
            parameters = value.cache_parameters()
            return _cached, (value.__wrapped__, parameters["maxsize"], parameters["typed"])
        return super().reducer_override(value)


def _cached(function: Callable[..., Any], maxsize: int | None, typed: bool) -> Callable[..., Any]:
    return functools.lru_cache(maxsize, typed)(function)
