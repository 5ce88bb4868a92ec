"""The variants of the game. All that is particular to one race is in that race's folder.

Other code gets a variant from `variant_named` or `race_named`, and asks it. It never tests a variant's name.
"""

from catan_lab.races.race import (
    BASE_GAME,
    VARIANTS,
    Race,
    RacePosition,
    Variant,
    all_kinds,
    all_verbs,
    race_named,
    races,
    register,
    variant_named,
)
from catan_lab.races.rally.race import RALLY
from catan_lab.races.regatta.race import REGATTA

__all__ = [
    "VARIANTS",
    "Race",
    "RacePosition",
    "Variant",
    "all_kinds",
    "all_verbs",
    "race_named",
    "races",
    "register",
    "variant_named",
]

register(RALLY)
register(REGATTA)
register(BASE_GAME)
