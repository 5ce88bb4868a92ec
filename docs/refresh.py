"""Redraw the manual's pictures, and store the notebooks' outputs for static previews: `python docs/refresh.py`."""

import re
import sys
import tempfile
from pathlib import Path

import nbformat
import plotly.graph_objects as go
from nbclient import NotebookClient

import catan_lab as cl
from catan_lab._display import picture_bundle
from catan_lab.board.racer import example_racer
from catan_lab.plotting import charts, svg
from catan_lab.plotting.rally import route_map
from catan_lab.plotting.results import distribution_panels

DOCS = Path(__file__).parent
sys.path.append(str(DOCS.parent / "tests"))  # the screenshots drive JupyterLab as the tests do

from support.browser import chromium, jupyter_lab  # noqa: E402
from support.lab_page import Clicks  # noqa: E402

# A picture is stored once, as HTML, which JupyterLab and the previews both prefer to its SVG.
STATIC = ("text/html", "text/plain")
WIDGET = "application/vnd.jupyter.widget-view+json"
PLOTLY = "application/vnd.plotly.v1+json"


def pictures():
    me = example_racer()
    routes = {"cheapest": cl.cheapest_route(me, "S2"), "quickest": cl.fastest_route(me, "S2")}
    named = {f"{name}, {route.cards} cards": route for name, route in routes.items()}
    times = {name: cl.rally_time(me, route) for name, route in named.items()}
    yield "routes", route_map(named, scale=70).spec()
    yield "times", charts.chart("", distribution_panels(times)[:1], (290, 370))

    track = cl.rally_graph(me.board)
    track.remove_node("C2")
    track["A2"]["B2"]["weight"] = 1
    track.add_edge("B1", "D1", weight=4, resource="ore")
    yield "own-race", me.replace(rules=cl.Rules(rally_graph=track))._picture()


def film():
    race = cl.play("regatta", board=cl.Board.beginners(), rules=cl.Rules(laps=1), seed=3)
    race.save_gif(DOCS / "images" / "race.gif", overwrite=True)


def photograph_replay(browser, folder):
    cl.replay(cl.play("rally", seed=15), move=154, review=True).save_html(path := folder / "game.html")
    page = browser.new_page(viewport={"width": 1400, "height": 820})
    page.goto(path.as_uri())
    page.locator(".race .main-svg").last.wait_for()
    page.wait_for_timeout(500)  # the map's marks take their size in a second drawing
    page.locator(".catan-replay").screenshot(path=DOCS / "images" / "replay.png")


def photograph_lab(user, name):
    user.settled()
    user.page.mouse.move(0, 0)
    user.page.evaluate("document.activeElement.blur()")
    user.screen.screenshot(path=DOCS / "images" / f"lab-{name}.png", animations="disabled")


def screenshot():
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyter_lab(browser, Path(folder)) as lab:
        photograph_replay(browser, Path(folder))
        labs = 'cl.lab(view="regatta")', 'cl.lab(cl.play("rally", seed=2).at(65))'
        page = lab.run_cells("import catan_lab as cl", *labs, "pass")
        page.set_viewport_size({"width": 1366, "height": 2400})  # both labs fit, so nothing scrolls
        page.add_style_tag(content=".jp-cell-toolbar { display: none }")
        regatta, table = Clicks(page, 0), Clicks(page, 1)
        regatta.settled()
        regatta.click("D1-D2-E1")
        regatta.settled().locator(".js-plotly-plot", has_text="turns saved").wait_for()
        photograph_lab(regatta, "regatta")
        table.press("hints and chances")
        photograph_lab(table, "table")


def preview(spec):
    """The picture of a figure that was made with plotly alone, as in notebook 03, and so left none."""
    figure = go.Figure(spec["data"], spec["layout"]).update_layout(width=800, height=420)
    with tempfile.TemporaryDirectory() as folder:
        cl.save_figure(figure, path := Path(folder) / "figure.svg")
        return picture_bundle(path.read_text(encoding="utf-8"), figure.layout.title.text)


def without_kernel(data):
    """What is kept of an output. Another library's widget, such as `interact`'s, leaves no picture of itself."""
    if WIDGET in data and "text/html" not in data:
        return {"text/html": "<p><em>To use the widget, run this cell.</em></p>"}
    if "catan-run-me" in (line := data.get("text/html", "")):  # with no widget, it needs no spare picture
        return {"text/html": re.sub(r"<span hidden.*</span>|<style>.*</style>", "", line)}
    if PLOTLY in data and "text/html" not in data:
        data = preview(data[PLOTLY])
    return {kind: data[kind] for kind in STATIC if data.get(kind)}


def store_outputs(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, record_timing=False).execute()
    notebook.metadata.pop("widgets", None)  # with `store_widget_state=False`, nbclient fails on `interact`
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if "data" in output:
                output.data = without_kernel(output.data)
        if "outputs" in cell:
            cell.outputs = [output for output in cell.outputs if output.get("data", True)]
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    for name, spec in pictures():
        (DOCS / "images" / f"{name}.svg").write_text(svg.render(spec) + "\n", encoding="utf-8")
    film()
    screenshot()
    for path in map(Path, sys.argv[1:]) if sys.argv[1:] else sorted(DOCS.parent.glob("notebooks/*.ipynb")):
        store_outputs(path)
