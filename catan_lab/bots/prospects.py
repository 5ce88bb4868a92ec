"""How a race stands, from one player's view: their position, their choices, and everyone's chance of winning."""

from catan_lab.bots.view import View
from catan_lab.engine.moves import Move
from catan_lab.planning.candidate_values import CandidateValues
from catan_lab.planning.move_evaluator import MoveEvaluator, thinned
from catan_lab.planning.win_chances import race_to_finish, turns_to_go
from catan_lab.races import RacePosition, race_named
from catan_lab.rules.racer import Racer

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
    return [move for kind in kinds for move in thinned(view.legal_moves(kind))]


def everyones_turns_to_go(view: View) -> dict[str, float]:
    """By name, in the order of the players' next turns. Opponents' cards count only by their number."""
    race, first = race_named(view.variant), view.players.index(view.active)
    order = view.players[first:] + view.players[:first]
    own, players = own_position(view), [view.player(name) for name in order]
    rolls_before_first = own.racer.seat - order.index(view.name)
    means = []
    for turns_before, player in enumerate(players):
        if player.name == view.name:
            means.append(turns_to_go(own))
            continue
        others = [other for other in players if other is not player]
        rival = Racer(
            view.board,
            settlements=player.settlements,
            roads=player.roads,
            cities=player.cities,
            players=len(players),
            seat=rolls_before_first + turns_before,
            rules=view.rules,
            taken=[place for other in others for place in (*other.roads, *other.settlements, *other.cities)],
        )
        means.append(turns_to_go(race.position_of(rival, player), player.hand_size, player.stash_size))
    return dict(zip(order, means, strict=True))


def win_chances(view: View) -> dict[str, float]:
    """By name, in seat order."""
    if view.winner:
        return {name: float(name == view.winner) for name in view.players}
    means, spread = everyones_turns_to_go(view), race_named(view.variant).tuning.time_spread
    chances = dict(zip(means, race_to_finish(list(means.values()), spread), strict=True))
    return {name: chances[name] for name in view.players}
