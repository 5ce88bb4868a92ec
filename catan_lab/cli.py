"""The `catan-lab` command: its options, and then a `_run_` function for each command.

A command imports the heavy libraries only when it runs, so that `--help` is quick.
"""

from __future__ import annotations

import argparse
import io
import json
import math
import os
import sys
import tomllib
import warnings
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

import catan_lab as cl
from catan_lab import __version__, _files, _launcher
from catan_lab._checks import check_int
from catan_lab._display import counted, in_words
from catan_lab.board.board import Board
from catan_lab.board.places import NORTH
from catan_lab.board.racer import read_builds
from catan_lab.board.resources import UNKNOWN
from catan_lab.board.rules import Rules
from catan_lab.errors import CatanError, LimitError, ReadError, quote
from catan_lab.game import history
from catan_lab.game.game import has_unknown_cards
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution
    from catan_lab.lessons.marking import Marking
    from catan_lab.lessons.roster import ClassKey


Parser = argparse.ArgumentParser

_INTERRUPTED = 130  # the exit status that shells give after Ctrl-C
_JSON_DECIMALS = 4  # finer than the solver's usual tolerance
_INTERVAL = 0.8  # the share of races inside the interval shown; the JSON key `interval80` promises it
_ROUTES_SHOWN = 3  # of a car that chooses; --json has them all
_MOST_OTHER_FILES = 50  # that `mark` lists as left out, beside the notebooks
_OWN_FLAGS = ("-h", "--help", "--version", "--copy-only")


def _split_arguments(arguments: Sequence[str], commands: Collection[str]) -> tuple[list[str], list[str]]:
    """Our own arguments, and JupyterLab's. Left to itself, argparse takes the 8899 of `--port 8899` for a command."""
    own: list[str] = []
    for_jupyter: list[str] = []
    rest = list(arguments)
    while rest and rest[0].startswith("-"):
        option = rest.pop(0)
        if option in _OWN_FLAGS or option.startswith("--dir="):
            own.append(option)
        elif option == "--dir":
            own += [option, *rest[:1]]
            del rest[:1]
        else:
            for_jupyter.append(option)
            word_follows = rest and not rest[0].startswith("-") and rest[0] not in commands
            if word_follows and "=" not in option and not _launcher.is_jupyter_flag(option):
                for_jupyter.append(rest.pop(0))
    return own + rest, for_jupyter


def _redirect_as_utf8() -> None:
    """Our files are UTF-8, but Python on Windows writes `> game.toml` in the local code page."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper) and not stream.isatty():
            stream.reconfigure(encoding="utf-8", errors=stream.errors)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run one command, and give its exit status."""
    _redirect_as_utf8()
    parser, commands = _parser()
    own, for_jupyter = _split_arguments(sys.argv[1:] if arguments is None else arguments, commands)
    args = parser.parse_args(own)
    if args.command and for_jupyter:
        parser.error(f"{' '.join(for_jupyter)} cannot come before the command {args.command!r}")
    try:
        if args.command is None:
            _launcher.launch(args.dir, args.copy_only, for_jupyter)
            return 0
        return args.run(args) or 0
    except CatanError as error:
        _complain(error)
        return 1
    except KeyboardInterrupt:
        _complain("interrupted")
        return _INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        # Python flushes stdout once more at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1


def _parser() -> tuple[Parser, Collection[str]]:
    """The parser, and the names of its commands."""
    about = (
        "With no command: copy the notebooks into a folder, and open the tour in JupyterLab. "
        "Other options, such as --no-browser or --port 8899, go to JupyterLab."
    )
    parser = Parser(prog="catan-lab", description=about, allow_abbrev=False)
    parser.add_argument("--version", action="version", version=__version__)
    parser.add_argument("--dir", type=Path, default="catan-lab-notebooks", help="the folder (default: %(default)s)")
    _add_flag(parser, "--copy-only", "copy the notebooks and the manual, and do not start JupyterLab")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, run: Callable[[argparse.Namespace], int | None], text: str) -> Parser:
        """`run` gives the exit status, or None if all went well."""
        added = commands.add_parser(name, help=text, description=text)
        added.set_defaults(run=run)
        return added

    route = command("route", _run_route, "the cheapest and quickest routes, and a car that chooses as the cards come")
    _add_racer_options(route, "any tile (default: each of S1 to S4)")
    _add_flag(route, "--avoid-desert", "never enter the desert")

    laps = command("laps", _run_laps, "the ship's lap times")
    _add_racer_options(laps, "a buoy (default: each of the nine)")
    laps.add_argument("--laps", type=int, help="how many laps (default: 2)")
    laps.add_argument("--at", metavar="TILE", help="where the ship is now (default: at its buoy)")
    laps.add_argument("--lap", type=int, help="the lap that it is in (default: 1)")
    laps.add_argument("--tolls-paid", type=int, default=0, help="harbours already passed, in place of --at and --lap")

    check = command("check", _run_check, "replay game files under the rules")
    check.add_argument("files", nargs="+", metavar="FILE")
    _add_flag(check, "--json", "print JSON")
    _add_export_options(check)

    play = command("play", _run_play, "let bots play one game, and print or save its file")
    _add_game_options(play)
    _add_list(play, "--players", "NAME", "in seat order (default: red blue white orange)")
    play.add_argument("-o", "--out", "--output", metavar="FILE", help="save the game file here")
    _add_export_options(play)

    _add_study_options(command("simulate", _run_simulate, "play many games, and print win rates with their intervals"))
    _add_course_options(
        command("course", _run_course, "write the probability course: a student's and a teacher's copy of each lesson")
    )
    _add_marking_options(command("mark", _run_mark, "mark the lessons that were handed in, without running them"))
    return parser, commands.choices


class _ExtendList(argparse.Action):
    """Gathers items that are given apart, joined by commas, or after the option's name once more."""

    def __call__(self, parser: Parser, args: argparse.Namespace, items: Any, option: str | None = None) -> None:
        setattr(args, self.dest, [*(getattr(args, self.dest) or ()), *_split_commas(",".join(items))])


def _split_commas(typed: str) -> list[str]:
    return [part.strip() for part in typed.split(",") if part.strip()]


def _add_list(parser: Parser, name: str, item: str, text: str) -> None:
    parser.add_argument(name, nargs="+", action=_ExtendList, default=[], metavar=item, help=text)


def _add_flag(parser: Parser, name: str, text: str) -> None:
    parser.add_argument(name, action="store_true", help=text)


def _add_overwrite(parser: Parser) -> None:
    _add_flag(parser, "--overwrite", "save even over a file made or edited elsewhere")


def _add_shared(parser: Parser) -> None:
    """The options of every command that takes a board and rules."""
    _add_flag(parser, "--custom", "admit a board that is not the boxed mix")
    rule = "a rule option, such as laps=1, stash=false or finish=D1,D2"
    parser.add_argument("--rule", action="append", default=[], metavar="NAME=VALUE", help=rule)
    _add_flag(parser, "--json", "print JSON")


def _add_racer_options(parser: Parser, start_help: str) -> None:
    parser.add_argument("board", help="a file of board text")
    _add_list(parser, "--start", "TILE", start_help)
    _add_list(
        parser, "--settlements", "CORNER", 'such as A1-A2-B2, or by its numbers: 6-4-3 or "6 wood 4 grain 3 wool"'
    )
    _add_list(parser, "--cities", "CORNER", "likewise")
    _add_list(parser, "--roads", "SIDE", "such as A2-B2 C2-D1")
    _add_list(parser, "--taken", "PLACE", "opponents' corners and sides")
    _add_list(parser, "--builds", "MOVE", 'builds allowed, such as "city A1-A2-B2"')
    parser.add_argument("--hand", default="", metavar="CARDS", help='such as "2 wood 1 ore"')
    parser.add_argument("--stash", default="", metavar="CARDS", help="likewise")
    parser.add_argument("--players", type=int, default=4, help="3 or 4 (default: 4)")
    parser.add_argument("--seat", type=int, default=1, help="rolls before the first turn, one's own too (default: 1)")
    _add_shared(parser)


def _add_export_options(parser: Parser) -> None:
    parser.add_argument("--html", metavar="FILE", help="save a replay that works offline")
    _add_flag(parser, "--review", "add the race's review to that replay")
    parser.add_argument("--gif", metavar="FILE", help="save a short film; the name ends in .gif")
    _add_overwrite(parser)


def _add_game_options(parser: Parser) -> None:
    """The options that `play` and `simulate` share."""
    parser.add_argument("variant", choices=VARIANTS)
    _add_list(parser, "--bots", "BOT", "for each seat: random, sprinter, builder, planner (the default) or expert")
    parser.set_defaults(bots=None)  # an empty list is the user's slip, and is refused
    parser.add_argument("--seed", type=int, help="the same seed gives the same result")
    parser.add_argument("--board", metavar="FILE", help="a file of board text (default: random)")
    _add_shared(parser)


def _add_study_options(simulate: Parser) -> None:
    _add_game_options(simulate)
    simulate.add_argument("--games", type=int, help="how many (default: 1000); with --width, the most")
    simulate.add_argument("--workers", type=int, default=1, help="local processes (default: 1)")
    simulate.add_argument("--folder", help="save the games here as they finish; the same command resumes")
    simulate.add_argument("--width", type=float, help="stop once every interval is this narrow, such as 0.05")
    _add_list(simulate, "--by", "COLUMN", "such as seat or start (default: bot, or seat if all are alike)")
    _add_flag(simulate, "--no-rotate", "keep each bot in its seat")
    simulate.add_argument("--csv", metavar="FILE", help="write a row per game and player")
    _add_overwrite(simulate)


def _add_course_options(course: Parser) -> None:
    course.add_argument("folder", type=Path, metavar="DIR")
    seed = "a random board, in place of the beginners' one; with --roster, other numbers for all"
    course.add_argument("--seed", type=int, help=seed)
    course.add_argument("--roster", type=Path, metavar="CSV", help="names: each student gets a folder and own numbers")
    names = "the roster's columns that make up a name, if its headings are unusual"
    course.add_argument("--name", nargs="+", action="extend", default=[], metavar="COLUMN", help=names)
    course.add_argument("--id", metavar="COLUMN", help="the roster's column that tells the students apart")
    _add_flag(course, "--print", "also write worksheets and answer keys, as HTML")
    course.add_argument("--install", metavar="SOURCE", help="start each lesson with a cell that pip-installs from here")
    course.add_argument("--questions", type=Path, metavar="PY", help="run this file of yours, which adds questions")


def _add_marking_options(mark: Parser) -> None:
    mark.add_argument("folder", type=Path, metavar="DIR", help="the notebooks are looked for here, at any depth")
    mark.add_argument("--csv", type=Path, metavar="FILE", help="the marks (default: marks.csv in DIR)")
    mark.add_argument("--html", type=Path, metavar="FILE", help="the page for the next class (default: beside the CSV)")
    mark.add_argument(
        "--gradebook", type=Path, metavar="FILE", help="also a CSV with a row for each student, to import"
    )
    mark.add_argument("--course", type=Path, metavar="DIR", help="the course's folder, if DIR is not in it")
    only = "mark only these lessons, into marks_lesson_N.csv"
    mark.add_argument("--lesson", type=int, nargs="+", action="extend", metavar="N", help=only)
    _add_overwrite(mark)


def _read_rules(args: argparse.Namespace) -> Rules:
    """The rules from each `--rule NAME=VALUE`. A value with commas is a list."""
    options: dict[str, Any] = {}
    for typed in args.rule:
        name, equals, value = typed.partition("=")
        if not equals:
            raise ReadError(f"--rule takes NAME=VALUE, such as laps=1, not {quote(typed)}")
        values = [_read_value(part) for part in _split_commas(value.strip("[]"))]
        options[name.strip().replace("-", "_")] = values[0] if len(values) == 1 else values
    return Rules(**options)


def _read_value(typed: str) -> object:
    """A number, true or false as such, and any other word as it is."""
    try:
        return tomllib.loads(f"value = {typed.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return typed


def _complain(message: object) -> None:
    print(f"catan-lab: {message}", file=sys.stderr)


def _print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def _finite(number: float) -> float | None:
    """A number for JSON, which has no infinity: rounded, or None."""
    return round(number, _JSON_DECIMALS) if math.isfinite(number) else None


def _read_racer(args: argparse.Namespace) -> cl.Racer:
    rules = _read_rules(args)
    named_alike = ("settlements", "cities", "roads", "taken", "hand", "stash", "players", "seat")
    options = {name: getattr(args, name) for name in named_alike}
    return cl.Racer(Board.load(args.board, custom=args.custom), rules=rules, **options)


def _times_as_json(times: Distribution) -> dict[str, Any]:
    return {
        "mean": _finite(times.mean()),
        "std": _finite(times.std()),
        "median": _finite(times.median()),
        "tolerance": _finite(times.tolerance),
        "interval80": [_finite(end) for end in times.interval(_INTERVAL)],
    }


def _times_in_words(times: Distribution) -> str:
    if math.isinf(times.mean()):
        return "never finishes for certain (are the --settlements given?)"
    low, high = times.interval(_INTERVAL)
    return f"mean {times.mean():.2f} own turns, {_INTERVAL:.0%} within {low:.0f} to {high:.0f}"


def _kept_from_desert(racer: cl.Racer) -> cl.Racer:
    track = cl.rally_graph(racer.board, rules=racer.rules)
    track.remove_edges_from([(here, there) for here, there in track.edges if there == racer.board.desert])
    return racer.replace(rules=racer.rules.replace(rally_graph=track))


def _choosing_car(racer: cl.Racer, start: str, fixed_mean: float, args: argparse.Namespace) -> dict[str, Any]:
    """Its part of the JSON. Without --json, it is printed."""
    from catan_lab.races.rally.driving import driving_time

    builds = read_builds(args.builds, racer.board)
    race = driving_time(_kept_from_desert(racer) if args.avoid_desert else racer, start, builds)
    saved = fixed_mean - race.mean() if race.mean() < fixed_mean else 0.0
    routes = list(race.routes.itertuples(index=False, name=None))
    if not args.json:
        gain = f", which saves {saved:.2f} turns on the quickest route" if math.isfinite(fixed_mean) else ""
        print(f"choosing from {start} as the cards come{gain}\n         {_times_in_words(race)}")
        for route, chance in routes[:_ROUTES_SHOWN]:
            print(f"{chance:15.1%} {route}")
    taken = [{"tiles": route.split(), "chance": _finite(chance)} for route, chance in routes]
    return {**_times_as_json(race), "saves": _finite(saved), "routes": taken}


def _run_route(args: argparse.Namespace) -> None:
    racer = _read_racer(args)
    answers, remarks = [], set()
    for start in args.start or NORTH:
        cheapest = cl.cheapest_route(racer, start, avoid_desert=args.avoid_desert)
        quickest = cl.fastest_route(racer, start, builds=args.builds, avoid_desert=args.avoid_desert)
        # Often they are one route, which is then solved once.
        forecasts = {route: cl.rally_time(racer, route, builds=args.builds) for route in {cheapest, quickest}}
        answer: dict[str, Any] = {"start": cheapest.tiles[0]}
        for name, route in (("cheapest", cheapest), ("quickest", quickest)):
            times = forecasts[route]
            answer[name] = {"tiles": route.tiles, "cards": route.cards, "bill": route.bill, **_times_as_json(times)}
            if not args.json:
                print(f"{name} {route}\n         {_times_in_words(times)}")
        try:
            answer["choosing"] = _choosing_car(racer, answer["start"], forecasts[quickest].mean(), args)
        except LimitError as error:  # fixed routes take more builds
            remarks.add(f"only fixed routes are shown, since {error.cause}")
        answers.append(answer)
    for remark in remarks:
        _complain(remark)
    if args.json:
        _print_json({"unit": cl.Distribution.unit, "starts": answers})


def _run_laps(args: argparse.Namespace) -> None:
    racer = _read_racer(args)
    place = {"at": args.at, "lap": args.lap, "tolls_paid": args.tolls_paid}
    answers = []
    for start in args.start or racer.board.buoys:
        race = cl.regatta_time(racer, start, laps=args.laps, builds=args.builds, **place)
        laps = [_times_as_json(lap) for lap in race.laps]
        answers.append({"start": race.start, **_times_as_json(race), "laps": laps})
        if not args.json:
            lap_means = " + ".join(f"{lap.mean():.2f}" for lap in race.laps)
            print(f"from {race.start:3} {_times_in_words(race)}; laps {lap_means}")
    if args.json:
        _print_json({"unit": cl.Distribution.unit, "starts": answers})


def _export(game: cl.Game, args: argparse.Namespace) -> None:
    if args.gif:
        game.save_gif(args.gif, overwrite=args.overwrite)
    if args.html:
        game.save_html(args.html, review=cl.review(game) if args.review else None, overwrite=args.overwrite)


def _read_game_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `cl.play` and `cl.simulate` share."""
    board = Board.load(args.board, custom=args.custom) if args.board else args.board
    bots = {} if args.bots is None else {"bots": args.bots}
    return {"seed": args.seed, "board": board, "rules": _read_rules(args), **bots}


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
    holders = [name for name in game.players if has_unknown_cards(game, name)]
    if holders and game.record.has_unknown_piles:
        return f"{history.headline(game)} (unknown cards with {', '.join(holders)})"
    if guessed := sum(move.gives[UNKNOWN] or 1 for move in game.moves if move.guessed):
        return f"{history.headline(game)} ({counted(guessed, 'card')} guessed)"
    return history.headline(game)


def _run_check(args: argparse.Namespace) -> int:
    if (args.html or args.gif) and len(args.files) > 1:
        raise ReadError(f"--html and --gif save one game, not {len(args.files)}; give one file")
    status = 0
    for path in args.files:
        try:
            game = cl.load(path)
            as_json = _position_as_json(game)
            told = _position_in_words(game)
        except CatanError as error:
            status = 1
            move = error.move if isinstance(error, cl.GameError) else 0
            as_json = {"error": {"move": move, "message": str(error)}}
            told = str(error)
        else:
            _export(game, args)
        if args.json:
            _print_json({"file": path, **as_json})
        else:
            print(f"{path}: {told}")
    return status


def _run_play(args: argparse.Namespace) -> None:
    game = cl.play(args.variant, players=args.players or None, **_read_game_options(args))
    if args.out:
        game.save(args.out, overwrite=args.overwrite)
    _export(game, args)
    if args.json:
        ending = {"seed": game.seed, "ended_by": game.ended_by, "turns": game.turn}
        _print_json(ending | _position_as_json(game))
    elif args.out or args.html or args.gif:
        print(f"{history.headline(game)} (seed {game.seed})")
    else:
        print(str(game).rstrip())


def _run_simulate(args: argparse.Namespace) -> None:
    from catan_lab.study.study import headline

    if args.csv:
        _files.check_replaceable(args.csv, "csv", args.overwrite, b"game,seat")
    by = args.by or "auto"
    options = {"games": args.games, "workers": args.workers, "folder": args.folder, "width": args.width}
    with warnings.catch_warnings(record=True) as remarks:
        study = cl.simulate(args.variant, rotate=not args.no_rotate, by=by, **options, **_read_game_options(args))
    for remark in remarks:
        _complain(remark.message)
    if args.csv:
        study.save_csv(args.csv, overwrite=args.overwrite)
    if study.games and args.json:
        rates = json.loads(study.win_rates(by).table.reset_index().to_json(orient="records"))
        _print_json({"games": study.games, "unfinished": study.unfinished, "seed": study.seed, "wins": rates})
    elif study.games:
        print(f"{headline(study)}\n{study.win_rates(by)}")
    if study.interrupted:
        raise SystemExit(_INTERRUPTED)


def _install_source(typed: str | None) -> str | None:
    """A file or a folder here is named in full, since the notebooks run elsewhere."""
    from catan_lab.lessons.handouts import install_cell

    if typed is None:
        return None
    is_here = typed and "://" not in typed and Path(typed).exists()
    source = Path(typed).absolute().as_posix() if is_here else typed
    install_cell(source)  # refuses a bad one
    return source


def _run_course(args: argparse.Namespace) -> None:
    from catan_lab.lessons.course import KEY_TABLE, STUDENTS, CourseFolder, TeachersFile
    from catan_lab.lessons.roster import read_roster

    if (args.name or args.id) and not args.roster:
        raise ReadError("--name and --id choose columns of a roster; give it with --roster")
    roster = read_roster(args.roster, args.name, args.id) if args.roster else None
    questions = TeachersFile(args.questions) if args.questions else None
    course = CourseFolder(args.folder, args.seed, args.print, _install_source(args.install), questions)
    if roster:
        course.enrol(roster.entries)
    _print_class(course.key, roster.passed_over if roster else [])
    try:
        with closing(course.write()) as progress:
            for line in progress:
                print(line, flush=True)
    except KeyboardInterrupt:
        course.remarks.append("what is written is kept; run the same command again to go on")
        raise
    finally:
        for remark in course.remarks:
            _complain(remark)
    if students := course.key.present():
        print(f"{counted(len(students), 'student')} in {args.folder / STUDENTS}")
        print(f"their answers are in {args.folder / KEY_TABLE}; keep the teacher's folder to yourself")
    else:
        print(f"the lessons are in {args.folder}; keep the teacher's folder to yourself")


def _print_class(key: ClassKey, passed_over: Sequence[str]) -> None:
    from catan_lab.lessons.roster import without_number

    if key.students:
        print("the class, as it was read:")
    for name, student in key.students.items():
        cells = {heading: " ".join(cell.split()) for heading, cell in student.cells.items()}
        bare = " ".join(without_number(name).split())
        about = "".join(f"; {heading} {cell}" for heading, cell in cells.items() if cell not in bare)
        about += f"; in the folder {student.folder}" if student.folder != name else ""
        left = "; no longer in the roster, so left out of the marks, but their folder is kept"
        print(f"  {name}{left if student.has_left else about}")
    for line in passed_over:
        print(line)
    if key.students and not any(student.ids for student in key.students.values()):
        print("no ID or e-mail column was found (see --id), so a name that is corrected later makes a new student")
    sys.stdout.flush()


def _run_mark(args: argparse.Namespace) -> None:
    import pandas as pd

    from catan_lab.lessons.course import find_course
    from catan_lab.lessons.handouts import SOURCES
    from catan_lab.lessons.marking import COLUMNS, Marking, class_page
    from catan_lab.lessons.roster import CLASS_FILE

    if not args.folder.is_dir():
        raise ReadError(f"{args.folder} is not a folder; name the one with the notebooks that were handed in")
    lessons = sorted({check_int("--lesson", number, 1, len(SOURCES)) for number in args.lesson or SOURCES})
    which = f"_lesson_{'_'.join(map(str, lessons))}" if args.lesson else ""
    table = args.csv or args.folder / f"marks{which}.csv"
    _files.check_suffix(table, [".csv"])
    page = args.html or table.with_suffix(".html")
    _files.check_suffix(page, [".html", ".htm"])
    if args.gradebook and _files.check_suffix(args.gradebook, [".csv"]) and args.gradebook.resolve() == table.resolve():
        raise ReadError(f"the marks go to {table}; give --gradebook another name")
    # Before the page is written, so that the two agree.
    _files.check_replaceable(table, "csv", args.overwrite, ",".join(COLUMNS).encode())

    course = find_course(args.folder, args.course)
    marking = Marking(args.folder, course, lessons)
    if args.gradebook:
        _files.save_csv(args.gradebook, pd.DataFrame(marking.gradebook(), dtype=object), args.overwrite)
    _files.save(page, class_page(marking.marks).encode(), "html", args.overwrite)
    rows = [mark.row() for mark in marking.marks]
    _files.save_csv(table, pd.DataFrame(rows, columns=list(COLUMNS), dtype=object), args.overwrite)
    _report(marking)
    print(f"wrote {in_words(filter(None, (table, page, args.gradebook)))}")
    if course is None:
        trust = "so each notebook's name and seed are taken on trust, and your own questions are not marked"
        _complain(f"found no {CLASS_FILE} (see --course), {trust}")


def _report(marking: Marking) -> None:
    from catan_lab.lessons.marking import MARKED, MISSING, NOT_RUN, UNREADABLE

    # A wrong folder can hold thousands of files, so those that are named like notebooks come first.
    left_out = sorted(marking.left_out, key=lambda entry: not entry[0].lower().endswith(".ipynb"))
    listed = _MOST_OTHER_FILES + sum(file.lower().endswith(".ipynb") for file, _ in left_out)
    for file, reason in left_out[:listed]:
        print(f"left out {file}: {reason}")
    if left_out[listed:]:
        print(f"left out {counted(len(left_out) - listed, 'more file')}, not named like notebooks")
    for mark in marking.marks:
        if mark.notes:
            print(f"{mark.student}, lesson {mark.lesson}: {'; '.join(mark.notes)}")
    counts = Counter(mark.status for mark in marking.marks)
    unreadable = f"{counts[UNREADABLE]} unreadable, " if counts[UNREADABLE] else ""
    print(
        f"{counted(counts[MARKED], 'notebook')} marked, {counts[NOT_RUN]} not run, {unreadable}"
        f"{counts[MISSING]} not handed in, {counted(len(left_out), 'file')} left out"
    )
