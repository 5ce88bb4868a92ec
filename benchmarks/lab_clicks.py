"""The lab beside a bare `FigureWidget`, in one JupyterLab: `python benchmarks/lab_clicks.py`.

`python benchmarks/lab_clicks.py first-times [T]` measures only the wait for a new position's times. T is in seconds.
"""

import itertools
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

import psutil
from common import heading, row
from replay import BARE, median_ms
from support.browser import chromium, jupyter_lab
from support.lab_page import Clicks

from catan_lab.board.places import CORNERS, NEXT_CORNERS
from catan_lab.board.racer import example_racer

FIRST = {"go.FigureWidget()": ".js-plotly-plot", "cl.lab()": ".catan-lab .catan-map .lit"}
IMPORTS = "import catan_lab as cl, plotly.graph_objects as go"
RUN = """async (code) => {
    const cells = jupyterapp.shell.currentWidget.content;
    cells.activeCellIndex = cells.widgets.length - 1;
    cells.activeCell.model.sharedModel.setSource(code);
    jupyterapp.commands.execute("notebook:run-cell");
}"""
# From the click to the frame after Python's answer is in the page.
CLICK = """async (target) => {
    if (!target.isConnected) return null;
    const lab = target.closest(".catan-lab"), start = performance.now();
    const before = lab.dataset.actions, wasSolving = lab.ariaBusy === "true";
    await new Promise((heard) => {
        const check = new MutationObserver(() => lab.dataset.actions !== before && heard(check.disconnect()));
        check.observe(lab, {attributes: true});
        const {x, y, width, height} = target.getBoundingClientRect();
        const pointer = {bubbles: true, clientX: x + width / 2, clientY: y + height / 2};
        for (const type of ["pointerdown", "pointerup", "click"]) target.dispatchEvent(new PointerEvent(type, pointer));
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return [performance.now() - start, wasSolving];
}"""
# A click on the map and at once one on a tab. From the first to the frames with the first times, and with an exact one.
TIMES = """async ([place, tab, selector]) => {
    const lab = tab.closest(".catan-lab"), start = performance.now(), before = Number(lab.dataset.actions);
    for (const target of [place, tab]) {
        const {x, y, width, height} = target.getBoundingClientRect();
        const pointer = {bubbles: true, clientX: x + width / 2, clientY: y + height / 2};
        for (const type of ["pointerdown", "pointerup", "click"]) target.dispatchEvent(new PointerEvent(type, pointer));
    }
    const isShown = (pattern) => lab.dataset.actions >= before + 2 && [...lab.querySelectorAll(selector)].some(
        (one) => one.checkVisibility({visibilityProperty: true}) && pattern.test(one.textContent));
    const seconds = [];
    for (const pattern of [/\\d/, /\\d\\.\\d/]) {
        while (!isShown(pattern)) {
            if (performance.now() - start > 60000) throw new Error("no times came");
            await new Promise(requestAnimationFrame);
        }
        await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
        seconds.push((performance.now() - start) / 1000);
    }
    return seconds;
}"""
TIME_IN = {"Routes": ".routes td:last-child", "Regatta": ".apart b"}
CLICKS, PARTS, COMPARED, POSITIONS = 550, 5, 50, 20


def first_paint(lab, code):
    page = lab.run_cells(IMPORTS, "pass")
    start = time.perf_counter()
    page.evaluate(RUN, code)
    page.locator(FIRST[code]).first.wait_for()
    seconds = time.perf_counter() - start
    lab.close(page)
    return seconds


def kernel_megabytes():
    kernels = [child for child in psutil.Process().children(True) if "ipykernel_launcher" in child.cmdline()]
    return max(kernels, key=psutil.Process.create_time).memory_info().rss / 1e6


def targets(user):
    """What to click next, without end: a settlement is placed, a view works on the new position, and it is removed."""
    corners = user.seen(".lit.corner").evaluate_all("all => all.map(one => one.dataset.place)")
    free = [corner for corner in corners if corner not in example_racer().settlements]
    tabs = user.screen.get_by_role("tab")
    for at, corner in enumerate(itertools.cycle(free)):
        site, start = (user.seen(f'[data-place="{place}"]') for place in (corner, ("S2", "S4")[at // 2 % 2]))
        yield from (site, tabs.nth(1 + at % 2), start, tabs.first, site)


def timed_click(target):
    """An answer can redraw the map between finding a place and clicking it. The place is then found anew."""
    while (result := target.evaluate(CLICK)) is None:
        pass
    return result


def report(name, times, bare):
    middle, high = statistics.median(times), statistics.quantiles(times, n=10)[-1]
    row(name, f"median {middle:.0f} ms = {middle / bare:.2f} times; nine in ten within {high:.0f} ms")


def first_times(lab, storm_seconds):
    """On each new board, a third settlement is placed for the Routes, and the oldest is removed for the Regatta."""
    page = lab.run_cells(IMPORTS + "\ncl.lab()")
    page.set_viewport_size({"width": 1280, "height": 1500})
    user, waits = Clicks(page), {title: [] for title in TIME_IN}
    user.open("Regatta")
    user.seen(".js-plotly-plot").wait_for()  # the kernels and plotly are loaded by now
    corners = list(example_racer().settlements)
    for seed in range(POSITIONS):
        crowded = {near for corner in corners for near in (corner, *NEXT_CORNERS[corner])}
        corners.append(random.Random(seed).choice(sorted(set(CORNERS) - crowded)))
        for title, corner in (("Routes", corners[-1]), ("Regatta", corners.pop(0))):
            user.open("Board and pieces")
            if title == "Routes":
                user.press("board")
                user.type("Random, from seed", str(seed))
                user.press("pieces")
            targets = user.seen(f'[data-place="{corner}"]'), user.screen.get_by_role("tab", name=title)
            waits[title].append(page.evaluate(TIMES, [*(one.element_handle() for one in targets), TIME_IN[title]]))
    for title, pairs in waits.items():
        for name, seconds in zip(("first times", "first exact time"), zip(*pairs, strict=True), strict=True):
            share = f" = T / {storm_seconds / max(seconds):.0f}" if storm_seconds else ""
            result = f"slowest {max(seconds):.2f} s{share}; median {statistics.median(seconds):.2f} s"
            row(f"{title}: from a change of position to the {name}, in {POSITIONS} positions", result)
    lab.close(page)


def main(part="all", storm_seconds=0):
    heading()
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyter_lab(browser, Path(folder)) as lab:
        first_times(lab, float(storm_seconds))
        if part == "first-times":
            return
        empty, ours = (first_paint(lab, code) for code in FIRST)
        result = f"{ours:.2f} s = {ours / empty:.2f} times {empty:.2f} s"
        row("The lab's first paint, against an empty `FigureWidget`", result)
        page = lab.run_cells(BARE, IMPORTS + "\ncl.lab()")
        page.set_viewport_size({"width": 1280, "height": 1500})
        bare = median_ms(page, page.get_by_role("button", name="bare"), page.locator(".js-plotly-plot").first)
        row("A bare batched update of a dozen traces", f"{bare:.0f} ms")
        user, clicks, memory = Clicks(page), [], []
        user.settled()
        for target in itertools.islice(targets(user), CLICKS):
            clicks.append(timed_click(target))
            page.wait_for_timeout(150)
            if len(clicks) % (CLICKS // PARTS) == 0:
                memory.append(kernel_megabytes())
        times = [ms for ms, _ in clicks]
        report(f"{COMPARED} clicks, once each view has been opened", times[10 : 10 + COMPARED], bare)
        report(f"{COMPARED} clicks after the first {CLICKS - COMPARED}", times[-COMPARED:], bare)
        while_solving = [ms for ms, was_solving in clicks if was_solving]
        report(f"The {len(while_solving)} clicks made while solving", while_solving, bare)
        sizes = ", ".join(f"{size:.0f}" for size in memory)
        row(f"The kernel's memory after each {CLICKS // PARTS} clicks", f"{sizes} MB")


if __name__ == "__main__":
    main(*sys.argv[1:])
