"""A lesson's widget: a few choices, and a chart drawn from fresh dice."""

from typing import Any

import numpy as np

from catan_lab.lessons.unit import Unit
from catan_lab.widgets.lab import markup as m
from catan_lab.widgets.lab.surface import Surface


class Experiment(Surface):
    _noun = "experiment"

    def __init__(self, unit: Unit) -> None:
        super().__init__()
        self._unit, self._rng = unit, np.random.default_rng()
        self._chosen = {label: options[0] for label, options in unit.knobs.items()}
        self._draw()

    def _handle(self, view: str, do: str, *arguments: Any) -> None:
        if do == "set":
            self._chosen[arguments[0]] = arguments[1]

    def _draw(self) -> None:
        self._spec = self._unit.experiment(self._rng, *self._chosen.values())
        knobs = [
            m.choice(label, options, self._chosen[label], "set", label) for label, options in self._unit.knobs.items()
        ]
        controls = m.tag("div", *knobs, m.button("run again", "again", class_="main"), class_="knobs")
        self._show(
            controls, m.picture(self._spec), m.tag("p", self._notice, role="alert"), class_="screen plain", data_view=""
        )

    def _still(self) -> str:
        return m.picture(self._spec)

    def __repr__(self) -> str:
        return f"<Experiment: {', '.join(f'{label} {value}' for label, value in self._chosen.items())}>"
