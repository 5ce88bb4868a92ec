"""A replay's step beside a bare plotly update, in one JupyterLab: `python benchmarks/replay.py`."""

import statistics
import tempfile
from pathlib import Path

from common import heading, row
from support.browser import chromium, jupyter_lab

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
        watcher.observe(plot, {subtree: true, attributes: true});
        button.click();
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
}"""


def median_ms(page, button, plot, before=lambda: None):
    times = []
    for _ in range(21):
        before()
        page.wait_for_timeout(150)
        times.append(page.evaluate(TIMED, [button.element_handle(), plot.element_handle()]))
    return statistics.median(times)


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


if __name__ == "__main__":
    main()
