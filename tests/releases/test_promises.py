"""What was written against the present release keeps working, and what was stored with any release still opens."""

import hashlib
import json
import os
import shutil
import zlib
from functools import cache
from pathlib import Path

import nbformat
import pandas as pd
import pytest
from packaging.version import Version
from support import course, surface
from support.lab_user import User

import catan_lab as cl
from catan_lab._launcher import shipped
from catan_lab.cli import main

RELEASES = sorted(
    (path.parent for path in Path(__file__).parent.glob("*/seeds.json")), key=lambda one: Version(one.name)
)
PRESENT = RELEASES[-1]
# What broke on purpose. Each has its upgrade step in CHANGELOG.md.
WITHDRAWN = {"view.fixed_openings"}
RENAMED_PARAMETERS = {"pmf": "k", "cdf": "x", "sf": "x", "ppf": "q"}
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")


@pytest.fixture(params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def releases_with(part):
    return pytest.mark.parametrize(
        "release", [one for one in RELEASES if (one / part).exists()], ids=lambda one: one.name
    )


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text(encoding="utf-8"))


def as_json(value):
    return json.loads(json.dumps(value))


def broken_calls(old, function):
    """How a call that fitted the old parameters could fail, or mean something else, today."""
    new = surface.parameters(function)
    by_name = {name: (place, kind, default) for place, (name, kind, default) in enumerate(new)}
    for place, (name, kind, default) in enumerate(old):
        if kind.startswith("VAR_"):
            continue  # only `Rules`, whose options are pinned as attributes
        if name not in by_name:
            yield f"{name} is gone"
            continue
        new_place, new_kind, new_default = by_name[name]
        if kind in POSITIONAL and (new_place, new_kind) != (place, kind):
            yield f"{name} has moved"
        if default not in ("required", new_default):
            yield f"the default of {name} has changed"
    old_names = {name for name, _, _ in old}
    for name, kind, default in new:
        if name not in old_names and default == "required" and not kind.startswith("VAR_"):
            yield f"{name} is new, and required"


def test_a_changed_signature_is_noticed():
    old = surface.parameters(lambda a, b=1, *, c=2: None)
    assert list(broken_calls(old, lambda a, b=1, d=0, *, c=2, e=3: None)) == []
    assert list(broken_calls(old, lambda b, a, *, d: None)) == [
        *("a has moved", "b has moved", "the default of b has changed", "c is gone", "d is new, and required")
    ]


def test_the_version_is_not_behind_a_release():
    assert Version(cl.__version__) >= Version(PRESENT.name)


def test_public_names_keep_their_parameters():
    names = recorded(PRESENT, "names")
    assert set(names) <= set(cl.__all__)
    broken = {name: list(broken_calls(old, getattr(cl, name))) for name, old in names.items() if old is not None}
    # Its default now depends on whether a tile or a route is given. The next test holds a route to the old one.
    assert broken.pop("rally_time") == ["the default of tolerance has changed"]
    assert {name: faults for name, faults in broken.items() if faults} == {}


def test_a_route_keeps_its_default_tolerance(me):
    usual, explicit = cl.rally_time(me, "C2 D1 E1"), cl.rally_time(me, "C2 D1 E1", tolerance=0.01)
    assert (usual.mean(), usual.tolerance) == (explicit.mean(), explicit.tolerance)


@pytest.mark.slow
def test_results_keep_their_documented_attributes():
    """The record has those that the manual names. Some that an earlier manual named are now in `help()` alone."""
    documented = {name: old for release in RELEASES for name, old in recorded(release, "attributes").items()}
    results, broken = surface.results(), {}
    for name, old in documented.items():
        if name in WITHDRAWN:
            continue
        kind, attribute = name.split(".")
        value = getattr(results[kind], attribute)
        if attribute in RENAMED_PARAMETERS:
            old = [[RENAMED_PARAMETERS[attribute], "POSITIONAL_OR_KEYWORD", "required"]]
        if old is not None:
            broken[name] = list(broken_calls(old, value))
    assert {name: faults for name, faults in broken.items() if faults} == {}


def test_rules_take_every_option_by_name():
    attributes = [name.removeprefix("rules.") for name in recorded(PRESENT, "attributes") if name.startswith("rules.")]
    options = {name: getattr(cl.Rules(), name) for name in attributes if name != "replace"}
    assert len(options) >= 12
    assert cl.Rules(**options) == cl.Rules().replace(**options) == cl.Rules()


def test_commands_keep_their_flags():
    for command, old in recorded(PRESENT, "flags").items():
        assert {"--help"} < set(old) <= set(surface.flags(command))


def test_a_seed_keeps_its_board_and_its_dice(release):
    for seed, old in recorded(release, "seeds").items():
        assert surface.seeded(int(seed)) == old


def test_stored_boards_open(release):
    assert cl.Board.load(release / "board.txt") == cl.Board.random(4)
    custom = cl.Board.load(release / "custom-board.txt", custom=True)
    assert (custom.resources["A1"], custom.chips["A1"], custom.harbours["S4"]) == ("wood", 6, "grain")


def test_stored_games_open_whole_and_count_as_unedited(release, tmp_path):
    for name, old in recorded(release, "games").items():
        copy = shutil.copy(release / "games" / f"{name}.toml", tmp_path)
        for buyer in (move.split()[0] for move in old["moves"] if move.endswith("buy knight?")):
            old["players"][buyer]["cards"] = ["?"]  # a corrected result: the guess was shown as a fact
        assert as_json(surface.state(cl.load(copy))) == old
        cl.Game("base").save(copy)


def test_stored_studies_open_whole(release):
    for variant, checksums in recorded(release, "studies").items():
        study = cl.load_study(release / "studies" / variant)
        old = pd.read_csv(release / "studies" / f"{variant}.csv")
        assert study.table[old.columns].to_csv(index=False) == old.to_csv(index=False)
        assert [zlib.crc32(str(study.game(number).moves).encode()) for number in range(study.games)] == checksums
        assert (study.version, study.variant, study.seed) == (release.name, variant, 8)
        assert study.plot("progress").data


@releases_with("position.toml")
def test_a_stored_position_opens_whole(release):
    user = User(cl.lab(view="board"))
    user.upload((release / "position.toml").read_bytes())
    user.press("players", "go on from here at the table")
    assert_same_table(user.lab.game, recorded(release, "lab")["position"])


@releases_with("drafts")
def test_stored_drafts_come_back_whole(release):
    working_folder = hashlib.sha256(bytes(Path.cwd())).hexdigest()[:16]
    shutil.copytree(release / "drafts", Path(os.environ["JUPYTER_DATA_DIR"], "catan_lab", "drafts", working_folder))
    user = User(cl.lab(view="board"))
    user.press("bring it back", "bring it back")
    assert as_json(surface.state(user.lab.game)) == recorded(release, "lab")["drafted game"]
    assert (user.lab.racer.settlements, user.lab.racer.hand["wood"]) == (("A1-A2-B2",), 3)
    track = cl.rally_graph(user.lab.board, rules=user.lab.racer.rules)
    assert ("C2" in track, track["C4"]["D3"]["weight"]) == (False, 5)
    assert 'hand = "5 ?"' in user.download()


def assert_same_table(game, old):
    """A game that starts from a position gets a new seed."""
    new = as_json(surface.state(game))
    assert (new["setting"][:3], new["table"], new["players"]) == (old["setting"][:3], old["table"], old["players"])


@releases_with("class")
def test_a_stored_class_is_marked_as_it_was_and_its_marks_count_as_unedited(release, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(release / "class", tmp_path / "class"))
    assert main(["mark", ".", "--csv", "marks.csv"]) == 0
    old = pd.read_csv(release / "class" / "marks.csv")
    assert pd.read_csv("marks.csv")[old.columns].equals(old)


@releases_with("class")
def test_a_students_stored_progress_is_remembered(release, tmp_path, monkeypatch):
    (own,) = release.glob("class/students/*")
    monkeypatch.chdir(shutil.copytree(own, tmp_path / "own"))
    names = {}
    exec(code_cells(Path("1_sample_spaces.ipynb").read_text(encoding="utf-8"))[0], names)
    assert names["lesson"].prediction == 30


def code_cells(text):
    return [cell.source for cell in nbformat.reads(text, 4).cells if cell.cell_type == "code"]


@cache
def todays_notebooks():
    """The code cells of the shipped notebooks, which test_manual.py runs, by name."""
    texts = {path.stem: path.read_text(encoding="utf-8") for path in shipped()}
    return {name: code_cells(text) for name, text in texts.items()}


def is_still_shipped(path):
    """Whether today's notebook of that name has all the same cells in the same order."""
    todays = iter(todays_notebooks().get(path.stem, ()))
    return all(cell in todays for cell in code_cells(path.read_text(encoding="utf-8")))


@pytest.mark.long
def test_notebooks_run_and_the_courses_solutions_stay_right(tmp_path):
    paths = [path for path in sorted(PRESENT.glob("notebooks/*.ipynb")) if not is_still_shipped(path)]
    notebooks = {path.name: nbformat.read(path, 4) for path in paths}
    course.run_in_one_kernel(notebooks.values(), tmp_path)
    for name, notebook in notebooks.items():
        assert all(cell.execution_count for cell in notebook.cells), name
        assert [verdict for verdict in course.verdicts(notebook).values() if not verdict.startswith("Right")] == [], (
            name
        )
