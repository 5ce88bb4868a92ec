"""The Regatta's moves, and the Regatta as the rest of the kit sees it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from catan_lab._checks import not_none
from catan_lab.board.board import Board
from catan_lab.board.places import Tiles
from catan_lab.board.race_graphs import REGATTA_GRAPH
from catan_lab.board.racer import Build
from catan_lab.board.resources import GENERIC, RESOURCES, cards_of_one, read_resource
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame, RaceGame
from catan_lab.engine.moves import Move, shared_move, without_commas
from catan_lab.engine.table import PlayerState
from catan_lab.errors import RuleError
from catan_lab.races.race import RacePosition, Tuning, Verb
from catan_lab.races.regatta.ring import Ring, ring_of
from catan_lab.races.tolls import Toll, TollRace

if TYPE_CHECKING:
    from catan_lab.plotting.maps import RacePictures
    from catan_lab.races.regatta.forecast import RegattaForecast


TOLL_KINDS = (*RESOURCES, GENERIC)  # a study stores each toll paid as its place in this list


class RegattaGame(RaceGame):
    """Checks and makes the Regatta's moves."""

    # G2: no points, and no development cards.
    usual_points = None
    before_roll = ("roll",)
    after_roll = ("sail", *(kind for kind in BaseGame.after_roll if kind not in ("buy", "play")))

    @cached_property
    def ring(self) -> Ring:
        return ring_of(self.board, self.rules)

    def opening(self) -> list[tuple[PlayerState, str]]:
        """G1: the ships come after the settlements."""
        return super().opening() + [(player, "start") for player in self.players]

    def starts(self) -> Sequence[str]:
        return self.ring.buoys

    def check_start(self, tile: str) -> None:
        self.ring.read_buoy(tile)

    def progress(self, player: PlayerState) -> float:
        return player.tolls / self.ring.race_length

    def produce(self, total: int) -> None:
        """G3: the number under the robber sends it home."""
        super().produce(total)
        if self.rules.robber_returns and self.board.chips.get(self.robber) == total:
            self.robber = self.board.desert

    def list_sail(self, player: PlayerState) -> Sequence[Move]:
        toll = self.ring.toll_from[not_none(player.at)]
        affordable = [resource for resource in toll.resources if not resource or player.hand[resource] >= toll.cards]
        return [shared_move(player.name, "sail", resource=resource) for resource in affordable]

    def _pay(self, player: PlayerState, toll: Toll, named: str | None) -> str | None:
        """Pay a toll, and give the resource that it was paid in."""
        if not toll.cards:
            if named:
                cause = f"the toll at {toll.harbour} is free in this race"
                raise RuleError(cause, remedy="write sail with no resource")
            return None
        resource = named or toll.resource
        if resource is None:
            cause = f"{toll.harbour} takes {toll.cards} of any one resource"
            raise RuleError(cause, remedy="name it, as in sail wool", rule="G4")
        if resource not in toll.resources:
            raise RuleError(f"{toll.harbour} takes {toll.cards} {toll.resource}, not {resource} (rule G4)")
        self.spend(player, cards_of_one(resource, toll.cards), f"the toll at {toll.harbour}", "G4")
        return resource

    def make_sail(self, player: PlayerState, move: Move, _: object) -> Move:
        toll = self.ring.toll_from[not_none(player.at)]
        resource = self._pay(player, toll, move.resource)
        player.go(toll.to)
        player.tolls += 1
        if player.tolls == self.ring.race_length:
            self.finish(player)
        return shared_move(player.name, "sail", resource=resource)


def _read_sail(move: Move, text: str) -> Move:
    if not text:
        return move
    return move._replace(resource=read_resource(re.sub("^(?:with|for|paying) ", "", without_commas(text))))


def _tell_sail(table: BaseGame, player: PlayerState, move: Move) -> str:
    ring = ring_of(table.board, table.rules)
    toll = ring.race_from[not_none(player.start)][player.tolls - 1]
    where = f"to {toll.to}" if toll.harbour == toll.to else f"past {toll.harbour}"
    paid = f"pays {toll.cards} {move.resource} to sail {where}" if toll.cards else f"sails {where} for free"
    laps, tolls_into_lap = divmod(player.tolls, ring.lap_length)
    return paid if tolls_into_lap else f"{paid}, ending lap {laps}"


VERBS = {"sail": Verb(("sails", "sailed"), "sail wool", _read_sail, _tell_sail, "only the Regatta has ships (rule G4)")}


class Regatta(TollRace):
    name = "regatta"
    title = "Regatta"
    game_class = RegattaGame
    verbs = VERBS
    refusals = MappingProxyType(dict.fromkeys(("buy", "play"), "the Regatta has no development cards (rule G2)"))
    position_keys = ("start", "at", "lap", "tolls")
    graph_kind = REGATTA_GRAPH
    score_name = "tolls"
    advance_kind = "sail"
    start_marker = "buoy"
    piece = "ship"
    tuning = Tuning(time_spread=(1.2, 0.05), largest_plan_share=1 / 10, coarse_openings=110, building_pays=True)

    def starts(self, board: Board, rules: Rules) -> Sequence[str]:
        return ring_of(board, rules).buoys

    def read_start(self, board: Board, rules: Rules, name: object) -> str:
        return ring_of(board, rules).read_buoy(name)

    def tolls(self, board: Board, rules: Rules, start: str) -> Sequence[Toll]:
        return ring_of(board, rules).race_from[start]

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

    @property
    def pictures(self) -> RacePictures:
        from catan_lab.plotting.regatta import RegattaPictures

        return RegattaPictures(self)


REGATTA = Regatta()
