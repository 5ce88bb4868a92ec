import json
import os
import re
import subprocess
import sys
import zipfile
from contextlib import suppress
from functools import partial
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import mistune
import nbformat
import pytest
from jupyterlab.labapp import LabApp
from nbformat.sign import NotebookNotary

import catan_lab as cl
from catan_lab.cli import main
from catan_lab.races.rally import driving
from catan_lab.strategy.bots.play import BOTS

PIECES = ["--settlements", "A1-A2-B2", "C1-C2-D1", "--roads", "A2-B2,C2-D1"]


@pytest.fixture(autouse=True)
def private_jupyter(tmp_path, monkeypatch):
    for name in ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / name))


@pytest.fixture
def launches(tmp_path, monkeypatch):
    """The folder and the user's options, for each start of JupyterLab."""
    started = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("JUPYTER_CONFIG_PATH", "")  # which the launcher adds to
    monkeypatch.setattr(LabApp, "launch_instance", lambda argv: started.append((Path.cwd().name, argv[1:])))
    return started


@pytest.fixture
def file(board, tmp_path):
    (tmp_path / "board.txt").write_text(str(board))
    return str(tmp_path / "board.txt")


def test_notebooks_are_copied_but_never_over_an_edited_one(tmp_path, capsys):
    tour, command = tmp_path / "new" / "00_tour.ipynb", ["--dir", str(tmp_path / "new"), "--copy-only"]
    assert main(command) == 0
    assert json.loads(tour.read_bytes())["cells"]
    tour.write_text("mine")
    assert main(command) == 0
    assert tour.read_text() == "mine"
    assert "kept your" in capsys.readouterr().out
    assert main(["--dir", str(tour), "--copy-only"]) == 1


def test_an_edited_page_of_the_manual_is_kept(tmp_path, capsys):
    page, command = tmp_path / "docs" / "rules.md", ["--dir", str(tmp_path), "--copy-only"]
    main(command)
    page.write_text("mine")
    main(command)
    assert (page.read_text(), capsys.readouterr().out.count("kept your")) == ("mine", 1)


def rendered(path):
    """The HTML of a page, or of a notebook's text."""
    if path.suffix == ".md":
        return mistune.html(path.read_text(encoding="utf-8"))
    return "".join(mistune.html(cell.source) for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")


def test_every_link_in_the_folder_leads_to_a_file_there_and_to_its_heading(tmp_path):
    main(["--dir", str(folder := tmp_path / "work"), "--copy-only"])
    files = {path for path in folder.rglob("*") if path.is_file()}
    pages = {path: rendered(path) for path in files if path.suffix in (".md", ".ipynb")}
    reached = set()
    for page, html in pages.items():
        for file, section in re.findall(r'(?:href|src)="(?!http)([^"#]*)#?([^"]*)"', html):
            target = (page.parent / file).resolve() if file else page
            assert target in files, (page.name, file)
            reached.add(target.name)
            if section:
                headings = [re.sub("<.*?>", "", text) for text in re.findall(r"<h\d>(.*)</h\d>", pages[target])]
                assert unquote(section) in [unescape(text).replace(" ", "-") for text in headings], (page.name, file)
    assert reached >= {path.name for path in pages}


@pytest.mark.slow
def test_a_wheel_writes_the_same_folder_as_a_clone(tmp_path):
    def written(name, package_home):
        command = [sys.executable, "-m", "catan_lab", "--dir", tmp_path / name, "--copy-only"]
        subprocess.run(command, cwd=package_home, check=True)
        return {path.relative_to(tmp_path / name): path.read_bytes() for path in (tmp_path / name).rglob("*.*")}

    clone = Path(__file__).parents[2]
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=clone, check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert written("from a wheel", tmp_path / "site") == written("from a clone", clone)


def test_a_fresh_copy_is_trusted_but_not_one_that_was_changed(tmp_path):
    tour, command = tmp_path / "00_tour.ipynb", ["--dir", str(tmp_path), "--copy-only"]
    main(command)
    changed = nbformat.read(tour, 4)
    changed.cells.append(nbformat.v4.new_code_cell("1 + 1"))
    nbformat.write(changed, tour)
    main(command)
    notary = NotebookNotary()
    trusted = [notary.check_signature(nbformat.read(path, 4)) for path in sorted(tmp_path.glob("*.ipynb"))]
    notary.store.close()
    assert trusted == [False, *[True] * 7]


def test_notebooks_are_copied_even_where_they_cannot_be_signed(file, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("JUPYTER_DATA_DIR", f"{file}/data")
    assert main(["--dir", str(tmp_path), "--copy-only"]) == 0
    assert (tmp_path / "00_tour.ipynb").exists()
    assert "cannot mark the notebooks as trusted" in capsys.readouterr().err


@pytest.mark.parametrize(
    "options",
    [
        [],
        ["--port", "8899"],
        ["--port=8899"],
        ["--no-browser", "--ip", "127.0.0.1", "-y", "--port", "8899"],
        ["--ServerApp.port_retries", "0", "--IdentityProvider.token", ""],
        ["--browser", "firefox %s"],
        ["--browser=firefox %s"],
    ],
    ids=" ".join,
)
@pytest.mark.slow
def test_other_options_go_to_jupyterlab(options, launches):
    assert [main(options), main(["--dir", "play", *options]), main([*options, "--dir=last"])] == [0, 0, 0]
    assert launches == [("catan-lab-notebooks", options), ("play", options), ("last", options)]


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("paly rally", "invalid choice: 'paly'"),
        ("--dir here paly", "invalid choice: 'paly'"),
        ("--no-browser paly", "invalid choice: 'paly'"),
        ("--port 8899 paly", "invalid choice: 'paly'"),
        ("--port=8899 paly", "invalid choice: 'paly'"),
        ("--json play rally", "--json cannot come before the command 'play'"),
        ("--port 8899 play rally", "--port 8899 cannot come before the command 'play'"),
        ("play rally --port 8899", "unrecognized arguments: --port 8899"),
        ("--dir", "expected one argument"),
    ],
)
def test_a_mistyped_command_is_named_and_starts_nothing(typed, cause, launches, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(typed.split())
    assert cause in capsys.readouterr().err
    assert (launches, list(tmp_path.iterdir())) == ([], [])


@pytest.mark.slow
def test_redirected_output_is_utf8_whatever_the_code_page(tmp_path):
    def run(*arguments):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        return subprocess.run([sys.executable, "-m", "catan_lab", *arguments], env=environment, capture_output=True)

    names = ["Jürgen", "Łucja", "cy", "di"]
    (tmp_path / "game.toml").write_bytes(run("play", "rally", "--seed", "1", "--players", *names).stdout)
    assert list(cl.load(tmp_path / "game.toml").players) == names
    assert "Jürgen-Łucja".encode() in run("route", "Jürgen-Łucja.txt").stderr
    assert "Jürgen-Łucja".encode() in run("Jürgen-Łucja").stderr


@pytest.fixture
def rough_choosing(monkeypatch):
    """At the usual tolerance, a car with far to go takes many seconds."""
    monkeypatch.setattr(driving, "driving_time", partial(driving.driving_time, tolerance=0.4))


@pytest.mark.slow
def test_route(file, rough_choosing, capsys):
    assert main(["route", file, *PIECES, "--start", "s2", "--json"]) == 0
    (answer,) = json.loads(capsys.readouterr().out)["starts"]
    assert (answer["cheapest"]["cards"], answer["cheapest"]["mean"]) == (12, pytest.approx(20.46, abs=0.01))
    assert answer["quickest"]["mean"] < 14.87
    choosing = answer["choosing"]
    assert choosing["saves"] == pytest.approx(answer["quickest"]["mean"] - choosing["mean"], abs=2e-4)
    assert choosing["saves"] > 0.5
    assert sum(route["chance"] for route in choosing["routes"]) == pytest.approx(1, abs=1e-3)
    assert {route["tiles"][0] for route in choosing["routes"]} == {"S2"}


@pytest.mark.slow
def test_route_prints_what_choosing_saves_and_the_likeliest_routes(file, me, capsys):
    assert main(["route", file, *PIECES, "--start", "D2"]) == 0
    race, printed = cl.rally_time(me, "D2"), capsys.readouterr().out
    saved = cl.rally_time(me, cl.fastest_route(me, "D2")).mean() - race.mean()
    route, chance = race.routes.iloc[0]
    for part in (f"saves {saved:.2f} turns", f"mean {race.mean():.2f}", f"{chance:.1%} {route}\n"):
        assert part in printed.partition("choosing from D2")[2]


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--avoid-desert"]])
def test_the_choosing_car_avoids_the_desert_if_asked(file, rough_choosing, flags, capsys):
    assert main(["route", file, *PIECES, "--start", "B2", "--rule", "finish=C4", "--json", *flags]) == 0
    (answer,) = json.loads(capsys.readouterr().out)["starts"]
    assert any("C3" in route["tiles"] for route in answer["choosing"]["routes"]) != bool(flags)


@pytest.mark.slow
def test_the_choosing_car_builds_and_is_left_out_with_too_many_builds(file, me, capsys):
    route = ["route", file, *PIECES, "--stash", "3 brick", "--hand", "1 wood 1 brick", "--json", "--builds"]
    assert main([*route, "road D1-D2", "--start", "C2", "--rule", "finish=D2", "--rule", "discount=touching"]) == 0
    (answer,) = json.loads(capsys.readouterr().out)["starts"]
    racer = me.replace(stash="3 brick", hand="1 wood 1 brick", rules=cl.Rules(finish=["D2"], discount="touching"))
    built = cl.rally_time(racer, "C2", builds=["road D1-D2"]).mean()
    assert answer["choosing"]["mean"] == pytest.approx(built, abs=1e-4)
    assert built < cl.rally_time(racer, "C2").mean() - 0.1

    roads = [f"road {side}" for side in ("A1-A2", "A1-B2", "C1-C2", "C1-D1", "D1-D2")]
    assert main([*route, *roads, "--start", "D1", "D2"]) == 0
    printed, remarks = capsys.readouterr()
    assert [list(answer) for answer in json.loads(printed)["starts"]] == [["start", "cheapest", "quickest"]] * 2
    assert remarks.count("\n") == remarks.count("up to 4 builds, not 5") == 1


@pytest.mark.slow
def test_route_with_no_income_saves_nothing(file, capsys):
    assert main(["route", file, "--start", "D2", "--json"]) == 0
    choosing = json.loads(capsys.readouterr().out)["starts"][0]["choosing"]
    assert (choosing["mean"], choosing["saves"], choosing["routes"]) == (None, 0, [])


@pytest.mark.slow
def test_laps(file, me, capsys):
    options = ["--start", "S4", "--rule", "tolls=1,2", "--rule", "hand-limit=5", "--hand", "2 sheep", "--players", "3"]
    assert main(["laps", file, *PIECES, *options]) == 0
    racer = me.replace(rules=cl.Rules(tolls=(1, 2), hand_limit=5), hand={"wool": 2}, players=3)
    assert f"mean {cl.regatta_time(racer, 'S4').mean():.2f} own turns" in capsys.readouterr().out


@pytest.mark.slow
@pytest.mark.parametrize(
    ("options", "changes"),
    [(["--seat", "4"], {"seat": 4}), (["--cities", "C3-C4-D3"], {"cities": ["C3-C4-D3"]})],
)
def test_an_option_changes_the_time_as_its_argument_does(file, me, options, changes, capsys):
    assert main(["laps", file, *PIECES, "--start", "S2", "--tolls-paid", "16", "--json", *options]) == 0
    (answer,) = json.loads(capsys.readouterr().out)["starts"]
    usual, changed = (cl.regatta_time(racer, "S2", tolls_paid=16).mean() for racer in (me, me.replace(**changes)))
    assert answer["mean"] == pytest.approx(changed, abs=1e-4)
    assert abs(changed - usual) > 0.1


@pytest.mark.slow
def test_an_infinite_mean_is_null_in_json(file, capsys):
    assert main(["laps", file, "--json"]) == 0
    assert [start["mean"] for start in json.loads(capsys.readouterr().out)["starts"]] == [None] * 9


@pytest.mark.parametrize(
    ("options", "cause"),
    [(["--start", "S1"], "harbour"), (["--hand", "-1 ore"], "1 or more"), (["--rule", "laps"], "NAME=VALUE")],
)
def test_bad_input_prints_its_cause(file, options, cause, capsys):
    assert main(["laps", file, *options]) == 1
    assert cause in capsys.readouterr().err


def test_the_help_names_every_bot(capsys):
    """It lists them by hand, since loading the bots would slow every command."""
    with suppress(SystemExit):
        main(["play", "--help"])
    assert set(BOTS) <= set(re.findall(r"\w+", capsys.readouterr().out))
