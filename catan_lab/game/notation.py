"""Moves and players' names, read as people type them."""

import re
from collections.abc import Sequence
from itertools import takewhile

from catan_lab._checks import as_list
from catan_lab.board.board import Board
from catan_lab.board.building import DECK, FEWEST_PLAYERS, MOST_PLAYERS
from catan_lab.board.places import read_corner, read_side, read_tile
from catan_lab.board.resources import fold_text, read_resource
from catan_lab.engine.moves import (
    COUNT,
    FROM_STASH,
    NO_LOOT,
    Move,
    Seen,
    read_cards,
    read_count,
    read_given_cards,
    read_roll,
)
from catan_lab.errors import OverLimitError, ReadError, quote, suggest
from catan_lab.races import all_verbs, races

_MAX_NAME = 40  # characters
_MAX_LINE = 400
COMMENT = re.compile("[#＃]")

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
_VERBS = {word: verb for verb, others in _OTHER_VERBS.items() for word in (verb, *others.split())}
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

# How each kind of move is typed, for messages.
_EXAMPLES = {
    "start": "start S2",
    "settle": "settle A1-A2-B2",
    "city": "city A1-A2-B2",
    "road": "road A2-B2",
    "roll": "roll 8, or roll 8, bank pays 0 wool",
    "discard": "discard 2 wood 2 ore",
    "robber": "robber B2, or robber B2 steals ore from blue",
    "trade": "trade 4 wood for 1 ore, or trade 1 wood for 2 wool with blue",
    "buy": "buy knight",
    "play": "play knight, play roads, play plenty 1 wood 1 ore, or play monopoly wool, 2 from blue",
    "end": "end",
    "win": "wins",
}
_LONGER_EXAMPLES = {
    "build": "builds a road A2-B2, builds a settlement A1-A2-B2, or builds a city A1-A2-B2",
    "upgrade": "upgrades A1-A2-B2 to a city",
    "move": "moves the robber to B2, or moves the car to B2",
}
_SITE_READERS = {"settle": read_corner, "city": read_corner, "road": read_side}
_PUNCTUATION = ":,;.!、。"
_BANK = re.compile(r"(?:^| )(?:with|at|to|from|via) (?:the |a )?(?:bank|harbou?r|port)\b")
# What the table saw, at the end of a move: "2 wool from blue", "3 from the stash", "bank pays 0 wool and 1 ore".
_JOINT = r"[\s,，;、:(]+(?:(?:and|but|the|with|takes|took|taking|gets|got|paying)\s+)*"
_SOURCE = rf"(?:(?:{'|'.join(_ARTICLES)})\s+)?(\S+?)"
_TAKEN_FROM = re.compile(rf"(?i){_JOINT}({COUNT})\s+(?:[^\W\d]+\s+)?from\s+{_SOURCE}[.)]?$")
_PAYS, _PAID = r"bank\s+(?:pays?|paid|gives?|gave)\s+(?:only\s+)?", rf"\b({COUNT})\s+([^\W\d]+)"
_BANK_PAYS = re.compile(rf"(?i){_JOINT}{_PAYS}{_PAID}(?:{_JOINT}(?:{_PAYS})?{_PAID})*[.)]?$")
# The words of a robber's move up to "from". Its groups are the tile, the whole theft if any, and the loot.
_ROBBERY = re.compile(r"(?:(?:to|on|onto) )?(\S+)( (?:and )?(?:steals?|stole|takes?|took|gets?|got)(?: (.+))?)?")


def read_names(players: object) -> tuple[str, ...]:
    """The `players` of a new game, checked."""
    names = tuple(as_list("players", players))
    if not FEWEST_PLAYERS <= len(names) <= MOST_PLAYERS:
        error = OverLimitError if len(names) > MOST_PLAYERS else ReadError
        raise error(f"players must list {FEWEST_PLAYERS} or {MOST_PLAYERS} names, not {len(names)}")
    for name in names:
        if not isinstance(name, str) or not re.fullmatch(rf"""[^\s\x00-\x1f\x7f#＃"']{{1,{_MAX_NAME}}}""", name):
            shape = f"one word of up to {_MAX_NAME} letters, with no # or quotes"
            raise ReadError(f"a name is {shape}, unlike {quote(name)}")
        if names.count(name) > 1:
            raise ReadError(f"two players are called {name}; give each a name of their own")
    return names


def _find_player(word: str, players: Sequence[str]) -> str | None:
    """The one player whom a word names, in any letter case, as in "Red:" or "red's"."""
    if word in players:
        return word
    typed = fold_text(word)
    for bare in (typed, typed.rstrip(_PUNCTUATION), re.sub("['’]s$", "", typed)):
        found = [name for name in players if fold_text(name) == bare]
        if len(found) == 1:
            return found[0]
    return None


def read_player(word: object, players: Sequence[str]) -> str:
    """The player whom a user's word names."""
    name = _find_player(word, players) if isinstance(word, str) else None
    if name is None:
        raise ReadError(f"{quote(word)} is not a player{suggest(word, players)}: they are {', '.join(players)}")
    return name


def _bare(word: str) -> str:
    return fold_text(word).strip(_PUNCTUATION)


def _verb(word: str) -> str | None:
    """The plain form of a verb of the base game or of any race."""
    bare = _bare(word)
    if bare in _VERBS:
        return _VERBS[bare]
    return next((kind for kind, verb in all_verbs().items() if bare == kind or bare in verb.other_spellings), None)


def read_move(
    typed: object, players: Sequence[str], mover: str | None = None, *, board: Board | None = None, unseen: bool = False
) -> Move:
    """One line: of a game file or, if `mover` is given, of a game in play, where it may leave out the player.

    With the `board`, a corner or a side may be given by its numbers. "A card" is one that nobody saw in a file, or if
    `unseen` says so; else it is drawn.
    """
    line = _one_line(typed)
    words = _words_with_player(line, players, mover)
    player = read_player(words[0], players)
    verb = _verb(words[1])
    if verb is None:
        verbs = [*_EXAMPLES, *all_verbs()]
        raise ReadError(f"{quote(words[1])} is not a move{suggest(fold_text(words[1]), verbs)}: use {', '.join(verbs)}")
    kind, words_used = _kind_of_move(verb, [_bare(word) for word in words[2:]])
    rest, seen = _split_off_seen(kind, words[2 + words_used :], players)
    move = _read_rest(Move(player, kind, seen=seen), rest, players, board, unseen=unseen or mover is None)
    if move is None:
        examples = _EXAMPLES | _LONGER_EXAMPLES | {name: own.example for name, own in all_verbs().items()}
        raise ReadError(f"{quote(line)} cannot be read; after the player, write as in {examples[kind]}")
    return move


def _kind_of_move(verb: str, words: list[str]) -> tuple[str, int]:
    """The kind of move that a verb and the words after it name, and how many of those words that took."""
    things = _THINGS.get(verb, {})
    if verb in ("build", "move"):
        things = things | {race.piece: "start" if verb == "build" else race.advance_kind for race in races().values()}
    noun_index = len(list(takewhile((*_ARTICLES, "first", "second").__contains__, words)))
    if noun_index < len(words) and words[noun_index] in things:
        rest = words[noun_index + 1 :]
        names_a_card = rest[:1] in (["building"], ["builder"])  # "buys road building" builds no road
        if not names_a_card:
            return things[words[noun_index]], noun_index + 1
    return verb, 0


def _split_off_seen(kind: str, words: list[str], players: Sequence[str]) -> tuple[list[str], Seen]:
    """The words of a move without what it says the table saw, and that as in `Move.seen`. What does not fit stays."""
    text, pairs = " ".join(["", *words]), list[tuple[str, str]]()
    if kind == "roll" and (found := _BANK_PAYS.search(text)):
        pairs = [(read_resource(word), count) for count, word in re.findall(_PAID, found[0], re.IGNORECASE)]
        text = text[: found.start()]
    elif kind == "play" or kind in (race.advance_kind for race in races().values()):
        while (found := _TAKEN_FROM.search(text)) and (kind == "play" or _bare(found[2]) == FROM_STASH):
            pairs.insert(0, (read_player(found[2], players) if kind == "play" else FROM_STASH, found[1]))
            text = text[: found.start()]
    seen = {key: read_count(fold_text(count)) for key, count in pairs}
    if len(seen) < len(pairs):
        raise ReadError(f"{quote(' '.join(words))} gives two counts for the same thing; keep one")
    return text.split(), tuple(seen.items())


def _one_line(typed: object) -> str:
    """The text of a move, without its comment."""
    if not isinstance(typed, str | Move):
        raise ReadError(f'a move is one of the legal moves, or a text such as "red roll", not {quote(typed)}')
    line = COMMENT.split(str(typed), maxsplit=1)[0].strip()
    if len(line) > _MAX_LINE or "\n" in line:
        raise ReadError(f"{quote(line)} is more than one move; write one move a line")
    return line


def _words_with_player(line: str, players: Sequence[str], mover: str | None) -> list[str]:
    """The words of a move. The first is the player, who is the `mover` if the line starts with a verb."""
    words = [word for word in re.split(r"\s+", line) if word in players or _bare(word)]
    starts_with_player = len(words) > 1 and _find_player(words[0], players) and _verb(words[1])
    if mover and words and _verb(words[0]) and not starts_with_player:
        words.insert(0, mover)
    if len(words) < 2 and mover and words and not _find_player(words[0], players):
        words.insert(0, mover)  # so that the refusal lists the verbs
    if len(words) < 2:
        raise ReadError(f"{quote(line)} is not a move: write the player and then the move, as in {players[0]} roll 8")
    return words


def _text(words: list[str]) -> str:
    return " ".join(map(_bare, words))


def _text_with_commas(words: list[str]) -> str:
    """In a list of cards a comma can matter: "wood, 2 ore" is not "wood 2, ore"."""
    return " ".join(fold_text(word).strip(".!。") for word in words)


def _read_rest(move: Move, words: list[str], players: Sequence[str], board: Board | None, unseen: bool) -> Move | None:
    """Fill a move in from the words after its verb. None if they do not fit."""
    text = _text(words)
    match move.kind:
        case "end" if re.fullmatch("(?:(?:the|his|her|their|of) )?turn|", text):
            return move
        case "win" if text in ("", "the game", "the race"):
            return move
        case "roll" | "start" if not text:
            return move
        case "roll" if (total := read_roll(text)) is not None:
            return move._replace(roll=total)
        case "start" | "settle" | "city" | "road" if text:
            tiles = re.sub(r"^(?:on|at|from|between) |\band\b", "", text).upper()
            place = read_tile(tiles) if move.kind == "start" else _SITE_READERS[move.kind](tiles, board)
            return move._replace(place=place)
        case "upgrade" if found := re.fullmatch("(?:to (?:a )?city )?(?:on |at )?(.+?)(?: to (?:a )?city)?", text):
            return move._replace(kind="city", place=read_corner(found[1].upper(), board))
        case "discard":
            return read_given_cards(move, _text_with_commas(words))
        case "buy":
            return _read_buy(move, text, unseen)
        case "play" if text:
            return _read_play(move, text)
        case "trade":
            return _read_trade(move, words, players)
        case "robber":
            return _read_robber(move, words, players, unseen)
        case kind if kind in all_verbs():
            return all_verbs()[kind].read(move, _text_with_commas(words))
    return None


def read_card(word: object) -> str:
    """The kit's name for a development card: "plenty" for "Year of Plenty"."""
    card = _CARDS.get(fold_text(word).strip()) if isinstance(word, str) else None
    if card is None:
        raise ReadError(f"{quote(word)} is not a development card{suggest(word, DECK)}: use {', '.join(DECK)}")
    return card


def _split_card(text: str) -> tuple[str, str]:
    """The development card that a text starts with, as in "a knight card", and the rest of the text."""
    text = re.sub(rf"^(?:{'|'.join(_ARTICLES)}) ", "", text)
    longer_names = [name for name in _CARDS if " " in name and text.startswith(name)]
    name = longer_names[0] if longer_names else text.partition(" ")[0]
    return read_card(name), re.sub(r"^ card\b", "", text.removeprefix(name)).strip()


def _read_buy(move: Move, text: str, unseen: bool) -> Move | None:
    guessed = text.endswith("?")
    name = text.removesuffix("?").strip()
    if not name:
        return move._replace(guessed=guessed)
    if _UNNAMED_CARD.fullmatch(name):
        return move._replace(guessed=guessed or unseen)
    card, rest = _split_card(name)
    return None if rest else move._replace(card=card, guessed=guessed)


def _read_play(move: Move, text: str) -> Move | None:
    card, rest = _split_card(text)
    wanted = re.sub("^(?:on|for|(?:and )?(?:takes?|took|taking)) ", "", rest)
    if card == "plenty":
        return None if move.seen else move._replace(card=card, gets=read_cards(wanted))
    if card == "monopoly":
        return (
            move._replace(card=card, resource=read_resource(wanted))
            if wanted and not re.search(r"\d", wanted)
            else None
        )
    return None if rest or move.seen else move._replace(card=card)


def _split_off_partner(words: list[str], players: Sequence[str]) -> tuple[str | None, list[str]]:
    """The partner in a trade, or None for the bank, and the other words.

    The partner may come first, last or before the "for". A player who is called "bank" goes before the bank.
    """
    for index in reversed(range(len(words) - 1)):
        if _bare(words[index]) in ("with", "to"):
            name = words[index + 1]
            if _BANK.match(_text(words[index:])) and not _find_player(name, players):
                return None, words
            return read_player(name, players), words[:index] + words[index + 2 :]
    return None, words


def _read_trade(move: Move, words: list[str], players: Sequence[str]) -> Move | None:
    partner, words = _split_off_partner(words, players)
    text = _text_with_commas(words)
    if partner is None:
        text = _BANK.sub("", text, count=1)
    else:
        move = move._replace(kind="offer", other=partner)
    sides = re.split(r"\bfor\b|->|→", text)
    if len(sides) != 2:
        return None
    gives, gets = map(read_cards, sides)
    return move._replace(gives=gives, gets=gets) if gives and gets else None


def _read_robber(move: Move, words: list[str], players: Sequence[str], unseen: bool) -> Move | None:
    bare = list(map(_bare, words))
    names_a_victim = "from" in bare
    from_index = bare.index("from") if names_a_victim else len(bare)
    found = _ROBBERY.fullmatch(_text(words[:from_index]))
    if not found:
        return None
    tile, steals, loot = found.groups(default="")
    move = move._replace(place=read_tile(tile.upper()))
    if not names_a_victim:
        return move if not steals or loot == NO_LOOT else None
    after_from = words[from_index + 1 :]
    pile = bare[from_index + 2 :]
    if not steals or not after_from or pile not in ([], ["hand"], ["stash"]):
        return None
    move = move._replace(other=read_player(after_from[0], players), from_stash=pile == ["stash"])
    return _read_loot(move, loot, unseen)


def _read_loot(move: Move, loot: str, unseen: bool) -> Move:
    """What was stolen, as in "an ore", "ore?", "a card" or "nothing". No word at all leaves it to chance."""
    if loot == NO_LOOT:
        return move._replace(resource=NO_LOOT)
    guessed = loot.endswith("?")
    name = re.sub("^(?:an?|one|1)(?: |$)", "", loot).removesuffix("?").strip()
    if name == "card":
        return move._replace(guessed=guessed or unseen)
    resource = read_resource(name.removesuffix(" card")) if name else None
    return move._replace(resource=resource, guessed=guessed)
