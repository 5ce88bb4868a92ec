"""Where progress bars show."""

import os
import subprocess
import sys

import pytest

from catan_lab import _progress


def test_a_bar_within_a_bar_writes_no_cursor_codes_into_a_cell(monkeypatch):
    written = []
    monkeypatch.setattr(_progress, "_in_notebook", lambda: True)
    monkeypatch.setattr(_progress._CellLine, "__init__", lambda self: None)
    monkeypatch.setattr(_progress._CellLine, "write", lambda self, text: written.append(text))
    with _progress.bar("routes", 2), _progress.bar("solving", 2):
        pass
    assert "solving" in "".join(written)
    assert "\x1b" not in "".join(written)


@pytest.mark.parametrize("is_terminal", [False, True])
@pytest.mark.parametrize(("switch", "is_wanted"), [("", True), ("0", True), ("1", False), ("True", False)])
def test_a_bar_needs_a_terminal_and_obeys_tqdms_switch(is_terminal, switch, is_wanted, monkeypatch, capsys):
    monkeypatch.setenv("TQDM_DISABLE", switch)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: is_terminal)
    monkeypatch.setattr(_progress, "PATIENCE", -1)
    assert list(_progress.watched("abc", "solving")) == ["a", "b", "c"]
    assert bool(capsys.readouterr().err) == (is_terminal and is_wanted)


def test_tqdms_switch_leaves_nothing_in_a_cell(monkeypatch):
    lines = []
    monkeypatch.setenv("TQDM_DISABLE", "1")
    monkeypatch.setattr(_progress, "_in_notebook", lambda: True)
    monkeypatch.setattr(_progress._CellLine, "__init__", lambda self: lines.append(self))
    with _progress.bar("routes", 2) as bar:
        bar.update()
    assert not lines


def test_tqdms_other_variables_go_before_the_kits_style():
    script = (
        "import sys; from catan_lab import _progress; sys.stderr.isatty = lambda: True;"
        "bar = _progress.bar('games', 2, delay=1); print(bar.mininterval, bar.delay, bar.leave)"
    )
    variables = {"TQDM_DISABLE": "", "TQDM_MININTERVAL": "30", "TQDM_DELAY": "60", "TQDM_LEAVE": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], env=os.environ | variables, text=True)
    assert printed.split() == ["30.0", "60.0", "True"]
