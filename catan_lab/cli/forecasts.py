"""`catan-lab route` and `catan-lab laps`."""

from __future__ import annotations

import argparse
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import catan_lab as cl
from catan_lab.cli import options
from catan_lab.island.places import NORTH

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution

_INTERVAL = 0.8  # the share of races inside the interval shown; the JSON key `interval80` promises it


def add_commands(add: options.AddCommand) -> None:
    route = add("route", help="the car's cheapest and quickest routes")
    _add_racer_options(route, "any tile (default: each of S1 to S4)")
    route.add_argument("--avoid-desert", action="store_true", help="never enter the desert")
    route.set_defaults(run=_run_route)
    laps = add("laps", help="the ship's lap times")
    _add_racer_options(laps, "a buoy (default: each of the nine)")
    laps.add_argument("--laps", type=int, help="how many laps (default: 2)")
    laps.add_argument("--tolls-paid", type=int, default=0, help="harbours already passed")
    laps.set_defaults(run=_run_laps)


def _add_racer_options(parser: argparse.ArgumentParser, start_help: str) -> None:
    parser.add_argument("board", help="a file of board text")
    options.add_list(parser, "--start", "TILE", start_help)
    options.add_list(parser, "--settlements", "CORNER", "such as A1-A2-B2 C1-C2-D1")
    options.add_list(parser, "--cities", "CORNER", "likewise")
    options.add_list(parser, "--roads", "SIDE", "such as A2-B2 C2-D1")
    options.add_list(parser, "--taken", "PLACE", "opponents' corners and sides")
    options.add_list(parser, "--builds", "MOVE", 'builds allowed, such as "city A1-A2-B2"')
    parser.add_argument("--hand", default="", metavar="CARDS", help='such as "2 wood 1 ore"')
    parser.add_argument("--stash", default="", metavar="CARDS", help="likewise")
    parser.add_argument("--players", type=int, default=4, help="3 or 4 (default: 4)")
    parser.add_argument("--seat", type=int, default=1, help="rolls before the first turn, one's own too (default: 1)")
    options.add_shared(parser)


def _read_racer(args: argparse.Namespace) -> cl.Racer:
    rules = options.read_rules(args)
    return cl.Racer(
        options.read_board(args),
        settlements=options.split_commas(args.settlements),
        cities=options.split_commas(args.cities),
        roads=options.split_commas(args.roads),
        taken=options.split_commas(args.taken),
        hand=args.hand,
        stash=args.stash,
        players=args.players,
        seat=args.seat,
        rules=rules,
    )


def _read_starts(args: argparse.Namespace, default: Sequence[str]) -> Sequence[str]:
    starts = options.split_commas(args.start)
    return starts if starts else default


def _times_as_json(times: Distribution) -> dict[str, Any]:
    return {
        "mean": options.finite(times.mean()),
        "std": options.finite(times.std()),
        "median": options.finite(times.median()),
        "tolerance": options.finite(times.tolerance),
        "interval80": [options.finite(end) for end in times.interval(_INTERVAL)],
    }


def _times_in_words(times: Distribution) -> str:
    if math.isinf(times.mean()):
        return "never finishes for certain (are the --settlements given?)"
    low, high = times.interval(_INTERVAL)
    return f"mean {times.mean():.2f} own turns, {_INTERVAL:.0%} within {low:.0f} to {high:.0f}"


def _run_route(args: argparse.Namespace) -> int:
    racer = _read_racer(args)
    builds = options.split_commas(args.builds)
    answers = []
    for start in _read_starts(args, default=NORTH):
        cheapest = cl.cheapest_route(racer, start, avoid_desert=args.avoid_desert)
        quickest = cl.fastest_route(racer, start, builds=builds, avoid_desert=args.avoid_desert)
        # Often they are one route, which is then solved once.
        forecasts = {route: cl.rally_time(racer, route, builds=builds) for route in {cheapest, quickest}}
        answer: dict[str, Any] = {"start": cheapest.tiles[0]}
        for name, route in (("cheapest", cheapest), ("quickest", quickest)):
            times = forecasts[route]
            answer[name] = {"tiles": route.tiles, "cards": route.cards, "bill": route.bill, **_times_as_json(times)}
            if not args.json:
                print(f"{name} {route}\n         {_times_in_words(times)}")
        answers.append(answer)
    if args.json:
        options.print_json({"unit": cl.Distribution.unit, "starts": answers})
    return 0


def _run_laps(args: argparse.Namespace) -> int:
    racer = _read_racer(args)
    builds = options.split_commas(args.builds)
    answers = []
    for start in _read_starts(args, default=racer.board.buoys):
        race = cl.regatta_time(racer, start, laps=args.laps, tolls_paid=args.tolls_paid, builds=builds)
        laps = [_times_as_json(lap) for lap in race.laps]
        answers.append({"start": race.start, **_times_as_json(race), "laps": laps})
        if not args.json:
            lap_means = " + ".join(f"{lap.mean():.2f}" for lap in race.laps)
            print(f"from {race.start:3} {_times_in_words(race)}; laps {lap_means}")
    if args.json:
        options.print_json({"unit": cl.Distribution.unit, "starts": answers})
    return 0
