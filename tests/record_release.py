"""Pin the installed release, in a folder named after its version: `python tests/record_release.py`."""

import inspect
import json
import os
import re
import shutil
import tempfile
import zlib
from contextlib import chdir
from pathlib import Path
from unittest import mock

import nbformat
from support import course, surface
from support.lab_user import User

import catan_lab as cl
from catan_lab.cli import main

RELEASES = Path(__file__).parent / "releases"
SEEDS = [0, 1, 13, 2**40]
CUSTOM = str(cl.Board.beginners()).replace("ore 10", "wood 6").replace("harbours:", "harbours from S2:")


def write_json(path, content):
    """One line for each entry, so that a diff can be read."""
    lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in content.items()]
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def documented_attributes():
    manual = "".join(page.read_text(encoding="utf-8") for page in (RELEASES.parents[1] / "docs").glob("*.md"))
    mentioned = set(re.findall(r"\w+", " ".join(re.findall(r"`[^`\n]+`", manual))))
    found = {}
    for kind, result in surface.results().items():
        for name in sorted(mentioned.intersection(dir(result))):
            owner = next((base for base in type(result).__mro__ if name in vars(base)), type(result))
            is_internal = kind == "bot" and name not in ("choose", "accept")
            if owner.__module__.startswith("catan_lab") and not name.startswith("_") and not is_internal:
                value = getattr(result, name)
                found[f"{kind}.{name}"] = surface.parameters(value) if inspect.ismethod(value) else None
    return found


def record_interface(folder):
    exported = {name: getattr(cl, name) for name in cl.__all__}
    # Users are told to get these from other calls, not to make them.
    made_by_the_kit = ("Board", "Distribution", "CatanError", "ReadError", "RuleError", "LimitError")
    names = {name: None if name in made_by_the_kit else surface.parameters(one) for name, one in exported.items()}
    write_json(folder / "names.json", names)
    write_json(folder / "attributes.json", documented_attributes())
    write_json(folder / "flags.json", {command: surface.flags(command) for command in surface.COMMANDS})
    write_json(folder / "seeds.json", {str(seed): surface.seeded(seed) for seed in SEEDS})


def games():
    for variant in surface.VARIANTS:
        yield variant, cl.play(variant, seed=5)
    options = {"discount": "crossing", "finish": ["D1", "D2"], "stash": False, "desert_tries": 2, "hand_limit": 9}
    rules, board = cl.Rules(race_on=True, **options), cl.Board.parse(CUSTOM, custom=True)
    yield "house-rules", cl.play("rally", bots=["planner"] * 3, seed=6, board=board, rules=rules)
    players = {
        "Jürgen": {"at": "B2", "settlements": ["A1-A2-B2"], "hand": "1 wool 1 grain 1 ore", "stash": "2 brick"},
        "太郎": {"at": "S3", "cards": ["knight"], "played": ["knight"]},
        "cy": {"at": "A1", "cities": ["C1-C2-D1"], "roads": ["C2-D1"]},
    }
    game = cl.Game("rally", players=list(players), seed=7, position={"rolled": True, "players": players})
    game.play("buy ?")
    game.notes["title"] = "A position, and a guess"
    yield "position", game
    players["Jürgen"]["hand"] = "2 wool 6 ?"
    game = cl.Game("rally", players=list(players), seed=7, position={"players": players})
    game.play("roll 7")
    game.play("discard 4 ?")
    yield "unknown-cards", game
    track = cl.rally_graph(cl.Board.beginners())
    track.remove_node("C2")
    track.add_edge("B1", "D1", weight=4, resource="ore")
    rules = cl.Rules(rally_graph=track, random_starts=True, bonus_cards=[0, 1, 4, 8])
    yield "own-race", cl.play("rally", seed=9, board=cl.Board.beginners(), rules=rules)


def record_files(folder):
    (folder / "games").mkdir()
    (folder / "board.txt").write_text(str(cl.Board.random(4)), encoding="utf-8")
    (folder / "custom-board.txt").write_text(CUSTOM, encoding="utf-8")
    states = {}
    for name, game in games():
        game.save(folder / "games" / f"{name}.toml")
        states[name] = surface.state(game)
    write_json(folder / "games.json", states)
    checksums = {}
    for variant in surface.VARIANTS:
        path, board = folder / "studies" / variant, cl.Board.beginners() if variant == "rally" else None
        study = cl.simulate(variant, games=3, bots=["planner", "sprinter", "builder"], seed=8, board=board, folder=path)
        study.table.to_csv(path.with_suffix(".csv"), index=False)
        checksums[variant] = [zlib.crc32(str(study.game(number).moves).encode()) for number in range(study.games)]
        (path / ".lock").unlink(missing_ok=True)
    write_json(folder / "studies.json", checksums)


def record_lab(folder):
    """A downloaded position, and the drafts that the same lab leaves of it and of a game."""
    (folder / "drafts").mkdir()
    with tempfile.TemporaryDirectory() as data, mock.patch.dict(os.environ, JUPYTER_DATA_DIR=data):
        racer = cl.Racer(cl.Board.beginners(), settlements=["A1-A2-B2"], roads=["A2-B2"], hand="3 wood")
        user = User(cl.lab(racer, view="board"))
        user.press("races")
        user.click("C2")
        user.press("sets a price")
        user.set("New price, in cards", 5)
        user.click("D3")
        user.press("players", "car")
        user.click("B2")
        for name, corner, tile in [
            ("blue", "B3-B4-C4", "S3"),
            ("white", "D2-D3-E2", "A3"),
            ("orange", "C5-D4-S8", "S4"),
        ]:
            user.press(name, "settlement")
            user.click(corner)
            user.press("car")
            user.click(tile)
            user.set("unknown cards in the hand", 4)
        user.set("has rolled", True)
        (folder / "position.toml").write_text(user.download(), encoding="utf-8")
        user.press("go on from here at the table")
        states = {"position": surface.state(user.lab.game)}
        user.press("end turn")
        states["drafted game"] = surface.state(user.lab.game)
        user.open("Board and pieces")
        user.set("unknown cards in the hand", 5)
        for draft in Path(data).rglob("*.toml"):
            shutil.copy(draft, folder / "drafts")
    write_json(folder / "lab.json", states)


def record_class(folder):
    """A class of one, with lesson 1 handed in and marked. The other notebooks are left out for their size."""
    home = folder / "class"
    with tempfile.TemporaryDirectory() as scratch:
        roster = Path(scratch, "names.csv")
        roster.write_text("name\nJürgen Groß\n", encoding="utf-8")
        main(["course", str(home), "--roster", str(roster)])
    for path in home.rglob("[2-8]_*.ipynb"):
        path.unlink()
    (own,) = home.glob("students/*/1_*.ipynb")
    notebook = nbformat.read(own, 4)
    for name, answer in {"prediction": "30", "ways": "6 - abs(given.chip - 7)", "chance": "1 / 11"}.items():
        course.answer(notebook, name, answer)
    course.run_in_one_kernel([notebook], own.parent)
    (home / "handed-in").mkdir()
    nbformat.write(notebook, home / "handed-in" / own.name)
    with chdir(home):
        main(["mark", ".", "--csv", "marks.csv"])


def record_notebooks(folder):
    """Their code alone."""
    (folder / "notebooks").mkdir()
    with tempfile.TemporaryDirectory() as copies:
        main(["--dir", copies, "--copy-only"])
        main(["course", copies])
        for path in [*Path(copies).glob("*.ipynb"), *Path(copies).glob("teacher/*.ipynb")]:
            notebook = nbformat.read(path, 4)
            notebook.cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
            for cell in notebook.cells:
                cell.update(outputs=[], execution_count=None)
            nbformat.write(notebook, folder / "notebooks" / path.name)


if __name__ == "__main__":
    release = RELEASES / cl.__version__
    release.mkdir()  # fails if this version is pinned already
    try:
        record_interface(release)
        record_files(release)
        record_lab(release)
        record_class(release)
        record_notebooks(release)
    except BaseException:
        shutil.rmtree(release)
        raise
