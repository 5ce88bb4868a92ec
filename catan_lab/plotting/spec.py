"""A spec as a plotly figure."""

from html import escape
from typing import Any

import plotly.graph_objects as go

from catan_lab._display import picture_bundle
from catan_lab.plotting import svg
from catan_lab.plotting.restating import fitted, plain_figure, spec_of
from catan_lab.plotting.style import CONFIG, Spec


class Figure(go.Figure):  # type: ignore[misc]
    """An ordinary figure that also leaves a picture in the notebook, for previews that run no scripts."""

    def _repr_mimebundle_(self, include: object = None, exclude: object = None, **options: Any) -> dict[str, Any]:
        # Some of plotly's renderers, such as Colab's, write HTML of their own, which must stay.
        return _preview(spec_of(self)) | self._live_bundle()

    def _live_bundle(self) -> dict[str, Any]:
        """What plotly itself would put in the notebook. Outside a notebook, that is nothing."""
        return dict(self._fitted()._repr_mimebundle_(config=CONFIG))

    def _fitted(self) -> go.Figure:
        return go.Figure(fitted(spec_of(self)))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self._repr_mimebundle_(), raw=True)

    def show(self, *args: Any, **kwargs: Any) -> None:
        """Show the figure as plotly does. With no arguments, in a notebook, this leaves a picture too."""
        if args or kwargs or not self._live_bundle():
            self._fitted().show(*args, **kwargs)
        else:
            self._ipython_display_()


def _preview(spec: Spec) -> dict[str, str]:
    plain, left_out = plain_figure(spec)
    bundle = {"text/html": ""} if plain is None else picture_bundle(svg.render(plain), svg.description(plain))
    if left_out:
        note = f"This preview leaves out {'; and '.join(left_out)}. Run the cell to see it."
        bundle["text/html"] += f"<p>{escape(note)}</p>"
    return bundle


def figure(spec: Spec) -> Figure:
    """A plotly figure in the kit's look."""
    return Figure(data=spec["data"], layout=spec["layout"] | {"template": "none"})
