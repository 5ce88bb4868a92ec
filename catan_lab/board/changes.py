"""A board with some of its chips, resources or harbours changed."""

from collections.abc import Callable, Collection, Mapping
from numbers import Real
from typing import TypeVar

from catan_lab._checks import as_builtin
from catan_lab.board.box import BOXED_HARBOURS, BOXED_TILES, Layout, Tile
from catan_lab.board.lines import DESERT_NUMBERS, harbour_kind, tokens_in
from catan_lab.errors import ReadError, RuleError, quote, suggest
from catan_lab.island.dice import CHIPS
from catan_lab.island.places import LAND, read_tile
from catan_lab.island.resources import DESERT, GENERIC, WORDS, fold_text

Value = TypeVar("Value")

_EXAMPLES = {"chips": '{"B2": 8}', "resources": '{"B2": "ore"}', "harbours": '{"S1": "ore"}'}


def changed_layout(layout: Layout, chips: object, resources: object, harbours: object) -> Layout:
    """A layout with a user's changes, each a dict by tile or None."""
    old_tiles, old_harbours = layout
    new_chips = _read_changes("chips", chips, _read_chip)
    new_resources = _read_changes("resources", resources, _read_resource)
    new_harbours = _read_changes("harbours", harbours, _read_harbour)
    _check_on_land("chips", new_chips)
    _check_on_land("resources", new_resources)
    _check_are_harbours(new_harbours, old_harbours)

    tiles = _with_desert_moved(old_tiles, new_resources)
    for name, (old_resource, old_chip) in tiles.items():
        tiles[name] = (new_resources.get(name, old_resource), new_chips.get(name, old_chip))
        _check_chip(name, tiles[name])
    return tiles, old_harbours | new_harbours


def _read_changes(argument: str, changes: object, read_value: Callable[[str, object], Value]) -> dict[str, Value]:
    """One argument's changes, under the kit's own names for tiles and values."""
    if changes is None:
        return {}
    changes = as_builtin(changes)
    if not isinstance(changes, Mapping):
        raise ReadError(f"{argument} must be a dict by tile, such as {_EXAMPLES[argument]}, not {quote(changes)}")
    values = {}
    for typed_tile, typed_value in changes.items():
        try:
            tile = read_tile(typed_tile)
        except ReadError as error:
            raise ReadError(f"in {argument}, {error}") from None
        if tile in values:
            raise ReadError(f"{argument} names {tile} twice; keep one")
        values[tile] = read_value(tile, typed_value)
    return values


def _read_chip(tile: str, typed: object) -> int | None:
    """A chip from a number or its text. None, 0 and 7 mean no chip, as beside the desert in a board text."""
    if typed is None:
        return None
    for number in (*CHIPS, *map(int, DESERT_NUMBERS)):
        as_text = isinstance(typed, str) and fold_text(typed).strip() == str(number)
        as_number = isinstance(typed, Real) and not isinstance(typed, bool) and typed == number
        if as_text or as_number:
            return number if number in CHIPS else None
    raise ReadError(f"{tile}: there is no chip {quote(typed)}; use a number from 2 to 12, other than 7")


def _read_resource(tile: str, typed: object) -> str:
    resource = WORDS.get(fold_text(typed).strip()) if isinstance(typed, str) else None
    if resource is None or resource not in BOXED_TILES:
        hint = suggest(typed, BOXED_TILES)
        raise ReadError(f"{tile}: {quote(typed)} is not a resource{hint}; use {', '.join(BOXED_TILES)}")
    return resource


def _read_harbour(tile: str, typed: object) -> str:
    """A harbour from its name, with or without its rate: "ore", "2:1 ore", "3:1" or "any 3:1"."""
    tokens = tokens_in(typed) if isinstance(typed, str) else []
    kinds = {harbour_kind(token) for token in tokens if token != "2:1"}
    kind = kinds.pop() if len(kinds) == 1 else None
    if kind is None or (kind == GENERIC and "2:1" in tokens):
        hint = suggest(typed, BOXED_HARBOURS)
        raise ReadError(f'{tile}: {quote(typed)} is not a harbour{hint}; use "3:1", or the resource of a 2:1 harbour')
    return kind


def _check_on_land(argument: str, tiles: Collection[str]) -> None:
    for tile in tiles:
        if tile not in LAND:
            raise RuleError(f"{tile} is sea, and only land has {argument}; name a tile from A1 to E3, or use harbours=")


def _check_are_harbours(tiles: Collection[str], harbours: Collection[str]) -> None:
    for tile in tiles:
        if tile not in harbours:
            raise RuleError(f"{tile} has no harbour to change; name one of {', '.join(harbours)}")


def _with_desert_moved(tiles: Mapping[str, Tile], new_resources: Mapping[str, str]) -> dict[str, Tile]:
    """A copy of the tiles, where the desert has changed places with the tile that is to become the desert."""
    old_desert = next(name for name, (resource, _) in tiles.items() if resource == DESERT)
    new_deserts = [name for name, resource in new_resources.items() if resource == DESERT]
    if len(new_deserts) > 1:
        raise RuleError(f"{' and '.join(new_deserts)} would be deserts, but a board has exactly one; keep one of them")
    if not new_deserts and old_desert in new_resources:
        raise RuleError(
            f'{old_desert} is the desert, and a board has exactly one; set another tile to "desert" in resources too'
        )
    moved = dict(tiles)
    if new_deserts:
        (new_desert,) = new_deserts
        moved[old_desert], moved[new_desert] = tiles[new_desert], tiles[old_desert]
    return moved


def _check_chip(name: str, tile: Tile) -> None:
    resource, chip = tile
    if resource == DESERT and chip is not None:
        raise RuleError(
            f'{name} would be the desert, which has no chip; leave it out of chips, or set another tile to "desert" '
            "in resources"
        )
    if resource != DESERT and chip is None:
        raise RuleError(
            f'{name} yields {resource}, so it needs a chip from 2 to 12, other than 7; or set it to "desert" in '
            "resources"
        )
