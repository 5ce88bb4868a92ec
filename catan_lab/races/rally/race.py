"""The Rally's moves, and the Rally as the rest of the kit sees it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from operator import add
from typing import TYPE_CHECKING, Any

from catan_lab._checks import check_int, not_none
from catan_lab.board.board import Board
from catan_lab.board.places import LAND, NORTH, Tiles, read_tile
from catan_lab.board.race_graphs import RALLY_GRAPH
from catan_lab.board.racer import Build, Positions, Racer, read_builds
from catan_lab.board.resources import Cards, Counts, cards_of_one, lacking_of
from catan_lab.board.rules import Rules
from catan_lab.engine.base_game import BaseGame, RaceGame, StashPayment
from catan_lab.engine.moves import Luck, Move, read_given_cards, read_roll, shared_move, without_commas
from catan_lab.engine.table import Player, PlayerState, pass_cards
from catan_lab.errors import ReadError, RuleError
from catan_lab.races.race import Advance, Race, RacePosition, ScreenedPlan, Tuning, Verb
from catan_lab.races.rally.estimate import RouteBook, route_book
from catan_lab.races.rally.track import Step, Track, bill_of, track_of

if TYPE_CHECKING:
    from catan_lab.plotting.maps import RacePictures
    from catan_lab.races.rally.driving import DrivingForecast
    from catan_lab.races.rally.forecast import RallyForecast, RallyQuestion
    from catan_lab.races.rally.forks import DrivingQuestion
    from catan_lab.races.rally.routes import Route


class RallyGame(RaceGame):
    """Checks and makes the Rally's moves."""

    robbery_rules = "rules B5, R3"
    usual_points = 12
    after_roll = ("drive", "stash", *BaseGame.after_roll)

    @cached_property
    def track(self) -> Track:
        return track_of(self.board, self.rules)

    def opening(self) -> list[tuple[PlayerState, str]]:
        return [(player, "start") for player in self.players] + super().opening()

    def starts(self) -> Sequence[str]:
        """R1: one car to a tile. Where an edited race leaves too few starts, the last cars share."""
        usable = self.track.layout.starts
        return [tile for tile in usable if all(player.at != tile for player in self.players)] or usable

    def check_start(self, tile: str) -> None:
        if tile in NORTH:
            self.track.check_leads_to_finish(tile)
        if tile not in self.starts():
            raise RuleError(f"a car starts on a northern sea tile of its own: {', '.join(self.starts())} (rule R1)")

    def progress(self, player: PlayerState) -> float:
        """By the cards that the stash lacks for the nearest likely route, against those needed from the start."""
        if player.finished or player.at is None or player.start is None:
            return float(player.finished)
        book = route_book(self.board, self.rules)
        _, bills_from_start, _ = book.bills(player.start, player.roads)
        _, bills_from_here, _ = book.bills(player.at, player.roads)
        if not len(bills_from_here):
            return 0.0  # a dead end
        whole = bills_from_start.sum(axis=1).min()
        lacking = (bills_from_here - list(player.stash.values())).clip(0).sum(axis=1).min()
        return max(0.0, float(whole - lacking) / float(whole + 1))  # the last step counts as a card

    def robbable_piles(self, thief: PlayerState) -> list[tuple[str, bool, Collection[str]]]:
        """R3: a car on land exposes its owner's hand and stash."""
        opponents = [player for player in self.players if player is not thief]
        car_on_land = {player.name: [player.at] if player.at in LAND else [] for player in opponents}
        piles: list[tuple[str, bool, Collection[str]]] = []
        for name, _, building_tiles in super().robbable_piles(thief):
            piles.append((name, False, dict.fromkeys([*building_tiles, *car_on_land[name]])))
        return piles + [(one.name, True, car_on_land[one.name]) for one in opponents if one.stash_size]

    def empty_handed(self, thief: PlayerState) -> list[tuple[str, Collection[str]]]:
        """Where the car stands, the stash must be empty too."""
        found: list[tuple[str, Collection[str]]] = []
        for name, buildings in super().empty_handed(thief):
            player = self.named[name]
            tiles = [tile for tile in buildings if tile != player.at]
            if player.at in LAND and not player.stash_size:
                tiles.append(player.at)
            found.append((name, tiles))
        return found

    def list_stash(self, player: PlayerState) -> Sequence[Move]:
        """One resource at a time."""
        if not self.rules.stash:
            return ()
        return [
            shared_move(player.name, "stash", None, cards_of_one(resource, count))
            for resource, held in player.hand.items()
            for count in range(1, held + 1)
        ]

    def make_stash(self, player: PlayerState, move: Move, _: object) -> Move:
        if not self.rules.stash:
            raise RuleError("these rules have no stash (stash = false)")
        self.give_up(player, move.gives, player.stash, "that stash", "R2")
        return move

    def _is_out_of_tries(self, player: PlayerState) -> bool:
        return player.at == self.board.desert and self.tries >= self.rules.desert_tries

    def takes_roll(self, move: Move) -> bool:
        leaves_desert = move.kind == "drive" and self.named[move.player].at == self.board.desert
        return leaves_desert or super().takes_roll(move)

    def _can_pay(self, player: PlayerState, step: Step) -> bool:
        return step.resource is None or player.hand[step.resource] + player.stash[step.resource] >= step.cards

    def list_drive(self, player: PlayerState) -> Sequence[Move]:
        if self._is_out_of_tries(player):
            return ()
        here = not_none(player.at)
        return [
            shared_move(player.name, "drive", there)
            for there in self.track.onward[here]
            if self._can_pay(player, self.track.step(player.roads, here, there))
        ]

    def _check_step(self, player: PlayerState, here: str, there: str) -> None:
        if there not in self.track.onward[here]:
            raise RuleError(f"{player.name}'s car cannot drive to {there}: {self.track.why_no_step(here, there)}")
        if self._is_out_of_tries(player):
            raise RuleError(f"{player.name} has had this turn's {self.tries} try to leave the desert (rule R6)")
        step = self.track.step(player.roads, here, there)
        if step.resource and not self._can_pay(player, step):
            price = f"{step.cards} {step.resource}"
            if step.road:
                price += f" ({self.track.step((), here, there).cards}, halved by the road {step.road})"
            held = player.hand[step.resource] + player.stash[step.resource]
            raise RuleError(f"{there} costs {player.name} {price}, but hand and stash hold {held} (rule R4)")

    def _stays_in_desert(self, player: PlayerState, move: Move) -> bool:
        highest = self.track.highest_escape_roll
        return player.at == self.board.desert and (move.roll or 0) > highest(not_none(move.place))

    def stash_payment(self, move: Move) -> StashPayment | None:
        player = self.named[move.player]
        if move.kind != "drive" or player.at is None or move.place not in self.track.onward[player.at]:
            return None
        step = self.track.step(player.roads, player.at, not_none(move.place))
        return (
            StashPayment(step.resource, step.cards, not self._stays_in_desert(player, move)) if step.resource else None
        )

    def make_drive(self, player: PlayerState, move: Move, luck: Luck | None) -> Move:
        here, there = not_none(player.at), not_none(move.place)
        self._check_step(player, here, there)
        if here == self.board.desert:
            total = self.throw(move, luck, "desert", self.draws["desert"])
            move = shared_move(player.name, "drive", there, roll=total)
            self.draws["desert"] += 1
            self.tries += 1
            if self._stays_in_desert(player, move):
                return move
        elif move.roll is not None:
            raise RuleError(f"only a car that leaves the desert rolls, and {player.name}'s is on {here} (rule R6)")
        if due := self.stash_payment(move):
            pass_cards({due.resource: due.from_stash(player.stash[due.resource])}, player.stash, player.hand)
            self.spend(player, cards_of_one(due.resource, due.cards), there, "R4")
        player.go(there)
        if there in self.rules.finish:
            self.finish(player)
        return move


def _read_drive(move: Move, text: str) -> Move | None:
    found = re.fullmatch(r"(?:(?:to|on|onto) )?(\S+)(?: (?:and )?roll(?:s|ed|ing)? ?(.+))?", without_commas(text))
    if not found:
        return None
    move = move._replace(place=read_tile(found[1].upper()))
    if not found[2]:
        return move
    total = read_roll(found[2])
    return None if total is None else move._replace(roll=total)


def _tell_drive(table: BaseGame, player: PlayerState, move: Move) -> str:
    track, there = track_of(table.board, table.rules), not_none(move.place)
    if player.at != there:
        return f"rolls {move.roll}, too high for the {track.highest_escape_roll(there)} on {there}, and stays"
    _, came_from = player.path[-2]
    step = track.step(player.roads, came_from, there)
    price = f"{step.cards} {step.resource}" if step.cards else "free"
    drives = f"drives to {there} for {price}"
    return f"rolls {move.roll} and {drives}" if move.roll else drives


VERBS = {
    "stash": Verb(
        other_spellings=("stashs", "stashes", "stashed"),
        example="stash 2 ore",
        read=read_given_cards,
        tell=lambda table, player, move: f"stashes {move.gives}",
        refusal="only the Rally has a stash (rule R2)",
    ),
    "drive": Verb(
        other_spellings=("drives", "drove"),
        example="drive B2, or drive B2, 3 from stash, or out of the desert drive D2 roll 5",
        read=_read_drive,
        tell=_tell_drive,
        refusal="only the Rally has cars (rule R4)",
    ),
}


class Rally(Race):
    """The solver and networkx are imported late, so that playing a game loads neither."""

    name = "rally"
    title = "Rally"
    game_class = RallyGame
    verbs = VERBS
    position_keys = ("cards", "played", "stash", "at")
    graph_kind = RALLY_GRAPH
    has_stash = True
    progress_label = "way paid for or stashed"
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

    def read_position(
        self, racer: Racer, start: object, tolls_paid: object = 0, at: object = None, lap: object = None
    ) -> RacePosition:
        tile = read_tile(start)
        track_of(racer.board, racer.rules).check_leads_to_finish(tile)
        if at is not None or lap is not None or check_int("tolls_paid", tolls_paid, 0):
            raise ReadError("the Rally has no tolls; leave out tolls_paid, at and lap, and start from the car's tile")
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
        from catan_lab.races.rally.forecast import RallyQuestion

        return RallyQuestion(position.racer, builds, [route])

    def forecast(self, position: RacePosition, route: Tiles, builds: Iterable[Build]) -> RallyForecast:
        from catan_lab.races.rally.forecast import route_time

        return route_time(position.racer, route, read_builds(list(map(str, builds))))

    def fastest_route(self, position: RacePosition, builds: Iterable[Build] = (), by_turn: int | None = None) -> Tiles:
        from catan_lab.races.rally.fastest import fastest_route

        return fastest_route(position.racer, position.start, builds=list(map(str, builds)), by_turn=by_turn).tiles

    def choosing_question(
        self, position: RacePosition, route: Tiles, builds: Iterable[Build], work: float
    ) -> DrivingQuestion | None:
        from catan_lab.races.rally.forks import coarse_question

        return coarse_question(Positions(position.racer, builds), route[route.index(position.start) :], work)

    def closes_a_fork(self, position: RacePosition, move: Move) -> bool:
        from catan_lab.races.rally.forks import steps_in_the_running

        return steps_in_the_running(position.racer, position.start) != {move.place}

    def best_play(self, position: RacePosition) -> DrivingForecast:
        from catan_lab.races.rally.driving import driving_time

        return driving_time(position.racer, position.start)

    def first_alike(self, racer: Racer) -> dict[str, str]:
        from catan_lab.races.rally.driving import ways_worth_a_look

        starts = self.starts(racer.board, racer.rules)
        ways = [ways_worth_a_look(racer, start) if racer.rules.stash else start for start in starts]
        return {start: starts[ways.index(way)] for start, way in zip(starts, ways, strict=True)}

    def screen_plans(self, position: RacePosition, budget: float) -> list[ScreenedPlan]:
        from catan_lab.races.rally.relaxed import screen_plans

        return screen_plans(position.racer, position.start, budget)

    def priced_route(self, racer: Racer, route: Tiles) -> Route:
        from catan_lab.races.rally.routes import Route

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
        steps = track.steps_along(racer.roads, (position.start, *tiles_ahead))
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

    @property
    def pictures(self) -> RacePictures:
        from catan_lab.plotting.rally import RallyPictures

        return RallyPictures(self)


RALLY = Rally()
