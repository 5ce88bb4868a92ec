"""The few choices that are worth weighing at one moment. Those that a planner likes best come first."""

from collections.abc import Callable, Iterator

from catan_lab._checks import not_none
from catan_lab.board.building import discards
from catan_lab.board.places import add_up
from catan_lab.board.resources import NO_CARDS, RESOURCES, cards_of
from catan_lab.bots.planner import Planner, StrictPlanner
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.forecast.estimate import RESOURCE_NUMBERS
from catan_lab.play_outs.runner import Choice

# These were set by trial. More choices would leave too few play-outs for each.
_MOST_CHOICES = 6
_MOST_AFTER_THE_ROLL = 11
_WAYS_TO_PLAY_PLENTY = 2


def plausible_choices(view: View) -> list[Choice]:
    """For a player who has a move."""
    planner = StrictPlanner()
    favourite = planner.choose(view)
    planner.look(view, own_turn=True)
    if "end" in view.kinds:
        return list(dict.fromkeys([(favourite,), *_after_the_roll(planner)]))[:_MOST_AFTER_THE_ROLL]
    match view.kinds[0]:
        case "start":
            return [(move,) for move in view.legal_moves()]
        case "roll":
            moves = [*view.legal_moves("roll"), *card_moves(planner)]
            return [(move,) for move in dict.fromkeys([favourite, *moves])]
        case "robber":
            moves = _robberies(planner)
        case "discard":
            moves = list(_discards(planner))
        case "settle":
            moves = _in_order_of_liking(view.legal_moves(), planner.choose_settlement, _MOST_CHOICES)
        case _:
            moves = view.legal_moves()
    different = list(dict.fromkeys([favourite, *moves]))
    return [(move,) for move in different[:_MOST_CHOICES]]


def _in_order_of_liking(moves: list[Move], pick: Callable[[list[Move]], Move], count: int) -> list[Move]:
    left, picked = list(moves), list[Move]()
    while left and len(picked) < count:
        picked.append(pick(left))
        left.remove(picked[-1])
    return picked


def _robberies(planner: Planner) -> list[Move]:
    """The best tile for each pile that can be robbed, and then the next best moves."""
    moves = planner.view.legal_moves("robber")
    liked = _in_order_of_liking(moves, planner.rob, len(moves))
    best_for_pile: dict[tuple[str, bool], Move] = {}
    for move in liked:
        if move.other:
            best_for_pile.setdefault((move.other, move.from_stash), move)
    return [*best_for_pile.values(), *liked]


def _discards(planner: Planner) -> Iterator[Move]:
    """For each resource, the least useful discard that spares all of it."""
    hand = planner.hand
    owed = discards(sum(hand), planner.view.rules.hand_limit)
    for spared in RESOURCE_NUMBERS:
        others = [0 if resource == spared else held for resource, held in enumerate(hand)]
        if sum(others) >= owed:
            lost = planner.worth().least_useful(others, owed)
            yield Move(planner.view.name, "discard", gives=cards_of(tuple(lost)))


def card_moves(planner: Planner) -> list[Move]:
    """Playing each development card in its likeliest ways, and buying one."""
    view, worth = planner.view, planner.worth()

    def gain(move: Move) -> float:
        if move.resource:
            resource = RESOURCES.index(move.resource)
            return planner.held_by_rivals(resource) * worth.of(resource, planner.hand[resource] + 1)
        return worth.trade_gain(planner.hand, NO_CARDS, move.gets.counts)

    plays = sorted(view.legal_moves("play"), key=gain, reverse=True)
    moves = []
    for card in dict.fromkeys(move.card for move in plays):
        ways = [move for move in plays if move.card == card]
        moves += ways[:_WAYS_TO_PLAY_PLENTY] if card == "plenty" else ways
    return moves + view.legal_moves("buy")


def _after_the_roll(planner: Planner) -> Iterator[Choice]:
    view = planner.view
    end = Move(view.name, "end")
    stash = planner.stash_for_route()
    yield (stash, end) if stash else (end,)
    advances = view.legal_moves(planner.advance_kind)
    if planner.has_routes:
        first_steps = [course.tiles[1] for course in planner.courses]
        advances = [move for move in advances if move.place in first_steps]
    others = [*advances, *card_moves(planner), planner.build(), _richest_building(planner), planner.tidy_up()]
    yield from ((move,) for move in others if move and move != stash)


def _richest_building(planner: Planner) -> Move | None:
    moves = planner.view.legal_moves("city") + planner.view.legal_moves("settle")
    return max(moves, key=lambda move: add_up(planner.corners[not_none(move.place)].income), default=None)
