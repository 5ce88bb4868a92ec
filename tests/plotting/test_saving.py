import copy
import pickle
import shutil
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import plotly.express as px
import plotly.graph_objects as go
import plotly.io
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from support.pictures import drawing_of, pixels, texts

import catan_lab as cl
from catan_lab.plotting import svg
from catan_lab.plotting.games import PLOTS
from catan_lab.plotting.restating import plain_markup
from catan_lab.plotting.saving import png_of

NAMES = ["<b>x</b>", "a&b", "$x$", "Łucja"]
SUFFIXES = [".svg", ".png", ".html"]
MAGENTA = "#ff00ff"
needs_chromium = pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
DUPLICATES = [copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f)), lambda f: plotly.io.from_json(f.to_json())]


@pytest.fixture(autouse=True)
def no_chrome(monkeypatch, tmp_path):
    """Kaleido finds no browser, unless a test asks for `chrome`."""
    monkeypatch.setenv("BROWSER_PATH", str(tmp_path / "no-chrome"))


@pytest.fixture
def chrome(no_chrome, monkeypatch):
    monkeypatch.delenv("BROWSER_PATH")


@pytest.fixture(scope="module")
def race():
    return cl.play("regatta", seed=3, players=NAMES)


def box_of(colour, png):
    rows, columns = np.nonzero(np.abs(pixels(png) - list(bytes.fromhex(colour[1:]))).sum(axis=2) < 30)
    return [columns.min(), rows.min(), columns.max(), rows.max()]


@pytest.mark.parametrize("what", PLOTS)
def test_an_unedited_figure_is_saved_as_the_kit_drew_it(race, what, tmp_path):
    cl.save_figure(race.plot(what), tmp_path / "figure.png")
    drawn_directly = png_of(svg.render(PLOTS[what](race)))
    assert np.array_equal(pixels((tmp_path / "figure.png").read_bytes()), pixels(drawn_directly))


def test_the_title_and_the_size_are_the_users(board, tmp_path):
    figure = board.plot().update_layout(title="Ours & <b>theirs</b> < 5", width=400, height=300)
    for name in ("a.svg", "a.PNG", "a.html"):
        cl.save_figure(figure, tmp_path / name, scale=2)
    drawing = (tmp_path / "a.svg").read_text()
    assert "Ours & theirs < 5" in texts(drawing)
    assert [ElementTree.fromstring(drawing).get(side) for side in ("width", "height")] == ["400", "300"]
    with Image.open(tmp_path / "a.PNG") as picture:
        assert picture.size == (800, 600)
        picture.verify()
    assert '"width":400' in (tmp_path / "a.html").read_text()


@pytest.mark.parametrize("size", [(300, 900), (1200, 400)])
def test_a_map_keeps_its_proportions_at_any_size(board, size):
    figure = board.plot().update_layout(width=size[0], height=size[1])
    figure.add_shape(x0=-1, x1=1, y0=-1, y1=1, fillcolor=MAGENTA, line_width=0)
    drawing = drawing_of(figure)
    left, top, right, bottom = box_of(MAGENTA, png_of(drawing))
    assert right - left == pytest.approx(bottom - top, abs=1)
    widest_disc = max(2 * float(disc.get("r")) for disc in ElementTree.fromstring(drawing).iterfind(".//{*}circle"))
    assert widest_disc / (right - left) == pytest.approx(1 / 4, abs=0.01)  # a harbour is half a tile wide


def with_own_marks(figure, colours):
    """Six kinds of mark, each in one of the colours."""
    line, area, bar, dot, note, pointing_note = colours
    figure.add_hline(y=0.4, line_color=line, line_width=4)
    figure.add_vrect(x0=10, x1=15, fillcolor=area, line_width=0)
    figure.add_bar(x=np.array([5, 30]), y=[0.3, 0.7], width=3, marker_color=bar, showlegend=False)
    figure.add_scatter(x=[6], y=[0.9], marker={"color": dot, "size": 20, "symbol": "square"}, showlegend=False)
    figure.add_annotation(x=1, y=1, xref="paper", yref="paper", text="note", showarrow=False, bgcolor=note)
    return figure.add_annotation(x=20, y=0.7, text="note", ax=40, ay=-50, bgcolor=pointing_note)


@pytest.mark.slow
@needs_chromium
def test_a_users_marks_land_where_plotly_puts_them(race, tmp_path):
    from playwright.sync_api import sync_playwright

    colours = [MAGENTA, "#00ff00", "#00ffff", "#0000ff", "#ffff00", "#8000ff"]
    figure = with_own_marks(race.plot("progress").update_layout(title="Mine", width=700, height=450), colours)
    cl.save_figure(figure, tmp_path / "figure.html")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(offline=True)
        page.goto((tmp_path / "figure.html").as_uri())
        on_screen = page.locator(".main-svg").first.screenshot()
        assert page.locator(".legendtext").all_text_contents() == [f"{n} {name}" for n, name in enumerate(NAMES, 1)]
    saved = png_of(drawing_of(figure))
    for colour in colours:
        assert box_of(colour, saved) == pytest.approx(box_of(colour, on_screen), abs=4)


def test_names_stay_text(race):
    assert set(NAMES) <= set(texts(drawing_of(race.plot("timeline"))))


@settings(max_examples=200, derandomize=True)
@given(
    st.lists(st.sampled_from(["<b>", "</b>", "<br>", "<script>", "<a href='x'>", "&", "&amp;", "<", "\0", "é", '"']))
)
def test_any_title_is_well_formed(parts):
    for line in plain_markup("".join(parts)).split("<br>"):
        assert {node.tag for node in ElementTree.fromstring(f"<b>{line}</b>").iter()} == {"b"}


def test_a_letter_that_no_font_has_is_named(board, tmp_path, recwarn):
    cl.save_figure(board.plot().update_layout(title="Łucja ≤ Ωмега"), tmp_path / "known.png")
    assert not recwarn.list
    unassigned = "\u0378"
    with pytest.warns(UserWarning, match=f"no font on this machine has {unassigned},") as caught:
        cl.save_figure(board.plot().update_layout(title=f"é{unassigned}"), tmp_path / "unknown.png")
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda figure: figure.add_pie(values=[1, 2]), "trace 4, which has the type pie"),
        (
            lambda figure: figure.add_scatter(x=[1], y=[1], error_y={"array": [1]}),
            "the setting error_y.array of trace 4",
        ),
        (lambda figure: figure.add_scatter(x=["a"], y=[1]), "a value that is no number"),
        (lambda figure: figure.add_scatter(y=[1, 2], marker_color=[1, 2]), "a colour scale"),
        (lambda figure: figure.add_scatter(y=[1, 2], yaxis="y2"), "axes of its own"),
        (lambda figure: figure.add_shape(type="circle", x0=0, x1=1, y0=0, y1=1), "shape 0, which has the type circle"),
        (lambda figure: figure.update_yaxes(type="log"), "a log scale on its yaxis"),
        (lambda figure: figure.update_xaxes(dtick=1e-9), "over 1,000 ticks"),
        (lambda figure: figure.update_layout(width=50), "no room for its plot"),
        (lambda figure: figure.update_layout(template="catan_lab_dark"), "the template"),
        (lambda figure: figure.update_layout(font_size=20), "the setting font.size"),
        (lambda figure: figure.update_layout(legend_x=1), "the setting legend.x"),
        (lambda figure: figure.update_yaxes(visible=False), "the setting yaxis.visible"),
        (lambda figure: figure.update_xaxes(tickangle=45), "the setting xaxis.tickangle"),
        (lambda figure: figure.update_yaxes(tickformat=".2e"), "the tick format .2e"),
        (lambda figure: figure.add_scatter(y=[1], textfont_family="Courier"), "textfont.family of trace 4"),
        (lambda figure: figure.add_annotation(x=1, y=1, textangle=90), "textangle of annotation 0"),
        (lambda figure: go.Figure(go.Heatmap(z=[[1]])), "heatmap traces that is not one of the kit's"),
    ],
)
def test_what_needs_chrome_is_named_and_leaves_no_file_without_it(race, edit, cause, tmp_path):
    figure = edit(race.plot("progress"))
    with pytest.raises(cl.CatanError, match=f"{cause}.*install Chrome.*as .html"):
        cl.save_figure(figure, tmp_path / "figure.png")
    assert not list(tmp_path.iterdir())
    if type(figure) is not go.Figure:
        assert cause in figure._repr_mimebundle_()["text/html"]


def test_the_manuals_edits_need_no_chrome(race, tmp_path, recwarn):
    figure = race.plot("progress").update_layout(title="Ours", xaxis_title="time", yaxis_range=[0, 2], width=600)
    figure.update_layout(title_x=1, paper_bgcolor="white", font_color="navy")
    figure.add_hline(y=1, line_dash="dash", annotation_text="finish").add_vrect(
        x0=1, x1=2, fillcolor="red", opacity=0.2
    )
    cl.save_figure(figure.add_scatter(y=[1, 2], text=["a", "b"], mode="lines+markers+text"), tmp_path / "figure.svg")
    assert {"Ours", "time", "200%", "finish", "b"} <= set(texts((tmp_path / "figure.svg").read_text()))
    assert not recwarn.list


def test_what_is_only_drawn_plainly_is_saved_without_chrome_and_named(race, tmp_path):
    figure = race.plot("progress").update_layout(title="<i>Ours</i>").add_annotation(x=5, y=0.5, text="here")
    with pytest.warns(UserWarning, match="<i> and the head of an arrow.*install Chrome") as caught:
        cl.save_figure(figure, tmp_path / "figure.svg")
    assert caught[0].filename == __file__
    assert {"Ours", "here"} <= set(texts((tmp_path / "figure.svg").read_text()))


@pytest.mark.slow
@needs_chromium
def test_kaleido_draws_a_template_at_the_usual_size(race, chrome, tmp_path):
    cl.save_figure(race.plot("dice").update_layout(template="catan_lab_dark"), tmp_path / "dark.png", scale=2)
    cl.save_figure(race.plot("dice"), tmp_path / "light.png", scale=2)
    dark, light = (pixels((tmp_path / name).read_bytes()) for name in ("dark.png", "light.png"))
    assert dark.shape == light.shape
    assert list(dark[0, 0]) == list(bytes.fromhex("1c1f24"))


@pytest.mark.long
@needs_chromium
def test_any_figure_is_saved_and_a_pdf_is_replaced_only_if_untouched(chrome, tmp_path):
    cl.save_figure(go.FigureWidget(px.pie(names=["ann", "bo"], values=np.array([1, 3]))), tmp_path / "pie.svg")
    assert {"ann", "75%"} <= set(texts((tmp_path / "pie.svg").read_text()))
    path = tmp_path / "figure.pdf"
    for figure in (cl.Board.beginners(), px.scatter(x=[1, 2], y=[1, 9], log_y=True, animation_frame=[0, 1])):
        cl.save_figure(figure, path)
    assert path.read_bytes().startswith(b"%PDF")
    path.write_bytes(path.read_bytes() + b"% mine")
    with pytest.raises(cl.CatanError, match="edited elsewhere"):
        cl.save_figure(figure, path)


@pytest.mark.parametrize("duplicate", DUPLICATES)
def test_a_copy_with_numpy_arrays_is_saved_as_the_original_is(race, duplicate, tmp_path):
    figure = race.plot("progress").add_scatter(x=np.arange(3), y=np.array([0.1, np.nan, 0.7]), name="mine")
    cl.save_figure(figure, tmp_path / "original.svg")
    cl.save_figure(duplicate(figure), tmp_path / "copy.svg")
    assert (tmp_path / "copy.svg").read_text() == (tmp_path / "original.svg").read_text()
    assert "mine" in texts(copy.deepcopy(figure)._repr_mimebundle_()["image/svg+xml"])


def test_a_page_and_a_notebook_keep_the_frames_and_do_not_play_them(race, monkeypatch, tmp_path):
    figure = race.plot("dice").update(frames=[{"name": "later", "data": [{"type": "bar", "y": [7]}]}])
    cl.save_figure(figure, tmp_path / "page.html")
    script = (tmp_path / "page.html").read_text().rpartition("<script")[2]
    assert '"name":"later"' in script
    assert "Plotly.animate" not in script
    monkeypatch.setattr("plotly.io.renderers.default", "plotly_mimetype")
    assert figure._repr_mimebundle_()["application/vnd.plotly.v1+json"]["frames"][0]["name"] == "later"


def test_bad_arguments_are_named(board, tmp_path):
    for figure, name, options, message in [
        (board, "a.jpg", {}, "a.jpg.*.svg or .png or .pdf or .html"),
        (board, "a.pdf", {}, "PDF is drawn in Chrome.*install Chrome"),
        (board, "missing/a.svg", {}, "cannot write.*missing"),
        (board.plot, "a.svg", {}, "what a .plot.. gives"),
        (board, "a.png", {"scale": 0}, "scale must be"),
        (board.plot().update_layout(width=10**6), "a.png", {}, "up to 10,000 pixels"),
    ]:
        with pytest.raises(cl.CatanError, match=message):
            cl.save_figure(figure, tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".gif"])
def test_only_an_untouched_file_is_replaced(race, suffix, tmp_path):
    def save(moves, **options):
        game = race.at(moves)
        game.save_gif(path, **options) if suffix == ".gif" else cl.save_figure(game, path, **options)

    path = tmp_path / f"file{suffix}"
    save(3)
    first = path.read_bytes()
    save(9)
    assert path.read_bytes() != first
    edited = first[:50] + b"!" + first[51:]
    path.write_bytes(edited)
    with pytest.raises(cl.CatanError, match="edited elsewhere"):
        save(9)
    assert path.read_bytes() == edited
    save(9, overwrite=True)
    assert path.read_bytes() != edited


@pytest.mark.parametrize("duplicate", [lambda figure: figure, copy.deepcopy, lambda f: pickle.loads(pickle.dumps(f))])
def test_an_edited_figure_keeps_its_preview(race, duplicate):
    figure = duplicate(race.plot("dice").update_layout(title="My dice"))
    html = figure._repr_mimebundle_()["text/html"]
    assert "My dice" in texts(b64decode(ElementTree.fromstring(html + "</img>").get("src").partition(",")[2]))


def test_show_leaves_the_live_figure_and_its_preview(race, monkeypatch):
    shown = []
    monkeypatch.setattr("IPython.display.display", lambda bundle, raw: shown.append(bundle))
    monkeypatch.setattr("plotly.io.renderers.default", "plotly_mimetype")
    figure = race.plot("dice").update_layout(title="My dice")
    figure.show()
    DisplayFormatter().format(figure)
    assert shown[0] == shown[1]
    assert shown[0]["application/vnd.plotly.v1+json"]["layout"]["title"]["text"] == "My dice"
    assert "My dice" in texts(shown[0]["image/svg+xml"])


@pytest.mark.parametrize("what", ["game", "replay", "report"])
def test_a_saved_page_replaces_only_the_kits_own(race, what, tmp_path):
    game, path = race.at(5), tmp_path / "page.html"
    makers = {"game": lambda: game, "replay": lambda: cl.replay(game)}
    makers["report"] = lambda: cl.simulate("rally", bots=["sprinter"] * 4, games=4, seed=1, workers=1).report()
    result = makers[what]()
    result.save_html(path)
    result.save_html(path)
    path.write_text(edited := path.read_text().replace("<title>", "<title>My "))
    with pytest.raises(cl.CatanError, match="edited elsewhere"):
        result.save_html(path)
    assert path.read_text() == edited
    result.save_html(path, overwrite=True)
    assert "<title>My " not in path.read_text()
