"""A move, and the plain form in which it is written."""

from functools import lru_cache
from typing import NamedTuple

from catan_lab.board.places import CORNERS, LAND, SIDES
from catan_lab.board.resources import EMPTY_CARDS, Cards

NO_LOOT = "nothing"  # the `resource` of a typed "steals nothing from blue", until the move is made


class Move(NamedTuple):
    """One move of a game. `str(move)` is its line in a game file.

    Moves come from `game.legal_moves()`, `game.play(...)` and `game.moves`. A part that does not apply is None,
    empty or False. So is a chance outcome (`roll`, a bought `card`, a stolen `resource`) until the move is made.

    Attributes
    ----------
    player : str
        Who makes the move.
    kind : str
        The verb, such as "roll", "settle" or "drive". A "trade" is with the bank, and an "offer" is a trade with a
        player. A "win" is the line "red wins"; it is not among the kinds that a player chooses from.
    place : str or None
        The tile, side or corner where a piece or the robber goes.
    gives, gets : Cards
        The cards that the player trades away, discards or stashes; and those got by a trade or Year of Plenty.
        In a discard or a move to the stash, the key "?" counts the cards that nobody saw.
    other : str or None
        The partner in a trade, or the victim of a theft.
    card : str or None
        The development card bought or played.
    resource : str or None
        The resource that is stolen, named for a monopoly, or paid as a toll.
    roll : int or None
        The total of the dice, for a roll or a try to leave the desert.
    from_stash : bool
        Whether a theft is from the victim's stash.
    guessed : bool
        Whether nobody saw the card drawn or stolen, or some of those discarded or stashed, so that the kit guesses.
        In a game with unknown cards the guess is not shown, and such a move's `card` or `resource` is None.

    Examples
    --------
    >>> import catan_lab as cl
    >>> move = cl.Game("rally", seed=1).play("start S2")
    >>> move.player, move.kind, move.place
    ('red', 'start', 'S2')
    >>> str(move)
    'red start S2'
    """

    player: str
    kind: str
    place: str | None = None
    gives: Cards = EMPTY_CARDS
    gets: Cards = EMPTY_CARDS
    other: str | None = None
    card: str | None = None
    resource: str | None = None
    roll: int | None = None
    from_stash: bool = False
    guessed: bool = False

    @property
    def outcome(self) -> int | str | None:
        """What chance decided: the total rolled, the card bought or the resource stolen. Otherwise None."""
        if self.kind == "robber":
            return None if self.resource == NO_LOOT else self.resource
        return self.card if self.kind == "buy" else self.roll

    def __str__(self) -> str:
        return " ".join([self.player, *[str(word) for word in _words_of(self) if word]])

    def __repr__(self) -> str:
        return f"<{self}>"


def _words_of(move: Move) -> tuple[object, ...]:
    """What is written after the player's name. Parts that are None or empty are to be left out."""
    match move.kind:
        case "trade" | "offer":
            trade = ("trade", move.gives, "for", move.gets)
            return (*trade, "with", move.other) if move.other else trade
        case "buy" if move.guessed:
            return "buy", _marked_as_guess(move.card)
        case "robber" if move.other:
            loot = _marked_as_guess(move.resource) if move.guessed else move.resource
            theft = ("robber", move.place, "steals", loot, "from", move.other)
            return (*theft, "stash") if move.from_stash else theft
        case _ if move.place and move.roll:
            return move.kind, move.place, "roll", move.roll
        case "win":
            return ("wins",)
    return move.kind, move.place, move.roll, move.card, move.gives, move.gets, move.resource


def _marked_as_guess(card: str | None) -> str:
    return "?" if card is None else f"{card}?"


# Moves recur, so sharing them saves both time and a finished game's memory.
shared_move = lru_cache(maxsize=1 << 14)(Move)

_PLACES_FOR = {"robber": LAND, "road": SIDES, "settle": CORNERS, "city": CORNERS}


@lru_cache(maxsize=4096)
def moves_by_place(name: str, kind: str, victim: str | None = None, from_stash: bool = False) -> dict[str, Move]:
    """A player's move of a piece or the robber to each place, legal or not. The dict is shared: do not change it."""
    return {place: Move(name, kind, place, other=victim, from_stash=from_stash) for place in _PLACES_FOR[kind]}
