"""Work on several cores. The kernels release the GIL, so threads are enough, and none outlives its call."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cached_property
from typing import Any, TypeVar

from catan_lab._progress import check_wanted, in_background, watched

T = TypeVar("T")
R = TypeVar("R")

_MOST_THREADS = 8  # more would mostly wait for the GIL, and each takes memory

# Shared by all calls within the outermost one, so that together they never use more threads than it may.
_idle_cores: ContextVar[threading.Semaphore | None] = ContextVar("idle cores", default=None)


def unlocked_property(find: Callable[[Any], R]) -> "cached_property[R]":
    """A `cached_property` that threads can work out for several objects at once, as they all can from Python 3.12."""
    cached = cached_property(find)
    vars(cached)["lock"] = nullcontext()
    return cached


def thread_count() -> int:
    """The cores that this process may use, unless `NUMBA_NUM_THREADS` or `numba.set_num_threads` allows fewer."""
    import numba

    allowed = numba.config.NUMBA_NUM_THREADS
    with suppress(ValueError):  # Numba has started no threads, and asking for their number would start them
        numba.threading_layer()
        allowed = numba.get_num_threads()
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else allowed
    return int(min(allowed, cores, _MOST_THREADS))


@contextmanager
def using_threads(count: int | None = None) -> Iterator[threading.Semaphore]:
    """Within this, all work shares so many threads. By default it shares those of the work that it is part of."""
    idle = _idle_cores.get()
    if count or idle is None:
        idle = threading.Semaphore((count or thread_count()) - 1)
    token = _idle_cores.set(idle)
    try:
        yield idle
    finally:
        _idle_cores.reset(token)


def in_parallel(work: Callable[[T], R], items: Sequence[T], label: str = "") -> list[R]:
    """`[work(item) for item in items]`, where a thread on each idle core helps. With a `label`, a bar may show.

    The error raised is that of the first item that fails. The helpers give up at their next `check_wanted` if this
    thread is interrupted, or if its work is no longer wanted.
    """
    waiting = deque(enumerate(items))
    results: dict[int, R] = {}
    errors: dict[int, Exception] = {}
    helpers: list[threading.Thread] = []
    wanted = True

    def work_on_next() -> None:
        try:
            at, item = waiting.popleft()
        except IndexError:
            return
        try:
            check_wanted()
            results[at] = work(item)
        except Exception as error:
            errors[at] = error
            waiting.clear()

    def help_out() -> None:
        with in_background(lambda: wanted):
            while waiting:
                work_on_next()
        idle.release()

    with using_threads() as idle:
        try:
            for at in watched(range(len(items)), label) if label else range(len(items)):
                while len(waiting) > 1 + len(helpers) and idle.acquire(blocking=False):
                    helpers.append(threading.Thread(target=copy_context().run, args=(help_out,), daemon=True))
                    helpers[-1].start()
                if at + len(waiting) >= len(items):  # else the helpers have got further than the bar
                    work_on_next()
            idle.release()  # the helpers' own work may use this core meanwhile
            for helper in helpers:
                helper.join()
            idle.acquire()
        finally:
            wanted = False
    if errors:
        raise errors[min(errors)]
    return [results[at] for at in range(len(items))]
