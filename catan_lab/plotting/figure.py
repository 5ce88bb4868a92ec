"""The plotly figure that `.plot()` gives."""

import html
from base64 import b64decode
from typing import Any

import numpy as np
import plotly.graph_objects as go
import plotly.io

from catan_lab._display import picture_bundle
from catan_lab.plotting import svg
from catan_lab.plotting.fitting import fitted, size_note
from catan_lab.plotting.restating import plain_figure
from catan_lab.plotting.style import CONFIG, FONT_SIZE, TEMPLATES, Spec

_MOST_NAMED = 5  # of the things that a preview leaves out


class Figure(go.Figure):  # type: ignore[misc]
    """An ordinary figure that also leaves a picture in the notebook, for previews that run no scripts."""

    def to_dict(self) -> Spec:
        """The figure as dicts, fitted to its title and its size. Plotly shows and exports it from these."""
        return fitted(super().to_dict())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (super().to_dict(),)  # a copy is not fitted yet

    def _repr_mimebundle_(self, include: object = None, exclude: object = None, **options: Any) -> dict[str, Any]:
        # Some of plotly's renderers, such as Colab's, write HTML of their own, which must stay.
        return _preview(spec_of(self)) | self._live_bundle()

    def _live_bundle(self) -> dict[str, Any]:
        """What plotly itself would put in the notebook. Outside a notebook, that is nothing."""
        return dict(super()._repr_mimebundle_(config=CONFIG))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        display(self._repr_mimebundle_(), raw=True)

    def show(self, *args: Any, **kwargs: Any) -> None:
        """Show the figure as plotly does. With no arguments, in a notebook, this leaves a picture too."""
        if args or kwargs or not self._live_bundle():
            super().show(*args, **kwargs)
        else:
            self._ipython_display_()


def figure_of(spec: Spec) -> Figure:
    """It takes its cell's width. Its template is the kit's, unless the user has changed plotly's default."""
    layout = {key: value for key, value in spec["layout"].items() if key != "width"} | {"meta": size_note(spec)}
    if plotly.io.templates.default in ("plotly", None):
        layout["template"] = TEMPLATES["catan_lab"]
    figure = Figure(spec["data"], layout, spec.get("frames"))
    if "scaleanchor" not in layout["yaxis"]:  # a chart's tags follow the font, while a map's must fit its tiles
        figure.update_annotations(font_size=None, selector=lambda tag: (tag.font.size or 0) <= FONT_SIZE)
    return figure


def spec_of(figure: Any) -> Spec:
    """Any plotly figure as plain dicts, with its frames, and not yet fitted."""
    return dict(_unpacked(go.Figure.to_dict(figure)))


def _unpacked(value: Any) -> Any:
    """Plotly packs NumPy's arrays into dicts of bytes, and a copy of a figure keeps them so."""
    if isinstance(value, dict) and {"bdata", "dtype"} <= set(value):
        shape = [int(length) for length in str(value.get("shape", -1)).split(",")]
        return np.frombuffer(b64decode(value["bdata"]), value["dtype"]).reshape(shape).tolist()
    if isinstance(value, dict):
        return {key: _unpacked(part) for key, part in value.items()}
    return list(map(_unpacked, value)) if isinstance(value, list | tuple) else value


def _preview(spec: Spec) -> dict[str, str]:
    plain, left_out, simplified = plain_figure(spec)
    bundle = {"text/html": ""} if plain is None else picture_bundle(svg.render(plain), svg.description(plain))
    if missing := left_out + simplified:
        named = "; ".join(missing[:_MOST_NAMED]) + ("; and more" if len(missing) > _MOST_NAMED else "")
        bundle["text/html"] += f"<p>{html.escape(f'This preview leaves out {named}. Run the cell to see it.')}</p>"
    return bundle
