"""A smoke test of the exported replay in a second browser."""

import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.wait import WebDriverWait
from support.browser import PATIENCE

import catan_lab as cl
from catan_lab.board.resources import RESOURCES

pytestmark = pytest.mark.long


@pytest.fixture
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if program is None or driver is None:
        pytest.skip("this test needs firefox and geckodriver on PATH")
    options = webdriver.FirefoxOptions()
    options.add_argument("-headless")
    options.set_preference("network.dns.disabled", True)  # the page needs no network, and Firefox gets none
    options.set_preference("layout.css.prefers-color-scheme.content-override", 0)  # dark
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        yield running


def test_the_export_plays_in_firefox(firefox, tmp_path):
    game = cl.play("regatta", seed=3, players=["<b>x</b>", "太郎", "cy"], rules=cl.Rules(laps=1))
    moves = game.move_table
    game.save_html(tmp_path / "game.html")
    firefox.get((tmp_path / "game.html").as_uri())

    def find(selector):
        return firefox.find_elements(By.CSS_SELECTOR, selector)

    def texts(selector):
        return [one.get_property("textContent") for one in find(selector)]

    find("[aria-label='Next toll']")[0].click()
    first_toll = moves[moves.kind == "sail"].index[0]
    assert texts(".sentence") == [moves.sentence[first_toll]]
    assert len(find(".pair:first-of-type circle")) == moves.roll[:first_toll].dropna().iloc[-1]

    find(".catan-replay")[0].send_keys(Keys.END, Keys.LEFT, Keys.LEFT, Keys.SPACE)
    WebDriverWait(firefox, PATIENCE / 1000).until(lambda _: texts(".sentence") == [moves.sentence.iloc[-1]])
    hands = [str(game.player(name).hand[kind] or "·") for name in game.players for kind in RESOURCES]
    assert texts(".hand td:not(.score)") == hands
    assert texts(".hand th") == [f"{seat}{name}" for seat, name in enumerate(game.players, 1)]
    WebDriverWait(firefox, PATIENCE / 1000).until(lambda _: {"1", "B2", "S18"} <= set(texts(".map text")))
    assert all(picture.size["width"] > 10 for picture in find(".main-svg, .card svg, .die svg"))
    label_ink = find(".race text")[0].value_of_css_property("fill")
    assert min(map(int, label_ink.removeprefix("rgb(").removesuffix(")").split(","))) > 200
