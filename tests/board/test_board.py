import pickle
import random
from collections import Counter

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

import catan_lab as cl
from catan_lab.board.places import NEIGHBOURS

TEXT = str(cl.Board.beginners())
seeds = st.integers(0, 10**6)


def test_graphs_have_the_shape_of_the_island(board):
    tiles, corners, sides = board.tile_graph(), board.corner_graph(), board.side_graph()
    assert (len(tiles), len(corners), corners.size(), len(sides)) == (37, 54, 72, 72)
    assert set(tiles["C3"]) == {"B2", "B3", "C2", "C4", "D2", "D3"}
    assert nx.is_isomorphic(nx.line_graph(corners), sides)
    assert nx.is_bipartite(corners)
    harbours = nx.get_node_attributes(corners, "harbour")
    assert len(harbours) == 18
    assert harbours["A2-S2-S3"] == harbours["A2-A3-S3"] == "grain"


@pytest.mark.slow
@given(seeds, st.sampled_from(["spiral", "shuffled"]))
def test_a_random_board_is_boxed_and_survives_its_text(seed, chips):
    board = cl.Board.random(seed, chips=chips)
    assert cl.Board.parse(str(board)) == board == cl.Board.random(seed, chips=chips)
    assert pickle.loads(pickle.dumps(board)) == board
    assert Counter(board.chips.values()) == {n: 1 if n in (2, 12) else 2 for n in range(2, 13) if n != 7}
    hot = {tile for tile, chip in board.chips.items() if chip in (6, 8)}
    assert chips == "spiral" or not any(hot & set(NEIGHBOURS[tile]) for tile in hot)


def test_the_spiral_runs_anticlockwise_from_a_corner():
    board = next(b for b in map(cl.Board.random, range(999)) if b.desert == "C3" and b.chips["A1"] == 5)
    order = "A1 B1 C1 D1 E1 E2 E3 D4 C5 B4 A3 A2 B2 C2 D2 D3 C4 B3"
    assert [board.chips[tile] for tile in order.split()] == [5, 2, 6, 3, 8, 10, 9, 12, 11, 4, 8, 10, 9, 4, 5, 6, 3, 11]


def swapped(**words):
    text = TEXT
    for ours, theirs in words.items():
        text = text.replace(ours, theirs)
    return text


*ROWS, HARBOURS = TEXT.splitlines()
LABELLED = [f"{letter}: {row}" for letter, row in zip("ABCDE", ROWS, strict=True)]
WIDE = str.maketrans("0123456789,: ", "０１２３４５６７８９，：\u3000")
TYPED = {
    "upper case": TEXT.upper(),
    "other words": swapped(wood="lumber", brick="Hills", wool="sheep", grain="wheat", ore="stone", harbours="Ports"),
    "japanese": swapped(wood="木材", brick="レンガ", wool="羊毛", grain="小麦", ore="鉱石", desert="砂漠").translate(
        WIDE
    ),
    "generic": TEXT.replace("3:1", "any"),
    "number first": TEXT.replace("ore 10, wool 2, wood 9", "10 ore, 2 wool, wood9"),
    "spaces": TEXT.replace(",", ""),
    "semicolons": TEXT.replace(",", ";"),
    "tabs and empty cells": TEXT.replace(", ", "\t").replace("\n", "\t\t\r\n"),
    "no-break spaces": "\ufeff" + TEXT.replace(" ", "\xa0"),
    "indents and comments": "Friday's game 2\n\n" + TEXT.replace("\n", "  # wool 3\n\n   "),
    "rates": TEXT.replace("3:1, grain, ore", "3:1, 2:1 grain, ore 2:1"),
    "times of day": TEXT.replace("3:1", "3:01", 2).replace("3:1", "03:01:00"),
    "quoted cells": "\n".join(",".join(f'"{cell}"' for cell in line.split(", ")) for line in TEXT.splitlines()),
    "version": "version 1\n" + TEXT,
    "rock": swapped(ore="rock"),
    "question marks": TEXT.replace("3:1", "?"),
    "question marks and spaces": TEXT.replace("3:1", "?").replace(",", "").replace("harbours:", ""),
    "south first": "\n".join([*LABELLED[::-1], HARBOURS]),
    "south first, in cells": "\n".join([*LABELLED[::-1], HARBOURS]).replace(": ", ","),
    "south first, labels above": "\n".join([*LABELLED[::-1], HARBOURS]).replace(": ", ":\n"),
    "south first, with slashes": " / ".join([*LABELLED[::-1], HARBOURS]),
    "some labels": "\n".join([*LABELLED[:2], *ROWS[2:], HARBOURS]),
    "one line of tiles": f"Port Royal\n{', '.join(ROWS)}\n{HARBOURS}",
    "one line in all": TEXT.replace(",", "").replace("\n", " "),
    "slashes between rows": f"{'/'.join(ROWS)}\n{HARBOURS}",
    "slashes between tiles": TEXT.replace(",", " /"),
    "slashes between all tiles": TEXT.replace(",", " /").replace("\n", " / "),
    "clockwise": TEXT.replace("harbours", "harbours (clockwise)"),
    "anticlockwise": "\n".join([*ROWS, "ports counter-clockwise from S17: wood brick ? ? wool ? ore grain ?"]),
    "harbours first": "\n".join([HARBOURS.replace(": ", ":\n"), *ROWS]),
    "harmless title": "A game of 12/3/2024 at South Harbour, north to south\n" + TEXT,
}


@pytest.mark.parametrize("name", TYPED)
def test_typed_boards_read_as_meant(name, board, tmp_path):
    (tmp_path / "board.txt").write_bytes(TYPED[name].encode())
    assert cl.Board.parse(TYPED[name]) == cl.Board.load(tmp_path / "board.txt") == board


def test_a_turned_island_has_its_buoys_on_the_odd_tiles():
    board = cl.Board.parse(TEXT.replace("harbours", "harbours from S2"))
    assert (board.harbours["S4"], board.buoys[:2]) == ("grain", ("S1", "S3"))
    assert cl.Board.parse(str(board)) == board


@pytest.mark.parametrize(
    "text",
    [
        "Harbours from S2\n" + TEXT,
        "Harbours from S2,,,\n" + TEXT.replace("harbours:", ""),
        TEXT + "ports start at S2",
        TEXT.replace("harbours", "harbours clockwise from S2"),
        TEXT.replace("harbours", "Harbours (from S2, clockwise)"),
    ],
    ids=range(5),
)
def test_the_first_harbours_tile_is_honoured_wherever_it_stands(text):
    assert cl.Board.parse(text) == cl.Board.parse(TEXT.replace("harbours", "harbours from S2"))


REFUSED = {
    "row 1 is labelled E, not A": "E: " + TEXT,
    "row 5 is labelled A, not E": "\n".join([*LABELLED[:4], "A: " + ROWS[4], HARBOURS]),
    "both from S2 and from S1": "Harbours from S2\n" + TEXT.replace("harbours", "harbours from S1"),
    "both clockwise and anticlockwise": "Ports anticlockwise\n" + TEXT.replace("harbours", "harbours clockwise"),
    "'friday, with harbours on s2' would be skipped": "Friday, with harbours on S2\n" + TEXT,
    "'rows south to north' would be skipped": "Rows south to north\n" + TEXT,
    "'robber on b2' would be skipped": "Robber on B2\n" + TEXT,
    "found 6 rows": "ore 10, wool 2\n" + TEXT,
    "found 1 row ": f"{ROWS[0]}\n{HARBOURS}",
    "of 18 tiles": f"{', '.join(ROWS).removeprefix('ore 10')}\n{HARBOURS}",
    "row 1 .A. has 4 tiles": "/".join(ROWS).replace("/grain 12,", ", grain 12/") + f"\n{HARBOURS}",
    "'2:1 .' is not a harbour": TEXT.replace("3:1", "2:1 ?", 1),
    "'ore.' is not a harbour": TEXT.replace("ore, 3:1", "ore?"),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_text_that_cannot_be_honoured_is_refused(cause):
    with pytest.raises(cl.ReadError, match=cause):
        cl.Board.parse(REFUSED[cause])


def test_one_error_lists_every_fault():
    with pytest.raises(cl.ReadError) as caught:
        cl.Board.parse(TEXT.replace("wool 2", "wol 2").replace("ore 3", "ore 7").replace("brick, wood\n", "brick\n"))
    for part in ("row 1, tile 2", "did you mean wool", "row 4, tile 2", "no chip '7'", "found 8 harbours"):
        assert part in str(caught.value)


def test_an_unboxed_mix_needs_asking_for():
    text = TEXT.replace("wool 2", "ore 3")
    with pytest.raises(cl.ReadError, match=r"(?s)missing wool; extra ore.*missing 2; extra 3.*custom"):
        cl.Board.parse(text)
    assert cl.Board.parse(text, custom=True).chips["A2"] == 3
    with pytest.raises(cl.ReadError, match="2 deserts"):
        cl.Board.parse(TEXT.replace("wool 2", "desert"), custom=True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (TEXT.encode("utf-16"), "UTF-8"),
        (TYPED["japanese"].encode("shift_jis"), "UTF-8"),
        (b"", "found 0 rows"),
        (b"x" * 200_000, "limit"),
        (b"version 2\n" + TEXT.encode(), "upgrade"),
    ],
    ids=["utf-16", "shift-jis", "empty", "huge", "newer"],
)
def test_a_bad_file_names_its_cause(content, cause, tmp_path):
    (tmp_path / "board.txt").write_bytes(content)
    with pytest.raises(cl.CatanError, match=cause):
        cl.Board.load(tmp_path / "board.txt")


@pytest.mark.slow
@given(seeds, st.text(max_size=6))
def test_a_damaged_text_is_refused_or_is_a_whole_board(seed, noise):
    at = random.Random(seed).randrange(len(TEXT))
    try:
        board = cl.Board.parse(TEXT[:at] + noise + TEXT[at + seed % 5 :])
    except cl.CatanError:
        return
    assert cl.Board.parse(str(board)) == board


@pytest.mark.parametrize("arguments", [(), (TEXT,), (7,), (TEXT, True), ({"A1": "ore"}, {"S1": "3:1"})])
def test_calling_the_class_says_how_to_get_a_board(arguments):
    with pytest.raises(cl.ReadError, match=r"Board\.beginners\(\).*Board\.parse\(text\)"):
        cl.Board(*arguments)
    with pytest.raises(cl.ReadError, match=r"Board\.random\(seed\)"):
        cl.Board(*arguments, seed=1)
