"""One whole task in each view, by clicking in JupyterLab."""

import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, reload

import catan_lab as cl

pytestmark = pytest.mark.slow
expect.set_options(timeout=PATIENCE)


class Clicks:
    def __init__(self, page, nth=0):
        self.page, self.screen = page, page.locator(".catan-lab .screen").nth(nth)

    def do(self, act):
        heard = int(self.screen.get_attribute("data-heard"))
        act()
        expect(self.screen).not_to_have_attribute("data-heard", str(heard))

    def press(self, name):
        self.do(self.button(name).click)

    def button(self, name):
        return self.screen.get_by_role("button", name=name, exact=True).first

    def click(self, *places):
        for place in places:
            self.do(self.screen.locator(f'[data-place="{place}"]').click)

    def type(self, label, text):
        self.screen.get_by_label(label, exact=True).fill(text)
        self.do(lambda: self.page.keyboard.press("Tab"))

    def settled(self):
        expect(self.screen).to_have_attribute("aria-busy", "false")
        assert self.screen.locator(".panel").evaluate(
            "p => p.scrollWidth <= p.clientWidth && p.scrollHeight <= p.clientHeight"
        )
        return self.screen


@pytest.fixture(scope="module")
def page(lab):
    page = lab.run_cells("import catan_lab as cl\ncl.lab()", "cl.lab()")
    page.set_viewport_size({"width": 1280, "height": 720})
    return page


def test_the_tour_runs_in_jupyterlab(lab):
    tour = lab.run("00_tour.ipynb")
    expect(tour.locator(".catan-lab").last).to_contain_text("quickest")
    tour.close()


def test_setting_up_a_position_leaves_the_other_lab_alone_and_survives_a_reload(page, me):
    user, board = Clicks(page, 1), cl.Board.random(3)
    assert user.screen.evaluate(
        "s => s.offsetWidth <= s.closest('.jp-OutputArea-output').clientWidth && s.offsetHeight < 560"
    )
    user.press("board")
    user.screen.get_by_label("board text").fill("ore 10, sand 2")
    user.press("read this text")
    expect(user.screen.get_by_role("alert")).to_contain_text("'sand' is not a resource")
    upload = {"name": "ours.txt", "mimeType": "text/plain", "buffer": str(board).encode("utf-8-sig")}
    user.do(lambda: user.screen.locator("[type=file]").set_input_files(upload))
    with page.expect_download() as download:
        user.screen.get_by_text("download").click()
    assert cl.Board.load(download.value.path()) == board
    user.settled()
    user.press("pieces")
    user.click("A1-A2-B2", "D3-D4-E3", "D3-E2-E3")
    expect(user.screen.get_by_role("alert")).to_contain_text("distance rule")
    user.press("city")
    user.button("city on C1-C2-D1").focus()
    user.do(lambda: page.keyboard.press("Enter"))
    user.press("undo")
    user.press("redo")
    user.type("ore in the hand", "99")
    expect(user.screen.get_by_label("ore in the hand")).to_have_value("0")

    def shows(screen, racer):
        cells = screen.locator("tr", has_text="cards a turn").locator("td")
        expect(cells).to_have_text(["cards a turn", *(f"{4 * cards:.2f}" for cards in racer.income.values())])

    reload(page)
    shows(Clicks(page, 0).screen, me)
    shows(user.screen, cl.Racer(board, settlements=["D3-D4-E3"], cities=["C1-C2-D1"]))


def test_drawing_and_pinning_a_route(page, me):
    user = Clicks(page)
    user.press("Routes")
    user.click("A2", "D1")
    expect(user.screen.get_by_role("alert")).to_contain_text("D1 does not touch A2")
    user.click("B2", "C2", "D1", "E1")
    user.press("pin yours")
    user.click("S3", "C2-D2")
    rows, paved = user.settled().locator("tr"), me.replace(roads=[*me.roads, "C2-D2"])
    expect(rows.filter(has_text="pin 1")).to_contain_text("19: 10 wood 8 brick 1 wool14.86")
    quick, quicker = (cl.rally_time(one, cl.fastest_route(one, "S3")).mean() for one in (me, paved))
    expect(rows.filter(has_text="quickest")).to_contain_text(f"{quick:.2f}")
    expect(user.screen.locator(".answer")).to_contain_text(f"{quick - quicker:.2f} turns on the quickest")
    user.press("cards against turns")
    expect(user.settled().locator(".panel svg").first).to_contain_text("mean turns")


def test_seeing_when_a_city_stops_paying(page, me):
    user = Clicks(page)
    user.press("Regatta")
    user.click("S10", "C1-C2-D1")
    user.do(lambda: user.screen.get_by_role("slider").fill("12"))
    plain, built = (cl.regatta_time(me, "S10", tolls_paid=12, builds=one) for one in ((), ["city C1-C2-D1"]))
    expect(user.settled().locator(".answer")).to_contain_text(f"saves {plain.mean() - built.mean():.2f} turns")
    expect(user.screen.locator(".map")).to_contain_text(f"{plain.timetable.wait[1]:.1f} turns")
    ranked = [f"{buoy} {mean:.2f}" for buoy, mean in cl.rank_starts(me, "regatta").table["mean"].items()]
    expect(user.screen.locator(".starts button")).to_have_text([*ranked, "best plan"])
    user.do(lambda: user.screen.get_by_role("slider").fill("16"))
    user.press("best plan")
    plan = cl.best_plan(me, "regatta", "S10", tolls_paid=16)
    expect(user.settled().locator(".answer")).to_contain_text(f"{plan.forecast.mean():.2f} own turns")


def test_playing_a_short_race_by_the_hints(page, lab):
    user = Clicks(page)
    user.press("Board and pieces")
    user.press("rules")
    user.type("finish", "B2 B3")
    user.settled()
    user.press("The table")
    user.type("seed", "1")
    user.press("new game")
    user.press("hints")
    for _ in range(200):
        screen = user.settled()
        if "won" in screen.get_by_role("alert").inner_text():
            break
        options = [
            user.button("decline"),
            screen.locator(".targets .lit").first if "lit" in screen.get_by_role("alert").inner_text() else None,
        ]
        user.do(next((one for one in options if one and one.count()), screen.locator(".hint button").first).click)
    user.press("save")
    game = cl.load(lab.folder / "game.toml")
    expect(screen.get_by_role("alert")).to_contain_text("Saved")
    first, *causes, last = cl.review(game).summary.loc[game.winner]
    shown = [f"{first:.1f}", *(f"{turns:+.1f}" for turns in causes), f"{last:.1f}"]
    assert screen.locator("tr", has_text=game.winner).locator("td").all_text_contents()[1:] == shown
    assert game.rules.finish == ("B2", "B3")
