"""The manual and the notebooks."""

import doctest
import re
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from support.cases import long

import catan_lab as cl
from catan_lab._launcher import shipped

ROOT, PACKAGE = Path(__file__).parents[2], Path(cl.__file__).parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
SLOWEST = ("02_", "03_", "04_", "06_")  # of the notebooks


def test_every_public_name_loads_and_is_in_the_manual():
    manual = (ROOT / "docs" / "api.md").read_text(encoding="utf-8")
    assert [name for name in cl.__all__ if getattr(cl, name).__name__ not in manual] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_manual_runs_and_its_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text(encoding="utf-8")
    examples = doctest.DocTestParser().get_doctest(text.replace("```", "\n"), {}, page.name, str(page), 0)
    assert doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS).run(examples).failed == 0
    links = re.findall(r'(?:\]\(|src=")(?!http|#)([^)"#]+)', text)
    assert [link for link in links if not (page.parent / link).exists()] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    "path", [long(path) if path.name.startswith(SLOWEST) else path for path in shipped()], ids=lambda path: path.name
)
def test_notebooks_run_and_keep_pictures_for_previews(path, tmp_path):
    notebook = nbformat.read(path, 4)
    assert path.stat().st_size < 500_000
    assert "widgets" not in notebook.metadata

    def pictures():
        shown = [(cell.id, out.get("data", {})) for cell in notebook.cells for out in cell.get("outputs", ())]
        return {name for name, data in shown if 'src="data:image/svg+xml;base64,' in data.get("text/html", "")}

    stored = pictures()
    for cell in notebook.cells:
        cell.source = re.sub(r"(?m)^BOARDS = 200$", "BOARDS = 4", cell.source)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    plots = {cell.id for cell in notebook.cells if cell.cell_type == "code" and ".plot" in cell.source}
    by_plotly = {cell.id for cell in notebook.cells if "px." in cell.source}  # docs/refresh.py draws their previews
    assert set() != pictures() == stored - by_plotly
    assert stored >= plots | by_plotly


def test_the_manuals_game_file_opens_with_its_position_and_its_own_race(tmp_path):
    text = (ROOT / "docs" / "formats.md").read_text(encoding="utf-8")
    whole, position, own_race, _ = re.findall(r"(?s)```toml\n(.*?)```", text)
    setting = whole.partition("moves =")[0] + 'moves = ""\n'

    def load(text):
        (tmp_path / "game.toml").write_text(text, encoding="utf-8")
        return cl.load(tmp_path / "game.toml")

    assert load(whole).player("red").roads == ("A2-B2",)
    assert load(setting + position).player("red").at == "B2"
    game = load(setting + own_race)
    assert cl.rally_graph(game.board, rules=game.rules)["B1"]["D1"]["weight"] == 4
    game = load(setting.replace('"rally"', '"regatta"') + own_race)
    assert cl.regatta_graph(game.board, rules=game.rules)["S2"]["S6"]["harbour"] == "S5"
