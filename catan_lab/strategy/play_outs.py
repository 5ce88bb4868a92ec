"""Playing a race to its end many times, each time with the hidden cards dealt afresh."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from catan_lab._checks import not_none
from catan_lab._progress import watched
from catan_lab.board.places import add_up
from catan_lab.board.resources import THROWS
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.moves import Luck, Move, stream
from catan_lab.engine.table import holds
from catan_lab.errors import RuleError
from catan_lab.game.dealing import HiddenCards
from catan_lab.races import race_named
from catan_lab.strategy.bots.follower import seat_followers
from catan_lab.strategy.bots.planner import StrictPlanner
from catan_lab.strategy.bots.view import View

# ----------------------------------------------------------------------------
# Chance for play-outs, spread evenly so that few of them tell more.
#
# Play-outs come in batches of 36. Within a batch, each turn's roll shows each of the 36 throws of two dice exactly
# once, in an order of its own: a Latin hypercube. So every play-out has fair dice, and no batch has too many 7s in any
# turn.

BATCH = len(THROWS)


class SpreadDraws:
    """The draws of 36 play-outs."""

    def __init__(self, seed: int, number: int) -> None:
        self.seed = seed
        self.number = number
        self._draws: dict[object, list[float]] = {}

    def draws(self, event: object) -> list[float]:
        """A number for each play-out, one from each 36th of the range from 0 to 1."""
        if event not in self._draws:
            source = stream(self.seed, f"batch {self.number} {event}")
            parts = source.sample(range(BATCH), BATCH)
            self._draws[event] = [(part + source.random()) / BATCH for part in parts]
        return self._draws[event]


class SpreadLuck(Luck):
    """The luck of one play-out of a batch.

    Thefts and other draws go by the turn in which they fall. One more theft early on then leaves all later ones as they
    were, so that two choices can be compared on the same luck.
    """

    def __init__(self, batch: SpreadDraws, index: int) -> None:
        super().__init__(batch.seed)
        self._batch = batch
        self._index = index
        self._last_roll = 0  # the turn of the last roll
        self._drawn = Counter[tuple[str, int]]()

    def _draw(self, name: str, nth: int) -> float:
        if name == "dice":
            self._last_roll = nth
            return self._batch.draws(nth)[self._index]
        moment = (name, self._last_roll)
        self._drawn[moment] += 1
        return self._batch.draws((moment, self._drawn[moment]))[self._index]


# ----------------------------------------------------------------------------
# The moves with which a player wins in this very turn, with no luck and no help.

Line = tuple[Move, ...]

# Longer lines are nearly all plain runs to the finish, which the bots find by themselves. Set by trial.
_MOST_MOVES_TRIED = 400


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


def winning_line(table: BaseGame) -> Line | None:
    """The shortest such line, by a breadth-first search of limited size. A roll that is to come brings nothing."""
    start = table.copy()
    start.rolled = True
    waiting: deque[tuple[BaseGame, Line]] = deque([(start, ())])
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


def line_wins(table: BaseGame, line: Line) -> bool:
    """Whether a line that was found under other cards wins on this table too. The table is left as it is."""
    trial = table.copy()
    try:
        for move in line:
            if not trial.winner:
                trial.make(move, None)
    except RuleError:
        return False
    return trial.winner is not None


# ----------------------------------------------------------------------------
# Playing a race to its end many times, each time with the hidden cards dealt afresh.

Choice = tuple[Move, ...]  # made one after the other; empty for doing nothing now

# These were set by trial.
_SET_UP_WORK = 15  # what a play-out's deal and first plans count as, in turns
_DEALS_FOR_A_CHECK = 1000  # a choice that no deal among so many allows is refused
_DEALS_FOR_A_PLAY_OUT = 20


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
    """Play-outs from one table, as the `viewer` knows it. Those with one number share their deal and their dice.

    Attributes
    ----------
    work : int
        The turns played so far, with a few more for each play-out, times the race's `turn_work`.
    offers : sequence of Move
        Offers that opponents have made. Every deal gives them the cards that they offered.
    """

    def __init__(self, table: BaseGame, hidden: HiddenCards, viewer: str | None, seed: int) -> None:
        self._table = table
        self._hidden = hidden
        self._viewer = viewer
        self._seed = seed
        self._turn_work = race_named(table.variant).tuning.turn_work
        self._batch = SpreadDraws(seed, 0)
        self._fitting_deals: dict[Choice, BaseGame] = {}
        self._openings: dict[tuple[Choice, tuple[str | None, ...]], BaseGame] = {}
        self._lines: dict[Choice, Line | None] = {}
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

    def check(self, choice: Choice) -> None:
        """Raise a `RuleError` unless some deal allows the choice. Its words tell nothing that the viewer cannot see."""
        for attempt in range(_DEALS_FOR_A_CHECK):
            table = self.deal(f"check {attempt}")
            try:
                self._make(table.copy(), choice, Luck(0))
            except RuleError as error:
                refusal = error
            else:
                self._fitting_deals[choice] = table
                return
        raise refusal

    def allows(self, choice: Choice) -> bool:
        """`check`, as a yes or a no."""
        try:
            self.check(choice)
        except RuleError:
            return False
        return True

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

    def _luck(self, number: int) -> SpreadLuck:
        batch_number, index = divmod(number, BATCH)
        if batch_number != self._batch.number:
            self._batch = SpreadDraws(self._seed, batch_number)
        return SpreadLuck(self._batch, index)

    def _after(self, choice: Choice, number: int) -> tuple[BaseGame, Luck]:
        """A deal that allows the choice, with the choice made."""
        for attempt in range(_DEALS_FOR_A_PLAY_OUT):
            table, luck = self.deal(f"{number} {attempt}"), self._luck(number)
            with suppress(RuleError):
                self._make(table, choice, luck)
                return table, luck
        table, luck = self._fitting_deals[choice].copy(), self._luck(number)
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
        """Make a choice that has passed `check`, and let followers race on."""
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
