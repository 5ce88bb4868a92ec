# The public names. Editors and type checkers read this file, and so does `__init__.py`.

from .board.board import Board as Board
from .board.graphs import save_graph as save_graph
from .board.racer import Racer as Racer
from .board.rules import Rules as Rules
from .errors import CatanError as CatanError
from .errors import GameError as GameError
from .errors import LimitError as LimitError
from .errors import ReadError as ReadError
from .errors import RuleError as RuleError
from .forecast.distribution import Distribution as Distribution
from .forecast.distribution import compare as compare
from .forecast.times import time_to_afford as time_to_afford
from .game.game import Game as Game
from .game.loading import load as load
from .lessons.lesson import Lesson as Lesson
from .plotting.maps import plot_graph as plot_graph
from .plotting.saving import save_figure as save_figure
from .races.rally.driving import rally_time as rally_time
from .races.rally.fastest import fastest_route as fastest_route
from .races.rally.fastest import rank_routes as rank_routes
from .races.rally.routes import Route as Route
from .races.rally.routes import cheapest_route as cheapest_route
from .races.rally.routes import cheapest_routes as cheapest_routes
from .races.rally.track import rally_graph as rally_graph
from .races.regatta.forecast import regatta_time as regatta_time
from .races.regatta.ring import regatta_graph as regatta_graph
from .strategy.bots.play import bot as bot
from .strategy.bots.play import play as play
from .strategy.bots.play import play_on as play_on
from .strategy.chances import full_table_time as full_table_time
from .strategy.chances import win_chances as win_chances
from .strategy.hints import hints as hints
from .strategy.openings import rank_openings as rank_openings
from .strategy.openings import rank_starts as rank_starts
from .strategy.plans import best_plan as best_plan
from .strategy.review import review as review
from .strategy.weighing import weigh as weigh
from .study.simulate import simulate as simulate
from .study.study import load_study as load_study
from .widgets.lab.shell import lab as lab
from .widgets.maps import map_picker as map_picker
from .widgets.replay import replay as replay

__version__: str
