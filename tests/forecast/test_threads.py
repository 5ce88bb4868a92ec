"""Threads change how long an answer takes, and nothing else."""

import os
import subprocess
import sys
import threading

import pytest

import catan_lab as cl
from catan_lab._progress import UnwantedError, check_wanted, in_background
from catan_lab._threads import in_parallel, using_threads
from catan_lab.forecast.solver import solver

PATIENCE = 60  # seconds, after which a test that waits in vain fails


@pytest.fixture
def eager(monkeypatch):
    """Even small questions use every thread."""
    monkeypatch.setattr(solver, "_WORTH_A_THREAD", 0)


QUESTIONS = {
    "desert": lambda me: cl.rally_time(me, "B2 C3 D3 E2", builds=["road C2-D2"], tolerance=0.1),
    "deadline": lambda me: cl.rally_time(me, "C2 D1 E1", by_turn=8, tolerance=0.1),
    "builds": lambda me: cl.regatta_time(me, "S2", tolls_paid=14, builds=["city A1-A2-B2"], tolerance=0.1),
}


@pytest.mark.usefixtures("eager")
@pytest.mark.parametrize("kind", QUESTIONS)
def test_any_number_of_threads_gives_the_very_same_answer(me, kind):
    def answer(threads):
        with using_threads(threads):
            race = QUESTIONS[kind](me)
            return race.mean(), race.tolerance, race.table.pmf.tolist()

    assert answer(1) == answer(2) == answer(5)


def test_calls_within_calls_share_the_threads():
    working, counts = set(), []

    def work(item):
        working.add(item)
        counts.append(len(working))
        threading.Event().wait(0.002)
        working.remove(item)
        return item

    grid = [[(row, column) for column in range(5)] for row in range(4)]
    with using_threads(3):
        assert in_parallel(lambda row: in_parallel(work, row), grid) == grid
    assert max(counts) <= 3


def test_the_error_is_that_of_the_first_item_that_fails():
    second_has_failed = threading.Event()

    def fail(item):
        if item == "first":
            assert second_has_failed.wait(PATIENCE)
        second_has_failed.set()
        raise ValueError(item)

    with using_threads(2), pytest.raises(ValueError, match="first"):
        in_parallel(fail, ["first", "second"])


def test_an_interrupt_stops_the_helpers_too():
    caller, both_work, stopped = threading.current_thread(), threading.Barrier(2), threading.Event()

    def work(_):
        both_work.wait(PATIENCE)
        if threading.current_thread() is caller:
            raise KeyboardInterrupt
        try:
            while not stopped.wait(0.001):
                check_wanted()
        finally:
            stopped.set()

    with using_threads(2), pytest.raises(KeyboardInterrupt):
        in_parallel(work, range(2))
    assert stopped.wait(PATIENCE)


@pytest.mark.usefixtures("eager")
def test_an_unwanted_solve_stops_in_every_thread(me):
    asked, before = [], set(threading.enumerate())

    def wanted():
        asked.append(True)
        return len(asked) < 200

    with using_threads(3), in_background(wanted), pytest.raises(UnwantedError):
        cl.rally_time(me, "S2 A2 B2 C2 D2 E2")
    assert len(asked) < 210
    assert set(threading.enumerate()) <= before


LIMITS = ["os.environ['NUMBA_NUM_THREADS'] = '1'", "import numba; numba.set_num_threads(1)"]
if hasattr(os, "sched_setaffinity"):
    LIMITS.append("import numba; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])")


@pytest.mark.slow
@pytest.mark.parametrize("limit", LIMITS)
def test_numbas_setting_and_the_allowed_cores_are_honoured(limit):
    code = f"import os; {limit}; from catan_lab._threads import thread_count; print(thread_count())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["1"]


INTERRUPTED = """
import _thread, signal, threading, catan_lab as cl
me = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
signal.signal(signal.SIGINT, signal.default_int_handler)
cl.rally_time(me, "C2 D1 E1")
for delay in range(1, 20):
    try:
        threading.Timer(delay / 100, _thread.interrupt_main).start()
        while True:
            cl.rally_time(me, "B2 C2 D2 E2")
    except KeyboardInterrupt:
        pass
"""


@pytest.mark.slow
def test_ctrl_c_at_any_moment_leaves_python_running():
    subprocess.run([sys.executable, "-c", INTERRUPTED], check=True)
