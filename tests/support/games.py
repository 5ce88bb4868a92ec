"""Games that start in the middle."""

import catan_lab as cl

NAMES = ["red", "blue", "white"]


RICH = "9 wood 9 brick 9 wool 9 grain 9 ore"


def midgame(variant="base", rules=None, rolled=True, top=None, **players):
    places = {"rally": [{"at": f"S{n}"} for n in (1, 2, 3)], "regatta": [{"start": "S2"}] * 3}.get(variant, [{}] * 3)
    own = {name: place | players.get(name, {}) for name, place in zip(NAMES, places, strict=True)}
    position = {"rolled": rolled, "players": own} | (top or {})
    return cl.Game(variant, board=cl.Board.beginners(), players=NAMES, rules=rules, seed=1, position=position)
