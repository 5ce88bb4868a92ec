"""`catan-lab simulate`."""

import argparse
import json
import warnings

import catan_lab as cl
from catan_lab import files
from catan_lab.cli import games, options


def add_commands(add: options.AddCommand) -> None:
    simulate = add("simulate", help="play many games, and print win rates with their intervals")
    games.add_game_options(simulate)
    simulate.add_argument("--games", type=int, help="how many (default: 1000); with --width, the most")
    simulate.add_argument("--workers", type=int, default=1, help="local processes (default: 1)")
    simulate.add_argument("--folder", help="save the games here as they finish; the same command resumes")
    simulate.add_argument("--width", type=float, help="stop once every interval is this narrow, such as 0.05")
    options.add_list(simulate, "--by", "COLUMN", "such as seat or start (default: bot, or seat if all are alike)")
    simulate.add_argument("--no-rotate", action="store_true", help="keep each bot in its seat")
    simulate.add_argument("--csv", metavar="FILE", help="write a row per game and player")
    options.add_overwrite(simulate)
    simulate.set_defaults(run=_run_simulate)


def _run_simulate(args: argparse.Namespace) -> int:
    if args.csv:
        files.check_replaceable(args.csv, "csv", args.overwrite)
    columns = options.split_commas(args.by)
    by = columns if columns else "auto"
    with warnings.catch_warnings(record=True) as remarks:
        study = cl.simulate(
            args.variant,
            games=args.games,
            workers=args.workers,
            folder=args.folder,
            width=args.width,
            rotate=not args.no_rotate,
            by=by,
            **games.read_game_options(args),
        )
    for remark in remarks:
        options.complain(remark.message)
    if args.csv:
        study.save_csv(args.csv, overwrite=args.overwrite)
    if study.games and args.json:
        rates = json.loads(study.win_rates(by).table.reset_index().to_json(orient="records"))
        options.print_json({"games": study.games, "unfinished": study.unfinished, "seed": study.seed, "wins": rates})
    elif study.games:
        print(f"{options.headline(study)}\n{study.win_rates(by)}")
    if study.interrupted:
        raise SystemExit(options.INTERRUPTED)
    return 0
