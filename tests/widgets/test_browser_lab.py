"""One whole task in each view, by clicking in JupyterLab, in a wide window and in a narrow one."""

import pytest
from playwright.sync_api import expect
from support.browser import reload, run_cell
from support.cases import long
from support.lab_page import Clicks

import catan_lab as cl
from catan_lab.widgets.lab.position import read_position

pytestmark = pytest.mark.slow

# Short races, and few sites, so that the answers come soon.
RACER = """cl.Racer(
    cl.Board.beginners(), settlements=["A1-A2-B2", "C1-C2-D1"], roads=["C2-D1"],
    taken=["A1-A2", "A1-B2", "C1-C2", "C1-D1", "B2-B3-C3", "D1-D2"], rules=cl.Rules(finish=["B2", "B3"], laps=1),
)"""
ME = eval(RACER)
WIDE, NARROW = 1366, 800  # pixels
# anywidget's two seconds for each widget's start run out at once.
NO_PATIENCE = """AbortSignal.timeout = () => {
    const ending = new AbortController();
    queueMicrotask(() => ending.abort());
    return ending.signal;
}"""


@pytest.fixture(scope="module")
def notebook(lab):
    return lab.run_cells("import catan_lab as cl", "pass", "pass")


def fresh_lab(page, code, at=1):
    page.evaluate(
        "([at, code]) => jupyterapp.shell.currentWidget.model.cells.get(at).sharedModel.setSource(code)", [at, code]
    )
    page.evaluate("document.querySelectorAll('.catan-lab').forEach((lab) => lab.classList.add('earlier'))")
    run_cell(page, at)
    expect(page.locator(".jp-CodeCell").nth(at).locator(".catan-lab:not(.earlier) .catan-map")).to_be_visible()
    return Clicks(page, at - 1)


@pytest.fixture
def page(notebook, request):
    """The notebook, in a window as wide as the test says."""
    notebook.set_viewport_size({"width": request.param, "height": 768})
    return notebook


def test_the_tour_runs_in_jupyterlab(lab):
    tour = lab.run("00_tour.ipynb")
    expect(tour.locator(".catan-lab").last).to_contain_text("quickest")
    lab.close(tour)


@pytest.mark.parametrize("page", [WIDE, NARROW], indirect=True)
def test_setting_up_a_position(page):
    user, board = fresh_lab(page, "cl.lab()"), cl.Board.random(3)
    map_box, panel_box = user.seen(".catan-map").bounding_box(), user.button("undo").bounding_box()
    assert (panel_box["y"] > map_box["y"] + map_box["height"]) == (page.viewport_size["width"] == NARROW)
    user.press("board")
    user.field("board text").fill("ore 10, sand 2")
    user.press("read this text")
    expect(user.notice).to_contain_text("'sand' is not a resource")
    user.upload("ours.txt", f"\ufeff{board}")
    user.settled()
    user.press("pieces")
    user.click("A1-A2-B2")
    user.do(user.seen('[data-place="D3-D4-E3"]').dblclick)
    user.click("D3-E2-E3")
    expect(user.notice).to_contain_text("distance rule")
    user.press("city")
    user.button("city on C1-C2-D1").focus()
    user.do(lambda: page.keyboard.press("Enter"))
    expect(user.seen('[data-place="C1-C2-D1"]')).to_be_focused()
    user.press("undo", "redo")
    user.type("ore in the hand", "99")
    expect(user.field("ore in the hand")).to_have_value("0")
    for keys in ("1.5", "1,5", "1 5"):
        user.field("ore in the hand").select_text()
        page.keyboard.type(keys)
        user.do(lambda: page.keyboard.press("Enter"))
        expect(user.notice).to_contain_text("1.5 is not a whole number")
        expect(user.field("ore in the hand")).to_have_value("0")
    user.type("ore in the hand", "2")
    expect(user.field("ore in the hand")).to_be_focused()
    for name in ("races", "rules", "players"):
        user.press(name)
        user.settled()
    with page.expect_download() as download:
        user.press("download")
    wanted = cl.Racer(board, settlements=["D3-D4-E3"], cities=["C1-C2-D1"], roads=["A2-B2", "C2-D1"], hand="2 ore")
    assert read_position(download.value.path().read_text()).racer == wanted


@pytest.mark.parametrize("page", [NARROW], indirect=True)
def test_the_map_and_the_tabs_can_be_read_in_little_room(page):
    user = fresh_lab(page, "cl.lab()")
    sizes = user.seen(".catan-map text").evaluate_all(
        "texts => texts.map((text) => text.getAttribute('font-size') * text.getScreenCTM().a)"
    )
    assert min(sizes) > 8.5  # pixels, with the file browser open
    for width in (314, 250):  # what a phone leaves
        user.screen.evaluate("(lab, width) => { lab.style.width = `${width}px` }", width)
        cut = user.seen(".lm-TabBar-tabLabel").evaluate_all(
            "all => all.map((tab) => tab.scrollWidth > tab.clientWidth)"
        )
        assert cut == [False] * 4


@pytest.mark.parametrize("page", [long(WIDE), NARROW], indirect=True)
def test_comparing_routes_and_laps(page):
    user = fresh_lab(page, f"cl.lab({RACER})")
    start = user.settled().locator("button.pressed").first.inner_text().partition(":")[0]
    dot = user.seen(".js-plotly-plot .point").last
    dot.hover(force=True)
    route = " ".join(cl.rank_routes(ME, start).routes[-1].tiles)
    expect(user.seen(".hoverlayer")).to_contain_text(route)
    user.do(lambda: dot.click(force=True))
    expect(user.seen("tr").filter(has_text="yours")).to_contain_text(route)
    user.press("pin yours")
    user.click("S4", "B3")
    expect(user.notice).to_contain_text("B3 does not touch S4")
    user.do(lambda: user.seen('[data-place="A3"]').click(position={"x": 4, "y": 30}))  # at the tile's very edge
    user.click("B3")
    expect(user.settled().locator("tr", has_text="yours")).to_contain_text(
        f"{cl.rally_time(ME, 'S4 A3 B3').mean():.2f}"
    )
    user.press("tries a road")
    user.click("A3-B3")
    expect(user.settled().locator(".answer", has_text="road on A3-B3")).to_contain_text(
        "the quickest route is S4 A3 B3"
    )

    user.open("Regatta")
    user.click("S10", "C1-C2-D1")
    user.seen("[role=slider]").focus()
    user.do(lambda: page.keyboard.press("ArrowRight"))
    plain, built = (cl.regatta_time(ME, "S10", tolls_paid=1, builds=one) for one in ((), ["city C1-C2-D1"]))
    expect(user.settled()).to_contain_text(f"saves {plain.mean() - built.mean():.2f} turns")
    expect(user.seen(".catan-map")).to_contain_text(f"{plain.timetable.wait[1]:.1f} turns")
    expect(user.seen(".js-plotly-plot")).to_contain_text("turns saved")


@pytest.mark.parametrize("page", [WIDE, long(NARROW)], indirect=True)
def test_playing_a_short_race_by_the_hints(page, lab):
    name = f"{page.viewport_size['width']}.toml"
    (lab.folder / name).write_text("somebody's notes")
    user = fresh_lab(page, f'cl.lab({RACER}, view="table")')
    user.type("Seed", "1")
    user.press("new game", "hints and chances")
    first_hint = user.seen(".line:has(> .caption:has-text('Follow a hint')) button").first
    while "won" not in user.settled().get_by_role("alert").inner_text():
        user.do((user.button("decline") if user.button("decline").count() else first_hint).click)
    user.press("file")
    user.field("File").fill(name)
    user.do(user.button("save").dblclick)
    expect(user.screen).to_contain_text(f"{name} exists")
    assert (lab.folder / name).read_text() == "somebody's notes"
    user.press("replace it", "review the game, with everyone's cards")
    game = cl.load(lab.folder / name)
    first, *causes, last = cl.review(game).summary.loc[game.winner]
    shown = [f"{first:.1f}", *(f"{turns:+z.1f}" for turns in causes), f"{last:.1f}"]
    assert user.settled().locator(".advice tr", has_text=game.winner).locator("td").all_text_contents()[1:] == shown
    for part in (".log", "text=played by", "text=red's hand:", ".js-plotly-plot"):
        expect(user.seen(part).first).to_be_visible()


@pytest.mark.parametrize("page", [NARROW], indirect=True)
def test_in_little_room_the_tables_buttons_follow_its_prompt_and_its_log_has_whole_lines(page):
    user = fresh_lab(page, 'cl.lab(cl.play("rally", seed=1).at(30))')
    island, prompt, buttons = (user.seen(part).bounding_box() for part in (".catan-map", ".notice", ".moves"))
    for upper, lower in ((island, prompt), (prompt, buttons)):
        assert 0 <= lower["y"] - upper["y"] - upper["height"] < 10
    assert user.seen(".log").bounding_box()["height"] % user.seen(".log p").first.bounding_box()["height"] == 0


@pytest.mark.long
def test_two_labs_come_back_after_one_reload_even_on_a_page_too_busy_for_anywidget(lab):
    page = lab.run_cells(f"import catan_lab as cl\ncl.lab({RACER})", "cl.lab()")
    routes, board = Clicks(page), Clicks(page, 1)
    board.click("A1-A2-B2")
    routes.settled()
    routes.press("race times")
    routes.click("S4")  # its answers are still to come
    page.set_viewport_size({"width": 800, "height": 768})
    page.add_init_script(NO_PATIENCE)
    reload(page)
    quickest = cl.rally_time(ME, cl.fastest_route(ME, "S4"))
    expect(routes.settled().locator("tr", has_text="quickest")).to_contain_text(f"{quickest.mean():.2f}")
    expect(routes.seen(".js-plotly-plot .scatterlayer .trace")).to_have_count(3)
    routes.press("routes worth a look")
    expect(routes.seen(".js-plotly-plot")).to_contain_text("cards")
    board.press("undo")
    expect(board.button("remove A1-A2-B2")).to_be_visible()
    lab.close(page)


def test_the_theme_the_keys_and_a_restart(notebook):
    page = notebook
    user = fresh_lab(page, "cl.lab(cl.Board.random(9))")
    pressed = user.button("pieces")

    def colours(element):
        return element.evaluate("e => [getComputedStyle(e).color, getComputedStyle(e).backgroundColor]")

    at_rest = colours(pressed)
    pressed.hover()
    assert colours(pressed) == at_rest
    light_ink, light_paper = colours(user.screen)
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(user.screen).not_to_have_css("background-color", light_paper)
    expect(user.screen).not_to_have_css("color", light_ink)

    user.button("road").focus()
    user.do(lambda: page.keyboard.press("Enter"))
    expect(user.button("road")).to_be_focused()
    is_unsaved = "jupyterapp.shell.currentWidget.model.dirty"
    for control in (user.button("road"), user.field("Seat")):
        page.evaluate(f"{is_unsaved} = true")
        control.press("Control+s")
        page.wait_for_function(f"!{is_unsaved}")

    user.type("Seat", "3")
    page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(user.screen.get_by_text("Run this cell again")).to_be_visible()
    expect(user.screen.get_by_text("working")).to_be_hidden()
    user = fresh_lab(page, 'import catan_lab as cl\ncl.lab(view="board", alone=True)')
    user.press("bring it back")
    expect(user.field("Seat")).to_have_value("3")
    user.type("Seat", "2")
    user = fresh_lab(page, 'cl.lab(view="board", alone=True)')  # the same cell again, in the same kernel
    user.press("bring it back")
    expect(user.field("Seat")).to_have_value("2")


def test_a_picker_drives_interact(notebook):
    code = """import catan_lab as cl, ipywidgets
ipywidgets.interact(lambda tiles: print("picked:", *tiles, "."), tiles=cl.map_picker(cl.Board.beginners()));"""
    notebook.evaluate("code => jupyterapp.shell.currentWidget.model.cells.get(1).sharedModel.setSource(code)", code)
    run_cell(notebook, 1)
    cell = notebook.locator(".jp-CodeCell").nth(1)
    for place, picked in (("B2", "B2"), ("A1", "B2 A1"), ("B2", "A1")):
        cell.locator(f'[aria-pressed][data-place="{place}"]').click()
        expect(cell).to_contain_text(f"picked: {picked} .")
