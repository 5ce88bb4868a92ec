"""A lesson's widget: a few choices, and a chart drawn from fresh dice."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from catan_lab.figures.style import Spec
from catan_lab.widgets.lab import markup
from catan_lab.widgets.lab.surface import Surface


class Experiment(Surface):
    """`knobs` has each control's label and options. `chart` takes a random generator and the chosen options."""

    _noun = "experiment"

    def __init__(self, knobs: Mapping[str, Sequence[Any]], chart: Callable[..., Spec]) -> None:
        super().__init__()
        self._knobs = knobs
        self._chart = chart
        self._rng = np.random.default_rng()
        self._chosen = {label: options[0] for label, options in knobs.items()}
        self._draw()

    def _handle(self, view: str, do: str, *arguments: Any) -> None:
        if do == "set":
            label, option = arguments
            self._chosen[label] = option

    def _draw(self) -> None:
        self._spec = self._chart(self._rng, *self._chosen.values())
        knobs = [
            markup.choice(label, options, self._chosen[label], "set", label) for label, options in self._knobs.items()
        ]
        controls = markup.tag("div", *knobs, markup.button("run again", "again", class_="main"), class_="knobs")
        self._show(
            controls,
            markup.picture(self._spec),
            markup.tag("p", self._notice, role="alert"),
            class_="screen plain",
            data_view="",
        )

    def _still(self) -> str:
        return markup.picture(self._spec)

    def __repr__(self) -> str:
        return f"<Experiment: {', '.join(f'{label} {value}' for label, value in self._chosen.items())}>"
