"""A study's pictures by name."""

from collections.abc import Callable

from catan_lab.plotting import rally, regatta, studies
from catan_lab.plotting.style import Spec

PLOTS: dict[str, Callable[..., Spec]] = {
    "wins": studies.wins,
    "progress": studies.fans_over_racers,
    "traffic": rally.traffic,
    "flow": rally.flow,
    "waits": regatta.waits,
    "laps": regatta.laps,
}
