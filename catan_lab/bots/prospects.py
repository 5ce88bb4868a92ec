"""How a race stands, from one player's view: their position, their choices, and everyone's chance of winning."""

from catan_lab.board.racer import Racer
from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.engine.table import Player
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.move_evaluator import MoveEvaluator, sample_of_moves
from catan_lab.planning.quick_chances import race_to_finish, turns_to_go
from catan_lab.races import RacePosition, race_named

_OUTSIDE_THE_MODEL = ("offer", "robber", "play", "start")


def own_position(view: View) -> RacePosition:
    return race_named(view.variant).position_of(view.racer(), view.player())


def evaluator_for(view: View, values: CandidateValues) -> MoveEvaluator:
    return MoveEvaluator(
        values,
        own_position(view),
        tries_left=view.rules.desert_tries - view.tries,
        free=view.kinds in (("road",), ("settle",)),
        owing=view.kinds == ("discard",),
    )


def choices(view: View) -> list[Move]:
    """The legal moves that the solo model can weigh."""
    kinds = [kind for kind in view.kinds if kind not in _OUTSIDE_THE_MODEL]
    return [move for kind in kinds for move in sample_of_moves(view.legal_moves(kind))]


def everyones_turns_to_go(view: View) -> dict[str, float]:
    """By name, in the order of the players' next turns. Opponents' cards count only by their number."""
    race = race_named(view.variant)
    first = view.players.index(view.active)
    order = view.players[first:] + view.players[:first]
    position = own_position(view)
    rolls_before_first = position.racer.seat - order.index(view.name)
    means = {}
    for turns_before, name in enumerate(order):
        if name == view.name:
            means[name] = turns_to_go(position)
        else:
            rival = view.player(name)
            racer = _racer_without_cards(view, rival, seat=rolls_before_first + turns_before)
            means[name] = turns_to_go(race.position_of(racer, rival), rival.hand_size, rival.stash_size)
    return means


def _racer_without_cards(view: View, rival: Player, seat: int) -> Racer:
    others = [view.player(name) for name in view.players if name != rival.name]
    return Racer(
        view.board,
        settlements=rival.settlements,
        roads=rival.roads,
        cities=rival.cities,
        players=len(view.players),
        seat=seat,
        rules=view.rules,
        taken=[place for other in others for place in (*other.roads, *other.settlements, *other.cities)],
    )


def quick_chances(view: View) -> dict[str, float]:
    """Everyone's rough chance of winning: by name, in seat order."""
    if view.winner:
        return {name: float(name == view.winner) for name in view.players}
    means = everyones_turns_to_go(view)
    spread = race_named(view.variant).tuning.time_spread
    chances = dict(zip(means, race_to_finish(list(means.values()), spread), strict=True))
    return {name: chances[name] for name in view.players}
