"""The position that the lab's views share, and its file, in TOML.

It is a racer with its routes, and in mid-race the other players too.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, NamedTuple

import tomli_w

from catan_lab._checks import as_list, check_bool, check_choice, check_int, prefix_errors, refuse_unknown
from catan_lab.board.board import Board
from catan_lab.board.building import DECK
from catan_lab.board.graphs import Edge, GraphKind, race_graph, tiles_of
from catan_lab.board.places import LAND, Tiles, read_corner, read_side, read_tile
from catan_lab.board.race_graphs import RALLY_GRAPH, read_changes, write_changes
from catan_lab.board.racer import Racer, colour_names
from catan_lab.board.resources import EMPTY_CARDS, UNKNOWN, Cards, is_unknown
from catan_lab.board.rules import GRAPH_KINDS, OPTIONS, read_options, write_options
from catan_lab.engine import table as awards
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.game.game import NAMES, Game
from catan_lab.game.loading import read_typed_toml, respelled
from catan_lab.game.notation import read_card, read_names, read_player
from catan_lab.game.position import with_unknown_cards
from catan_lab.races import Race, race_named, races
from catan_lab.races.regatta.race import REGATTA
from catan_lab.races.regatta.ring import ring_of
from catan_lab.races.tolls import Toll, place_after, read_tolls_paid

FIELD_OF_PIECE = {"settle": "settlements", "city": "cities", "road": "roads"}
PIECE_FIELDS = tuple(FIELD_OF_PIECE.values())
_RACERS_PARTS = (*PIECE_FIELDS, "hand", "stash")
NOBODY = "nobody"
MOST_PINS = 3

# The file
_FORMAT = 2  # which added [routes], [closed], seating and other_tiles; a file without them is written as format 1
_FORMAT_KEY = "position_format"
_RACER_KEYS = (*PIECE_FIELDS, "taken", "hand", "stash", "players", "seat")
_TABLE_KEYS = ("seating", "variant", "me", "turn", "rolled", "robber", *awards.MINIMUM)
_KEYS = (_FORMAT_KEY, "board", "racer", "rules", "table", "routes", "closed", *NAMES)


class TrackEdits(NamedTuple):
    """The Rally's graph with its closed tiles kept apart, so that closing a tile forgets no price and no tunnel."""

    steps: frozenset[Edge]  # those of closed tiles too
    closed: frozenset[str]

    @property
    def open_steps(self) -> set[Edge]:
        return {step for step in self.steps if self.closed.isdisjoint((step.here, step.there))}

    @classmethod
    def inferred(cls, racer: Racer) -> TrackEdits:
        """From the graph alone. A closed tile has its usual steps, at the price that the other ways in share."""
        edges, usual = RALLY_GRAPH.edges_on(racer.board, racer.rules), RALLY_GRAPH.usual_edges(racer.board, racer.rules)
        open_tiles = tiles_of(edges)
        # A sea tile whose whole coast is closed is only cut off.
        reachable = {*LAND, *(step.here for step in usual if step.there in open_tiles)}
        closed = frozenset(reachable.difference(open_tiles))
        steps, usual_ends = set(edges), {(step.here, step.there) for step in usual}
        for step in usual:
            if step.here not in open_tiles or step.there not in open_tiles:
                ways_in = [edge for edge in edges if edge.there == step.there and (edge.here, edge.there) in usual_ends]
                shared = {edge._replace(here=step.here) for edge in ways_in}
                steps.add(shared.pop() if len(shared) == 1 else step)
        return cls(frozenset(steps), closed)

    def moved_to(self, board: Board, racer: Racer) -> TrackEdits:
        """From the racer's board to another. The steps onto a repainted tile take its new price."""
        before, after = (set(RALLY_GRAPH.usual_edges(one, racer.rules)) for one in (racer.board, board))
        repriced = {(step.here, step.there): step for step in after - before}
        return self._replace(steps=frozenset(repriced.get((step.here, step.there), step) for step in self.steps))


@dataclass(frozen=True)
class Seat:
    """One player. The pieces, the hand and the stash of the user's own seat are the racer's, and not kept here."""

    settlements: tuple[str, ...] = ()
    cities: tuple[str, ...] = ()
    roads: tuple[str, ...] = ()
    hand: Cards = EMPTY_CARDS
    stash: Cards = EMPTY_CARDS
    cards: tuple[str, ...] = ()  # development cards
    knights: int = 0  # played
    tile: str = ""  # where the car stands, or where the ship started
    other_tiles: tuple[tuple[str, str], ...] = ()  # each other race's name, with the player's tile in it
    tolls: int = 0

    @property
    def places(self) -> tuple[str, ...]:
        return self.settlements + self.cities + self.roads


@dataclass(frozen=True)
class Position:
    """The rivals' pieces are also among the racer's `taken`. Any other place there has no owner yet."""

    racer: Racer
    seats: tuple[Seat, ...] = (Seat(),) * len(NAMES)
    seating: tuple[str, ...] = NAMES  # the name at each seat, the empty one of three players included
    variant: str = next(iter(races()))
    me: str = NAMES[0]
    turn: str = NAMES[0]
    rolled: bool = False
    robber: str = ""  # empty for the desert
    # Each award's holder matters only in a tie. It is empty where that was not said.
    longest_road: str = ""
    largest_army: str = ""
    route: Tiles = ()  # as far as it is drawn; it counts from the car's tile on
    pins: tuple[Tiles, ...] = ()
    kept_edits: TrackEdits | None = None  # only if the graph alone does not tell them

    @property
    def race(self) -> Race:
        return race_named(self.variant)

    @property
    def names(self) -> tuple[str, ...]:
        return self.seating[: self.racer.players]

    def colour_of(self, name: str) -> str:
        return colour_names(self.seating)[self.seating.index(name)]

    def seat(self, name: str) -> Seat:
        seat = self.seats[self.seating.index(name)]
        if name != self.me:
            return seat
        return replace(seat, **{part: getattr(self.racer, part) for part in _RACERS_PARTS})

    def with_race(self, variant: str) -> Position:
        """Each player's tile in the race before is put by, since a car's tile is no place for a ship."""
        seats = []
        for seat in self.seats:
            tiles = dict(seat.other_tiles) | {self.variant: seat.tile}
            others = sorted((race, tile) for race, tile in tiles.items() if tile and race != variant)
            seats.append(replace(seat, tile=tiles.get(variant, ""), other_tiles=tuple(others)))
        return replace(self, variant=variant, seats=tuple(seats))

    def my_tile(self, race: Race) -> str:
        """Where the user's car stands, or the ship started. It is empty until the piece is placed."""
        return self.with_race(race.name).seat(self.me).tile

    def with_my_tile(self, race: Race, tile: str) -> Position:
        return self.with_race(race.name).with_seat(self.me, tile=tile).with_race(self.variant)

    def with_graph(self, kind: GraphKind, edges: Collection[Edge]) -> Position:
        board, rules = self.racer.board, self.racer.rules
        is_usual = set(edges) == set(kind.usual_edges(board, rules))
        graph = None if is_usual else race_graph(edges, kind.describe_tiles(board))
        return self.with_racer(rules=rules.replace(**{kind.option: graph}))

    @property
    def edits(self) -> TrackEdits:
        """The kept ones count only while they give the racer's graph, which may have been replaced since."""
        kept, racer = self.kept_edits, self.racer
        if kept and kept.open_steps == set(RALLY_GRAPH.edges_on(racer.board, racer.rules)):
            return kept
        return TrackEdits.inferred(racer)

    def with_edits(self, edits: TrackEdits) -> Position:
        changed = self.with_graph(RALLY_GRAPH, edits.open_steps)
        return replace(changed, kept_edits=None if edits == TrackEdits.inferred(changed.racer) else edits)

    def owner_of(self, place: str) -> str | None:
        return next((name for name in self.seating if place in self.seat(name).places), None)

    def with_racer(self, **changes: Any) -> Position:
        """A rival's piece goes when its place is no longer taken."""
        racer = self.racer.replace(**changes)
        seats = tuple(replace(seat, **_pieces_within(seat, racer.taken)) for seat in self.seats)
        edits = self.kept_edits.moved_to(racer.board, self.racer) if self.kept_edits else None
        changed = replace(self, racer=racer, seats=seats, kept_edits=edits)
        for name in (self.me, self.turn):
            if name not in changed.names:
                raise RuleError(f"with {racer.players} players there is no {name}; first choose another, under players")
        return changed

    def with_seat(self, name: str, **changes: Any) -> Position:
        index = self.seating.index(name)
        own = {part: changes.pop(part) for part in _RACERS_PARTS if name == self.me and part in changes}
        old, new = self.seats[index], replace(self.seats[index], **changes)
        # As a racer of its own, the seat has its pieces checked.
        Racer(self.racer.board, **{part: getattr(new, part) for part in PIECE_FIELDS})
        taken = {*self.racer.taken, *new.places} - (set(old.places) - set(new.places))
        seats = (*self.seats[:index], new, *self.seats[index + 1 :])
        return replace(self, seats=seats).with_racer(taken=taken, **own)

    def ship_course(self, name: str) -> Sequence[Toll]:
        """Every toll of the player's Regatta, or none until the ship has a start on the ring."""
        start = self.with_race(REGATTA.name).seat(name).tile
        return ring_of(self.racer.board, self.racer.rules).race_from.get(start, ())

    def ship_place(self, name: str) -> tuple[str, int]:
        """The tile and the lap of a player's ship. Without a course it is at its start."""
        seat, course = self.seat(name), self.ship_course(name)
        return place_after(course, min(seat.tolls, len(course) - 1)) if course else (seat.tile, 1)

    def with_ship(self, name: str, at: object, lap: object, tolls: int = 0) -> Position:
        if not (course := self.ship_course(name)):
            raise RuleError(f"a ship's laps count from its start, so first give {name}'s ship a start on the ring")
        return self.with_seat(name, tolls=read_tolls_paid(course, "tolls", tolls, at, lap))

    def with_turn(self, **changes: Any) -> Position:
        """Changes `turn` or `rolled`, and the racer's seat with them."""
        changed = replace(self, **changes).with_racer()  # which checks that the names are at the table
        turns_ahead = (self.seating.index(changed.me) - self.seating.index(changed.turn)) % self.racer.players
        return changed.with_racer(seat=turns_ahead if changed.rolled else turns_ahead + 1)

    def seated(self, seat: int, players: int) -> Position:
        """Changes the racer's seat, and whose turn it is with that."""
        changed = replace(self, turn=self.me).with_racer(seat=seat, players=players)
        return replace(changed, turn=changed.names[self.seating.index(self.me) - max(seat - 1, 0)], rolled=seat == 0)

    def played_as(self, name: str) -> Position:
        """The user's pieces change colour with that player's."""
        seats = list(self.seats)
        mine, theirs = self.seating.index(self.me), self.seating.index(name)
        seats[mine], seats[theirs] = seats[theirs], seats[mine]
        return replace(self, seats=tuple(seats), me=name).with_turn(turn=name if self.turn == self.me else self.turn)

    def game(self) -> Game:
        """A game that starts here."""
        if ownerless := [place for place in self.racer.taken if self.owner_of(place) not in self.names]:
            raise RuleError(f"the grey piece on {ownerless[0]} has no owner; choose a player, and click it")
        position: dict[str, Any] = {"turn": self.turn, "rolled": self.rolled}
        position["robber"] = self.robber or self.racer.board.desert
        position["players"] = {name: self._part_of(name) for name in self.names}
        if with_unknown_cards(position):
            position["seen_by"] = self.me
        for award in awards.MINIMUM:
            if holder := getattr(self, award):
                position[award] = False if holder == NOBODY else holder
        return Game(self.variant, board=self.racer.board, rules=self.racer.rules, players=self.names, position=position)

    def _part_of(self, name: str) -> Mapping[str, Any]:
        """One player, in the words of a game file's position. The race takes those keys that it knows."""
        seat, race = self.seat(name), self.race
        if not seat.tile:
            raise RuleError(f"{name}'s {race.piece} is not on the map yet; choose {name}, and place it")
        part = {key: getattr(seat, key) for key in (*PIECE_FIELDS, "hand")}
        offered: dict[str, Any] = {"stash": seat.stash, "cards": seat.cards, "played": ["knight"] * seat.knights}
        offered |= {"start": seat.tile, "tolls": seat.tolls} if "start" in race.position_keys else {"at": seat.tile}
        return part | {key: offered[key] for key in race.position_keys if key in offered}


def seating_of(names: Sequence[str]) -> tuple[str, ...]:
    """A name for every seat. An empty one is called by the colour that is left."""
    return (*names, *(colour for colour in NAMES if colour not in colour_names(names)))


def _pieces_within(seat: Seat, places: tuple[str, ...]) -> dict[str, Any]:
    return {part: tuple(place for place in getattr(seat, part) if place in places) for part in PIECE_FIELDS}


_SEAT_KEYS = tuple(field.name for field in fields(Seat))


def _changed(value: object, usual: object, keys: tuple[str, ...]) -> dict[str, Any]:
    """The attributes that differ from the usual ones, as TOML can hold them."""
    found = {key: getattr(value, key) for key in keys if getattr(value, key) != getattr(usual, key)}
    if "other_tiles" in found:
        found["other_tiles"] = dict(found["other_tiles"])
    return {key: str(part) if isinstance(part, Cards) else part for key, part in found.items()}


def write_position(position: Position) -> str:
    """The text of the file."""
    racer, first = position.racer, position.seating[0]
    # A function of the board cannot be stored, but its graph for this board can.
    rules = racer.rules.replace(**{kind.option: kind.fixed_on(racer.board, racer.rules) for kind in GRAPH_KINDS})
    routes = {"drawn": " ".join(position.route), "pins": [" ".join(pin) for pin in position.pins]}
    tables = {
        "racer": _changed(racer, Racer(racer.board), _RACER_KEYS),
        "rules": write_options(rules, racer.board),
        "table": _changed(position, Position(racer, me=first, turn=first), _TABLE_KEYS),
        "routes": {key: value for key, value in routes.items() if value},
        "closed": _closed_table(position),
    }
    for name, seat in zip(position.seating, position.seats, strict=True):
        tables[position.colour_of(name)] = _changed(seat, Seat(), _SEAT_KEYS)
    has_other_tiles = any(seat.other_tiles for seat in position.seats)
    needs_format_2 = tables["routes"] or tables["closed"] or position.seating != NAMES or has_other_tiles
    keys = {_FORMAT_KEY: _FORMAT if needs_format_2 else 1, "board": str(racer.board)}
    return tomli_w.dumps(keys | {name: table for name, table in tables.items() if table}, multiline_strings=True)


def _closed_table(position: Position) -> dict[str, Any]:
    edits, racer = position.edits, position.racer
    if edits != position.kept_edits:
        return {}
    reopened = write_changes(RALLY_GRAPH, edits.steps, RALLY_GRAPH.usual_edges(racer.board, racer.rules))
    return {"tiles": sorted(edits.closed), "reopened": reopened}


def read_position(text: str) -> Position:
    """The position in the text of a file."""
    keys = read_typed_toml(text, "position file", _KEYS)
    if (version := check_int(_FORMAT_KEY, keys.get(_FORMAT_KEY), 1)) > _FORMAT:
        raise ReadError(f"this position file has format {version}, which is newer than this kit; upgrade Catan Lab")
    refuse_unknown("a part of a position file", list(keys), _KEYS)
    if "board" not in keys:
        raise ReadError("the position file has no board")
    board = Board.parse(keys["board"], custom=True)
    rules = read_options(_table(keys, "rules", tuple(OPTIONS)), board)
    racer = Racer(board, rules=rules, **_table(keys, "racer", _RACER_KEYS))
    position = _read_table(_table(keys, "table", _TABLE_KEYS), racer)
    for name in position.seating:
        colour = position.colour_of(name)
        typed = _table(keys, colour, (*_SEAT_KEYS, "at", "lap"))
        at, lap = typed.pop("at", None), typed.pop("lap", None)
        parts = {key: _read_seat_part(key, value, board) for key, value in typed.items()}
        if name == position.me and (misplaced := set(parts) & set(_RACER_KEYS)):
            raise ReadError(f"you are {name}, so your {min(misplaced)} go under [racer], not under [{colour}]")
        for place in (place for part in PIECE_FIELDS for place in parts.get(part, ())):
            if owner := position.owner_of(place):
                raise ReadError(f"both {owner} and {name} have a piece on {place}; keep one")
        position = position.with_seat(name, **parts)
        if at is not None or lap is not None:
            with prefix_errors(f"under [{colour}]: "):
                position = position.with_ship(name, at, lap, parts.get("tolls", 0))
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


def _read_table(given: Mapping[str, Any], racer: Racer) -> Position:
    seating = seating_of(read_names(given.get("seating", NAMES)))
    read: dict[str, Any] = {"seating": seating, "me": seating[0], "turn": seating[0]}
    for key, value in given.items():
        word = value.strip() if isinstance(value, str) else value
        match key:
            case "variant":
                read[key] = check_choice(key, word.lower() if isinstance(word, str) else word, races())
            case "me" | "turn":
                read[key] = read_player(word, seating[: racer.players])
            case "robber":
                read[key] = read_tile(word)
            case "rolled":
                read[key] = check_bool(key, value)
            case award if award in awards.MINIMUM:
                read[key] = read_player(word, (*seating, NOBODY))
    return Position(racer, **read)


def _read_seat_part(key: str, value: Any, board: Board) -> Any:
    match key:
        case "settlements" | "cities":
            return tuple(sorted(read_corner(place, board) for place in as_list(key, value)))
        case "roads":
            return tuple(sorted(read_side(place, board) for place in as_list(key, value)))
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
