"""The Regatta, as the rest of the kit sees it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab.board.board import Board
from catan_lab.board.places import Tiles
from catan_lab.board.race_graphs import REGATTA_GRAPH
from catan_lab.board.racer import Build
from catan_lab.board.resources import GENERIC, RESOURCES
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import PlayerState
from catan_lab.figures.island import Map
from catan_lab.figures.style import Point
from catan_lab.races.race import RacePosition, Tuning
from catan_lab.races.regatta import moves, pictures
from catan_lab.races.regatta.ring import ring_of
from catan_lab.races.toll_race import TollRace
from catan_lab.races.tolls import Toll

if TYPE_CHECKING:
    from catan_lab.races.regatta.forecast import RegattaForecast

TOLL_KINDS = (*RESOURCES, GENERIC)  # a study stores each toll paid as its place in this list


class Regatta(TollRace):
    name = "regatta"
    title = "Regatta"
    game_class = moves.RegattaGame
    verbs = moves.VERBS
    refusals = MappingProxyType(dict.fromkeys(("buy", "play"), "the Regatta has no development cards (rule G2)"))
    position_keys = ("start", "tolls")
    graph_kind = REGATTA_GRAPH
    score_name = "tolls"
    study_plots = ("waits", "laps")
    advance_kind = "sail"
    start_marker = "buoy"
    piece = "ship"
    lane_radius = 0.36
    tuning = Tuning(time_spread=(1.2, 0.05), largest_plan_share=1 / 10, coarse_openings=110, building_pays=True)

    def starts(self, board: Board, rules: Rules) -> Sequence[str]:
        return ring_of(board, rules).buoys

    def read_start(self, board: Board, rules: Rules, name: object) -> str:
        return ring_of(board, rules).read_buoy(name)

    def tolls(self, board: Board, rules: Rules, start: str) -> Sequence[Toll]:
        return ring_of(board, rules).race_from(start)

    def forecast(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RegattaForecast:
        from catan_lab.races.regatta.forecast import regatta_time  # late, so that playing a game does not load Numba

        return regatta_time(position.racer, position.start, tolls_paid=position.tolls, builds=list(map(str, builds)))

    def score(self, table: BaseGame, player: PlayerState) -> int:
        return player.tolls

    def remarks(self, table: BaseGame, move: Move, robber_before: str) -> list[str]:
        if move.kind == "roll" and table.robber != robber_before:
            return ["The robber goes home to the desert."]
        return []

    def study_columns(self, rules: Rules) -> list[str]:
        return [self.score_name, *(f"lap_{lap}" for lap in range(1, rules.laps + 1))]

    def study_values(self, table: BaseGame, player: PlayerState) -> dict[str, Any]:
        ring = ring_of(table.board, table.rules)
        turns_at_buoy = [turn for turn, _ in player.path[:: ring.lap_length]]
        laps = {f"lap_{lap}": end - start for lap, (start, end) in enumerate(pairwise(turns_at_buoy), 1)}
        paid = [ring.toll_from[tile] for _, tile in player.path[:-1]]
        kinds = [TOLL_KINDS.index(toll.resource or GENERIC) for toll in paid]
        return super().study_values(table, player) | laps | {"harbours": kinds}

    def plan_map(self, position: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        here = self._tolls_of(position)[position.tolls].here
        return pictures.ring_map(position.racer, here, scale=scale)

    def shown_path(self, table: BaseGame, player: PlayerState) -> Sequence[tuple[int, str]]:
        """The last lap."""
        return player.path[-ring_of(table.board, table.rules).lap_length - 1 :]

    def trail(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        return pictures.ship_trail(ring_of(table.board, table.rules), self.shown_path(table, player), seat_index)

    def markers(self, table: BaseGame, player: PlayerState, seat_index: int) -> list[list[Point]]:
        return pictures.buoys(ring_of(table.board, table.rules), player, seat_index)


REGATTA = Regatta()
