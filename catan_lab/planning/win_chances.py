"""Each player's chance of winning a race, from what one seat can see."""

from operator import add

import numpy as np
from scipy.special import gammaincc

from catan_lab.engine.base_game import BaseGame
from catan_lab.engine.player_state import PlayerState
from catan_lab.estimate import build_options, courses
from catan_lab.estimate.income import corner_earnings
from catan_lab.island.arithmetic import add_up
from catan_lab.planning.candidates import RacePosition
from catan_lab.planning.move_evaluator import standing_of
from catan_lab.rules.racer import pieces_of
from catan_lab.rules.roadbook import roadbook

METHOD = (
    "estimated: each player's turns to go by the quick estimate, with opponents' hidden cards guessed from their "
    "number, spread as in games between planners, and taken as independent; a win on points is left out"
)
# A finishing time's variance is a * mean + b * mean ** 2. Fitted to games between planners.
SPREAD = {"rally": (1.2, 0.02), "regatta": (1.2, 0.05)}
_HORIZON = 400


def turns_to_go(position: RacePosition, seen: bool) -> float:
    """Beyond the next turn in which the racer acts, with the best single project."""
    racer, earnings = position.racer, position.earnings()
    hand, stash = list(map(float, racer.hand.counts)), list(map(float, racer.stash.counts))
    income = add_up(earnings.income) or 1e-9
    if not seen:
        bill = position.ways(1, [0] * len(hand))[0].bill
        hand = [sum(hand) * flow / income for flow in earnings.income]
        stash = [sum(stash) * cards / (sum(bill) or 1) for cards in bill]
    hand = [cards + flow * racer.seat / racer.players for cards, flow in zip(hand, earnings.income, strict=True)]
    held, pieces = list(map(add, hand, stash)), pieces_of(racer)
    ways = sorted(position.ways(3, held), key=lambda course: course.time(earnings, held))
    options: list[tuple[build_options.BuildOption, courses.Course]] = [
        (one, ways[0]) for one in build_options.buildings(pieces, corner_earnings(racer.board, racer.players))
    ]
    if position.variant == "rally":
        options += build_options.halving(roadbook(racer.board, racer.rules), pieces, ways)
    return min(
        [ways[0].time(earnings, held), *(build_options.time_with(*option, earnings, held, hand) for option in options)]
    )


def race_to_finish(means: list[float], spread: tuple[float, float]) -> list[float]:
    """The chance that each is first, for racers in the order of their next turns."""
    centres = np.clip(means, 0.05, _HORIZON)[:, None]
    scales = spread[0] + spread[1] * centres
    later = gammaincc(centres / scales, (np.arange(_HORIZON + 1) + 0.5) / scales)
    still = np.hstack([np.ones((len(means), 1)), later[:, :-1]])
    wins = [
        ((still[at] - later[at]) * later[:at].prod(axis=0) * still[at + 1 :].prod(axis=0)).sum()
        for at in range(len(means))
    ]
    return [float(win / add_up(wins)) if add_up(wins) else 1 / len(wins) for win in wins]


def in_order(table: BaseGame, viewer: PlayerState) -> tuple[list[PlayerState], list[float]]:
    """The players by their next turns, and their turns to go."""
    first = table.players.index(table.active)
    order = table.players[first:] + table.players[:first]
    return order, [turns_to_go(standing_of(table, seat), seat is viewer) for seat in order]


def win_chances(table: BaseGame, viewer: PlayerState) -> dict[str, float]:
    if table.winner:
        return {seat.name: float(seat is table.winner) for seat in table.players}
    order, means = in_order(table, viewer)
    chances = dict(zip(order, race_to_finish(means, SPREAD[table.variant]), strict=True))
    return {seat.name: chances[seat] for seat in table.players}
