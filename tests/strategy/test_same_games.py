"""One seed gives one game, on every Python."""

import builtins
import inspect
import zlib

import pytest

import catan_lab as cl
from catan_lab.board.places import add_up

VARIANTS = ["rally", "regatta", "base"]
TABLES = [["planner"] * 4, ["sprinter", "builder", "planner"], ["builder", "random", "sprinter", "builder"]]


def test_floats_are_added_from_left_to_right():
    assert add_up([0.1] * 10) == 0.9999999999999999  # from Python 3.12 on, sum gives 1.0


@pytest.mark.slow
@pytest.mark.parametrize(("variant", "checksum"), [("rally", 989810729), ("regatta", 939903403), ("base", 3793512881)])
def test_seeds_give_the_recorded_games(variant, checksum):
    """A change to how a bot plays changes these. A change of Python must not."""
    games = [cl.play(variant, bots=bots, seed=seed).moves for bots in TABLES for seed in range(10, 16)]
    assert zlib.crc32(str(games).encode()) == checksum


@pytest.mark.slow
@pytest.mark.parametrize("variant", VARIANTS)
def test_no_bot_gives_fractions_to_the_built_in_sum(variant, monkeypatch):
    """How it rounds them depends on the version of Python."""
    plain_sum, callers = sum, {"whole numbers": set(), "fractions": set()}

    def watched_sum(values, start=0):
        values, frame = list(values), inspect.currentframe().f_back
        if frame.f_globals["__name__"].startswith("catan_lab"):
            inexact = any(isinstance(value, float) and not value.is_integer() for value in values)
            callers["fractions" if inexact else "whole numbers"].add(f"{frame.f_code.co_filename}:{frame.f_lineno}")
        return plain_sum(values, start)

    monkeypatch.setattr(builtins, "sum", watched_sum)
    for seed, bots in enumerate(TABLES * 2):
        cl.play(variant, bots=bots, seed=seed, rules=cl.Rules(stash=seed < len(TABLES)))
    cl.play(variant, bots=["expert", "planner", "builder"], seed=1, rules=cl.Rules(laps=1))
    assert callers["whole numbers"]
    assert callers["fractions"] == set()
