"""The charts around a prediction: the experiment while it waits for one, and the guess against the answer."""

import numpy as np

from catan_lab.lessons.unit import Prediction, Unit
from catan_lab.plotting import charts
from catan_lab.plotting.charts import title_settings
from catan_lab.plotting.style import SERIES, Spec, bars


def waiting_experiment(unit: Unit) -> Spec:
    """It has the size and the axes of the experiment's real charts, since a live chart cannot gain any."""
    layout = unit.experiment(np.random.default_rng(), *(options[0] for options in unit.knobs.values()))["layout"]
    hidden = {name: axis | {"visible": False} for name, axis in layout.items() if name[1:].startswith("axis")}
    title = title_settings("Make your prediction first, above. Then press “run again”.", layout["width"])
    return {"data": [], "layout": layout | hidden | {"title": title}}


def guess_against_answer(guess: float, asked: Prediction) -> Spec:
    answer = asked.answer()
    names = charts.named_ticks([f"your prediction: {guess:.4g}", f"the answer: {answer:.4g}"])
    traces = [bars([0], [guess], SERIES[1], 0.5), bars([1], [answer], SERIES[0], 0.5)]
    return charts.chart("", [charts.Panel("", asked.unit, traces, x=names)], (280, 170))
