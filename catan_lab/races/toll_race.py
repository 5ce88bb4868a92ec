"""What all races with a fixed list of tolls share. A subclass gives its tolls, its starts and its moves."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_int, not_none
from catan_lab._display import counted
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles, read_tile
from catan_lab.board.racer import Build, Racer
from catan_lab.board.resources import Cards, Counts, lacking_of
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.errors import ReadError, RuleError
from catan_lab.figures.island import Map
from catan_lab.figures.routes import add_path, racer_map
from catan_lab.races.race import Advance, Race, RacePosition
from catan_lab.races.tolls import Toll, TollBook, TollQuestion

if TYPE_CHECKING:
    from catan_lab.forecast.times import RaceForecast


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

    def read_position(self, racer: Racer, start: object, tolls_paid: object = 0) -> RacePosition:
        tile = self.read_start(racer.board, racer.rules, start)
        last = len(self.tolls(racer.board, racer.rules, tile)) - 1
        return RacePosition(racer, self, tile, check_int("tolls_paid", tolls_paid, 0, last))

    def position_of(self, racer: Racer, player: Player) -> RacePosition:
        return RacePosition(racer, self, not_none(player.start), player.tolls)

    def place_racer(self, table: BaseGame, player: PlayerState, given: Mapping[str, Any]) -> dict[str, Any]:
        if "start" not in given:
            example = self.starts(table.board, table.rules)[0]
            raise ReadError(f'the {self.start_marker} is missing; give its tile, as in start = "{example}"')
        player.start = self.read_start(table.board, table.rules, given["start"])
        tolls = self.tolls(table.board, table.rules, player.start)
        player.tolls = check_int("tolls", given.get("tolls", 0), 0, len(tolls) - 1)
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

    def course_book(self, board: Board, rules: Rules) -> TollBook:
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

    def plan_map(self, position: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        island = racer_map(position.racer.board, position.racer, scale=scale)
        add_path(island, self.question(position, route, ()).tiles)
        return island


@lru_cache(maxsize=16)
def _toll_book(race: TollRace, board: Board, rules: Rules) -> TollBook:
    return TollBook(partial(race.tolls, board, rules))
