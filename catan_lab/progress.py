"""Progress bars, for notebooks and terminals alike."""

import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeVar

T = TypeVar("T")

PATIENCE = 1.5  # seconds before a bar appears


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


_wanted: ContextVar[Callable[[], bool] | None] = ContextVar("wanted", default=None)


@contextmanager
def in_background(wanted: Callable[[], bool]) -> Iterator[None]:
    """Show no bars, and give up as soon as the work is no longer wanted."""
    token = _wanted.set(wanted)
    try:
        yield
    finally:
        _wanted.reset(token)


def bar(label: str, total: int, done: int = 0, **options: Any) -> Any:
    from tqdm import tqdm

    shell = "IPython" in sys.modules and sys.modules["IPython"].get_ipython()
    file = _CellLine() if hasattr(shell, "kernel") and not _wanted.get() else sys.stderr
    return tqdm(
        desc=label,
        total=total,
        initial=done,
        leave=False,
        file=file,
        mininterval=0.25,
        disable=bool(_wanted.get()),
        **options,
    )


def watched(items: Sequence[T], label: str) -> Iterator[T]:
    """Go through `items`, with a bar once that takes long. Quick work never loads tqdm."""
    if wanted := _wanted.get():
        for item in items:
            time.sleep(0)  # lets a click through
            if not wanted():
                raise UnwantedError
            yield item
        return
    deadline = time.monotonic() + PATIENCE
    for done, item in enumerate(items):
        if time.monotonic() > deadline:
            with bar(label, len(items), done) as shown:
                for later in items[done:]:
                    yield later
                    shown.update()
            return
        yield item
