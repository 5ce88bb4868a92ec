import ipywidgets
import pytest

import catan_lab as cl


@pytest.mark.parametrize(("kind", "count"), [("tiles", 37), ("sides", 72), ("corners", 54)])
def test_every_place_of_the_kind_can_be_picked_on_any_subject(me, kind, count):
    for subject in (me.board, me, cl.play("rally", seed=1).at(30)):
        picker = cl.map_picker(subject, kind)
        picker.value = list(picker._targets)
        assert len(picker.value) == count
        assert isinstance(picker, ipywidgets.ValueWidget)


def test_a_click_reaches_observe_and_interact(board):
    heard, called = [], []
    picker = cl.map_picker(board, "sides")
    picker.observe(lambda change: heard.append(change["new"]), "value")
    ipywidgets.interactive(lambda roads: called.append(roads), roads=picker)
    picker.set_state({"value": ["C2-D1", "A2-B2"]})  # as the browser does
    assert heard == called[-1:] == [("C2-D1", "A2-B2")]


def test_bad_input_is_refused_and_changes_nothing(board):
    picker = cl.map_picker(board, "corners")
    picker.value = "b2 a1 a2"
    for value in (["A1"], 5, ["A1-A2-B2", None]):
        with pytest.raises(cl.ReadError):
            picker.value = value
    assert picker.value == ("A1-A2-B2",)
    with pytest.raises(cl.ReadError, match="tiles, sides, corners"):
        cl.map_picker(board, "edges")
    with pytest.raises(cl.ReadError, match="a board, a racer or a game"):
        cl.map_picker("A1")
