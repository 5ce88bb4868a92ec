"""`catan-lab check` and `catan-lab play`."""

from __future__ import annotations

import argparse
from typing import Any

import catan_lab as cl
from catan_lab.cli import options
from catan_lab.game.game import has_unknown_cards
from catan_lab.island.resources import UNKNOWN
from catan_lab.races import VARIANTS, Race
from catan_lab.words import counted


def add_commands(add: options.AddCommand) -> None:
    check = add("check", help="replay game files under the rules")
    check.add_argument("files", nargs="+", metavar="FILE")
    options.add_json(check)
    _add_export_options(check)
    check.set_defaults(run=_run_check)
    play = add("play", help="let bots play one game, and print or save its file")
    add_game_options(play)
    options.add_list(play, "--players", "NAME", "in seat order (default: red blue white orange)")
    play.add_argument("-o", "--out", "--output", metavar="FILE", help="save the game file here")
    _add_export_options(play)
    play.set_defaults(run=_run_play)


def _add_export_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", help="save a replay that works offline")
    parser.add_argument("--review", action="store_true", help="add the race's review to that replay")
    parser.add_argument("--gif", metavar="FILE", help="save a short film; the name ends in .gif")
    options.add_overwrite(parser)


def _export(game: cl.Game, args: argparse.Namespace) -> None:
    if args.gif:
        game.save_gif(args.gif, overwrite=args.overwrite)
    if args.html:
        game.save_html(args.html, review=cl.review(game) if args.review else None, overwrite=args.overwrite)


def add_game_options(parser: argparse.ArgumentParser) -> None:
    """The options that `play` and `simulate` share."""
    parser.add_argument("variant", choices=VARIANTS)
    options.add_list(
        parser, "--bots", "BOT", "for each seat: random, sprinter, builder, planner (the default) or expert"
    )
    parser.add_argument("--seed", type=int, help="the same seed gives the same result")
    parser.add_argument("--board", metavar="FILE", help="a file of board text (default: random)")
    options.add_shared(parser)


def read_game_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `cl.play` and `cl.simulate` share."""
    arguments = {"seed": args.seed, "board": args.board}
    if args.board:
        arguments["board"] = options.read_board(args)
    arguments["rules"] = options.read_rules(args)
    if args.bots:
        arguments["bots"] = options.split_commas(args.bots)
    return arguments


def _position_as_json(game: cl.Game) -> dict[str, Any]:
    """How the game stands, with only the keys that its variant has."""
    variant = VARIANTS[game.variant]
    players = [game.player(name) for name in game.players]
    position: dict[str, Any] = {"winner": game.winner, "robber": game.robber}
    position["hands"] = {player.name: player.hand for player in players}
    if variant.has_stash:
        position["stashes"] = {player.name: player.stash for player in players}
    if isinstance(variant, Race):
        position["racers"] = {player.name: player.at for player in players if player.at}
    if variant.has_points:
        position["points"] = {player.name: player.points for player in players}
    if game.guesses:
        position["guesses"] = game.guesses
    return position


def _position_in_words(game: cl.Game) -> str:
    if holders := [name for name in game.players if has_unknown_cards(game, name)]:
        return f"{options.headline(game)} (unknown cards with {', '.join(holders)})"
    if guessed := sum(move.gives[UNKNOWN] or 1 for move in game.moves if move.guessed):
        return f"{options.headline(game)} ({counted(guessed, 'card')} guessed)"
    return options.headline(game)


def _run_check(args: argparse.Namespace) -> int:
    if (args.html or args.gif) and len(args.files) > 1:
        raise cl.ReadError(f"--html and --gif save one game, not {len(args.files)}; give one file")
    status = 0
    for path in args.files:
        try:
            game = cl.load(path)
            as_json = _position_as_json(game)
            in_words = _position_in_words(game)
        except cl.CatanError as error:
            status = 1
            move = error.move if isinstance(error, cl.GameError) else 0
            as_json = {"error": {"move": move, "message": str(error)}}
            in_words = str(error)
        else:
            _export(game, args)
        if args.json:
            options.print_json({"file": path, **as_json})
        else:
            print(f"{path}: {in_words}")
    return status


def _run_play(args: argparse.Namespace) -> int:
    names = options.split_commas(args.players)
    game = cl.play(args.variant, players=names if names else None, **read_game_options(args))
    if args.out:
        game.save(args.out, overwrite=args.overwrite)
    _export(game, args)
    if args.json:
        ending = {"seed": game.seed, "ended_by": game.ended_by, "turns": game.turn}
        options.print_json(ending | _position_as_json(game))
    elif args.out or args.html or args.gif:
        print(f"{options.headline(game)} (seed {game.seed})")
    else:
        print(str(game).rstrip())
    return 0
