"""What a widget leaves in its cell, for when no kernel is behind it."""

from typing import Any

from IPython.display import display

from catan_lab._display import picture_bundle


class LeavesPicture:
    """For a widget that leaves a picture of itself, and a line that says how to bring it to life."""

    _noun = "widget"  # as in "To use the widget, run this cell."

    def _still(self) -> str:
        """The picture, as SVG."""
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> Any:
        live = super()._repr_mimebundle_(**options) or {}  # type: ignore[misc]
        bundle, metadata = live if isinstance(live, tuple) else (live, {})  # anywidget gives both
        return bundle | picture_bundle(self._still(), repr(self)), metadata

    def _ipython_display_(self) -> None:
        bundle, metadata = self._repr_mimebundle_()
        display(bundle, metadata=metadata, raw=True)
        # The line is an output of its own: once the kernel has gone, JupyterLab shows an error in place of all of a
        # trusted widget's output. view.css hides the line while the widget is live.
        line = f"To use the {self._noun}, run this cell."
        display({"text/html": f'<p class="catan-run-me"><em>{line}</em></p>'}, raw=True)
