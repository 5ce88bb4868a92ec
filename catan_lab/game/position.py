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
from catan_lab.races import VARIANTS
from catan_lab.rules.racer import Racer
from catan_lab.rules.supply import BANK, DECK

_PIECES = {"roads": "road", "settlements": "settle", "cities": "city"}


def _keys(what: str, given: object, known: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ReadError(f"{what} must be a table of names and values, not {quote(given)}")
    if known:
        refuse_unknown(f"a part of {what}", list(given), known)
    return dict(given)


def lay_out(table: BaseGame, position: object) -> dict[str, Any]:
    """Set up a fresh table, and give the position in its plain form."""
    typed = _keys("the position", position, ["turn", "rolled", "robber", "players", *awards.LEAST])
    names = list(table.named)
    players: dict[str, Any] = {}
    for name, own in _keys("the position's players", typed.get("players", {})).items():
        if players.setdefault(read_player(name, names), own) is not own:
            raise ReadError(f"the position has {name} twice; keep one")
    for seat in table.players:
        try:
            players[seat.name] = _lay_seat(table, seat, players.get(seat.name, {}))
        except CatanError as error:
            raise type(error)(f"in the position of {seat.name}: {error}") from None
    table.robber = read_tile(typed.get("robber", table.robber))
    if table.robber not in LAND:
        raise RuleError(f"the robber stands on land, not on {table.robber} (B5)")
    active, rolled = read_player(typed.get("turn", names[0]), names), check_bool("rolled", typed.get("rolled", False))
    plain: dict[str, Any] = {"turn": active, "rolled": rolled, "robber": table.robber}
    for seat in table.players:
        seat.longest = awards.longest_trail(seat)
    for award in awards.LEAST if table.goal else ():
        table.awards[award] = holder = _holder(table, award, typed.get(award))
        plain[award] = holder.name if holder else False
    table.due.clear()
    table.begin_turn(table.named[active])
    table.rolled = rolled
    return plain | {"players": {name: players[name] for name in names}}


def _holder(table: BaseGame, award: str, named: object) -> PlayerState | None:
    leaders = awards.leaders(award, table.players)
    # Only a cut road can leave tied leaders with no holder.
    allowed: list[PlayerState | None] = [
        *leaders,
        *[None] * (not leaders or (len(leaders) > 1 and award == "longest_road")),
    ]
    if named is None and len(allowed) == 1:
        return allowed[0]
    holder = table.named[read_player(named, list(table.named))] if named else None
    if named is None or holder not in allowed:
        choices = " or ".join(seat.name if seat else "false, for nobody" for seat in allowed)
        raise RuleError(f"in this position {award} must be given as {choices} (B9)")
    return holder


def _lay_seat(table: BaseGame, seat: PlayerState, typed: object) -> dict[str, Any]:
    variant = VARIANTS[table.variant]
    own = _keys("a player's position", typed, [*_PIECES, "hand", *variant.position_keys])
    given = {key: own[key] for key in (*_PIECES, "hand", "stash") if key in own}
    racer = Racer(table.board, rules=table.rules, taken=seat.taken, **given)
    plain: dict[str, Any] = {key: list(getattr(racer, key)) for key in _PIECES}
    for key, piece in _PIECES.items():
        for place in plain[key]:
            table.place(seat, piece, place)
    for key, pile in (("hand", seat.hand), ("stash", seat.stash)):
        plain[key] = dict(getattr(racer, key))
        pass_cards(plain[key], table.bank, pile)
    for key in ("cards", "played"):
        plain[key] = list(map(read_card, as_list(key, own.get(key, ()))))
        for card in plain[key]:
            table.deck[card] -= 1
            seat.cards[card] += key == "cards"
    seat.knights = plain["played"].count("knight")
    if "point" in plain["played"]:
        raise RuleError("a point card is never played; list it under cards (B10)")
    for name, left in (table.bank | table.deck).items():
        if left < 0:
            most = DECK.get(name, BANK)
            raise RuleError(f"the players have {most - left} {name} between them, but the game has only {most} (B2)")
    return {key: value for key, value in plain.items() if value} | variant.place_racer(table, seat, own)
