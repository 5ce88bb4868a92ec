"""A mid-game position: read from a dict or a game file's `[position]`, and laid out on a table."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from catan_lab._checks import as_builtin, as_list, check_bool, prefix_errors, refuse_unknown
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK, PLURAL
from catan_lab.board.places import LAND, read_tile
from catan_lab.board.racer import Racer, no_stash_error
from catan_lab.board.resources import RESOURCES, UNKNOWN, Cards, is_unknown
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import MINIMUM, Pile, PlayerState, leaders, longest_trail, pass_cards
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.game.notation import read_card, read_player
from catan_lab.races import VARIANTS

_PIECES = {plural: piece for piece, plural in PLURAL.items()}
_PILES = ("hand", "stash", "cards")  # the keys that may have unknown cards


def _read_dict(what: str, given: object, known: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ReadError(f"{what} must be a table of names and values, not {quote(given)}")
    if known:
        refuse_unknown(f"a part of {what}", list(given), known)
    return dict(given)


def lay_out(table: BaseGame, position: object) -> dict[str, Any]:
    """Set up a fresh table, and give the position in its plain form."""
    typed = _read_dict("the position", position, ["turn", "rolled", "robber", "seen_by", "players", *MINIMUM])
    players = _lay_players(table, typed.get("players", {}))
    _lay_unknown_cards(table, players)
    view = {"seen_by": read_player(typed["seen_by"], list(table.named))} if "seen_by" in typed else {}
    table.robber = read_tile(typed.get("robber", table.robber))
    if table.robber not in LAND:
        raise RuleError(f"the robber stands on land, not on {table.robber} (rule B5)")
    active = read_player(typed.get("turn", table.players[0].name), list(table.named))
    rolled = check_bool("rolled", typed.get("rolled", False))
    holders = _give_awards(table, typed)
    table.due.clear()
    table.begin_turn(table.named[active])
    table.rolled = rolled
    return {"turn": active, "rolled": rolled, "robber": table.robber, **view, **holders, "players": players}


def with_unknown_cards(position: Mapping[str, Any] | None) -> list[str]:
    """The players who have any card typed as "?", in a position in its plain form."""
    parts = position["players"].items() if position else ()
    return [name for name, part in parts if any(UNKNOWN in part.get(key, ()) for key in _PILES)]


class Viewer(NamedTuple):
    name: str
    counts_bank: bool  # at a position's start, which shows what the others hold between them


def hide_from(viewer: Viewer, table: BaseGame, position: Mapping[str, Any]) -> None:
    """On a position's fresh table, turn over the cards that one player cannot know.

    Whoever it is `seen_by` knows all that it names. The others know their own cards, and those that it names of a
    player who also has a "?", since the table saw those come in.
    """
    owner = position.get("seen_by")
    in_the_open = set(with_unknown_cards(position)) - {owner}
    for player in table.players:
        if viewer.name not in (owner, player.name) and player.name not in in_the_open:
            sizes = player.hand_size, player.stash_size, player.card_count
            player.unknown_hand, player.unknown_stash, player.unknown_cards = sizes
            pass_cards(dict(player.cards), player.cards, table.deck)
            player.hand, player.stash = dict.fromkeys(RESOURCES, 0), dict.fromkeys(RESOURCES, 0)
            if not viewer.counts_bank and player.hand_size + player.stash_size:
                table.bank = dict.fromkeys(RESOURCES, 0)


def _give_awards(table: BaseGame, typed: Mapping[str, Any]) -> dict[str, str | bool]:
    """Hand out the awards, and give each holder's name. TOML has no None, so False stands for nobody."""
    for player in table.players:
        player.longest = longest_trail(player)
    if not table.goal:
        return {}
    for award in MINIMUM:
        table.awards[award] = _holder(table, award, as_builtin(typed.get(award)))
    return {award: holder.name if holder else False for award, holder in table.awards.items()}


def _holder(table: BaseGame, award: str, named: object) -> PlayerState | None:
    """Who holds an award. The position must name them, or say false, unless there is only one possibility."""
    allowed: list[PlayerState | None] = list(leaders(award, table.players))
    # Only a cut road can leave tied leaders with no holder.
    if not allowed or (len(allowed) > 1 and award == "longest_road"):
        allowed.append(None)
    if named is None and len(allowed) == 1:
        return allowed[0]
    is_nobody = isinstance(named, str | int | None) and not named
    holder = None if is_nobody else table.named[read_player(named, list(table.named))]
    if named is None or holder not in allowed:
        choices = " or ".join(player.name if player else "false, for nobody" for player in allowed)
        raise RuleError(f"in this position {award} must be given as {choices} (rule B9)")
    return holder


def _lay_players(table: BaseGame, typed: object) -> dict[str, Any]:
    """Lay out each player's part of the position, and give those parts in their plain form, in seat order."""
    parts: dict[str, Any] = {}
    for typed_name, part in _read_dict("the position's players", typed).items():
        name = read_player(typed_name, list(table.named))
        if name in parts and parts[name] is not part:
            raise ReadError(f"the position has {typed_name} twice; keep one")
        parts[name] = part
    plain = {}
    for player in table.players:
        with prefix_errors(f"in the position of {player.name}: "):
            plain[player.name] = _lay_player(table, player, parts.get(player.name, {}))
    return plain


def _lay_player(table: BaseGame, player: PlayerState, typed: object) -> dict[str, Any]:
    variant = VARIANTS[table.variant]
    part = _read_dict("a player's position", typed, [*_PIECES, "hand", *variant.position_keys])
    plain = _lay_pieces_and_resources(table, player, part) | _deal_development_cards(table, player, part)
    _check_supply(table)
    return {key: value for key, value in plain.items() if value} | variant.place_racer(table, player, part)


def _lay_pieces_and_resources(table: BaseGame, player: PlayerState, part: Mapping[str, Any]) -> dict[str, Any]:
    given = {key: part[key] for key in _PIECES if key in part}
    piles = {key: _read_pile(part, key) for key in ("hand", "stash")}
    if piles["stash"][UNKNOWN] and not table.rules.stash:
        raise no_stash_error()
    given |= {key: cards.with_unknown(0) for key, cards in piles.items()}
    racer = Racer(table.board, rules=table.rules, taken=player.taken, **given)  # reads and checks them
    plain: dict[str, Any] = {key: list(getattr(racer, key)) for key in _PIECES}
    for key, piece in _PIECES.items():
        for place in plain[key]:
            table.place(player, piece, place)
    pass_cards(racer.hand, table.bank, player.hand)
    pass_cards(racer.stash, table.bank, player.stash)
    return plain | {key: dict(cards) for key, cards in piles.items()}


def _read_pile(part: Mapping[str, Any], key: str) -> Cards:
    return Cards() if part.get(key) is None else Cards.read(f"the {key}", part[key], may_be_unknown=True)


def _read_held_cards(entry: object) -> list[str]:
    """One development card, or some unknown ones, as in "2 ?"."""
    if isinstance(entry, str) and (found := re.fullmatch(r"(\d\d?)\s*(\D+)", entry.strip())) and is_unknown(found[2]):
        return [UNKNOWN] * int(found[1])
    return [UNKNOWN if is_unknown(entry) else read_card(entry)]


def _deal_development_cards(table: BaseGame, player: PlayerState, part: Mapping[str, Any]) -> dict[str, list[str]]:
    listed = [card for entry in as_list("cards", part.get("cards", ())) for card in _read_held_cards(entry)]
    held = [card for card in listed if card != UNKNOWN]
    played = [read_card(card) for card in as_list("played", part.get("played", ()))]
    if "point" in played:
        raise RuleError("a point card is never played; list it under cards (rule B10)")
    for card in held + played:
        table.deck[card] -= 1
    for card in held:
        player.cards[card] += 1
    player.knights = played.count("knight")
    return {"cards": listed, "played": played}


def _lay_unknown_cards(table: BaseGame, parts: Mapping[str, Any]) -> None:
    """They come from what all the named cards have left in the bank and the deck."""
    counts = {(name, key): Counter(part.get(key, ()))[UNKNOWN] for name, part in parts.items() for key in _PILES}
    _check_unknown({pile: count for pile, count in counts.items() if pile[1] == "cards"}, table.deck, "development")
    resources = {pile: count for pile, count in counts.items() if pile[1] != "cards"}
    _check_unknown(resources, table.bank, "resource")
    for name, player in table.named.items():
        player.unknown_hand, player.unknown_stash, player.unknown_cards = (counts[name, key] for key in _PILES)
    if any(resources.values()):
        table.bank = dict.fromkeys(RESOURCES, 0)


def _check_unknown(counts: Mapping[tuple[str, str], int], left: Pile, kind: str) -> None:
    """Blames the largest pile of unknown cards."""
    if (excess := sum(counts.values()) - sum(left.values())) > 0:
        owner, pile = largest = max(counts, key=counts.__getitem__)
        supply = sum(DECK.values()) if pile == "cards" else ALL_RESOURCE_CARDS
        raise RuleError(
            f"in the position of {owner}: {pile} has {quote(counts[largest])} unknown, but the game has {supply} "
            f"{kind} cards, and the rest of the position leaves only {max(0, counts[largest] - excess)} (rule B2)"
        )


def _check_supply(table: BaseGame) -> None:
    for card, left in (table.bank | table.deck).items():
        if left < 0:
            supply = DECK.get(card, BANK)
            raise RuleError(
                f"the players have {supply - left} {card} between them, but the game has only {supply} (rule B2)"
            )
