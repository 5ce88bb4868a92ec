"""Games that start in the middle."""

import catan_lab as cl

NAMES = ["red", "blue", "white"]
RICH = "9 wood 9 brick 9 wool 9 grain 9 ore"


def _on_the_start(variant, seat):
    return {"rally": {"at": f"S{seat}"}, "regatta": {"start": "S2"}}.get(variant, {})


def midgame(variant="base", rules=None, rolled=True, top=None, **players):
    """A game on the beginners' board, with red to move.

    `players` has each player's part of the position, and `top` its other keys, such as "turn".
    """
    own = {name: _on_the_start(variant, seat) | players.get(name, {}) for seat, name in enumerate(NAMES, 1)}
    position = {"rolled": rolled, "players": own}
    if top:
        position |= top
    return cl.Game(variant, board=cl.Board.beginners(), players=NAMES, rules=rules, seed=1, position=position)
