"""What a race tells the rest of the kit, beyond what every variant does.

There are two shapes of race. In one the racer chooses a route over tiles, as in the Rally. In the other the tolls come
in a fixed order, as in the Regatta, and the route is always empty; `TollRace` has all that such races share.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from catan_lab._checks import check_choice
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles
from catan_lab.board.racer import Build, Built, Racer
from catan_lab.board.resources import Cards, Counts
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.figures.island import Map, seat_position
from catan_lab.figures.style import Point
from catan_lab.forecast.estimate import CourseBook
from catan_lab.forecast.solver.layers import RaceQuestion, Stage
from catan_lab.races.variant import VARIANTS, Variant, all_verbs

if TYPE_CHECKING:
    from catan_lab.forecast.times import RaceForecast
    from catan_lab.races.rally.routes import Route


class RacePosition(NamedTuple):
    """A racer, and how far they have come in a race."""

    racer: Racer
    race: Race
    start: str  # where the rest of a route begins, or where the tolls are counted from
    tolls: int = 0  # paid so far


class Advance(NamedTuple):
    """What one move towards the finish costs, and where it leads."""

    cost: Counts
    stage: Stage
    chance: float = 1.0  # that one try succeeds


class ScreenedPlan(NamedTuple):
    """Builds and a route, with an estimate of their mean turns."""

    turns: float
    tiles: Tiles
    builds: Built


class Tuning(NamedTuple):
    """What the advice and the bots assume of a race. Each value was fitted to games between planners."""

    time_spread: tuple[float, float]  # (a, b), where a finishing time has the variance a * mean + b * mean ** 2
    largest_plan_share: float  # of a plan's budget for one candidate, whose exact forecast takes several times as much
    coarse_openings: int  # how many of the best screened openings are solved coarsely
    building_pays: bool  # whether the race lasts long enough for several buildings to pay
    turn_work: int = 1  # what a turn of a play-out counts as, so that default answers take about as long in any race


class Race(Variant, ABC):
    """A variant in which each player has a piece that races to a finish."""

    refusals: Mapping[str, str] = MappingProxyType({})
    advance_kind: str  # the kind of move that takes the piece onward
    advance_event: str  # what the replay calls such a move
    piece: str  # the name of its icon
    exclusive_starts = False  # whether a start that one player takes is closed to the others
    lane_radius = 0.33  # how far from a tile's centre the pieces stand, in tiles
    tuning: Tuning

    # Where a racer stands

    @abstractmethod
    def starts(self, board: Board, rules: Rules) -> Sequence[str]:
        """The tiles on which a piece may start."""

    @abstractmethod
    def read_position(self, racer: Racer, start: object, tolls_paid: object = 0) -> RacePosition:
        """A position from a user's arguments."""

    @abstractmethod
    def position_of(self, racer: Racer, player: Player) -> RacePosition:
        """The position of a player in a game, once their piece has started."""

    @abstractmethod
    def stage(self, position: RacePosition) -> Stage:
        """How far the racer has come: a tile of the route, or a number of tolls."""

    @abstractmethod
    def stages_ahead(self, position: RacePosition, route: Tiles) -> Sequence[Stage]:
        """This stage and each later one before the finish."""

    @abstractmethod
    def advance(self, position: RacePosition, move: Move) -> Advance:
        """What a legal move of the `advance_kind` does."""

    def can_finish(self, position: RacePosition) -> bool:
        """False for a racer who has driven into a dead end."""
        return True

    # How long the rest takes

    @abstractmethod
    def course_book(self, board: Board, rules: Rules) -> CourseBook:
        """The payments ahead, for the quick estimate."""

    @abstractmethod
    def question(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RaceQuestion:
        """The payments ahead, for the solver."""

    @abstractmethod
    def forecast(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RaceForecast:
        """The exact forecast."""

    def fastest_route(self, position: RacePosition, builds: Iterable[Build] = (), by_turn: int | None = None) -> Tiles:
        return ()

    def fastest_routes(self, racer: Racer, starts: Sequence[str]) -> list[Tiles]:
        """The fastest route from each start, with no builds."""
        return [() for _ in starts]

    def screen_plans(self, position: RacePosition, budget: float) -> list[ScreenedPlan]:
        """Many sets of builds, the best first, if the race has a closer estimate of them than the quick one."""
        return []

    def priced_route(self, racer: Racer, route: Tiles) -> Route | None:
        """A route as users get it."""
        return None

    # Words, clicks and pictures

    @abstractmethod
    def explain_advance(self, position: RacePosition, move: Move, kept: Cards, tiles_ahead: Tiles) -> str:
        """A hint's reason for a move of the `advance_kind`, which leaves the cards `kept` in the hand."""

    @abstractmethod
    def explain_waiting(self, position: RacePosition, hand: Counts, stash: Counts, tiles_ahead: Tiles) -> str:
        """A hint's sentence on what a racer with these cards still needs to go on."""

    @abstractmethod
    def click_target(self, table: BaseGame, player: PlayerState, move: Move) -> str:
        """The tile that stands for a legal move of the `advance_kind` on the lab's map."""

    @abstractmethod
    def move_for_click(self, table: BaseGame, player: PlayerState, tile: str) -> Move:
        """The move of the `advance_kind` that a click on a tile asks for."""

    @abstractmethod
    def plan_map(self, position: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        """The way ahead with its prices, as they are once the new roads are built."""

    def shown_path(self, table: BaseGame, player: PlayerState) -> Sequence[tuple[int, str]]:
        """The part of a player's `path` that the trail shows."""
        return player.path

    def trail(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """The lines that show where a piece has been."""
        return [[seat_position(tile, seat_index, self.lane_radius) for _, tile in player.path]]

    def markers(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        """The outlines of a player's other pieces in this race."""
        return []


def races() -> dict[str, Race]:
    return {name: variant for name, variant in VARIANTS.items() if isinstance(variant, Race)}


def race_named(name: object) -> Race:
    """The race with this name, as a user typed it."""
    return races()[check_choice("a race's variant", name, races())]


def all_kinds() -> list[str]:
    """Every kind of move in any variant, in the order in which a game lists its legal moves."""
    advancing = [race.advance_kind for race in races().values()]
    kinds = ["start", "settle", "city", "road", "roll", "discard", "robber", *advancing, "buy", "play", "trade", "end"]
    return list(dict.fromkeys([*kinds, *all_verbs(), "offer"]))
