"""The criteria of balanced boards, checked on the tile graph with networkx."""

import zlib
from collections import Counter
from itertools import product

import networkx as nx
import pytest

import catan_lab as cl

WAYS_TO_ROLL = Counter(first + second for first, second in product(range(1, 7), repeat=2))
PIP_RANGES = {"wood": (12, 14), "wool": (12, 14), "grain": (12, 14), "brick": (9, 11), "ore": (9, 11)}


def broken_criteria(board):
    land = board.tile_graph().subgraph(board.chips)
    broken = set()
    for tile, other in land.edges:
        numbers = {board.chips[tile], board.chips[other]}
        if len(numbers) == 1:
            broken.add("like chips")
        if numbers <= {6, 8}:
            broken.add("red chips")
    for resource, (fewest, most) in PIP_RANGES.items():
        tiles = [tile for tile in land if board.resources[tile] == resource]
        if max(map(len, nx.connected_components(land.subgraph(tiles)))) > 2:
            broken.add("clump")
        if not fewest <= sum(WAYS_TO_ROLL[board.chips[tile]] for tile in tiles) <= most:
            broken.add("pips")
    return broken


@pytest.mark.parametrize("chips", ["spiral", "shuffled"])
@pytest.mark.parametrize("seeds", [range(10), pytest.param(range(10, 310), marks=pytest.mark.long)], ids=str)
def test_balanced_boards_are_boxed_all_differ_and_meet_the_criteria(seeds, chips):
    boards = [cl.Board.random(seed, chips=chips, balanced=True) for seed in seeds]
    assert [broken_criteria(board) for board in boards] == [set()] * len(seeds)
    assert [cl.Board.parse(str(board)) for board in boards] == boards
    assert len(set(boards)) == len(seeds)


def test_plain_boards_break_the_criteria(board):
    plain = [cl.Board.random(seed, chips="shuffled") for seed in range(20)]
    assert set().union(*map(broken_criteria, plain)) == {"like chips", "clump", "pips"}
    assert "red chips" in broken_criteria(board.replace(chips={"B3": 8}))


@pytest.mark.slow
def test_chips_still_says_how_the_chips_are_laid_and_the_desert_lies_anywhere():
    spirals = {tuple(cl.Board.random(seed).chips.items()) for seed in range(1500)}
    assert len(spirals) == 19 * 6  # by desert and by starting corner
    balanced = [cl.Board.random(seed, balanced=True) for seed in range(150)]
    assert {tuple(board.chips.items()) for board in balanced} <= spirals
    assert len({board.desert for board in balanced}) == 19
    assert tuple(cl.Board.random(1, chips="shuffled", balanced=True).chips.items()) not in spirals


@pytest.mark.parametrize(("chips", "checksum"), [("spiral", 20525957), ("shuffled", 4071463531)])
def test_a_seed_keeps_its_balanced_board(chips, checksum):
    texts = "".join(str(cl.Board.random(seed, chips=chips, balanced=True)) for seed in range(10))
    assert zlib.crc32(texts.encode()) == checksum


def test_balanced_must_be_true_or_false():
    with pytest.raises(cl.ReadError, match="balanced must be true or false"):
        cl.Board.random(1, balanced="yes")
