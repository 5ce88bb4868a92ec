"""What the kit says that it needs is what it needs."""

import ast
import json
import re
import subprocess
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version
from playwright.sync_api import expect
from support.browser import PATIENCE, jupyter_lab, run_cell

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
REQUIREMENTS = [Requirement(line) for line in PROJECT["dependencies"]]


def bounds(requirements):
    return {canonicalize_name(one.name): str(one.specifier) for one in requirements if one.marker is None}


def test_conda_gets_the_same_bounds_as_pip():
    *from_conda, from_pip = yaml.safe_load((ROOT / "environment.yml").read_text(encoding="utf-8"))["dependencies"]
    listed = [Requirement(line) for line in from_conda + from_pip["pip"] if line not in ("pip", ".[test]")]
    assert bounds(listed) == bounds(REQUIREMENTS) | {"python": PROJECT["requires-python"]}


def test_every_imported_library_is_declared():
    imported = set()
    for path in (*ROOT.glob("catan_lab/**/*.py"), *ROOT.glob("notebooks/course/*.py")):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported.update(alias.name.partition(".")[0] for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                imported.add(node.module.partition(".")[0])
    libraries, providers = imported - sys.stdlib_module_names - {"catan_lab"}, packages_distributions()
    assert "numba" in libraries
    declared = set(bounds(REQUIREMENTS))
    assert [name for name in libraries if declared.isdisjoint(map(canonicalize_name, providers[name]))] == []


def uv(*arguments):
    """Without `--python`, it acts on the environment that runs the tests."""
    return subprocess.check_output([sys.executable, "-m", "uv", "--quiet", *arguments], text=True)


@pytest.mark.long
@pytest.mark.parametrize("platform", ["x86_64-apple-darwin", "aarch64-apple-darwin", "windows", "linux"])
def test_the_newest_numba_that_a_platform_is_allowed_has_a_wheel_for_it(platform):
    def chosen(*options):
        pins = uv("pip", "compile", ROOT / "pyproject.toml", "--python-platform", platform, "--no-annotate", *options)
        return [pin for pin in pins.splitlines() if pin.startswith(("numba=", "llvmlite="))]

    assert chosen("--no-binary", "numba", "--no-binary", "llvmlite") == chosen("--only-binary", ":all:") != []


README = f"""
import doctest, pathlib, sys
text = pathlib.Path({str(ROOT / "README.md")!r}).read_text(encoding="utf-8").replace("```", "")
result = doctest.DocTestRunner().run(doctest.DocTestParser().get_doctest(text, {{}}, "README", None, 0))
assert result.attempted and not result.failed
"""
# Red's unknown cards must be two grain and three ore, which only the integer program finds.
UNKNOWN_CARDS = '''
import catan_lab as cl
pathlib.Path("game.toml").write_text(f"""
format = 2
variant = "rally"
players = ["red", "blue", "white"]
board = \'\'\'{cl.Board.beginners()}\'\'\'
moves = "red city A1-A2-B2"
[position]
turn = "red"
rolled = true
players.red = {{ at = "S1", settlements = ["A1-A2-B2"], hand = "5 ?" }}
players.blue = {{ at = "S2", settlements = ["B3-B4-C4"], hand = "3 ?" }}
players.white = {{ at = "S3", settlements = ["D2-D3-E2"] }}
""")
assert round(cl.load("game.toml").count_cards("red").loc["blue"].sum(), 6) == 3
'''
EXPERIMENT = "lesson = cl.Lesson(1)\nlesson.predict(0.2)\nlesson.experiment()"


@pytest.mark.long
def test_the_kit_runs_on_the_lowest_versions_that_it_allows(browser, tmp_path, monkeypatch):
    monkeypatch.delenv("PYTHONPATH", raising=False)
    uv("venv", "--python", "3.11", tmp_path / "lowest")
    python = tmp_path / "lowest" / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")
    uv("pip", "install", "--python", python, "--resolution", "lowest-direct", *PROJECT["dependencies"])
    uv("pip", "install", "--python", python, "--no-deps", "--refresh-package", "catan-lab", ROOT)
    listed = json.loads(uv("pip", "list", "--python", python, "--format=json"))
    installed = {canonicalize_name(one["name"]): one["version"] for one in listed}
    lowest = {name: Version(bound.removeprefix(">=")) for name, bound in bounds(REQUIREMENTS).items()}
    assert {name: Version(installed[name]) for name in lowest} == lowest

    with jupyter_lab(browser, tmp_path, python) as lab:
        page = lab.run_cells(README, UNKNOWN_CARDS, EXPERIMENT)
        expect(page.locator(".js-plotly-plot .point").first).to_be_visible(timeout=PATIENCE)
        lab.close(page)
        page = lab.open(lab.write("import catan_lab as cl\ncl.Board.random(1, chips='spirl')"))
        run_cell(page, 0)
        expect(page.locator(".jp-OutputArea-output")).to_have_text(re.compile("^ReadError: chips"), timeout=PATIENCE)
