"""Slow answers, worked out on a thread of their own.

A screen asks for what it shows, and gets None for what is not known yet. Each answer makes a new screen from the state
as it is by then, so a late one cannot overwrite a newer one. Work that the newest screen did not ask for is dropped.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from catan_lab.progress import UnwantedError, in_background

T = TypeVar("T")

KEPT = 120  # answers, of which the longest unused goes first; set by trial


class Answers:
    """Drawing a screen calls `begin`, then `ask` for each slow answer, then `end`."""

    def __init__(self, lock: threading.RLock, redraw: Callable[[], None]) -> None:
        self._lock = lock
        self._redraw = redraw
        self._known: OrderedDict[Hashable, Any] = OrderedDict()
        self._asked: dict[Hashable, Callable[[], Any]] = {}  # by the screen being drawn
        self._wanted = self._asked  # by the last finished screen
        self.faults: list[Exception] = []
        self.thread: threading.Thread | None = None

    def begin(self) -> None:
        self._asked = {}
        self.faults = []

    @contextmanager
    def only_known(self) -> Iterator[None]:
        """Within this, `ask` sets no work going."""
        asked = self._asked
        self.begin()
        try:
            yield
        finally:
            self._asked = asked

    def ask(self, work: Callable[..., T], *arguments: Hashable) -> T | None:
        """`work(*arguments)` if it is known, and else None. If it failed, its error joins `faults`."""
        key = (work, *arguments)
        if key not in self._known:
            self._asked[key] = partial(work, *arguments)
            return None
        self._known.move_to_end(key)
        if isinstance(answer := self._known[key], Exception):
            self.faults.append(answer)
            return None
        return answer  # type: ignore[no-any-return]

    def end(self) -> bool:
        """Start on what the screen asked for, and tell whether anything is still to come."""
        self._wanted = self._asked
        if self._wanted and self.thread is None:
            self.thread = threading.Thread(target=self._work_through_wanted, daemon=True)
            self.thread.start()
        return bool(self._wanted)

    def _work_through_wanted(self) -> None:
        while True:
            with self._lock:
                if not self._wanted:
                    self.thread = None
                    return
                key, work = next(iter(self._wanted.items()))
            try:
                with in_background(partial(self._is_wanted, key)):
                    answer = work()
            except UnwantedError:
                continue
            except Exception as error:
                answer = error.with_traceback(None)  # its frames hold the solver's arrays
            with self._lock:
                self._known[key] = answer
                if len(self._known) > KEPT:
                    self._known.popitem(last=False)
                if self._wanted.pop(key, None):
                    self._redraw()

    def _is_wanted(self, key: Hashable) -> bool:
        return key in self._wanted
