import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import catan_lab as cl

pytest.register_assert_rewrite("support")

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")

STORED_ANSWERS = Path(__file__).parent / "reference" / "answers.json"


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--seeds", type=int, default=2, help="the boards on which to try the lessons' slower checks")
    parser.addoption("--long", action="store_true", help="run the long tests too, which also download libraries")
    parser.addoption("--store", action="store_true", help="work the stored answers out afresh, and save them; use -n0")


def pytest_configure(config):
    if config.getoption("--store") and config.getoption("numprocesses"):
        raise pytest.UsageError("--store needs -n0, since all answers go to one file")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes():
    """Compile the kernels once, so that the workers and the processes that they start find them in the cache."""
    racer = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"])
    cl.regatta_time(racer, "S2", tolls_paid=17).cdf(1)
    cl.rally_time(racer, "C3 D2 E1").cdf(1)
    cl.rally_time(racer, "D1 E1", by_turn=3).cdf(1)


def pytest_collection_modifyitems(config, items):
    """Long tests are deselected, since a skip would count as a failure under `--no-skips`."""
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]
    # A worker takes a whole file at a time. With the slow files first, the quick ones even out the end of the run.
    ranks = {}
    for item in items:
        ranks[item.path] = max(ranks.get(item.path, 0), slowness(item))
    items.sort(key=lambda item: -ranks[item.path])


def slowness(item):
    """2 for a test that takes minutes or drives Jupyter, 1 for any other slow one, and 0 for a quick one."""
    if item.get_closest_marker("long") or "browser" in item.fixturenames or item.path.name == "test_manual.py":
        return 2
    return 1 if item.get_closest_marker("slow") else 0


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(autouse=True)
def own_jupyter_folder(monkeypatch, tmp_path_factory, request):
    """A lab keeps its drafts there, and offers those of earlier labs."""
    name = hashlib.sha256(request.node.nodeid.encode()).hexdigest()[:16]
    folder = tmp_path_factory.getbasetemp() / "jupyter" / name
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(folder))


@pytest.fixture(scope="session")
def is_long(request):
    return request.config.getoption("--long")


@pytest.fixture
def stored(request, is_long):
    """`stored(work_out)` is a test's slow second opinion, from a file. With `recheck`, `--long` works it out too."""

    def answer(work_out, recheck=True):
        answers, name = json.loads(STORED_ANSWERS.read_text(encoding="utf-8")), request.node.name
        if request.config.getoption("--store"):
            answers[name] = round(float(work_out()), 9)
            STORED_ANSWERS.write_text(json.dumps(answers, indent=1, sort_keys=True) + "\n", encoding="utf-8")
        elif name not in answers:
            pytest.fail("this test has no stored answer; run it with --store -n0")
        elif is_long and recheck:
            fresh = work_out()
            assert fresh == pytest.approx(answers[name], abs=0.01), "the stored answer is stale; see --store"
            return fresh
        return answers[name]

    return answer


@pytest.fixture
def few_play_outs(monkeypatch):
    """A dozen play-outs for each answer, where a test asks whether answers agree and not how close they are."""
    monkeypatch.setattr("catan_lab.strategy.play_outs.PlayOuts.numbers", lambda *_: range(12))


@pytest.fixture(scope="session")
def board():
    return cl.Board.beginners()


@pytest.fixture(scope="session")
def me(board):
    return cl.Racer(board, settlements=["A1-A2-B2", "C1-C2-D1"], roads=["A2-B2", "C2-D1"])


@pytest.fixture(scope="module")
def browser():
    from support.browser import chromium

    with chromium() as running:
        yield running


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    from support.browser import jupyter_lab

    with jupyter_lab(browser, tmp_path_factory.mktemp("lab")) as running:
        yield running
