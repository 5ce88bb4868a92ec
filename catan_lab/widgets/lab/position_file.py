"""The position file: all that the lab's position holds, as TOML."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import Any

import tomli_w

from catan_lab._checks import as_list, check_bool, check_choice, check_int, refuse_unknown
from catan_lab.board.board import Board
from catan_lab.board.building import DECK
from catan_lab.board.places import Tiles, read_corner, read_side, read_tile
from catan_lab.board.race_graphs import RALLY_GRAPH, read_changes, write_changes
from catan_lab.board.racer import Racer
from catan_lab.board.resources import UNKNOWN, Cards, is_unknown
from catan_lab.board.rules import GRAPH_KINDS, OPTIONS, read_options, write_options
from catan_lab.engine import table as awards
from catan_lab.engine.moves import read_card
from catan_lab.errors import ReadError, quote
from catan_lab.game.game import NAMES
from catan_lab.game.loading import read_typed_toml
from catan_lab.game.saving import respelled
from catan_lab.races import races
from catan_lab.widgets.lab.position import MOST_PINS, NOBODY, PIECE_FIELDS, Position, Seat, TrackEdits

FORMAT = 2  # which added [routes], [closed] and other_tiles; a file without them is written as format 1
FORMAT_KEY = "position_format"
_RACER_KEYS = (*PIECE_FIELDS, "taken", "hand", "stash", "players", "seat")
_TABLE_KEYS = ("variant", "me", "turn", "rolled", "robber", *awards.MINIMUM)
_SEAT_KEYS = tuple(field.name for field in fields(Seat))
_KEYS = (FORMAT_KEY, "board", "racer", "rules", "table", "routes", "closed", *NAMES)


def _changed(value: object, usual: object, keys: tuple[str, ...]) -> dict[str, Any]:
    """The attributes that differ from the usual ones, as TOML can hold them."""
    found = {key: getattr(value, key) for key in keys if getattr(value, key) != getattr(usual, key)}
    if "other_tiles" in found:
        found["other_tiles"] = dict(found["other_tiles"])
    return {key: str(part) if isinstance(part, Cards) else part for key, part in found.items()}


def write_position(position: Position) -> str:
    """The text of the file."""
    racer = position.racer
    rules = racer.rules.replace(**_fixed_graphs(racer))
    tables = {
        "racer": _changed(racer, Racer(racer.board), _RACER_KEYS),
        "rules": write_options(rules, racer.board),
        "table": _changed(position, Position(racer), _TABLE_KEYS),
        "routes": _routes_table(position),
        "closed": _closed_table(position),
    }
    tables |= {name: _changed(seat, Seat(), _SEAT_KEYS) for name, seat in zip(NAMES, position.seats, strict=True)}
    needs_format_2 = tables["routes"] or tables["closed"] or any(seat.other_tiles for seat in position.seats)
    keys = {FORMAT_KEY: FORMAT if needs_format_2 else 1, "board": str(racer.board)}
    return tomli_w.dumps(keys | {name: table for name, table in tables.items() if table}, multiline_strings=True)


def _routes_table(position: Position) -> dict[str, Any]:
    table = {"drawn": " ".join(position.route), "pins": [" ".join(pin) for pin in position.pins]}
    return {key: value for key, value in table.items() if value}


def _closed_table(position: Position) -> dict[str, Any]:
    edits, racer = position.edits, position.racer
    if edits != position.kept_edits:
        return {}
    reopened = write_changes(RALLY_GRAPH, edits.steps, RALLY_GRAPH.usual_edges(racer.board, racer.rules))
    return {"tiles": sorted(edits.closed), "reopened": reopened}


def _fixed_graphs(racer: Racer) -> dict[str, Any]:
    """A function of the board cannot be stored, but its graph for this board can."""
    return {kind.option: kind.fixed_on(racer.board, racer.rules) for kind in GRAPH_KINDS}


def read_position(text: str) -> Position:
    """The position in the text of a file."""
    keys = read_typed_toml(text, "position file", _KEYS)
    if (version := check_int(FORMAT_KEY, keys.get(FORMAT_KEY), 1)) > FORMAT:
        raise ReadError(f"this position file has format {version}, which is newer than this kit; upgrade Catan Lab")
    refuse_unknown("a part of a position file", list(keys), _KEYS)
    if "board" not in keys:
        raise ReadError("the position file has no board")
    board = Board.parse(keys["board"], custom=True)
    rules = read_options(_table(keys, "rules", tuple(OPTIONS)), board)
    racer = Racer(board, rules=rules, **_table(keys, "racer", _RACER_KEYS))
    position = Position(racer)
    position = replace(position, **_read_table(_table(keys, "table", _TABLE_KEYS), position.names))
    for name in NAMES:
        parts = _read_seat(_table(keys, name, _SEAT_KEYS))
        if name == position.me and (misplaced := set(parts) & set(_RACER_KEYS)):
            raise ReadError(f"you are {name}, so your {min(misplaced)} go under [racer], not under [{name}]")
        for place in (place for part in PIECE_FIELDS for place in parts.get(part, ())):
            if owner := position.owner_of(place):
                raise ReadError(f"both {owner} and {name} have a piece on {place}; keep one")
        position = position.with_seat(name, **parts)
    routes = _table(keys, "routes", ("drawn", "pins"))
    pins = tuple(filter(None, map(_read_route, as_list("pins", routes.get("pins", ())))))
    check_int("the number of pins", len(pins), 0, MOST_PINS)
    edits = _read_edits(_table(keys, "closed", ("tiles", "reopened")), racer)
    return replace(position, route=_read_route(routes.get("drawn", "")), pins=pins, kept_edits=edits)


def _read_route(text: object) -> Tiles:
    if not isinstance(text, str):
        raise ReadError(f'a route must be one text, such as "S2 A2 B2", not {quote(text)}')
    return tuple(map(read_tile, text.split()))


def _read_edits(given: Mapping[str, Any], racer: Racer) -> TrackEdits | None:
    if not given:
        return None
    steps = read_changes(RALLY_GRAPH, given.get("reopened", ""), RALLY_GRAPH.usual_edges(racer.board, racer.rules))
    return TrackEdits(frozenset(steps), frozenset(map(read_tile, as_list("tiles", given.get("tiles", ())))))


def _table(keys: Mapping[str, Any], name: str, known: tuple[str, ...]) -> dict[str, Any]:
    given = keys.get(name, {})
    if not isinstance(given, dict):
        raise ReadError(f"{name} must be a table, under a line [{name}], not {quote(given)}")
    table = respelled(given, known)
    refuse_unknown(f"a part of [{name}]", list(table), known)
    return table


def _read_table(given: Mapping[str, Any], names: tuple[str, ...]) -> dict[str, Any]:
    choices = {"variant": tuple(races()), "me": names, "turn": names}
    choices |= dict.fromkeys(awards.MINIMUM, (*NAMES, NOBODY))
    read: dict[str, Any] = {}
    for key, value in given.items():
        if key in choices:
            read[key] = check_choice(key, value.strip().lower() if isinstance(value, str) else value, choices[key])
        else:
            read[key] = read_tile(value) if key == "robber" else check_bool(key, value)
    return read


def _read_seat(given: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _read_seat_part(key, value) for key, value in given.items()}


def _read_seat_part(key: str, value: Any) -> object:
    match key:
        case "settlements" | "cities":
            return tuple(sorted(map(read_corner, as_list(key, value))))
        case "roads":
            return tuple(sorted(map(read_side, as_list(key, value))))
        case "hand" | "stash":
            return Cards.read(f"the {key}", value, may_be_unknown=True)
        case "cards":
            return tuple(UNKNOWN if is_unknown(card) else read_card(card) for card in as_list(key, value))
        case "tile":
            return read_tile(value)
        case "other_tiles":
            tiles = _table({key: value}, key, tuple(races()))
            return tuple(sorted((race, read_tile(tile)) for race, tile in tiles.items()))
        case "knights":
            return check_int(key, value, 0, DECK["knight"])
    return check_int(key, value, 0)
