"""`catan-lab` with no command: the notebooks, in JupyterLab."""

import argparse
import os
import subprocess
import sys
from pathlib import Path

from catan_lab.errors import CatanError
from catan_lab.files import write_whole

TOUR = "00_tour.ipynb"
_PACKAGE = Path(__file__).parents[1]


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dir", type=Path, default=Path("catan-lab-notebooks"), help="the folder (default: %(default)s)"
    )
    parser.add_argument("--copy-only", action="store_true", help="copy the notebooks, and do not start JupyterLab")


def shipped() -> list[Path]:
    """The notebooks: inside an installed package, and beside it in a checkout."""
    return sorted(_PACKAGE.glob("notebooks/*.ipynb")) or sorted(_PACKAGE.parent.glob("notebooks/*.ipynb"))


def copy_notebooks(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for notebook in shipped():
            copy = folder / notebook.name
            if not os.path.lexists(copy):
                write_whole(copy, notebook.read_bytes())
                print(f"copied {copy}")
            elif copy.read_bytes() != notebook.read_bytes():
                print(f"kept your {copy}; rename it to get a fresh copy")
    except OSError as error:
        raise CatanError(f"cannot use {error.filename}: {error.strerror}; name another folder with --dir") from None


def launch(args: argparse.Namespace, for_jupyter: list[str]) -> int:
    copy_notebooks(args.dir)
    if args.copy_only:
        return 0
    sys.stdout.flush()
    command = [sys.executable, "-m", "jupyterlab", f"--LabApp.default_url=/lab/tree/{TOUR}", *for_jupyter]
    if os.name == "posix":  # JupyterLab takes this process over, and with it Ctrl-C
        os.chdir(args.dir)
        os.execv(sys.executable, command)
    return subprocess.call(command, cwd=args.dir)
