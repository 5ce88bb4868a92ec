"""A replay beside a bare plotly update, and its size, in JupyterLab: `python benchmarks/replay.py`."""

import statistics
import tempfile
from pathlib import Path

from common import heading, row
from support.browser import chromium, command, jupyter_lab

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
OURS = """
import catan_lab as cl
view = cl.replay(cl.play("rally", bots=["random"] * 4, seed={seed}))
view.figure.update_layout(title="with a figure for Python to keep in step")
view
"""
# From a click on a button, or an arrow key elsewhere, to the paint after the plot has changed.
TIMED = """async ([control, plot]) => {
    const start = performance.now();
    await new Promise((drawn) => {
        const watcher = new MutationObserver(() => drawn(watcher.disconnect()));
        watcher.observe(plot, {subtree: true, attributes: true, childList: true});
        if (control.tagName === "BUTTON") control.click();
        else control.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"}));
    });
    await new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)));
    return performance.now() - start;
}"""
WATCH = """view => {
    window.times = {};
    const watcher = new MutationObserver(() => (times.changed = performance.now()));
    watcher.observe(view, {subtree: true, attributes: true, childList: true});
}"""
FIVE = """
import catan_lab as cl
for seed, variant in enumerate(["rally", "regatta", "base", "rally", "regatta"]):
    display(cl.replay(cl.play(variant, seed=seed)))
"""
KEYS_A_SECOND = 30


def median_ms(page, control, plot, before=lambda: None):
    times = []
    for _ in range(21):
        before()
        page.wait_for_timeout(300)
        times.append(page.evaluate(TIMED, [control.element_handle(), plot.element_handle()]))
    return statistics.median(times)


def ms_after_holding(page, view):
    """A key repeats whether or not the page keeps up, so each press is sent without waiting for the last."""
    view.get_by_role("slider").fill("0")
    view.focus()
    view.evaluate(WATCH)
    page.evaluate(
        """([view, gap, count]) => new Promise((done) => {
            const start = performance.now();
            for (let n = 0; n < count; n++) {
                setTimeout(() => view.dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowRight"})), n * gap);
            }
            times.released = start + count * gap;
            setTimeout(done, count * gap + 2000);
        })""",
        [view.element_handle(), 1000 / KEYS_A_SECOND, 5 * KEYS_A_SECOND],
    )
    assert view.get_by_role("slider").input_value() == str(5 * KEYS_A_SECOND)
    return max(0, page.evaluate("times.changed - times.released"))


def notebook_megabytes(lab):
    page = lab.run(name := lab.write(FIVE))
    page.locator(".catan-replay .map .main-svg").nth(4).wait_for(state="attached")
    command(page, "docmanager:save")
    text = (lab.folder / name).read_text(encoding="utf-8")
    assert text.count('"image/svg+xml"') == 5
    return len(text.encode()) / 1e6


def main():
    heading()
    games = (cl.play("rally", bots=["random"] * 4, seed=seed) for seed in range(99))
    seed, moves = next((one.seed, one.moves) for one in games if any(move.kind == "road" for move in one.moves[1400:]))
    with tempfile.TemporaryDirectory() as folder, chromium() as browser, jupyter_lab(browser, Path(folder)) as lab:
        page = lab.run_cells(BARE, OURS.format(seed=seed))
        page.set_viewport_size({"width": 1280, "height": 1500})
        bare = median_ms(page, page.get_by_role("button", name="bare"), page.locator(".js-plotly-plot").first)
        row("A bare batched `FigureWidget` update of a dozen traces", f"{bare:.0f} ms")
        view = page.locator(".catan-replay")
        # Moves that change the map are the slow ones.
        for at in (0, next(at for at in range(1400, len(moves)) if moves[at].kind == "road")):
            step = median_ms(page, view, view.locator(".map"), lambda at=at: view.get_by_role("slider").fill(str(at)))
            row(f"A replay's step to move {at + 1:,}", f"{step:.0f} ms = {step / bare:.2f} times that")
        late = ms_after_holding(page, view)
        row("From letting go of a held key to the last change", f"{late:.0f} ms = {late / step:.1f} steps")
        lab.close(page)
        row("A saved notebook with five replays", f"{notebook_megabytes(lab):.2f} MB")
    races = [cl.play(variant, seed=seed) for variant in ("rally", "regatta") for seed in range(20)]
    largest = max(len(race.animate().to_json()) for race in races)
    row(f"`game.animate()` as JSON, the largest of {len(races)} races", f"{largest / 1e6:.2f} MB")


if __name__ == "__main__":
    main()
