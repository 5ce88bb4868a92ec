"""All that the Board view sets up: one racer, and for a game in mid-race the other players too."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from catan_lab.engine import awards
from catan_lab.errors import RuleError
from catan_lab.game.game import NAMES, Game
from catan_lab.island.resources import EMPTY_CARDS, Cards
from catan_lab.races import Race, race_named, races
from catan_lab.rules.racer import Racer

FIELD_OF_PIECE = {"settle": "settlements", "city": "cities", "road": "roads"}
PIECE_FIELDS = tuple(FIELD_OF_PIECE.values())
_RACERS_PARTS = (*PIECE_FIELDS, "hand", "stash")
NOBODY = "nobody"


@dataclass(frozen=True)
class Seat:
    """One player. The pieces, the hand and the stash of the user's own seat are the racer's, and not kept here."""

    settlements: tuple[str, ...] = ()
    cities: tuple[str, ...] = ()
    roads: tuple[str, ...] = ()
    hand: Cards = EMPTY_CARDS
    stash: Cards = EMPTY_CARDS
    cards: tuple[str, ...] = ()  # development cards
    knights: int = 0  # played
    tile: str = ""  # where the car stands, or where the ship started
    tolls: int = 0

    @property
    def places(self) -> tuple[str, ...]:
        return self.settlements + self.cities + self.roads


@dataclass(frozen=True)
class Position:
    """The rivals' pieces are also among the racer's `taken`. Any other place there has no owner yet."""

    racer: Racer
    seats: tuple[Seat, ...] = (Seat(),) * len(NAMES)
    variant: str = next(iter(races()))
    me: str = NAMES[0]
    turn: str = NAMES[0]
    rolled: bool = False
    robber: str = ""  # empty for the desert
    # Each award's holder matters only in a tie. It is empty where that was not said.
    longest_road: str = ""
    largest_army: str = ""

    @property
    def race(self) -> Race:
        return race_named(self.variant)

    @property
    def names(self) -> tuple[str, ...]:
        return NAMES[: self.racer.players]

    def seat(self, name: str) -> Seat:
        seat = self.seats[NAMES.index(name)]
        if name != self.me:
            return seat
        return replace(seat, **{part: getattr(self.racer, part) for part in _RACERS_PARTS})

    def my_seat_in(self, race: Race) -> Seat:
        """The user's seat, or an empty one if the players were set up for another race."""
        return self.seat(self.me) if self.race is race else Seat()

    def owner_of(self, place: str) -> str | None:
        return next((name for name in NAMES if place in self.seat(name).places), None)

    def with_racer(self, **changes: Any) -> Position:
        """A rival's piece goes when its place is no longer taken."""
        racer = self.racer.replace(**changes)
        seats = tuple(replace(seat, **_pieces_within(seat, racer.taken)) for seat in self.seats)
        changed = replace(self, racer=racer, seats=seats)
        for name in (self.me, self.turn):
            if name not in changed.names:
                raise RuleError(f"with {racer.players} players there is no {name}; first choose another, under players")
        return changed

    def with_seat(self, name: str, **changes: Any) -> Position:
        index = NAMES.index(name)
        own = {part: changes.pop(part) for part in _RACERS_PARTS if name == self.me and part in changes}
        old, new = self.seats[index], replace(self.seats[index], **changes)
        # As a racer of its own, the seat has its pieces checked.
        Racer(self.racer.board, **{part: getattr(new, part) for part in PIECE_FIELDS})
        taken = {*self.racer.taken, *new.places} - (set(old.places) - set(new.places))
        seats = (*self.seats[:index], new, *self.seats[index + 1 :])
        return replace(self, seats=seats).with_racer(taken=taken, **own)

    def played_as(self, name: str) -> Position:
        """The user's pieces change colour with that player's."""
        seats = list(self.seats)
        mine, theirs = NAMES.index(self.me), NAMES.index(name)
        seats[mine], seats[theirs] = seats[theirs], seats[mine]
        return replace(self, seats=tuple(seats), me=name, turn=name if self.turn == self.me else self.turn)

    def game(self) -> Game:
        """A game that starts here."""
        if ownerless := [place for place in self.racer.taken if self.owner_of(place) not in self.names]:
            raise RuleError(f"the grey piece on {ownerless[0]} has no owner; choose a player, and click it")
        position: dict[str, Any] = {"turn": self.turn, "rolled": self.rolled}
        position["robber"] = self.robber or self.racer.board.desert
        position["players"] = {name: self._part_of(name) for name in self.names}
        for award in awards.MINIMUM:
            if holder := getattr(self, award):
                position[award] = False if holder == NOBODY else holder
        return Game(self.variant, board=self.racer.board, rules=self.racer.rules, players=self.names, position=position)

    def _part_of(self, name: str) -> Mapping[str, Any]:
        """One player, in the words of a game file's position. The race takes those keys that it knows."""
        seat, race = self.seat(name), self.race
        if not seat.tile:
            raise RuleError(f"{name}'s {race.piece} is not on the map yet; choose {name}, and place it")
        part = {key: getattr(seat, key) for key in (*PIECE_FIELDS, "hand")}
        offered: dict[str, Any] = {"stash": seat.stash, "cards": seat.cards, "played": ["knight"] * seat.knights}
        offered |= {"at": seat.tile, "start": seat.tile, "tolls": seat.tolls}
        return part | {key: offered[key] for key in race.position_keys if key in offered}


def _pieces_within(seat: Seat, places: tuple[str, ...]) -> dict[str, Any]:
    return {part: tuple(place for place in getattr(seat, part) if place in places) for part in PIECE_FIELDS}
