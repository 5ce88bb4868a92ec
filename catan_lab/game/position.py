"""A mid-game position: read from a dict or a game file's `[position]`, and laid out on a table."""

from collections.abc import Mapping
from typing import Any

from catan_lab.checks import as_list, check_bool, refuse_unknown
from catan_lab.engine import awards
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.phrases import read_card
from catan_lab.engine.player_state import PlayerState, pass_cards
from catan_lab.errors import CatanError, ReadError, RuleError, quote
from catan_lab.game.notation import read_player
from catan_lab.island.places import LAND, read_tile
from catan_lab.island.resources import UNKNOWN
from catan_lab.races import VARIANTS
from catan_lab.rules.racer import Racer
from catan_lab.rules.supply import BANK, DECK

_PIECES = {"roads": "road", "settlements": "settle", "cities": "city"}


def _read_dict(what: str, given: object, known: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ReadError(f"{what} must be a table of names and values, not {quote(given)}")
    if known:
        refuse_unknown(f"a part of {what}", list(given), known)
    return dict(given)


def lay_out(table: BaseGame, position: object) -> dict[str, Any]:
    """Set up a fresh table, and give the position in its plain form."""
    typed = _read_dict("the position", position, ["turn", "rolled", "robber", "players", *awards.MINIMUM])
    players = _lay_players(table, typed.get("players", {}))
    table.robber = read_tile(typed.get("robber", table.robber))
    if table.robber not in LAND:
        raise RuleError(f"the robber stands on land, not on {table.robber} (B5)")
    active = read_player(typed.get("turn", table.players[0].name), list(table.named))
    rolled = check_bool("rolled", typed.get("rolled", False))
    holders = _give_awards(table, typed)
    table.due.clear()
    table.begin_turn(table.named[active])
    table.rolled = rolled
    return {"turn": active, "rolled": rolled, "robber": table.robber, **holders, "players": players}


def has_unknown_start(position: Mapping[str, Any] | None) -> bool:
    """Whether a position in its plain form has any card typed as "?"."""
    parts = position["players"].values() if position else ()
    return any(UNKNOWN in part.get(key, ()) for part in parts for key in ("hand", "stash", "cards"))


def _give_awards(table: BaseGame, typed: Mapping[str, Any]) -> dict[str, str | bool]:
    """Hand out the awards, and give each holder's name. TOML has no None, so False stands for nobody."""
    for player in table.players:
        player.longest = awards.longest_trail(player)
    if not table.goal:
        return {}
    for award in awards.MINIMUM:
        table.awards[award] = _holder(table, award, typed.get(award))
    return {award: holder.name if holder else False for award, holder in table.awards.items()}


def _holder(table: BaseGame, award: str, named: object) -> PlayerState | None:
    """Who holds an award. The position must name them, or say false, unless there is only one possibility."""
    leaders = awards.leaders(award, table.players)
    allowed: list[PlayerState | None] = list(leaders)
    # Only a cut road can leave tied leaders with no holder.
    if not leaders or (len(leaders) > 1 and award == "longest_road"):
        allowed.append(None)
    if named is None and len(allowed) == 1:
        return allowed[0]
    holder = table.named[read_player(named, list(table.named))] if named else None
    if named is None or holder not in allowed:
        choices = " or ".join(player.name if player else "false, for nobody" for player in allowed)
        raise RuleError(f"in this position {award} must be given as {choices} (B9)")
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
        try:
            plain[player.name] = _lay_player(table, player, parts.get(player.name, {}))
        except CatanError as error:
            raise type(error)(f"in the position of {player.name}: {error}") from None
    return plain


def _lay_player(table: BaseGame, player: PlayerState, typed: object) -> dict[str, Any]:
    variant = VARIANTS[table.variant]
    part = _read_dict("a player's position", typed, [*_PIECES, "hand", *variant.position_keys])
    plain = _lay_pieces_and_resources(table, player, part) | _deal_development_cards(table, player, part)
    _check_supply(table)
    return {key: value for key, value in plain.items() if value} | variant.place_racer(table, player, part)


def _lay_pieces_and_resources(table: BaseGame, player: PlayerState, part: Mapping[str, Any]) -> dict[str, Any]:
    given = {key: part[key] for key in (*_PIECES, "hand", "stash") if key in part}
    racer = Racer(table.board, rules=table.rules, taken=player.taken, **given)  # reads and checks them
    plain: dict[str, Any] = {key: list(getattr(racer, key)) for key in _PIECES}
    for key, piece in _PIECES.items():
        for place in plain[key]:
            table.place(player, piece, place)
    pass_cards(racer.hand, table.bank, player.hand)
    pass_cards(racer.stash, table.bank, player.stash)
    return plain | {"hand": dict(racer.hand), "stash": dict(racer.stash)}


def _deal_development_cards(table: BaseGame, player: PlayerState, part: Mapping[str, Any]) -> dict[str, list[str]]:
    held = [read_card(card) for card in as_list("cards", part.get("cards", ()))]
    played = [read_card(card) for card in as_list("played", part.get("played", ()))]
    if "point" in played:
        raise RuleError("a point card is never played; list it under cards (B10)")
    for card in held + played:
        table.deck[card] -= 1
    for card in held:
        player.cards[card] += 1
    player.knights = played.count("knight")
    return {"cards": held, "played": played}


def _check_supply(table: BaseGame) -> None:
    for card, left in (table.bank | table.deck).items():
        if left < 0:
            supply = DECK.get(card, BANK)
            raise RuleError(
                f"the players have {supply - left} {card} between them, but the game has only {supply} (B2)"
            )
