from itertools import combinations_with_replacement

import pytest
from playwright.sync_api import expect
from support.browser import PATIENCE, command
from support.games import midgame
from support.replays import wasteful_finish

import catan_lab as cl
from catan_lab.board.resources import RESOURCES
from catan_lab.plotting.island import HALF_WIDTH, seat_position
from catan_lab.races import race_named

pytestmark = pytest.mark.slow

NAMES = ["<b>x</b>", "=1+1", "</script><i>", "$a$"]
MAP_MARGINS = 8 / 64  # in tiles
# The parts of a replay that reach past it or past the window, and those that cannot hold what is in them.
STICKS_OUT = """view => {
    const right = Math.min(view.getBoundingClientRect().right, innerWidth);
    const parts = [...view.querySelectorAll("button, input, img, table, p, .pile, .die, .race, .name")];
    const boxes = [...view.querySelectorAll(".status, thead th, .hand td")];
    return [
        ...parts.filter(part => part.getBoundingClientRect().right > right + 0.5),
        ...boxes.filter(box => box.scrollWidth > box.clientWidth || box.scrollHeight > box.clientHeight),
    ].map(part => part.outerHTML);
}"""


def assert_shows(view, game, at):
    expect(view.locator(".counter")).to_contain_text(f"Move {at} of", timeout=PATIENCE)
    expect(view.locator(".sentence")).to_have_text(game.move_table.sentence[at])
    players = [game.at(at).player(name) for name in game.players]
    for row, player in zip(view.locator("tr.hand").all(), players, strict=True):
        cards = [str(player.hand[resource] or "·") for resource in RESOURCES]
        assert row.locator("td").all_text_contents() == [*cards, str(player.points or player.tolls)]
    spots = [
        seat_position(player.at, seat, race_named(game.variant).lane_radius)
        for seat, player in enumerate(players)
        if player.at
    ]
    # The seat numbers on the pieces, from the page's pixels back to the map's units.
    island = view.locator(".map img").bounding_box()
    middle, tile = island["x"] + island["width"] / 2, island["width"] / (2 * HALF_WIDTH + MAP_MARGINS)
    numbers = [number.bounding_box() for number in view.locator(".map text").all()]
    drawn = [(box["x"] + box["width"] / 2 - middle) / tile for box in numbers]
    assert drawn == pytest.approx([x for x, _ in spots], abs=0.02)


def lightness(element, colour):
    red, green, blue = element.evaluate(f"one => getComputedStyle(one).{colour}.match(/\\d+/g).slice(0, 3).map(Number)")
    return (red + green + blue) / (3 * 255)


def is_dark(view):
    """Whether the paper is dark. The text and the chart's labels must stand out from it in any case."""
    paper = lightness(view, "backgroundColor")
    assert view.locator(".race rect:not([fill=none])").count() == 0  # a chart has no paper of its own
    inks = [lightness(view, "color"), lightness(view.locator(".race text").first, "fill")]
    assert min(abs(ink - paper) for ink in inks) > 0.6
    return paper < 0.5


def piles(element):
    """The cards drawn inside an element, as their pictures' names with the counts beside them."""
    return element.locator(".pile").evaluate_all(
        "piles => piles.map(pile => [pile.querySelector(':has(> svg)').ariaLabel, parseInt(pile.textContent)])"
    )


def open_export(browser, path, **options):
    page = browser.new_page(**options)
    page.goto(path.as_uri())
    return page.locator(".catan-replay")


def test_the_controls_step_through_a_game_in_jupyterlab(lab):
    game = cl.play("rally", seed=3, players=NAMES)
    moves = game.move_table
    page = lab.run_cells(f"import catan_lab as cl\nview = cl.replay(cl.play('rally', seed=3, players={NAMES}))\nview")
    view = page.locator(".catan-replay")

    def press(name):
        view.get_by_role("button", name=name).click()

    press("Next move")
    assert_shows(view, game, 1)
    for turn in (0, 1):
        press("Next turn")
        assert_shows(view, game, at := moves[moves.turn == turn].index[-1])
    page.keyboard.press("ArrowLeft")
    assert_shows(view, game, at - 1)
    press("Next drive")
    assert_shows(view, game, moves[moves.kind == "drive"].index[0])
    view.get_by_role("slider").fill("25")
    assert_shows(view, game, 25)
    press("Next theft")
    assert_shows(view, game, moves[moves.text.str.contains("steals") & (moves.index > 25)].index[0])
    view.locator(".race").scroll_into_view_if_needed()
    view.locator(".race .plot").click(force=True)  # in its middle
    assert abs(view.get_by_role("slider").evaluate("slider => slider.valueAsNumber") - len(moves) / 2) <= 1
    view.get_by_role("slider").fill(str(len(moves) - 3))
    press("Play or pause")
    assert_shows(view, game, len(moves))
    assert view.locator("b, i, .MathJax, mjx-container").count() == 0

    # Python hears of the move, and can set it.
    code = f"assert view.move == {len(moves)} and view.game.winner; view.move = 40"
    page.evaluate(
        "code => jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({code}).done", code
    )
    assert_shows(view, game, 40)

    # JupyterLab's theme counts, and not the system's.
    page.emulate_media(color_scheme="dark")
    assert not is_dark(view)
    page.emulate_media(color_scheme="light")
    page.evaluate("jupyterapp.commands.execute('apputils:change-theme', {theme: 'JupyterLab Dark'})")
    expect(page.locator("body")).to_have_attribute("data-jp-theme-light", "false", timeout=PATIENCE)
    assert is_dark(view)
    page.set_viewport_size({"width": 360, "height": 800})
    command(page, "application:toggle-left-area")
    page.wait_for_function(f"view => view.offsetWidth > 200 && !({STICKS_OUT})(view).length", arg=view.element_handle())


def test_a_review_adds_its_curve_and_a_jump_to_each_mistake(lab):
    game = wasteful_finish()
    game.save(lab.folder / "wasteful.toml")
    mistake = cl.review(game).mistakes.sort_values("move").iloc[0]
    page = lab.run_cells("import catan_lab as cl\ncl.replay(cl.load('wasteful.toml'), review=True)")
    view = page.locator(".catan-replay")
    view.get_by_role("button", name="Next mistake").click()
    expect(view.locator(".counter")).to_contain_text(f"Move {mistake.move} of")
    expect(view.locator(".sentence")).to_contain_text(f"{mistake.cost:.1f} turns; better: {mistake.better}")
    expect(view.locator(".race").nth(1)).to_contain_text("chance of winning")
    expect(view.locator(".race").last).to_contain_text("finishing turn")


def test_the_html_export_plays_offline(browser, tmp_path):
    game = cl.play("regatta", seed=3, players=NAMES)
    game.save_html(tmp_path / "game.html")
    page, errors, requests = browser.new_context(offline=True).new_page(), [], []
    page.on("pageerror", lambda error: errors.append(error))
    page.on("request", lambda request: requests.append(request.url[:5]))
    page.goto((tmp_path / "game.html").as_uri())
    view = page.locator(".catan-replay")
    view.get_by_role("button", name="Next toll").click()
    assert_shows(view, game, game.move_table.query("kind == 'sail'").index[0])
    page.keyboard.press("End")
    assert_shows(view, game, len(game.moves))
    assert view.locator("tr.hand th").all_text_contents() == [f"{at}{name}" for at, name in enumerate(NAMES, 1)]
    assert (errors, set(requests) - {"data:"}, page.locator("b, i").count()) == ([], {"file:"}, 0)


def test_the_dice_are_every_pair_that_makes_the_total(browser, tmp_path):
    game = midgame(rolled=False)
    for total in range(2, 13):
        game.play(f"roll {total}")
        if total == 7:
            game.play("robber A1")
        game.play("end")
    game.save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html")
    assert view.locator(".die").count() == 0
    pips = "pairs => pairs.map(pair => [...pair.children].map(die => die.querySelectorAll('circle').length))"
    for number, total in game.move_table.roll.dropna().items():
        view.get_by_role("slider").fill(str(number))
        pairs = [list(pair) for pair in combinations_with_replacement(range(1, 7), 2) if sum(pair) == total]
        assert view.locator(".pair").evaluate_all(pips) == pairs
        assert view.locator(".dice").text_content() == f"roll{total}=" + "or" * (len(pairs) - 1)


def test_a_full_table_shows_its_cards_and_what_was_withheld_at_any_width_in_either_theme(browser, tmp_path):
    red = {"cities": ["B1-B2-C2", "D3-E2-E3"], "hand": "19 grain 12 ore", "cards": ["knight", "knight", "?"]}
    blue = {"settlements": ["D2-E1-E2"], "hand": "2 ?", "stash": "3 wood 1 ?"}
    game = midgame("rally", rolled=False, top={"robber": "B2"}, red=red, blue=blue)
    game.play("roll 6")  # B2 is brick 6, and E2 is grain 6
    cl.replay(game, move=1).save_html(tmp_path / "game.html")
    view = open_export(browser, tmp_path / "game.html")
    assert [piles(row) for row in view.locator("tr.hand").all()] == [[["grain", 19], ["ore", 12]], [["unknown", 2]], []]
    assert piles(view.locator(".stash")) == [["wood", 3], ["unknown", 1]]
    assert piles(view.locator(".development")) == [["knight", 2], ["unknown", 1]]
    expect(view.locator("p.block")).to_have_text("The robber on B2 blocked: 1red2")
    expect(view.locator("p.shortage")).to_contain_text("short of grain, and did not pay: 1red22blue1")
    assert piles(view.locator(".withheld")) == [["brick", 2], ["grain", 2], ["grain", 1]]
    expect(view.locator(".bank .shortage")).to_have_text("0")
    # JupyterLab leaves 240 pixels of a window of 360.
    for width, theme in ((240, "light"), (360, "dark"), (600, "light"), (760, "dark"), (1400, "light")):
        view.page.set_viewport_size({"width": width, "height": 700})
        view.page.emulate_media(color_scheme=theme)
        assert (view.evaluate(STICKS_OUT), is_dark(view)) == ([], theme == "dark")
