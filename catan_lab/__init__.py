"""Catan Lab: routes and exact race times for the Rally and the Regatta. Unofficial.

Only the names in `__all__` are public. Each loads its module on first use, so importing the package is quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from catan_lab.version import __version__ as __version__

if TYPE_CHECKING:
    from catan_lab.board.board import Board
    from catan_lab.board.graphs import save_graph
    from catan_lab.board.racer import Racer
    from catan_lab.board.rules import Rules
    from catan_lab.errors import CatanError, GameError, LimitError, ReadError, RuleError
    from catan_lab.forecast.distribution import Distribution, compare
    from catan_lab.forecast.times import time_to_afford
    from catan_lab.game.game import Game
    from catan_lab.game.loading import load
    from catan_lab.lessons.lesson import Lesson
    from catan_lab.plotting.maps import plot_graph
    from catan_lab.plotting.saving import save_figure
    from catan_lab.races.rally.fastest import fastest_route, rank_routes
    from catan_lab.races.rally.forecast import rally_time
    from catan_lab.races.rally.routes import Route, cheapest_route, cheapest_routes
    from catan_lab.races.rally.track import rally_graph
    from catan_lab.races.regatta.forecast import regatta_time
    from catan_lab.races.regatta.ring import regatta_graph
    from catan_lab.strategy.bots.play import bot, play, play_on
    from catan_lab.strategy.chances import full_table_time, win_chances
    from catan_lab.strategy.hints import hints
    from catan_lab.strategy.openings import rank_openings, rank_starts
    from catan_lab.strategy.plans import best_plan
    from catan_lab.strategy.review import review
    from catan_lab.strategy.weighing import weigh
    from catan_lab.study.simulate import simulate
    from catan_lab.study.study import load_study
    from catan_lab.widgets.lab.shell import lab
    from catan_lab.widgets.maps import map_picker
    from catan_lab.widgets.replay import replay


__all__ = [
    "Board",
    "CatanError",
    "Distribution",
    "Game",
    "GameError",
    "Lesson",
    "LimitError",
    "Racer",
    "ReadError",
    "Route",
    "RuleError",
    "Rules",
    "best_plan",
    "bot",
    "cheapest_route",
    "cheapest_routes",
    "compare",
    "fastest_route",
    "full_table_time",
    "hints",
    "lab",
    "load",
    "load_study",
    "map_picker",
    "play",
    "play_on",
    "plot_graph",
    "rally_graph",
    "rally_time",
    "rank_openings",
    "rank_routes",
    "rank_starts",
    "regatta_graph",
    "regatta_time",
    "replay",
    "review",
    "save_figure",
    "save_graph",
    "simulate",
    "time_to_afford",
    "weigh",
    "win_chances",
]

_HOMES = {
    "board.board": "Board",
    "board.graphs": "save_graph",
    "board.racer": "Racer",
    "board.rules": "Rules",
    "errors": "CatanError GameError LimitError ReadError RuleError",
    "forecast.distribution": "Distribution compare",
    "forecast.times": "time_to_afford",
    "game.game": "Game",
    "game.loading": "load",
    "lessons.lesson": "Lesson",
    "plotting.maps": "plot_graph",
    "plotting.saving": "save_figure",
    "races.rally.fastest": "fastest_route rank_routes",
    "races.rally.forecast": "rally_time",
    "races.rally.routes": "Route cheapest_route cheapest_routes",
    "races.rally.track": "rally_graph",
    "races.regatta.forecast": "regatta_time",
    "races.regatta.ring": "regatta_graph",
    "strategy.bots.play": "bot play play_on",
    "strategy.chances": "full_table_time win_chances",
    "strategy.hints": "hints",
    "strategy.openings": "rank_openings rank_starts",
    "strategy.plans": "best_plan",
    "strategy.review": "review",
    "strategy.weighing": "weigh",
    "study.simulate": "simulate",
    "study.study": "load_study",
    "widgets.lab.shell": "lab",
    "widgets.maps": "map_picker",
    "widgets.replay": "replay",
}


def __getattr__(name: str) -> Any:
    for home, names in _HOMES.items():
        if name in names.split():
            globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
