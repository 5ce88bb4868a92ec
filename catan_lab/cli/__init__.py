"""The `catan-lab` command."""

import argparse
import os
import sys
from collections.abc import Sequence

from catan_lab import __version__
from catan_lab.cli import forecasts, games, notebooks, options, studies
from catan_lab.errors import CatanError


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="catan-lab",
        description="With no command: copy the notebooks into a folder, and open the tour in JupyterLab. "
        "Other options, such as --no-browser or --port=8899, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=__version__)
    notebooks.add_options(parser)
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")
    forecasts.add_commands(commands.add_parser)
    games.add_commands(commands.add_parser)
    studies.add_commands(commands.add_parser)
    notebooks.add_commands(commands.add_parser)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser = _parser()
    args, args_for_jupyter = parser.parse_known_args(arguments)
    try:
        if args.command is None:
            return notebooks.launch(args, args_for_jupyter)
        return int(args.run(parser.parse_args(arguments)) or 0)
    except CatanError as error:
        options.complain(error)
        return 1
    except KeyboardInterrupt:
        options.complain("interrupted")
        return options.INTERRUPTED
    except BrokenPipeError:  # as with `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
