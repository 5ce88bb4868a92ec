"""A replay's step beside a bare plotly update, and its size, in JupyterLab: `python benchmarks/replay.py`."""

import statistics
import tempfile
from pathlib import Path

from common import heading, row
from support.browser import chromium, jupyter_lab, reload, run_cell

import catan_lab as cl

BARE = """
import ipywidgets, plotly.graph_objects as go
figure = go.FigureWidget([go.Scatter(x=[n, n + 1], y=[0, 1]) for n in range(12)], {"width": 450, "height": 400})
button = ipywidgets.Button(description="bare")
def step(_):
    with figure.batch_update():
        for trace in figure.data:
            trace.x, trace.y = trace.x, (trace.y[1], trace.y[0] + 1)
button.on_click(step)
ipywidgets.VBox([button, figure])
"""
OURS = "import catan_lab as cl\ncl.replay(cl.play('rally', bots=['random'] * 4, seed={seed}))"
# From the click to the frame after the one that draws the plot.
TIMED = """async ([button, plot]) => {
    const start = performance.now();
    await new Promise((drawn) => {
        const watcher = new MutationObserver(() => drawn(watcher.disconnect()));
        watcher.observe(plot, {subtree: true, attributes: true, childList: true});
        button.click();
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
}"""
FIVE = """
for seed, variant in enumerate(["rally", "regatta", "base", "rally", "regatta"]):
    display(cl.replay(cl.play(variant, seed=seed)))
"""
SET_CELL = "code => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(code)"


def median_ms(page, button, plot, before=lambda: None):
    times = []
    for _ in range(21):
        before()
        page.wait_for_timeout(150)
        times.append(page.evaluate(TIMED, [button.element_handle(), plot.element_handle()]))
    return statistics.median(times)


def bytes_for_five(lab):
    """All that five replays bring to a page: the kernel's messages, and the scripts that the page then fetches."""
    page = lab.run_cells("import catan_lab as cl", "pass")
    messages, responses = [], []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda message: messages.append(message)))
    reload(page)  # only sockets that open from now on are heard
    page.evaluate(SET_CELL, FIVE)
    messages.clear()
    page.on("response", lambda response: responses.append(response))
    run_cell(page, 1)
    page.locator(".catan-replay .counter").nth(4).wait_for(state="attached")
    scripts = [one for one in responses if one.request.resource_type == "script" and one.url.startswith("http")]
    return sum(map(len, messages)) + sum(len(script.body()) for script in scripts)


def main():
    heading()
    games = (cl.play("rally", bots=["random"] * 4, seed=seed) for seed in range(99))
    seed, moves = next((one.seed, one.moves) for one in games if any(move.kind == "road" for move in one.moves[999:]))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyter_lab(browser, Path(folder)) as lab:
        page = lab.run_cells(BARE, OURS.format(seed=seed))
        page.set_viewport_size({"width": 1280, "height": 1500})
        bare = median_ms(page, page.get_by_role("button", name="bare"), page.locator(".js-plotly-plot").first)
        row("A bare batched update of a dozen traces", f"{bare:.0f} ms")
        view = page.locator(".catan-replay")
        # Moves that change the map are the slow ones.
        for at in (0, next(at for at in range(999, len(moves)) if moves[at].kind == "road")):
            step, slider = view.get_by_role("button", name="Next move"), view.get_by_role("slider")
            ours = median_ms(page, step, view.locator(".map"), lambda slider=slider, at=at: slider.fill(str(at)))
            result = f"{ours:.0f} ms = {ours / bare:.2f} times"
            row(f"A replay's step to move {at + 1:,}", result)
        lab.close(page)
        row("What five replays of whole games add to a page", f"{bytes_for_five(lab) / 1e6:.2f} MB")
        cl.play("rally", seed=1).save_html(path := Path(folder) / "game.html")
        row("A Rally saved as a web page", f"{path.stat().st_size / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
