"""`help()` and Shift-Tab explain every public name, and every example runs.

A top-level name has full help, with an example that runs when it is pasted. Any other example may use `cl`, the
beginners' `board`, and the README's racer `me`.
"""

import doctest
import inspect
import re
from functools import cached_property
from importlib import import_module

import pytest

import catan_lab as cl

# The classes of results that are not in `__all__`, by module.
RESULTS = {
    "engine.moves": ["Move"],
    "engine.table": ["Player"],
    "forecast.chain": ["Chain"],
    "forecast.distribution": ["Comparison", "Ranking"],
    "forecast.times": ["RaceForecast", "ForecastToFinish", "Advice", "Forecast"],
    "lessons.records": ["Feedback"],
    "plotting.report": ["Report"],
    "races.rally.driving": ["DrivingForecast"],
    "races.rally.fastest": ["RouteRanking"],
    "races.rally.forecast": ["RallyForecast"],
    "races.regatta.forecast": ["RegattaForecast"],
    "strategy.bots.view": ["View"],
    "strategy.chances": ["WinChances", "TableTime"],
    "strategy.hints": ["Hints"],
    "strategy.openings": ["Openings"],
    "strategy.plans": ["Plan"],
    "strategy.review": ["Review"],
    "strategy.weighing": ["Weighing"],
    "study.estimates": ["Estimates"],
    "study.study": ["Study"],
    "widgets.lab.shell": ["Lab"],
    "widgets.replay": ["Replay"],
}
MADE_BY_USERS = (cl.Game, cl.Lesson, cl.Racer, cl.Route, cl.Rules)


def public_objects():
    results = [getattr(import_module(f"catan_lab.{module}"), name) for module in RESULTS for name in RESULTS[module]]
    for one in [*(getattr(cl, name) for name in cl.__all__), *results]:
        folder = one.__module__.split(".")[1]
        yield pytest.param(one, id=f"{folder}-{one.__name__}")
        for name, member in vars(one).items() if inspect.isclass(one) else ():
            if isinstance(member, classmethod):
                member = getattr(one, name)
            if not name.startswith("_") and (callable(member) or isinstance(member, property | cached_property)):
                yield pytest.param(member, id=f"{folder}-{one.__name__}.{name}")


PUBLIC = list(public_objects())
TOP_LEVEL = [getattr(cl, name) for name in cl.__all__]


def sections(docstring):
    """The text under each NumPy-style heading."""
    _, *parts = re.split(r"(?m)^([A-Z][A-Za-z ]+)\n-{3,}\n", docstring)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def parameters_of(one):
    given = inspect.signature(one).parameters
    return {name for name in given if given[name].kind != inspect.Parameter.VAR_KEYWORD} - {"self"}


@pytest.mark.parametrize("one", PUBLIC)
def test_it_has_help_whose_list_of_parameters_is_true(one):
    assert one.__doc__
    found = sections(inspect.cleandoc(one.__doc__))
    if "Parameters" in found:
        headings = re.findall(r"(?m)^([a-z_][\w, ]*?)(?: :.*)?$", found["Parameters"])
        assert {name for heading in headings for name in heading.split(", ")} == parameters_of(one)


@pytest.mark.parametrize("name", cl.__all__)
def test_a_top_level_name_tells_its_parameters_and_its_result_and_has_an_example(name):
    one = getattr(cl, name)
    found = sections(inspect.cleandoc(one.__doc__))
    assert ">>>" in found.get("Examples", "")
    if inspect.isclass(one) and one not in MADE_BY_USERS:
        return
    assert "Parameters" in found or not parameters_of(one)
    if not inspect.isclass(one) and inspect.signature(one).return_annotation not in (None, "None"):
        assert "Returns" in found


@pytest.mark.slow
@pytest.mark.parametrize("one", [case for case in PUBLIC if ">>>" in (case.values[0].__doc__ or "")])
def test_its_example_runs(one, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    board = cl.Board.beginners()
    me = cl.Racer(board, settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])
    given = {} if one in TOP_LEVEL else {"cl": cl, "board": board, "me": me}
    example = doctest.DocTestParser().get_doctest(inspect.cleandoc(one.__doc__), given, repr(one), None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(example).failed == 0
