"""One racer under the solo model's conditions, played by the real engine."""

import catan_lab as cl
from catan_lab.board.places import LAND, NORTH

OTHERS = ("blue", "white", "orange")


def _harmless(view):
    """The robber goes where it blocks nothing and robs nobody."""
    racer = view.player("red")
    used = {tile for corner in racer.settlements + racer.cities for tile in corner.split("-")} | {racer.at, view.robber}
    return f"robber {next(tile for tile in LAND if tile not in used)}"


def solo_game(racer, variant, start, seed, choose):
    """Red is the racer, and three players with no pieces only roll."""

    def idle(view):
        return _harmless(view) if "robber" in view.kinds else "roll" if "roll" in view.kinds else "end"

    def alone(view):
        return _harmless(view) if "robber" in view.kinds else "roll" if "roll" in view.kinds else choose(view)

    free = (sea for sea in NORTH if sea != start)
    players = {other: {"at": next(free)} if variant == "rally" else {"start": start} for other in OTHERS}
    mine = {"settlements": racer.settlements, "roads": racer.roads, "at" if variant == "rally" else "start": start}
    position = {"players": players | {"red": mine}}
    game = cl.Game(variant, board=racer.board, rules=racer.rules, seed=seed, position=position)
    return cl.play_on(game, bots=[alone, idle, idle, idle])


def solo_turns(racer, variant, start, seed):
    return (solo_game(racer, variant, start, seed, cl.bot("sprinter").choose).turn + 3) // 4
