"""The Rally, as the rest of the kit sees it.

The solver and networkx are imported late, so that playing a game loads neither.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from operator import add
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_int, not_none
from catan_lab.board.board import Board
from catan_lab.board.places import LAND, NORTH, Tiles, read_tile
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.racer import Build, Racer
from catan_lab.board.resources import Cards, Counts, lacking_of
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player, PlayerState
from catan_lab.errors import ReadError, RuleError
from catan_lab.figures.island import Map
from catan_lab.races.race import Advance, Race, RacePosition, ScreenedPlan, Tuning
from catan_lab.races.rally import moves, pictures
from catan_lab.races.rally.courses import RouteBook, route_book
from catan_lab.races.rally.question import RallyQuestion
from catan_lab.races.rally.routes import Route
from catan_lab.races.rally.track import bill_of, track_of

if TYPE_CHECKING:
    from catan_lab.races.rally.forecast import RallyForecast


class Rally(Race):
    name = "rally"
    title = "Rally"
    game_class = moves.RallyGame
    verbs = moves.VERBS
    position_keys = ("cards", "played", "stash", "at")
    graph_kind = RALLY_GRAPH
    has_stash = True
    progress_label = "way paid for or stashed"
    study_plots = ("traffic", "flow")
    advance_kind = advance_event = "drive"
    piece = "car"
    exclusive_starts = True
    tuning = Tuning(
        time_spread=(1.2, 0.02), largest_plan_share=1 / 5, coarse_openings=30, building_pays=False, turn_work=2
    )

    def starts(self, board: Board, rules: Rules) -> Sequence[str]:
        starts = track_of(board, rules).layout.starts
        if not starts:
            raise RuleError(
                f"rally_graph has none of the starts {', '.join(NORTH)} (rule R1); add an edge from one of them"
            )
        return starts

    def new_table(self, board: Board, rules: Rules, names: Sequence[str]) -> BaseGame:
        self.starts(board, rules)  # refuses a track that has none
        return super().new_table(board, rules, names)

    def read_position(self, racer: Racer, start: object, tolls_paid: object = 0) -> RacePosition:
        tile = read_tile(start)
        track_of(racer.board, racer.rules).check_leads_to_finish(tile)
        if check_int("tolls_paid", tolls_paid, 0):
            raise ReadError("the Rally has no tolls; leave tolls_paid out, and give the car's tile as the start")
        return RacePosition(racer, self, tile)

    def position_of(self, racer: Racer, player: Player) -> RacePosition:
        return RacePosition(racer, self, not_none(player.at))

    def place_racer(self, table: BaseGame, player: PlayerState, given: Mapping[str, Any]) -> dict[str, Any]:
        if "at" not in given:
            raise ReadError('the car is missing; give its tile, as in at = "B2"')
        tile = read_tile(given["at"])
        layout = track_of(table.board, table.rules).layout
        if tile in LAND and tile not in layout.open_tiles:
            raise RuleError(f"{tile} is closed in this race; put the car on another tile")
        may_share = len(layout.starts) < len(table.players)
        starts = [sea for sea in NORTH if may_share or all(other.at != sea for other in table.players)]
        entered = [there for _, there in layout.steps]
        if tile in table.rules.finish or tile not in (*LAND, *starts, *entered):
            raise RuleError(
                f"a car stands on a start of its own or on land before the finish, not on {tile} (rules R1, R7)"
            )
        player.go(tile)
        return {"at": tile}

    def stage(self, position: RacePosition) -> str:
        return position.start

    def stages_ahead(self, position: RacePosition, route: Tiles) -> Tiles:
        return route[:-1]

    def advance(self, position: RacePosition, move: Move) -> Advance:
        racer, there = position.racer, not_none(move.place)
        step = track_of(racer.board, racer.rules).step(racer.roads, position.start, there)
        return Advance(bill_of([step]), there, step.chance)

    def can_finish(self, position: RacePosition) -> bool:
        return position.start in track_of(position.racer.board, position.racer.rules).layout.steps_to_finish

    def course_book(self, board: Board, rules: Rules) -> RouteBook:
        return route_book(board, rules)

    def question(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RallyQuestion:
        return RallyQuestion(position.racer, builds, [route])

    def forecast(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RallyForecast:
        from catan_lab.races.rally.forecast import rally_time

        return rally_time(position.racer, route, builds=list(map(str, builds)))

    def fastest_route(self, position: RacePosition, builds: Iterable[Build] = (), by_turn: int | None = None) -> Tiles:
        from catan_lab.races.rally.search.fastest import fastest_route

        return fastest_route(position.racer, position.start, builds=list(map(str, builds)), by_turn=by_turn).tiles

    def fastest_routes(self, racer: Racer, starts: Sequence[str]) -> list[Tiles]:
        from catan_lab.races.rally.search.fastest import fastest_from_each

        return fastest_from_each(racer, starts)

    def screen_plans(self, position: RacePosition, budget: float) -> list[ScreenedPlan]:
        from catan_lab.races.rally.search.plans import screen_plans

        return screen_plans(position.racer, position.start, budget)

    def priced_route(self, racer: Racer, route: Tiles) -> Route:
        return Route(racer, route)

    def explain_advance(self, position: RacePosition, move: Move, kept: Cards, tiles_ahead: Tiles) -> str:
        cost, _, chance = self.advance(position, move)
        price = f"for {Cards.of(cost)}" if any(cost) else "for free"
        onward = f"go on by {' '.join(tiles_ahead)}" if tiles_ahead else "finish the race"
        reason = f"Drive to {move.place} {price}, and {onward}."
        if chance < 1:
            reason += f" A try to leave the desert succeeds {chance:.0%} of the time."
        return reason

    def explain_waiting(self, position: RacePosition, hand: Counts, stash: Counts, tiles_ahead: Tiles) -> str:
        racer, held = position.racer, list(map(add, hand, stash))
        track = track_of(racer.board, racer.rules)
        steps = [track.step(racer.roads, here, there) for here, there in pairwise((position.start, *tiles_ahead))]
        for_next_step, for_route = lacking_of(bill_of(steps[:1]), held), lacking_of(bill_of(steps), held)
        route = f"the route {' '.join(tiles_ahead)}"
        if not for_route:
            return f"You hold the cards for {route}."
        if for_next_step == for_route:
            return f"You are {for_route} short of {tiles_ahead[0]}, on {route}."
        if for_next_step:
            return f"You are {for_next_step} short of {tiles_ahead[0]}, and {for_route} short of {route}."
        return f"You can pay for {tiles_ahead[0]}, but are {for_route} short of {route}."

    def click_target(self, table: BaseGame, player: PlayerState, move: Move) -> str:
        return not_none(move.place)

    def move_for_click(self, table: BaseGame, player: PlayerState, tile: str) -> Move:
        return Move(player.name, "drive", tile)

    def mark_map(self, island: Map, board: Board, rules: Rules) -> None:
        super().mark_map(island, board, rules)
        pictures.add_finish(island, track_of(board, rules))

    def plan_map(self, position: RacePosition, route: Tiles, new_roads: Sequence[str], scale: float) -> Map:
        racer = position.racer
        return pictures.route_map({"": Route(racer.replace(roads=(*racer.roads, *new_roads)), route)}, scale=scale)


RALLY = Rally()
