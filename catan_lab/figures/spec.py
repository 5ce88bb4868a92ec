"""A spec as a plotly figure."""

from typing import Any

import plotly.graph_objects as go

from catan_lab.display import picture_bundle
from catan_lab.figures import svg
from catan_lab.figures.style import CONFIG, Spec


class Figure(go.Figure):  # type: ignore[misc]
    """An ordinary figure that also leaves a picture in the notebook, for previews that run no scripts."""

    def _ipython_display_(self) -> None:
        from IPython.display import display
        from plotly.io import renderers

        spec = self.to_dict()
        untouched = spec == getattr(self, "_as_made", None)  # the SVG knows only the kit's own marks
        bundle: dict[str, Any] = renderers._build_mime_bundle(spec, config=CONFIG)
        if untouched:
            # Some of plotly's renderers, such as Colab's, write HTML of their own, which must stay.
            bundle = picture_bundle(svg.render(self._spec), svg.description(self._spec)) | bundle
        if not bundle:
            bundle = {"text/plain": repr(self)}
        display(bundle, raw=True)


def figure(spec: Spec) -> Figure:
    """A plotly figure that remembers its spec, from which it can draw its preview."""
    made = Figure(data=spec["data"], layout=spec["layout"] | {"template": "none"})
    made._spec = spec
    made._as_made = made.to_dict()
    return made
