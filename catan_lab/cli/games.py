"""`catan-lab check` and `catan-lab play`."""

from __future__ import annotations

import argparse
from typing import Any

import catan_lab as cl
from catan_lab.cli import options
from catan_lab.races import VARIANTS, Race


def add_commands(add: options.AddCommand) -> None:
    check = add("check", help="replay game files under the rules")
    check.add_argument("files", nargs="+", metavar="FILE")
    options.add_json(check)
    check.set_defaults(run=_check)
    play = add("play", help="let bots play one game, and print or save its file")
    add_setting(play)
    options.add_list(play, "--players", "NAME", "in seat order (default: red blue white orange)")
    play.add_argument("-o", "--out", "--output", metavar="FILE", help="save the game file here")
    play.add_argument("--overwrite", action="store_true", help="even over a file that someone has edited")
    play.add_argument("--html", metavar="FILE", help="save a replay that works offline")
    play.set_defaults(run=_play)


def add_setting(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("variant", choices=VARIANTS)
    options.add_list(
        parser, "--bots", "BOT", "for each seat: random, sprinter, builder, planner (the default) or expert"
    )
    parser.add_argument("--seed", type=int, help="the same seed gives the same result")
    parser.add_argument("--board", metavar="FILE", help="a file of board text (default: random)")
    options.add_shared(parser)


def read_setting(args: argparse.Namespace) -> dict[str, Any]:
    setting = {"seed": args.seed, "board": args.board and options.read_board(args), "rules": options.read_rules(args)}
    return setting | ({"bots": options.split(args.bots)} if args.bots else {})


def standing(game: cl.Game) -> dict[str, Any]:
    variant = VARIANTS[game.variant]
    players = [game.player(name) for name in game.players]
    result: dict[str, Any] = {"winner": game.winner, "robber": game.robber}
    result["hands"] = {one.name: one.hand for one in players}
    if variant.has_stash:
        result["stashes"] = {one.name: one.stash for one in players}
    if isinstance(variant, Race):
        result["racers"] = {one.name: one.at for one in players if one.at}
    if variant.has_points:
        result["points"] = {one.name: one.points for one in players}
    return result | ({"guesses": game.guesses} if game.guesses else {})


def _verdict(game: cl.Game) -> str:
    headline, guessed = repr(game)[1:-1], len(game.guesses)
    if not guessed:
        return headline
    return f"{headline} ({guessed:,} {'card' if guessed == 1 else 'cards'} guessed)"


def _check(args: argparse.Namespace) -> int:
    faulty = False
    for path in args.files:
        try:
            game = cl.load(path)
            result, line = standing(game), _verdict(game)
        except cl.CatanError as error:
            faulty, line = True, str(error)
            result = {"error": {"move": error.move if isinstance(error, cl.GameError) else 0, "message": line}}
        if args.json:
            options.print_json({"file": path} | result)
        else:
            print(f"{path}: {line}")
    return int(faulty)


def _play(args: argparse.Namespace) -> None:
    game = cl.play(args.variant, players=options.split(args.players) or None, **read_setting(args))
    if args.out:
        game.save(args.out, overwrite=args.overwrite)
    if args.html:
        game.save_html(args.html)
    if args.json:
        options.print_json({"seed": game.seed, "ended_by": game.ended_by, "turns": game.turn} | standing(game))
    else:
        print(f"{repr(game)[1:-1]} (seed {game.seed})" if args.out or args.html else str(game).rstrip())
