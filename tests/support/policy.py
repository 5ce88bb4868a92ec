"""Races with real dice and real cards, in which the solver only makes the choices."""

from operator import add, sub

from catan_lab.board.resources import Cards
from catan_lab.forecast.solver.layers import FINISH


def fit(policy, key, hand):
    """Throw cards away from a hand so rare that the solver does not follow it."""
    while policy.solver.hands(key).find(hand) is None:
        hand = tuple(cards - (at == hand.index(max(hand))) for at, cards in enumerate(hand))
    return hand


def play_policy(forecast, rng):
    """The own turns of one race."""
    return len(list(layers_played(forecast, rng)))


def layers_played(forecast, rng):
    """The layer in which each own turn of one race ends."""
    racer, policy, key = forecast.racer, forecast._policy, forecast._start
    hand, rolls = racer.hand.counts, racer.seat
    for turn in range(1, 1000):
        turns_left = max(0, policy.within - turn + 1)
        production = dict(policy.solver.schedule.layer(key).economy.production)
        for left in reversed(range(rolls)):
            total = rng.randint(1, 6) + rng.randint(1, 6)
            if total == 7 and sum(hand) > racer.rules.hand_limit:
                lost = policy.discard(key, hand, left, turns_left).counts
                assert sum(lost) == sum(hand) // 2
                hand = tuple(map(sub, hand, lost))
            hand = tuple(map(add, hand, production.get(total, (0,) * 5)))
            hand = fit(policy, key, hand)
        rolls, tried, move = racer.players, False, ""
        while move != "end":
            for move, payment in list(policy.turn(key, hand, tried, turns_left)):
                if move.startswith("trade"):
                    give, take = (Cards.parse(cards).counts for cards in move[6:].split(" for "))
                    hand = tuple(map(add, map(sub, hand, give), take))
                elif payment and rng.random() < payment.chance:
                    hand, key, tried = tuple(map(sub, hand, payment.cost)), payment.to, False
                elif payment:
                    tried = True
                assert min(hand) >= 0
            if key is FINISH:
                yield key
                return
        yield key
    raise AssertionError("the race did not end")
