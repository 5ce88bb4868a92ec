"""Workers and folders, when things go wrong."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time

import cloudpickle
import nbformat
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster
from nbclient import NotebookClient
from pandas.testing import assert_frame_equal
from samples import REFERENCE

import catan_lab as cl

cloudpickle.register_pickle_by_value(sys.modules[__name__])

ASKED = {"games": 50, "bots": ["planner", "sprinter", "builder"], "seed": 1}
COMMAND = [sys.executable, "-m", "catan_lab", "simulate", "rally", "--seed", "1", "--bots", *ASKED["bots"]]


@pytest.fixture(scope="module")
def plain():
    return cl.simulate("rally", **ASKED)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("saved")
    cl.simulate("rally", folder=folder, **ASKED)
    return folder


@pytest.fixture
def folder(saved, tmp_path):
    return shutil.copytree(saved, tmp_path / "study")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file() and path.name != ".lock"}


def workers_of(process):
    return [child for child in process.children(recursive=True) if "spawn_main" in " ".join(child.cmdline())]


def planner_that(fault, seed):
    """The planner, but for a fault when it first moves in the game with this seed."""
    board = cl.Game("rally", seed=int(seed)).board

    class Faulty:
        name = "planner"

        def __init__(self):
            self.real = cl.bot("planner")
            self.accept = self.real.accept

        def choose(self, view):
            if view.board == board:
                fault()
            return self.real.choose(view)

    return ASKED | {"bots": [Faulty, *ASKED["bots"][1:]]}


def seed_of(study, number):
    return study.table.seed[study.table.game == number].iloc[0]


def test_a_dead_workers_games_are_played_again(plain, tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)

    study = cl.simulate("rally", workers=2, **planner_that(die_once, seed_of(plain, 9)))
    assert (tmp_path / "died").exists()
    assert_frame_equal(study.table, plain.table)
    assert workers_of(psutil.Process()) == []


def test_a_game_that_always_kills_its_worker_is_named(plain):
    with pytest.raises(cl.CatanError, match=f"game 3 .seed {seed_of(plain, 3)}"):
        cl.simulate("rally", workers=2, **planner_that(lambda: os._exit(1), seed_of(plain, 3)) | {"games": 8})


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_raises_is_reported_with_the_game_and_its_seed(plain, workers):
    with pytest.raises(cl.GameError, match=f"game 5 .* seed {seed_of(plain, 5)}: .*ZeroDivisionError") as caught:
        cl.simulate("rally", workers=workers, **planner_that(lambda: 1 / 0, seed_of(plain, 5)))
    assert caught.value.game.board == plain.game(5).board
    assert workers_of(psutil.Process()) == []


def test_dask_gives_the_same_table(plain):
    local = {"host": "127.0.0.1", "dashboard_address": None, "n_workers": 2, "threads_per_worker": 2}
    with LocalCluster(**local) as cluster, Client(cluster) as client:
        study = cl.simulate("rally", workers=client, **planner_that(lambda: None, 0))
        assert client.submit(abs, -1).result() == 1
    assert_frame_equal(study.table, plain.table)


def test_a_bot_from_a_cell_runs_on_workers():
    cell = """
import catan_lab as cl
PATIENT = "end"
def mine(view):
    return PATIENT if PATIENT in view.kinds else view.random.choice(view.legal_moves())
one, two = (cl.simulate("regatta", games=8, bots=[mine, "sprinter", "sprinter"], seed=1, workers=n) for n in (1, 2))
print(one.table.equals(two.table), two.table.bot[0])"""
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell)])).execute()
    assert "".join(output.get("text", "") for output in notebook.cells[0].outputs) == "True mine\n"


def test_an_interrupt_keeps_the_finished_games(plain):
    with pytest.warns(UserWarning, match="27 games"):
        study = cl.simulate("rally", **planner_that(lambda: signal.raise_signal(signal.SIGINT), seed_of(plain, 27)))
    assert study.interrupted
    assert_frame_equal(study.table, plain.table[:81])


@pytest.mark.parametrize("sent", ["SIGINT", "SIGKILL"])
def test_a_stopped_run_leaves_no_process_and_resumes(plain, sent, tmp_path):
    run = psutil.Popen([*COMMAND, "--games", "9999", "--workers", "2", "--folder", tmp_path], stderr=subprocess.PIPE)
    try:
        while not list(tmp_path.glob("games/*.parquet")):
            assert run.poll() is None
            time.sleep(0.02)
        with pytest.raises(cl.CatanError, match="another run"):
            cl.simulate("rally", folder=tmp_path, **ASKED)
        children = workers_of(run)
        run.send_signal(getattr(signal, sent))
        assert b"Traceback" not in run.communicate(timeout=60)[1]
    finally:
        if run.poll() is None:
            run.kill()
    alive = psutil.wait_procs(children, timeout=3)[1]
    assert (len(children), [child for child in alive if child.status() != psutil.STATUS_ZOMBIE]) == (2, [])
    assert cl.load_study(tmp_path).games > 0
    assert_frame_equal(cl.simulate("rally", folder=tmp_path, **ASKED).table, plain.table)


def test_a_folder_loads_whole(plain, folder):
    study = cl.load_study(folder)
    assert_frame_equal(study.table, plain.table)
    assert (study.bots, study.seed, study.rules, study.version) == (plain.bots, 1, cl.Rules(), cl.__version__)
    assert study.game(33) == plain.game(33)
    assert pd.read_parquet(folder / "games").won.tolist() == plain.table.won.tolist()


@pytest.mark.parametrize("change", [{"seed": 2}, {"rules": cl.Rules(stash=False)}, {"bots": ["planner"] * 3}])
def test_other_settings_are_refused_and_change_nothing(folder, change):
    before = contents(folder)
    with pytest.raises(cl.CatanError, match=f"has {next(iter(change))}"):
        cl.simulate("rally", folder=folder, **ASKED | change)
    assert contents(folder) == before


def test_a_changed_bot_under_its_old_name_is_refused(folder):
    def planner(view):
        return random.choice(view.legal_moves())

    with pytest.raises(cl.CatanError, match="do not play as"):
        cl.simulate("rally", folder=folder, **ASKED | {"bots": [planner, *ASKED["bots"][1:]]})


def test_a_half_written_part_is_redone(plain, folder):
    before, part = contents(folder), sorted(folder.glob("games/*"))[1]
    part.write_bytes(part.read_bytes()[:3000])
    (folder / "games" / ".draft.part").write_bytes(b"PAR1")
    with pytest.warns(UserWarning, match="damaged"):
        assert cl.load_study(folder).games == 30
    assert_frame_equal(cl.simulate("rally", folder=folder, **ASKED | {"seed": None}).table, plain.table)
    assert contents(folder) == before


def test_a_full_disk_loses_nothing(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(cl.CatanError, match=r"No space.*saved so far are safe"):
        cl.simulate("rally", folder=folder, **ASKED | {"games": 52})
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 2}', "upgrade"), ("{", "cannot be read"), ("[]", "must have")]
)
def test_a_bad_study_file_names_its_cause(folder, text, cause):
    (folder / "study.json").write_text(text)
    with pytest.raises(cl.CatanError, match=cause):
        cl.load_study(folder)


def test_a_study_stored_in_format_1_opens_whole():
    study = cl.load_study(REFERENCE / "study-format-1")
    assert (study.games, study.bots, study.rules) == (3, ("planner", "sprinter", "random"), cl.Rules(laps=1))
    for number in range(3):
        game, rows = study.game(number), study.table.query("game == @number")
        assert rows.tolls.tolist() == [game.player(name).tolls for name in game.players]
