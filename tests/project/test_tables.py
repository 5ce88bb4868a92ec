import pickle

import pandas as pd
import pytest

import catan_lab as cl
from catan_lab._tables import RoundedFrame


@pytest.mark.parametrize("show", [repr, lambda table: table._repr_html_()])
def test_a_table_shows_whole_texts_and_round_numbers(show):
    text = "road A2-B3, " * 8 + "the end"
    table = RoundedFrame({"builds": [text, "<b>"], "turns": [4.484777, -0.001], "chance": [0.00412, -1e-9]})
    for one in (table, table.head(), table.round(4), pickle.loads(pickle.dumps(table))):
        words = show(one).replace("<", " <").replace(">", "> ").split()
        assert {"end", "4.48", "0.00", "0.004", "0.000"} <= set(words)
        assert not [word for word in words if word.startswith("-0")]
    assert "<b>" not in table._repr_html_()
    assert table.turns[0] == 4.484777
    assert pd.get_option("display.max_colwidth") == 50


def test_a_games_sentences_are_not_cut():
    moves = cl.play("rally", seed=1).move_table
    longest = moves.loc[[moves.sentence.str.len().idxmax()]]
    assert len(longest.sentence.iloc[0]) > 50
    assert longest.sentence.iloc[0] in repr(longest)
