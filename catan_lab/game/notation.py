"""Moves and players' names, read as people type them."""

import re
from collections.abc import Sequence

from catan_lab.board.places import read_corner, read_side, read_tile
from catan_lab.board.resources import Cards, fold, read_resource
from catan_lab.errors import ReadError, listed, quote, suggest
from catan_lab.game.moves import Move
from catan_lab.rules.supply import DECK, FEWEST_PLAYERS, MOST_PLAYERS

MAX_NAME, MAX_LINE = 40, 400
COMMENT = re.compile("[#＃]")

_FORMS = {
    "start": "start S2",
    "settle": "settle A1-A2-B2",
    "city": "city A1-A2-B2",
    "road": "road A2-B2",
    "roll": "roll 8",
    "discard": "discard 2 wood 2 ore",
    "robber": "robber B2, or robber B2 steals ore from blue",
    "trade": "trade 4 wood for 1 ore, or trade 1 wood for 2 wool with blue",
    "buy": "buy knight",
    "play": "play knight, play roads, play plenty 1 wood 1 ore, or play monopoly wool",
    "stash": "stash 2 ore",
    "drive": "drive B2, or out of the desert drive D2 roll 5",
    "sail": "sail wool",
    "end": "end",
}
_VERBS = {verb + s: verb for verb in _FORMS for s in ("", "s")} | {"settlement": "settle", "stashes": "stash"}
_CARDS = {card: card for card in DECK} | {"soldier": "knight", "vp": "point"}
_LONG_CARDS = {"road building": "roads", "year of plenty": "plenty", "victory point": "point"}
_PLACES = {"start": read_tile, "settle": read_corner, "city": read_corner, "road": read_side}
_MARKS = ":,;.、。"


def read_names(players: object) -> tuple[str, ...]:
    names = tuple(listed("players", players))
    if not FEWEST_PLAYERS <= len(names) <= MOST_PLAYERS:
        raise ReadError(f"players must list {FEWEST_PLAYERS} or {MOST_PLAYERS} names, not {len(names)}")
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(rf"""[^\s\x00-\x1f\x7f#＃"']{{1,{MAX_NAME}}}""", name):
            raise ReadError(
                f"a name is one word of up to {MAX_NAME} letters, with no # or quotes, unlike {quote(name)}"
            )
        if names.count(name) > 1:
            raise ReadError(f"two players are called {name}; give each a name of their own")
    return names


def _named(word: str, players: Sequence[str]) -> str | None:
    if word in players:
        return word
    typed = fold(word)
    for bare in (typed, typed.rstrip(_MARKS), re.sub("['’]s$", "", typed)):
        if len(found := [name for name in players if fold(name) == bare]) == 1:
            return found[0]
    return None


def read_player(word: object, players: Sequence[str]) -> str:
    name = _named(word, players) if isinstance(word, str) else None
    if name is None:
        raise ReadError(f"{quote(word)} is not a player{suggest(word, players)}: they are {', '.join(players)}")
    return name


def read_card(word: object) -> str:
    card = (_CARDS | _LONG_CARDS).get(fold(word).strip()) if isinstance(word, str) else None
    if card is None:
        raise ReadError(f"{quote(word)} is not a development card{suggest(word, DECK)}: use {', '.join(DECK)}")
    return card


def _bare(word: str) -> str:
    return fold(word).strip(_MARKS)


def read_move(typed: object, players: Sequence[str], mover: str | None = None) -> Move:
    """One line. If `mover` is given, the line may leave out the player."""
    if not isinstance(typed, str | Move):
        raise ReadError(f'a move is one of the legal moves, or a text such as "red roll", not {quote(typed)}')
    line = COMMENT.split(str(typed), maxsplit=1)[0].strip()
    if len(line) > MAX_LINE or "\n" in line:
        raise ReadError(f"{quote(line)} is more than one move; write one move a line")
    words = [word for word in re.split(r"\s+", line) if word in players or _bare(word)]
    signed = len(words) > 1 and _named(words[0], players) and _bare(words[1]) in _VERBS
    if mover and words and _bare(words[0]) in _VERBS and not signed:
        words.insert(0, mover)
    if len(words) < 2:
        raise ReadError(f"{quote(line)} is not a move: write the player and then the move, as in {players[0]} roll 8")
    player, verb = read_player(words[0], players), _VERBS.get(_bare(words[1]))
    if verb is None:
        raise ReadError(f"{quote(words[1])} is not a move{suggest(fold(words[1]), _FORMS)}: use {', '.join(_FORMS)}")
    move = _read_rest(Move(player, verb), words[2:], players)
    if move is None:
        raise ReadError(f"{quote(line)} cannot be read; after the player, write as in {_FORMS[verb]}")
    return move


def _read_rest(move: Move, words: list[str], players: Sequence[str]) -> Move | None:
    bare = list(map(_bare, words))
    text = " ".join(bare)
    match move.kind:
        case "end" if text in ("", "turn"):
            return move
        case "roll" if re.fullmatch(r"\d{0,9}", text):
            return move._replace(roll=int(text) if text else None)
        case "start" | "settle" | "city" | "road" if text:
            return move._replace(place=_PLACES[move.kind](text.upper()))
        case "discard" | "stash" if text:
            return move._replace(gives=Cards.parse(text))
        case "sail":
            return move._replace(resource=read_resource(text) if text else None)
        case "buy":
            card = text.removesuffix("?").strip()
            return move._replace(card=read_card(card) if card else None, guessed=text.endswith("?"))
        case "play" if text:
            return _read_play(move, text)
        case "drive" if found := re.fullmatch(r"(?:to )?(\S+)(?: rolls? ?(\d{1,9}))?", text):
            return move._replace(place=read_tile(found[1].upper()), roll=int(found[2]) if found[2] else None)
        case "trade":
            if bare[-2:-1] == ["with"]:
                move = move._replace(kind="offer", other=read_player(words[-1], players))
                text = " ".join(bare[:-2])
            gives, _, gets = text.partition(" for ")
            return move._replace(gives=Cards.parse(gives), gets=Cards.parse(gets)) if gets else None
        case "robber":
            cut = bare.index("from") if "from" in bare else len(bare)
            found = re.fullmatch(r"(?:to )?(\S+)( steals?(?: 1)?(?: (\S+))?)?", " ".join(bare[:cut]))
            if found and not found[2] and cut == len(bare):
                return move._replace(place=read_tile(found[1].upper()))
            if found and found[2] and words[cut + 1 :] and bare[cut + 2 :] in ([], ["hand"], ["stash"]):
                return move._replace(
                    place=read_tile(found[1].upper()),
                    other=read_player(words[cut + 1], players),
                    resource=read_resource(loot) if (loot := (found[3] or "").removesuffix("?")) else None,
                    guessed=(found[3] or "").endswith("?"),
                    from_stash=bare[cut + 2 :] == ["stash"],
                )
    return None


def _read_play(move: Move, text: str) -> Move | None:
    name = next((name for name in _LONG_CARDS if text.startswith(name)), text.split()[0])
    card, rest = read_card(name), text.removeprefix(name).strip()
    if card == "plenty":
        return move._replace(card=card, gets=Cards.parse(rest))
    if card == "monopoly":
        return move._replace(card=card, resource=read_resource(rest)) if rest else None
    return None if rest else move._replace(card=card)
