"""`catan-lab simulate`."""

import argparse
import json
import warnings

import catan_lab as cl
from catan_lab.cli import games, options


def add_commands(add: options.AddCommand) -> None:
    simulate = add("simulate", help="play many games, and print win rates with their intervals")
    games.add_setting(simulate)
    simulate.add_argument("--games", type=int, help="how many (default: 1000); with --width, the most")
    simulate.add_argument("--workers", type=int, default=1, help="local processes (default: 1)")
    simulate.add_argument("--folder", help="save the games here as they finish; the same command resumes")
    simulate.add_argument("--width", type=float, help="stop once every interval is this narrow, such as 0.05")
    options.add_list(simulate, "--by", "COLUMN", "such as seat or start (default: bot, or seat if all are alike)")
    simulate.add_argument("--no-rotate", action="store_true", help="keep each bot in its seat")
    simulate.add_argument("--csv", metavar="FILE", help="write a row per game and player")
    simulate.set_defaults(run=_simulate)


def _simulate(args: argparse.Namespace) -> None:
    by = options.split(args.by) or "auto"
    running = {"games": args.games, "workers": args.workers, "folder": args.folder, "width": args.width}
    with warnings.catch_warnings(record=True) as remarks:
        study = cl.simulate(args.variant, rotate=not args.no_rotate, by=by, **running, **games.read_setting(args))
    for remark in remarks:
        options.complain(remark.message)
    if args.csv:
        study.save_csv(args.csv)
    if study.games and args.json:
        rates = json.loads(study.win_rates(by).table.reset_index().to_json(orient="records"))
        options.print_json({"games": study.games, "unfinished": study.unfinished, "seed": study.seed, "wins": rates})
    elif study.games:
        print(f"{repr(study)[1:-1]}\n{study.win_rates(by)}")
    if study.interrupted:
        raise SystemExit(options.INTERRUPTED)
