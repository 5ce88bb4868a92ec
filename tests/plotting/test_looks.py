"""Figures follow a template, a font's size and their cell's width."""

import subprocess
import sys

import plotly.graph_objects as go
import plotly.io
import pytest
from PIL import ImageColor
from support.browser import chromium

import catan_lab as cl
from catan_lab.plotting import style
from catan_lab.plotting.figure import spec_of

LONG_TITLE = "A title that is far too long for a narrow cell, and so has to be broken into several lines"


@pytest.fixture(scope="module")
def race():
    return cl.play("rally", seed=1)


def contrast(one, other):
    """As the Web Content Accessibility Guidelines define it."""

    def luminance(colour):
        shares = [channel / 255 for channel in ImageColor.getrgb(colour)]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05

    return max(luminance(one), luminance(other)) / min(luminance(one), luminance(other))


@pytest.mark.parametrize("template", ["catan_lab", "catan_lab_dark", "plotly_dark"])
def test_a_charts_lines_show_on_any_paper(race, template):
    paper = plotly.io.templates[template].layout.plot_bgcolor
    traces = [*race.plot("progress").data, *race.plot("dice").select_traces({"mode": "lines"})]
    assert min(contrast(trace.line.color, paper) for trace in traces) > 2.5


def test_a_changed_default_template_is_followed(race, monkeypatch):
    assert race.plot().layout.template == plotly.io.templates["catan_lab"]
    monkeypatch.setattr("plotly.io.templates.default", "seaborn")
    assert race.plot().layout.template == plotly.io.templates["seaborn"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "imports", ["import catan_lab, sys; assert 'plotly' not in sys.modules", "import plotly.io, catan_lab"]
)
def test_the_templates_have_names_whichever_is_imported_first(imports):
    paper = "go.Layout(template='catan_lab').template.layout.paper_bgcolor"
    script = f"{imports}; import plotly.graph_objects as go, plotly.io; print({paper}, plotly.io.templates.default)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == [style.PAPER, "plotly"]


def test_a_taller_maps_marks_are_scaled_once_however_often_it_is_exported(board):
    figure = board.plot().update_layout(title=LONG_TITLE, height=1200)
    exported = figure.to_dict()
    assert type(figure)(exported).to_dict() == exported
    chips = [max(t["marker"]["size"] for t in spec["data"] if "marker" in t) for spec in (spec_of(figure), exported)]
    margin = exported["layout"]["margin"]
    assert chips[1] / chips[0] == pytest.approx((1200 - margin["t"] - margin["b"]) / (board.plot().layout.height - 8))


@pytest.mark.slow
def test_plotly_follows_the_template_the_font_and_the_width(race, tmp_path):
    def sizes(selector):
        return set(page.locator(selector).evaluate_all("nodes => nodes.map(node => node.style.fontSize)"))

    def box(selector):
        return page.locator(selector).first.bounding_box()

    big = go.Figure(race.plot("timeline")).update_layout(template="catan_lab_dark", font_size=20)
    big.write_html(tmp_path / "big.html")
    race.plot().update_layout(title=LONG_TITLE).write_html(tmp_path / "map.html")
    with chromium() as browser:
        page = browser.new_page(offline=True, viewport={"width": 1400, "height": 900})
        page.goto((tmp_path / "big.html").as_uri())
        assert box(".main-svg")["width"] > 1350
        assert sizes(".xtick text, .ytick text, .legendtext") == {"20px"}
        assert (sizes(".gtitle"), sizes(".xtitle")) == ({"28px"}, {"24px"})
        place = page.locator(".textpoint text", has_text="E2").first
        assert place.evaluate("node => [node.style.fontSize, node.style.fill]") == ["20px", "rgb(228, 230, 234)"]
        assert box(".xtitle")["y"] + box(".xtitle")["height"] <= box(".legend .traces")["y"]

        page.set_viewport_size({"width": 460, "height": 900})
        page.goto((tmp_path / "map.html").as_uri())
        whole, title, sea, legend = map(box, (".main-svg", ".gtitle", ".js-fill", ".legend"))
        assert whole["y"] + 5 < title["y"] < title["y"] + title["height"] < sea["y"] < sea["y"] + sea["height"]
        assert sea["y"] + sea["height"] < legend["y"]
        assert max(part["x"] + part["width"] for part in (title, sea, legend)) <= 460
        assert sea["width"] / sea["height"] == pytest.approx(7 / (11 / 3**0.5), abs=0.01)  # in tiles
