"""A move, and the plain form in which it is written."""

from typing import NamedTuple

from catan_lab.island.resources import EMPTY_CARDS, Cards

NO_LOOT = "nothing"  # the `resource` of a typed "steals nothing from blue", until the move is made


class Move(NamedTuple):
    """One move. Its chance outcome (`roll`, a bought `card`, a stolen `resource`) is None until it is known.

    A "trade" is with the bank, and an "offer" is a trade with the `other` player. A "win" is an onlooker's word
    that the player has won; it is not among the kinds that a player chooses from.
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
    guessed: bool = False  # nobody saw the card drawn or stolen

    @property
    def outcome(self) -> int | str | None:
        """What chance decided."""
        if self.kind == "robber":
            return None if self.resource == NO_LOOT else self.resource
        return self.card if self.kind == "buy" else self.roll

    def __str__(self) -> str:
        words: tuple[object, ...]
        match self.kind:
            case "trade" | "offer":
                words = "trade", self.gives, "for", self.gets, self.other and f"with {self.other}"
            case "buy" if self.guessed:
                words = "buy", f"{self.card or ''}?"
            case "robber" if self.other:
                loot = (self.resource or "") + "?" * self.guessed
                words = "robber", self.place, "steals", loot, "from", self.other, "stash" * self.from_stash
            case _ if self.place and self.roll:
                words = self.kind, self.place, "roll", self.roll
            case "win":
                words = ("wins",)
            case _:
                words = self.kind, self.place, self.roll, self.card, self.gives, self.gets, self.resource
        return " ".join([self.player, *[str(word) for word in words if word]])

    def __repr__(self) -> str:
        return f"<{self}>"
