"""The tiles, chips and harbours that come in the box, and how a board differs from them."""

from collections import Counter
from collections.abc import Iterable, Mapping

from catan_lab.errors import TextWithRemedy
from catan_lab.island.places import LAND
from catan_lab.island.resources import DESERT, GENERIC, RESOURCES

BOXED_TILES = Counter({"wood": 4, "brick": 3, "wool": 4, "grain": 4, "ore": 3, DESERT: 1})
BOXED_CHIPS = (5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11)  # in the order of the spiral
BOXED_HARBOURS = Counter({GENERIC: 4, **dict.fromkeys(RESOURCES, 1)})

Tile = tuple[str, int | None]  # what it yields, and its chip
Layout = tuple[dict[str, Tile], dict[str, str]]  # a whole board: its land tiles, and its harbours by sea tile


def mix_faults(tiles: Mapping[str, Tile], harbours: Mapping[str, str]) -> list[str]:
    """What differs from the box, judged only for the parts that are whole."""
    faults = []
    if set(tiles) == set(LAND):
        resources = {name: resource for name, (resource, _) in tiles.items()}
        chips = {name: str(chip) for name, (_, chip) in tiles.items() if chip is not None}
        faults += _differences("tiles", resources, BOXED_TILES.elements())
        faults += _differences("chips", chips, map(str, sorted(BOXED_CHIPS)))
    if len(harbours) == BOXED_HARBOURS.total():
        faults += _differences("harbours", harbours, BOXED_HARBOURS.elements())
    if faults:
        remedy = "Correct the slip or, if it is meant, ask for a custom board (custom=True, or --custom)"
        faults[-1] = TextWithRemedy(f"{faults[-1]}. {remedy}", faults[-1])
    return faults


def custom_mix_faults(tiles: Mapping[str, Tile]) -> list[str]:
    """What even a custom board may not have, judged only if its land is whole."""
    deserts = sum(resource == DESERT for resource, _ in tiles.values())
    if set(tiles) == set(LAND) and deserts != 1:
        return [f"found {deserts} deserts; even a custom board has exactly one"]
    return []


def _differences(what: str, placed: Mapping[str, str], boxed: Iterable[str]) -> list[str]:
    """One fault that lists the missing and the extra pieces, or no fault."""
    found = Counter(placed.values())
    wanted = Counter(boxed)
    if found == wanted:
        return []
    missing = list((wanted - found).elements())
    extra = []
    for kind, count in (found - wanted).items():
        places = ", ".join(place for place in placed if placed[place] == kind)
        extra.append(f"{kind} (on {places}: {count} too many)")
    return [f"the {what} are not the boxed mix: missing {_listed(missing)}; extra {_listed(extra)}"]


def _listed(words: list[str]) -> str:
    return ", ".join(words) if words else "none"
