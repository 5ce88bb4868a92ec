"""Values that were found independently, by plain value iteration and by the Storm model checker."""

import numpy as np
import pytest
from support.samples import racer_of, reference

import catan_lab as cl


@pytest.mark.parametrize("line", reference("routes"))
def test_cheapest_route(line):
    assert cl.cheapest_route(racer_of(line), line["start"]).cards == line["cards"]


@pytest.mark.slow
@pytest.mark.parametrize("line", reference("rally") + reference("regatta"))
def test_mean_and_distribution(line):
    options = {name: line[name] for name in ("builds", "laps", "tolls_paid") if name in line}
    ask, course = (cl.rally_time, line["route"]) if "route" in line else (cl.regatta_time, line["start"])
    times = ask(racer_of(line), course, **options)
    assert times.mean() == pytest.approx(line["mean"], abs=0.01)
    assert 0 < times.tolerance <= 0.01
    assert np.average(times.table.index, weights=times.table.pmf) == pytest.approx(line["mean"], abs=0.01)
