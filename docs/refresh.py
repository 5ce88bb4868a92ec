"""Redraw the manual's pictures, and store the notebooks' outputs for static previews: `python docs/refresh.py`."""

import shutil
import sys
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from playwright.sync_api import sync_playwright

import catan_lab as cl
from catan_lab.figures import charts, svg
from catan_lab.files import asset
from catan_lab.forecast.pictures import distribution_panels
from catan_lab.races.rally.pictures import route_map
from catan_lab.rules.racer import example_racer

DOCS = Path(__file__).parent
# A picture is stored once, as HTML, which JupyterLab and the previews both prefer to its SVG.
STATIC = ("text/html", "text/plain")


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
    yield "own-race", me.replace(rules=cl.Rules(rally_graph=track))._map(names=True)


def film():
    race = cl.play("regatta", board=cl.Board.beginners(), rules=cl.Rules(laps=1), seed=3)
    race.save_gif(DOCS / "images" / "race.gif", overwrite=True)


def screenshot():
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        cl.review(cl.play("regatta", seed=2)).save_html(path := Path(folder) / "game.html")
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(path.as_uri())
        page.get_by_role("button", name="Next block").click(click_count=3)
        page.locator(".catan-replay").screenshot(path=DOCS / "images" / "replay.png")
        labs = {"regatta": cl.lab(view="regatta"), "table": cl.lab(cl.play("rally", seed=2).at(65))}
        labs["regatta"]._act("regatta", "click", "D1-D2-E1")
        for name, lab in labs.items():
            lab.wait()
            page.set_content(
                f'<style>{asset("catan_lab.widgets", "lab.css")}</style><div class="catan-lab">{lab._html}</div>'
            )
            page.locator(".screen").screenshot(path=DOCS / "images" / f"lab-{name}.png")


def store_outputs(path):
    notebook = nbformat.read(path, 4)
    NotebookClient(notebook, store_widget_state=False, record_timing=False).execute()
    for cell in notebook.cells:
        for output in cell.get("outputs", ()):
            if "data" in output:
                output.data = {kind: output.data[kind] for kind in STATIC if output.data.get(kind)}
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
