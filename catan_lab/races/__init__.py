"""The variants of the game. All that is particular to one race is in that race's folder.

Other code gets a variant from `variant_named` or `race_named`, and asks it. It never tests a variant's name.
"""

from catan_lab._checks import check_choice
from catan_lab.board.resources import fold_text
from catan_lab.races.race import VARIANTS, Race, RacePosition, Variant, all_verbs
from catan_lab.races.rally.race import RALLY
from catan_lab.races.regatta.race import REGATTA

__all__ = ["VARIANTS", "Race", "RacePosition", "Variant", "all_verbs"]  # beside what is defined here


def register(variant: Variant) -> None:
    """Make a variant known, under its name, to every call and command."""
    VARIANTS[variant.name] = variant


def variant_named(name: object) -> Variant:
    """The variant with this name, as a user typed it."""
    return VARIANTS[check_choice("variant", fold_text(name).strip() if isinstance(name, str) else name, VARIANTS)]


def races() -> dict[str, Race]:
    return {name: variant for name, variant in VARIANTS.items() if isinstance(variant, Race)}


def race_named(name: object) -> Race:
    """The race with this name, as a user typed it."""
    return races()[check_choice("a race's variant", name, races())]


def all_kinds() -> list[str]:
    """Every kind of move in any variant, in the order in which a game lists its legal moves."""
    advancing = [race.advance_kind for race in races().values()]
    kinds = ["start", "settle", "city", "road", "roll", "discard", "robber", *advancing, "buy", "play", "trade", "end"]
    return list(dict.fromkeys([*kinds, *all_verbs(), "offer"]))


register(RALLY)
register(REGATTA)
register(Variant())
