"""`catan-lab` with no command, which opens the notebooks in JupyterLab."""

import asyncio
import os
import posixpath
import re
import signal
import sys
from collections.abc import Iterable
from contextlib import chdir, closing
from pathlib import Path
from urllib.parse import quote

from catan_lab._files import write_whole
from catan_lab.errors import CatanError

TOUR = "00_tour.ipynb"
_GUIDE = Path("teacher", "guide.md")
_PACKAGE = Path(__file__).parent
_MANUAL = "docs"
_LINK = re.compile(r'(?P<lead>\]\(|src=")(?P<file>[\w./-]*)(?:#(?P<section>[\w-]+))?(?=[)"])')


def home() -> Path:
    """The notebooks' folder: inside an installed package, and beside it in a checkout."""
    return _PACKAGE / "notebooks" if (_PACKAGE / "notebooks").is_dir() else _PACKAGE.parent / "notebooks"


def shipped() -> list[Path]:
    """The notebooks that `catan-lab` copies."""
    return sorted(home().glob("*.ipynb"))


def _copy_names() -> dict[Path, str]:
    """Each shipped file's name in the user's folder: the notebooks on top, and the whole manual in one folder."""
    root = home().parent.resolve()
    names = {path.resolve(): path.name for path in shipped()}
    pages = [root / "README.md", root / "CHANGELOG.md", root / "notebooks/course/guide.md", *root.glob("docs/*.md")]
    names |= {page: f"{_MANUAL}/{page.name}" for page in pages}
    return names | {image: f"{_MANUAL}/images/{image.name}" for image in root.glob("docs/images/*.*")}


def _anchors(page: Path) -> dict[str, str]:
    """JupyterLab's anchor for each of GitHub's. Only JupyterLab keeps a heading's capitals and punctuation."""
    headings = re.findall(r"(?m)^#+ (.+)", page.read_text(encoding="utf-8"))
    anchors = [heading.replace("`", "").replace(" ", "-") for heading in headings]
    return {re.sub(r"[^\w-]", "", anchor.lower()): quote(anchor, safe="'?,:") for anchor in reversed(anchors)}


def _copy_of(source: Path, names: dict[Path, str]) -> bytes:
    """A shipped file's content, with its links leading to the other copies."""

    def relink(link: re.Match[str]) -> str:
        target = (source.parent / link["file"]).resolve() if link["file"] else source
        if target not in names:
            return link[0]
        # A link within a page names its file too, or JupyterLab looks for the heading in all open pages.
        file = posixpath.relpath(f"/{names[target]}", posixpath.dirname(f"/{names[source]}"))
        section = f"#{_anchors(target).get(link['section'], link['section'])}" if link["section"] else ""
        return link["lead"] + file + section

    if source.suffix not in (".md", ".ipynb"):
        return source.read_bytes()
    return _LINK.sub(relink, source.read_text(encoding="utf-8")).encode()


def write_missing(folder: Path, contents: Iterable[tuple[str, bytes]], *, quietly: bool = False) -> None:
    """Write these files into a folder, but never over a file that is there. `quietly` names only the files kept."""
    try:
        for name, content in contents:
            copy = folder / name
            copy.parent.mkdir(parents=True, exist_ok=True)
            if not os.path.lexists(copy):
                write_whole(copy, content)
                if not quietly:
                    print(f"copied {copy}")
            elif copy.read_bytes() != content:
                print(f"kept your {copy}; rename it to get a fresh copy")
    except BrokenPipeError:  # from print, and no fault of the folder
        raise
    except OSError as error:
        raise CatanError(f"cannot use {error.filename}: {error.strerror}; name another folder") from None


def _course_page(folder: Path) -> str | None:
    """What JupyterLab should open if this folder holds lessons, or a whole course; None if it does not."""
    for source in sorted(home().glob("course/*.py")):
        if (folder / f"{source.stem}.ipynb").is_file():
            return f"/lab/tree/{source.stem}.ipynb"
    is_in_a_course = (folder / _GUIDE).is_file() or (folder.name == "students" and (folder.parent / _GUIDE).is_file())
    return "/lab" if is_in_a_course and not (folder / TOUR).exists() else None


def _trust(notebooks: Iterable[bytes]) -> None:
    """Sign the shipped notebooks, as `jupyter trust` does. A copy that was changed elsewhere is not covered.

    One stored output that was never run here leaves a whole notebook untrusted, and a reload then drops its widgets.
    """
    import nbformat
    from nbformat.sign import NotebookNotary

    try:
        notary = NotebookNotary()
        with closing(notary.store):
            for notebook in notebooks:
                notary.sign(nbformat.reads(notebook.decode(), as_version=4))
    except OSError as error:
        cause = f"cannot mark the notebooks as trusted ({error.filename}: {error.strerror})"
        print(f"catan-lab: {cause}; after a reload of the page, run a widget's cell again", file=sys.stderr)


def is_jupyter_flag(option: str) -> bool:
    """Whether JupyterLab takes this option with no value, as it does `--no-browser`."""
    from jupyterlab.labapp import LabApp

    return option.lstrip("-") in LabApp.flags


def _run_jupyterlab(arguments: list[str]) -> None:
    """In this process, so that no parent can kill it on Ctrl-C."""
    from jupyter_core.utils import ensure_event_loop
    from jupyterlab.labapp import LabApp

    # The settings in labconfig/ make a double click open the manual rendered. A user's own settings come first.
    settings = [os.environ.get("JUPYTER_CONFIG_PATH"), str(home())]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, settings))
    # At a POSIX terminal, JupyterLab takes Ctrl-C over and asks. Elsewhere, as on Windows, it would quit and leave its
    # kernels behind; on SIGTERM it shuts them down first.
    old_handler = signal.signal(signal.SIGINT, lambda _number, _frame: signal.raise_signal(signal.SIGTERM))
    try:
        LabApp.launch_instance(arguments)  # type: ignore[no-untyped-call]
    finally:
        signal.signal(signal.SIGINT, old_handler)
    # JupyterLab stops its loop in the middle of any request, whose worker thread then keeps Python from ever exiting.
    # A runner cancels what is left on its loop when it closes.
    with asyncio.Runner(loop_factory=ensure_event_loop):
        pass


def launch(folder: Path, copy_only: bool, for_jupyter: list[str]) -> None:
    """Copy the notebooks and the manual and open the tour, or open a folder of lessons, until JupyterLab stops."""
    page = _course_page(folder.absolute())
    if page is None:
        names = _copy_names()
        manual = {name: _copy_of(source, names) for source, name in names.items()}
        notebooks = {path.name: manual.pop(path.name) for path in shipped()}
        write_missing(folder, notebooks.items())
        write_missing(folder, manual.items(), quietly=True)
        print(f"the manual is in {folder / _MANUAL}")
        _trust(notebooks.values())
        page = f"/lab/tree/{TOUR}"
    else:
        print(f"{folder} holds the course's lessons, so no other notebooks are copied there")
    if not copy_only:
        sys.stdout.flush()
        with chdir(folder):
            _run_jupyterlab([f"--LabApp.default_url={page}", *for_jupyter])
