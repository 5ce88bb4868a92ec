"""What several commands share: their options, and their ways of printing."""

import argparse
import json
import math
import sys
import tomllib
from collections.abc import Callable
from typing import Any

from catan_lab.board.board import Board
from catan_lab.errors import ReadError, quote
from catan_lab.rules.options import Rules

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
