"""Other guesses for a game's unknown cards, under which the moves so far and one more are legal.

Development cards are dealt again by `guesses.redeal`. Those of the position count as bought before the first move.

For resource cards, the engine replays the game under the present guesses. Any other guesses would shift each pile's
counts by a sum of the changes made before that moment. No count may fall below zero, and hands must have the sizes that
the discards show. That is an integer program, and its cheapest solution changes the fewest cards.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from operator import sub
from typing import NamedTuple

import numpy as np

from catan_lab._checks import not_none
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, discards
from catan_lab.board.resources import RESOURCES, UNKNOWN
from catan_lab.engine.base_game import BaseGame, racer_at
from catan_lab.engine.moves import NO_LOOT, Move
from catan_lab.engine.table import Pile, pass_cards, player_record, spread
from catan_lab.errors import CatanError
from catan_lab.game.guesses import redeal, with_card
from catan_lab.game.position import Filling, Slot
from catan_lab.game.record import GameRecord, make_filled
from catan_lab.races import VARIANTS, Race, race_named

Terms = Mapping[int, int]  # a sum of variables: the factor of each, by its number

_MOST_NODES = 2000  # of the solver's search; a limit on its time would give other guesses on other machines

PileName = tuple[str, str]  # the owner, and "hand" or "stash"
_THE_BANK: PileName = ("", "bank")

# A record does not say how much of a step the stash paid, nor when the bank ran short. These are the costs of a card
# that goes against the likeliest course of things, where changing a guessed card costs 1.
# Higher costs keep to that course at the price of more changed guesses.
_ODD_STEP_COST = 3
_UNPAID_CLAIM_COST = 30

Revision = tuple[list[Move], Filling]  # a record's moves and filling, with new guesses


def _sum_of(added: Iterable[Terms], subtracted: Iterable[Terms] = ()) -> Terms:
    factors: dict[int, int] = {}
    for sign, parts in ((1, added), (-1, subtracted)):
        for terms in parts:
            for variable, factor in terms.items():
                factors[variable] = factors.get(variable, 0) + sign * factor
    return {variable: factor for variable, factor in factors.items() if factor}


class _IntegerProgram:
    """A small integer linear program, built up one variable and one condition at a time."""

    def __init__(self) -> None:
        self._lows: list[int] = []
        self._highs: list[int] = []
        self._costs: list[float] = []
        self._conditions: dict[tuple[tuple[int, int], ...], tuple[float, float]] = {}

    def variable(self, low: int, high: int, cost: float = 0) -> int:
        """Add a whole number, and give its place in the solution."""
        self._lows.append(low)
        self._highs.append(high)
        self._costs.append(cost)
        return len(self._costs) - 1

    def require(self, terms: Terms, low: float = -math.inf, high: float = math.inf) -> None:
        """Bound a sum. The same sum recurs often, and only its tightest bounds are kept."""
        key = tuple(terms.items())
        old_low, old_high = self._conditions.get(key, (low, high))
        self._conditions[key] = max(low, old_low), min(high, old_high)

    def prefer(self, variable: int, value: int, cost: float) -> None:
        """Add this cost for each step by which a variable is above or below a value."""
        distance = self.variable(0, self._highs[variable] - self._lows[variable], cost)
        self.require({distance: 1, variable: -1}, low=-value)
        self.require({distance: 1, variable: 1}, low=value)

    def solve(self) -> list[int] | None:
        """The cheapest values that meet all conditions, or None if none were found."""
        if not self._costs or any(low > high for low, high in self._conditions.values()):
            return None
        from scipy.optimize import Bounds, LinearConstraint, milp  # late, since it is slow to import
        from scipy.sparse import csr_array

        entries = [(row, *term) for row, terms in enumerate(self._conditions) for term in terms]
        rows, columns, factors = np.array(entries).T
        matrix = csr_array((factors, (rows, columns)), shape=(len(self._conditions), len(self._costs)))
        lows, highs = zip(*self._conditions.values(), strict=True)
        result = milp(
            self._costs,
            integrality=np.ones(len(self._costs), dtype=int),
            bounds=Bounds(self._lows, self._highs),
            constraints=LinearConstraint(matrix, lows, highs),
            options={"node_limit": _MOST_NODES},
        )
        return None if result.x is None else [round(value) for value in result.x]


def with_first_purchases(record: GameRecord) -> list[Move]:
    """The record's moves, after a guessed purchase for each unknown development card of the position."""
    purchases = [
        Move(name, "buy", card=card, guessed=True)
        for name in record.table.named
        for card in spread(record.filling.get((name, "cards"), {}))
    ]
    return purchases + record.moves


def other_development_cards(record: GameRecord, refused: Move | None) -> Revision | None:
    """The record's moves and filling with new guesses, which may let the `refused` move follow. None if none do.

    Nobody gets a point card, except for a claim of a win, or when the deck has nothing else.
    """
    moves = with_first_purchases(record)
    first_purchases = len(moves) - len(record.moves)
    start = record.fresh_table(record.filling)
    for purchase in moves[:first_purchases]:
        pass_cards({not_none(purchase.card): 1}, start.named[purchase.player].cards, start.deck)
    # Only a card that is played or seen says anything of the others.
    evidence = [*moves, refused] if refused and not refused.guessed else moves
    claimant = next((move.player for move in evidence if move.kind == "win"), None)
    dealt = redeal(start, record.table, evidence, claimant)
    if not dealt or Counter(dealt.values()) - Counter(start.deck):
        return None
    for index, card in dealt.items():
        moves[index] = with_card(moves[index], card)
    at_start: dict[str, Counter[str]] = {}
    for purchase in moves[:first_purchases]:
        at_start.setdefault(purchase.player, Counter())[not_none(purchase.card)] += 1
    return moves[first_purchases:], record.filling | {(name, "cards"): cards for name, cards in at_start.items()}


class Scope(NamedTuple):
    """How much a revision may change."""

    guesses: int  # about so many of the last moves with a guess
    bank_may_run_short: bool  # at rolls where it did not under the old guesses


def claims_of(table: BaseGame, total: int) -> dict[str, Counter[str]]:
    """What a roll would pay from a full bank: for each resource, the cards of each player."""
    claims: dict[str, Counter[str]] = {}
    for tile, player, resource in table.claims.get(total, ()):
        if tile != table.robber:
            claims.setdefault(resource, Counter())[player.name] += 1
    return claims


def is_advance(table: BaseGame, move: Move) -> bool:
    """Whether this is a step or a toll."""
    variant = VARIANTS[table.variant]
    return isinstance(variant, Race) and move.kind == variant.advance_kind


def is_theft(move: Move) -> bool:
    return move.kind == "robber" and move.other is not None and move.resource != NO_LOOT


def other_resources(record: GameRecord, refused: Move | None, scope: Scope) -> Revision | None:
    """The record's moves and filling with new guesses, which may let the `refused` move follow. None if none do."""
    moves, filling = list(record.moves), dict(record.filling)
    first = _first_free_move(moves, scope.guesses)
    table = record.fresh_table(filling)
    for index, move in enumerate(moves[:first]):
        make_filled(table, move, index, filling)
    shifts = _Shifts(table, filling, scope.bank_may_run_short)
    if first == 0:
        shifts.free_position()
    for index, move in enumerate(moves[first:], first):
        shifts.follow(move, index)
    if refused and not shifts.allow(refused, len(moves)):
        return None
    guesses = shifts.solve()
    if guesses is None:
        return None
    for slot, guess in guesses.items():
        if isinstance(slot, int) and moves[slot].kind == "robber":
            moves[slot] = with_card(moves[slot], next(guess.elements()))
        else:
            filling[slot] = guess
    return moves, filling


def _first_free_move(moves: Sequence[Move], free_guesses: int) -> int:
    """The index of a roll, so that a 7 is followed whole; or 0, which frees the position too."""
    guessed = [index for index, move in enumerate(moves) if move.guessed and move.kind != "buy"]
    if len(guessed) <= free_guesses:
        return 0
    return next((index for index in range(guessed[-free_guesses], 0, -1) if moves[index].kind == "roll"), 0)


class _Shifts:
    """Follows a table, and keeps for each pile and resource the sum by which other guesses would shift its count."""

    def __init__(self, table: BaseGame, filling: Filling, bank_may_run_short: bool) -> None:
        self._bank_may_run_short = bank_may_run_short
        self._table = table
        self._filling = filling
        self._program = _IntegerProgram()
        self._piles: dict[PileName, Pile] = {_THE_BANK: table.bank}
        for player in table.players:
            self._piles[player.name, "hand"] = player.hand
            self._piles[player.name, "stash"] = player.stash
        self._shifts: dict[PileName, dict[str, Terms]] = {
            name: {kind: {} for kind in RESOURCES} for name in self._piles
        }
        self._changes: dict[Slot, tuple[Mapping[str, int], dict[str, Terms]]] = {}  # each guess, and the changes to it
        self._at_turn_end = self._counts()  # each hand, when its owner last ended a turn
        self._shifted: set[PileName] = set()  # by the present move
        self._not_discarded: list[str] = []  # the players who have not, since a 7 that is still being settled

    def solve(self) -> dict[Slot, Counter[str]] | None:
        values = self._program.solve()
        if values is None:
            return None
        guesses = {}
        for slot, (guess, changes) in self._changes.items():
            guesses[slot] = Counter(guess)
            for resource, terms in changes.items():
                guesses[slot][resource] += sum(factor * values[variable] for variable, factor in terms.items())
        return guesses

    def free_position(self) -> None:
        for name in self._piles:
            if name in self._filling:
                self._free(name, self._filling[name], _THE_BANK, name)
        self._require_cards(_THE_BANK)

    def follow(self, move: Move, index: int) -> None:
        """Make a move that is legal under the present guesses, and require that it stay so."""
        self._require_sizes(move)
        before = self._counts()
        claims = claims_of(self._table, move.roll) if move.kind == "roll" and move.roll else {}
        make_filled(self._table, move, index, self._filling)
        for resource, claimed in claims.items():
            self._follow_payout(resource, claimed, before[_THE_BANK][resource])
        hand = (move.player, "hand")
        if is_theft(move) and move.guessed:
            self._free(index, {not_none(move.resource): 1}, _robbed_pile(move), hand)
        elif UNKNOWN in move.gives:
            target = (move.player, "stash") if move.kind == "stash" else _THE_BANK
            self._free(index, self._filling[index], hand, target)
        elif move.kind == "play" and move.resource:
            self._follow_monopoly(hand, move.resource)
        elif move.kind == "end":
            self._at_turn_end[hand] = before[hand]
        elif move.kind == "roll" and move.roll == 7:
            self._not_discarded = list(self._table.named)
        self._follow_payments(move, before)

    def allow(self, move: Move, index: int) -> bool:
        """Require what a refused move needs. False if no resource cards would make it legal."""
        if move.kind in ("discard", "stash"):
            self._require_sizes(move)
            self._require_cards((move.player, "hand"), move.gives)
            self._require_size((move.player, "hand"), sum(move.gives.values()), ALL_RESOURCE_CARDS)
        elif move.kind == "robber":
            self._require_sizes(move)
            if is_theft(move):
                self._require_size(_robbed_pile(move), 1, ALL_RESOURCE_CARDS)
                if move.resource and not move.guessed:
                    self._require_cards(_robbed_pile(move), {move.resource: 1})
        else:
            return self._allow_payment(move, index)
        return True

    def _allow_payment(self, move: Move, index: int) -> bool:
        """The engine makes the move with borrowed cards. Paying them back leaves a debt for the shifts to cover."""
        if move.roll is None and self._table.takes_roll(move):
            move = move._replace(roll=2)  # what it costs does not depend on the dice
        if move.kind == "buy":
            move = move._replace(card=None, guessed=True)
        before = self._counts()
        lend_cards(self._table, BANK)
        try:
            make_filled(self._table, move, index, self._filling)
        except CatanError:
            return False
        lend_cards(self._table, -BANK)
        self._follow_payments(move, before)
        return True

    def _counts(self) -> dict[PileName, Pile]:
        return {name: dict(pile) for name, pile in self._piles.items()}

    def _free(self, slot: Slot, guess: Mapping[str, int], source: PileName, target: PileName) -> None:
        """Let the cards that a guess moves between two piles be any others, at a cost of 1 for each card changed."""
        changes: dict[str, Terms] = {}
        for resource in RESOURCES:
            guessed = guess.get(resource, 0)
            more = self._program.variable(0, sum(guess.values()) - guessed, cost=1)
            changes[resource] = {more: 1, self._program.variable(0, guessed): -1} if guessed else {more: 1}
            self._shift(resource, changes[resource], source, target)
        self._program.require(_sum_of(changes.values()), 0, 0)
        self._changes[slot] = guess, changes

    def _shift(self, resource: str, terms: Terms, source: PileName, target: PileName) -> None:
        self._shifts[source][resource] = _sum_of([self._shifts[source][resource]], [terms])
        self._shifts[target][resource] = _sum_of([self._shifts[target][resource], terms])
        self._shifted |= {source, target}

    def _follow_monopoly(self, taker: PileName, resource: str) -> None:
        for name in self._table.named:
            if (victim := (name, "hand")) != taker:
                self._shift(resource, self._shifts[victim][resource], victim, taker)

    def _follow_payments(self, move: Move, before: Mapping[PileName, Pile]) -> None:
        if is_advance(self._table, move):
            self._follow_advance(move, before)
        for name, pile in self._piles.items():
            if name in self._shifted or pile != before[name]:
                self._require_cards(name)
        self._shifted.clear()

    def _follow_advance(self, move: Move, before: Mapping[PileName, Pile]) -> None:
        hand, stash = (move.player, "hand"), (move.player, "stash")
        if move.roll and self._piles == before:
            self._require_price_of_failed_try(move)
        for resource in RESOURCES:
            from_hand, from_stash = (before[name][resource] - self._piles[name][resource] for name in (hand, stash))
            if (from_hand or from_stash) and self._shifts[stash][resource]:
                more_from_stash = self._pay_all_it_can(resource, stash, hand, from_stash, from_hand)  # R4
                # People stash what their route needs and drive when they can, so the hand likely pays what is new.
                new_cards = max(0, before[hand][resource] - self._at_turn_end[hand][resource])
                likely_from_hand = min(new_cards, from_hand + from_stash)
                self._program.prefer(more_from_stash, from_hand - likely_from_hand, _ODD_STEP_COST)

    def _pay_all_it_can(self, resource: str, source: PileName, target: PileName, paid: int, unpaid: int) -> int:
        """A pile has just `paid` a part of a debt. Under any guesses it pays in full, or is left with none.

        Gives the variable for how much more it pays.
        """
        more = self._program.variable(-paid, unpaid)
        runs_out = self._program.variable(0, 1)
        self._shift(resource, {more: 1}, source, target)
        self._program.require({more: 1, runs_out: paid + unpaid}, low=unpaid)
        left = self._piles[source][resource]
        self._program.require({**self._shifts[source][resource], runs_out: BANK}, high=BANK - left)
        return more

    def _follow_payout(self, resource: str, claims: Counter[str], in_bank: int) -> None:
        """B4: a bank that is short pays one claimant what it has, and several nothing. It had `in_bank` cards."""
        was_short = in_bank < claims.total()
        bank_shift = self._shifts[_THE_BANK][resource]
        if not bank_shift or not (was_short or self._bank_may_run_short):
            return
        if len(claims) == 1:
            ((name, claim),) = claims.items()
            paid = min(claim, in_bank)
            more = self._pay_all_it_can(resource, _THE_BANK, (name, "hand"), paid, claim - paid)
            self._program.prefer(more, claim - paid, _UNPAID_CLAIM_COST)
            return
        # 1 where the bank is short only under the new guesses, and -1 where only under the old ones.
        shortage = self._program.variable(-was_short, 1 - was_short, cost=_UNPAID_CLAIM_COST * claims.total())
        self._program.require(
            {**bank_shift, shortage: BANK}, high=claims.total() - 1 - in_bank + BANK * (1 - was_short)
        )
        for name, claim in claims.items():
            self._shift(resource, {shortage: claim}, (name, "hand"), _THE_BANK)

    def _require_price_of_failed_try(self, move: Move) -> None:
        """A try to leave the desert needs the cards for the step, though it pays only if it succeeds."""
        player, race = self._table.named[move.player], race_named(self._table.variant)
        position = race.position_of(racer_at(self._table, player), player_record(player, 0, openly=False))
        lacking = map(sub, race.advance(position, move).cost, player.hand.values())
        for resource, count in zip(RESOURCES, lacking, strict=True):
            shift = _sum_of(self._shifts[player.name, pile][resource] for pile in ("hand", "stash"))
            self._program.require(shift, low=count - player.stash[resource])

    def _require_sizes(self, move: Move) -> None:
        """What a discard, a missing discard or a robber who gets nothing shows of the hands, before that move."""
        if move.kind == "discard":
            self._require_discard(move.player, sum(move.gives.values()))
            self._not_discarded = [name for name in self._not_discarded if name != move.player]
        elif move.kind == "robber":
            while self._not_discarded:
                self._require_discard(self._not_discarded.pop(), 0)
            if not is_theft(move):
                self._require_empty_handed_victim(move)

    def _require_discard(self, name: str, count: int) -> None:
        limit = self._table.rules.hand_limit
        sizes = [size for size in range(ALL_RESOURCE_CARDS + 1) if discards(size, limit) == count]
        self._require_size((name, "hand"), min(sizes, default=1), max(sizes, default=0))

    def _require_empty_handed_victim(self, move: Move) -> None:
        """If any opponents are on the robber's tile, one of them has nothing there to take."""
        chosen = {}
        for player in self._table.players:
            is_there = move.place in player.tiles or move.place == player.at
            if is_there and player.name != move.player and move.other in (None, player.name):
                is_empty = self._program.variable(0, 1)
                chosen[is_empty] = 1
                for pile in ("hand", "stash") if move.place == player.at else ("hand",):
                    size, shift = self._size((player.name, pile))
                    self._program.require({**shift, is_empty: ALL_RESOURCE_CARDS}, high=ALL_RESOURCE_CARDS - size)
        if chosen:
            self._program.require(chosen, low=1)

    def _size(self, name: PileName) -> tuple[int, Terms]:
        return sum(self._piles[name].values()), _sum_of(self._shifts[name].values())

    def _require_size(self, name: PileName, least: int, most: int) -> None:
        size, shift = self._size(name)
        self._program.require(shift, least - size, most - size)

    def _require_cards(self, name: PileName, cards: Mapping[str, int] | None = None) -> None:
        """The pile holds these cards; by default, it only owes none."""
        for resource, count in self._piles[name].items():
            needed = cards.get(resource, 0) if cards else 0
            self._program.require(self._shifts[name][resource], low=needed - count)


def lend_cards(table: BaseGame, count: int) -> None:
    """Add so many of each resource to every hand and to the bank."""
    for pile in (table.bank, *(player.hand for player in table.players)):
        for resource in RESOURCES:
            pile[resource] += count


def _robbed_pile(move: Move) -> PileName:
    return not_none(move.other), "stash" if move.from_stash else "hand"
