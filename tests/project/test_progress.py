"""Progress bars in a notebook."""

from catan_lab import progress


def test_a_bar_within_a_bar_writes_no_cursor_codes_into_a_cell(monkeypatch):
    written = []
    monkeypatch.setattr(progress, "_in_notebook", lambda: True)
    monkeypatch.setattr(progress._CellLine, "__init__", lambda self: None)
    monkeypatch.setattr(progress._CellLine, "write", lambda self, text: written.append(text))
    with progress.bar("routes", 2), progress.bar("solving", 2):
        pass
    assert "solving" in "".join(written)
    assert "\x1b" not in "".join(written)
