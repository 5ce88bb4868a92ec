"""Many games in one picture."""

from collections.abc import Callable

from catan_lab.figures.style import Spec
from catan_lab.study.pictures import cars, means, progress, ships

PLOTS: dict[str, Callable[..., Spec]] = {
    "wins": means.wins,
    "progress": progress.fans_over_racers,
    "traffic": cars.traffic,
    "flow": cars.flow,
    "waits": ships.waits,
    "laps": ships.laps,
}
