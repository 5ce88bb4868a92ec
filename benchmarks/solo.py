"""A bot under the solo model's conditions, played by the real engine."""

import catan_lab as cl
from catan_lab.board.places import LAND

NAMES = ("red", "blue", "white", "orange")


def _harmless(view):
    """The robber goes where it blocks nothing and robs nobody."""
    racer = view.player("red")
    used = {tile for corner in racer.settlements + racer.cities for tile in corner.split("-")} | {racer.at, view.robber}
    return f"robber {next(tile for tile in LAND if tile not in used)}"


def solo_turns(racer, variant, start, seed, name="sprinter"):
    """The own turns that a bot takes while three players with no pieces only roll."""
    own = cl.bot(name)

    def idle(view):
        return _harmless(view) if "robber" in view.kinds else "roll" if "roll" in view.kinds else "end"

    def alone(view):
        return _harmless(view) if "robber" in view.kinds else own.choose(view)

    free = iter(sea for sea in ("S1", "S2", "S3", "S4") if sea != start)
    players = {other: {"at": next(free)} if variant == "rally" else {"start": start} for other in NAMES[1:]}
    mine = {"settlements": racer.settlements, "roads": racer.roads, "at" if variant == "rally" else "start": start}
    game = cl.Game(variant, board=racer.board, seed=seed, position={"players": players | {"red": mine}})
    return (cl.play_on(game, bots=[alone, idle, idle, idle]).turn + 3) // 4
