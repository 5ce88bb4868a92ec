"""What the table sees a move do, where that depends on cards that it does not see.

These are a Monopoly's haul, the stash's part in a step, and what the bank pays at a roll. A move may say each.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import NamedTuple

from catan_lab._display import in_words
from catan_lab.board.resources import RESOURCES
from catan_lab.engine.base_game import BaseGame, StashPayment
from catan_lab.engine.moves import FROM_STASH, Move, as_seen
from catan_lab.engine.table import Pile, payouts
from catan_lab.errors import RuleError
from catan_lab.game.deals import STASH, THE_BANK, Spot

_Transfers = list[tuple[Spot, Spot, int]]  # from where, to where, and how many cards


class Sighting(NamedTuple):
    """How many cards of a resource leave a pile, which depends on how many it holds."""

    key: str  # as in `Move.seen`
    spot: Spot
    resource: str
    transfers: Callable[[int], _Transfers]  # from the pile's count: all that the move does with this resource
    rule: str

    @property
    def column(self) -> int:
        return RESOURCES.index(self.resource)

    def outcomes(self, counts: Iterable[int]) -> dict[int, list[int]]:
        """Each number of cards that may leave, with those of the pile's possible `counts` that lead to it."""
        found: dict[int, list[int]] = {}
        for count in counts:
            leaving = sum(cards for source, _, cards in self.transfers(count) if source == self.spot)
            found.setdefault(leaving, []).append(count)
        return found


def spot_of(table: BaseGame, name: str, is_stash: bool = False) -> Spot:
    return Spot(table.players.index(table.named[name]), int(is_stash))


def pile_at(table: BaseGame, spot: Spot) -> Pile:
    if spot == THE_BANK:
        return table.bank
    return table.players[spot.holder].stash if spot.pile == STASH else table.players[spot.holder].hand


def sightings_of(table: BaseGame, move: Move) -> list[Sighting]:
    """For a move that has any roll of its own, and is still to be made."""
    hand = spot_of(table, move.player)
    if move.kind == "roll" and move.roll:
        claims = table.claims_on(move.roll, table.robber)
        return [Sighting(kind, THE_BANK, kind, partial(_payouts, table, claims[kind]), "B4") for kind in claims]
    if move.kind == "play" and move.resource:
        victims = {name: spot_of(table, name) for name in table.named if name != move.player}
        return [Sighting(name, at, move.resource, partial(_haul, at, hand), "B8") for name, at in victims.items()]
    if (payment := table.stash_payment(move)) and payment.is_paid:
        stash = spot_of(table, move.player, is_stash=True)
        return [Sighting(FROM_STASH, stash, payment.resource, partial(_step, payment, stash, hand), "R4")]
    return []


def _payouts(table: BaseGame, claims: Mapping[str, int], in_bank: int) -> _Transfers:
    return [(THE_BANK, spot_of(table, name), cards) for name, cards in payouts(claims, in_bank).items()]


def _haul(victim: Spot, taker: Spot, held: int) -> _Transfers:
    return [(victim, taker, held)]


def _step(payment: StashPayment, stash: Spot, hand: Spot, in_stash: int) -> _Transfers:
    from_stash = payment.from_stash(in_stash)
    return [(stash, THE_BANK, from_stash), (hand, THE_BANK, payment.cards - from_stash)]


def as_said(move: Move, sighting: Sighting, outcomes: dict[int, list[int]]) -> dict[int, list[int]]:
    """The outcomes that agree with what the move says. Once it has a haul, a player who is not named gave none."""
    said = dict(move.seen).get(sighting.key, 0 if move.seen and move.kind == "play" else None)
    if said is None:
        return outcomes
    if said not in outcomes:
        typed = (
            f'"{as_seen(move, sighting.key, said)}"'
            if sighting.key in dict(move.seen)
            else f"leaving out {sighting.key}"
        )
        cause = f"{typed} cannot be right: by the cards, that count is {in_words(outcomes, 'or')}"
        raise RuleError(cause, rule=sighting.rule)
    return {said: outcomes[said]}


def check_keys(move: Move, sightings: Iterable[Sighting]) -> None:
    """Where nothing can move, a move may still say that none did."""
    keys = {sighting.key for sighting in sightings}
    for key, count in move.seen:
        if count and key not in keys:
            raise RuleError(f'"{as_seen(move, key, count)}" cannot be right: this move takes no such card')
