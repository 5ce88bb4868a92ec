import hashlib

import pytest
from hypothesis import HealthCheck, settings

import catan_lab as cl

pytest.register_assert_rewrite("support")

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=40, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--seeds", type=int, default=2, help="the boards on which to try the lessons' slower checks")
    parser.addoption("--long", action="store_true", help="run the long tests too, which also download libraries")


def pytest_collection_modifyitems(config, items):
    """Long tests are deselected, since a skip would count as a failure under `--no-skips`."""
    if not config.getoption("--long"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]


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
