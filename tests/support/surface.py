"""What a program can lean on: public names, parameters, attributes, flags, and what a seed gives."""

import contextlib
import inspect
import io
import re

import catan_lab as cl
from catan_lab.cli import main

COMMANDS = ["", "route", "laps", "check", "play", "simulate", "course", "mark"]
VARIANTS = ["rally", "regatta", "base"]


def parameters(function):
    """Each parameter's name, kind and default. A default that is not plain data is recorded only as optional."""
    described = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.default is parameter.empty:
            default = "required"
        elif isinstance(parameter.default, str | int | float | tuple | None):
            default = repr(parameter.default)
        else:
            default = "optional"
        described.append([parameter.name, parameter.kind.name, default])
    return described


def results():
    """One of every kind of object that the kit hands to users."""
    board = cl.Board.beginners()
    me = cl.Racer(board, settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    game = cl.play("regatta", bots=["sprinter"] * 3, seed=1, rules=cl.Rules(laps=1, tolls=(1, 1)))
    study = cl.simulate("regatta", games=3, seed=1, rules=game.rules)
    regatta = cl.regatta_time(me, "S2", tolls_paid=16)
    views = []

    def keep_the_view(view):
        views.append(view)
        return view.random.choice(view.legal_moves())

    cl.play("rally", bots=[keep_the_view, "random", "random"], seed=1, rules=cl.Rules(turn_limit=1))
    return {
        "board": board,
        "rules": me.rules,
        "racer": me,
        "route": cl.cheapest_route(me, "S2"),
        "purchase forecast": cl.time_to_afford(me, {"ore": 1}),
        "rally forecast": cl.rally_time(me, "D1 E1"),
        "regatta forecast": regatta,
        "advice": regatta.advice({"wood": 1}),
        "comparison": cl.compare([regatta]),
        "game": game,
        "move": game.moves[0],
        "player": game.player("red"),
        "view": views[0],
        "bot": cl.bot("planner"),
        "game error": cl.GameError("a message"),
        "study": study,
        "estimates": study.win_rates(),
        "plan": cl.best_plan(me, "regatta", "S2", tolls_paid=17, budget=0.01),
        "openings": cl.rank_openings(
            cl.Racer(board, settlements=["A1-A2-B2"], rules=game.rules), "regatta", start="S2", budget=0.01
        ),
        "hints": cl.hints(game.at(20)),
        "review": cl.review(game.at(22), builds=False),
        "table time": cl.full_table_time(game.at(20), "red", games=2, seed=1),
        "chances": cl.win_chances(game.at(20), games=4, seed=1),
        "weighing": cl.weigh(game.at(20), games=4, seed=1),
        "chain": regatta.chain(),
        "report": study.report(),
        "map picker": cl.map_picker(board),
        "replay": cl.replay(game),
        "lab": cl.lab(),
        "lesson": cl.Lesson(1),
        "feedback": cl.Lesson(1).check("chance", 0.5),
    }


def flags(command):
    with contextlib.redirect_stdout(io.StringIO()) as shown, contextlib.suppress(SystemExit):
        main([*command.split(), "--help"])
    usage = shown.getvalue().partition("\n\n")[2]
    return sorted(set(re.findall(r"(?m)(?:^  |, )(--?[a-z][a-z-]*)", usage.partition("options:")[2])))


def dice(seed):
    """The first 40 rolls of a game, whatever is played between them."""
    game = cl.play("base", bots=["random"] * 3, seed=seed, rules=cl.Rules(turn_limit=40, points=99))
    return [move.roll for move in game.moves if move.kind == "roll"]


def seeded(seed):
    return {
        "spiral board": str(cl.Board.random(seed)),
        "shuffled board": str(cl.Board.random(seed, chips="shuffled")),
        "game's board": str(cl.Game("rally", seed=seed).board),
        "lesson's board": str(cl.Lesson(1, seed=seed).board),
        "dice": dice(seed),
        "study's seeds": cl.simulate("base", games=2, bots=["random"] * 3, seed=seed, rules=cl.Rules(turn_limit=1))
        .table.seed.unique()
        .tolist(),
    }


def state(game):
    """All of a game that a reader of its file could ask for."""
    players = [game.player(name) for name in game.players]
    fields = ["hand", "stash", "cards", "knights", "points", "roads", "settlements", "cities", "start", "at", "tolls"]
    return {
        "setting": [game.variant, str(game.board), repr(game.rules), game.seed, game.notes],
        "moves": [str(move) for move in game.moves],
        "table": [game.turn, game.to_move, game.winner, game.ended_by, game.robber, game.bank, game.guesses],
        "players": {player.name: {field: getattr(player, field) for field in fields} for player in players},
    }
