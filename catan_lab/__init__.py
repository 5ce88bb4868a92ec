"""Catan Lab: routes and exact race times for the Rally and the Regatta. Unofficial.

Only the names in `__all__` are public; `__init__.pyi` lists them. Each loads its module on first use, so importing the
package is quick.
"""

import lazy_loader

from catan_lab import _templates

__version__ = "0.3.0"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
_templates.register_with_plotly()
