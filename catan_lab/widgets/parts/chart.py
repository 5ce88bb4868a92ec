"""A plotly chart that takes the width that it is given, and shows one spec after another."""

from collections.abc import Callable
from typing import Any

import plotly.graph_objects as go
import traitlets

from catan_lab.plotting.style import CONFIG, Spec
from catan_lab.widgets.parts.hearing import KeepsHearing, script

_CLEAR = "rgba(0, 0, 0, 0)"  # the style sheet gives the theme's colours to the paper, the grid and the texts
# Plotly answers a new height by fixing the width too, at whatever it then is.
_SET_ONCE = ("height", "autosize", "template")


class _PatientFigure(KeepsHearing, go.FigureWidget):  # type: ignore[misc]
    """A small script stands in for plotly's, and loads it only once the chart is drawn and can hear of changes."""

    _esm = script("chart.js")
    _plotly_script = traitlets.Unicode(str(go.FigureWidget._esm)).tag(sync=True)


class Chart:
    """A `FigureWidget` brings 5 MB of script, so one serves for all of a view's charts.

    It must stay in one box: once a drawing of it has been removed from the page, plotly updates no later one.
    """

    def __init__(self, spec: Spec, on_click: Callable[[int], None] | None = None) -> None:
        self._spec = spec
        self._on_click = on_click
        self.widget = _PatientFigure(spec["data"], _layout(spec))
        self.widget._config = self.widget._config | CONFIG | {"responsive": True}  # plotly has no public way
        self._listen()

    def show(self, spec: Spec, on_click: Callable[[int], None] | None = None) -> None:
        """`on_click` gets the number of a dot that has a hover text."""
        self._on_click = on_click
        if spec == self._spec:
            return
        changes = dict.fromkeys(_layout(self._spec)) | _layout(spec)  # None removes a setting
        self._spec = spec
        self.widget.data = []
        self.widget.plotly_relayout({key: value for key, value in changes.items() if key not in _SET_ONCE})
        self.widget.add_traces(spec["data"])
        self._listen()
        self.widget._repr_mimebundle_()  # this stores the present state, which a reloaded page starts from

    def _listen(self) -> None:
        for trace in self.widget.data:
            if trace.hovertext:
                trace.on_click(self._clicked)

    def _clicked(self, _trace: Any, points: Any, _state: Any) -> None:
        if points.point_inds and self._on_click:  # every trace hears of every click
            self._on_click(points.point_inds[0])


def _layout(spec: Spec) -> Spec:
    layout = {key: value for key, value in spec["layout"].items() if key != "width"}
    layout["margin"] = layout["margin"] | {"autoexpand": True}  # a narrow chart's legend takes more rows
    look = {"template": "none", "paper_bgcolor": _CLEAR, "plot_bgcolor": _CLEAR}
    return layout | look | {"autosize": True, "dragmode": False}
