"""The solo model by plain value iteration over all small hands. It is slow, and shares no code with the solver.

A race is a list of `Leg`s. A value is the mean number of turns still to come after the present one.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

RESOURCES = ("wood", "brick", "wool", "grain", "ore")
MOST_CARDS = 15  # in a hand; a payout that would pass this is lost
HANDS = [hand for hand in product(range(MOST_CARDS + 1), repeat=5) if sum(hand) <= MOST_CARDS]
NUMBER = {hand: number for number, hand in enumerate(HANDS)}
SIZES = np.array(HANDS).sum(axis=1)
CHANCES = {total: (6 - abs(total - 7)) / 36 for total in range(2, 13)}


class Leg(NamedTuple):
    resources: list[int]  # any one of these pays
    cards: int
    chance: float = 1.0  # of the turn's tries, out of the desert


@cache
def cards_of(resource, count):
    return tuple(count if other == resource else 0 for other in range(5))


@cache
def after(change):
    """Each hand's number after a change, or -1 where there is no such hand."""
    return np.array([NUMBER.get(tuple(map(sum, zip(hand, change, strict=True))), -1) for hand in HANDS])


def looked_up(values, change):
    """Each hand's value after a change; infinite where that cannot be made."""
    return np.append(values, np.inf)[after(change)]


def before_roll(values, racer):
    mean = np.zeros(len(HANDS))
    for total, chance in CHANCES.items():
        rolled = values
        if total == 7:
            best = values
            for lost in range(1, MOST_CARDS // 2 + 1):
                best = np.min([looked_up(best, cards_of(resource, -1)) for resource in range(5)], axis=0)
                rolled = np.where((racer.rules.hand_limit < SIZES) & (lost == SIZES // 2), best, rolled)
        elif total in racer.production:
            numbers = after(racer.production[total].counts)
            rolled = np.where(numbers < 0, values, values[numbers])
        mean += chance * rolled
    return mean


def with_trades(values, racer):
    rates = list(racer.rates.values())
    for _ in range(MOST_CARDS // min(rates)):
        taking = [looked_up(values, cards_of(take, 1)) for take in range(5)]
        for give in range(5):
            best_taken = np.min([taking[take] for take in range(5) if take != give], axis=0)
            values = np.minimum(values, looked_up(best_taken, cards_of(give, -rates[give])))
    return values


def plain_mean(racer, legs, with_stash=False):
    """The mean own turns for a racer with no cards, who first acts after `racer.seat` rolls."""

    def still_owed(leg, resource):
        return sum(later.cards for later in legs[leg:] if later.resources == [resource])

    @cache
    def solve(leg, stash):
        """The values on one's turn: before a try out of the desert, and after a failed one."""
        if leg == len(legs):
            return np.zeros((2, len(HANDS)))
        resources, cards, chance = legs[leg]
        stashing, paying = np.full((2, len(HANDS)), np.inf), np.full(len(HANDS), np.inf)
        for resource in range(5):
            if with_stash and stash[resource] < still_owed(leg, resource):
                more = solve(leg, tuple(np.add(stash, cards_of(resource, 1)).tolist()))
                stashing = np.minimum(stashing, [looked_up(row, cards_of(resource, -1)) for row in more])
        for resource in resources:
            from_stash = min(cards, stash[resource])
            onward = solve(leg + 1, tuple(np.subtract(stash, cards_of(resource, from_stash)).tolist()))[0]
            paying = np.minimum(paying, looked_up(onward, cards_of(resource, from_stash - cards)))
        values = np.zeros(len(HANDS))
        while True:
            ending = values
            for _ in range(racer.players):
                ending = before_roll(ending, racer)
            failed = with_trades(np.minimum(stashing[1], 1 + ending), racer) if chance < 1 else ending
            trying = chance * paying + (1 - chance) * failed if chance < 1 else paying
            better = with_trades(np.minimum(np.minimum(stashing[0], trying), 1 + ending), racer)
            if np.abs(better - values).max() < 1e-4:
                return np.array([better, failed])
            values = better

    values = solve(0, (0,) * 5)[0]
    for _ in range(racer.seat):
        values = before_roll(values, racer)
    return 1 + values[NUMBER[0, 0, 0, 0, 0]]


def plain_chance(racer, legs, by_turn):
    """The best chance of finishing by an own turn, with no stash. Here a value is the chance of being late."""

    @cache
    def late(leg, turns_left):
        if leg == len(legs) or turns_left == 0:
            return np.full(len(HANDS), float(leg < len(legs)))
        resources, cards, chance = legs[leg]
        ending = late(leg, turns_left - 1)
        for _ in range(racer.players):
            ending = before_roll(ending, racer)
        failed = with_trades(ending, racer)
        paying = np.min([looked_up(late(leg + 1, turns_left), cards_of(one, -cards)) for one in resources], axis=0)
        return with_trades(np.minimum(chance * paying + (1 - chance) * failed, ending), racer)

    values = late(0, by_turn)
    for _ in range(racer.seat):
        values = before_roll(values, racer)
    return 1 - values[NUMBER[0, 0, 0, 0, 0]]


def plain_driving_mean(racer, graph, start):
    """As `plain_mean`, for a car that may take any step of a `rally_graph` with no cycle, and may stash any card."""
    with_stash, tries, desert = racer.rules.stash, racer.rules.desert_tries, racer.board.desert

    def price(here, there):
        edge = graph[here][there]
        return cards_of(RESOURCES.index(edge["resource"]) if edge["weight"] else 0, edge["weight"])

    @cache
    def most_needed(tile):
        bills = [np.add(price(tile, there), most_needed(there)) for there in graph[tile]]
        return np.max([(0,) * 5, *bills], axis=0) * with_stash

    def values_at(tile, stash):
        return solve(tile, tuple(np.clip(stash, 0, most_needed(tile)).tolist()))

    @cache
    def solve(tile, stash):
        if tile in racer.rules.finish:
            return np.zeros((2, len(HANDS)))
        stashing = np.full((2, len(HANDS)), np.inf)
        for resource in np.flatnonzero(stash < most_needed(tile)).tolist():
            more = values_at(tile, np.add(stash, cards_of(resource, 1)))
            stashing = np.minimum(stashing, [looked_up(row, cards_of(resource, -1)) for row in more])
        steps = []
        for there in graph[tile]:
            left = np.subtract(stash, price(tile, there))
            paying = looked_up(values_at(there, left)[0], tuple(left.clip(max=0).tolist()))
            steps.append((paying, (1 - graph[tile][there]["chance"]) ** tries))
        values = np.zeros(len(HANDS))
        while True:
            ending = values
            for _ in range(racer.players):
                ending = before_roll(ending, racer)
            failed = with_trades(np.minimum(stashing[1], 1 + ending), racer) if tile == desert else ending
            driving = [(1 - fail) * paying + fail * failed for paying, fail in steps]
            better = with_trades(np.min([stashing[0], 1 + ending, *driving], axis=0), racer)
            if np.abs(better - values).max() < 1e-4:
                return np.array([better, failed])
            values = better

    values = solve(start, (0,) * 5)[0]
    for _ in range(racer.seat):
        values = before_roll(values, racer)
    return 1 + values[NUMBER[0, 0, 0, 0, 0]]
