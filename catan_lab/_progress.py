"""Progress bars, for notebooks and terminals alike."""

import os
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 1.5  # seconds before a bar appears: sooner flashes bars at quick work, and later looks like a hang
_REDRAW_SECONDS = 0.25  # the least time between two updates of a bar, each of which is a message to a notebook
_FALSE_WORDS = ("", "0", "false", "no", "off", "f", "n")  # what tqdm reads as false in a variable


class _CellLine:
    """A line of a cell's output that leaves nothing behind, unlike a stream or a widget."""

    encoding = "utf-8"

    def __init__(self) -> None:
        from IPython.display import display

        self._handle = display({"text/plain": ""}, raw=True, display_id=True)

    def write(self, text: str) -> None:
        self._handle.update({"text/plain": text.strip()}, raw=True)

    def flush(self) -> None:
        pass


class UnwantedError(Exception):
    """Nobody waits for this work any more."""


# Set only during background work: each of these tells whether somebody still waits for the result.
_wanted: ContextVar[tuple[Callable[[], bool], ...]] = ContextVar("wanted", default=())


@contextmanager
def in_background(wanted: Callable[[], bool]) -> Iterator[None]:
    """Show no bars, and give up as soon as the work is no longer wanted. Any thread that helps may call `wanted`."""
    token = _wanted.set((*_wanted.get(), wanted))
    try:
        yield
    finally:
        _wanted.reset(token)


def check_wanted() -> None:
    """Raise `UnwantedError` in background work that nobody waits for."""
    for wanted in _wanted.get():
        if not wanted():
            raise UnwantedError


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def _are_bars_seen() -> bool:
    """Not in background work, in a script's log, or with tqdm's own switch."""
    if _wanted.get() or os.environ.get("TQDM_DISABLE", "").strip().lower() not in _FALSE_WORDS:
        return False
    return _in_notebook() or (hasattr(sys.stderr, "isatty") and sys.stderr.isatty())


def bar(label: str, total: int, done: int = 0, **style: Any) -> Any:
    """A tqdm bar that vanishes when it is closed. The user's TQDM_ variables go before `style`."""
    from tqdm import tqdm

    if not _are_bars_seen():
        return tqdm(total=total, initial=done, disable=True)
    style = {"leave": False, "mininterval": _REDRAW_SECONDS, **style}
    options = {name: value for name, value in style.items() if f"TQDM_{name.upper()}" not in os.environ}
    if _in_notebook():
        options |= {"file": _CellLine(), "position": 0}  # a cell's line has no cursor to move for a bar within a bar
    return tqdm(desc=label, total=total, initial=done, disable=False, **options)


def watched(items: Sequence[T], label: str) -> Iterator[T]:
    """Go through `items`, with a bar once that takes long. Quick work never loads tqdm."""
    deadline = time.monotonic() + PATIENCE
    for done, item in enumerate(items):
        if _wanted.get():
            time.sleep(0)  # lets another thread handle a click
            check_wanted()
        elif time.monotonic() > deadline:
            with bar(label, len(items), done) as shown:
                for later in items[done:]:
                    yield later
                    shown.update()
            return
        yield item
