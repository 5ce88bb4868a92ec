"""`catan-lab route` and `catan-lab laps`."""

from __future__ import annotations

import argparse
import math
from typing import TYPE_CHECKING, Any

import catan_lab as cl
from catan_lab.cli import options
from catan_lab.island.places import NORTH

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution


def add_commands(add: options.AddCommand) -> None:
    route = add("route", help="the car's cheapest and quickest routes")
    _add_racer(route, "any tile (default: each of S1 to S4)")
    route.add_argument("--avoid-desert", action="store_true", help="never enter the desert")
    route.set_defaults(run=_routes)
    laps = add("laps", help="the ship's lap times")
    _add_racer(laps, "a buoy (default: each of the nine)")
    laps.add_argument("--laps", type=int, help="how many laps (default: 2)")
    laps.add_argument("--tolls-paid", type=int, default=0, help="harbours already passed")
    laps.set_defaults(run=_laps)


def _add_racer(parser: argparse.ArgumentParser, start: str) -> None:
    parser.add_argument("board", help="a file of board text")
    options.add_list(parser, "--start", "TILE", start)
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


def _racer(args: argparse.Namespace) -> cl.Racer:
    places: Any = {name: options.split(getattr(args, name)) for name in ("settlements", "cities", "roads", "taken")}
    cards: Any = {name: getattr(args, name) for name in ("hand", "stash")}
    rules = options.read_rules(args)
    return cl.Racer(options.read_board(args), players=args.players, seat=args.seat, rules=rules, **places, **cards)


def _figures(times: Distribution) -> dict[str, Any]:
    numbers = {"mean": times.mean(), "std": times.std(), "median": times.median(), "tolerance": times.tolerance}
    return {name: options.finite(value) for name, value in numbers.items()} | {
        "interval80": [options.finite(end) for end in times.interval(0.8)]
    }


def _sentence(times: Distribution) -> str:
    if math.isinf(times.mean()):
        return "never finishes for certain (are the --settlements given?)"
    return "mean {:.2f} own turns, 80% within {:.0f} to {:.0f}".format(times.mean(), *times.interval(0.8))


def _routes(args: argparse.Namespace) -> None:
    racer, builds, answers = _racer(args), options.split(args.builds), []
    for start in options.split(args.start) or NORTH:
        cheap = cl.cheapest_route(racer, start, avoid_desert=args.avoid_desert)
        quick = cl.fastest_route(racer, start, builds=builds, avoid_desert=args.avoid_desert)
        forecasts = {route: cl.rally_time(racer, route, builds=builds) for route in {cheap, quick}}
        answer: dict[str, Any] = {"start": cheap.tiles[0]}
        for name, route in (("cheapest", cheap), ("quickest", quick)):
            answer[name] = {"tiles": route.tiles, "cards": route.cards, "bill": route.bill} | _figures(forecasts[route])
            if not args.json:
                print(f"{name} {route}\n         {_sentence(forecasts[route])}")
        answers.append(answer)
    if args.json:
        options.print_json({"unit": cl.Distribution.unit, "starts": answers})


def _laps(args: argparse.Namespace) -> None:
    racer, answers = _racer(args), []
    for start in options.split(args.start) or racer.board.buoys:
        race = cl.regatta_time(
            racer, start, laps=args.laps, tolls_paid=args.tolls_paid, builds=options.split(args.builds)
        )
        answers.append({"start": race.start, **_figures(race), "laps": [_figures(lap) for lap in race.laps]})
        if not args.json:
            print(f"from {race.start:3} {_sentence(race)}; laps {' + '.join(f'{lap.mean():.2f}' for lap in race.laps)}")
    if args.json:
        options.print_json({"unit": cl.Distribution.unit, "starts": answers})
