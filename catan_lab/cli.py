"""The `catan-lab` command."""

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
from pathlib import Path
from typing import TYPE_CHECKING, Any

import catan_lab as cl
from catan_lab import __version__, _files, _launcher
from catan_lab._checks import check_int
from catan_lab._display import counted
from catan_lab._launcher import write_missing
from catan_lab.board.board import Board
from catan_lab.board.places import NORTH
from catan_lab.board.resources import UNKNOWN
from catan_lab.board.rules import Rules
from catan_lab.errors import CatanError, ReadError, quote
from catan_lab.game.game import has_unknown_cards
from catan_lab.races import VARIANTS, Race

if TYPE_CHECKING:
    from catan_lab.forecast.distribution import Distribution
    from catan_lab.lessons.marking import Marking

# ----------------------------------------------------------------------------
# What several commands share: their options, and their ways of printing.

AddCommand = Callable[..., argparse.ArgumentParser]

INTERRUPTED = 130  # the exit status that shells give after Ctrl-C
_JSON_DECIMALS = 4  # set by eye


def add_shared(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--custom", action="store_true", help="admit a board that is not the boxed mix")
    rule = "a rule option, such as laps=1, stash=false or finish=D1,D2"
    add_list(parser, "--rule", "NAME=VALUE", rule, nargs=1)
    add_json(parser)


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print JSON")


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="save even over a file made or edited elsewhere")


def add_list(parser: argparse.ArgumentParser, name: str, item: str, text: str, nargs: int | str = "+") -> None:
    """An option that takes several items, and may be given more than once."""
    parser.add_argument(name, nargs=nargs, action="extend", default=[], metavar=item, help=text)


def split_commas(items: list[str]) -> list[str]:
    """Items that were given apart, or joined by commas."""
    return [part.strip() for item in items for part in item.split(",") if part.strip()]


def read_board(args: argparse.Namespace) -> Board:
    return Board.load(args.board, custom=args.custom)


def read_rules(args: argparse.Namespace) -> Rules:
    """The rules from each `--rule NAME=VALUE`. A value with commas is a list."""
    options: dict[str, Any] = {}
    for typed in args.rule:
        name, equals, value = typed.partition("=")
        if not equals:
            raise ReadError(f"--rule takes NAME=VALUE, such as laps=1, not {quote(typed)}")
        values = [_read_value(part) for part in split_commas([value.strip("[]")])]
        options[name.strip().replace("-", "_")] = values[0] if len(values) == 1 else values
    return Rules(**options)


def _read_value(typed: str) -> object:
    """A number, true or false as such, and any other word as it is."""
    try:
        return tomllib.loads(f"value = {typed.lower()}")["value"]
    except tomllib.TOMLDecodeError:
        return typed


def headline(result: object) -> str:
    """The one line that sums up a game or a study: its repr without the angle brackets."""
    return repr(result)[1:-1]


def complain(message: object) -> None:
    print(f"catan-lab: {message}", file=sys.stderr)


def print_json(result: dict[str, Any]) -> None:
    print(json.dumps(result, allow_nan=False))


def finite(number: float) -> float | None:
    """A number for JSON, which has no infinity: rounded, or None."""
    return round(number, _JSON_DECIMALS) if math.isfinite(number) else None


# ----------------------------------------------------------------------------
# `catan-lab route` and `catan-lab laps`.

_INTERVAL = 0.8  # the share of races inside the interval shown; the JSON key `interval80` promises it


def _add_forecast_commands(add: AddCommand) -> None:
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
    add_list(parser, "--start", "TILE", start_help)
    add_list(parser, "--settlements", "CORNER", "such as A1-A2-B2 C1-C2-D1")
    add_list(parser, "--cities", "CORNER", "likewise")
    add_list(parser, "--roads", "SIDE", "such as A2-B2 C2-D1")
    add_list(parser, "--taken", "PLACE", "opponents' corners and sides")
    add_list(parser, "--builds", "MOVE", 'builds allowed, such as "city A1-A2-B2"')
    parser.add_argument("--hand", default="", metavar="CARDS", help='such as "2 wood 1 ore"')
    parser.add_argument("--stash", default="", metavar="CARDS", help="likewise")
    parser.add_argument("--players", type=int, default=4, help="3 or 4 (default: 4)")
    parser.add_argument("--seat", type=int, default=1, help="rolls before the first turn, one's own too (default: 1)")
    add_shared(parser)


def _read_racer(args: argparse.Namespace) -> cl.Racer:
    rules = read_rules(args)
    return cl.Racer(
        read_board(args),
        settlements=split_commas(args.settlements),
        cities=split_commas(args.cities),
        roads=split_commas(args.roads),
        taken=split_commas(args.taken),
        hand=args.hand,
        stash=args.stash,
        players=args.players,
        seat=args.seat,
        rules=rules,
    )


def _read_starts(args: argparse.Namespace, default: Sequence[str]) -> Sequence[str]:
    starts = split_commas(args.start)
    return starts if starts else default


def _times_as_json(times: Distribution) -> dict[str, Any]:
    return {
        "mean": finite(times.mean()),
        "std": finite(times.std()),
        "median": finite(times.median()),
        "tolerance": finite(times.tolerance),
        "interval80": [finite(end) for end in times.interval(_INTERVAL)],
    }


def _times_in_words(times: Distribution) -> str:
    if math.isinf(times.mean()):
        return "never finishes for certain (are the --settlements given?)"
    low, high = times.interval(_INTERVAL)
    return f"mean {times.mean():.2f} own turns, {_INTERVAL:.0%} within {low:.0f} to {high:.0f}"


def _run_route(args: argparse.Namespace) -> int:
    racer = _read_racer(args)
    builds = split_commas(args.builds)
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
        print_json({"unit": cl.Distribution.unit, "starts": answers})
    return 0


def _run_laps(args: argparse.Namespace) -> int:
    racer = _read_racer(args)
    builds = split_commas(args.builds)
    answers = []
    for start in _read_starts(args, default=racer.board.buoys):
        race = cl.regatta_time(racer, start, laps=args.laps, tolls_paid=args.tolls_paid, builds=builds)
        laps = [_times_as_json(lap) for lap in race.laps]
        answers.append({"start": race.start, **_times_as_json(race), "laps": laps})
        if not args.json:
            lap_means = " + ".join(f"{lap.mean():.2f}" for lap in race.laps)
            print(f"from {race.start:3} {_times_in_words(race)}; laps {lap_means}")
    if args.json:
        print_json({"unit": cl.Distribution.unit, "starts": answers})
    return 0


# ----------------------------------------------------------------------------
# `catan-lab check` and `catan-lab play`.


def _add_game_commands(add: AddCommand) -> None:
    check = add("check", help="replay game files under the rules")
    check.add_argument("files", nargs="+", metavar="FILE")
    add_json(check)
    _add_export_options(check)
    check.set_defaults(run=_run_check)
    play = add("play", help="let bots play one game, and print or save its file")
    add_game_options(play)
    add_list(play, "--players", "NAME", "in seat order (default: red blue white orange)")
    play.add_argument("-o", "--out", "--output", metavar="FILE", help="save the game file here")
    _add_export_options(play)
    play.set_defaults(run=_run_play)


def _add_export_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--html", metavar="FILE", help="save a replay that works offline")
    parser.add_argument("--review", action="store_true", help="add the race's review to that replay")
    parser.add_argument("--gif", metavar="FILE", help="save a short film; the name ends in .gif")
    add_overwrite(parser)


def _export(game: cl.Game, args: argparse.Namespace) -> None:
    if args.gif:
        game.save_gif(args.gif, overwrite=args.overwrite)
    if args.html:
        game.save_html(args.html, review=cl.review(game) if args.review else None, overwrite=args.overwrite)


def add_game_options(parser: argparse.ArgumentParser) -> None:
    """The options that `play` and `simulate` share."""
    parser.add_argument("variant", choices=VARIANTS)
    add_list(parser, "--bots", "BOT", "for each seat: random, sprinter, builder, planner (the default) or expert")
    parser.add_argument("--seed", type=int, help="the same seed gives the same result")
    parser.add_argument("--board", metavar="FILE", help="a file of board text (default: random)")
    add_shared(parser)


def read_game_options(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `cl.play` and `cl.simulate` share."""
    arguments = {"seed": args.seed, "board": args.board}
    if args.board:
        arguments["board"] = read_board(args)
    arguments["rules"] = read_rules(args)
    if args.bots:
        arguments["bots"] = split_commas(args.bots)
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
        return f"{headline(game)} (unknown cards with {', '.join(holders)})"
    if guessed := sum(move.gives[UNKNOWN] or 1 for move in game.moves if move.guessed):
        return f"{headline(game)} ({counted(guessed, 'card')} guessed)"
    return headline(game)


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
            print_json({"file": path, **as_json})
        else:
            print(f"{path}: {in_words}")
    return status


def _run_play(args: argparse.Namespace) -> int:
    names = split_commas(args.players)
    game = cl.play(args.variant, players=names if names else None, **read_game_options(args))
    if args.out:
        game.save(args.out, overwrite=args.overwrite)
    _export(game, args)
    if args.json:
        ending = {"seed": game.seed, "ended_by": game.ended_by, "turns": game.turn}
        print_json(ending | _position_as_json(game))
    elif args.out or args.html or args.gif:
        print(f"{headline(game)} (seed {game.seed})")
    else:
        print(str(game).rstrip())
    return 0


# ----------------------------------------------------------------------------
# `catan-lab simulate`.


def _add_study_commands(add: AddCommand) -> None:
    simulate = add("simulate", help="play many games, and print win rates with their intervals")
    add_game_options(simulate)
    simulate.add_argument("--games", type=int, help="how many (default: 1000); with --width, the most")
    simulate.add_argument("--workers", type=int, default=1, help="local processes (default: 1)")
    simulate.add_argument("--folder", help="save the games here as they finish; the same command resumes")
    simulate.add_argument("--width", type=float, help="stop once every interval is this narrow, such as 0.05")
    add_list(simulate, "--by", "COLUMN", "such as seat or start (default: bot, or seat if all are alike)")
    simulate.add_argument("--no-rotate", action="store_true", help="keep each bot in its seat")
    simulate.add_argument("--csv", metavar="FILE", help="write a row per game and player")
    add_overwrite(simulate)
    simulate.set_defaults(run=_run_simulate)


def _run_simulate(args: argparse.Namespace) -> int:
    if args.csv:
        _files.check_replaceable(args.csv, "csv", args.overwrite)
    columns = split_commas(args.by)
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
            **read_game_options(args),
        )
    for remark in remarks:
        complain(remark.message)
    if args.csv:
        study.save_csv(args.csv, overwrite=args.overwrite)
    if study.games and args.json:
        rates = json.loads(study.win_rates(by).table.reset_index().to_json(orient="records"))
        print_json({"games": study.games, "unfinished": study.unfinished, "seed": study.seed, "wins": rates})
    elif study.games:
        print(f"{headline(study)}\n{study.win_rates(by)}")
    if study.interrupted:
        raise SystemExit(INTERRUPTED)
    return 0


# ----------------------------------------------------------------------------
# `catan-lab course` and `catan-lab mark`.

_MOST_OTHER_FILES = 50  # that are listed as left out, beside the notebooks


def _add_course_commands(add: AddCommand) -> None:
    course = add("course", help="write the probability course: a student's and a teacher's copy of each lesson")
    course.add_argument("folder", type=Path, metavar="DIR")
    course.add_argument(
        "--seed", type=int, help="a random board, in place of the beginners' one; with --roster, other numbers for all"
    )
    course.add_argument("--roster", type=Path, metavar="CSV", help="names: each student gets a folder and own numbers")
    course.add_argument("--print", action="store_true", help="also write worksheets and answer keys, as HTML")
    course.add_argument("--install", metavar="SOURCE", help="start each lesson with a cell that pip-installs from here")
    course.add_argument("--questions", type=Path, metavar="PY", help="run this file of yours, which adds questions")
    course.set_defaults(run=_run_course)

    mark = add("mark", help="mark the lessons that were handed in, without running them")
    mark.add_argument("folder", type=Path, metavar="DIR", help="the notebooks are looked for here, at any depth")
    mark.add_argument("--csv", type=Path, metavar="FILE", help="the marks (default: marks.csv in DIR)")
    mark.add_argument("--html", type=Path, metavar="FILE", help="the page for the next class (default: beside the CSV)")
    mark.add_argument("--course", type=Path, metavar="DIR", help="the course's folder, if DIR is not in it")
    mark.add_argument("--lesson", type=int, nargs="+", action="extend", metavar="N", help="mark only these lessons")
    add_overwrite(mark)
    mark.set_defaults(run=_run_mark)


def _install_source(typed: str | None) -> str | None:
    """A file or a folder here is named in full, since the notebooks run elsewhere."""
    from catan_lab.lessons.handouts import install_cell

    if typed is None:
        return None
    install_cell(typed)  # refuses a bad source
    return Path(typed).absolute().as_posix() if "://" not in typed and Path(typed).exists() else typed


def _run_course(args: argparse.Namespace) -> int:
    from catan_lab.lessons.course import KEY_TABLE, STUDENTS, CourseFolder, File, TeachersFile
    from catan_lab.lessons.roster import read_roster

    listed = read_roster(args.roster) if args.roster else []
    questions = TeachersFile(args.questions) if args.questions else None
    course = CourseFolder(args.folder, args.seed, args.print, _install_source(args.install), questions)
    names = course.enrol(listed)
    # All is made before anything is written, so that a faulty question leaves no half of a course behind.
    common = list(course.common_files(with_students_copy=not names))
    own_files: list[File] = []
    for place, name in enumerate(names, 1):
        print(f"{place} of {len(names)}: {name}", flush=True)
        own_files += course.files_of(name)
    write_missing(args.folder, common)
    course.save_key()
    write_missing(args.folder, own_files, quietly=True)
    for remark in course.remarks:
        complain(remark)
    if names:
        print(f"{counted(len(course.key.students), 'student')} in {args.folder / STUDENTS}")
        print(f"their answers are in {args.folder / KEY_TABLE}; keep the teacher's folder to yourself")
    return 0


def _run_mark(args: argparse.Namespace) -> int:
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
    _files.check_replaceable(table, "csv", args.overwrite)  # before the page is written, so that the two agree

    course = find_course(args.folder, args.course)
    marking = Marking(args.folder, course, lessons)
    _files.save(page, class_page(marking.marks).encode(), "html", args.overwrite)
    rows = [mark.row() for mark in marking.marks]
    _files.save_csv(table, pd.DataFrame(rows, columns=list(COLUMNS), dtype=object), args.overwrite)
    _report(marking)
    print(f"wrote {table} and {page}")
    if course is None:
        trust = "so each notebook's name and seed are taken on trust, and your own questions are not marked"
        complain(f"found no {CLASS_FILE} (see --course), {trust}")
    return 0


def _report(marking: Marking) -> None:
    from catan_lab.lessons.marking import MARKED, MISSING, NOT_RUN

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
    print(
        f"{counted(counts[MARKED], 'notebook')} marked, {counts[NOT_RUN]} not run, {counts[MISSING]} not handed in, "
        f"{counted(len(left_out), 'file')} left out"
    )


# ----------------------------------------------------------------------------
# The `catan-lab` command.

_OWN_FLAGS = ("-h", "--help", "--version", "--copy-only")


def _parser() -> tuple[argparse.ArgumentParser, Collection[str]]:
    """The parser, and the names of its commands."""
    parser = argparse.ArgumentParser(
        prog="catan-lab",
        description="With no command: copy the notebooks into a folder, and open the tour in JupyterLab. "
        "Other options, such as --no-browser or --port 8899, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=__version__)
    _launcher.add_options(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    _add_forecast_commands(commands.add_parser)
    _add_game_commands(commands.add_parser)
    _add_study_commands(commands.add_parser)
    _add_course_commands(commands.add_parser)
    return parser, commands.choices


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
            return _launcher.launch(args, for_jupyter)
        status: int = args.run(args)
        return status
    except CatanError as error:
        complain(error)
        return 1
    except KeyboardInterrupt:
        complain("interrupted")
        return INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        # Python flushes stdout once more at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
