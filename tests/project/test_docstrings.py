"""`help()` and Shift-Tab explain every public name, with an example that runs."""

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
    "forecast.times": ["RaceForecast", "Advice", "Forecast"],
    "lessons.records": ["Feedback"],
    "plotting.report": ["Report"],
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


def sections(docstring):
    """The text under each NumPy-style heading."""
    _, *parts = re.split(r"(?m)^([A-Z][A-Za-z ]+)\n-{3,}\n", docstring)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@pytest.mark.parametrize("one", PUBLIC)
def test_it_names_its_parameters_and_its_result(one):
    assert one.__doc__
    if isinstance(one, property | cached_property):
        return
    found = sections(inspect.cleandoc(one.__doc__))
    assert ">>>" in found.get("Examples", "")
    if inspect.isclass(one) and one not in MADE_BY_USERS:
        return
    signature = inspect.signature(one)
    wanted = {name for name, given in signature.parameters.items() if given.kind != given.VAR_KEYWORD} - {"self"}
    headings = re.findall(r"(?m)^([a-z_][\w, ]*?)(?: :.*)?$", found.get("Parameters", ""))
    assert {name for heading in headings for name in heading.split(", ")} == wanted
    if not inspect.isclass(one) and signature.return_annotation not in (None, "None"):
        assert "Returns" in found


@pytest.mark.slow
@pytest.mark.parametrize("one", [case for case in PUBLIC if ">>>" in (case.values[0].__doc__ or "")])
def test_its_example_runs(one, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.cleandoc(one.__doc__), {}, repr(one), None, 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(example).failed == 0
