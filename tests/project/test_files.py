"""The one rule by which every writer replaces a file."""

import io
import os
import shutil
import stat
from functools import cache
from itertools import permutations
from pathlib import Path

import pandas as pd
import pytest

import catan_lab as cl
from catan_lab import _files
from catan_lab.cli import main

RELEASED = Path(__file__).parents[1] / "releases" / "0.2.0"
SIMULATE = ["simulate", "regatta", "--bots", "sprinter,sprinter,sprinter", "--games", "2", "--csv"]


@cache
def game(seed):
    return cl.Game("rally", seed=seed, players=[f"p{seed}", "blue", "white"])


@cache
def study(seed):
    return cl.simulate("regatta", games=2, bots=["sprinter"] * 3, seed=seed)


def save_graph(seed, path, **options):
    cl.save_graph(cl.rally_graph(game(seed).board), path, **options)


def save_figure(seed, path, **options):
    cl.save_figure(game(seed).board, path, **options)


# By the name of the file that each writes. Another seed gives another file.
WRITERS = {
    "game.toml": lambda seed, path, **options: game(seed).save(path, **options),
    "turns.csv": lambda seed, path, **options: study(seed).game(0).save_csv(path, **options),
    "study.csv": lambda seed, path, **options: study(seed).save_csv(path, **options),
    "replay.html": lambda seed, path, **options: game(seed).save_html(path, **options),
    "report.html": lambda seed, path, **options: study(seed).report().save_html(path, **options),
    "figure.html": save_figure,
    "figure.svg": save_figure,
    "figure.png": save_figure,
    "film.gif": lambda seed, path, **options: game(seed).save_gif(path, **options),
    "track.graphml": save_graph,
    "track.gexf": save_graph,
}
# The writers that take any name, and keep a checksum each in their own way.
FREE_WRITERS = ["game.toml", "study.csv", "report.html"]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def permissions(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.mark.parametrize("name", WRITERS)
def test_only_an_untouched_save_is_replaced_and_it_keeps_its_permissions(name):
    save, path = WRITERS[name], Path(name)
    save(1, path)
    first = path.read_bytes()
    path.chmod(0o600)
    save(2, path)
    second = path.read_bytes()
    assert second != first
    for theirs in (b"a,b\n1,2\n", second + b"# mine\n", second[:60] + b"!" + second[61:]):
        path.write_bytes(theirs)
        with pytest.raises(cl.CatanError, match=r"is kept.*overwrite=True"):
            save(2, path)
        assert path.read_bytes() == theirs
    save(1, path, overwrite=True)
    assert (path.read_bytes() != theirs, permissions(path)) == (True, 0o600)


def test_no_kind_of_file_replaces_another():
    one_of_each = {Path(name).suffix: name for name in WRITERS if name != "figure.html"}.values()
    for name in one_of_each:
        WRITERS[name](1, name)
    for kept, other in permutations(one_of_each, 2):
        path = Path(shutil.copy(kept, f"{kept}{Path(other).suffix}"))
        kind = "game" if other == "game.toml" else path.suffix.removeprefix(".")
        assert (_files.reason_to_keep(other, kind), bool(_files.reason_to_keep(path, kind))) == (None, True)
    for kept, other in permutations(FREE_WRITERS, 2):
        before = Path(kept).read_bytes()
        with pytest.raises(cl.CatanError, match="another kind"):
            WRITERS[other](1, kept)
        assert Path(kept).read_bytes() == before


@pytest.mark.parametrize("names", [("turns.csv", "study.csv"), ("replay.html", "report.html", "figure.html")])
def test_no_kind_of_table_or_page_replaces_another(names):
    for kept, other in permutations(names, 2):
        WRITERS[kept](1, path := Path(kept), overwrite=True)
        before = path.read_bytes()
        with pytest.raises(cl.CatanError, match="holds another kind"):
            WRITERS[other](1, path)
        assert path.read_bytes() == before


def test_a_games_moves_replace_its_turns_but_no_other_table():
    for table in ("turns", "moves", "turns"):
        study(1).game(0).save_csv("game.csv", table)
        assert pd.read_csv("game.csv").columns[0] == table.removesuffix("s")
    study(1).save_csv("study.csv")
    with pytest.raises(cl.CatanError, match="holds another kind"):
        study(1).game(0).save_csv("study.csv", "moves")


def test_simulate_refuses_a_games_table_before_it_plays():
    game(1).save_csv("turns.csv")
    assert (main([*SIMULATE, "turns.csv", "--folder", "games"]), Path("games").exists()) == (1, False)


def test_a_table_is_plain_csv():
    study(1).game(0).save_csv("turns.csv")
    expected = pd.read_csv(io.StringIO(study(1).game(0).turn_table.to_csv(index=False)))
    pd.testing.assert_frame_equal(pd.read_csv("turns.csv"), expected)


def test_a_table_that_lost_its_checksum_may_be_saved_again_unchanged():
    study(1).save_csv("study.csv")
    Path(".study.csv.checksum").unlink()
    with pytest.raises(cl.CatanError, match="is kept"):
        study(2).save_csv("study.csv")
    study(1).save_csv("study.csv")
    study(2).save_csv("study.csv")


@pytest.mark.parametrize("failing_write", [1, 2])
def test_a_table_is_still_the_kits_own_after_a_failed_save(failing_write, monkeypatch):
    def fill_the_disk(_):
        if next(writes) == failing_write:
            raise OSError(28, "No space left on device")

    study(1).save_csv("study.csv")
    before, writes = Path("study.csv").read_bytes(), iter(range(1, 9))
    monkeypatch.setattr(os, "fsync", fill_the_disk)
    with pytest.raises(cl.CatanError, match=r"study\.csv: No space"):
        study(2).save_csv("study.csv")
    assert (Path("study.csv").read_bytes(), list(Path().glob("*.part"))) == (before, [])
    study(2).save_csv("study.csv")


@pytest.mark.parametrize("name", FREE_WRITERS)
def test_a_link_stays_a_link(name):
    link, target = Path("link"), Path(name)
    link.symlink_to(target)
    WRITERS[name](1, link)
    first = target.read_bytes()
    WRITERS[name](2, target)
    assert target.read_bytes() != first
    WRITERS[name](1, link)
    assert (link.is_symlink(), target.read_bytes()) == (True, first)


@pytest.mark.parametrize("name", FREE_WRITERS)
@pytest.mark.parametrize("make", [Path.mkdir, os.mkfifo, lambda path: path.symlink_to(path)])
def test_what_is_no_file_is_never_replaced(name, make):
    make(path := Path(name))
    for overwrite in (False, True):
        with pytest.raises(cl.CatanError, match="cannot write"):
            WRITERS[name](1, path, overwrite=overwrite)
    assert (list(Path().iterdir()), os.path.isfile(path)) == ([path], False)  # noqa: PTH113


@pytest.mark.parametrize("name", FREE_WRITERS)
def test_a_read_only_file_needs_overwrite_and_stays_read_only(name, monkeypatch):
    WRITERS[name](1, path := Path(name))
    path.chmod(0o444)
    monkeypatch.setattr(os, "access", lambda file, _: permissions(Path(file)) & stat.S_IWUSR)  # as if not root
    with pytest.raises(cl.CatanError, match="read-only"):
        WRITERS[name](2, path)
    WRITERS[name](2, path, overwrite=True)
    assert permissions(path) == 0o444


def test_a_comment_below_the_checksum_is_kept_even_from_the_game_that_was_loaded():
    game(1).save(path := Path("game.toml"))
    path.write_bytes(path.read_bytes() + b"# red cheated\n")
    with pytest.raises(cl.CatanError, match="is kept"):
        cl.load(path).save(path)


def test_a_game_whose_line_ends_were_changed_is_untouched():
    game(1).save(path := Path("game.toml"))
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    game(2).save(path)
    assert cl.load(path) == game(2)


def test_a_released_class_folder_is_untouched():
    shutil.copytree(RELEASED / "class", "class")
    for name in ("marks.csv", "teacher/key.csv", "marks.html"):
        assert _files.reason_to_keep(Path("class", name), name.partition(".")[2]) is None


def test_simulate_refuses_a_hand_made_table_before_it_plays(capsys):
    Path("mine.csv").write_text("a,b\n")
    assert main([*SIMULATE, "mine.csv", "--folder", "games"]) == 1
    assert "--overwrite" in capsys.readouterr().err
    assert (Path("mine.csv").read_text(), Path("games").exists()) == ("a,b\n", False)
    assert main([*SIMULATE, "mine.csv", "--overwrite"]) == main([*SIMULATE, "mine.csv"]) == 0
    assert len(pd.read_csv("mine.csv")) == 6
