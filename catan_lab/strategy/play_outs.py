"""Playing a race to its end many times, each time with the hidden cards dealt afresh, and the lean bot that does so."""

import random
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from operator import ge, sub
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab._progress import watched
from catan_lab.board.places import add_up
from catan_lab.board.resources import RESOURCES, THROWS, cards_of
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move, shared_move, stream
from catan_lab.engine.table import PlayerState, holds
from catan_lab.errors import RuleError
from catan_lab.forecast.estimate import ANY, RESOURCE_NUMBERS, Payments, build_option, cost_of
from catan_lab.game.dealing import HiddenCards
from catan_lab.game.game import Game, table_of
from catan_lab.races import race_named
from catan_lab.strategy.bots.planner import Planner, StrictPlanner
from catan_lab.strategy.bots.spending import Spender
from catan_lab.strategy.bots.view import View

Choice = tuple[Move, ...]  # moves that are made one after the other; empty for doing nothing now

BATCH = len(THROWS)  # play-outs whose dice are spread evenly together

_SET_UP_WORK = 15  # what a play-out's deal and first plans count as, in turns
# Trying more deals takes longer, and finds those that allow a choice which needs an unlikely hand.
_DEALS_FOR_A_CHECK = 1000  # a choice that no deal among so many allows is refused
_DEALS_FOR_A_PLAY_OUT = 20
# In the search for a win. Longer lines are slow to find, and nearly all plain runs that the bots find by themselves.
_MOST_MOVES_TRIED = 400

# A follower trades care for speed. `benchmarks/chances.py` shows both: whether play-outs end as planners' games do.
_PAYMENTS_AHEAD = 4  # that the hand is kept for, where there is no stash
_TURNS_BETWEEN_PLANS = 4  # own turns
_TRADED_INCOME = 0.15  # added to an income, for the cards that can be had without earning them
_MOST_OFFERED = 2  # cards, for one of a rival's


@lru_cache(maxsize=1 << 13)
def _spread_draws(seed: int, batch: int, event: object) -> list[float]:
    """A number for each play-out of a batch, one from each 36th of the range from 0 to 1.

    So each turn's roll shows each of the 36 throws of two dice exactly once, in an order of its own: a Latin hypercube.
    Every play-out has fair dice, and no batch has too many 7s in any turn, so that few play-outs tell more.
    """
    source = stream(seed, f"batch {batch} {event}")
    return [(part + source.random()) / BATCH for part in source.sample(range(BATCH), BATCH)]


class SpreadLuck(Luck):
    """The luck of the play-out with this `number`.

    Thefts and other draws go by the turn in which they fall. One more theft early on then leaves all later ones as they
    were, so that two choices can be compared on the same luck.
    """

    def __init__(self, seed: int, number: int) -> None:
        super().__init__(seed)
        self._batch, self._index = divmod(number, BATCH)
        self._last_roll = 0  # the turn of the last roll
        self._drawn = Counter[tuple[str, int]]()

    def _draw(self, name: str, nth: int) -> float:
        if name == "dice":
            self._last_roll = nth
            return _spread_draws(self.seed, self._batch, nth)[self._index]
        moment = (name, self._last_roll)
        self._drawn[moment] += 1
        return _spread_draws(self.seed, self._batch, (moment, self._drawn[moment]))[self._index]


def _sure_moves(table: BaseGame) -> Iterator[Move]:
    """The active player's moves that need neither a roll, a draw nor a partner."""
    for kind in (race_named(table.variant).advance_kind, "city", "settle", "play", "road", "trade"):
        yield from (move for move in table.legal(table.active, kind) if not table.takes_roll(move))


def _state(table: BaseGame) -> object:
    """All that such moves can change, as far as it matters to a win."""
    player = table.active
    cards = (*player.hand.values(), *player.stash.values(), *player.cards.values())
    pieces = frozenset(player.roads), frozenset(player.settlements), frozenset(player.cities)
    return cards, pieces, player.at, player.tolls


def winning_line(table: BaseGame) -> Choice | None:
    """The fewest moves with which the active player wins in this very turn, with no luck and no help.

    It is a breadth-first search of limited size. A roll that is to come brings nothing.
    """
    start = table.copy()
    start.rolled = True
    waiting: deque[tuple[BaseGame, Choice]] = deque([(start, ())])
    seen = set()
    tried = 0
    while waiting and tried < _MOST_MOVES_TRIED:
        before, line = waiting.popleft()
        for move in _sure_moves(before):
            tried += 1
            after = before.copy()
            after.make(move, None)
            if after.winner:
                return (*line, move)
            if (state := _state(after)) not in seen:
                seen.add(state)
                waiting.append((after, (*line, move)))
    return None


def line_wins(table: BaseGame, line: Choice) -> bool:
    """Whether a line that was found under other cards wins on this table too. The table is left as it is."""
    trial = table.copy()
    try:
        for move in line:
            if not trial.winner:
                trial.make(move, None)
    except RuleError:
        return False
    return trial.winner is not None


class Outcome(NamedTuple):
    winner: str | None  # None if the race stalled
    turns: int  # begun in the play-out, so 0 for a win in the present turn


class Effort(NamedTuple):
    """How many play-outs are made when the user names no number."""

    work: int  # in turns played, so that every machine gives the same answer
    least: int
    most: int


def _deal_starts(table: BaseGame, luck: Luck) -> None:
    while table.deals_start:
        table.make(Move(table.mover.name, "start"), luck)


class PlayOuts:
    """Play-outs of a game, as the `viewer` knows it. Those with one number share their deal and their dice.

    Attributes
    ----------
    work : int
        The turns played so far, with a few more for each play-out, times the race's `turn_work`.
    offers : sequence of Move
        Offers that opponents have made. Every deal gives them the cards that they offered.
    """

    def __init__(self, game: Game, viewer: str | None, seed: int) -> None:
        self._table = table_of(game)
        self._hidden = HiddenCards(game, viewer)
        self._viewer = viewer
        self._seed = seed
        self._turn_work = race_named(game.variant).tuning.turn_work
        self._fitting_deals: dict[Choice, BaseGame] = {}
        self._openings: dict[tuple[Choice, tuple[str | None, ...]], BaseGame] = {}
        self._lines: dict[Choice, Choice | None] = {}
        self.offers: Sequence[Move] = ()
        self.work = 0

    def numbers(self, games: int | None, effort: Effort) -> Iterator[int]:
        """The numbers of the play-outs to make, with a progress bar: `games` of them, or as many as the effort buys."""
        done, goal = 0, games or effort.least
        while done < goal:
            yield from watched(range(done, goal), "play-outs")
            done = goal
            if games is None:
                more_batches = (effort.work - self.work) * done // (max(1, self.work) * BATCH)
                goal = min(effort.most, done + BATCH * more_batches)

    def deal(self, name: object) -> BaseGame:
        """A separate table, with one guess at the hidden cards. The same name gives the same deal."""
        table = self._table.copy()
        if table.turn:
            self._hidden.deal(table, stream(self._seed, f"deal {name}"))
        return table

    def refusal(self, choice: Choice) -> RuleError | None:
        """Why no deal allows the choice, in words that tell nothing that the viewer cannot see. None if one does."""
        for attempt in range(_DEALS_FOR_A_CHECK):
            table = self.deal(f"check {attempt}")
            try:
                self._make(table.copy(), choice, Luck(0))
            except RuleError as error:
                refusal = error
            else:
                self._fitting_deals[choice] = table
                return None
        return refusal

    def _make(self, table: BaseGame, choice: Choice, luck: Luck) -> None:
        for offer in self.offers:
            self._check_unseen_side(table, offer)
        for move in choice:
            self._check_unseen_side(table, move)
            table.make(move, luck)

    def _check_unseen_side(self, table: BaseGame, move: Move) -> None:
        """The engine would refuse such a trade too, but would name the cards in the hand."""
        if move.kind != "offer" or move.kind not in table.allowed_kinds(table.named[move.player]):
            return
        for name, cards in ((move.player, move.gives), (not_none(move.other), move.gets)):
            if name != self._viewer and not holds(table.named[name].hand, cards):
                unlikely = f"{name} has next to no chance of holding {cards}"
                raise RuleError(f"by what {self._viewer} has seen, {unlikely} (rule B6)")

    def _after(self, choice: Choice, number: int) -> tuple[BaseGame, Luck]:
        """A deal that allows the choice, with the choice made."""
        for attempt in range(_DEALS_FOR_A_PLAY_OUT):
            table, luck = self.deal(f"{number} {attempt}"), SpreadLuck(self._seed, number)
            with suppress(RuleError):
                self._make(table, choice, luck)
                return table, luck
        table, luck = self._fitting_deals[choice].copy(), SpreadLuck(self._seed, number)
        self._make(table, choice, luck)
        return table, luck

    def _after_opening(self, table: BaseGame, choice: Choice, luck: Luck) -> BaseGame:
        """Only dealt starts are left to chance in an opening, so planners finish it just once for each set of them."""
        _deal_starts(table, luck)
        begun = (choice, tuple(player.start for player in table.players))
        if begun not in self._openings:
            while not table.turn and not table.deals_start:
                table.make(StrictPlanner().choose(View(table, table.mover, stream(self._seed, "opening"))), None)
            self._openings[begun] = table
        table = self._openings[begun].copy()
        _deal_starts(table, luck)  # in a race where they follow the settlements
        return table

    def _has_win_in_hand(self, table: BaseGame, choice: Choice, luck: Luck) -> bool:
        """Followers overlook a win by an unusual way, so it is searched for. This makes the roll, if there is one."""
        if choice not in self._lines:
            self._lines[choice] = winning_line(table)
        line = self._lines[choice]
        if line is None:
            return False
        if not table.rolled and not table.due:
            table.make(table.active.just_roll[0], luck)
        with_robber_moved = table.copy()
        if with_robber_moved.due == [(with_robber_moved.active, "robber")]:
            with_robber_moved.due.clear()  # moving the robber costs no card
        return line_wins(with_robber_moved, line)

    def play(self, number: int, choice: Choice = ()) -> Outcome:
        """Make a choice that has met no `refusal`, and let followers race on."""
        table, luck = self._after(choice, number)
        if not table.turn:
            table = self._after_opening(table, choice, luck)
        first_turn = self._table.turn
        self.work += _SET_UP_WORK * self._turn_work
        if not table.winner and self._has_win_in_hand(table, choice, luck):
            return Outcome(table.active.name, table.turn - first_turn)
        followers = seat_followers(table, luck, stream(self._seed, f"bots {number}"))
        # A race of many laps outlasts the turn limit, so it gets that many turns again for as long as it gets further.
        last_turn, progress_before = first_turn, -1.0
        while not table.winner and (progress := add_up(map(table.progress, table.players))) > progress_before:
            last_turn, progress_before = last_turn + table.rules.turn_limit, progress
            while not table.winner and table.turn <= last_turn:
                followers[table.mover].move()
        turns = table.turn - first_turn
        self.work += turns * self._turn_work
        return Outcome(table.winner.name if table.winner else None, turns)

    def is_certain(self, outcomes: Sequence[Outcome]) -> bool:
        """Whether all were won in the present turn, in a number that has tried every throw of the dice."""
        has_tried_all = len(outcomes) >= BATCH or self._table.winner is not None
        return has_tried_all and not any(outcome.turns for outcome in outcomes)


class Follower(Spender):
    """Plays one seat of a play-out, after the opening: it takes a plan from a planner now and then, and follows it.

    A planner weighs every card before every move. A follower only sorts its hand into what the next payments need and
    what is spare. It moves on the engine's table directly, and reads only its own cards and what is public.
    """

    me: PlayerState
    rivals: Sequence["Follower"]  # in the order in which they are asked for a trade

    def __init__(self, table: BaseGame, player: PlayerState, luck: Luck, source: random.Random) -> None:
        self.join_game(View(table, player, source))
        self.me = player
        self._table = table
        self._luck = luck
        self._planner = Planner()
        self._planned_in_turn: int | None = None  # an own turn; None if the plan is to be renewed before its next use

    def move(self) -> None:
        """Do what is next: a move that is due, a card, the roll, or all of the turn after the roll."""
        table = self._table
        if table.due:
            table.make(self._discard() if table.due[0][1] == "discard" else self._ask_planner(), self._luck)
        elif card := self._card_to_play():
            table.make(card, self._luck)
        elif not table.rolled:
            table.make(self.me.just_roll[0], self._luck)
        else:
            self._finish_turn()

    def _renew_plan(self) -> None:
        planner = self._planner
        planner.look(self.view, own_turn=True)
        self._planned_in_turn = self.me.turns
        self.course, self.next_build, self.earnings = planner.course, planner.next_build, planner.earnings

    def _ask_planner(self) -> Move:
        """The robber's move or a free road. These are rare enough for the planner's own care."""
        if self._planned_in_turn is None:
            self._renew_plan()
        if self.view.kinds == ("robber",):
            return self._planner.rob(self.view.legal_moves("robber"))
        self._planned_in_turn = None
        return self._planner.choose(self.view)

    def _card_to_play(self) -> Move | None:
        if not any(self.me.cards.values()) or not self._table.legal(self.me, "play"):
            return None
        self._renew_plan()
        return self._planner.play_card()

    def _finish_turn(self) -> None:
        table, me = self._table, self.me
        if self._planned_in_turn is None or me.turns - self._planned_in_turn >= _TURNS_BETWEEN_PLANS:
            self._renew_plan()
        self._may_offer = table.rules.player_trades  # until all rivals have refused an offer
        while move := self._next_spending():
            table.make(move, self._luck)
            if table.winner:
                return
            self._tick_off(move)
        if stash := self.stash_for_route():
            table.make(stash, None)
        if self._bank_lacks_next_step():  # another route may be better, or a step may free cards
            self._renew_plan()
            if step := self._planner.break_jam():
                table.make(step, self._luck)
                self._planned_in_turn = None
        if not table.winner:
            table.make(me.just_end[0], self._luck)

    def _next_spending(self) -> Move | None:
        self.hand, self.stash = tuple(self.me.hand.values()), tuple(self.me.stash.values())
        self.bank = tuple(self._table.bank.values())
        return self.build() or self.advance() or self._offer_spare_cards() or self._trade_before_a_seven()

    def _tick_off(self, move: Move) -> None:
        """Take a move that has been made off the plan."""
        course, build = self.course, self.next_build
        if course and move.kind == self.advance_kind:
            if not self.has_routes:
                self.course = course._replace(payments=course.payments[1:])
            elif self.me.at == move.place:
                self.course = self.book.with_roads(course._replace(tiles=course.tiles[1:]), self.me.roads)
        elif build and move.kind == build.moves[0][0]:
            if len(build.moves) > 1:
                self.next_build = build_option(build.moves[1:])
            else:
                self._renew_plan()

    def build(self) -> Move | None:
        """Since the plan was made, a rival may have taken the site or the last development card."""
        if not self.next_build:
            return None
        kind, place = self.next_build.moves[0]
        if not self._can_get(cost_of(kind)):
            return None
        is_gone = self.me.pieces.obstacle(kind, place) if place else not any(self._table.deck.values())
        if not is_gone:
            return super().build()
        self._planner = Planner()  # the old one would keep its build until the next turn
        self._renew_plan()
        return self.build()

    def _resource_for_toll(self, affordable: list[int], course: Payments) -> int:
        """The one that the next tolls need least."""
        left = [*map(sub, self.hand, self._kept_for_build()), 0]  # the last entry is for ANY
        for resource, cards in course.payments[1 : 1 + _PAYMENTS_AHEAD]:
            left[resource] -= cards
        return max(affordable, key=left.__getitem__)

    def _step_to(self, tile: str) -> Move | None:
        """Only a try out of the desert is checked, to save time."""
        step = shared_move(self.me.name, self.advance_kind, tile)
        return None if self._table.takes_roll(step) and step not in self._table.legal(self.me, step.kind) else step

    def _scarce_cards_to_stash(self, course: Payments) -> int:
        """All that the route needs."""
        return int(course.bill[course.payments[0][0]])

    def _sort_hand(self) -> tuple[list[int], list[int]]:
        """The spare cards by resource, and a resource for each card that is lacking, the soonest needed first."""
        if self._planned_in_turn is None:
            self._renew_plan()
        payments = list(enumerate(self.next_build.cost)) if self.next_build else []
        if self.course and self.uses_stash:
            by_resource = zip(RESOURCE_NUMBERS, self.course.bill, self.me.stash.values(), strict=True)
            payments += [(resource, int(owed) - stashed) for resource, owed, stashed in by_resource if owed > stashed]
        elif self.course:
            payments += self.course.payments[:_PAYMENTS_AHEAD]
        spare = list(self.me.hand.values())
        lacking = []
        for resource, count in payments:
            if resource == ANY:
                resource = spare.index(max(spare))
            spare[resource] -= count
            if spare[resource] < 0:
                lacking += [resource] * -spare[resource]
                spare[resource] = 0
        return spare, lacking

    def _most_wanted(self, lacking: list[int]) -> int:
        """With a stash the order of payments does not matter, so it is the card that would take longest to earn."""
        if self.uses_stash and not self.next_build:
            income = self.earnings.income
            return max(set(lacking), key=lambda resource: lacking.count(resource) / (income[resource] + _TRADED_INCOME))
        return lacking[0]

    def _can_get(self, cost: Sequence[int]) -> bool:
        """Whether the bank would make up all that the hand lacks of a cost."""
        rates, balance = self.earnings.rates, 0
        for resource, surplus in enumerate(map(sub, self.hand, cost)):
            if surplus >= 0:
                balance += surplus // rates[resource]
            elif self.bank[resource] >= -surplus:
                balance += surplus
            else:
                return False
        return balance >= 0

    def trade_towards(self, cost: Sequence[int]) -> Move | None:
        """With a rival, or else with the bank."""
        if not self._can_get(cost) or all(map(ge, self.hand, cost)):
            return None
        beyond_cost, rates = list(map(sub, self.hand, cost)), self.earnings.rates
        take = beyond_cost.index(min(beyond_cost))
        spare, _ = self._sort_hand()
        lots = [resource for resource in RESOURCE_NUMBERS if beyond_cost[resource] >= rates[resource]]
        give = max(lots, key=lambda resource: spare[resource] - rates[resource])
        return self._accepted_offer(give, rates[give] - 1, take) or self._bank_trade(give, take)

    def _offer_spare_cards(self) -> Move | None:
        if not self._may_offer:
            return None
        spare, lacking = self._sort_hand()
        if not lacking or not any(spare):
            return None
        give = spare.index(max(spare))
        return self._accepted_offer(give, spare[give], self._most_wanted(lacking))

    def _accepted_offer(self, give: int, most: int, take: int) -> Move | None:
        if not self._may_offer or give == take:
            return None
        count = min(_MOST_OFFERED, most)
        for rival in self.rivals:
            if rival.accepts(give, count, take):
                return self._offer(give, count, take, rival.me.name)
        self._may_offer = False
        return None

    def accepts(self, offered: int, count: int, asked: int) -> bool:
        """It parts with a spare card for two others, or for one that it lacks."""
        if not self.me.hand[RESOURCES[asked]]:
            return False
        spare, lacking = self._sort_hand()
        return spare[asked] > 0 and (count > 1 or offered in lacking)

    def _trade_before_a_seven(self) -> Move | None:
        """Spare cards go to the bank when the hand is near the limit."""
        if sum(self.hand) < self._table.rules.hand_limit - 1:
            return None
        spare, lacking = self._sort_hand()
        rates = self.earnings.rates
        give = max(RESOURCE_NUMBERS, key=lambda resource: spare[resource] - rates[resource])
        if not lacking or spare[give] < rates[give]:
            return None
        take = self._most_wanted(lacking)
        return self._bank_trade(give, take) if take != give and self.bank[take] else None

    def _discard(self) -> Move:
        """Spare cards first, the small piles before those that the bank would take; then from the largest piles."""
        spare, _ = self._sort_hand()
        left = list(self.me.hand.values())
        for _ in range(self._table.cards_to_discard(self.me)):
            if any(spare):
                resource = spare.index(min(count for count in spare if count))
                spare[resource] -= 1
            else:
                resource = left.index(max(left))
            left[resource] -= 1
        return Move(self.me.name, "discard", gives=cards_of(tuple(map(sub, self.me.hand.values(), left))))


def seat_followers(table: BaseGame, luck: Luck, source: random.Random) -> dict[PlayerState, Follower]:
    """A follower for each player. Each asks the others for trades in the order of their next turns."""
    followers = [Follower(table, player, luck, source) for player in table.players]
    for seat_index, follower in enumerate(followers):
        follower.rivals = followers[seat_index + 1 :] + followers[:seat_index]
    return {follower.me: follower for follower in followers}
