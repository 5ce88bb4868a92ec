"""What a variant of the game tells the rest of the kit, and what a race adds to that.

There are two shapes of race. In one the racer chooses a route over tiles, as in the Rally. In the other the tolls come
in a fixed order, as in the Regatta, and the route is always empty; `TollRace` has all that such races share.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab.board.board import Board
from catan_lab.board.graphs import GraphKind
from catan_lab.board.places import Tiles
from catan_lab.board.racer import Build, Built, Racer
from catan_lab.board.resources import Cards, Counts
from catan_lab.board.rules import GRAPH_KINDS, Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.forecast.estimate import CourseBook
from catan_lab.forecast.solver.layers import RaceQuestion, Stage

if TYPE_CHECKING:
    from catan_lab.forecast.times import Forecast, RaceForecast
    from catan_lab.plotting.maps import RacePictures
    from catan_lab.races.rally.routes import Route


class Verb(NamedTuple):
    """A kind of move that a variant adds to the base game."""

    other_spellings: tuple[str, ...]
    example: str  # how it is typed, after the player's name
    read: Callable[[Move, str], Move | None]  # fills a move in from the words after the verb; None if they do not fit
    tell: Callable[[BaseGame, PlayerState, Move], str]  # what a move just made did, as in "drives to B2 for 3 brick"
    refusal: str  # why the other variants do not allow it


class Variant:
    """The base game. A race is a subclass that overrides what differs: see `Race`."""

    name = "base"  # in calls, commands and stored files
    title = "Base game"
    game_class: type[BaseGame] = BaseGame  # checks and makes the moves
    verbs: Mapping[str, Verb] = MappingProxyType({})
    # Why a move that belongs to the base game, or to every race, is not allowed here.
    refusals: Mapping[str, str] = MappingProxyType({"start": "the base game has no cars or ships to start"})
    position_keys: tuple[str, ...] = ("cards", "played")  # of a player in a `[position]`, beside pieces and hand
    graph_kind: GraphKind | None = None  # if users can give it a graph of their own
    has_stash = False
    score_name = "points"
    progress_label = "share of the points to win"

    @property
    def has_points(self) -> bool:
        return self.game_class.usual_points is not None

    @property
    def has_development_cards(self) -> bool:
        return "buy" in self.game_class.after_roll

    def uses_stash(self, rules: Rules) -> bool:
        return self.has_stash and rules.stash

    def without_other_graphs(self, rules: Rules) -> Rules:
        """The rules without the graph of any other race, which a game would ignore."""
        others = [kind.option for kind in GRAPH_KINDS if kind is not self.graph_kind and getattr(rules, kind.option)]
        return rules.replace(**dict.fromkeys(others)) if others else rules

    def rules_on(self, board: Board, rules: Rules) -> Rules:
        """The rules of a game on this board, as plain data: no function, and no graph unless it changes this race."""
        rules, kind = self.without_other_graphs(rules), self.graph_kind
        if kind is None or getattr(rules, kind.option) is None:
            return rules
        return rules.replace(**{kind.option: kind.fixed_on(board, rules)})

    def new_table(self, board: Board, rules: Rules, names: Sequence[str]) -> BaseGame:
        refusals = {kind: verb.refusal for kind, verb in all_verbs().items()} | dict(self.refusals)
        return self.game_class(self.name, board, rules, names, refusals)

    def place_racer(self, table: BaseGame, player: PlayerState, given: Mapping[str, Any]) -> dict[str, Any]:
        """Put a player's car or ship where a `[position]` says, and give those keys as they are to be saved."""
        return {}

    def score(self, table: BaseGame, player: PlayerState) -> int:
        """The player's count of whatever `score_name` names."""
        return table.points(player)

    def remarks(self, table: BaseGame, move: Move, robber_before: str) -> list[str]:
        """Sentences on what else a move just made has brought about."""
        return []

    def study_columns(self, rules: Rules) -> list[str]:
        """A study's whole-number columns for this variant's score."""
        return [self.score_name]

    def study_values(self, table: BaseGame, player: PlayerState) -> dict[str, Any]:
        """A player's values for those columns, when the game has ended."""
        return {self.score_name: self.score(table, player)}


VARIANTS: dict[str, Variant] = {}  # filled by `register`


def all_verbs() -> dict[str, Verb]:
    """The verbs of every variant. All are read in any game, so that a move of another race gets its own refusal."""
    return {kind: verb for variant in VARIANTS.values() for kind, verb in variant.verbs.items()}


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
    tuning: Tuning

    # Where a racer stands

    @abstractmethod
    def starts(self, board: Board, rules: Rules) -> Sequence[str]:
        """The tiles on which a piece may start."""

    @abstractmethod
    def read_position(
        self, racer: Racer, start: object, tolls_paid: object = 0, at: object = None, lap: object = None
    ) -> RacePosition:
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

    def choosing_question(
        self, position: RacePosition, route: Tiles, builds: Iterable[Build], work: float
    ) -> RaceQuestion | None:
        """A coarse `question` of about so many hands, where the racer may leave the route; None if that cannot pay."""
        return None

    def closes_a_fork(self, position: RacePosition, move: Move) -> bool:
        """Whether a move of the `advance_kind` gives up a route that is worth keeping open."""
        return False

    def best_play(self, position: RacePosition) -> Forecast:
        """The exact forecast with no builds, where the racer takes any way that the race allows."""
        return self.forecast(position, (), ())

    def first_alike(self, racer: Racer) -> dict[str, str]:
        """For each start, the first from which this racer has the same race. Only that one needs solving."""
        return {start: start for start in self.starts(racer.board, racer.rules)}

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

    @property
    def pictures(self) -> RacePictures:
        """What the race adds to the maps."""
        from catan_lab.plotting.maps import RacePictures

        return RacePictures(self)
