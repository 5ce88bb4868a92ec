"""A live plotly chart, and the lessons' experiment: a few choices, and a chart drawn from fresh dice."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import plotly.graph_objects as go
import traitlets

from catan_lab.plotting import svg
from catan_lab.plotting.style import CONFIG, TEMPLATES, Spec
from catan_lab.widgets import controls
from catan_lab.widgets.surface import KeepsHearing, Surface, script

_CLEAR = "rgba(0, 0, 0, 0)"  # the style sheet gives the theme's colours to the paper, the grid and the texts
# Plotly answers a new height by fixing the width too, at whatever it then is.
_SET_ONCE = ("height", "autosize", "template")


class _PatientFigure(KeepsHearing, go.FigureWidget):  # type: ignore[misc]
    """A small script stands in for plotly's, and loads it only once the chart is drawn and can hear of changes."""

    _esm = script("chart.js")
    _plotly_script = traitlets.Unicode(str(go.FigureWidget._esm)).tag(sync=True)  # noqa: SLF001 (no public way)
    _is_changing = traitlets.Bool().tag(sync=True)

    def __init__(self, *figure: Any, **options: Any) -> None:
        super().__init__(*figure, **options)
        self._config: Spec = self._config | CONFIG | {"responsive": True}

    @contextmanager
    def changing(self) -> Iterator[None]:
        """No drawing starts in the middle of these edits, since it would miss the first ones."""
        self._is_changing = True
        try:
            yield
        finally:
            self._repr_mimebundle_()  # this stores the present state, which a new drawing starts from
            self._is_changing = False


class WatchedFigure(_PatientFigure):
    """A figure that tells of each edit, for a widget that draws it in a way of its own."""

    _watchers: tuple[Callable[[Any], None], ...] = ()

    def watch(self, on_edit: Callable[[Any], None]) -> None:
        self._watchers = (*self._watchers, on_edit)
        on_edit(self)

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        # Plotly sends an edit by setting such a trait, and then clears it. It reorders the traces only after that.
        if name == "data" or (name.startswith("_py2js") and value is None):
            for on_edit in self._watchers:
                on_edit(self)


class Chart:
    """A plotly chart that takes the width that it is given, and shows one spec after another.

    A `FigureWidget` brings 5 MB of script, so one serves for all of a view's charts. It must stay in one box:
    once a drawing of it has been removed from the page, plotly updates no later one.
    """

    def __init__(self, spec: Spec) -> None:
        self._spec = spec
        self._on_click: Callable[[int], None] | None = None
        self.widget = _PatientFigure(spec["data"], _layout(spec))
        self._listen()

    def show(self, spec: Spec, on_click: Callable[[int], None] | None = None) -> None:
        """`on_click` gets the number of a dot that has a hover text."""
        self._on_click = on_click
        if spec == self._spec:
            return
        changes = dict.fromkeys(_layout(self._spec)) | _layout(spec)  # None removes a setting
        self._spec = spec
        with self.widget.changing():
            self.widget.data = []
            self.widget.plotly_relayout({key: value for key, value in changes.items() if key not in _SET_ONCE})
            self.widget.add_traces(spec["data"])
        self._listen()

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
    look = {"template": TEMPLATES["catan_lab"], "paper_bgcolor": _CLEAR, "plot_bgcolor": _CLEAR}
    return layout | look | {"autosize": True, "dragmode": False}


class Experiment(Surface):
    """`knobs` has each control's label and options. `chart` takes a random generator and the chosen options.

    If there is an `opening`, it stands in for the chart until the first click.
    """

    _noun = "experiment"

    def __init__(self, knobs: Mapping[str, Sequence[Any]], chart: Callable[..., Spec], opening: Spec | None) -> None:
        super().__init__()
        self._make_chart = chart
        self._rng = np.random.default_rng()
        make = self._controls
        self._choices = {label: make.choice(label, options, lambda _: self._run()) for label, options in knobs.items()}
        self._spec = self._fresh_chart() if opening is None else opening
        self._chart = Chart(self._spec)
        self._message = make.html(look="hidden")
        self.children = (
            self._link,
            make.html(controls.answer("The kernel has stopped. Run this cell again."), look="stopped"),
            make.row(*self._choices.values(), make.button("run again", self._run, look="main repeats"), look="knobs"),
            make.column(self._chart.widget, self._message, look="experiment"),
        )

    def _fresh_chart(self) -> Spec:
        return self._make_chart(self._rng, *(choice.value for choice in self._choices.values()))

    def _run(self) -> None:
        self._spec = self._fresh_chart()

    def _draw(self) -> bool:
        self._chart.show(self._spec)
        controls.write(self._message, self._notice)
        return False

    def _still(self) -> str:
        return svg.render(self._spec)

    def __repr__(self) -> str:
        return f"<Experiment: {', '.join(f'{label} {choice.value}' for label, choice in self._choices.items())}>"
