"""The random bot."""

from catan_lab.bots.view import View
from catan_lab.engine.moves import Move


class Random:
    """Picks evenly among the legal kinds of move, and then within the kind."""

    name = "random"

    def choose(self, view: View) -> Move:
        kinds = list(view.kinds)
        draw = view.random.random
        while True:  # trying kinds in a random order is as even as listing them all, and quicker
            kind = kinds.pop(int(draw() * len(kinds)))
            if moves := view._listers[kind]():
                return moves[int(draw() * len(moves))]

    def accept(self, view: View, offer: Move) -> bool:
        return view.random.random() < 0.5
