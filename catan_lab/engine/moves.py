"""A move: its plain form, and where its chance outcome comes from.

`game/notation.py` reads typed moves. The readers of dice and cards are here, since a race's own verbs need them too.
"""

import random
import re
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from catan_lab.board.places import CORNERS, LAND, SIDES
from catan_lab.board.resources import EMPTY_CARDS, THROWS, UNKNOWN, Cards, Counts, cards_of
from catan_lab.errors import ReadError, quote

NO_LOOT = "nothing"  # the `resource` of a typed "steals nothing from blue", until the move is made
FROM_STASH = "stash"  # a step's key in `Move.seen`
_PLACES_FOR = {"robber": LAND, "road": SIDES, "settle": CORNERS, "city": CORNERS}

_COUNT_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {word: str(count) for count, word in enumerate(_COUNT_WORDS, 1)}
_NONE = ("none", "no", "nothing", "zero")
COUNT = "|".join([r"\d{1,9}", *_COUNT_WORDS, *_NONE])  # a pattern for what `read_count` reads
# Two dice and perhaps their total: "3 5", "3 and a 5", "3 + 5 = 8".
_DICE = re.compile(r"(\d)(?:(?: and | ?[-+,&/] ?| )(?:a )?)(\d)(?: ?= ?(\d{1,2}))?")

Seen = tuple[tuple[str, int], ...]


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
        Whether nobody saw the card drawn or stolen, or some of those discarded or stashed. Its `card` or `resource`
        is then None, unless the line had a guess such as "buy knight?", on which nothing rests.
    seen : tuple of (str, int)
        The counts of cards that the line says the table saw: by player for a Monopoly's haul, under "stash" for a step,
        and by resource for what the bank paid at a roll.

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
    seen: Seen = ()

    @property
    def outcome(self) -> int | str | None:
        """What chance decided: the total rolled, the card bought or the resource stolen. Otherwise None."""
        if self.kind == "robber":
            return None if self.resource == NO_LOOT else self.resource
        return self.card if self.kind == "buy" else self.roll

    def __str__(self) -> str:
        return f"{self.player} {without_player(self)}"

    def __repr__(self) -> str:
        return f"<{self}>"


def without_player(move: Move) -> str:
    """A move as it is written after its player's name, such as "road A2-B2"."""
    words = " ".join([str(word) for word in _words_of(move) if word])
    return ", ".join([words, *(as_seen(move, key, count) for key, count in move.seen)]) if move.seen else words


def as_seen(move: Move, key: str, count: int) -> str:
    """One of the things that a move can say the table saw."""
    return f"bank pays {count} {key}" if move.kind == "roll" else f"{count} from {key}"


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


@lru_cache(maxsize=4096)
def moves_by_place(name: str, kind: str, victim: str | None = None, from_stash: bool = False) -> dict[str, Move]:
    """A player's move of a piece or the robber to each place, legal or not. The dict is shared: do not change it."""
    return {place: Move(name, kind, place, other=victim, from_stash=from_stash) for place in _PLACES_FOR[kind]}


@lru_cache(maxsize=1 << 16)
def _ways(pile: Counts, count: int) -> int:
    """In how many ways `count` cards can be chosen from a pile, given as its count of each resource."""
    if not pile:
        return int(count == 0)
    return sum([_ways(pile[1:], count - taken) for taken in range(min(pile[0], count) + 1)])


class Selections(Sequence[Move]):
    """The moves that `move_for` makes of every way to choose `count` cards of a pile. Each is built when asked for."""

    def __init__(self, pile: Mapping[str, int], count: int, move_for: Callable[[Cards], Move]) -> None:
        self._pile = tuple(pile.values())
        self._count = count
        self._move_for = move_for

    def __len__(self) -> int:
        return _ways(self._pile, self._count)

    def __getitem__(self, nth: Any) -> Any:
        if not 0 <= nth < len(self):
            raise IndexError(nth)
        chosen = []
        left = self._count
        for index in range(len(self._pile)):
            later_resources = self._pile[index + 1 :]
            # The choices are in order of how many they take of this resource. Skip the groups before the nth.
            taken = 0
            while nth >= (group_size := _ways(later_resources, left - taken)):
                nth -= group_size
                taken += 1
            chosen.append(taken)
            left -= taken
        return self._move_for(cards_of(tuple(chosen)))


def stream(seed: int, name: object) -> random.Random:
    """One of a seed's independent streams. A string seeds alike in every process."""
    return random.Random(f"{seed} {name}")


class Luck:
    """The nth draw of each stream is fixed by the seed, so a branch, or other rules, meet the same dice."""

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self._streams: dict[str, tuple[random.Random, list[float]]] = {}

    def _draw(self, name: str, nth: int) -> float:
        """The `nth` number, between 0 and 1, of the stream with this name."""
        if name not in self._streams:
            self._streams[name] = stream(self.seed, name), []
        source, drawn = self._streams[name]
        while len(drawn) <= nth:
            drawn.append(source.random())
        return drawn[nth]

    def roll(self, name: str, nth: int) -> int:
        """The total of two dice."""
        return THROWS[int(self._draw(name, nth) * len(THROWS))]

    def pick(self, name: str, nth: int, pile: Mapping[str, int]) -> str:
        """A card of the pile, each as likely as any other. The pile is left as it is."""
        cards = [card for card, count in pile.items() for _ in range(count)]
        return cards[int(self._draw(name, nth) * len(cards))]


def require_luck(luck: Luck | None, outcome: str) -> Luck:
    """The source of an outcome that a move leaves open. A game file has none, so its move is refused."""
    if luck is None:
        raise ReadError(f"a game file holds every chance outcome, so this move needs {outcome}")
    return luck


def read_count(word: str) -> int:
    return 0 if word in _NONE else int(_COUNTS.get(word, word))


def read_roll(text: str) -> int | None:
    """The total of "8", "an 8", "3 5" or "3 + 5 = 8". None if the text is no roll."""
    text = " ".join(_COUNTS.get(word, word) for word in re.sub("^an? ", "", text).split())
    if re.fullmatch(r"\d{1,9}", text):
        return int(text)
    found = _DICE.fullmatch(text)
    if not found:
        return None
    dice = int(found[1]), int(found[2])
    if not all(1 <= die <= 6 for die in dice):
        raise ReadError(f"{quote(text)} is not a roll: a die shows 1 to 6. Give both dice, or their total")
    if found[3] and int(found[3]) != sum(dice):
        raise ReadError(f"{quote(text)} is not a roll: those dice make {sum(dice)}")
    return sum(dice)


def read_cards(text: str, may_be_unknown: bool = False) -> Cards:
    """Resource cards, which a sentence may give as "two wood and an ore"."""
    text = " ".join(_COUNTS.get(word, word) for word in text.replace("&", ",").split())
    return Cards.parse(re.sub(r"(?<!\d )\bcards?\b", " ", text), may_be_unknown)


def read_given_cards(move: Move, text: str) -> Move | None:
    """A discard or a move to the stash, with the cards that it gives. Some or all may be "?"."""
    cards = read_cards(text, may_be_unknown=True)
    return move._replace(gives=cards, guessed=UNKNOWN in cards) if cards else None


def without_commas(text: str) -> str:
    """A text without the commas and the like between its words, which matter only in a list of cards."""
    return " ".join(word.strip(":,;、") for word in text.split())
