"""The parts of a typed move: its verb, dice, cards and development cards, in the words that players use."""

import re
from collections.abc import Mapping
from itertools import takewhile

from catan_lab.board.building import DECK
from catan_lab.board.resources import UNKNOWN, Cards, fold_text
from catan_lab.engine.moves import Move
from catan_lab.errors import ReadError, quote, suggest

_OTHER_VERBS = {
    "start": "starts started",
    "settle": "settles settled settlement",
    "city": "citys",
    "road": "roads",
    "roll": "rolls rolled throws threw",
    "discard": "discards discarded",
    "robber": "robbers",
    "trade": "trades traded swap swaps swapped",
    "buy": "buys bought",
    "play": "plays played use uses used",
    "end": "ends ended pass passes passed",
    "win": "wins won",
    "upgrade": "upgrades upgraded",
    "build": "builds built place places placed lay lays laid put puts add adds added",
    "move": "moves moved",
}
VERBS = {word: verb for verb, others in _OTHER_VERBS.items() for word in (verb, *others.split())}
# After these verbs, the thing named tells the kind of move: "builds a road", "moves the robber".
_PIECES = {"road": "road", "settlement": "settle", "city": "city"}
_THINGS = {
    "build": _PIECES | {"robber": "robber"},
    "buy": _PIECES,
    "move": {"robber": "robber"},
}
_ARTICLES = ("a", "an", "the", "his", "her", "their")

_OTHER_CARDS = {
    "knight": ("soldier",),
    "point": ("vp", "victory point"),
    "roads": ("road building", "road builder", "roadbuilding"),
    "plenty": ("year of plenty", "invention"),
    "monopoly": (),
}
_CARDS = {name: card for card, others in _OTHER_CARDS.items() for name in (card, *others)}
_UNNAMED_CARD = re.compile(r"(?:(?:an?|one|1) )?(?:dev|development|(?:dev |development |dev)?card)")
_COUNT_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_COUNTS = {word: str(count) for count, word in enumerate(_COUNT_WORDS, 1)}
# Two dice and perhaps their total: "3 5", "3 and a 5", "3 + 5 = 8".
_DICE = re.compile(r"(\d)(?:(?: and | ?[-+,&/] ?| )(?:a )?)(\d)(?: ?= ?(\d{1,2}))?")


def kind_of_move(verb: str, words: list[str], racing_pieces: Mapping[str, str]) -> tuple[str, int]:
    """The kind of move that a verb and the words after it name, and how many of those words that took.

    `racing_pieces` has the kind of move that takes each race's piece onward, as in {"car": "drive"}.
    """
    things = _THINGS.get(verb, {})
    if verb == "build":
        things = things | dict.fromkeys(racing_pieces, "start")
    elif verb == "move":
        things = things | dict(racing_pieces)
    noun_index = len(list(takewhile((*_ARTICLES, "first", "second").__contains__, words)))
    if noun_index < len(words) and words[noun_index] in things:
        rest = words[noun_index + 1 :]
        names_a_card = rest[:1] in (["building"], ["builder"])  # "buys road building" builds no road
        if not names_a_card:
            return things[words[noun_index]], noun_index + 1
    return verb, 0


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
    text = re.sub(r"\bcards?\b", " ", text).replace("&", ",")
    return Cards.parse(" ".join(_COUNTS.get(word, word) for word in text.split()), may_be_unknown)


def read_given_cards(move: Move, text: str) -> Move | None:
    """A discard or a move to the stash, with the cards that it gives. Some or all may be "?"."""
    cards = read_cards(text, may_be_unknown=True)
    return move._replace(gives=cards, guessed=UNKNOWN in cards) if cards else None


def is_unnamed_card(text: str) -> bool:
    """Whether this is "a card" or "dev card", without saying which."""
    return _UNNAMED_CARD.fullmatch(text) is not None


def read_card(word: object) -> str:
    """The kit's name for a development card: "plenty" for "Year of Plenty"."""
    card = _CARDS.get(fold_text(word).strip()) if isinstance(word, str) else None
    if card is None:
        raise ReadError(f"{quote(word)} is not a development card{suggest(word, DECK)}: use {', '.join(DECK)}")
    return card


def split_card(text: str) -> tuple[str, str]:
    """The development card that a text starts with, as in "a knight card", and the rest of the text."""
    text = re.sub(rf"^(?:{'|'.join(_ARTICLES)}) ", "", text)
    longer_names = [name for name in _CARDS if " " in name and text.startswith(name)]
    name = longer_names[0] if longer_names else text.partition(" ")[0]
    return read_card(name), re.sub(r"^ card\b", "", text.removeprefix(name)).strip()


def without_commas(text: str) -> str:
    """A text without the commas and the like between its words, which matter only in a list of cards."""
    return " ".join(word.strip(":,;、") for word in text.split())
