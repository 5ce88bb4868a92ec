"""Slow answers, worked out on a thread of their own.

A screen asks for what it shows, the most urgent first, and gets None for what is not known yet. The thread touches no
widget: the page asks for news, and the screen is then drawn from the state as it is. So a late answer cannot overwrite
a newer one.
"""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

from catan_lab._progress import UnwantedError, in_background

T = TypeVar("T")

KEPT = 200  # answers, of which the longest unused goes first; more than any one screen asks for


class Answers:
    """Drawing a screen calls `begin`, then `ask` for each slow answer, then `end`."""

    def __init__(self, lock: threading.RLock) -> None:
        self._lock = lock
        self._known: OrderedDict[Hashable, Any] = OrderedDict()
        self._asked: dict[Hashable, Callable[[], Any]] = {}  # by the screen being drawn
        self._wanted = self._asked  # by the last finished screen
        self._urgent: Hashable = None  # the first of those
        self.faults: list[Exception] = []
        self.news = threading.Event()  # set when an answer has come since the last screen
        self.thread: threading.Thread | None = None

    def begin(self) -> None:
        self._asked = {}
        self.faults = []
        self.news.clear()

    @contextmanager
    def only_known(self) -> Iterator[None]:
        """Within this, `ask` sets no work going."""
        asked, faults = self._asked, self.faults
        self._asked, self.faults = {}, []
        try:
            yield
        finally:
            self._asked, self.faults = asked, faults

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
        self._urgent = next(iter(self._wanted), None)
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
                self._urgent = key
            try:
                with in_background(partial(self._is_urgent, key)):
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
                    self.news.set()

    def _is_urgent(self, key: Hashable) -> bool:
        """Long work gives way to what a later click has asked for."""
        return key == self._urgent
