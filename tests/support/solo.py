"""One racer under the solo model's conditions, played by the real engine."""

import catan_lab as cl
from catan_lab.board.places import LAND, NORTH

NAMES = ("red", "blue", "white", "orange")


def _harmless(view):
    """The robber goes where it blocks nothing and robs nobody."""
    racer = view.player("red")
    used = {tile for corner in racer.settlements + racer.cities for tile in corner.split("-")} | {racer.at, view.robber}
    return f"robber {next(tile for tile in LAND if tile not in used)}"


def solo_game(racer, variant, start, seed, choose, tolls=0):
    """Red is the racer, and the other players have no pieces and only roll."""

    def idle(view):
        return _harmless(view) if "robber" in view.kinds else "roll" if "roll" in view.kinds else "end"

    def alone(view):
        return _harmless(view) if "robber" in view.kinds else "roll" if "roll" in view.kinds else choose(view)

    names, free = NAMES[: racer.players], (sea for sea in NORTH if sea != start)
    players = {other: {"at": next(free)} if variant == "rally" else {"start": start} for other in names[1:]}
    mine = {"settlements": racer.settlements, "cities": racer.cities, "roads": racer.roads, "hand": dict(racer.hand)}
    mine |= {"at": start, "stash": dict(racer.stash)} if variant == "rally" else {"start": start, "tolls": tolls}
    turn = names[1 - racer.seat] if racer.seat else "red"
    position = {"turn": turn, "rolled": not racer.seat, "players": players | {"red": mine}}
    game = cl.Game(variant, board=racer.board, players=names, rules=racer.rules, seed=seed, position=position)
    return cl.play_on(game, bots=[alone] + [idle] * len(names[1:]))


def solo_turns(racer, variant, start, seed, tolls=0):
    """The own turns that a sprinter takes alone."""
    game = solo_game(racer, variant, start, seed, cl.bot("sprinter").choose, tolls)
    return game.record.table.named["red"].turns
