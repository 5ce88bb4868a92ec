"""The longest names that the kit takes, in Latin letters and in Japanese, show whole in every figure.

A browser measures each text, in plotly's drawing and in the kit's own.
"""

import html
from itertools import combinations

import plotly.io
import plotly.offline
import pytest
from support.pictures import drawing_of

import catan_lab as cl
from catan_lab.plotting import charts
from catan_lab.plotting.style import escaped

JAPANESE = "長い名前の日本語のプレイヤーです" * 2 + "山田太郎と花子様"
NAMES = ["W" * 40, JAPANESE, "Wolfeschlegelsteinhausenbergerdorff&<br>", "花子"]
SHORT = cl.Rules(finish=["B2", "B3"])
ROUNDING = 1.5  # pixels
DRAW = """async (cell, [figure, width]) => {
    Plotly.purge(cell);
    cell.replaceChildren();
    cell.style.width = `${width}px`;
    await Plotly.newPlot(cell, JSON.parse(figure));
}"""
# The box of each line, less the air above and below its letters. Marks on a map are left to test_labels.py.
LINES = """(holder) => {
    const frame = holder.querySelector("svg").getBoundingClientRect();
    const lines = [...holder.querySelectorAll("text")]
        .filter((text) => text.textContent && !text.closest(".plot, .overplot, svg svg"))
        .flatMap((text) => (text.querySelector(".line") ? [...text.querySelectorAll(".line")] : [text]));
    const boxes = lines.map((line) => {
        const {left, top, right, bottom, height} = line.getBoundingClientRect();
        const air = Math.min(4, height / 5);
        const isSlanted = /rotate\\((30|45)/.test(line.closest("text").getAttribute("transform"));
        const box = [left - frame.left, top - frame.top + air, right - frame.left, bottom - frame.top - air];
        return [line.textContent, isSlanted, ...box];
    });
    return [frame.width, frame.height, boxes];
}"""


def bot_named(name):
    def bot(view):
        return "end" if "end" in view.kinds else view.legal_moves()[0]

    bot.name = name
    return bot


def figures_with_names():
    """Each figure, and the names that it must show."""
    game = cl.play("rally", seed=1, players=NAMES, rules=SHORT)
    for what in ("map", "progress", "timeline", "cards"):
        yield what, game.plot(what), NAMES
    early = game.at(21)
    yield "chances", cl.win_chances(early, games=4, seed=1).plot(), NAMES
    yield "choices", cl.weigh(early, games=4, seed=1).plot(), NAMES[:1]
    yield "time", cl.full_table_time(early, JAPANESE, games=2, seed=1).plot(), [JAPANESE]
    review = cl.review(game.at(24), builds=False)
    for what in ("turns", "chances"):
        yield f"review of {what}", review.plot(what), NAMES

    wait = cl.time_to_afford(game.racer(JAPANESE), "3 ore")
    yield "comparison", cl.compare(dict.fromkeys([*NAMES, "a very long name " * 50], wait)).plot(), NAMES
    track = cl.rally_graph(game.board)
    kinds = dict(zip(["A1", "B2", "B3", "C5"], NAMES, strict=True))
    yield "graph", cl.plot_graph(track, game.board, colour=kinds, title=JAPANESE), NAMES

    bots = list(map(bot_named, NAMES))
    study = cl.simulate("rally", games=4, bots=bots, seed=1, rules=SHORT.replace(turn_limit=8))
    for what in ("wins", "progress"):
        yield f"study of {what}", study.plot(what, by="bot"), NAMES
    yield "means", study.means("discarded", by=["bot", "seat"]).plot(), NAMES
    yield "report", study.report().plot("bot"), NAMES


def faults(holder, names):
    width, height, lines = holder.evaluate(LINES)
    found = [f"{name} is not whole" for name in names if name not in "".join(text for text, *_ in lines)]
    for text, _, left, top, right, bottom in lines:
        if min(left, top, width - right, height - bottom) < -ROUNDING:
            found.append(f"{text} sticks out")
    for (one, is_slanted, *box), (other, _, *other_box) in combinations(lines, 2):
        shared = [min(box[at + 2], other_box[at + 2]) - max(box[at], other_box[at]) for at in (0, 1)]
        if min(shared) > ROUNDING and not is_slanted:  # the boxes of slanted ticks overlap, but they do not
            found.append(f"{one} covers {other}")
    return found


@pytest.mark.slow
@pytest.mark.usefixtures("few_play_outs")
def test_names_are_whole_and_inside_and_cover_nothing(browser, is_long):
    page = browser.new_page(viewport={"width": 1300, "height": 900})
    page.set_content("<div></div>")
    page.add_script_tag(content=plotly.offline.get_plotlyjs())
    cell, found = page.locator("body > div"), []
    for kind, figure, names in figures_with_names():
        cell.evaluate("(cell, svg) => { Plotly.purge(cell); cell.innerHTML = svg }", drawing_of(figure))
        found += [f"{kind} as SVG: {fault}" for fault in faults(cell, names)]
        for width in (460, 700, 1200) if is_long else (460,):
            cell.evaluate(DRAW, [plotly.io.to_json(figure), width])
            found += [f"{kind} in {width} pixels: {fault}" for fault in faults(cell, names)]
    page.close()
    assert found == []


@pytest.mark.parametrize("name", [*NAMES, "a $5 bet & <b>more</b> " * 3])
def test_breaking_a_name_into_lines_loses_nothing_but_spaces(name):
    lines = charts.wrapped(escaped(name), 90).split("<br>")
    assert max(charts.text_width(line, 12) for line in lines) <= 90
    assert "".join(map(html.unescape, lines)).replace(" ", "") == name.replace(" ", "")
