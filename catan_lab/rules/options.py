"""The rule options."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

from catan_lab.checks import as_list, check_bool, check_choice, check_int, check_within_limit, refuse_unknown
from catan_lab.errors import ReadError, RuleError, quote
from catan_lab.island.places import LAND, read_tile
from catan_lab.rules.supply import BANK

MAX_LAPS = 100


@dataclass(frozen=True, init=False, repr=False)
class Rules:
    """The options of the base game and both races. An option of another variant is ignored.

    >>> Rules(laps=1).replace(stash=False)
    Rules(stash=False, laps=1)
    """

    discount: str = "touching"
    finish: tuple[str, ...] = ("E1", "E2", "E3")
    stash: bool = True
    desert_tries: int = 1
    points: int | None = None
    laps: int = 2
    robber_returns: bool = True
    hand_limit: int = 7
    player_trades: bool = True
    tolls: tuple[int, int] = (2, 3)
    turn_limit: int = 1000
    race_on: bool = False

    def __init__(self, /, **options: Any) -> None:
        refuse_unknown("a rule option", list(options), [field.name for field in fields(self)])
        for name, value in options.items():
            object.__setattr__(self, name, _checked(name, value))

    def replace(self, **options: Any) -> Rules:
        """These rules with some options changed."""
        return Rules(**(changed_options(self) | options))

    def __repr__(self) -> str:
        return f"Rules({', '.join(f'{name}={value!r}' for name, value in changed_options(self).items())})"


def changed_options(rules: Rules) -> dict[str, Any]:
    return {f.name: getattr(rules, f.name) for f in fields(rules) if getattr(rules, f.name) != f.default}


def _checked(name: str, value: object) -> object:
    match name:
        case "discount":
            return check_choice(name, value, ("touching", "crossing"))
        case "finish":
            tiles = {read_tile(tile) for tile in as_list(name, value)}
            if not tiles or not tiles <= set(LAND):
                raise RuleError(f"finish must name one or more land tiles, such as E1, not {quote(value)}")
            return tuple(tile for tile in LAND if tile in tiles)
        case "tolls":
            tolls = as_list(name, value)
            if len(tolls) != 2:
                raise ReadError(f"tolls must be two numbers, for a 2:1 and a 3:1 harbour, not {quote(value)}")
            return tuple(check_int("each of the tolls", toll, 1, BANK) for toll in tolls)
        case "laps":
            return check_within_limit(name, value, 1, MAX_LAPS)
        case "points":
            return None if value is None else check_int(name, value, 1)
        case "desert_tries" | "turn_limit":
            return check_within_limit(name, value, 1, 1_000_000)
        case "hand_limit":
            return check_int(name, value, 0)
        case _:
            return check_bool(name, value)
