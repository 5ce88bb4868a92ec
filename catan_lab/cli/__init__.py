"""The `catan-lab` command."""

import argparse
import io
import os
import sys
from collections.abc import Collection, Sequence

from catan_lab.cli import course, forecasts, games, notebooks, options, studies
from catan_lab.errors import CatanError
from catan_lab.version import __version__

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
    notebooks.add_options(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    forecasts.add_commands(commands.add_parser)
    games.add_commands(commands.add_parser)
    studies.add_commands(commands.add_parser)
    course.add_commands(commands.add_parser)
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
            if word_follows and "=" not in option and not notebooks.is_jupyter_flag(option):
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
            return notebooks.launch(args, for_jupyter)
        status: int = args.run(args)
        return status
    except CatanError as error:
        options.complain(error)
        return 1
    except KeyboardInterrupt:
        options.complain("interrupted")
        return options.INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        # Python flushes stdout once more at exit, which would fail again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
