"""Making the kit's templates known to plotly by name, whichever of the two is imported first.

Plotly has no entry point for templates, and loading it here would make importing the kit slow.
"""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType

_HOME = "plotly.io"  # the module that has plotly's templates


def _register(home: ModuleType) -> None:
    from catan_lab.plotting.style import TEMPLATES

    home.templates.update({name: template for name, template in TEMPLATES.items() if name not in home.templates})


class _Watcher:
    """Lets that one module load as usual, and then adds the templates to it."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name == _HOME else None
        if spec is not None and spec.loader is not None:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                _register(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec


def register_with_plotly() -> None:
    """Now if plotly is loaded, and else as soon as it is. Plotly's default template stays as it is."""
    if _HOME in sys.modules:
        _register(sys.modules[_HOME])
    else:
        sys.meta_path.insert(0, _Watcher())
