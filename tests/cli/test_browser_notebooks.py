"""The first five minutes: the notebooks as `catan-lab` copies them, in JupyterLab."""

import os
import signal
import subprocess
import sys
from urllib.parse import unquote

import nbformat
import psutil
import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, command, jupyter_lab, reload, run_cell, switch_to
from support.cases import long
from support.lab_page import Clicks

import catan_lab as cl
from catan_lab._launcher import TOUR, shipped

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE)


def show_cell(page, at):
    """A cell's outputs, scrolled into view."""
    page.evaluate("at => jupyterapp.shell.currentWidget.content.scrollToItem(at, 'center')", at)
    return page.locator(f'.jp-Cell[data-windowed-list-index="{at}"] .jp-OutputArea')


def assert_drawn(outputs):
    expect(outputs.locator("img").first).to_be_visible()
    for image in outputs.locator("img").all():
        assert image.evaluate("async image => { await image.decode(); return image.naturalWidth }") > 200


def is_trusted(page):
    return page.evaluate(
        "[...jupyterapp.shell.currentWidget.model.cells].every(cell => cell.type !== 'code' || cell.trusted)"
    )


def copy_from_elsewhere(lab, name):
    """The notebook with a signature that this machine does not know."""
    notebook = nbformat.read(lab.folder / name, 4)
    notebook.cells.append(nbformat.v4.new_markdown_cell("Sent by a friend."))
    nbformat.write(notebook, lab.folder / f"sent-{name}")
    return f"sent-{name}"


@pytest.fixture(scope="module")
def reading_page(lab):
    """A page on which no cell is ever run."""
    page = lab.open(TOUR)
    yield page
    lab.close(page)


@pytest.mark.parametrize("trusted", [long(True), False], ids=["fresh", "untrusted"])
@pytest.mark.parametrize("path", shipped(), ids=lambda path: path.stem)
def test_every_stored_picture_shows_before_anything_is_run(lab, reading_page, path, trusted):
    switch_to(page := reading_page, path.name if trusted else copy_from_elsewhere(lab, path.name))
    assert is_trusted(page) == trusted
    pictures = 0
    for at, cell in enumerate(nbformat.read(path, 4).cells):
        if cell.cell_type != "code":
            continue
        is_widget = "cl.lab(" in cell.source or "cl.replay(" in cell.source
        if is_widget or ".plot" in cell.source or "image/svg+xml" in str(cell.outputs):
            assert_drawn(show_cell(page, at))
            pictures += 1
        if is_widget or "@interact" in cell.source:
            expect(show_cell(page, at).get_by_text("run this cell")).to_be_visible()
    assert pictures >= 3


def follow(page, link):
    """Click a link, and see its page open rendered, at its heading."""
    file, _, section = link.get_attribute("href").partition("#")
    name = file.partition("?")[0].rpartition("/")[2]
    link.click()
    page.wait_for_function("name => jupyterapp.shell.currentWidget.context.path.endsWith(name)", arg=name)
    shown = page.evaluate("jupyterapp.shell.currentWidget.id")
    headings = page.locator(f'[id="{shown}"] .jp-RenderedMarkdown :is(h1, h2, h3, h4)')
    if section:
        expect(headings.and_(page.locator(f'[data-jupyter-id="{unquote(section)}"]')).first).to_be_in_viewport()
    else:
        expect(headings.first).to_be_visible()


def test_the_manual_opens_rendered_from_a_notebook_and_from_the_file_browser(lab, reading_page):
    switch_to(page := reading_page, name := "04_regatta_laps_and_plans.ipynb")
    cells = nbformat.read(lab.folder / name, 4).cells
    show_cell(page, next(at for at, cell in enumerate(cells) if "advice.md#How-far" in cell.source))
    follow(page, page.locator('a[href*="/files/docs/advice.md"]'))
    assert_drawn(page.locator(".jp-MarkdownViewer:visible"))
    command(page, "application:close")
    for entry in ("docs", "README.md"):
        page.locator(".jp-DirListing-item").get_by_text(entry, exact=True).dblclick()
    assert_drawn(page.locator(".jp-MarkdownViewer:visible", has_text="Other ways to install"))
    command(page, "application:close")


@pytest.mark.long
def test_every_link_of_the_manual_can_be_followed(lab):
    page = lab.open(TOUR)
    for path in sorted(lab.folder.glob("docs/*.md")):
        show = "async path => { await (await jupyterapp.commands.execute('docmanager:open', {path})).revealed }"
        page.evaluate(show, f"docs/{path.name}")
        viewer = page.locator(".jp-MarkdownViewer:visible")
        expect(viewer.locator("h1")).to_be_visible()
        for link in viewer.locator('a:not(.jp-InternalAnchorLink):not([target="_blank"]), a[href*="/files/"]').all():
            follow(page, link)
            page.evaluate(show, f"docs/{path.name}")
    page.close()


def test_the_tour_survives_a_reload_when_only_some_cells_have_run(lab):
    page = lab.open(TOUR)
    sources = [cell.source for cell in nbformat.read(lab.folder / TOUR, 4).cells]

    def cell(start):
        return next(at for at, source in enumerate(sources) if source.startswith(start))

    for start in ("import catan_lab", "cl.replay(", "my_board = cl.Board.parse", "mine = "):
        run_cell(page, cell(start))
    show_cell(page, cell("cl.replay(")).get_by_role("slider").fill("25")
    own_lab = show_cell(page, cell("mine = "))
    own_lab.get_by_role("button", name="show the code").click()
    expect(own_lab.get_by_label("the code")).to_contain_text("B3-B4-C4")

    reload(page)
    expect(show_cell(page, cell("cl.replay(")).locator(".counter")).to_contain_text("Move 25 of")
    expect(show_cell(page, cell("mine = ")).get_by_label("the code")).to_contain_text("B3-B4-C4")
    own_lab.get_by_role("tab", name="Regatta").click()
    expect(own_lab.get_by_label("the code")).to_contain_text("regatta_time")
    expect(own_lab.get_by_text("To use the lab")).to_be_hidden()
    assert_drawn(never_run := show_cell(page, cell("cl.lab(me)")))
    expect(never_run.get_by_text("run this cell")).to_be_visible()
    lab.close(page)


SHORT_RACE = """cl.Racer(
    cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], rules=cl.Rules(finish=["B2", "B3"], laps=1)
)"""
# As in Colab, a widget's message is delivered only while the kernel handles a cell or a message from the page.
CUT_OFF_THREADS = """
import threading, traceback
import ipywidgets
from ipykernel.comm.comm import BaseComm

def publish_only_replies(*arguments, publish=BaseComm.publish_msg, **options):
    if any(frame.f_code.co_name == "dispatch_shell" for frame, _ in traceback.walk_stack(None)):
        publish(*arguments, **options)

BaseComm.publish_msg = publish_only_replies
probe = ipywidgets.Label("nothing from a thread")
display(probe)
thread = threading.Thread(target=setattr, args=(probe, "value", "delivered"))
thread.start()
thread.join()
"""


@pytest.mark.long
def test_answers_arrive_where_messages_from_other_threads_do_not(lab):
    page = lab.run_cells(CUT_OFF_THREADS, f"import catan_lab as cl\ncl.lab({SHORT_RACE})")
    user, me = Clicks(page), eval(SHORT_RACE)
    user.settled()
    user.click("S4")
    quickest = cl.rally_time(me, cl.fastest_route(me, "S4"))
    expect(user.settled().locator("tr", has_text="quickest")).to_contain_text(f"{quickest.mean():.2f}")
    expect(user.seen(".js-plotly-plot .point").first).to_be_visible()
    expect(show_cell(page, 0)).to_have_text("nothing from a thread")

    # A chart that was laid out while hidden has the wrong width, and must find its own once it shows.
    plot = user.screen.locator(".js-plotly-plot")
    plot.evaluate("plot => { plot.style.width = '900px'; window.dispatchEvent(new Event('resize')) }")
    expect(plot.locator(".main-svg").first).to_have_attribute("width", "900")
    plot.evaluate("plot => { plot.style.width = '' }")
    user.settled()
    lab.close(page)


@pytest.mark.long
def test_what_a_user_saves_shows_without_its_kernel_here_and_on_another_machine(lab):
    widgets = ["cl.lab()", "cl.replay(cl.play('rally', seed=1))", "cl.Lesson(1).experiment()"]
    page = lab.run_cells("import catan_lab as cl\nboard = cl.Board.random(1)\nboard", "board.plot()", *widgets)
    name = page.evaluate("jupyterapp.shell.currentWidget.context.path")
    expect(show_cell(page, 1).locator(".js-plotly-plot")).to_contain_text("desert")
    # Soon after drawing a plot, plotly's extension adds a PNG of it to the output, and shows that on reopening.
    page.wait_for_function("jupyterapp.shell.currentWidget.model.cells.get(1).outputs.get(0).data['image/png']")
    command(page, "docmanager:save")
    lab.close(page)
    for trusted, copy in ((True, name), (False, copy_from_elsewhere(lab, name))):
        page = lab.open(copy)
        assert is_trusted(page) == trusted
        assert_drawn(show_cell(page, 0))
        assert_drawn(show_cell(page, 1))
        for at in range(2, 2 + len(widgets)):
            expect(show_cell(page, at).get_by_text("run this cell")).to_be_visible()
            expect(show_cell(page, at).locator("img:visible")).to_have_count(1)
            expect(show_cell(page, at).get_by_text("Error displaying")).to_be_hidden()
            assert_drawn(show_cell(page, at))
        lab.close(page)


@pytest.mark.long
def test_ctrl_c_lets_jupyterlab_shut_its_kernels_down(browser, tmp_path):
    """With no terminal, JupyterLab treats Ctrl-C as it does on Windows."""
    with jupyter_lab(browser, tmp_path) as lab:
        lab.open(TOUR)
        (kernel,) = psutil.Process(lab.server.pid).children()
        assert "ipykernel_launcher" in kernel.cmdline()
        lab.server.send_signal(signal.SIGINT)
        assert lab.server.wait(60) == 0
    assert "Shutting down 1 kernel" in (tmp_path / "log").read_text()
    assert not kernel.is_running()


STOPPED_IN_A_REQUEST = """
import asyncio, sys
import anyio.to_thread
from jupyter_core.utils import ensure_event_loop
from jupyterlab.labapp import LabApp
from catan_lab.cli import main

async def request():
    await anyio.to_thread.run_sync(int)
    asyncio.get_running_loop().stop()
    await asyncio.sleep(1000)

def serve(arguments):
    serve.task = ensure_event_loop().create_task(request())
    ensure_event_loop().run_forever()

LabApp.launch_instance = serve
sys.exit(main(["--dir", "work"]))
"""


def test_the_command_ends_even_if_jupyterlab_stops_in_a_request(tmp_path):
    environment = os.environ | {"JUPYTER_DATA_DIR": str(tmp_path), "JUPYTER_CONFIG_DIR": str(tmp_path)}
    command = [sys.executable, "-c", STOPPED_IN_A_REQUEST]
    assert subprocess.run(command, cwd=tmp_path, env=environment, timeout=60, check=False).returncode == 0
