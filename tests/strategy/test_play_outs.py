"""The parts of a play-out: the copied table, the spread dice, the search for a win, and the followers."""

import random
import statistics
from collections import Counter

import pytest
from scipy import stats
from support.edits import edited_race
from support.games import midgame
from support.invariants import OPTIONS, check_pieces

import catan_lab as cl
from catan_lab.board.resources import WAYS
from catan_lab.engine.moves import Luck
from catan_lab.game.game import continued, table_of
from catan_lab.strategy.bots.play import run
from catan_lab.strategy.play_outs import BATCH, SpreadLuck, seat_followers, winning_line

RACES = ["rally", "regatta"]


def snapshot(table):
    players = [
        (*map(dict, (one.hand, one.stash, one.cards, one.ledger)), *map(sorted, (one.roads, one.cities, one.taken)))
        for one in table.players
    ]
    places = [(one.at, one.tolls, list(one.path), sorted(one.settlements)) for one in table.players]
    return players, places, dict(table.bank), dict(table.deck), table.robber, table.turn, table.mover.name


@pytest.mark.parametrize("variant", RACES)
def test_a_copied_table_plays_on_as_the_game_did_and_leaves_the_original(variant):
    game = cl.play(variant, bots=["planner", "builder", "random"], seed=4, rules=cl.Rules(laps=1))
    for made in range(0, len(game.moves), 23):
        original = table_of(game.at(made))
        before, copied = snapshot(original), original.copy()
        for move in game.moves[made:]:
            copied.make(move, None)
        assert snapshot(copied) == snapshot(table_of(game))
        assert snapshot(original) == before


def test_each_turn_of_a_batch_has_every_throw_once():
    rolls = [[SpreadLuck(1, index).roll("dice", turn) for index in range(BATCH)] for turn in range(20)]
    assert all(Counter(turn) == WAYS for turn in rolls)
    assert len(set(map(tuple, rolls))) == len(rolls)


def test_one_play_out_has_fair_dice():
    luck = SpreadLuck(seed=2, number=115)
    seen = Counter(luck.roll("dice", turn) for turn in range(1800))
    assert stats.chisquare([seen[total] for total in WAYS], [50 * ways for ways in WAYS.values()]).pvalue > 0.01


def test_an_early_theft_leaves_the_later_ones_as_they_were():
    pile = dict.fromkeys(range(1000), 1)

    def later_theft(earlier_thefts):
        luck = SpreadLuck(seed=1, number=0)
        for nth in range(earlier_thefts):
            luck.pick("theft", nth, pile)
        luck.roll("dice", 5)
        return luck.pick("theft", earlier_thefts, pile)

    assert later_theft(0) == later_theft(2)


@pytest.mark.parametrize(
    ("variant", "red", "moves"),
    [
        ("regatta", {"tolls": 17, "hand": "2 wool 4 ore"}, 1),
        ("rally", {"at": "D2", "hand": "2 wool 3 brick", "cards": ["plenty"]}, 2),
        ("rally", {"at": "D2", "hand": "4 brick 4 wool"}, 2),
        ("rally", {"at": "D2", "hand": "4 brick 3 wool"}, None),
    ],
)
def test_the_shortest_sure_win_is_found(variant, red, moves):
    game = midgame(variant, red=red)
    line = winning_line(table_of(game))
    assert (line and len(line)) == moves
    for move in line or ():
        game.play(move)
    assert game.winner == ("red" if moves else None)


def follow(table, seed, turns):
    """Let followers play, and give the kinds of the moves that they made."""
    kinds, make = Counter(), table.make

    def counting(move, luck):
        kinds[move.kind] += 1
        return make(move, luck)

    table.make = counting
    followers = seat_followers(table, Luck(seed), random.Random(seed))
    last_turn = table.turn + turns
    while not table.winner and table.turn < last_turn:
        followers[table.mover].move()
    return kinds


def test_followers_trade_build_rob_and_play_cards():
    kinds = Counter()
    for seed in range(12):
        table = table_of(cl.play(RACES[seed % 2], seed=seed, rules=cl.Rules(turn_limit=1))).copy()
        kinds += follow(table, seed, turns=400)
        assert table.winner
    wanted = {"trade", "offer", "road", "settle", "city", "robber", "discard", "stash", "drive", "sail"}
    assert wanted <= set(kinds)
    knight = midgame("rally", red={"cards": ["knight"], "settlements": ["A1-A2-B2"]}, top={"robber": "A1"})
    assert follow(table_of(knight), 1, turns=1)["play"] == 1


@pytest.mark.parametrize("variant", RACES)
def test_followers_make_only_legal_moves_under_any_options_and_on_edited_graphs(variant):
    """The engine raises at an illegal one."""
    for seed in range(25):
        rng, board = random.Random(seed), cl.Board.random(seed)
        rules = cl.Rules(**{name: rng.choice(values) for name, values in OPTIONS.items()}, turn_limit=12)
        if seed % 2:
            rules = rules.replace(**edited_race(rng, variant, board, rules.finish))
        game = cl.play(variant, board=board, bots=["random"] * rng.choice([3, 4]), seed=seed, rules=rules)
        table = table_of(game.at(rng.randrange(20, len(game.moves))))
        follow(table, seed, turns=60)
        check_pieces(table)


@pytest.mark.long
@pytest.mark.parametrize("variant", RACES)
def test_followers_win_about_as_often_as_planners(variant):
    squares_less_noise = []
    for seed in range(16):
        game = cl.play(variant, seed=seed, rules=cl.Rules(laps=1))
        game = game.at(len(game.moves) * 2 // 3)
        wins = Counter(run(continued(game, other, game.rules), ["planner"] * 4).winner for other in range(12))
        for name, given in cl.win_chances(game, games=36, seed=1).table["mean"].items():
            won = wins[name] / 12
            noise = won * (1 - won) / 11 + given * (1 - given) / 35
            squares_less_noise.append((given - won) ** 2 - noise)
    # Equal shares for all would be some 0.25 off. benchmarks/chances.py measures the error closely.
    assert statistics.mean(squares_less_noise) < 0.08**2
