"""Workers and folders, when things go wrong."""

import copy
import importlib
import json
import os
import pickle
import random
import shutil
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from types import SimpleNamespace

import cloudpickle
import nbformat
import pandas as pd
import psutil
import pyarrow.parquet as pq
import pytest
from distributed import Client, LocalCluster
from nbclient import NotebookClient
from pandas.testing import assert_frame_equal
from support.cases import long
from support.samples import REFERENCE

import catan_lab as cl

cloudpickle.register_pickle_by_value(sys.modules[__name__])

ASKED = {"games": 50, "bots": ["planner", "sprinter", "builder"], "seed": 1}
LOCAL = {"host": "127.0.0.1", "dashboard_address": None}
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
    return [child for child in process.children(recursive=True) if "LokyProcess" in " ".join(child.cmdline())]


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


@pytest.mark.slow
def test_a_dead_workers_games_are_played_again(plain, tmp_path):
    def die_once():
        if not (tmp_path / "died").exists():
            (tmp_path / "died").touch()
            os._exit(1)

    study = cl.simulate("rally", workers=2, **planner_that(die_once, seed_of(plain, 9)))
    assert (tmp_path / "died").exists()
    assert_frame_equal(study.table, plain.table)
    assert workers_of(psutil.Process()) == []


@pytest.mark.slow
def test_a_game_that_always_kills_its_worker_is_named(plain):
    with pytest.raises(cl.CatanError, match=f"game 3 .seed {seed_of(plain, 3)}"):
        cl.simulate("rally", workers=2, **planner_that(lambda: os._exit(1), seed_of(plain, 3)) | {"games": 8})


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_raises_is_reported_with_the_game_and_its_seed(plain, workers):
    with pytest.raises(cl.GameError, match=f"game 5 .* seed {seed_of(plain, 5)}: .*ZeroDivisionError") as caught:
        cl.simulate("rally", workers=workers, **planner_that(lambda: 1 / 0, seed_of(plain, 5)))
    assert caught.value.game.board == plain.game(5).board
    assert workers_of(psutil.Process()) == []


@pytest.mark.long
def test_dask_gives_the_same_table(plain):
    with LocalCluster(n_workers=2, threads_per_worker=2, **LOCAL) as cluster, Client(cluster) as client:
        study = cl.simulate("rally", workers=client, **planner_that(lambda: None, 0))
        assert client.submit(abs, -1).result() == 1
    assert_frame_equal(study.table, plain.table)


@pytest.mark.slow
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


@pytest.mark.slow
def test_an_interrupt_keeps_the_finished_games(plain):
    with pytest.warns(UserWarning, match="27 games"):
        study = cl.simulate("rally", **planner_that(lambda: signal.raise_signal(signal.SIGINT), seed_of(plain, 27)))
    assert study.interrupted
    assert_frame_equal(study.table, plain.table[:81])


@pytest.mark.slow
@pytest.mark.parametrize("sent", ["SIGINT", long("SIGKILL")])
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


@pytest.mark.slow
def test_a_folder_loads_whole(plain, folder):
    study = cl.load_study(folder)
    assert_frame_equal(study.table, plain.table)
    assert (study.bots, study.seed, study.rules, study.version) == (plain.bots, 1, cl.Rules(), cl.__version__)
    assert study.game(33) == plain.game(33)
    assert pd.read_parquet(folder / "games").won.tolist() == plain.table.won.tolist()


@pytest.mark.slow
@pytest.mark.parametrize("change", [{"seed": 2}, {"rules": cl.Rules(stash=False)}, {"bots": ["planner"] * 3}])
def test_other_settings_are_refused_and_change_nothing(folder, change):
    before = contents(folder)
    with pytest.raises(cl.CatanError, match=f"has {next(iter(change))}"):
        cl.simulate("rally", folder=folder, **ASKED | change)
    assert contents(folder) == before


@pytest.mark.slow
def test_a_changed_bot_under_its_old_name_is_refused(folder):
    def planner(view):
        return random.choice(view.legal_moves())

    with pytest.raises(cl.CatanError, match="do not play as"):
        cl.simulate("rally", folder=folder, **ASKED | {"bots": [planner, *ASKED["bots"][1:]]})


@pytest.mark.slow
def test_a_half_written_part_is_redone(plain, folder):
    before, part = contents(folder), sorted(folder.glob("games/*"))[1]
    part.write_bytes(part.read_bytes()[:3000])
    (folder / "games" / ".draft.part").write_bytes(b"PAR1")
    with pytest.warns(UserWarning, match="damaged"):
        assert cl.load_study(folder).games == 30
    assert_frame_equal(cl.simulate("rally", folder=folder, **ASKED | {"seed": None}).table, plain.table)
    assert contents(folder) == before


@pytest.mark.slow
def test_a_full_disk_loses_nothing(folder, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    before = contents(folder)
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(cl.CatanError, match=r"No space.*saved so far are safe"):
        cl.simulate("rally", folder=folder, **ASKED | {"games": 52})
    assert contents(folder) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("text", "cause"), [('{"format": 4}', "upgrade"), ("{", "cannot be read"), ("[]", "must have")]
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


BOT_MODULE = """
import functools
import threading
from habits import choice

LOCK = {lock}

@functools.cache
def favourite():
    return "{favourite}"

def mine(view):
    if LOCK:
        assert not LOCK.locked()
    return favourite() if favourite() in view.kinds else choice.pick(view)
"""
HELPER_MODULE = "def pick(view):\n    return view.legal_moves()[{place}]\n"


@pytest.fixture
def write_bot(tmp_path, monkeypatch):
    """Writes the module `my_bot`, and a folder of helpers that it imports."""

    def write(favourite="end", place=0, lock=None):
        (tmp_path / "my_bot.py").write_text(BOT_MODULE.format(favourite=favourite, lock=lock))
        (tmp_path / "habits" / "choice.py").write_text(HELPER_MODULE.format(place=place))

    (tmp_path / "habits").mkdir()
    write()
    monkeypatch.syspath_prepend(tmp_path)
    yield write
    for name in ("my_bot", "habits", "habits.choice"):
        del sys.modules[name]


def table_of(bot, workers):
    asked = {"games": 4, "bots": [bot, "sprinter", "sprinter"], "seed": 1, "rules": cl.Rules(laps=1)}
    return cl.simulate("regatta", workers=workers, **asked).table


@pytest.mark.slow
@pytest.mark.parametrize("edit", [long({"favourite": "nothing"}), {"place": -1}], ids=["bot", "helper"])
def test_workers_run_the_code_that_was_imported_though_its_file_is_edited(write_bot, edit):
    module, registered = importlib.import_module("my_bot"), cloudpickle.list_registry_pickle_by_value()
    before = table_of(module.mine, workers=1)
    write_bot(**edit)
    assert_frame_equal(table_of(module.mine, workers=2), before)
    assert cloudpickle.list_registry_pickle_by_value() == registered
    importlib.reload(module.choice)
    importlib.reload(module)
    after = table_of(module.mine, workers=2)
    assert not after.equals(before)
    assert_frame_equal(after, table_of(module.mine, workers=1))


@pytest.mark.slow
def test_a_module_that_cannot_travel_is_imported_with_a_warning(write_bot):
    write_bot(lock="threading.Lock()")
    bot = importlib.import_module("my_bot").mine
    with pytest.warns(UserWarning, match="import its file") as remarks:
        assert_frame_equal(table_of(bot, workers=2), table_of(bot, workers=1))
    assert remarks[0].filename == __file__


@pytest.mark.slow
def test_a_script_needs_no_main_guard(tmp_path):
    (tmp_path / "script.py").write_text("""
import catan_lab as cl
print("started")
def mine(view):
    return view.random.choice(view.legal_moves())
print(cl.simulate("regatta", games=4, bots=[mine, "sprinter", "sprinter"], workers=2).games)""")
    run = subprocess.run([sys.executable, tmp_path / "script.py"], capture_output=True, text=True, timeout=120)
    assert (run.stdout, run.returncode) == ("started\n4\n", 0), run.stderr


@pytest.mark.slow
def test_more_workers_than_windows_allows_are_cut_down(plain, monkeypatch):
    monkeypatch.setattr("loky.process_executor.sys", SimpleNamespace(platform="win32", version_info=sys.version_info))
    monkeypatch.setattr("loky.process_executor._MAX_WINDOWS_WORKERS", 2)  # to spare starting 61
    with pytest.warns(UserWarning, match="On Windows"):
        assert_frame_equal(cl.simulate("rally", workers=62, **ASKED | {"games": 4}).table, plain.table[:12])


def once_a_part_is_saved(folder, action):
    def wait_and_act():
        deadline = time.monotonic() + 60
        while not list(folder.glob("games/*.parquet")) and time.monotonic() < deadline:
            time.sleep(0.02)
        action()

    thread = threading.Thread(target=wait_and_act)
    thread.start()
    return thread


@pytest.mark.long
@pytest.mark.parametrize("closed", ["client", "cluster"])
def test_closing_dask_in_mid_study_keeps_the_finished_games(plain, tmp_path, closed):
    with LocalCluster(n_workers=1, threads_per_worker=1, **LOCAL) as cluster, Client(cluster) as client:
        closer = once_a_part_is_saved(tmp_path, {"client": client, "cluster": cluster}[closed].close)
        with pytest.warns(UserWarning, match="Dask client is closed"):
            study = cl.simulate("rally", workers=client, folder=tmp_path, **ASKED | {"games": 9999})
        closer.join()
        with pytest.raises(cl.CatanError, match="Dask client is closed"):
            cl.simulate("rally", workers=client, **ASKED)
    assert study.interrupted
    assert study.games == cl.load_study(tmp_path).games >= 20
    assert_frame_equal(cl.simulate("rally", folder=tmp_path, **ASKED).table, plain.table)


@pytest.mark.long
def test_a_cluster_that_gains_workers_is_filled(tmp_path):
    def waits_for_company(view):
        (tmp_path / f"thread-{threading.get_ident()}").touch()
        deadline = tmp_path.stat().st_mtime + 30
        while len(list(tmp_path.iterdir())) < 4 and time.time() < deadline:
            time.sleep(0.05)
        return "end" if "end" in view.kinds else view.legal_moves()[0]

    asked = {"games": 120, "bots": [waits_for_company, "sprinter", "sprinter"], "rules": cl.Rules(turn_limit=1)}
    with (
        LocalCluster(n_workers=0, threads_per_worker=4, processes=False, protocol="tcp", **LOCAL) as cluster,
        Client(cluster) as client,
    ):
        grow = threading.Timer(1, cluster.scale, [1])
        grow.start()
        start = time.monotonic()
        assert cl.simulate("regatta", workers=client, **asked).games == 120
        grow.join()
    assert len(list(tmp_path.iterdir())) == 4
    assert time.monotonic() - start < 30  # so all four played at once, and none gave up waiting


@pytest.mark.slow
def test_damage_to_the_game_files_of_a_part_is_noticed_and_redone(plain, folder):
    before, part = contents(folder), sorted(folder.glob("games/*"))[2]
    group = pq.read_metadata(part).row_group(0)
    column = group.column(group.num_columns - 1)
    assert column.path_in_schema == "file"
    damaged = bytearray(part.read_bytes())
    damaged[column.dictionary_page_offset + column.total_compressed_size // 2] ^= 0xFF
    part.write_bytes(damaged)
    with pytest.warns(UserWarning, match="damaged"):
        assert cl.load_study(folder).games == 40
    assert cl.simulate("rally", folder=folder, **ASKED).game(45) == plain.game(45)
    assert contents(folder) == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("method", "name"), [("iterdir", "study"), ("iterdir", "games"), ("read_bytes", "00000020-00000039.parquet")]
)
def test_what_may_not_be_read_is_named_and_left_alone(folder, monkeypatch, method, name):
    before, allowed = contents(folder), getattr(Path, method)

    def deny(path):
        if path.name == name:
            raise PermissionError(13, "Permission denied")
        return allowed(path)

    with monkeypatch.context() as patch:
        patch.setattr(Path, method, deny)
        with pytest.raises(cl.CatanError, match=f"{name}: Permission denied"):
            cl.load_study(folder)
        with pytest.raises(cl.CatanError, match=f"{name}: Permission denied"):
            cl.simulate("rally", folder=folder, **ASKED)
    assert contents(folder) == before


@pytest.mark.parametrize("given", [5, True, b"games", ["a"], "a\0b"])
def test_a_folder_must_be_a_path(given):
    with pytest.raises(cl.CatanError, match=r"^folder "):
        cl.load_study(given)
    with pytest.raises(cl.CatanError, match=r"^folder "):
        cl.simulate("rally", folder=given, **ASKED)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_bot_that_holds_an_open_file_is_refused_before_a_folder_is_made(tmp_path, workers):
    with (tmp_path / "log").open("w") as log:
        bot = SimpleNamespace(name="diarist", log=log, choose=print)
        with pytest.raises(cl.CatanError, match=r"diarist, which cannot be copied.*open files"):
            cl.simulate("rally", bots=[bot] * 3, workers=workers, folder=tmp_path / "study")
    assert not (tmp_path / "study").exists()


def pickled(value):
    return pickle.loads(pickle.dumps(value))


@pytest.mark.slow
@pytest.mark.parametrize("duplicate", [pickled, copy.copy, copy.deepcopy])
def test_studies_and_estimates_pickle_and_copy(folder, duplicate):
    bots = [lambda view: view.random.choice(view.legal_moves()), "sprinter", "sprinter"]
    for study in (cl.simulate("regatta", games=2, bots=bots, board=cl.Board.beginners()), cl.load_study(folder)):
        twin, means = duplicate(study), study.means(lambda table: table.turns)
        assert_frame_equal(twin.table, study.table)
        assert (repr(twin), twin.game(1)) == (repr(study), study.game(1))
        assert repr(duplicate(means)) == repr(means)


def test_a_study_pickles_without_a_bot_that_cannot(tmp_path):
    with (tmp_path / "log").open("w") as log:
        study = cl.simulate("rally", **planner_that(log.flush, 0) | {"games": 1})
        twin = pickled(study)
    assert_frame_equal(twin.table, study.table)
    with pytest.raises(cl.CatanError, match="only the names of its bots"):
        twin.game(0)


def mark_as_from_another_version(folder):
    about = json.loads((folder / "study.json").read_text())
    (folder / "study.json").write_text(json.dumps(about | {"version": "0.1.0"}))


def test_a_finished_study_from_an_earlier_release_is_returned(tmp_path):
    folder = shutil.copytree(Path(__file__).parents[1] / "releases/0.1.0/studies/base", tmp_path / "study")
    before = contents(folder)
    study = cl.simulate("base", folder=folder, **ASKED | {"games": 3, "seed": 8})
    assert_frame_equal(study.table, cl.load_study(folder).table)
    assert (study.version, contents(folder)) == ("0.1.0", before)


@pytest.mark.slow
def test_an_unfinished_study_from_another_version_goes_on(plain, folder):
    mark_as_from_another_version(folder)
    sorted(folder.glob("games/*"))[2].write_bytes(b"PAR1")
    assert_frame_equal(cl.simulate("rally", folder=folder, **ASKED).table, plain.table)


@pytest.mark.slow
def test_bots_that_changed_between_versions_add_no_games(plain, folder):
    def planner(view):
        return view.random.choice(view.legal_moves())

    mark_as_from_another_version(folder)
    before, asked = contents(folder), ASKED | {"bots": [planner, *ASKED["bots"][1:]]}
    assert_frame_equal(cl.simulate("rally", folder=folder, **asked).table, plain.table)
    with pytest.raises(cl.CatanError, match=r"do not play as.*begun with Catan Lab 0\.1\.0.*another folder"):
        cl.simulate("rally", folder=folder, **asked | {"games": 51})
    assert contents(folder) == before


@pytest.mark.slow
def test_a_study_file_saved_by_windows_reads_the_same_or_names_the_cause(plain, folder):
    text = (folder / "study.json").read_text()
    (folder / "study.json").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert_frame_equal(cl.load_study(folder).table, plain.table)
    (folder / "study.json").write_text(text, encoding="utf-16")
    with pytest.raises(cl.CatanError, match="not UTF-8"):
        cl.load_study(folder)
