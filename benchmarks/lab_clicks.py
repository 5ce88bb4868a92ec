"""The lab beside a bare `FigureWidget`, in one JupyterLab: `python benchmarks/lab_clicks.py`."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil
from common import heading, row
from replay import BARE, median_ms
from support.browser import chromium, jupyter_lab

FIRST = {"go.FigureWidget()": ".js-plotly-plot", "cl.lab()": ".catan-lab svg"}
IMPORTS = "import catan_lab as cl, plotly.graph_objects as go"
RUN = """async (code) => {
    const cells = jupyterapp.shell.currentWidget.content;
    cells.activeCellIndex = cells.widgets.length - 1;
    cells.activeCell.model.sharedModel.setSource(code);
    jupyterapp.commands.execute("notebook:run-cell");
}"""
# From the click to the frame after Python's answer is in the page.
CLICK = """async (selector) => {
    const screen = document.querySelector(".catan-lab .screen"), start = performance.now();
    await new Promise((heard) => {
        const before = screen.dataset.heard;
        const check = new MutationObserver(() => screen.dataset.heard !== before && heard(check.disconnect()));
        check.observe(screen, {attributes: true});
        screen.querySelector(selector).dispatchEvent(new MouseEvent("click", {bubbles: true}));
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
}"""


def first_paint(lab, code):
    page = lab.run_cells(IMPORTS, "pass")
    start = time.perf_counter()
    page.evaluate(RUN, code)
    page.locator(FIRST[code]).first.wait_for()
    seconds = time.perf_counter() - start
    page.close()
    return seconds


def kernel_megabytes():
    kernels = [child for child in psutil.Process().children(True) if "ipykernel_launcher" in child.cmdline()]
    return max(kernels, key=psutil.Process.create_time).memory_info().rss / 1e6


def clicks(page, count, first=0):
    """A settlement moves, and a view works on the new position: five clicks a round."""
    corners = page.evaluate("[...document.querySelectorAll('.lit.corner')].map(one => one.dataset.place)")[2:]
    times = []
    for at in range(first, first + count // 5):
        corner, view = f'[data-place="{corners[at % len(corners)]}"]', 2 + at % 2
        tabs = [f".head [role=group] button:nth-child({n})" for n in (view, 1)]
        for selector in (corner, tabs[0], f'[data-place="S{2 + 2 * (at // 2 % 2)}"]', tabs[1], corner):
            times.append(page.evaluate(CLICK, selector))
            page.wait_for_timeout(150)
    return times


def main():
    heading()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyter_lab(browser, Path(folder)) as lab:
        empty, ours = (first_paint(lab, code) for code in FIRST)
        result = f"{ours:.2f} s = {ours / empty:.2f} times {empty:.2f} s"
        row("The lab's first paint, against an empty `FigureWidget`", result)
        page = lab.run_cells(BARE, IMPORTS + "\ncl.lab()")
        page.set_viewport_size({"width": 1280, "height": 1500})
        bare = median_ms(page, page.get_by_role("button", name="bare"), page.locator(".js-plotly-plot").first)
        row("A bare batched update of a dozen traces", f"{bare:.0f} ms")
        times, memory = [], []
        for at in range(5):
            times += clicks(page, 110, 22 * at)
            memory.append(kernel_megabytes())
        for name, part in (("Clicks 6 to 55", times[5:55]), ("Clicks 501 to 550", times[500:])):
            middle, high = statistics.median(part), statistics.quantiles(part, n=10)[-1]
            result = f"median {middle:.0f} ms = {middle / bare:.2f} times; nine in ten within {high:.0f} ms"
            row(f"{name}, while solving", result)
        row("The kernel's memory after each 110 clicks", ", ".join(f"{size:.0f}" for size in memory) + " MB")


if __name__ == "__main__":
    main()
