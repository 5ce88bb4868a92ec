"""The sprinter: the simplest bot with a plan. The builder, the planner and the expert each change some of its choices.

It has three layers. `BaseBot` follows the game and keeps a plan, and `SpendingBot` spends cards on that plan.
`Sprinter` answers the game, and adds the opening, the robber, development cards and other players' offers.
"""

import random
from collections.abc import Mapping
from functools import lru_cache
from math import isfinite

from catan_lab._checks import not_none
from catan_lab.board.building import discards
from catan_lab.board.places import CORNERS_OF, NEXT_CORNERS, TILES_AT, add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, WAYS, cards_of
from catan_lab.bots.base_bot import COURSES_IN_MIND
from catan_lab.bots.spending_bot import SpendingBot
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.forecast.estimate import ANY, NO_AMOUNTS, CourseBook, IncomeAndRates, least_time

# These were set by trial in games between bots. Gains are in spare cards: see `CardWorth`.
LEAST_GAIN = 0.5  # from a trade with a player
_GUESSED_EARNINGS = IncomeAndRates((0.5,) * len(RESOURCES), (4,) * len(RESOURCES))  # before anything is settled
_EARLY_TOLLS, _TOLL_FADE = 9, 0.7  # the tolls that decide a start, and how much each matters beside the one before
_TRADED_INCOME = 0.3  # cards of a resource that can be had without earning it
_NEW_RESOURCE_BONUS = 0.15  # income that a corner is credited with, for each resource that the bot lacks
_OWN_THREAT = -3.0  # blocking one's own pips is three times as bad as blocking an average rival's is good
_THEFT_PIPS, _STASH_THEFT_PIPS = 5, 8  # a stolen card is as good as blocking so many pips
_JAM_THEFT_PIPS = 100  # in a jam, a card out of a stash is worth more than any blocking
_LEAST_MONOPOLY_GAIN = 4  # for less, the card is kept
_OTHER_CARD_GAIN = 2.0  # of a knight or Road Building


@lru_cache(maxsize=8)  # every player at a table asks about the same few starts
def _guessed_turns(book: CourseBook, start: str) -> float:
    """The turns to finish from a start, before anything is settled."""
    courses = book.quickest(start, 0, (), _GUESSED_EARNINGS, NO_AMOUNTS, COURSES_IN_MIND)
    return least_time(courses, _GUESSED_EARNINGS, NO_AMOUNTS)


def draw_near_best(costs: Mapping[Move, float], margin: float, source: random.Random) -> Move:
    """A random move among those that cost nearly the least. Its weight falls evenly, to 0 at `margin` above that."""
    if not margin:
        return min(costs, key=lambda move: costs[move])
    too_costly = min(costs.values()) + margin
    weights = [max(0.0, too_costly - cost) for cost in costs.values()]
    return source.choices(list(costs), weights)[0]


class Sprinter(SpendingBot):
    """Races at once, and builds nothing for income. In the base game it goes for the cheapest next point."""

    name = "sprinter"
    opening_slack = 0.03  # a start or a corner may be chosen if it is worse than the best by less than this share

    def choose(self, view: View) -> Move:
        kinds = view.kinds
        has_no_choice = kinds in (("end",), ("roll",)) or (kinds[0] == "roll" and not view.legal_moves("play"))
        if has_no_choice:
            return Move(view.name, kinds[0])
        has_rolled = "end" in kinds
        self.look(view, own_turn=has_rolled)
        if has_rolled:
            move = self.play_card() or self.build() or self.advance() or self.tidy_up() or self.break_jam()
            return move or Move(view.name, "end")
        match kinds[0]:
            case "roll":
                return self.play_card() or Move(view.name, "roll")
            case "discard":
                return self._discard()
            case "robber":
                return self.rob(view.legal_moves("robber"))
            case "start" if view.rules.random_starts:
                return Move(view.name, "start")
            case "start":
                starts = view.legal_moves("start")
                return self.one_of_the_best({move: self._slowness_of_start(not_none(move.place)) for move in starts})
            case "settle":
                return self.choose_settlement(view.legal_moves("settle"))
        return self._choose_free_road(view.legal_moves("road"))

    def one_of_the_best(self, costs: Mapping[Move, float]) -> Move:
        """An opening move that costs nearly the least. With only the best, all games on one board would open alike."""
        least = min(costs.values())
        margin = self.opening_slack * abs(least) if isfinite(least) else 0.0
        return draw_near_best(costs, margin, self.view.random)

    def accept(self, view: View, offer: Move) -> bool:
        return self.gain_from(view, offer) > LEAST_GAIN

    def gain_from(self, view: View, offer: Move) -> float:
        """What accepting another player's offer would be worth."""
        self.look(view, own_turn=False)
        return self.worth().trade_gain(self.hand, gives=offer.gets.counts, gets=offer.gives.counts)

    def _discard(self) -> Move:
        count = discards(sum(self.hand), self.view.rules.hand_limit)
        lost = self.worth().least_useful(self.hand, count)
        return Move(self.me.name, "discard", gives=cards_of(tuple(lost)))

    def _slowness_of_start(self, start: str) -> float:
        """A score for a starting tile, where lower is better."""
        if not self.me.settlements:
            return _guessed_turns(self.book, start)
        # A racer does best where the cards in hand fit the first tolls, and the scarce ones come late.
        payments = self.find_courses(start, (), self.earnings)[0].payments[:_EARLY_TOLLS]
        slowness = 0.0
        for position, (resource, count) in enumerate(payments):
            if resource != ANY:
                lacking = max(0, count - self.hand[resource])
                coming = _TRADED_INCOME + self.earnings.income[resource] * (1 + position)
                slowness += _TOLL_FADE**position * lacking / coming
        return slowness

    def choose_settlement(self, moves: list[Move]) -> Move:
        """In the opening: a corner with about the most income, with a liking for resources that it lacks."""

        def appeal(move: Move) -> float:
            incomes = zip(self.corners[not_none(move.place)].income, self.earnings.income, strict=True)
            return add_up(more + _NEW_RESOURCE_BONUS if more > 0 and not had else more for more, had in incomes)

        return self.one_of_the_best({move: -appeal(move) for move in moves})

    def _choose_free_road(self, moves: list[Move]) -> Move:
        """A road of the planned build; else one that makes a route cheaper; else towards the richest free corner."""
        me, pieces = self.me, self.pieces()
        planned = [place for _, place in self.next_build.moves] if self.view.turn and self.next_build else []
        routes = self.find_courses(me.at, me.roads, self.earnings) if me.at and self.has_routes else []
        useful = {side for route in routes for sides, _ in self.book.road_savings(route, me.roads) for side in sides}
        turns_now = least_time(routes, self.earnings, self.held)

        def appeal(move: Move) -> tuple[bool, float, float]:
            side, turns = not_none(move.place), turns_now
            if side in useful:
                repriced = [self.book.with_roads(route, (*me.roads, side)) for route in routes]
                turns = least_time(repriced, self.earnings, self.held)
            beyond = (corner for end in CORNERS_OF[side] for corner in NEXT_CORNERS[end] if not pieces.crowding(corner))
            richest = max((add_up(self.corners[corner].income) for corner in beyond), default=0)
            return side in planned, -turns, richest

        return max(moves, key=appeal)

    def threat(self, rival: Player) -> float:
        """How much it is worth to hold a rival back, where 1 is average. The sprinter fears all alike."""
        return 1.0

    def rob(self, moves: list[Move]) -> Move:
        """The robber's move that blocks the most pips and steals the best card, weighted by each player's threat."""
        players = [self.view.player(name) for name in self.view.players]
        threats = {
            player.name: _OWN_THREAT if player.name == self.me.name else self.threat(player) for player in players
        }
        blocked = self._weighted_pips(players, threats)
        stash_pips = _JAM_THEFT_PIPS if self.is_jammed else _STASH_THEFT_PIPS

        def harm(move: Move) -> float:
            theft = 0.0
            if move.other:
                theft = threats[move.other] * (stash_pips if move.from_stash else _THEFT_PIPS)
            return blocked[not_none(move.place)] + theft

        return max(moves, key=harm)

    def _weighted_pips(self, players: list[Player], threats: dict[str, float]) -> dict[str, float]:
        """By land tile: its pips for each building on it, times the owner's threat. A city counts twice."""
        chips = self.view.board.chips
        pips = dict.fromkeys(self.view.board.resources, 0.0)
        for player in players:
            for corner in (*player.settlements, *player.cities, *player.cities):
                for tile in TILES_AT[corner]:
                    if tile in chips:
                        pips[tile] += threats[player.name] * WAYS[chips[tile]]
        return pips

    def play_card(self) -> Move | None:
        """The development card that gains the most, if any is worth playing now."""
        moves = self.view.legal_moves("play") if self.me.cards else []
        if not moves:
            return None
        worth, hand = self.worth(), self.hand

        def gain(move: Move) -> float:
            if move.resource:  # a monopoly
                resource = RESOURCES.index(move.resource)
                return self.held_by_rivals(resource) * worth.of(resource, hand[resource] + 1) - _LEAST_MONOPOLY_GAIN
            if move.gets:  # Year of Plenty
                return worth.trade_gain(hand, NO_CARDS, move.gets.counts)
            return _OTHER_CARD_GAIN

        best = max(moves, key=gain)
        return best if gain(best) > 0 else None
