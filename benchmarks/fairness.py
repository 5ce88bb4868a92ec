"""The Rally's wins by seat among four planners, under house rules.

`python benchmarks/fairness.py` confirms the chosen rule, on games that had no part in choosing it.
`python benchmarks/fairness.py --search` compares the rules that were tried.
"""

import argparse
from unittest import mock

from common import heading, row

import catan_lab as cl
from catan_lab.engine.base_game import BaseGame
from catan_lab.races.rally.race import RallyGame

CHOSEN_BONUS = (0, 1, 4, 8)
BONUSES_TRIED = [(0, 1, 2, 3), (0, 2, 3, 4), (0, 1, 3, 6)]
SEARCH = {"games": 1500, "seed": 1}
SECOND_LOOK = {"games": 4000, "seed": 2027}  # at the best of the search
CONFIRMATION = {"games": 4000, "seed": 2028}


def rallies(size, **options):
    return cl.simulate("rally", rules=cl.Rules(**options), workers=1, **size)


def seats(study):
    rates = study.win_rates("seat").table
    return ", ".join(f"{rate.mean:.1%} ({rate.low:.1%} to {rate.high:.1%})" for rate in rates.itertuples())


def last_seat_chooses_first(table):
    return [(player, "start") for player in reversed(table.players)] + BaseGame.opening(table)


def seats_with_equal_turns(study):
    """In a study that races on: all who finish in the winner's round share the win."""
    table = study.table
    winners_turns = table.turns.where(table.won & table.finished).groupby(table.game).transform("min")
    in_time = table.won | (table.finished & (table.turns == winners_turns))
    shares = (in_time / in_time.groupby(table.game).transform("sum")).fillna(0).groupby(table.seat).mean()
    return ", ".join(f"{share:.1%}" for share in shares)


def search():
    racing_on = rallies(SEARCH, race_on=True, turn_limit=200)
    row("the usual rules", seats(racing_on))
    row("equal turns, with ties shared", seats_with_equal_turns(racing_on))
    with mock.patch.object(RallyGame, "opening", last_seat_chooses_first):
        row("the last seat chooses its start first", seats(rallies(SEARCH)))
    row("random_starts", seats(rallies(SEARCH, random_starts=True)))
    for bonus in BONUSES_TRIED:
        row(f"bonus_cards={bonus}", seats(rallies(SEARCH, bonus_cards=bonus)))
    best = BONUSES_TRIED[-1]
    row(f"bonus_cards={best}, a second look", seats(rallies(SECOND_LOOK, bonus_cards=best)))


def confirm():
    row(f"bonus_cards={CHOSEN_BONUS}", seats(rallies(CONFIRMATION, bonus_cards=CHOSEN_BONUS)))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--search", action="store_true", help="compare the rules that were tried")
    run = search if parser.parse_args().search else confirm
    heading()
    run()
