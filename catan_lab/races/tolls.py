"""A race over a fixed list of tolls, as the quick estimate, the solver and the rest of the kit see it.

A subclass of `TollRace` gives only its tolls, its starts and its moves. tests/races/test_third_race.py has a whole one.
"""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple

from catan_lab._checks import check_int, not_none
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles, position, read_tile
from catan_lab.board.racer import Build, Racer
from catan_lab.board.resources import GENERIC, NO_CARDS, RESOURCES, Cards, Counts, counts_of_one, lacking_of
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.errors import ReadError, RuleError
from catan_lab.forecast.estimate import ANY, KEPT_IN_HAND, Assets, CourseBook, Payments
from catan_lab.forecast.solver.layers import LayerKey, Payment, RaceQuestion, Stage
from catan_lab.races.race import Advance, Race, RacePosition

if TYPE_CHECKING:
    import networkx as nx

    from catan_lab.forecast.times import RaceForecast


class Toll(NamedTuple):
    """The price of one step of a race."""

    here: str
    to: str
    harbour: str  # the tile where it is paid
    resource: str | None  # None where any one resource will do
    cards: int

    @property
    def resources(self) -> Sequence[str | None]:
        """Those in which it can be paid. A free toll has the one entry None."""
        if not self.cards:
            return (None,)
        return RESOURCES if self.resource is None else (self.resource,)

    def cost_in(self, resource: str | None) -> Counts:
        return NO_CARDS if resource is None else counts_of_one(resource, self.cards)


def place_after(tolls: Sequence[Toll], paid: int) -> tuple[str, int]:
    """The tile and the lap of a piece that has paid so many of its race's tolls."""
    return tolls[paid].here, 1 + paid // len(set(tolls))


def read_tolls_paid(tolls: Sequence[Toll], name: str, paid: object, at: object, lap: object) -> int:
    """How many of a race's tolls are behind a piece: from their count `paid`, or from its tile `at` and its `lap`.

    Where not given, the count is 0 and the others are None. `name` is what the user calls the count.
    """
    count = check_int(name, paid, 0, len(tolls) - 1)
    places = [place_after(tolls, index) for index in range(len(tolls))]
    (tile, lap_number), (_, last_lap) = places[count], places[-1]
    place = (tile if at is None else read_tile(at), lap_number if lap is None else check_int("lap", lap, 1, last_lap))
    if place not in places:
        stops = ", ".join(dict.fromkeys(toll.here for toll in tolls))
        raise RuleError(f"the race does not stop on {place[0]}: use {stops}")
    if count and place != places[count]:
        raise ReadError(f"{name} = {count} means {tile} in lap {lap_number}, which at and lap contradict; keep one")
    return places.index(place)


def toll_graph(tolls: Sequence[Toll]) -> nx.DiGraph[str]:
    import networkx as nx

    graph: nx.DiGraph[str] = nx.DiGraph()
    tiles = [toll.here for toll in tolls] + [toll.to for toll in tolls]
    graph.add_nodes_from((tile, {"pos": position(tile)}) for tile in tiles)
    for toll in tolls:
        graph.add_edge(toll.here, toll.to, weight=toll.cards, toll=toll.resource or GENERIC, harbour=toll.harbour)
    return graph


class _TollBook(CourseBook):
    """There is one course from each start, and no road changes it."""

    def __init__(self, race: TollRace, board: Board, rules: Rules) -> None:
        self._race, self._board, self._rules = race, board, rules
        self._course = cache(self._price_course)

    def __reduce__(self) -> tuple[Any, ...]:
        return _TollBook, (self._race, self._board, self._rules)

    def _price_course(self, start: str, paid: int) -> Payments:
        payments, bill = [], [0] * (ANY + 1)
        for toll in self._race.tolls(self._board, self._rules, start)[paid:]:
            resource = ANY if toll.resource is None else RESOURCES.index(toll.resource)
            payments.append((resource, toll.cards))
            bill[resource] += toll.cards
        return Payments(tuple(payments), tuple(bill[:ANY]), bill[ANY], KEPT_IN_HAND)

    def quickest(self, start: str, tolls: int, racer: Assets, count: int) -> list[Payments]:
        return [self._course(start, tolls)]

    def visible_progress(self, player: Player) -> float:
        return 0.0 if player.start is None else player.tolls / len(self._course(player.start, 0).payments)


class TollQuestion(RaceQuestion):
    """A layer is the tolls paid and the builds made. `tolls` are those of the whole race, of which some are `paid`."""

    stage_name = "tolls paid"

    def __init__(self, racer: Racer, builds: Iterable[Build], tolls: Sequence[Toll], paid: int, verb: str) -> None:
        super().__init__(racer, builds)
        self.tolls, self.paid, self._verb = tolls, paid, verb
        self._ahead = tolls[paid:]
        self.tiles = (self._ahead[0].here, *(toll.to for toll in self._ahead))
        self.stages = range(paid, len(tolls) + 1)
        self.marks = [toll.harbour for toll in self._ahead]
        self.cards = sum(toll.cards for toll in self._ahead)
        self._ways = {
            toll: [(toll.cost_in(resource), f"{verb} {resource}" if resource else verb) for resource in toll.resources]
            for toll in set(self._ahead)
        }
        self.aims |= {cost for ways in self._ways.values() for cost, _ in ways}

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.racer, self.positions.builds, self.tolls, self.paid, self._verb)

    def advances(self, key: LayerKey) -> list[Payment]:
        passed, built = key
        next_layer = self.key(passed + 1, NO_CARDS, built)
        return [Payment(cost, next_layer, move) for cost, move in self._ways[self._ahead[passed]]]

    def lap_at(self, stage: Stage) -> int:
        return 1 + int(stage) // len(set(self.tolls))

    def graph(self) -> nx.DiGraph[str]:
        return toll_graph(self.tolls)


class TollRace(Race):
    """A move of the `advance_kind` names the resource that pays the next toll, as in `sail wool`."""

    advance_event = "toll"
    progress_label = "share of the tolls"
    start_marker = "start"  # what the players call the place where they began

    @abstractmethod
    def tolls(self, board: Board, rules: Rules, start: str) -> Sequence[Toll]:
        """Every toll of the race from one of its starts, in order."""

    def read_start(self, board: Board, rules: Rules, name: object) -> str:
        tile = read_tile(name)
        if tile not in self.starts(board, rules):
            raise RuleError(f"the {self.title} does not start on {tile}: use {', '.join(self.starts(board, rules))}")
        return tile

    def read_position(
        self, racer: Racer, start: object, tolls_paid: object = 0, at: object = None, lap: object = None
    ) -> RacePosition:
        tile = self.read_start(racer.board, racer.rules, start)
        tolls = self.tolls(racer.board, racer.rules, tile)
        return RacePosition(racer, self, tile, read_tolls_paid(tolls, "tolls_paid", tolls_paid, at, lap))

    def position_of(self, racer: Racer, player: Player) -> RacePosition:
        return RacePosition(racer, self, not_none(player.start), player.tolls)

    def place_racer(self, table: BaseGame, player: PlayerState, given: Mapping[str, Any]) -> dict[str, Any]:
        if "start" not in given:
            example = self.starts(table.board, table.rules)[0]
            raise ReadError(f'the {self.start_marker} is missing; give its tile, as in start = "{example}"')
        player.start = self.read_start(table.board, table.rules, given["start"])
        tolls = self.tolls(table.board, table.rules, player.start)
        player.tolls = read_tolls_paid(tolls, "tolls", given.get("tolls", 0), given.get("at"), given.get("lap"))
        player.go(tolls[player.tolls].here)
        return {"start": player.start, "tolls": player.tolls}

    def _tolls_of(self, position: RacePosition) -> Sequence[Toll]:
        return self.tolls(position.racer.board, position.racer.rules, position.start)

    def stage(self, position: RacePosition) -> int:
        return position.tolls

    def stages_ahead(self, position: RacePosition, route: Tiles) -> range:
        return range(position.tolls, len(self._tolls_of(position)))

    def advance(self, position: RacePosition, move: Move) -> Advance:
        toll = self._tolls_of(position)[position.tolls]
        return Advance(toll.cost_in(move.resource), position.tolls + 1)

    def course_book(self, board: Board, rules: Rules) -> CourseBook:
        return _toll_book(self, board, self.graph_kind.with_function_called(board, rules) if self.graph_kind else rules)

    def question(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> TollQuestion:
        return TollQuestion(position.racer, builds, self._tolls_of(position), position.tolls, self.advance_kind)

    def forecast(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RaceForecast:
        from catan_lab.forecast.times import RaceForecast  # late, so that playing a game does not load Numba

        return RaceForecast(f"{self.title} from {position.start}", self.question(position, route, sorted(builds)))

    def explain_advance(self, position: RacePosition, move: Move, kept: Cards, tiles_ahead: Tiles) -> str:
        left = len(self._tolls_of(position)) - position.tolls - 1
        if not left:
            return "This toll finishes the race."
        return f"Pay the toll. You keep {kept}, and have {counted(left, 'toll')} to go."

    def explain_waiting(self, position: RacePosition, hand: Counts, stash: Counts, tiles_ahead: Tiles) -> str:
        toll = self._tolls_of(position)[position.tolls]
        shortfalls = [lacking_of(toll.cost_in(resource), hand) for resource in toll.resources]
        lacking = min(shortfalls, key=lambda cards: sum(cards.values()))
        if not lacking:
            return f"You hold the cards for the toll at {toll.harbour}."
        if toll.resource is None:
            return f"The toll at {toll.harbour} takes {toll.cards} of a kind, and you are {lacking} short."
        return f"You are {lacking} short of the toll at {toll.harbour}."

    def click_target(self, table: BaseGame, player: PlayerState, move: Move) -> str:
        return self.tolls(table.board, table.rules, not_none(player.start))[player.tolls].harbour

    def move_for_click(self, table: BaseGame, player: PlayerState, tile: str) -> Move:
        unnamed = Move(player.name, self.advance_kind)
        target = self.click_target(table, player, unnamed)
        if tile != target:
            raise RuleError(f"the next toll is at {target}, not at {tile}")
        ways_to_pay = table.legal(player, self.advance_kind)
        return ways_to_pay[0] if len(ways_to_pay) == 1 else unnamed


_toll_book = lru_cache(maxsize=16)(_TollBook)
