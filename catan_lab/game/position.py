"""A mid-game position: read from a dict or a game file's `[position]`, and laid out on a table."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from catan_lab._checks import as_builtin, as_list, check_bool, prefix_errors, refuse_unknown
from catan_lab.board.building import ALL_RESOURCE_CARDS, BANK, DECK, PLURAL
from catan_lab.board.places import LAND, read_tile
from catan_lab.board.racer import Racer, no_stash_error
from catan_lab.board.resources import UNKNOWN, Cards, is_unknown
from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.table import MINIMUM, Pile, PlayerState, leaders, longest_trail, pass_cards
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.game.notation import read_card, read_player
from catan_lab.races import VARIANTS

_PIECES = {plural: piece for piece, plural in PLURAL.items()}
_PILES = ("hand", "stash", "cards")  # the keys that may have unknown cards

# Where unknown cards were typed: in a player's pile of the position, or in the move with that index.
Slot = tuple[str, str] | int
Filling = dict[Slot, Mapping[str, int]]  # a guess for the cards of each


def _read_dict(what: str, given: object, known: list[str] | None = None) -> dict[str, Any]:
    if not isinstance(given, Mapping):
        raise ReadError(f"{what} must be a table of names and values, not {quote(given)}")
    if known:
        refuse_unknown(f"a part of {what}", list(given), known)
    return dict(given)


def lay_out(table: BaseGame, position: object, filling: Filling) -> dict[str, Any]:
    """Set up a fresh table, and give the position in its plain form.

    Unknown cards are laid out as the `filling` has them. Where it has no guess yet, one is put in.
    """
    typed = _read_dict("the position", position, ["turn", "rolled", "robber", "players", *MINIMUM])
    players = _lay_players(table, typed.get("players", {}))
    _lay_unknown_cards(table, players, filling)
    table.robber = read_tile(typed.get("robber", table.robber))
    if table.robber not in LAND:
        raise RuleError(f"the robber stands on land, not on {table.robber} (rule B5)")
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
    return any(UNKNOWN in part.get(key, ()) for part in parts for key in _PILES)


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


def _lay_unknown_cards(table: BaseGame, parts: Mapping[str, Any], filling: Filling) -> None:
    """They come from what all the named cards have left in the bank and the deck."""
    for player in table.players:
        for key in _PILES:
            count = Counter(parts[player.name].get(key, ()))[UNKNOWN]
            if not count:
                continue
            source = table.deck if key == "cards" else table.bank
            if count > (left := sum(source.values())):
                raise _too_many_unknown(parts, player.name, key, left)
            if (player.name, key) not in filling:
                guess = _take(source, count, harmless_card) if key == "cards" else evenly_from(source, count)
                filling[player.name, key] = guess
            pass_cards(filling[player.name, key], source, getattr(player, key))


def _too_many_unknown(parts: Mapping[str, Any], name: str, key: str, left: int) -> RuleError:
    """Blames the largest pile of unknown cards, which need not be the one at which the supply ran out."""
    keys = ["cards"] if key == "cards" else ["hand", "stash"]
    counts = {(owner, pile): Counter(part.get(pile, ()))[UNKNOWN] for owner, part in parts.items() for pile in keys}
    in_order = list(counts)
    for_all = left + sum(counts[earlier] for earlier in in_order[: in_order.index((name, key))])
    owner, pile = largest = max(counts, key=counts.__getitem__)
    for_largest = max(0, for_all - (sum(counts.values()) - counts[largest]))
    supply = f"{sum(DECK.values())} development" if key == "cards" else f"{ALL_RESOURCE_CARDS} resource"
    return RuleError(
        f"in the position of {owner}: {pile} has {quote(counts[largest])} unknown, but the game has {supply} cards, "
        f"and the rest of the position leaves only {for_largest} (rule B2)"
    )


def evenly_from(pile: Mapping[str, int], count: int) -> Counter[str]:
    """So many cards of a pile, or all that it has. Each is of the kind that has most left."""
    return _take(pile, count, lambda left: max(left, key=left.__getitem__))


def harmless_card(deck: Pile) -> str:
    """A guess for a development card that wins no game: a point card only if there is no other."""
    return max(deck, key=lambda card: (deck[card] > 0, card != "point", deck[card]))


def _take(pile: Mapping[str, int], count: int, choose: Callable[[Pile], str]) -> Counter[str]:
    """So many cards of a pile, each chosen from what is then left. The pile itself stays as it is."""
    left, taken = dict(pile), Counter[str]()
    for _ in range(min(count, sum(left.values()))):
        pass_cards({choose(left): 1}, left, taken)
    return taken


def _check_supply(table: BaseGame) -> None:
    for card, left in (table.bank | table.deck).items():
        if left < 0:
            supply = DECK.get(card, BANK)
            raise RuleError(
                f"the players have {supply - left} {card} between them, but the game has only {supply} (rule B2)"
            )
