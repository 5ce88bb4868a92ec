"""The widgets outside JupyterLab: a click or two in Notebook 7, Voila and marimo."""

import os
import re
import secrets
import sys

import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, command, free_port, serving, wait_until_idle
from support.lab_page import Clicks

pytestmark = pytest.mark.long

CELLS = [
    "import catan_lab as cl, ipywidgets\ncl.lab()",
    """picker, heard = cl.map_picker(cl.Board.beginners()), ipywidgets.Label()
ipywidgets.dlink((picker, "value"), (heard, "value"), lambda tiles: f"Python has {tiles}")
display(picker, heard)""",
]
MARIMO_NOTEBOOK = """
import marimo

app = marimo.App()

@app.cell
def _():
    import marimo as mo
    import catan_lab as cl
    picker = mo.ui.anywidget(cl.map_picker(cl.Board.beginners()))
    picker
    return cl, mo, picker

@app.cell
def _(mo, picker):
    mo.plain_text(f"Python has {picker.widget.value}")
    return

@app.cell
def _(cl):
    cl.replay(cl.play("rally", bots=["random"] * 3, seed=1).at(40), move=20)
    return
"""


@pytest.fixture
def page(browser):
    """A page that reaches only this machine, and is tall enough for every widget."""
    page = browser.new_page(viewport={"width": 1280, "height": 2000})
    page.set_default_timeout(PATIENCE)
    page.route(re.compile(r"^https?://(?!127\.0\.0\.1:)"), lambda route: route.abort())
    yield page
    page.close()


def assert_a_pick_reaches_python(page):
    page.locator('[aria-pressed][data-place="B2"]').click()
    expect(page.get_by_text("Python has ('B2',)")).to_be_visible()


def assert_the_lab_answers(page):
    user = Clicks(page)
    expect(user.button("remove A1-A2-B2")).to_be_visible()
    user.click("D3-D4-E3")
    expect(user.button("remove D3-D4-E3")).to_be_visible()


# The server that `catan-lab` starts also serves Notebook 7 and Voila, where they are installed.
def test_the_lab_and_the_picker_in_notebook_7(lab, page):
    page.goto(f"{lab.address}/notebooks/{lab.write(*CELLS)}?token={lab.token}")
    wait_until_idle(page)
    assert page.evaluate("jupyterapp.name") == "Jupyter Notebook"
    command(page, "notebook:run-all-cells")
    assert_the_lab_answers(page)
    assert_a_pick_reaches_python(page)


def test_the_lab_and_the_picker_in_voila(lab, page):
    page.goto(f"{lab.address}/voila/render/{lab.write(*CELLS)}?token={lab.token}")
    assert_the_lab_answers(page)
    assert_a_pick_reaches_python(page)
    expect(page.get_by_text("To use the").locator("visible=true")).to_have_count(0)


def test_the_picker_and_the_replay_in_marimo(page, tmp_path):
    (tmp_path / "notebook.py").write_text(MARIMO_NOTEBOOK)
    port, token = free_port(), secrets.token_hex(16)
    private = {name: str(tmp_path / name) for name in ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")}
    environment = os.environ | private | {"MARIMO_SKIP_UPDATE_CHECK": "1"}
    options = ["--headless", "--host", "127.0.0.1", "--port", str(port), "--token-password", token]
    with serving([sys.executable, "-m", "marimo", "run", "notebook.py", *options], environment, tmp_path, port):
        page.goto(f"http://127.0.0.1:{port}/?access_token={token}")
        expect(page.locator(".catan-map").get_by_text("desert")).to_be_visible()
        assert_a_pick_reaches_python(page)
        replay = page.locator(".catan-replay")
        expect(replay.locator(".counter")).to_contain_text("Move 20 of 40")
        replay.get_by_role("button", name="Next move").click()
        expect(replay.locator(".counter")).to_contain_text("Move 21 of 40")
        expect(replay.locator(".map").get_by_text("B2", exact=True)).to_be_visible()
        expect(replay.locator(".map .main-svg").last).to_have_css("position", "absolute")
        expect(page.get_by_text("[object Object]")).to_have_count(0)
