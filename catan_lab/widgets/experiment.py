"""A lesson's widget: a few choices, and a chart drawn from fresh dice."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np

from catan_lab.plotting import svg
from catan_lab.plotting.style import Spec
from catan_lab.widgets.parts import markup
from catan_lab.widgets.parts.chart import Chart
from catan_lab.widgets.parts.controls import write
from catan_lab.widgets.parts.surface import Surface


class Experiment(Surface):
    """`knobs` has each control's label and options. `chart` takes a random generator and the chosen options.

    If there is an `opening`, it stands in for the chart until the first click.
    """

    _noun = "experiment"

    def __init__(self, knobs: Mapping[str, Sequence[Any]], chart: Callable[..., Spec], opening: Spec | None) -> None:
        super().__init__()
        self._knobs = knobs
        self._make_chart = chart
        self._rng = np.random.default_rng()
        self._chosen = {label: options[0] for label, options in knobs.items()}
        self._spec = self._fresh_chart() if opening is None else opening
        self._chart = Chart(self._spec)
        make = self._controls
        self._choices = {
            label: make.choice(label, options, partial(self._set, label)) for label, options in knobs.items()
        }
        self._message = make.html(look="hidden")
        self.children = (
            self._link,
            make.html(markup.answer("The kernel has stopped. Run this cell again."), look="stopped"),
            make.row(*self._choices.values(), make.button("run again", self._run, look="main repeats"), look="knobs"),
            make.column(self._chart.widget, self._message, look="experiment"),
        )

    def _set(self, label: str, option: object) -> None:
        self._chosen[label] = option
        self._run()

    def _fresh_chart(self) -> Spec:
        return self._make_chart(self._rng, *self._chosen.values())

    def _run(self) -> None:
        self._spec = self._fresh_chart()

    def _draw(self) -> bool:
        self._chart.show(self._spec)
        write(self._message, self._notice)
        return False

    def _still(self) -> str:
        return svg.render(self._spec)

    def __repr__(self) -> str:
        return f"<Experiment: {', '.join(f'{label} {value}' for label, value in self._chosen.items())}>"
